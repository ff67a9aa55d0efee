// The sparse stencil as a NanoVDB kernel: a thread block for each leaf, and an accessor for each thread.
#include <nanovdb/NanoVDB.h>
#include <nanovdb/util/GridBuilder.h>

#include "volumes.hpp"

#include <numeric>

namespace bench {
namespace {

__global__ void nanovdb_laplace(const nanovdb::FloatGrid* grid, float* out) {
  const auto& leaf = grid->tree().getFirstLeaf()[blockIdx.x];
  if (!leaf.isActive(threadIdx.x)) return;
  const nanovdb::Coord c = leaf.offsetToGlobalCoord(threadIdx.x);
  const auto accessor = grid->getAccessor();
  const auto u = [&](int i, int j, int k) { return accessor.getValue(c.offsetBy(i, j, k)); };
  out[size_t{blockIdx.x} * 512 + threadIdx.x] =
      u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * leaf.getValue(threadIdx.x);
}

struct DeviceGrid {
  sp::View<unsigned char*, Space> bytes;
  unsigned leaves = 0;
};

DeviceGrid build(const Shell& shell) {
  nanovdb::GridBuilder<float> builder(0.0f);
  auto accessor = builder.getAccessor();
  for (int i = -shell.outer; i < shell.outer; ++i) {
    for (int j = -shell.outer; j < shell.outer; ++j) {
      shell.for_column(i, j, [&](int k) { accessor.setValue({i, j, k}, value_at(i, j, k)); });
    }
  }
  const auto handle = builder.getHandle<>();
  const DeviceGrid grid{sp::View<unsigned char*, Space>("nanovdb", handle.size()),
                        handle.grid<float>()->tree().nodeCount(0)};
  sp::deep_copy(grid.bytes, sp::View<const unsigned char*, sp::HostSpace>(handle.data(), handle.size()));
  return grid;
}

}  // namespace

void add_nanovdb_stencil(const std::string& workload, const Shell& shell) {
  add(workload, "nanovdb", [&shell, grid = std::make_shared<DeviceGrid>()](benchmark::State& state) {
    if (grid->leaves == 0) *grid = build(shell);
    const sp::View<float*, Space> out("out", size_t{grid->leaves} * 512);
    const auto* tree = reinterpret_cast<const nanovdb::FloatGrid*>(grid->bytes.data());
    const auto is_right = [&] {
      const auto result = sp::create_mirror_view_and_copy(out);
      return std::inner_product(result.data(), result.data() + result.size(), result.data(), 0.0) ==
             volume_of(shell).sum_of_squares;
    };
    run(state, [&] { nanovdb_laplace<<<grid->leaves, 512>>>(tree, out.data()); }, is_right);
  });
}

}  // namespace bench
