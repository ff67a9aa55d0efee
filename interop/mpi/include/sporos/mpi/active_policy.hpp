// A loop over the cells that each rank owns. Launching it is collective.
#pragma once

#include <sporos/mpi/ghosts.hpp>

#include <optional>

namespace sporos {
namespace detail {

// In place of a shape: the local view is staged, and the functor gets the Stencil of the distributed one.
template <class View, class Shape>
struct SeenAs;

template <class Local, class View, class Shape>
struct StencilSource<Local, SeenAs<View, Shape>> {
  using Stencil = sporos::Stencil<View, Shape>;
  Local view;
};

// Which of a rank's bricks a loop visits, and the ghosts that it reads.
struct LoopScope {
  Reads reads;
  std::shared_ptr<Exchange> exchange;  // The caller's, if any.
  bool is_border = false;
};

}  // namespace detail

template <class Tree, class Space, class... Traits>
class ActivePolicy<DistributedGrid<Tree, Space>, Traits...>
    : public detail::PolicyBase<ActivePolicy<DistributedGrid<Tree, Space>, Traits...>, detail::native<Space>,
                                Traits...> {
  using Base = detail::PolicyBase<ActivePolicy, detail::native<Space>, Traits...>;

 public:
  using grid_type = DistributedGrid<Tree, Space>;
  using Local = ActivePolicy<typename grid_type::Local, Traits...>;
  static_assert(!Local::gives_boxes, "a node may span ranks, so use AtLevel<L> on the local grid, in edit()");

  explicit ActivePolicy(const grid_type& grid)
      : Base(grid.space()), partition_(grid.shared_partition()), local_(grid.local()) {}

  [[nodiscard]] ActivePolicy within(const typename grid_type::Box& box) const {
    return {*this, local_.within(box), scope_};
  }

  // Each launch fills the stencils' ghosts first, and runs the interior meanwhile.
  template <class... Views, class... Shapes>
  [[nodiscard]] auto with(const detail::StencilSource<Views, Shapes>&... more) const {
    static_assert((std::same_as<typename Views::grid_type, grid_type> && ...),
                  "a stencil needs a view of the policy's grid");
    detail::LoopScope scope = scope_;
    (scope.reads.add(more.view.field(), detail::reach_of<Shapes>), ...);
    return ActivePolicy<grid_type, Traits..., detail::WithStencil<Source<Views, Shapes>>...>(
        *this, local_.with(Source<Views, Shapes>{more.view.local()}...), scope);
  }

  // With an exchange of your own: the cells that need none of its ghosts, and, once it has ended, the others.
  [[nodiscard]] ActivePolicy interior(const GhostExchange& exchange) const {
    return {*this, local_, {scope_.reads, exchange.state(), false}};
  }
  [[nodiscard]] ActivePolicy border(const GhostExchange& exchange) const {
    return {*this, local_, {scope_.reads, exchange.state(), true}};
  }

  grid_type grid() const { return grid_type(partition_); }

  // For the rest of the library.

  // Over the ghosts too.
  Local local() const {
    const detail::BlockDim requested = this->requested_block_dim();
    return requested.is_set ? local_.block_dim(requested.size) : local_;
  }
  bool needs_ghosts() const { return !scope_.reads.fields.empty() || scope_.exchange; }

  // Calls launch(a local policy, total) for each part of this rank's cells. Returns every rank's total.
  template <class Total, class Launch>
  std::vector<Total> run(std::string_view label, Total total, const Launch& launch) const {
    std::vector<Total> totals;
    const auto visit = [&](const detail::Snapshot& part) { launch(local().among(part.bricks), total); };
    partition_->run_loop(label, [&] {
      std::optional<detail::Exchange> own;
      if (needs_ghosts() && !scope_.exchange) {
        own.emplace(partition_, label, scope_.reads, detail::Exchange::Term::one_loop);
      }
      totals = partition_->ranks().gather({label}, [&] {
        if (own) {
          visit(own->interior(label, scope_.reads));
          own->end();
          visit(own->border(label, scope_.reads));
          own->end_loop();
        } else if (scope_.exchange) {
          detail::require_field_of(*partition_.get(), scope_.exchange->first_field(), label);
          visit(scope_.is_border ? scope_.exchange->border(label, scope_.reads)
                                 : scope_.exchange->interior(label, scope_.reads));
        } else {
          visit(partition_->owned());
        }
        return total;
      });
    });
    if (scope_.exchange && !scope_.is_border) scope_.exchange->note_interior_ran(scope_.reads);
    return totals;
  }

 private:
  template <class, class...>
  friend class ActivePolicy;

  template <class View, class Shape>
  using Source = detail::StencilSource<typename View::Local, detail::SeenAs<View, Shape>>;

  template <class Other>
  ActivePolicy(const Other& other, const Local& inner, const detail::LoopScope& scope)
      : Base(other.space(), other.requested_block_dim()), partition_(other.partition_), local_(inner), scope_(scope) {}

  detail::Shared<detail::Partition> partition_;
  Local local_;
  detail::LoopScope scope_;
};

template <class Tree, class Space>
ActivePolicy(const DistributedGrid<Tree, Space>&) -> ActivePolicy<DistributedGrid<Tree, Space>>;

}  // namespace sporos
