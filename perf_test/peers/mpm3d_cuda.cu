// mpm3d as plain CUDA kernels with atomic adds, of a float4 at a time from sm_90 on. Its particles are sorted at no
// cost.
#include "mpm3d.hpp"

namespace bench {
namespace {

using namespace mpm3d;
constexpr unsigned threads = 256;

template <bool ToGrid>
__global__ void transfer(Physics physics, Particles<Space> particles, DenseNodes<Space> nodes) {
  const int p = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (p >= particles.x.extent_int(0)) return;
  const DenseWindow<Space> window{nodes, physics.nearest_node(particles.x(p))};
  if constexpr (ToGrid) {
    physics.particle_to_grid(particles, p, window);
  } else {
    physics.grid_to_particle(particles, p, window);
  }
}

__global__ void update(Physics physics, Vector* nodes) {
  const int n = physics.n;
  const int i = static_cast<int>(blockIdx.x * threads + threadIdx.x);
  if (i < n * n * n && nodes[i][3] > 0) nodes[i] = physics.node_velocity({i / n / n, i / n % n, i % n}, nodes[i]);
}

unsigned blocks_for(size_t count) { return static_cast<unsigned>((count + threads - 1) / threads); }

void plain_step(const AtomicSolver<Space>& s) {
  cudaMemsetAsync(s.nodes.data(), 0, s.nodes.size() * sizeof(Vector));
  transfer<true><<<blocks_for(s.particles.x.size()), threads>>>(s.physics, s.particles, s.nodes);
  update<<<blocks_for(s.nodes.size()), threads>>>(s.physics, s.nodes.data());
  transfer<false><<<blocks_for(s.particles.x.size()), threads>>>(s.physics, s.particles, s.nodes);
}

}  // namespace

void add_plain_cuda_mpm3d(const std::string& workload, int n) {
  add_mpm3d<AtomicSolver<Space>>(workload, "plain cuda by block", n, plain_step, 8);
  add_mpm3d<AtomicSolver<Space>>(workload, "plain cuda by cell", n, plain_step, 1);
}

}  // namespace bench
