// A sparse grid whose blocks are spread over the ranks of a communicator, and its views.
#pragma once

#include <sporos/algorithms/detail/import_cells.hpp>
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

  // On this rank alone. They see its own cells and its ghosts.

  using Local::accessor;
  using Local::activate;
  using Local::domain;
  using Local::find;
  using Local::is_active;
  using Local::label;
  using Local::space;

  SPOROS_INLINE const Local& local() const { return *this; }
  int comm_rank() const { return partition().ranks().rank(); }
  int comm_size() const { return partition().ranks().size(); }
  // The rank that has the cell, or would if it were active.
  int owner(const Coord& c) const { return partition().owner(detail::to_rank<4>(c)); }
  int64_t owned_count() const { return partition().owned().active_cells; }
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
      : Local(shared->local()), partition_(shared) {}
  detail::Partition& partition() const { return detail::storage_of(partition_); }
  const detail::Shared<detail::Partition>& shared_partition() const { return partition_; }

 private:
  template <class... Arguments>
  static detail::Shared<detail::Partition> spread(MPI_Comm comm, const Arguments&... arguments) {
    return detail::Partition::create(comm, Tree::shape, activate_bricks,
                                     [&] { return Local(arguments...).shared_storage(); });
  }

  static void activate_bricks(const detail::Shared<detail::GridStorage>& on, const detail::Snapshot& cells,
                              uint32_t* nodes) {
    const Local grid(on);
    parallel_activate("sporos::mpi::activate", grid, cells.bricks.count,
                      detail::ActivateBricks<Local>{grid, cells.bricks.entries, cells.masks, nodes});
  }

  detail::Shared<detail::Partition> partition_;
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
      : Local(make_local(name, on, inactive)),
        field_(new detail::SpreadField(on.shared_partition(), hold(local()), sizeof(T))) {}

  using Local::operator();
  using Local::background;
  using Local::label;

  // This rank's own cells and its ghosts, as a view of grid().local().
  SPOROS_INLINE const Local& local() const { return *this; }
  grid_type grid() const { return grid_type(detail::storage_of(field_).partition); }

  // For the rest of the library.
  const detail::Shared<detail::SpreadField>& field() const { return field_; }

 private:
  static Local make_local(std::string_view name, const grid_type& on, const T& inactive) {
    Local view;
    on.partition().ranks().together(detail::Step{name}.with(sizeof(T)),
                                    [&] { view = Local(name, on.local(), inactive); });
    return view;
  }

  static std::shared_ptr<detail::FieldStorage> hold(const Local& view) {
    return {std::make_shared<Local>(view), &view.storage()};
  }

  detail::Shared<detail::SpreadField> field_;
};

}  // namespace sporos
