// A level set's inside after its band has been changed.
#include <sporos/openvdb.hpp>

#include "folder.hpp"
#include "support/grids.hpp"

#include <cmath>
#include <functional>

namespace {

using namespace test;
using Coord = sp::Coord<3>;
using Box = sp::Box<3>;
using Anywhere = GridOf<MainSpace, sp::Hash<>, B<8, 8, 8>>;
using Fitted = GridOf<MainSpace, P<>, B<8, 8, 8>>;
using Padded = GridOf<MainSpace, P<>, D<4, 4, 4>>;
using Solids = OnSpace<MainSpace>;
using Distance = std::function<float(Coord)>;

constexpr float width = 2.5F;
constexpr Box everywhere{{-32, -24, -16}, {32, 24, 16}}, right_half{{0, -99, -99}, {99, 99, 99}};

Distance ball(Coord centre, float radius) {
  return
      [=](Coord c) { return std::hypot(1.F * (c - centre)[0], 1.F * (c - centre)[1], 1.F * (c - centre)[2]) - radius; };
}
Distance both(const Distance& a, const Distance& b) {
  return [=](Coord c) { return std::min(a(c), b(c)); };
}
Distance ground(float height) {
  return [=](Coord c) { return c[1] - height; };
}
const Distance left = ball({-16, 1, 0}, 11.3F), right = ball({16, 1, 0}, 11.3F), nothing = [](Coord) { return width; };

template <class Grid>
void add_band(const sp::SparseView<float, Grid>& view, const Distance& distance) {
  std::vector<Coord> cells = cells_of(everywhere);
  std::erase_if(cells, [&](Coord c) { return std::abs(distance(c)) >= width; });
  std::vector<float> distances;
  for (const Coord& c : cells) distances.push_back(distance(c));
  const Grid grid = view.grid();
  const auto list = to_view<MainSpace>(cells);
  const auto values = to_view<MainSpace>(distances);
  sp::parallel_activate(
      "band", grid, range(grid, cells.size()), SPOROS_LAMBDA(int n) { view(grid.activate(list(n))) = values(n); });
}

template <class Grid>
void clamp(const sp::SparseView<float, Grid>& view, const Box& box) {
  sp::parallel_for(
      sp::ActivePolicy(view.grid()), SPOROS_LAMBDA(typename Grid::Cell c) {
        if (box.contains(c.coord())) view(c) = width;
      });
}

template <class Grid>
void keep_between(const sp::SparseView<float, Grid>& view, float low, float high) {
  sp::deactivate_if(
      "trim", sp::ActivePolicy(view.grid()),
      SPOROS_LAMBDA(typename Grid::Cell c) { return view(c) < low || view(c) > high; });
}

// Counts the cells of two slices whose sign is not the distance's.
template <class Grid>
int count_wrong(const sp::VdbSampler<float, Grid>& phi, const Distance& distance) {
  std::vector<Coord> cells = cells_of(everywhere);
  std::erase_if(cells, [](Coord c) { return c[2] != 0 && c[2] != -7; });
  const auto list = to_view<MainSpace>(cells);
  const sp::View<float*, MainSpace> values("values", cells.size());
  sp::parallel_for(
      sp::RangePolicy<MainSpace>(0, cells.size()), SPOROS_LAMBDA(int n) {
        const Coord c = list(n);
        values(n) = n % 2 == 0 ? phi(c) : phi.linear(sp::Vec<float, 3>{c[0], c[1], c[2]});
      });
  const std::vector<float> got = to_vector(values);
  int wrong = 0;
  for (size_t n = 0; n < cells.size(); ++n) wrong += (got[n] < 0) != (distance(cells[n]) < 0) ? 1 : 0;
  return wrong;
}

// Reads `before` from a file and changes it. It must then be `after` to old and new samplers, and in a new file.
template <class Grid>
void check(const char* what, const Distance& before, const Distance& after,
           const std::function<void(const sp::VdbVolume<float, Grid>&)>& change) {
  SCOPED_TRACE(what);
  const Folder folder;
  const sp::SparseView<float, Fitted> start("phi", Fitted("tank", everywhere.lo, everywhere.hi), width);
  add_band(start, before);
  sp::write_vdb(folder / "a.vdb", sp::VdbVolume(start, {}, sp::VdbClass::level_set));
  const auto volume = sp::read_vdb<float, Grid>(folder / "a.vdb");
  const sp::VdbSampler old(volume);
  EXPECT_EQ(count_wrong(old, before), 0);

  change(volume);
  EXPECT_EQ(count_wrong(old, after), 0);
  EXPECT_EQ(count_wrong(sp::VdbSampler(volume), after), 0);
  sp::write_vdb(folder / "b.vdb", volume);
  EXPECT_EQ(count_wrong(sp::VdbSampler(sp::read_vdb<float, Grid>(folder / "b.vdb")), after), 0);
}

template <class Grid>
void check_droplets() {
  const Distance two = both(left, right), moved = ball({-5, -3, 1}, 12.2F), small = ball({-16, 1, 0}, 4.4F);
  const auto refill = [](const Distance& distance) {
    return [=](const auto& v) {
      v.grid.clear();
      add_band(v.view, distance);
    };
  };
  check<Grid>("deactivate", two, left, [](const auto& v) { remove(v.grid, right_half); });
  check<Grid>("clamp", two, left, [](const auto& v) { clamp(v.view, right_half); });
  check<Grid>("clamp all", two, nothing, [](const auto& v) { clamp(v.view, everywhere); });
  check<Grid>("clear", two, nothing, [](const auto& v) { v.grid.clear(); });
  check<Grid>("refill with one", two, left, refill(left));
  check<Grid>("move", two, moved, refill(moved));
  check<Grid>("grow", small, left, refill(left));
  check<Grid>("add", left, two, [](const auto& v) { add_band(v.view, right); });
}

TEST_F(Solids, DropletsComeAndGoUnderAHashRoot) { check_droplets<Anywhere>(); }
TEST_F(Solids, DropletsComeAndGoInDenseLeaves) { check_droplets<Padded>(); }

TEST_F(Solids, ANarrowerBandHoldsTheSameSolid) {
  const Distance two = both(left, right);
  check<Fitted>("narrow", two, two, [](const auto& v) { keep_between(v.view, -1.1F, 1.1F); });
  check<Fitted>("narrow and dilate", two, two, [](const auto& v) {
    keep_between(v.view, -1.1F, 1.1F);
    sp::dilate(v.grid, sp::Star<1>{});
  });
  check<Fitted>("inner half, then remove", two, left, [](const auto& v) {
    keep_between(v.view, -width, 0);
    sp::dilate(v, sp::Star<1>{});
    remove(v.grid, right_half);
  });
}

TEST_F(Solids, CutsAndCavities) {
  const Distance whole = ball({0, 0, 0}, 13.3F), cavity = ball({0, 0, 0}, 5.4F);
  const Distance half = [=](Coord c) { return c[0] < 0 ? whole(c) : width; };
  const Distance hollow = [=](Coord c) { return std::max(whole(c), -cavity(c)); };
  check<Fitted>("cut", whole, half, [](const auto& v) { remove(v.grid, right_half); });
  check<Fitted>("carve", whole, hollow, [&](const auto& v) { add_band(v.view, hollow); });
  check<Fitted>("fill", hollow, whole, [&](const auto& v) {
    v.grid.clear();
    add_band(v.view, whole);
  });
}

TEST_F(Solids, AnOpenSurfaceKeepsItsSide) {
  const Distance pool = ground(-16.5F), splash = both(pool, right);
  constexpr Box air{{-99, -13, -99}, {99, 99, 99}};
  check<Fitted>("deactivate", splash, pool, [&](const auto& v) { remove(v.grid, air); });
  check<Fitted>("clamp", splash, pool, [&](const auto& v) { clamp(v.view, air); });
  check<Fitted>("narrow", splash, splash, [](const auto& v) { keep_between(v.view, -1.1F, 1.1F); });
  check<Fitted>("drain", pool, nothing, [](const auto& v) { clamp(v.view, everywhere); });
  check<Fitted>("rise", pool, ground(3.5F), [](const auto& v) {
    v.grid.clear();
    add_band(v.view, ground(3.5F));
  });
}

TEST_F(Solids, ASamplerMadeBeforeTheBandHadValues) {
  const sp::SparseView<float, Anywhere> view("phi", Anywhere("grid"), width);
  add_band(view, left);
  clamp(view, everywhere);
  const sp::VdbSampler phi(sp::VdbVolume(view, {}, sp::VdbClass::level_set));
  add_band(view, left);
  EXPECT_EQ(count_wrong(phi, left), 0);
}

// Rays across all the space between the cells would not end in time.
TEST_F(Solids, WhatOneKernelLearntDoesNotOutliveIt) {
  const sp::SparseView<float, Fitted> view("phi", Fitted("tank", everywhere.lo, everywhere.hi), width);
  add_band(view, both(left, right));
  const sp::VdbSampler phi(sp::VdbVolume(view, {}, sp::VdbClass::level_set));
  EXPECT_EQ(count_wrong(phi, both(left, right)), 0);
  clamp(view, right_half);
  EXPECT_EQ(count_wrong(phi, left), 0);
  add_band(view, right);
  EXPECT_EQ(count_wrong(phi, both(left, right)), 0);
}

TEST_F(Solids, CellsFarApart) {
  const sp::SparseView<float, Anywhere> view("phi", Anywhere("grid"), width);
  add_band(view, left);
  activate(view.grid(), {Coord::all(-(1 << 30)), Coord::all((1 << 30) - 1)});
  const sp::VdbSampler phi(sp::VdbVolume(view, {}, sp::VdbClass::level_set));
  EXPECT_EQ(count_wrong(phi, left), 0);
  add_band(view, right);
  EXPECT_EQ(count_wrong(phi, both(left, right)), 0);
}

}  // namespace
