// The sparse stencil as a NanoVDB kernel: a thread block for each leaf, and an accessor for each thread.
#include "nanovdb_grid.hpp"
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

}  // namespace

Trial laplace_by_nanovdb_kernel(const Shape& shape) {
  const auto handle = with_nanovdb::build(shape);
  const unsigned leaves = handle.grid<float>()->tree().nodeCount(0);
  const sp::View<unsigned char*, Space> bytes("nanovdb", handle.size());
  const auto* const host_bytes = static_cast<const unsigned char*>(handle.data());
  sp::deep_copy(bytes, sp::View<const unsigned char*, sp::HostSpace>(host_bytes, handle.size()));
  const sp::View<float*, Space> out("out", size_t{leaves} * 512);
  const auto work = [=] {
    nanovdb_laplace<<<leaves, 512>>>(reinterpret_cast<const nanovdb::FloatGrid*>(bytes.data()), out.data());
  };
  const auto result = [out] {
    const auto values = sp::create_mirror_view_and_copy(out);
    return std::inner_product(values.data(), values.data() + values.size(), values.data(), 0.0);
  };
  return {finished(work), result};
}

}  // namespace bench
