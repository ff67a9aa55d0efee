// How anything that was derived from a grid's cells learns that it is out of date.
#pragma once

#include <sporos/containers/storage/storage.hpp>

namespace sporos::detail {

// One that watches no grid has seen every kind of change.
class ChangeWatch {
 public:
  ChangeWatch() = default;
  explicit ChangeWatch(GridStorage& grid) : status_(grid.arrays().status), version_(current(grid)) {}

  // In a kernel. Whether one has switched a cell on or off since; clear() and shrink_to_fit() do not count.
  SPOROS_INLINE bool saw_switch() const {
    return status_ == nullptr || load_published(&status_->changed) != 0 || status_->version.changes != version_.changes;
  }
  // In a kernel. Whether cells have been removed or moved since.
  SPOROS_INLINE bool saw_move() const { return status_ == nullptr || status_->version.stamp != version_.stamp; }
  // On the host.
  bool saw_either(GridStorage& grid) const { return current(grid) != version_; }

 private:
  static Version current(GridStorage& grid) {
    grid.refresh();
    return grid.version();
  }

  const GridStatus* status_ = nullptr;
  Version version_;
};

}  // namespace sporos::detail
