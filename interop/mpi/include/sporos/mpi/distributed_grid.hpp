// A sparse grid whose blocks are spread over the ranks of a communicator, and its views.
#pragma once

#include <sporos/algorithms/transfer/import_cells.hpp>
#include <sporos/mpi/detail/partition.hpp>

namespace sporos {

// It is not a SparseGrid to the outside, so an algorithm that would see only one rank's cells does not compile.
template <class Tree, ExecutionSpace Space = DefaultExecutionSpace>
class DistributedGrid : SparseGrid<Tree, Space> {
  static_assert(!Tree::shape.is_flat(),
                "a DistributedGrid needs a Pointer or Hash level; without one, every rank would store all of it");

 public:
  using Local = SparseGrid<Tree, Space>;
  using Local::rank;
  using typename Local::Box;
  using typename Local::Cell;
  using typename Local::Coord;
  using typename Local::execution_space;
  using typename Local::memory_space;
  using typename Local::tree_type;

  DistributedGrid() = default;

  // Collective. After the communicator, the arguments are those of a SparseGrid.
  DistributedGrid(MPI_Comm comm, const execution_space& instance, std::string_view name)
      : DistributedGrid(spread(comm, instance, name)) {}
  DistributedGrid(MPI_Comm comm, const execution_space& instance, std::string_view name, const Coord& extents)
      : DistributedGrid(spread(comm, instance, name, extents)) {}
  DistributedGrid(MPI_Comm comm, const execution_space& instance, std::string_view name, const Coord& lo,
                  const Coord& hi)
      : DistributedGrid(spread(comm, instance, name, lo, hi)) {}

  DistributedGrid(MPI_Comm comm, std::string_view name) : DistributedGrid(comm, execution_space(), name) {}
  DistributedGrid(MPI_Comm comm, std::string_view name, const Coord& extents)
      : DistributedGrid(comm, execution_space(), name, extents) {}
  DistributedGrid(MPI_Comm comm, std::string_view name, const Coord& lo, const Coord& hi)
      : DistributedGrid(comm, execution_space(), name, lo, hi) {}

  // On this rank alone. A question that only another rank could answer is an Error.

  using Local::activate;
  using Local::domain;
  using Local::label;
  using Local::space;

  SPOROS_INLINE Cell find(Coord c) const { return checked(Local::find(c)); }
  SPOROS_INLINE bool is_active(Coord c) const { return static_cast<bool>(find(c)); }
  SPOROS_INLINE Accessor<DistributedGrid> accessor() const& { return Accessor<DistributedGrid>(*this); }
  void accessor() && = delete;
  // Whether owner(c) is this rank. It works where find does.
  SPOROS_INLINE bool owns(Coord c) const {
    detail::require_accessible<execution_space>();
    return check_.owns(c);
  }

  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE Cell find(I... c) const {
    return find(Coord(c...));
  }
  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE bool is_active(I... c) const {
    return is_active(Coord(c...));
  }
  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE bool owns(I... c) const {
    return owns(Coord(c...));
  }

  SPOROS_INLINE const Local& local() const { return *this; }
  int comm_rank() const { return partition().ranks().rank(); }
  int comm_size() const { return partition().ranks().size(); }
  // The rank that has the cell, or would if it were active.
  int owner(const Coord& c) const { return partition().owner(detail::to_rank<4>(c)); }
  int64_t owned_count() const { return partition().owned_count(); }
  // Cells and values so far, without the few bytes of each collective call.
  int64_t bytes_sent() const { return partition().ranks().bytes_sent(); }
  friend bool operator==(const DistributedGrid& a, const DistributedGrid& b) { return a.local() == b.local(); }

  // Collective.

  int64_t active_count() const {
    int64_t total = 0;
    for (const int64_t count : partition().ranks().gather({"active_count"}, [&] { return owned_count(); })) {
      total += count;
    }
    return total;
  }

  // Calls f(local()) with no ghosts in it. Then the cells that f activated in other ranks' blocks go to those ranks.
  template <std::invocable<const Local&> F>
  void edit(const F& f) const {
    partition().edit("edit", [&] { f(local()); });
  }
  void clear() const {
    partition().edit("clear", [&] { local().clear(); });
  }
  // Gives each rank about as many active cells, with their values in every view.
  void rebalance() const { partition().rebalance(); }

  // Calls f(). If it throws on any rank, this throws on all.
  template <std::invocable F>
  void together(const F& f) const {
    partition().ranks().together({"together"}, [&] { f(); });
  }

  // For the rest of the library.
  explicit DistributedGrid(const detail::Shared<detail::Partition>& shared)
      : Local(shared->local()), partition_(shared), check_(shared->checks()) {}
  detail::Partition& partition() const { return detail::storage_of(partition_); }
  const detail::Shared<detail::Partition>& shared_partition() const { return partition_; }

 private:
  friend class Accessor<DistributedGrid>;

  // For a cell that the local grid has looked for.
  SPOROS_INLINE Cell checked(const Cell& cell) const {
    if (!cell) check_.is_known_inactive(cell.coord());
    return cell;
  }

  template <class... Arguments>
  static detail::Shared<detail::Partition> spread(MPI_Comm comm, const Arguments&... arguments) {
    return detail::Partition::create(comm, Tree::shape, activate_bricks,
                                     [&] { return Local(arguments...).shared_storage(); });
  }

  static void activate_bricks(const detail::Shared<detail::GridStorage>& on, const detail::Snapshot& cells,
                              uint32_t* nodes) {
    const Local grid(on);
    parallel_activate("sporos::mpi::activate", grid, cells.bricks.count,
                      detail::ActivateBricks<Local>{grid, {cells.bricks}, nodes});
  }

  detail::Shared<detail::Partition> partition_;
  detail::LookupCheck<Tree> check_;
};

template <class Tree, class Space>
class Accessor<DistributedGrid<Tree, Space>> : Accessor<SparseGrid<Tree, Space>> {
  using Grid = DistributedGrid<Tree, Space>;
  using Local = Accessor<SparseGrid<Tree, Space>>;
  using Point = typename Grid::Coord;

 public:
  SPOROS_INLINE explicit Accessor(const Grid& grid) : Local(grid.local().accessor()), grid_(&grid) {}

  using Local::activate;

  SPOROS_INLINE Cell<Tree> find(Point c) const { return grid_->checked(Local::find(c)); }
  SPOROS_INLINE bool is_active(Point c) const { return static_cast<bool>(find(c)); }

  template <class T>
  SPOROS_INLINE const T& get(const SparseView<T, Grid>& view, Point c) const {
    return view.may_read(c) ? Local::get(view.local(), c) : view.background();
  }
  template <class T>
  SPOROS_INLINE const T& get(const SparseView<T, typename Grid::Local>& view, Point c) const {
    return Local::get(view, c);
  }

  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE Cell<Tree> find(I... c) const {
    return find(Point(c...));
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE bool is_active(I... c) const {
    return is_active(Point(c...));
  }

 private:
  const Grid* grid_;
};

template <class T, class Tree, class Space>
class SparseView<T, DistributedGrid<Tree, Space>> : SparseView<T, SparseGrid<Tree, Space>> {
 public:
  using Local = SparseView<T, SparseGrid<Tree, Space>>;
  using grid_type = DistributedGrid<Tree, Space>;
  using typename Local::execution_space;
  using typename Local::memory_space;
  using typename Local::value_type;

  SparseView() = default;

  // Collective, with the same background on every rank.
  SparseView(std::string_view name, const grid_type& on, const T& inactive = T{})
      : SparseView(make_together(name, on, inactive)) {}

  // A loop gives only this rank's own cells, and there the first test is a constant.
  SPOROS_INLINE T& operator()(const Cell<Tree>& cell) const {
    detail::require_accessible<execution_space>();
    if (cell.from() == detail::CellFrom::lookup && !check_.may_use(cell.coord(), access_)) return local()(Cell<Tree>());
    return local()(cell);
  }
  SPOROS_INLINE const T& operator()(const typename grid_type::Coord& c) const {
    return may_read(c) ? local()(c) : background();
  }
  template <class... I>
    requires detail::CoordParts<Tree::rank, I...>
  SPOROS_INLINE const T& operator()(I... c) const {
    return (*this)(typename grid_type::Coord(c...));
  }

  using Local::background;
  using Local::label;

  // This rank's own cells and its ghosts, as a view of grid().local().
  SPOROS_INLINE const Local& local() const { return *this; }
  grid_type grid() const { return grid_type(detail::storage_of(field_).partition); }

  // For the rest of the library.
  const detail::Shared<detail::SpreadField>& field() const { return field_; }
  SPOROS_INLINE bool may_read(const typename grid_type::Coord& c) const {
    detail::require_accessible<execution_space>();
    return check_.may_read(c, access_);
  }

 private:
  SparseView(const Local& view, const grid_type& on)
      : Local(view),
        field_(new detail::SpreadField(on.shared_partition(), hold(view), sizeof(T))),
        access_(field_->access()),
        check_(on.partition().checks()) {}

  static SparseView make_together(std::string_view name, const grid_type& on, const T& inactive) {
    detail::Step step = detail::Step{name}.with(sizeof(T));
    // The padding of any other type may differ from rank to rank.
    if constexpr (std::has_unique_object_representations_v<T> || std::same_as<T, float> || std::same_as<T, double>) {
      for (const std::byte byte : std::as_bytes(std::span(&inactive, 1))) step = step.with(static_cast<int64_t>(byte));
    }
    SparseView view;
    on.partition().ranks().together(step, [&] { view = SparseView(Local(name, on.local(), inactive), on); });
    return view;
  }

  static std::shared_ptr<detail::FieldStorage> hold(const Local& view) {
    return {std::make_shared<Local>(view), &view.storage()};
  }

  detail::Shared<detail::SpreadField> field_;
  detail::GhostAccess* access_ = nullptr;
  detail::LookupCheck<Tree> check_;
};

// Collective. The ghosts of both are stale afterwards.
template <class T, class Tree, class Space>
void swap_values(const SparseView<T, DistributedGrid<Tree, Space>>& a,
                 const SparseView<T, DistributedGrid<Tree, Space>>& b) {
  a.grid().partition().swap_values(*a.field().get(), detail::storage_of(b.field()));
}

}  // namespace sporos
