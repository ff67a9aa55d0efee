// Kernels of the active policies, and those of mpm3d. They are only compiled.
#include "../../example/mpm3d/solver.hpp"

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>, sp::Cuda>;
using Field = sp::SparseView<float, Grid>;
using Member = sp::ActiveTeamPolicy<Grid>::member_type;

// A functor for both policies and every pattern.
template <class Tag>
struct Touch {
  Field x;

  SPOROS_FUNCTION void operator()(Grid::Cell c) const { x(c) += 1; }
  SPOROS_FUNCTION void operator()(Grid::Cell c, float& sum) const { sum += x(c); }
  SPOROS_FUNCTION void operator()(Grid::Cell c, float& sum, bool is_final) const {
    sum += x(c);
    if (is_final) x(c) = sum;
  }

  template <class... Results>
  SPOROS_FUNCTION void operator()(const Member& team, Results&&... results) const {
    (*this)(team.cell(team.box().lo), results...);
  }
};

template <class Tag, class Policy>
void each_pattern(const Policy& policy, const Field& x) {
  float total = 0;
  sp::parallel_for(policy, Touch<Tag>{x});
  sp::parallel_reduce(policy, Touch<Tag>{x}, total);
  sp::parallel_scan(policy, Touch<Tag>{x}, total);
}

struct Bounded;
struct Batched;

struct Laplace {
  Field y;

  SPOROS_FUNCTION void operator()(Grid::Cell c, sp::Stencil<Field, sp::Star<1>> u) const {
    y(c) = u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * u(0, 0, 0);
  }
};

template <class Tag>
struct Mark {
  int* marks;

  SPOROS_FUNCTION void operator()(const Grid::Box& box) const { marks[box.lo[0]] = box.lo[1]; }
};

void launch_all(const Grid& grid, const Field& x, const Field& y, int* marks,
                const mpm3d::Solver<mpm3d::Snow, sp::Cuda>& solver) {
  each_pattern<Bounded>(sp::ActivePolicy<Grid, sp::LaunchBounds<128, 3>>(grid), x);
  each_pattern<Bounded>(sp::ActiveTeamPolicy<Grid, sp::LaunchBounds<128, 3>>(grid), x);
  sp::parallel_for(sp::ActivePolicy<Grid, sp::StaticBatchSize<4>>(grid), Touch<Batched>{x});
  sp::parallel_for(sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x)), Laplace{y});
  sp::axpy(static_cast<float>(sp::dot(x, y)), x, y);
  sp::parallel_for(sp::ActivePolicy<Grid, sp::AtLevel<1>, sp::StaticBatchSize<4>>(grid), Mark<Batched>{marks});
  step(solver);
}

struct Grain {
  sp::Vec<float, 3> x;
  float mass;
};

template <class Tag>
struct Weigh {
  SPOROS_FUNCTION float operator()(Grain& grain) const { return grain.mass = __builtin_sqrtf(grain.mass); }
};

template <class Tag>
struct Feed {
  SPOROS_FUNCTION void operator()(Grain& grain, float food) const { grain.mass = __builtin_sqrtf(food); }
};

template <class Tag, class Trait>
void each_particle_loop(const sp::Particles<Grain, Grid>& grains, const Field& x) {
  const sp::ParticlePolicy<sp::Particles<Grain, Grid>, Trait> policy(grains);
  sp::parallel_for(policy, Weigh<Tag>{});
  sp::to_grid<sp::Linear>("to grid", policy, x, Weigh<Tag>{});
  sp::from_grid<sp::Linear>("from grid", policy, x, Feed<Tag>{});
}

void launch_on_particles(const sp::Particles<Grain, Grid>& grains, const Field& x) {
  each_particle_loop<Bounded, sp::LaunchBounds<128, 3>>(grains, x);
  each_particle_loop<Batched, sp::StaticBatchSize<4>>(grains, x);
}
