// Whether a kernel is in a file that uses a Kokkos with no host threads. The atomics and ScatterViews of such a Kokkos
// are plain adds, which our threads would race on.
//
// There is no `#pragma once`: <sporos/kokkos.hpp> includes this again, after Kokkos's own headers.
#ifndef SPOROS_SERIAL_KOKKOS_DECLARED
#define SPOROS_SERIAL_KOKKOS_DECLARED
namespace sporos::detail {
template <class Functor, class = void>
inline constexpr bool sees_serial_kokkos = false;
}  // namespace sporos::detail
#endif

#if defined(KOKKOS_ENABLE_SERIAL) && !defined(KOKKOS_ENABLE_OPENMP) && !defined(KOKKOS_ENABLE_THREADS) && \
    !defined(SPOROS_SERIAL_KOKKOS_SEEN)
#define SPOROS_SERIAL_KOKKOS_SEEN
namespace sporos::detail {
template <class Functor>
inline constexpr bool sees_serial_kokkos<Functor, void> = true;
}  // namespace sporos::detail
#endif
