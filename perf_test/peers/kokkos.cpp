#include <Kokkos_Core.hpp>

#include "harness.hpp"
#include "peers.hpp"

namespace bench::with_kokkos {

bool start(int threads) {
  Kokkos::initialize();
  std::atexit([] { Kokkos::finalize(); });
  const int own_threads = Kokkos::DefaultHostExecutionSpace().concurrency();
  benchmark::AddCustomContext("Kokkos", std::to_string(KOKKOS_VERSION / 10000) + "." +
                                            std::to_string(KOKKOS_VERSION / 100 % 100) + "." +
                                            std::to_string(KOKKOS_VERSION % 100));
  benchmark::AddCustomContext("Kokkos threads", std::to_string(own_threads));
  return own_threads == threads;
}

}  // namespace bench::with_kokkos
