// Memory that a team or a thread has to itself while its functor runs.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/math/integers.hpp>

namespace sporos {

class ScratchSpace {
 public:
  using memory_space = ScratchSpace;
  using array_layout = LayoutRight;
  static constexpr size_t alignment = 16;

  ScratchSpace() = default;
  SPOROS_INLINE ScratchSpace(char* start, size_t bytes) : next_(start), left_(bytes) {}

  // The next `bytes` of it, uninitialised. Every thread of a team must make the same requests in the same order.
  // There is no padding between requests, so sizes that add up to set_scratch_size's fit.
  SPOROS_INLINE void* get_shmem(size_t bytes) const { return get_shmem_aligned(bytes, 1); }

  // `multiple` is a power of two.
  SPOROS_INLINE void* get_shmem_aligned(size_t bytes, size_t multiple) const {
    const size_t padding = (0 - reinterpret_cast<std::uintptr_t>(next_)) & (multiple - 1);
    detail::require(padding <= left_ && bytes <= left_ - padding,
                    "a team took more scratch than set_scratch_size asked for");
    char* start = next_ + padding;
    next_ = start + bytes;
    left_ -= padding + bytes;
    return start;
  }

 private:
  mutable char* next_ = nullptr;
  mutable size_t left_ = 0;
};

}  // namespace sporos
