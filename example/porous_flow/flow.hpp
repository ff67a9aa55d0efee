// Lattice Boltzmann flow, D3Q19, through the active cells of a periodic box. Every other cell is solid.
#pragma once

#include <sporos/sporos.hpp>

#include <cmath>

namespace porous {

namespace sp = sporos;
using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;
using Lattice = sp::Taps<sp::Ball<2>, 3>;

// With this relaxation time, bounce-back puts a flat wall exactly halfway between two cells.
inline constexpr double tau = 0.9330127018922193;
inline constexpr double viscosity = (tau - 0.5) / 3;

template <class T>
struct Flow {
  using Vec3 = sp::Vec<T, 3>;
  using Populations = sp::Vec<T, 19>;
  using Field = sp::PackedView<Populations, Grid>;

  // Population q comes from the cell at offset q.
  SPOROS_INLINE static Vec3 e(int q) {
    return {-Lattice::offset(q)[0], -Lattice::offset(q)[1], -Lattice::offset(q)[2]};
  }
  SPOROS_INLINE static T weight(int q) { return T(1) / (dot(e(q), e(q)) == 0 ? 3 : 18 * dot(e(q), e(q))); }
  SPOROS_INLINE static T density(const Populations& f) { return dot(f, Populations::all(1)); }
  SPOROS_INLINE static Vec3 momentum(const Populations& f) {
    return Vec3::from([&](int a) { return dot(f, Populations::from([&](int q) { return e(q)[a]; })); });
  }

  // BGK, with a force along the first axis.
  SPOROS_INLINE static Populations collide(const Populations& f, T force) {
    const T rho = density(f);
    const Vec3 u = momentum(f) / rho;
    return Populations::from([&](int q) {
      const T eu = 3 * dot(e(q), u);
      const T equilibrium = weight(q) * rho * (1 + eu + eu * eu / 2 - T(1.5) * dot(u, u));
      return f[q] + (equilibrium - f[q]) * T(1 / tau) + 3 * weight(q) * e(q)[0] * force;
    });
  }

  Grid grid;
  T force;
  Field f{"f", grid, Populations::from(weight)};
  Field next{"next", grid, Populations::from(weight)};
};

template <class T>
static void step(const Flow<T>& flow) {
  const T force = flow.force;
  sp::transform(
      "stream and collide", sp::ActivePolicy(flow.grid).with(sp::by_component<sp::Ball<2>>(flow.f, sp::BounceBack{})),
      flow.next, SPOROS_LAMBDA(Grid::Cell, const sp::Vec<T, 19>& f) { return Flow<T>::collide(f, force); });
  sp::swap_values(flow.f, flow.next);
}

// Along the force. The stored populations have had a whole step of it, and the fluid half of one.
template <class T>
static sp::SparseView<T, Grid> speed(const Flow<T>& flow) {
  const sp::SparseView<T, Grid> u("speed", flow.grid);
  sp::transform(
      sp::ActivePolicy(flow.grid), u, SPOROS_LAMBDA(Grid::Cell c) {
        return (Flow<T>::momentum(flow.f(c))[0] - flow.force / 2) / Flow<T>::density(flow.f(c));
      });
  return u;
}

// Steps until the flow is steady, and returns Darcy's permeability, in cells squared.
template <class T>
static double permeability(const Flow<T>& flow) {
  const auto [nx, ny, nz] = flow.grid.domain().hi - flow.grid.domain().lo;
  for (double before = 0;;) {
    for (int n = 0; n < 100; ++n) step(flow);
    const double found = viscosity * sp::sum(speed(flow)) / (1.0 * nx * ny * nz) / flow.force;
    if (!(std::abs(found - before) > 1e-4 * found)) return found;
    before = found;
  }
}

}  // namespace porous
