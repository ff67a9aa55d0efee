// Where kernels run, and where their data lives.
#pragma once

#include <sporos/core/dispatch/native.hpp>
#include <sporos/core/macros.hpp>

#include <string_view>
#include <type_traits>

struct CUstream_st;  // What a cudaStream_t points to.

namespace sporos {

class Serial;
class OpenMP;
class Cuda;
class ScratchSpace;
struct LayoutRight;
struct LayoutLeft;

#ifdef SPOROS_ENABLE_OPENMP
using DefaultHostExecutionSpace = OpenMP;
#else
using DefaultHostExecutionSpace = Serial;
#endif

#ifdef SPOROS_ENABLE_CUDA
using DefaultExecutionSpace = Cuda;
#else
using DefaultExecutionSpace = DefaultHostExecutionSpace;
#endif

struct HostSpace {
  using memory_space = HostSpace;
  using execution_space = DefaultHostExecutionSpace;
  using array_layout = LayoutRight;
  static constexpr bool host_accessible = true;
  static constexpr const char* name() { return "Host"; }
};

struct CudaSpace {
  using memory_space = CudaSpace;
  using execution_space = Cuda;
  using array_layout = LayoutLeft;
  static constexpr bool host_accessible = false;
  static constexpr const char* name() { return "Cuda"; }
};

namespace detail {

enum class SpaceKind : std::uint8_t { serial, openmp, cuda };

// A space instance with its type erased, so that code which needs no user type is compiled once, into the library.
struct AnySpace {
  SpaceKind kind = SpaceKind::serial;
  int threads = 0;                // Of OpenMP; 0 is as many as it offers.
  CUstream_st* stream = nullptr;  // Null is the default instance. Give CUDA stream_of(space).

  constexpr bool on_host() const { return kind != SpaceKind::cuda; }
  // Whether a kernel can commit more memory. Otherwise room must be made between kernels.
  constexpr bool grows_in_kernel() const { return on_host(); }
  bool operator==(const AnySpace&) const = default;
};

void fence(AnySpace space);
void fence_devices();
// As fence, but it throws no error of a grid.
void wait(AnySpace space);
int concurrency(AnySpace space);
CUstream_st* stream_of(AnySpace space);

// The instance as its real type.
template <class Space>
Space instance_of(AnySpace space) {
  Space instance;
  instance.self_ = space;
  return instance;
}

template <class Space, class Memory, SpaceKind Kind>
class SpaceBase {
 public:
  using execution_space = Space;
  using memory_space = Memory;
  using scratch_memory_space = ScratchSpace;
  using array_layout = typename Memory::array_layout;

  SpaceBase() = default;
  // An instance of Kokkos converts to ours, on the same threads or stream.
  template <ForeignSpace Foreign>
    requires std::is_same_v<Foreign, typename Foreign::execution_space> && std::is_same_v<native<Foreign>, Space>
  SpaceBase(const Foreign& foreign) : self_(Native<Foreign>::instance(foreign)) {}

  // Waits for this instance's work, and throws an error that its kernels left.
  void fence(std::string_view /*label*/ = {}) const { detail::fence(*this); }
  int concurrency() const { return detail::concurrency(*this); }

  constexpr operator AnySpace() const { return self_; }
  bool operator==(const SpaceBase&) const = default;

 protected:
  friend Space instance_of<Space>(AnySpace);

  AnySpace self_{Kind};
};

}  // namespace detail

class Serial : public detail::SpaceBase<Serial, HostSpace, detail::SpaceKind::serial> {
 public:
  using SpaceBase::SpaceBase;
  static constexpr const char* name() { return "Serial"; }
};

#ifdef SPOROS_ENABLE_OPENMP
class OpenMP : public detail::SpaceBase<OpenMP, HostSpace, detail::SpaceKind::openmp> {
 public:
  using SpaceBase::SpaceBase;
  OpenMP() = default;
  // With this many threads. Throws LaunchError for fewer than 1.
  explicit OpenMP(int threads);

  static constexpr const char* name() { return "OpenMP"; }
};
#endif

#ifdef SPOROS_ENABLE_CUDA
class Cuda : public detail::SpaceBase<Cuda, CudaSpace, detail::SpaceKind::cuda> {
 public:
  using SpaceBase::SpaceBase;
  Cuda() = default;
  // Borrows the stream: the caller keeps it alive for as long as a policy or a grid uses this instance.
  explicit Cuda(CUstream_st* stream) { self_.stream = stream; }

  CUstream_st* cuda_stream() const { return detail::stream_of(*this); }
  static constexpr const char* name() { return "Cuda"; }

  // Whether this machine has a driver and a device.
  static bool is_available();
};
#endif

template <class T>
concept ExecutionSpace = std::is_same_v<T, typename T::execution_space>;

template <class T>
concept HostExecutionSpace = ExecutionSpace<T> && detail::native<T>::memory_space::host_accessible;

// Waits for all work on every space, and throws an error that a kernel left.
void fence();
inline void fence(std::string_view /*label*/) { fence(); }

}  // namespace sporos
