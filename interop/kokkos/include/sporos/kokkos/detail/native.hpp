// Which of our spaces, layouts and traits each of Kokkos's stands for.
#pragma once

#include <sporos/core.hpp>

#include <Kokkos_Core.hpp>

#include <sporos/core/dispatch/serial_kokkos.hpp>

namespace sporos::detail {

template <>
struct Native<Kokkos::HostSpace> : std::type_identity<HostSpace> {};

#ifdef KOKKOS_ENABLE_SERIAL
template <>
struct Native<Kokkos::Serial> : std::type_identity<Serial> {
  static AnySpace instance(const Kokkos::Serial& /*space*/) { return Serial(); }
};
#endif

#if defined(KOKKOS_ENABLE_OPENMP) && defined(SPOROS_ENABLE_OPENMP)
template <>
struct Native<Kokkos::OpenMP> : std::type_identity<OpenMP> {
  template <class Space>
  static AnySpace instance(const Space& space) {
    // In Kokkos 4 concurrency() may be static, and then answers for the default instance unless it is given another.
    if constexpr (requires { Space::concurrency(space); }) {
      return {SpaceKind::openmp, Space::concurrency(space)};
    } else {
      return {SpaceKind::openmp, space.concurrency()};
    }
  }
};
#endif

#if defined(KOKKOS_ENABLE_CUDA) && defined(SPOROS_ENABLE_CUDA)
template <>
struct Native<Kokkos::CudaSpace> : std::type_identity<CudaSpace> {};

template <>
struct Native<Kokkos::Cuda> : std::type_identity<Cuda> {
  // Our default instance follows Kokkos's, and unlike its stream outlives Kokkos::finalize.
  static AnySpace instance(const Kokkos::Cuda& space) {
    return space.cuda_stream() == Cuda().cuda_stream() ? Cuda() : Cuda(space.cuda_stream());
  }
};
#endif

template <class Execution, class Memory>
struct Native<Kokkos::Device<Execution, Memory>> : std::type_identity<native<Execution>> {
  static_assert(std::is_same_v<native<Memory>, typename native<Execution>::memory_space>,
                "Sporos takes a Kokkos::Device whose memory space is that of its execution space");
};

template <class Execution>
struct Native<Kokkos::ScratchMemorySpace<Execution>> : std::type_identity<ScratchSpace> {};

template <>
struct Native<Kokkos::LayoutRight> : std::type_identity<LayoutRight> {};
template <>
struct Native<Kokkos::LayoutLeft> : std::type_identity<LayoutLeft> {};
template <>
struct Native<Kokkos::LayoutStride> : std::type_identity<LayoutStride> {};

template <unsigned Flags>
struct Native<Kokkos::MemoryTraits<Flags>> : std::type_identity<MemoryTraits<Flags>> {};

template <unsigned MaxThreads, unsigned MinBlocks>
struct Native<Kokkos::LaunchBounds<MaxThreads, MinBlocks>> : std::type_identity<LaunchBounds<MaxThreads, MinBlocks>> {};

template <class Integer>
struct Native<Kokkos::IndexType<Integer>> : std::type_identity<IndexType<Integer>> {};

// Known by its shape, since it is experimental in Kokkos 5 and absent before.
template <class Trait>
  requires std::is_same_v<Trait, typename Trait::static_batch_size>
struct Native<Trait> : std::type_identity<StaticBatchSize<static_cast<int>(Trait::batch_size)>> {};

constexpr Iterate native_order(Kokkos::Iterate order) {
  if (order == Kokkos::Iterate::Default) return Iterate::Default;
  return order == Kokkos::Iterate::Left ? Iterate::Left : Iterate::Right;
}

template <unsigned N, Kokkos::Iterate Outer, Kokkos::Iterate Inner>
struct Native<Kokkos::Rank<N, Outer, Inner>> : std::type_identity<Rank<N, native_order(Outer), native_order(Inner)>> {};

}  // namespace sporos::detail
