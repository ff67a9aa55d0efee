// Volumes on each kind of tree, in the build's most parallel space.
#include <sporos/openvdb.hpp>

#include "folder.hpp"
#include "support/grids.hpp"

#include <cmath>

namespace {

using namespace test;
using Coord = sp::Coord<3>;
using Band = GridOf<MainSpace, P<>, B<8, 8, 8>>;
using Volumes = OnSpace<MainSpace>;

constexpr float width = 2.5F;

SPOROS_FUNCTION float distance_to_sphere(Coord c, float radius) {
  return sqrtf(static_cast<float>((c[0] + 3) * (c[0] + 3) + c[1] * c[1] + (c[2] - 2) * (c[2] - 2))) - radius;
}

// Replaces the volume's cells.
void set_sphere(const sp::VdbVolume<float, Band>& volume, float radius) {
  volume.grid.clear();
  Coords<Band> cells = cells_of<3>({Coord::all(-28), Coord::all(28)});
  std::erase_if(cells, [&](Coord c) { return std::abs(distance_to_sphere(c, radius)) >= width; });
  activate(volume.grid, cells);
  const auto view = volume.view;
  sp::parallel_for(
      sp::ActivePolicy(volume.grid), SPOROS_LAMBDA(Band::Cell c) { view(c) = distance_to_sphere(c.coord(), radius); });
}

sp::VdbVolume<float, Band> sphere(float radius) {
  const sp::SparseView<float, Band> view("sphere", Band("band", Coord::all(-32), Coord::all(32)), width);
  sp::VdbVolume volume(view, sp::VdbTransform(0.5, {1, 2, 3}), sp::VdbClass::level_set);
  set_sphere(volume, radius);
  return volume;
}

// Counts the cells of a slab through the sphere that read otherwise, or that do so halfway to the next.
template <class Grid>
int count_wrong(const sp::VdbVolume<float, Grid>& volume, float radius) {
  const sp::VdbSampler phi(volume);
  const auto cells = to_view<MainSpace>(cells_of<3>({{-36, -36, -1}, {36, 36, 1}}));
  int wrong = 0;
  sp::parallel_reduce(
      range(volume.grid, cells.size()),
      SPOROS_LAMBDA(int n, int& count) {
        const Coord c = cells(n);
        const float here = fmaxf(-width, fminf(width, distance_to_sphere(c, radius)));
        const float next = fmaxf(-width, fminf(width, distance_to_sphere(c + Coord(1, 0, 0), radius)));
        const sp::Vec<float, 3> between{c[0] + 0.5F, c[1], c[2]};
        const float errors =
            fabsf(phi(c) - here) + fabsf(phi.nearest(between) - next) +
            fabsf(phi.with_gradient(between).gradient[0] - (next - here)) +
            fabsf(phi.at_world({1 + between[0] / 2, 2 + between[1] / 2, 3 + between[2] / 2}) - (here + next) / 2);
        count += errors < 1e-4F ? 0 : 1;
      },
      wrong);
  return wrong;
}

template <class Grid>
void check_round_trip(bool has_leaf_masks) {
  const Folder folder;
  const auto original = sphere(19);
  sp::write_vdb(folder / "a.vdb", original);
  const auto volume = sp::read_vdb<float, Grid>(folder / "a.vdb");
  EXPECT_EQ(count_wrong(volume, 19), 0);
  EXPECT_EQ(volume.grid.active_count() == original.grid.active_count(), has_leaf_masks);

  sp::write_vdb(folder / "b.vdb", volume);
  const auto again = sp::read_vdb<float, Band>(folder / "b.vdb", "sphere");
  EXPECT_EQ(count_wrong(again, 19), 0);
  EXPECT_EQ(again.grid.active_count(), volume.grid.active_count());
  EXPECT_EQ(again.grid_class, sp::VdbClass::level_set);
  EXPECT_TRUE(again.transform == original.transform);
}

TEST_F(Volumes, RoundTripOnBlocksLikeOpenVdbs) { check_round_trip<Band>(true); }
TEST_F(Volumes, RoundTripOnAHashRootAndOddColumnMajorLeaves) {
  check_round_trip<GridOf<MainSpace, sp::Hash<>, sp::ColumnMajor<B<3, 5, 4>>>>(true);
}
TEST_F(Volumes, RoundTripOnAFixedRootAndDenseLeaves) {
  check_round_trip<GridOf<MainSpace, P<12, 12, 12>, D<4, 4, 4>>>(false);
}

TEST_F(Volumes, ALevelSetKeepsItsSignWhenDilated) {
  const Folder folder;
  sp::write_vdb(folder / "a.vdb", sphere(12));
  const Coord just_inside(-3 + 9, 0, 2), centre(-3, 0, 2);
  for (const bool as_volume : {true, false}) {
    const auto volume = sp::read_vdb<float, Band>(folder / "a.vdb");
    const int64_t before = volume.grid.active_count();
    as_volume ? sp::dilate(volume, sp::Star<1>{}) : sp::dilate(volume.grid, sp::Star<1>{});
    EXPECT_GT(volume.grid.active_count(), before);
    // The view itself is a plain one.
    EXPECT_EQ(read(volume.view, {just_inside, centre}), (std::vector{as_volume ? -width : width, width}));
    EXPECT_EQ(count_wrong(volume, 12), 0);

    sp::write_vdb(folder / "b.vdb", volume);
    const auto again = sp::read_vdb<float, Band>(folder / "b.vdb");
    EXPECT_EQ(again.grid.active_count(), volume.grid.active_count());
    EXPECT_EQ(read(again.view, {just_inside}), std::vector{-width});
    EXPECT_EQ(count_wrong(again, 12), 0);
  }
}

TEST_F(Volumes, TheInsideFollowsASurfaceThatMoves) {
  const Folder folder;
  sp::write_vdb(folder / "a.vdb", sphere(14));
  for (const float radius : {6.F, 13.F, 21.F}) {
    const auto volume = sp::read_vdb<float, Band>(folder / "a.vdb");
    set_sphere(volume, radius);
    sp::dilate(volume.grid, sp::Star<1>{});
    sp::write_vdb(folder / "b.vdb", volume);
    EXPECT_EQ(count_wrong(volume, radius), 0);
    EXPECT_EQ(count_wrong(sp::read_vdb<float, Band>(folder / "b.vdb"), radius), 0);
  }
}

TEST_F(Volumes, ReadingIntoAGridAddsCellsOrChangesNothing) {
  const Folder folder;
  const auto original = sphere(6);
  sp::write_vdb(folder / "a.vdb", original);
  const Band wide("wide", Coord::all(-20), Coord::all(20)), narrow("narrow", Coord::all(20));
  activate(wide, {{19, 19, 19}});
  EXPECT_EQ(count_wrong(sp::read_vdb<float>(wide, folder / "a.vdb"), 6), 0);
  EXPECT_EQ(wide.active_count(), original.grid.active_count() + 1);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::read_vdb<float>(narrow, folder / "a.vdb"); },
                                      {"a.vdb", "narrow", "(-11, -8, -6)"}));
  EXPECT_EQ(narrow.active_count(), 0);
}

}  // namespace
