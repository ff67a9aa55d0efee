// Lets a host kernel's thread learn that no cell of a level set has changed sides.
#pragma once

#include <sporos/containers/fields/sparse_view.hpp>
#include <sporos/containers/storage/change_watch.hpp>
#include <sporos/openvdb/detail/sides.hpp>

namespace sporos::detail {

// That takes a pass over the values, so the thread waits until its other way of finding out has cost as much. The
// answer is good until the kernel ends, so only the thread's copy of the functor keeps one.
template <class T, class Grid>
class SideWatch {
 public:
  SideWatch() = default;
  explicit SideWatch([[maybe_unused]] const SparseView<T, Grid>& view) {
    if constexpr (HostExecutionSpace<typename Grid::execution_space> && std::floating_point<T>) {
      GridStorage& grid = *view.storage().grid().get();
      noted_.cells = ChangeWatch(grid);
      noted_.count = grid.brick_bound() * BrickOf<typename Grid::tree_type>::volume();
      noted_.hash = hash_of(view.data(), noted_.count);
    }
  }
  SPOROS_INLINE SideWatch(const SideWatch& other) : noted_(other.noted_) {
    SPOROS_ON_HOST(if (noted_.count > 0 && BorrowHandles::applies_to(&other)) wait_ = noted_.count / cost_ratio + 1;)
  }
  SPOROS_INLINE SideWatch& operator=(const SideWatch& other) {
    if (this != &other) noted_ = other.noted_;
    wait_ = 0;
    saw_none_ = false;
    return *this;
  }
  ~SideWatch() = default;

  // False means that it does not know.
  SPOROS_INLINE bool saw_none([[maybe_unused]] const SparseView<T, Grid>& view) const {
    SPOROS_ON_HOST(if (wait_ > 0 && --wait_ == 0) {
      saw_none_ =
          !noted_.cells.saw_switch() && !noted_.cells.saw_move() && hash_of(view.data(), noted_.count) == noted_.hash;
    })
    return saw_none_;
  }

 private:
  // How many values can be hashed in the time that one cell's rays take.
  static constexpr int64_t cost_ratio = 512;

  static uint64_t hash_of(const T* values, int64_t count) {
    uint64_t sum = 0, place = 0;
    for (int64_t n = 0; n < count; ++n) {
      place += 0x9E3779B97F4A7C15;
      sum += (place ^ place >> 29) * static_cast<uint64_t>(side_of(values[n], values[0]) + 1);
    }
    return sum;
  }

  struct {
    ChangeWatch cells;
    int64_t count = 0;
    uint64_t hash = 0;
  } noted_;
  mutable int64_t wait_ = 0;  // Calls until the pass, or 0 for never.
  mutable bool saw_none_ = false;
};

}  // namespace sporos::detail
