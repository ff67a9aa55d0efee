// Kokkos's spaces, layouts and traits may stand for ours. <sporos/kokkos.hpp> says which is which.
#pragma once

namespace sporos::detail {

// Each of Kokkos's spaces has a device_type, and none of ours has.
template <class T>
concept ForeignSpace = requires { typename T::device_type; };

// A specialisation for an execution space also has instance(foreign), which returns an AnySpace.
template <class T>
struct Native {
  static_assert(!ForeignSpace<T>,
                "to use a space of Kokkos, include <sporos/kokkos.hpp>. It takes Serial, OpenMP, Cuda, HostSpace and "
                "CudaSpace, where Sporos was built with the same back end");
  using type = T;
};

template <class T>
using native = typename Native<T>::type;

}  // namespace sporos::detail
