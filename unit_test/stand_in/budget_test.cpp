// What common jobs ask of a device: how much they queue, how often the host waits, and what they allocate.
#include <sporos/sporos.hpp>

#include "launch.hpp"

namespace {

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>, sp::Cuda>;
using Field = sp::SparseView<float, Grid>;
using Star = sp::Stencil<Field, sp::Star<1>>;
using Vec3 = sp::Vec<float, 3>;

struct Cost {
  std::int64_t operations, waits, device_waits, allocations;
};

template <class Call>
Cost cost_of(const Call& call) {
  const Cost before{stand_in::operations(), stand_in::synchronisations(), stand_in::device_synchronisations(),
                    stand_in::allocations()};
  call();
  return {stand_in::operations() - before.operations, stand_in::synchronisations() - before.waits,
          stand_in::device_synchronisations() - before.device_waits, stand_in::allocations() - before.allocations};
}

struct Drop {
  Vec3 x, v;
  sp::Mat<float, 3, 3> C;
};

// A cloud that drifts across the faces of bricks, by a twentieth of a cell in each step. The root is large enough for
// the scan of its mask to take two kernels.
struct Cloud {
  Grid grid{"grid", {128, 128, 128}};
  Field mass{"mass", grid};
  sp::SparseView<Vec3, Grid> velocity{"velocity", grid};
  sp::Particles<Drop, Grid> drops{"drops", grid, 1};

  Cloud() {
    drops.append(64,
                 [](int i) { return Drop{Vec3{i % 4, i / 4 % 4, i / 16} * 0.7f + Vec3::all(6), {0.05f, 0, 0}, {}}; });
    step<const Drop>();
  }

  template <class Given>
  void step() const {
    grid.clear();
    sp::to_grid<sp::Quadratic>("to grid", drops, mass, velocity,
                               [](Given& d) { return std::tuple(1.0f, sp::Affine{d.v, d.C}); });
    sp::parallel_for(sp::ActivePolicy(grid),
                     [m = mass, u = velocity](Grid::Cell c) { u(c) = m(c) > 0 ? u(c) / m(c) : Vec3{}; });
    sp::from_grid<sp::Quadratic>("from grid", drops, velocity, [](Drop& d, const sp::Affine<Vec3, 3>& u) {
      d = {d.x + u.value, u.value, u.gradient};
    });
  }
};

TEST(Budget, OfAParticleStep) {
  const Cloud cloud;
  int sorts = 0;
  for (int step = 0; step < 50; ++step) {
    const Cost cost = cost_of([&] { cloud.step<const Drop>(); });
    if (cost.waits > 1) {
      ++sorts;
      EXPECT_LE(cost.operations, 26);
      EXPECT_LE(cost.waits, 8);
      continue;
    }
    EXPECT_LE(cost.operations, 10);
    EXPECT_EQ(cost.device_waits, 0);
    EXPECT_LE(cost.allocations, 1);
  }
  EXPECT_EQ(sorts, 2) << "one for each cell that the cloud moves";
  EXPECT_NEAR(test::to_vector(sp::pack(cloud.drops))[0].v[0], 0.05f, 1e-4f);
}

TEST(Budget, OfAParticleStepThatMayMoveParticlesInToGrid) {
  const Cloud cloud;
  const Cost cost = cost_of([&] { cloud.step<Drop>(); });
  EXPECT_LE(cost.operations, 10);
  EXPECT_EQ(cost.waits, 2);
  EXPECT_EQ(cost.device_waits, 0);
}

TEST(Budget, OfAListGeneration) {
  using Deep = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<4, 4, 4>, sp::Bitmasked<4, 4, 4>>, sp::Cuda>;
  const Deep grid("grid", {64, 64, 64});
  sp::activate(grid, {{0, 0, 0}, {20, 20, 20}});
  ASSERT_EQ(grid.active_count(), 8000);
  sp::deactivate_if(sp::ActivePolicy(grid), [](Deep::Cell c) { return c.coord()[0] == 0; });
  const std::int64_t generations = grid.list_generations();
  EXPECT_EQ(cost_of([&] { sp::parallel_for(sp::ActivePolicy(grid), [](Deep::Cell) {}); }).waits, 0);
  EXPECT_EQ(grid.list_generations(), generations + 1);
  EXPECT_EQ(cost_of([&] { EXPECT_EQ(grid.active_count(), 7600); }).waits, 1);
}

struct Box {
  Grid grid{"grid", {16, 16, 16}};
  Field x{"x", grid}, b{"b", grid};

  Box() {
    sp::activate(grid, {{0, 0, 0}, {12, 10, 9}});
    sp::fill(b, 1);
  }

  // What one more iteration costs.
  template <class Solve>
  Cost cost_of_one(const Solve& solve) const {
    const auto stop_after = [&](int iterations) {
      return cost_of([&] { EXPECT_THROW(solve(sp::SolveOptions{.max_iterations = iterations}), sp::SolverError); });
    };
    stop_after(2);
    const Cost few = stop_after(1), more = stop_after(2);
    return {more.operations - few.operations, more.waits - few.waits, more.device_waits - few.device_waits, 0};
  }
};

TEST(Budget, OfAConjugateGradientIteration) {
  const Box box;
  const auto laplacian = [](const Field& out, const Field& in) {
    sp::transform(sp::ActivePolicy(in.grid()).with(sp::stencil<sp::Star<1>>(in)), out, [](Grid::Cell, Star u) {
      return 6 * u(0, 0, 0) - u(-1, 0, 0) - u(1, 0, 0) - u(0, -1, 0) - u(0, 1, 0) - u(0, 0, -1) - u(0, 0, 1);
    });
  };
  const auto jacobi = [](const Field& out, const Field& in) { sp::axpby(1 / 6.0f, in, 0, out); };
  const sp::Poisson<float, Grid> poisson(box.grid);
  for (const Cost& cost :
       {box.cost_of_one([&](auto options) { sp::conjugate_gradients(laplacian, box.x, box.b, options); }),
        box.cost_of_one([&](auto options) { sp::conjugate_gradients(laplacian, jacobi, box.x, box.b, options); }),
        box.cost_of_one([&](auto options) { poisson.solve(box.x, box.b, options); })}) {
    EXPECT_EQ(cost.waits, 1);
    EXPECT_EQ(cost.device_waits, 0);
    EXPECT_LE(cost.operations, 13);
  }
}

TEST(Budget, OfAnIterationWithNoDirichletFace) {
  const Box box;
  sp::transform(sp::ActivePolicy(box.grid), box.b, [](Grid::Cell c) { return c.coord()[0] < 6 ? 1.0f : -1.0f; });
  const sp::Poisson<float, Grid> poisson(box.grid, sp::Boundary::neumann());
  EXPECT_EQ(box.cost_of_one([&](auto options) { poisson.solve(box.x, box.b, options); }).waits, 4);
}

TEST(Budget, OfAKernelThatHoldsTheGrid) {
  const Box box;
  const Cost cost = cost_of([&] {
    sp::transform(sp::ActivePolicy(box.grid), box.x, [grid = box.grid](Grid::Cell) { return grid.is_active(0, 0, 0); });
    sp::fill(box.b, 2);
  });
  EXPECT_LE(cost.waits, 4);
  EXPECT_EQ(cost.device_waits, 1);
}

TEST(Budget, OfAVCycle) {
  const Box box;
  const sp::Poisson<float, Grid> poisson(box.grid);
  const auto cycle = [&] { return cost_of([&] { poisson.precondition(box.x, box.b); }).operations; };
  EXPECT_GT(cycle(), 10 * (poisson.levels() - 1));
  const double first = sp::dot(box.x, box.b);
  // The graph is recorded and then replayed. Beside it are a norm, and a kernel before and after.
  for (int pass = 0; pass < 2; ++pass) {
    sp::axpy(1, box.b, box.b);
    EXPECT_EQ(cycle(), 5);
    EXPECT_EQ(sp::dot(box.x, box.b), first * (pass == 0 ? 4 : 16));
  }
}

// Its headroom must follow what a cell holds.
TEST(Budget, OfTheMemoryOfASmallGridWithWideViews) {
  const sp::SparseGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<8, 8, 8>>, sp::Cuda> grid("grid");
  const sp::SparseView<sp::Vec<double, 19>, std::remove_const_t<decltype(grid)>> wide("wide", grid);
  EXPECT_LT(grid.memory_bytes(), size_t{80} << 20);
}

}  // namespace
