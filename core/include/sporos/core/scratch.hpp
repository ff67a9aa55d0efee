// Memory that a team or a thread has to itself while its functor runs.
#pragma once

#include <sporos/core/detail/math.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/spaces.hpp>

namespace sporos {

class ScratchSpace {
 public:
  using memory_space = ScratchSpace;
  using array_layout = LayoutRight;
  static constexpr size_t alignment = 16;

  ScratchSpace() = default;
  SPOROS_INLINE ScratchSpace(char* start, size_t bytes) : next_(start), left_(bytes) {}

  // The next `bytes` of it, uninitialised. Every thread of a team must make the same requests in the same order.
  SPOROS_INLINE void* get_shmem(size_t bytes) const {
    detail::require(bytes <= left_, "a team took more scratch than set_scratch_size asked for");
    const size_t taken = detail::min(detail::round_up(bytes, alignment), left_);
    char* start = next_;
    next_ += taken;
    left_ -= taken;
    return start;
  }

 private:
  mutable char* next_ = nullptr;
  mutable size_t left_ = 0;
};

}  // namespace sporos
