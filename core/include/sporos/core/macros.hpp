// The annotations that let one source compile for the host and for a device.
#pragma once

#include <sporos/config.hpp>

#include <cstddef>
#include <cstdint>

// Defines SPOROS_ON_DEVICE, and SPOROS_DEVICE_COMPILER where this file's compiler can build Cuda kernels.
#include <sporos/core/backends/cuda/toolkit.hpp>

#define SPOROS_PRAGMA(text) _Pragma(#text)

#ifdef __CUDACC__
#define SPOROS_FUNCTION __host__ __device__
#define SPOROS_LAMBDA [=] __host__ __device__
#define SPOROS_CLASS_LAMBDA [ =, *this ] __host__ __device__
#define SPOROS_HOST_CALLS_ALLOWED SPOROS_PRAGMA(nv_exec_check_disable)
#else
#define SPOROS_FUNCTION
#define SPOROS_LAMBDA [=]
#define SPOROS_CLASS_LAMBDA [ =, *this ]
#define SPOROS_HOST_CALLS_ALLOWED
#endif

// Where no loop can vectorise, forcing code inline would only make it slow to compile and hard to debug.
#if defined(__has_feature) && !defined(__CUDACC__)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SPOROS_PLAIN_LOOPS
#endif
#endif
#if !defined(__CUDACC__) && (!defined(__OPTIMIZE__) || defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__))
#define SPOROS_PLAIN_LOOPS
#endif

// For the layers between a loop and its functor, which must vanish for the loop to vectorise.
#ifdef SPOROS_PLAIN_LOOPS
#define SPOROS_ALWAYS_INLINE
#define SPOROS_FLATTEN
#else
#define SPOROS_ALWAYS_INLINE __attribute__((always_inline))
#define SPOROS_FLATTEN [[gnu::flatten]]
#endif
#define SPOROS_INLINE SPOROS_FUNCTION SPOROS_ALWAYS_INLINE inline

// A function object that kernels may call needs a copy in device memory.
#ifdef __CUDA_ARCH__
#define SPOROS_FUNCTION_OBJECT __device__ constexpr
#else
#define SPOROS_FUNCTION_OBJECT inline constexpr
#endif

// Keeps a short loop whole until the vectoriser has seen it: unrolled first, its pieces stay scalar. It promises
// nothing about the iterations, and must not. Told that they are independent, GCC shares a kernel's local arrays
// between the lanes; told to vectorise, Clang reorders a kernel's floating-point sums.
#if defined(__CUDACC__) || defined(SPOROS_PLAIN_LOOPS)
#define SPOROS_ROW_LOOP
#elif defined(__clang__)
#define SPOROS_ROW_LOOP SPOROS_PRAGMA(clang loop unroll(disable) interleave_count(1))
#else
#define SPOROS_ROW_LOOP SPOROS_PRAGMA(GCC unroll 1)
#endif

// For a loop of about four vectors' length. Unrolled any further before it is vectorised, GCC makes a poor job of it.
#if defined(__CUDACC__) || defined(__clang__)
#define SPOROS_FOUR_VECTORS SPOROS_ROW_LOOP
#else
#define SPOROS_FOUR_VECTORS SPOROS_PRAGMA(GCC unroll 4)
#endif

// Unrolls a long loop, once it has been vectorised. Clang does so unasked.
#if defined(__CUDACC__) || defined(__clang__)
#define SPOROS_UNROLL_A_LITTLE
#else
#define SPOROS_UNROLL_A_LITTLE SPOROS_PRAGMA(GCC unroll 4)
#endif

// Unrolls a loop whose length is a constant.
#if defined(SPOROS_PLAIN_LOOPS)
#define SPOROS_UNROLL
#elif defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__CUDACC__))
#define SPOROS_UNROLL SPOROS_PRAGMA(unroll)
#elif defined(__CUDACC__)
#define SPOROS_UNROLL
#else
#define SPOROS_UNROLL SPOROS_PRAGMA(GCC unroll 64)
#endif

// For code that must cost a kernel few registers. On a device a call costs more of them than a short loop does.
#ifdef __CUDA_ARCH__
#define SPOROS_NO_UNROLL SPOROS_PRAGMA(unroll 1)
#define SPOROS_HOST_NOINLINE
#else
#define SPOROS_NO_UNROLL
#define SPOROS_HOST_NOINLINE [[gnu::noinline]]
#endif

namespace sporos {

using std::int64_t;
using std::size_t;
using std::uint32_t;
using std::uint64_t;

namespace detail {

#ifdef SPOROS_ENABLE_DEBUG_CHECKS
inline constexpr bool debug_checks = true;
#else
inline constexpr bool debug_checks = false;
#endif

}  // namespace detail
}  // namespace sporos
