// Changing which cells of a distributed grid are active. All of this is collective.
#pragma once

#include <sporos/algorithms/topology/set_operations.hpp>
#include <sporos/mpi/parallel.hpp>

namespace sporos {

// Each rank runs its own loop, and may activate any cell and use its values. A rank whose loop uses cells that another
// rank has too runs it a second time, from the grid and views as they were.
template <class Tree, class Space, detail::PolicyOrCount Policy, class Functor>
void parallel_activate(std::string_view label, const DistributedGrid<Tree, Space>& grid, const Policy& policy,
                       const Functor& functor) {
  grid.partition().activate(label, [&]([[maybe_unused]] const detail::Snapshot& own) {
    if constexpr (requires { policy.needs_ghosts(); }) {
      if (policy.needs_ghosts()) detail::throw_launch_error(label, "parallel_activate has no ghosts for a stencil");
      detail::Partition& source = policy.grid().partition();
      const bool is_same_grid = &source == &grid.partition();
      parallel_activate(label, grid.local(), policy.local().among((is_same_grid ? own : source.owned()).bricks),
                        functor);
    } else {
      parallel_activate(label, grid.local(), policy, functor);
    }
  });
}

template <class Tree, class Space, detail::PolicyOrCount Policy, class Functor>
void parallel_activate(const DistributedGrid<Tree, Space>& grid, const Policy& policy, const Functor& functor) {
  parallel_activate("parallel_activate", grid, policy, functor);
}

// If the predicate throws on any rank, no rank removes anything.
template <class Tree, class Space, class... Traits, class Predicate>
void deactivate_if(std::string_view label, const ActivePolicy<DistributedGrid<Tree, Space>, Traits...>& policy,
                   const Predicate& predicate) {
  using Select = detail::Select<SparseGrid<Tree, Space>, Tree::shape.leaf(), Predicate>;
  const auto grid = policy.grid();
  detail::GridStorage& storage = grid.local().storage();
  detail::Selection selection;
  detail::run_on_ranks(label, policy, [&](const auto& part) {
    if (selection.words == nullptr) selection = storage.select(Tree::shape.leaf());
    parallel_for(label, part, Select{predicate, detail::Topology<Tree>(storage.arrays()), selection.words});
  });
  grid.partition().remove(label, selection);
}

template <class Tree, class Space, class Shape>
void dilate(const DistributedGrid<Tree, Space>& grid, Shape shape) {
  grid.partition().edit("dilate", [&] { dilate(grid.local(), shape); });
}

}  // namespace sporos
