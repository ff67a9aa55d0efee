// Weakly compressible MLS-MPM in the unit cube: the maths of one particle and of one node.
#pragma once

#include "particles.hpp"

namespace mpm3d {

using Node = sp::Coord<3>;

// The quadratic B-spline that links a particle to the 27 nodes around the nearest one.
struct Spline {
  Vector f;  // From the nearest node to the particle, in cells.
  Vector weights[3];

  SPOROS_FUNCTION Spline(const Vector& X, const Node& nearest)
      : f(X - sp::Vec<int, 4>{nearest[0], nearest[1], nearest[2], 0}.as<float>()) {
    const Vector half = Vector::all(0.5f);
    weights[0] = 0.5f * (half - f) * (half - f);
    weights[1] = Vector::all(0.75f) - f * f;
    weights[2] = 0.5f * (half + f) * (half + f);
  }

  // For the node at offset -1, 0 or 1 on an axis.
  SPOROS_FUNCTION float weight(int axis, int offset) const { return weights[offset + 1][axis]; }
};

// A weighted sum of values at three nodes in a row, and their first moment about the middle one.
struct Moments {
  Vector sum;
  Vector first;

  SPOROS_FUNCTION Moments(const Spline& spline, int axis, const Vector (&values)[3]) {
    const Vector below = spline.weight(axis, -1) * values[0];
    const Vector above = spline.weight(axis, 1) * values[2];
    sum = below + above + spline.weight(axis, 0) * values[1];
    first = above - below;
  }
};

struct Physics {
  static constexpr float stiffness = 400;
  static constexpr float gravity = 9.8f;
  static constexpr int wall = 3;

  int n;  // Nodes on a side
  float dt;
  float dx = 1.0f / static_cast<float>(n);
  float mass = dx * dx / 4;  // Of a particle; also its volume.

  SPOROS_FUNCTION Vector in_cells(const Vector& x) const { return x * static_cast<float>(n); }

  // A position that is outside the cube, or not a number, gets a node outside the grid.
  SPOROS_FUNCTION Node nearest_node(const Vector& x) const {
    const auto I = clamp(in_cells(x) + Vector::all(0.5f), -1.0f, 1e9f).as<int>();
    return {I[0], I[1], I[2]};
  }

  // Adds W (m v + A d) to the momentum and W m to the mass of each node, by node(i, j, k) += ...
  template <class Space, class Nodes>
  SPOROS_FUNCTION void particle_to_grid(const Particles<Space>& particles, int p, const Nodes& node) const {
    const Spline spline(in_cells(particles.x(p)), node.coord());
    const float stress = -4 * dt * stiffness * mass / (dx * dx) * (particles.J(p) - 1);
    Vector A[3];  // Times dx: the change in momentum from one node to the next.
    Vector momentum = mass * particles.v(p) + Vector{0, 0, 0, mass};
    for (int a = 0; a < 3; ++a) {
      A[a] = dx * (mass * particles.C(p).column[a] + stress * unit(a));
      momentum -= spline.f[a] * A[a];
    }
    for_offsets([&](int i) {
      for_offsets([&](int j) {
        const float W = spline.weight(0, i) * spline.weight(1, j);
        const Vector row = W * step(step(momentum, A[0], i), A[1], j);
        for_offsets([&](int k) { node(i, j, k) += spline.weight(2, k) * step(row, W * A[2], k); });
      });
    });
  }

  // From a node's momentum and mass to its velocity, with gravity and the walls.
  SPOROS_FUNCTION Vector node_velocity(const Node& I, const Vector& node) const {
    Vector u = node[3] > 0 ? node / node[3] : node;
    u[1] -= gravity * dt;
    const auto allowed = [&](int a) { return (I[a] < wall && u[a] < 0) || (I[a] > n - wall && u[a] > 0) ? 0 : u[a]; };
    return {allowed(0), allowed(1), allowed(2), 0};
  }

  // v = sum W u and C = 4 / dx^2 sum W u d^T, summed one axis at a time; then the particle moves.
  template <class Space, class Nodes>
  SPOROS_FUNCTION void grid_to_particle(const Particles<Space>& particles, int p, const Nodes& u) const {
    const Spline spline(in_cells(particles.x(p)), u.coord());
    Vector v{};
    Vector moment[3] = {};
    for_offsets([&](int i) {
      Vector rows[3];
      Vector row_moments[3];
      for_offsets([&](int j) {
        const Moments row(spline, 2, {u(i, j, -1), u(i, j, 0), u(i, j, 1)});
        rows[j + 1] = row.sum;
        row_moments[j + 1] = row.first;
      });
      const Moments plane(spline, 1, rows);
      const float W = spline.weight(0, i);
      v += W * plane.sum;
      moment[0] = step(moment[0], W * plane.sum, i);
      moment[1] += W * plane.first;
      moment[2] += W * Moments(spline, 1, row_moments).sum;
    });

    Matrix C;
    for (int a = 0; a < 3; ++a) C.column[a] = 4 / dx * (moment[a] - spline.f[a] * v);
    particles.x(p) += dt * v;
    particles.v(p) = v;
    particles.C(p) = C;
    particles.J(p) *= 1 + dt * (C.column[0][0] + C.column[1][1] + C.column[2][2]);
  }

 private:
  template <class F>
  SPOROS_FUNCTION static void for_offsets(const F& f) {
    f(-1);
    f(0);
    f(1);
  }

  // value + offset * change. A compiler may not drop a product with 0 itself.
  SPOROS_FUNCTION static Vector step(const Vector& value, const Vector& change, int offset) {
    return offset == 0 ? value : offset < 0 ? value - change : value + change;
  }

  SPOROS_FUNCTION static Vector unit(int a) { return {a == 0, a == 1, a == 2, 0}; }
};

}  // namespace mpm3d
