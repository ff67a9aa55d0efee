// The cells on the far side of a level set's surface from its background: its inside, unless it was negated.
#pragma once

#include <sporos/containers/coord.hpp>

namespace sporos::detail {

// A set of cells in one array of words, with the levels of an OpenVDB tree, so that it is as compact as the file.
// Word 0 counts the root's children. They follow, sorted, each as its origin and a link. A link is `none`, `all`, or
// where a node starts. Upper and lower nodes are links, and leaves are bits; in each the last axis is fastest.
struct Interior {
  static constexpr uint32_t none = 0, all = 1;
  static constexpr int root_entry_words = 4;
  static constexpr int upper_side = 4096, lower_side = 128, leaf_side = 8;
  static constexpr int leaf_words = 16;

  const uint32_t* words = nullptr;  // Null for the empty set.

  SPOROS_INLINE bool contains(const Coord<3>& c) const {
    const uint32_t leaf = leaf_link(c);
    const uint32_t bit = place<leaf_side, 1>(c);
    return (leaf <= all ? leaf : words[leaf + bit / 32] >> bit % 32 & 1) != 0;
  }

  SPOROS_INLINE uint32_t leaf_link(const Coord<3>& c) const {
    uint32_t link = root_link(Coord<3>::from([&](int axis) { return c[axis] & -upper_side; }));
    if (link > all) link = words[link + place<upper_side, lower_side>(c)];
    return link > all ? words[link + place<lower_side, leaf_side>(c)] : link;
  }

  SPOROS_INLINE uint32_t root_size() const { return words == nullptr ? 0 : words[0]; }
  SPOROS_INLINE const uint32_t* root_entry(uint32_t n) const { return words + 1 + size_t{n} * root_entry_words; }
  SPOROS_INLINE Coord<3> root_origin(uint32_t n) const {
    return Coord<3>::from([&](int axis) { return static_cast<int>(root_entry(n)[axis]); });
  }

 private:
  template <uint32_t Side, uint32_t ChildSide>
  SPOROS_INLINE static uint32_t place(const Coord<3>& c) {
    const auto along = [&](int axis) { return static_cast<uint32_t>(c[axis]) % Side / ChildSide; };
    return (along(0) * (Side / ChildSide) + along(1)) * (Side / ChildSide) + along(2);
  }

  SPOROS_INLINE uint32_t root_link(const Coord<3>& origin) const {
    for (uint32_t first = 0, last = root_size(); first < last;) {
      const uint32_t middle = (first + last) / 2;
      if (root_origin(middle) == origin) return root_entry(middle)[3];
      if (root_origin(middle) < origin) {
        first = middle + 1;
      } else {
        last = middle;
      }
    }
    return none;
  }
};

// With a background of 0 or NaN there is no far side.
template <class T>
SPOROS_INLINE bool is_opposite(T value, T background) {
  return background > 0 ? value < 0 : background < 0 && value > 0;
}

}  // namespace sporos::detail
