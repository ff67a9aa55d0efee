// Ghosts: a rank's copies of the cells of other ranks that lie within a shape of its own. All of this is collective.
#pragma once

#include <sporos/mpi/distributed_grid.hpp>

namespace sporos {
namespace detail {

template <class Shape>
inline constexpr Reach reach_of{Shape::lo, Shape::hi, std::same_as<Shape, Star<Shape::hi>>};

template <class T>
struct AddToCells {
  T* data;
  const int64_t* cells;
  const T* values;

  SPOROS_INLINE void operator()(int64_t n) const { data[cells[n]] += values[n]; }
};

template <class T, class Space>
void add_to_cells(AnySpace space, void* data, const int64_t* cells, const void* values, int64_t count) {
  parallel_for("sporos::mpi::add", RangePolicy(instance_of<Space>(space), 0, count),
               AddToCells<T>{static_cast<T*>(data), cells, static_cast<const T*>(values)});
}

}  // namespace detail

// Values on their way into ghosts. They can be read from its end until the view changes.
class [[nodiscard]] GhostExchange {
 public:
  void end() const {
    exchange_->partition()->ranks().together({"GhostExchange::end"}, [&] { exchange_->end(); });
  }

  // For the rest of the library.
  explicit GhostExchange(const detail::Reads& reads)
      : exchange_(std::make_shared<detail::Exchange>(reads.fields[0]->partition, "begin_exchange", reads,
                                                     detail::Exchange::Term::until_changed)) {}
  const std::shared_ptr<detail::Exchange>& state() const { return exchange_; }

 private:
  std::shared_ptr<detail::Exchange> exchange_;
};

// Starts to fill the ghosts that each stencil<Shape>(view) reads, with the values that their owners have now.
template <class Tree, class Space, class... Ts, class... Shapes>
GhostExchange begin_exchange(
    const detail::StencilSource<SparseView<Ts, DistributedGrid<Tree, Space>>, Shapes>&... stencils) {
  detail::Reads reads;
  (reads.add(stencils.view.field(), detail::reach_of<Shapes>), ...);
  return GhostExchange(reads);
}

template <class... Stencils>
void exchange_ghosts(const Stencils&... stencils) {
  begin_exchange(stencils...).end();
}

// The reverse. Zeroes the view's ghosts, calls deposit(), and adds each ghost to the cell that it is a copy of.
template <class Shape, class T, class Tree, class Space, std::invocable Deposit>
void sum_ghosts(const SparseView<T, DistributedGrid<Tree, Space>>& view, const Deposit& deposit) {
  const T zero{};
  view.grid().partition().sum_ghosts(*view.field().get(), detail::reach_of<Shape>, &zero,
                                     detail::add_to_cells<T, detail::native<Space>>, [&] { deposit(); });
}

}  // namespace sporos
