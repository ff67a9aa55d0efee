// The arrays that a functor holds. A loop over a grid needs them to prefetch, and to know that all are of its grid.
#pragma once

#include <sporos/core/math/integers.hpp>
#include <sporos/core/memory/prefetch.hpp>
#include <sporos/core/memory/shared.hpp>

namespace sporos::detail::host {

inline constexpr int cache_line = 64;

// A stream is one cache line in every 16 items, so an array of doubles is two of them.
class Streams final : public HandleWatcher {
 public:
  explicit Streams(const void* family) : family_(family) {}

  void saw(const Counted& object) override {
    const FamilyArray array = object.array();
    if (array.family == nullptr) return;
    saw_other_family_ |= array.family != family_;
    if (array.family != family_ || has_too_many_) return;
    for (int s = 0; s < count_; ++s) {
      if (streams_[s].data == array.data) return;
    }
    for (int64_t offset = 0; offset < items * array.item_bytes; offset += cache_line) {
      // A functor that holds this much may well use only part of it.
      if (count_ == most) {
        count_ = 0;
        has_too_many_ = true;
        return;
      }
      streams_[count_++] = {array.data + offset, array.item_bytes};
    }
  }

  void saw_unassigned() override { saw_other_family_ = true; }

  SPOROS_INLINE bool saw_other_family() const { return saw_other_family_; }

  // Asks for the items first + bit, for the set bits of the word. Gaps ask for item 0, which costs less than a branch.
  SPOROS_INLINE void prefetch(int64_t first, uint64_t word) const {
    if (count_ == 0) return;
    int64_t starts[64 / items];
    static_for<64 / items>([&](int k) SPOROS_ALWAYS_INLINE {
      starts[k] = (first + k * items) & -int64_t{(word >> k * items & low_bits(items)) != 0};
    });
    for (int s = 0; s < count_; ++s) {
      static_for<64 / items>(
          [&](int k) SPOROS_ALWAYS_INLINE { detail::prefetch(streams_[s].data + starts[k] * streams_[s].item_bytes); });
    }
  }

 private:
  static constexpr int items = 16;
  static constexpr int most = 12;
  struct Stream {
    const char* data;
    int64_t item_bytes;
  };

  const void* family_;
  bool saw_other_family_ = false;
  bool has_too_many_ = false;
  int count_ = 0;
  Stream streams_[most];
};

}  // namespace sporos::detail::host
