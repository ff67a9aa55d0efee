// Lets a kernel notice that what was noted of a grid's cells is out of date.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/core/backends/runtime.hpp>

namespace sporos::detail {

class ChangeWatch {
 public:
  ChangeWatch() = default;
  explicit ChangeWatch(GridStorage& grid) : status_(grid.arrays().status) {
    grid.refresh();
    changes_ = fetch(grid.space(), &status_->changes);
  }

  // Whether no kernel has switched a cell on or off since. clear() and shrink_to_fit() do not count.
  SPOROS_INLINE bool saw_none() const {
    return status_ != nullptr && load_published(&status_->changed) == 0 && status_->changes == changes_;
  }

 private:
  const GridStatus* status_ = nullptr;
  int64_t changes_ = 0;
};

}  // namespace sporos::detail
