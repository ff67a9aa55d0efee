// The levels that a sparse grid is built from. A level's extents count its children on each axis.
#pragma once

#include <sporos/containers/tree/lattice.hpp>

namespace sporos {
namespace detail {

template <LevelKind Kind, int... Extents>
struct LevelType {
  static_assert(sizeof...(Extents) <= 4, "a level has at most 4 axes");
  static_assert(((Extents >= 1) && ...), "a level's extents must be at least 1");
  static_assert((1.0 * ... * Extents) <= coord_limit, "a node has at most 2^30 children");

  static constexpr LevelShape shape() {
    constexpr int given[] = {Extents..., 1, 1, 1, 1};
    return {Kind, false, sizeof...(Extents), {given[0], given[1], given[2], given[3]}};
  }
};

template <class... Levels>
constexpr bool spans_fit() {
  return Coord<4>::on_every_axis([](int axis) { return (1.0 * ... * Levels::shape().extents[axis]) <= coord_limit; });
}

}  // namespace detail

// Every child exists once the node does.
template <int... Extents>
struct Dense : detail::LevelType<detail::LevelKind::dense, Extents...> {};

// Storage for all children, with one activity bit each.
template <int... Extents>
struct Bitmasked : detail::LevelType<detail::LevelKind::bitmasked, Extents...> {};

// A child is allocated when it is first activated.
template <int... Extents>
struct Pointer : detail::LevelType<detail::LevelKind::pointer, Extents...> {};

// A root whose children may be at any coordinates.
template <int... Extents>
struct Hash : detail::LevelType<detail::LevelKind::hash> {
  static_assert(sizeof...(Extents) == 0, "write Hash<>: it has no extents");
};

// The level with its first axis fastest in memory, instead of its last.
template <class Level>
struct ColumnMajor {
  static constexpr detail::LevelShape shape() {
    detail::LevelShape level = Level::shape();
    level.column_major = true;
    return level;
  }
};

// The levels from the root to the leaves. A root written <> takes its extents from the domain.
template <class Root, class... Below>
struct Tree {
  static constexpr int rank = Root::shape().rank > 0 ? Root::shape().rank : (0 | ... | Below::shape().rank);
  static constexpr int depth = 1 + sizeof...(Below);

  static_assert(depth < detail::max_depth, "a Tree has at most 8 levels");
  static_assert(rank > 0, "a root written <> needs a level below it, which gives the rank");
  static_assert(((Below::shape().kind != detail::LevelKind::hash) && ...), "only the root can be Hash<>");
  static_assert(((Below::shape().rank == rank) && ...),
                "every level of a Tree needs the same number of extents; only the root may be written <>");
  static_assert(detail::spans_fit<Root, Below...>(), "a Tree spans at most 2^30 cells on an axis");

  static constexpr detail::TreeShape shape = detail::shape_of(Root::shape(), Below::shape()...);
};

namespace detail {

// One level of Tree::shape, as compile-time constants that a device can use.
template <class Tree, int L, class Axes = std::make_integer_sequence<int, Tree::rank>>
struct Level;

template <class Tree, int L, int... Axes>
struct Level<Tree, L, std::integer_sequence<int, Axes...>> {
  static constexpr LevelKind kind = Tree::shape.levels[L].kind;
  using Children = Lattice<Tree::shape.levels[L].column_major, Tree::shape.levels[L].extents[Axes]...>;
  using Span = Lattice<false, Tree::shape.levels[L].span[Axes]...>;
};

template <class Tree>
using BrickOf = typename Level<Tree, Tree::shape.leaf()>::Children;

}  // namespace detail
}  // namespace sporos
