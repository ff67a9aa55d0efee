// A set of cells that kernels can ask about.
#pragma once

#include <sporos/containers/tree/coord.hpp>

namespace sporos::detail {

// It is one array of words, with the levels of an OpenVDB tree, so that it is as compact as a file. Word 0 counts the
// root's children, and word 1 says where they are: sorted, each as its origin and a link. A link is `none`, `all`, or
// where a node starts. Upper and lower nodes are links, and leaves are bits; in each the last axis is fastest.
struct CellSet {
  static constexpr uint32_t none = 0, all = 1;
  static constexpr int root_entry_words = 4;
  static constexpr int upper_side = 4096, lower_side = 128, leaf_side = 8;
  static constexpr int leaf_words = 16;

  // An aligned cube that is all in the set, all out of it, or a leaf.
  struct Part {
    uint32_t link;
    int side;
  };

  const uint32_t* words = nullptr;  // Null for the empty set.

  SPOROS_INLINE bool contains(const Coord<3>& c) const { return contains(part_at(c), c); }
  SPOROS_INLINE bool contains(const Part& part, const Coord<3>& c) const {
    const uint32_t bit = place(leaf_side, 1, c);
    return (part.link <= all ? part.link : words[part.link + bit / 32] >> bit % 32 & 1) != 0;
  }

  // For cells that are close together.
  struct Cursor {
    Coord<3> cell;
    Part part{none, 0};
  };
  SPOROS_INLINE bool contains(Cursor& last, const Coord<3>& c) const {
    const auto differ = static_cast<uint32_t>((c[0] ^ last.cell[0]) | (c[1] ^ last.cell[1]) | (c[2] ^ last.cell[2]));
    if (differ >= static_cast<uint32_t>(last.part.side)) last = {c, part_at(c)};
    return contains(last.part, c);
  }

  SPOROS_INLINE Part part_at(const Coord<3>& c) const {
    const uint32_t upper = root_link(Coord<3>::from([&](int axis) { return c[axis] & -upper_side; }));
    if (upper <= all) return {upper, upper_side};
    const uint32_t lower = words[upper + place(upper_side, lower_side, c)];
    if (lower <= all) return {lower, lower_side};
    return {words[lower + place(lower_side, leaf_side, c)], leaf_side};
  }

  SPOROS_INLINE uint32_t root_size() const { return words == nullptr ? 0 : words[0]; }
  SPOROS_INLINE const uint32_t* root_entry(uint32_t n) const { return words + words[1] + size_t{n} * root_entry_words; }
  SPOROS_INLINE Coord<3> root_origin(uint32_t n) const {
    return Coord<3>::from([&](int axis) { return static_cast<int>(root_entry(n)[axis]); });
  }

  // Which child of its node holds the cell.
  SPOROS_INLINE static uint32_t place(uint32_t side, uint32_t child_side, const Coord<3>& c) {
    const auto along = [&](int axis) { return static_cast<uint32_t>(c[axis]) % side / child_side; };
    return (along(0) * (side / child_side) + along(1)) * (side / child_side) + along(2);
  }

 private:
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

}  // namespace sporos::detail
