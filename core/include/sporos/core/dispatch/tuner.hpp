// Finds a good block_dim for each kernel while the program runs.
#pragma once

#include <sporos/core/macros.hpp>

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sporos {

// While one is alive, this thread's parallel_for launches that have no block_dim try the sizes in turn, and then keep
// the fastest. Each launch still runs once. Kernels are told apart by their labels.
class BlockDimTuner {
 public:
  // Each size is timed over this many launches, and its best time counts.
  explicit BlockDimTuner(int launches_per_size = 3);
  BlockDimTuner(const BlockDimTuner&) = delete;
  BlockDimTuner& operator=(const BlockDimTuner&) = delete;
  ~BlockDimTuner();

  // The fastest size, or 0 until the kernel has been launched often enough to try them all.
  int best(std::string_view label) const;
  // A line for each kernel that says what to pin.
  std::string report() const;

  // For the back ends.
  static BlockDimTuner* active();
  struct Trial {
    int block_dim;
    bool timed;
  };
  Trial next_trial(std::string_view label, std::span<const int> sizes);
  void record(std::string_view label, double seconds_per_item);

 private:
  struct Kernel;

  int launches_per_size_;
  std::vector<Kernel> kernels_;
  BlockDimTuner* outer_;
};

}  // namespace sporos
