// The imitated device: its limits, its lock, its errors and its random numbers.
#pragma once

#include <cuda_runtime.h>

#include <mutex>
#include <string>

namespace stand_in {

inline constexpr int multiprocessors = 3;
inline constexpr int warp_size = 32;
inline constexpr int max_block_threads = 1024;
inline constexpr int multiprocessor_threads = 1024;
inline constexpr size_t default_shared_bytes = size_t{48} << 10;
inline constexpr size_t max_shared_bytes = size_t{64} << 10;
inline constexpr size_t total_memory = size_t{2} << 30;

// Fills memory that nothing has written. As a float it is huge, and as an index or an address it is out of range.
inline constexpr unsigned char poison = 0x7B;

constexpr size_t round_up(size_t n, size_t multiple) { return (n + multiple - 1) / multiple * multiple; }

// Never destroyed: a View at namespace scope may outlive any static object.
template <class T>
T& immortal() {
  static auto* const object = new T;
  return *object;
}

// Every call from the host holds this.
[[nodiscard]] std::unique_lock<std::mutex> lock_device();

// Returns the error, and keeps it for cudaGetLastError.
cudaError_t refuse(cudaError_t error);

void note_kernel_failure(const std::string& reason);
bool kernel_has_failed();

// For a mistake that a real device would not report, or whose report the caller could not act on.
[[noreturn]] void abort_with(const char* reason);

inline std::uint64_t random_state = 1;

inline std::uint32_t random_below(std::uint32_t limit) {
  random_state = random_state * 6364136223846793005U + 1442695040888963407U;
  return static_cast<std::uint32_t>((random_state >> 32) * limit >> 32);
}

}  // namespace stand_in
