// Reading a tree: from a coordinate to a brick, and to a cell.
//
// Node 0 of each allocated level is empty, and its children are node 0 too. A lookup therefore runs straight through
// missing nodes, with no branch, and ends in values that hold the background.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/containers/tree/cell.hpp>
#include <sporos/containers/tree/tree.hpp>

namespace sporos::detail {

// For a handle that was never assigned. No grid has it.
SPOROS_FUNCTION_OBJECT Stamp no_stamp{};

template <class Tree>
struct Topology : Seams<Tree::rank> {
  static constexpr int rank = Tree::rank;
  static constexpr int leaf = Tree::shape.leaf();
  static constexpr int block_level = Tree::shape.block_level();
  static constexpr int gate_level = Tree::shape.gate_level();
  static constexpr bool is_flat = Tree::shape.is_flat();
  static constexpr bool has_leaf_masks = gate_level == leaf;
  static constexpr int64_t bricks_per_block = Tree::shape.bricks_per_block();
  using Point = Coord<rank>;
  using Brick = BrickOf<Tree>;

  using Seams<rank>::domain;
  using Seams<rank>::periodic;
  // Where the root starts, and its size in cells and in children.
  Point root_origin;
  uint32_t root_cells[rank] = {};
  uint32_t root_extents[rank] = {};
  // The part of the root where a coordinate is known to be no image.
  uint32_t direct_cells[rank] = {};
  uint64_t* masks[leaf + 1] = {};
  uint32_t* children[leaf] = {};
  HashTable hash;
  const Stamp* stamp = &no_stamp;

  Topology() = default;
  explicit Topology(const GridArrays& arrays)
      : Seams<rank>{to_rank<rank>(arrays.domain), arrays.periodic, arrays.ragged},
        root_origin(to_rank<rank>(arrays.root_first) * Level<Tree, 0>::Span::extents()),
        hash(arrays.hash),
        stamp(&arrays.status->version.stamp) {
    for (int axis = 0; axis < rank; ++axis) {
      root_extents[axis] = static_cast<uint32_t>(arrays.root_extents[axis]);
      root_cells[axis] = root_extents[axis] * static_cast<uint32_t>(Level<Tree, 0>::Span::extents()[axis]);
      direct_cells[axis] = !this->is_periodic(axis)               ? root_cells[axis]
                           : domain.lo[axis] == root_origin[axis] ? from_origin(domain.hi, axis)
                                                                  : 0;
    }
    for (int level = 0; level <= leaf; ++level) masks[level] = arrays.masks[level];
    for (int level = 0; level < leaf; ++level) children[level] = arrays.children[level];
  }

  // Where the value at any coordinate is, or a place that holds the background.
  SPOROS_INLINE int64_t value_index(Point c) const {
    constexpr bool is_hashed = Level<Tree, 0>::kind == LevelKind::hash;
    if (is_hashed) c = this->wrap(c);
    if (!is_hashed && !is_in(direct_cells, c)) [[unlikely]] {
      if (periodic != 0) c = this->wrap_on(periodic, c);
      if (!is_in(root_cells, c)) return cell_index(0, c);
    }
    return cell_index(descend<0, leaf, false, true>(0, c), c);
  }
  SPOROS_INLINE Cell<Tree> find(Point c) const {
    c = this->wrap(c);
    return find_in(find_brick(c), c);
  }

  // The rest take no images.

  // The brick that holds the coordinate. Below a Dense leaf it is 0 unless active; otherwise its mask tells.
  template <int From = 0>
  SPOROS_INLINE uint32_t find_brick(Point c, uint32_t node = 0) const {
    const uint32_t brick = descend<From, leaf, true>(node, c);
    return has_leaf_masks || brick >= bricks_per_block ? brick : 0;
  }

  // For a brick from find_brick.
  SPOROS_INLINE bool is_active_in(uint32_t brick, const Point& c) const {
    if constexpr (has_leaf_masks) {
      return is_set<leaf>(brick, child_index<leaf>(c));
    } else {
      return brick != 0 && domain.contains(c);
    }
  }

  SPOROS_INLINE Cell<Tree> find_in(uint32_t brick, const Point& c) const {
    return {is_active_in(brick, c) ? CellFrom::lookup : CellFrom::nowhere, cell_index(brick, c), c, *stamp};
  }

  SPOROS_INLINE static int64_t cell_index(uint32_t brick, const Point& c) {
    return slot<leaf>(brick, child_index<leaf>(c));
  }

  // From a node of level From to the node of level To that holds the coordinate.
  template <int From, int To, bool Gated, bool IsInRoot = false>
  SPOROS_INLINE uint32_t descend(uint32_t node, const Point& c) const {
    if constexpr (From == To) {
      return node;
    } else if constexpr (Level<Tree, From>::kind == LevelKind::hash) {
      return descend<From + 1, To, Gated>(hash.find(root_key(c)), c);
    } else {
      if (From == 0 && !IsInRoot && !is_in(root_cells, c)) [[unlikely]] {
        return 0;
      }
      const uint32_t index = child_index<From>(c);
      if constexpr (Gated && From == gate_level && Level<Tree, From>::kind == LevelKind::bitmasked) {
        if (!is_set<From>(node, index)) return 0;
      }
      return descend<From + 1, To, Gated>(child<From>(node, index), c);
    }
  }

  SPOROS_INLINE static Coord<4> root_key(const Point& c) { return to_rank<4>(Level<Tree, 0>::Span::quotient(c)); }

  template <int L>
  SPOROS_INLINE uint32_t child_index(const Point& c) const
    requires(L == 0)
  {
    uint32_t index = 0;
    static_for<rank>([&](int n) SPOROS_ALWAYS_INLINE {
      const int axis = Level<Tree, 0>::Children::nth_fastest(rank - 1 - n);
      index = index * root_extents[axis] +
              from_origin(c, axis) / static_cast<uint32_t>(Level<Tree, 0>::Span::extents()[axis]);
    });
    return index;
  }

  template <int L>
  SPOROS_INLINE static uint32_t child_index(const Point& c)
    requires(L > 0)
  {
    using Children = typename Level<Tree, L>::Children;
    uint32_t index = 0;
    static_for<rank>([&](auto n) SPOROS_ALWAYS_INLINE {
      constexpr int axis = decltype(n)::value;
      constexpr auto span = static_cast<uint32_t>(Level<Tree, L>::Span::extents()[axis]);
      constexpr auto extent = static_cast<uint32_t>(Children::extents()[axis]);
      constexpr auto stride =
          static_cast<uint32_t>(Children::index(Point::from([](int k) { return k == axis ? 1 : 0; })));
      // Unsigned division is the cheaper, so whole children of the root are added to make the coordinate positive.
      constexpr auto period = static_cast<uint32_t>(Level<Tree, 0>::Span::extents()[axis]);
      constexpr uint32_t shift = (period & (period - 1)) == 0 ? 0 : round_up(uint32_t{coord_limit}, period);
      index += (static_cast<uint32_t>(c[axis]) + shift) / span % extent * stride;
    });
    return index;
  }

  template <int L>
  SPOROS_INLINE static int64_t slot(uint32_t node, uint32_t index) {
    return L == 0 ? index : int64_t{node} * Level<Tree, L>::Children::volume() + index;
  }

  template <int L>
  SPOROS_INLINE uint64_t* mask_word(uint32_t node, uint32_t index) const {
    return masks[L] + (L == 0 ? 0 : int64_t{node} * Level<Tree, L>::Children::words()) + index / 64;
  }

  template <int L>
  SPOROS_INLINE bool is_set(uint32_t node, uint32_t index) const {
    return (load_published(mask_word<L>(node, index)) >> index % 64 & 1) != 0;
  }

  template <int L>
  SPOROS_INLINE uint32_t child(uint32_t node, uint32_t index) const {
    if constexpr (Level<Tree, L>::kind == LevelKind::pointer) {
      return load_published(children[L] + slot<L>(node, index));
    } else {
      // A flat tree has no allocated level to give it an empty node, so its root skips number 0.
      return static_cast<uint32_t>(slot<L>(node, index)) + (L == 0 && is_flat ? 1 : 0);
    }
  }

 private:
  SPOROS_INLINE uint32_t from_origin(const Point& c, int axis) const {
    return static_cast<uint32_t>(c[axis]) - static_cast<uint32_t>(root_origin[axis]);
  }

  SPOROS_INLINE bool is_in(const uint32_t (&cells)[rank], const Point& c) const {
    return Point::likely_on_every_axis([&](int axis)
                                           SPOROS_ALWAYS_INLINE { return from_origin(c, axis) < cells[axis]; });
  }
};

}  // namespace sporos::detail
