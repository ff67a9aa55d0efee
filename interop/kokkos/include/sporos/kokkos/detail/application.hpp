// Hands profiling, the default stream and the counting of Kokkos's Views over to the application's Kokkos.
#pragma once

#include <sporos/core/dispatch/application.hpp>

#include <Kokkos_Core.hpp>

namespace sporos::detail {

class KokkosApplication final : public Application {
 public:
  CUstream_st* default_stream() const override {
#ifdef KOKKOS_ENABLE_CUDA
    if (Kokkos::is_initialized()) return Kokkos::Cuda().cuda_stream();
#endif
    return nullptr;
  }

  // A Kokkos that has only Serial counts references without atomics, so our threads must not count its Views.
  bool borrow_handles(bool borrow) const override {
    using Record = Kokkos::Impl::SharedAllocationRecord<void, void>;
    const bool before = Record::tracking_enabled() == 0;
    borrow ? Record::tracking_disable() : Record::tracking_enable();
    return before;
  }

  bool is_listening() const override { return Kokkos::is_initialized() && Kokkos::Tools::profileLibraryLoaded(); }

  uint64_t begin_kernel(Pattern pattern, const std::string& label, uint32_t device) const override {
    uint64_t id = 0;
    if (pattern == Pattern::parallel_for) Kokkos::Tools::beginParallelFor(label, device, &id);
    if (pattern == Pattern::parallel_reduce) Kokkos::Tools::beginParallelReduce(label, device, &id);
    if (pattern == Pattern::parallel_scan) Kokkos::Tools::beginParallelScan(label, device, &id);
    return id;
  }
  void end_kernel(Pattern pattern, uint64_t id) const override {
    if (pattern == Pattern::parallel_for) Kokkos::Tools::endParallelFor(id);
    if (pattern == Pattern::parallel_reduce) Kokkos::Tools::endParallelReduce(id);
    if (pattern == Pattern::parallel_scan) Kokkos::Tools::endParallelScan(id);
  }

  void allocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const override {
    Kokkos::Tools::allocateData(Kokkos::Tools::make_space_handle(space), label, data, bytes);
  }
  void deallocated(const char* space, const std::string& label, const void* data, uint64_t bytes) const override {
    Kokkos::Tools::deallocateData(Kokkos::Tools::make_space_handle(space), label, data, bytes);
  }

  void push_region(const std::string& label) const override { Kokkos::Tools::pushRegion(label); }
  void pop_region() const override { Kokkos::Tools::popRegion(); }
};

// Ahead of the program's static objects, one of which may be a grid.
[[gnu::constructor(101)]] inline void join_kokkos() {
  static constinit const KokkosApplication kokkos;
  application = &kokkos;
}

}  // namespace sporos::detail
