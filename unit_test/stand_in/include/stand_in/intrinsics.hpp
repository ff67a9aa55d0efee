// What nvcc gives to device code. Only one fiber runs at a time, so an operation is atomic unless it yields.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): CUDA's names.
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};

inline dim3 threadIdx, blockIdx, blockDim, gridDim;

namespace stand_in {

inline constinit thread_local bool in_kernel = false;

__attribute__((always_inline)) constexpr bool is_on_device() { return !std::is_constant_evaluated() && in_kernel; }

char* dynamic_shared_memory();
void poison_if_new_block(char* storage, std::size_t bytes, std::uint64_t& last_user);

// The bytes arrive only when the same thread finishes its copies.
void start_copy(void* to, const void* from, std::size_t bytes);
void finish_copies();

// Each may let other threads run.
void before_atomic(const void* address, std::size_t bytes);
void after_atomic(bool changed);

template <class T, class Update>
T atomic(T* address, const Update& update) {
  before_atomic(address, sizeof(T));
  const T old = *address;
  *address = update(old);
  after_atomic(*address != old);
  return old;
}

template <class T, class... Allowed>
concept OneOf = (std::is_same_v<T, Allowed> || ...);
template <class T>
concept Word = OneOf<T, int, unsigned, unsigned long long>;

}  // namespace stand_in

void __syncthreads(int line = __builtin_LINE());
void __syncwarp(unsigned mask = ~0U);
unsigned __shfl_sync(unsigned mask, unsigned value, int from_lane);
void __threadfence();
inline void __threadfence_block() { __threadfence(); }
void __nanosleep(unsigned nanoseconds);
[[noreturn]] void __trap();

template <class T>
T __ldg(const T* address) {
  return *address;
}

inline int __popc(unsigned word) { return __builtin_popcount(word); }
inline int __popcll(unsigned long long word) { return __builtin_popcountll(word); }
inline int __ffsll(long long word) { return __builtin_ffsll(word); }

template <stand_in::OneOf<int, unsigned, unsigned long long, unsigned short> T>
T atomicCAS(T* address, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
  return stand_in::atomic(address, [=](T old) { return old == expected ? desired : old; });
}

template <stand_in::OneOf<int, unsigned, unsigned long long, float, double> T>
T atomicAdd(T* address, std::type_identity_t<T> value) {
  return stand_in::atomic(address, [=](T old) { return old + value; });
}

template <stand_in::OneOf<int, unsigned, long long, unsigned long long> T>
T atomicMin(T* address, std::type_identity_t<T> value) {
  return stand_in::atomic(address, [=](T old) { return value < old ? value : old; });
}

template <stand_in::OneOf<int, unsigned, long long, unsigned long long> T>
T atomicMax(T* address, std::type_identity_t<T> value) {
  return stand_in::atomic(address, [=](T old) { return old < value ? value : old; });
}

template <stand_in::Word T>
T atomicExch(T* address, std::type_identity_t<T> value) {
  return stand_in::atomic(address, [=](T /*old*/) { return value; });
}

template <stand_in::Word T>
T atomicOr(T* address, std::type_identity_t<T> bits) {
  return stand_in::atomic(address, [=](T old) { return old | bits; });
}

template <stand_in::Word T>
T atomicAnd(T* address, std::type_identity_t<T> bits) {
  return stand_in::atomic(address, [=](T old) { return old & bits; });
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
