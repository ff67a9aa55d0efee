// A baseline for the liquid: the usual port to a dense grid, with one atomic add of four floats for each node.
#pragma once

#include "mpm_problem.hpp"
#include "solver.hpp"
#include "support.hpp"

namespace bench {

using mpm3d::Mat3;
using mpm3d::Vec3;

// Each number of a particle has an array of its own, as suits a GPU. Every particle's mass is the unit.
struct DenseLiquid {
  using Node = sp::Vec<float, 4>;  // Momentum and mass, and then velocity
  enum Row : std::uint8_t { position = 0, velocity = 3, gradient = 6, volume = 15, rows };

  int n;
  float dt;
  sp::View<float**, sp::LayoutRight, Space> particles;
  sp::View<Node***, sp::LayoutRight, Space> nodes{"nodes", n, n, n};

  DenseLiquid(int side, float step, std::span<const ParticleState> given)
      : n(side), dt(step), particles("particles", int{rows}, given.size()) {
    const auto host = sp::create_mirror_view(particles);
    for (size_t p = 0; p < given.size(); ++p) {
      for (size_t k = 0; k < 3; ++k) host(position + k, p) = given[p].x[k], host(velocity + k, p) = given[p].v[k];
      for (size_t k = 0; k < 9; ++k) host(gradient + k, p) = given[p].C[k];
      host(int{volume}, p) = given[p].F[0];
    }
    sp::deep_copy(particles, host);
  }

  SPOROS_FUNCTION int size() const { return particles.extent_int(1); }
  SPOROS_INLINE Vec3 three(int row, int p) const {
    return {particles(row, p), particles(row + 1, p), particles(row + 2, p)};
  }

  // Calls f(node, its weight, the way to it in cells).
  template <class F>
  SPOROS_INLINE void for_each_node(int p, const F& f) const {
    const Vec3 X = three(position, p) * static_cast<float>(n);
    const auto base = (X - Vec3::all(0.5f)).as<int>();
    const Vec3 offset = X - base.as<float>();
    const Vec3 w[] = {sp::Quadratic::weights(offset[0] - 1), sp::Quadratic::weights(offset[1] - 1),
                      sp::Quadratic::weights(offset[2] - 1)};
    SPOROS_UNROLL
    for (int o = 0; o < 27; ++o) {
      const int i = o / 9, j = o / 3 % 3, k = o % 3;
      f(nodes(base[0] + i, base[1] + j, base[2] + k), w[0][i] * w[1][j] * w[2][k], Vec3{i, j, k} - offset);
    }
  }

  SPOROS_FUNCTION void deposit(int p) const {
    const float dx = 1 / static_cast<float>(n);
    const Mat3 C = Mat3::from([&](int i, int j) { return particles(gradient + 3 * i + j, p); });
    const Mat3 A = dx * C - 4 * dt / dx * mpm3d::Liquid{particles(int{volume}, p)}.stress(C, dt);
    const Vec3 v = three(velocity, p);
    for_each_node(p, [&](Node& node, float weight, const Vec3& d) {
      const Vec3 momentum = v + A * d;
      sp::atomic_add(&node, weight * Node{momentum[0], momentum[1], momentum[2], 1});
    });
  }

  SPOROS_FUNCTION void update(int i, int j, int k) const {
    Node& node = nodes(i, j, k);
    if (!(node[3] > 0)) return;
    const Vec3 u = mpm3d::with_forces(Vec3{node[0], node[1], node[2]} / node[3], {i, j, k}, n, dt);
    node = {u[0], u[1], u[2], 0};
  }

  SPOROS_FUNCTION void collect(int p) const {
    Vec3 v{};
    Mat3 C{};
    for_each_node(p, [&](const Node node, float weight, const Vec3& d) {
      const Vec3 share = weight * Vec3{node[0], node[1], node[2]};
      v += share;
      C += outer(share, d);
    });
    C *= 4 * static_cast<float>(n);
    for (int a = 0; a < 3; ++a) particles(position + a, p) += dt * v[a], particles(velocity + a, p) = v[a];
    for (int k = 0; k < 9; ++k) particles(gradient + k, p) = C(k / 3, k % 3);
    particles(int{volume}, p) *= 1 + dt * trace(C);
  }
};

// `per_particle` is a RangePolicy over the particles.
template <class Policy>
static void step(const DenseLiquid& liquid, const Policy& per_particle) {
  const int n = liquid.n;
  sp::deep_copy(Space(), liquid.nodes, DenseLiquid::Node{});
  sp::parallel_for("to grid", per_particle, SPOROS_LAMBDA(int p) { liquid.deposit(p); });
  sp::parallel_for(
      "update nodes", sp::MDRangePolicy<Space, sp::Rank<3, sp::Iterate::Right>>({0, 0, 0}, {n, n, n}),
      SPOROS_LAMBDA(int i, int j, int k) { liquid.update(i, j, k); });
  sp::parallel_for("from grid", per_particle, SPOROS_LAMBDA(int p) { liquid.collect(p); });
}

// `Step` is a function that takes the liquid through one.
template <void (*Step)(const DenseLiquid&)>
class DenseSolver final : public MpmSolver {
 public:
  DenseSolver(int n, float dt, std::span<const ParticleState> particles) : liquid_(n, dt, particles) {}

  void step() override { Step(liquid_); }
  std::array<double, 3> center_of_mass() const override {
    const auto host = sp::create_mirror_view_and_copy(liquid_.particles);
    std::array<double, 3> center{};
    for (int p = 0; p < liquid_.size(); ++p) {
      for (size_t axis = 0; axis < 3; ++axis) center[axis] += host(axis, p) / static_cast<double>(liquid_.size());
    }
    return center;
  }

 private:
  DenseLiquid liquid_;
};

}  // namespace bench
