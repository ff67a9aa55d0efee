#include "../../example/porous_flow/bed.hpp"
#include "support/spaces.hpp"

#include <numbers>

namespace {

using PorousFlow = test::OnSpace<sp::DefaultExecutionSpace>;

TEST_F(PorousFlow, BetweenPlatesIsPoiseuilles) {
  const int width = 11;
  const porous::Grid grid("channel", {3, width, 1}, sp::periodic(true, false, true));
  sp::activate(grid, grid.domain());
  const porous::Flow<double> flow{grid, 1e-6};
  for (int n = 0; n < 1500; ++n) porous::step(flow);
  const auto u = sp::create_mirror_view_and_copy(porous::speed(flow));
  for (int j = 0; j < width; ++j)
    EXPECT_NEAR(u(0, j, 0) / flow.force, (j + 0.5) * (width - j - 0.5) / (2 * porous::viscosity), 1e-3) << j;
}

// Zick and Homsy (1982) give the drag on a sphere of a simple cubic array, over Stokes's for one alone: 4.292 at a
// solid fraction of 0.125, and 7.442 at 0.216.
TEST_F(PorousFlow, ThroughAnArrayOfSpheresHasThePublishedDrag) {
  const int n = 30;
  for (const auto& [fraction, drag] : {std::pair(0.125, 4.292), std::pair(0.216, 7.442)}) {
    const double radius = n * std::cbrt(3 * fraction / (4 * std::numbers::pi));
    const porous::Grid solid = porous::periodic_box(n);
    porous::add_sphere(solid, {2.3, 27.6, 0.2}, radius);
    const porous::Grid grid = porous::pores_of(solid);
    const double found =
        n * n * n / (6 * std::numbers::pi * radius * porous::permeability(porous::Flow<double>{grid, 1e-7}));
    EXPECT_NEAR(found / drag, 1, 0.04) << fraction;
  }
}

}  // namespace
