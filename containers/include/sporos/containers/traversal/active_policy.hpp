// A loop over the active cells of a grid.
#pragma once

#include <sporos/containers/traversal/cell_loop.hpp>
#include <sporos/core/dispatch/launch.hpp>

namespace sporos {
namespace detail {

struct AtLevelKind;
struct StencilKind;
struct WholeRowsKind;

template <class Source>
struct WithStencil {
  using trait_kind = StencilKind;
};

// The sources of the WithStencil traits, in order.
template <class Found, class... Traits>
struct SourcesIn {
  using type = Found;
};
template <class Found, class First, class... Rest>
struct SourcesIn<Found, First, Rest...> : SourcesIn<Found, Rest...> {};
template <class... Found, class Source, class... Rest>
struct SourcesIn<Types<Found...>, WithStencil<Source>, Rest...> : SourcesIn<Types<Found..., Source>, Rest...> {};

template <class List>
struct TupleOfTypes;
template <class... Ts>
struct TupleOfTypes<Types<Ts...>> {
  using type = Tuple<Ts...>;
};

// See ActivePolicy::among.
struct GivenBricks {
  BrickList bricks;
  uint64_t* shown_masks = nullptr;
  bool is_set = false;
};

// A policy over a grid may name the grid's space again, as a policy over a range would.
template <class Grid, class... Traits>
concept OnGridSpace =
    std::same_as<trait_or<SpaceTraitKind, typename Grid::execution_space, Traits...>, typename Grid::execution_space>;

}  // namespace detail

// The functor gets the Box of each active child of this level, where the root is 0.
template <int L>
struct AtLevel {
  using trait_kind = detail::AtLevelKind;
  static constexpr int level = L;
};

// Lets transform call its function on the inactive cells of a partly active row too, and drop those results.
struct WholeRows {
  using trait_kind = detail::WholeRowsKind;
};

template <class Grid, class... Traits>
class ActivePolicy
    : public detail::PolicyBase<ActivePolicy<Grid, Traits...>, typename Grid::execution_space, Traits...> {
  using Base = detail::PolicyBase<ActivePolicy, typename Grid::execution_space, Traits...>;
  using Tree = typename Grid::tree_type;
  using SourceTypes = typename detail::SourcesIn<detail::Types<>, Traits...>::type;
  using Sources = typename detail::TupleOfTypes<SourceTypes>::type;

 public:
  using grid_type = Grid;
  static constexpr bool gives_boxes = detail::count_of_kind<detail::AtLevelKind, Traits...> > 0;
  static constexpr bool has_whole_rows = detail::count_of_kind<detail::WholeRowsKind, Traits...> > 0;
  // The level of Tree::shape whose children are visited.
  static constexpr int level = [] {
    constexpr int given = detail::trait_or<detail::AtLevelKind, AtLevel<Tree::depth - 1>, Traits...>::level;
    static_assert(given >= 0 && given < Tree::depth, "AtLevel<L>: the tree has no such level; the root is 0");
    return given == Tree::depth - 1 ? Tree::shape.leaf() : given;
  }();

  static_assert(detail::common_traits<Traits...> + gives_boxes + has_whole_rows + SourceTypes::size ==
                    sizeof...(Traits),
                "after the grid, ActivePolicy takes LaunchBounds<T, B>, StaticBatchSize<B>, IndexType<I>, AtLevel<L> "
                "and WholeRows");
  static_assert(detail::OnGridSpace<Grid, Traits...>, "an ActivePolicy runs on its grid's space");
  static_assert(!gives_boxes || SourceTypes::size == 0, "stencils are around cells, so AtLevel<L> takes none");

  explicit ActivePolicy(const Grid& grid) : Base(grid.space()), grid_(grid.shared_storage()), window_(grid.domain()) {}

  // Only the cells in the box; with AtLevel, the children that overlap it. Throws DomainError for a box that a seam
  // cuts in two.
  [[nodiscard]] ActivePolicy within(const typename Grid::Box& box) const {
    ActivePolicy policy = *this;
    policy.window_ = intersection(
        window_, detail::to_rank<Grid::rank>(detail::wrap_box(*grid_.get(), detail::to_rank<4>(box), Grid::rank)));
    return policy;
  }

  // After the Cell, the functor gets a Stencil for each stencil<Shape>(view).
  template <class... Views, class... Shapes>
  [[nodiscard]] auto with(const detail::StencilSource<Views, Shapes>&... more) const {
    static_assert((std::same_as<typename Views::grid_type, Grid> && ...),
                  "a stencil needs a view of the policy's grid");
    using Policy = ActivePolicy<Grid, Traits..., detail::WithStencil<detail::StencilSource<Views, Shapes>>...>;
    return join<Policy>(std::make_index_sequence<SourceTypes::size>{}, more...);
  }

  Grid grid() const { return Grid(grid_); }

  // For the rest of the library: only these bricks, with these masks, which must be current and outlive the launch.
  // Given masks by brick number, Stencil::active answers from those, and so can show an earlier topology.
  [[nodiscard]] ActivePolicy among(const detail::BrickList& bricks, uint64_t* shown_masks = nullptr) const {
    ActivePolicy policy = *this;
    policy.part_ = {bricks, shown_masks, true};
    return policy;
  }

  const typename Grid::Box& window() const { return window_; }
  bool has_stencil_of(const detail::FieldStorage& field) const {
    return sources_.apply([&](const auto&... source) { return ((&source.view.storage() == &field) || ...); });
  }

  template <class Functor, detail::CellsAs As = gives_boxes ? detail::CellsAs::boxes : detail::CellsAs::cells,
            class Result = void>
  auto loop(std::string_view label) const {
    // Such a functor may hold packed views by reference, where no launch can see them.
    if constexpr (std::is_trivially_copyable_v<Functor>) {
      if (!part_.is_set) grid_->follow_with_fields();
    }
    if constexpr (level < Tree::shape.leaf()) {
      const detail::List children = grid_->snapshot().lists[level];
      detail::check_range<typename Base::index_type>(label, 0, children.count);
      return detail::ChildLoop<Tree, level>{{}, children.entries, window_.empty() ? 0 : children.count, window_};
    } else {
      return cell_loop<As, Result>(label, SourceTypes{}, std::make_index_sequence<SourceTypes::size>{});
    }
  }

 private:
  template <class, class...>
  friend class ActivePolicy;

  template <class Other>
  ActivePolicy(const Other& other, const Sources& sources)
      : Base(other.space(), other.requested_block_dim()),
        grid_(other.grid_),
        window_(other.window_),
        part_(other.part_),
        sources_(sources) {}

  template <class Policy, size_t... I, class... More>
  Policy join(std::index_sequence<I...> /*own*/, const More&... more) const {
    return Policy(*this, {{detail::item<I>(sources_)}..., {more}...});
  }

  template <detail::CellsAs As, class Result, class... Source, size_t... I>
  auto cell_loop([[maybe_unused]] std::string_view label, detail::Types<Source...> /*types*/,
                 std::index_sequence<I...> /*sources*/) const {
    (detail::require_field_of(grid_.get(), &detail::item<I>(sources_).view.storage(), label), ...);
    detail::BrickList bricks = part_.is_set ? part_.bricks : grid_->snapshot().bricks;
    if (window_.empty()) bricks.count = 0;
    // The count may cost a wait, so it is taken only if the bricks could hold too many.
    if (std::cmp_greater(bricks.count * detail::BrickOf<Tree>::volume(),
                         std::numeric_limits<typename Base::index_type>::max()))
      detail::check_range<typename Base::index_type>(label, 0, grid_->active_count());
    detail::Topology<Tree> tree(grid_->arrays());
    if (part_.shown_masks != nullptr) tree.masks[Tree::shape.leaf()] = part_.shown_masks;
    return detail::CellLoop<Tree, As, Result, typename Source::Stencil...>{
        bricks,
        window_,
        window_ != tree.domain,
        tree,
        {{Source::Stencil::source_of(detail::item<I>(sources_).view)}...}};
  }

  detail::Shared<detail::GridStorage> grid_;
  typename Grid::Box window_;
  detail::GivenBricks part_;
  Sources sources_;
};

template <class Tree, class Space>
ActivePolicy(const SparseGrid<Tree, Space>&) -> ActivePolicy<SparseGrid<Tree, Space>>;

}  // namespace sporos
