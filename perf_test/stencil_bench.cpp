// The 7-point stencil on sparse volumes.
#include "volumes.hpp"

namespace bench {

void laplace_by_transform(const Volume& volume) {
  sp::transform(
      "laplace", sp::ActivePolicy(volume.grid).with(sp::stencil<sp::Star<1>>(volume.x)), volume.y,
      SPOROS_LAMBDA(Grid::Cell, Star u) { return laplacian(u); });
}

// The limit: as many bytes as the blocks hold, through a loop on the host and through the copy engine on a device.
void copy_blocks(benchmark::State& state, const Shell& shell) {
  const sp::View<float*, Space> from("from", volume_of(shell).grid.block_count() * 512);
  const sp::View<float*, Space> to("to", from.size());
  sp::deep_copy(from, 1.0f);
  const auto copy = SPOROS_LAMBDA(int64_t i) { to(i) = from(i); };
  run(
      state, [&] { on_device ? sp::deep_copy(Space(), to, from) : sp::parallel_for(to.size(), copy); },
      [&] { return all_equal(to, 1.0f); });
  state.SetBytesProcessed(state.iterations() * 2 * std::ssize(to) * int64_t{sizeof(float)});
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const Shell& shell : shells) {
    const std::string workload = std::string("stencil ") + shell.name;
    add(workload, "sporos", [&](benchmark::State& state) {
      run_laplace(state, shell, [](const Volume& volume) { laplace(sp::ActivePolicy(volume.grid), volume); });
    });
    add(workload, "sporos transform",
        [&](benchmark::State& state) { run_laplace(state, shell, laplace_by_transform); });
    add(workload, "flat copy", [&](benchmark::State& state) { copy_blocks(state, shell); });
#ifdef SPOROS_BENCH_NANOVDB
    add_nanovdb_stencil(workload, shell);
#endif
  }
}
