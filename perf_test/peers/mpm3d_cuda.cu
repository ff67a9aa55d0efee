// The liquid as plain CUDA kernels with atomic adds, of a float4 at a time from sm_90 on. Its particles are sorted at
// no cost.
#include "mpm3d.hpp"

namespace bench {
namespace {

constexpr unsigned threads = 256;

template <bool ToGrid>
__global__ void transfer(const __grid_constant__ DenseLiquid liquid) {
  const int p = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (p < liquid.size()) ToGrid ? liquid.deposit(p) : liquid.collect(p);
}

__global__ void update(const __grid_constant__ DenseLiquid liquid) {
  const int n = liquid.n;
  const int i = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (i < n * n * n) liquid.update(i / n / n, i / n % n, i % n);
}

unsigned blocks_for(size_t count) { return static_cast<unsigned>((count + threads - 1) / threads); }

void plain_step(const DenseLiquid& liquid) {
  cudaMemsetAsync(liquid.nodes.data(), 0, liquid.nodes.size() * sizeof(DenseLiquid::Node));
  transfer<true><<<blocks_for(liquid.particles.extent(1)), threads>>>(liquid);
  update<<<blocks_for(liquid.nodes.size()), threads>>>(liquid);
  transfer<false><<<blocks_for(liquid.particles.extent(1)), threads>>>(liquid);
}

}  // namespace

void add_plain_cuda_mpm3d(const MpmWorkload& workload) {
  for (const int side : {8, 1}) {
    workload.add(side == 1 ? "plain cuda by cell" : "plain cuda by block", 200,
                 [side](int n, float dt, const ParticleStates& particles) {
                   return std::make_unique<DenseSolver<plain_step>>(n, dt, sorted_by_cube(particles, n, side));
                 });
  }
}

}  // namespace bench
