// Replaces the library's header of this name, so that a host compiler builds both sides of every function.
#pragma once

#include <sporos/config.hpp>

#include <cuda_runtime.h>

#include <cstdio>

#define SPOROS_ON_DEVICE(...)       \
  if (::stand_in::is_on_device()) { \
    __VA_ARGS__                     \
  }
#define SPOROS_ON_HOST(...)          \
  if (!::stand_in::is_on_device()) { \
    __VA_ARGS__                      \
  }

#define SPOROS_DEVICE_COMPILER
#define SPOROS_DEVICE inline

namespace sporos::detail::cuda {

inline void print_line(const char* text) { std::puts(text); }

inline void* in_global_memory(void* address) { return address; }

template <int N>
bool add_by_fours(float* /*sums*/, const float* /*values*/) {
  return false;
}

template <size_t Bytes>
void start_copy(void* to, const void* from) {
  stand_in::start_copy(to, from, Bytes);
}

inline void finish_copies() { stand_in::finish_copies(); }

inline char* dynamic_shared_memory() { return stand_in::dynamic_shared_memory(); }

template <class T, int Count>
T* static_shared_memory() {
  alignas(T) static char storage[Count * sizeof(T)];
  static std::uint64_t last_user = 0;
  stand_in::poison_if_new_block(storage, sizeof(storage), last_user);
  return reinterpret_cast<T*>(storage);
}

// By reference, as __grid_constant__ is: the threads share one copy.
template <class Body, int MaxThreads, int MinBlocks>
void kernel(const Body& body) {
  body();
}

template <class Body, int MaxThreads, int MinBlocks>
auto entry_point() {
  const auto function = &kernel<Body, MaxThreads, MinBlocks>;
  if (MaxThreads > 0) stand_in::set_launch_bounds(reinterpret_cast<const void*>(function), MaxThreads);
  return function;
}

}  // namespace sporos::detail::cuda
