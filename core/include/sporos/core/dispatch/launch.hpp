// What surrounds every kernel: checks before, tools and the tuner around, and errors after.
#pragma once

#include <sporos/core/dispatch/traits.hpp>

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sporos::detail {

class FaultSource;

enum class Pattern : std::uint8_t { parallel_for, parallel_reduce, parallel_scan };

class Launch {
 public:
  // Throws LaunchError inside another kernel, or for a block_dim that the bounds do not allow.
  Launch(Pattern pattern, std::string_view label, AnySpace space, BlockDim block_dim, int max_threads);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch();

  // Throws the errors that the kernel reported on the host, as one.
  void finish();

  // The tuner's pick among the rising sizes for a kernel of `items` items, or 0 when this launch is not being tuned.
  int tuned_block_dim(std::span<const int> candidates, int64_t items);

  AnySpace space() const { return space_; }
  std::string_view label() const { return label_; }
  // 0 where the back end may choose.
  int64_t block_dim() const { return block_dim_; }

  // The launch that this thread is making or working for, if any.
  static Launch* current();
  static Launch* exchange_current(Launch* launch);

  // From any of its threads: finish() must look at this source.
  void note_fault(FaultSource* source);

 private:
  Pattern pattern_;
  std::string_view label_;
  AnySpace space_;
  int64_t block_dim_;
  uint64_t tool_id_ = 0;
  int max_threads_ = 0;
  int64_t timed_items_ = 0;
  double start_seconds_ = 0;
  std::vector<FaultSource*> faulted_;
  FaultSource* last_faulted_ = nullptr;
};

[[noreturn]] void throw_launch_error(std::string_view label, const std::string& reason);

// `what` is not allowed in a kernel.
void require_outside_kernel(std::string_view what);

void check_range(std::string_view label, int64_t begin, int64_t end, int64_t lowest, uint64_t highest);

// Throws LaunchError unless begin <= end, and each of the types can hold both.
template <class... Integers>
void check_range(std::string_view label, int64_t begin, int64_t end) {
  (check_range(label, begin, end, std::numeric_limits<Integers>::min(), std::numeric_limits<Integers>::max()), ...);
}

// The product of the extents. Throws LaunchError if it overflows.
int64_t checked_volume(std::string_view label, const int64_t* extents, int rank);

// A bound of a range, from any integer type.
template <class Integer>
int64_t to_bound(Integer value) {
  if constexpr (std::is_unsigned_v<Integer> && sizeof(Integer) == sizeof(int64_t)) {
    if (static_cast<int64_t>(value) < 0)
      throw_launch_error("", "the bound " + std::to_string(value) + " exceeds 2^63 - 1");
  }
  return static_cast<int64_t>(value);
}

}  // namespace sporos::detail
