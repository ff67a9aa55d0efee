// Notices when Bins::reorder renumbers the particles of other Bins. No Bins knows its particles' arrays, so two are
// taken to share their particles if one moves the rows of a View that the other's functions hold.
#pragma once

#include <sporos/core/memory/copy.hpp>

#include <optional>
#include <span>
#include <vector>

namespace sporos::detail {

// The memory of the Views that some functors hold by value.
class HeldViews final : HandleWatcher {
 public:
  template <class... Functors>
  void add(const Functors&... functors) {
    (static_cast<void>(borrowed_copy(functors, this)), ...);
  }

  bool empty() const { return views_.empty(); }
  bool contains(const void* address) const;

 private:
  void saw(const Counted& object) override;

  std::vector<std::span<const char>> views_;
};

// What other Bins have reordered since these were assigned.
class Renumberings {
 public:
  Renumberings();
  Renumberings(const Renumberings&) = delete;
  Renumberings& operator=(const Renumberings&) = delete;
  ~Renumberings();

  void forget();
  bool empty() const;
  // Tells all the others that the bins with this label have moved so many rows of the arrays.
  void announce(const std::string& label, std::span<const StridedArray> arrays, int64_t particles);
  // The label of bins that reordered one of the views, or nothing. For functions that reach their particles through
  // pointers or references, any bins with as many particles count.
  std::optional<std::string> culprit(const HeldViews& views, int64_t particles) const;

 private:
  struct Reordered {
    const void* data;
    std::string by;
    int64_t particles;
  };

  std::vector<Reordered> arrays_;
};

}  // namespace sporos::detail
