// Weakly compressible MLS-MPM in the unit cube: the maths of one particle and of one node.
//
// All particles weigh the same, so that is the unit of mass. Distances between a particle and its nodes are in cells.
#pragma once

#include "spline.hpp"

namespace mpm3d {

using Node = sp::Coord<3>;

// What a particle gives to the nodes, before the weights.
struct Deposit {
  Spline spline;
  Vector nearest;  // Momentum and mass
  Matrix change;   // From one node to the next
};

// The nodes' velocities around a particle: sum W u, and sum W u o^T over their offsets o.
struct Sample {
  Vector f;
  Vector v;
  Matrix moment;
};

struct Physics {
  static constexpr float stiffness = 400;
  static constexpr float gravity = 9.8f;
  static constexpr int wall = 3;

  int n;  // Nodes on a side
  float dt;
  float dx = 1.0f / static_cast<float>(n);

  SPOROS_FUNCTION Vector in_cells(const Vector& x) const { return x * static_cast<float>(n); }

  // A position that is outside the cube, or not a number, gets a node outside the grid.
  SPOROS_FUNCTION Node nearest_node(const Vector& x) const {
    const auto I = clamp(half_a_cell_on(x), -1.0f, 1e9f).as<int>();
    return {I[0], I[1], I[2]};
  }

  // For a position whose nearest node is in the grid.
  SPOROS_FUNCTION Vector from_nearest_node(const Vector& x) const {
    return in_cells(x) - half_a_cell_on(x).as<int>().as<float>();
  }

  // A node at distance d gets W (v + A d) for its momentum and W for its mass.
  template <class Space>
  SPOROS_FUNCTION Deposit deposit(const Particles<Space>& particles, int p) const {
    const Vector f = from_nearest_node(particles.x(p));
    const float stress = -4 * dt * stiffness / dx * (particles.J(p) - 1);
    const auto A = [&](int a) { return particles.C(p).column[a] + stress * Vector{a == 0, a == 1, a == 2, 0}; };
    return {Spline::at(f),
            particles.v(p) + Vector{0, 0, 0, 1} - f[0] * A(0) - f[1] * A(1) - f[2] * A(2),
            {A(0), A(1), A(2)}};
  }

  template <class Nodes>
  SPOROS_FUNCTION static void spread(const Deposit& deposit, const Nodes& nodes) {
    const Spline& spline = deposit.spline;
    const Vector& nearest = deposit.nearest;
    const Vector* A = deposit.change.column;
    const Pair w = concatenate(Vector::all(spline.weight(2, -1)), Vector::all(spline.weight(2, 0)));
    const Plane<Pair> front{w * concatenate(nearest - A[2], nearest), w * concatenate(A[0], A[0]),
                            w * concatenate(A[1], A[1])};
    const float last = spline.weight(2, 1);
    const Plane<Vector> back{last * (nearest + A[2]), last * A[0], last * A[1]};
    SPOROS_UNROLL
    for (int i = -1; i <= 1; ++i) {
      SPOROS_UNROLL
      for (int j = -1; j <= 1; ++j) {
        const Pair W = Pair::all(spline.weight(0, i) * spline.weight(1, j));
        nodes.add_pair({i, j, -1}, W * front.at(i, j));
        nodes(i, j, 1) += low_half(W) * back.at(i, j);
      }
    }
  }

  // From a node's momentum and mass to its velocity, with gravity and the walls.
  SPOROS_FUNCTION Vector node_velocity(const Node& I, const Vector& node) const {
    const Vector u = (node[3] > 0 ? node / node[3] : node) - Vector{0, gravity * dt, 0, 0};
    if (sp::Box<3>{Node::all(wall), Node::all(n - wall)}.contains(I)) return u * Vector{1, 1, 1, 0};
    const auto allowed = [&](int a) { return (I[a] < wall && u[a] < 0) || (I[a] > n - wall && u[a] > 0) ? 0 : u[a]; };
    return {allowed(0), allowed(1), allowed(2), 0};
  }

  template <class Nodes>
  SPOROS_FUNCTION static Sample sample(const Spline& spline, const Nodes& u) {
    const auto front = spline.sum_plane<Pair>([&](int i, int j) { return u.pair({i, j, -1}); });
    const auto back = spline.sum_plane<Vector>([&](int i, int j) -> const Vector& { return u(i, j, 1); });
    const auto sum = [&](const Pair& two, const Vector& last) {
      return spline.sum(2, low_half(two), high_half(two), last);
    };
    return {spline.f,
            sum(front.value, back.value),
            {sum(front.along_x, back.along_x), sum(front.along_y, back.along_y),
             spline.moment(2, low_half(front.value), back.value)}};
  }

  // v = sum W u and C = 4 sum W u d^T; then the particle moves.
  template <class Space>
  SPOROS_FUNCTION void move(const Particles<Space>& particles, int p, const Sample& sample) const {
    const Vector v = sample.v;
    const auto column = [&](int a) { return 4 * (sample.moment.column[a] - sample.f[a] * v); };
    const Vector x = column(0), y = column(1), z = column(2);
    particles.x(p) += dt * v;
    particles.v(p) = v;
    particles.C(p) = {x, y, z};
    particles.J(p) *= 1 + dt / dx * (x[0] + y[1] + z[2]);
  }

  // Each transfer in one piece, for a loop that has no stages.
  template <class Space, class Nodes>
  SPOROS_FUNCTION void particle_to_grid(const Particles<Space>& particles, int p, const Nodes& nodes) const {
    spread(deposit(particles, p), nodes);
  }
  template <class Space, class Nodes>
  SPOROS_FUNCTION void grid_to_particle(const Particles<Space>& particles, int p, const Nodes& u) const {
    move(particles, p, sample(Spline::at(from_nearest_node(particles.x(p))), u));
  }

 private:
  // The sum comes first so that it is never fused with the product: every caller must round to the same node.
  SPOROS_FUNCTION Vector half_a_cell_on(const Vector& x) const { return in_cells(x + Vector::all(dx / 2)); }
};

}  // namespace mpm3d
