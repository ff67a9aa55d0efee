// A struct cut into pieces that are probably its numbers. GCC vectorises a loop that builds a struct from its bytes
// only if each piece has the size of the member that is then read or written there.
//
// The sizes come from initialising an aggregate with objects that convert to anything. That cannot see a class's
// members, nor an alignas, so the cuts are only a hint. The pieces always cover the struct.
#pragma once

#include <sporos/core/math/integers.hpp>

#include <type_traits>
#include <utility>

namespace sporos::detail {

template <class T, size_t Word>
class Cuts {
  // A number, or a class such as Vec that is taken to be an array of them.
  template <class Member>
  static constexpr size_t number_bytes() {
    if constexpr (requires { sizeof(Member::values[0]); }) return sizeof(Member::values[0]);
    return alignof(Member);
  }

  // An aggregate or array takes no Probe itself, and so hands one to each of its own members.
  struct Probe {
    Cuts* pieces;

    template <class Member>
      requires(!std::is_aggregate_v<Member> && std::is_default_constructible_v<Member>)
    constexpr operator Member() const {
      pieces->cover(round_up(pieces->covered_, alignof(Member)), Word);
      pieces->cover(pieces->covered_ + sizeof(Member), min<size_t>(number_bytes<Member>(), 8));
      return Member{};
    }
  };

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
  template <size_t... I>
  static constexpr Cuts probed(std::index_sequence<I...> /*members*/) {
    constexpr size_t most_members = 48;
    Cuts pieces;
    if constexpr (std::is_aggregate_v<T> && requires { T{(void(I), Probe{})..., Probe{}}; } &&
                  sizeof...(I) < most_members) {
      return probed(std::make_index_sequence<sizeof...(I) + 1>{});
    } else if constexpr (sizeof...(I) > 0) {
      static_cast<void>(T{(void(I), Probe{&pieces})...});
    }
    return pieces;
  }
#pragma GCC diagnostic pop

 public:
  // Where nothing is known they have `Word` bytes. Each is a power of two, and aligned to its size.
  static constexpr Cuts find() {
    Cuts pieces;
    if constexpr (requires { typename std::integral_constant<int, probed(std::index_sequence<>{}).count>; })
      pieces = probed(std::index_sequence<>{});
    pieces.cover(sizeof(T), Word);
    return pieces;
  }

  int count = 0;
  size_t offsets[sizeof(T)] = {};
  size_t sizes[sizeof(T)] = {};

 private:
  constexpr void cover(size_t end, size_t widest) {
    for (end = min(end, sizeof(T)); covered_ < end; covered_ += sizes[count++]) {
      offsets[count] = covered_;
      sizes[count] = 8;
      while (sizes[count] > widest || covered_ % sizes[count] != 0 || covered_ + sizes[count] > end) sizes[count] /= 2;
    }
  }

  size_t covered_ = 0;
};

template <size_t Bytes>
using UnsignedOf = std::conditional_t<
    Bytes == 8, uint64_t,
    std::conditional_t<Bytes == 4, uint32_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint8_t>>>;

template <class T, size_t Word>
inline constexpr Cuts<T, Word> pieces_of = Cuts<T, Word>::find();

// Calls f(a piece's offset, an unsigned 0 of its size).
template <class T, size_t Word, class F>
SPOROS_INLINE void for_each_piece(const F& f) {
  static_for<pieces_of<T, Word>.count>([&](auto n) SPOROS_ALWAYS_INLINE {
    constexpr size_t offset = pieces_of<T, Word>.offsets[decltype(n)::value];
    f(offset, UnsignedOf<pieces_of<T, Word>.sizes[decltype(n)::value]>{});
  });
}

}  // namespace sporos::detail
