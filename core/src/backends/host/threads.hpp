// The host's threads. Nothing else names OpenMP.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>

#ifdef SPOROS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace sporos::detail::host {

// Inside an application's own parallel region, its thread works alone.
inline int thread_count([[maybe_unused]] AnySpace space) {
#ifdef SPOROS_ENABLE_OPENMP
  if (space.kind == SpaceKind::openmp && omp_in_parallel() == 0) {
    return space.threads > 0 ? space.threads : omp_get_max_threads();
  }
#endif
  return 1;
}

// Calls f(thread, threads, arguments...) on at most `wanted` threads. It must not throw. OpenMP hands the arguments
// over by value, where it would hand over a pointer to f's captures.
template <class F, class... Scalars>
void on_threads([[maybe_unused]] int wanted, const F& f, Scalars... arguments) {
#ifdef SPOROS_ENABLE_OPENMP
  if (wanted > 1) {
#pragma omp parallel num_threads(wanted)
    f(omp_get_thread_num(), omp_get_num_threads(), arguments...);
    return;
  }
#endif
  f(0, 1, arguments...);
}

// Where part `part` of `parts` nearly equal ones begins.
inline int64_t part_begin(int64_t count, int part, int parts) {
  return count / parts * part + (part < count % parts ? part : count % parts);
}

}  // namespace sporos::detail::host
