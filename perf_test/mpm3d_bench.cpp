// One step of mpm3d: on the sparse grid, and on a dense one with atomic adds.
#include "mpm3d.hpp"

void add_benchmarks() {
  using namespace bench;
  const auto take_step = [](auto& solver) { step(solver); };
  for (const int n : {on_device ? 256 : 64, 128}) {
    const std::string workload = "mpm3d " + std::to_string(n);
    add_mpm3d<mpm3d::Solver<Space>>(workload, "sporos", n, take_step);
    add_mpm3d<mpm3d::AtomicSolver<Space>>(workload, "dense atomic", n, take_step);
    // The baseline at its best: its particles start in the order of the sparse solver's bins, at no cost.
    add_mpm3d<mpm3d::AtomicSolver<Space>>(workload, "dense atomic presorted", n, take_step, 8);
#ifdef SPOROS_ENABLE_CUDA
    add_plain_cuda_mpm3d(workload, n);
#endif
  }
}
