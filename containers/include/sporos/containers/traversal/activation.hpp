// Kernels that change which cells are active.
#pragma once

#include <sporos/containers/traversal/active_policy.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>
#include <sporos/core/dispatch/parallel.hpp>

namespace sporos {
namespace detail {

// Records the cells, or the children of level L, for which the predicate holds.
template <class Grid, int L, class Predicate>
struct Select {
  using Tree = typename Grid::tree_type;
  using Space = typename Grid::execution_space;
  using Brick = BrickOf<Tree>;

  Predicate predicate;
  Topology<Tree> tree;
  uint64_t* words;

  template <class... Stencils>
  SPOROS_INLINE void operator()(const Cell<Tree>& cell, const Stencils&... stencils) const {
    if (call<Space>(predicate, cell, stencils...)) select_cell(cell.index(tree.stamp));
  }

  SPOROS_INLINE void operator()(const Box<Tree::rank>& box) const {
    if (!call<Space>(predicate, box)) return;
    if constexpr (L == Topology<Tree>::leaf) {
      select_cell(tree.value_index(box.lo));
    } else {
      words[tree.template descend<0, L + 1, false>(0, box.lo)] = 1;
    }
  }

  SPOROS_INLINE void select_cell(int64_t index) const {
    const auto bit = static_cast<uint64_t>(index) % Brick::volume();
    fetch_or(words + static_cast<uint64_t>(index) / Brick::volume() * Brick::words() + bit / 64,
             uint64_t{1} << bit % 64);
  }
};

}  // namespace detail

// A parallel_for whose functor activates cells and is safe to repeat. Where the grid cannot grow inside a kernel, it is
// grown and the same loop runs again.
template <class Tree, class Space, detail::PolicyOrCount Policy, class Functor>
void parallel_activate(std::string_view label, const SparseGrid<Tree, Space>& grid, const Policy& policy,
                       const Functor& functor) {
  if constexpr (std::integral<Policy>) {
    auto space = detail::space_of_functor<Functor, detail::native<Space>>();
    if constexpr (std::same_as<decltype(space), detail::native<Space>>) space = grid.space();
    parallel_activate(label, grid, RangePolicy(space, 0, policy), functor);
  } else {
    static_assert(
        std::same_as<typename Policy::execution_space::memory_space, typename detail::native<Space>::memory_space>,
        "parallel_activate needs a policy whose space can reach the grid's memory");
    grid.storage().refresh();
    auto same_loop = detail::with_loop(policy, policy.template loop<Functor>(label));
    do {
      parallel_for(label, same_loop, functor);
      same_loop.is_repeat = true;
    } while (grid.storage().grow_for_retry());
  }
}

template <class Tree, class Space, detail::PolicyOrCount Policy, class Functor>
void parallel_activate(const SparseGrid<Tree, Space>& grid, const Policy& policy, const Functor& functor) {
  parallel_activate("parallel_activate", grid, policy, functor);
}

// Evaluates the predicate everywhere, then resets the chosen cells in every view and deactivates them as far as the
// tree can express it. With AtLevel, all the cells of a chosen child go.
template <class Grid, class... Traits, class Predicate>
void deactivate_if(std::string_view label, const ActivePolicy<Grid, Traits...>& policy, const Predicate& predicate) {
  using Policy = ActivePolicy<Grid, Traits...>;
  static_assert(
      detail::gives_value<Predicate, typename decltype(policy.template loop<Predicate>(label))::Arguments>,
      "write a const predicate with the parameters of a parallel_for functor, such as (Cell c), that returns bool");
  const Grid grid = policy.grid();
  const detail::Selection selection = grid.storage().select(Policy::level);
  const detail::Topology<typename Grid::tree_type> tree(grid.storage().arrays());
  parallel_for(label, policy, detail::Select<Grid, Policy::level, Predicate>{predicate, tree, selection.words});
  grid.storage().remove(selection);
}

template <class Grid, class... Traits, class Predicate>
void deactivate_if(const ActivePolicy<Grid, Traits...>& policy, const Predicate& predicate) {
  deactivate_if("deactivate_if", policy, predicate);
}

}  // namespace sporos
