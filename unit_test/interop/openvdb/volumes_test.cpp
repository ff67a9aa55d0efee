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

TEST_F(Volumes, AGridHoldsVolumesOfOneTransformUntilItIsCleared) {
  const Folder folder;
  auto volume = sphere(6);
  const std::vector transforms{sp::VdbTransform(0.1), sp::VdbTransform(0.1F), sp::VdbTransform(0.2),
                               sp::VdbTransform(0.1, {0.05, 0, 0}),
                               sp::VdbTransform({0, 0.1, 0}, {-0.1, 0, 0}, {0, 0, 0.1}, {})};
  for (size_t n = 0; n < transforms.size(); ++n) {
    if (n == 2) set_sphere(volume, 9);
    volume.transform = transforms[n];
    sp::write_vdb(folder / std::to_string(n), volume);
  }
  const Band grid = sp::read_vdb<float, Band>(folder / "0").grid;
  const auto read_onto_grid = [&](const char* name) { sp::read_vdb<float>(grid, folder / name); };
  read_onto_grid("1");
  remove(grid, {{0, 0, 0}, {9, 9, 9}});
  grid.shrink_to_fit();
  const int64_t cells = grid.active_count();
  for (const char* name : {"2", "3", "4"}) {
    EXPECT_TRUE(throws<sp::DomainError>([&] { read_onto_grid(name); }, {"transform", "'sphere'", "(0.1, 0, 0)"}));
    EXPECT_EQ(grid.active_count(), cells);
  }

  grid.clear();
  activate(grid, {{1, 2, 3}});
  read_onto_grid("2");
  EXPECT_TRUE(throws<sp::DomainError>([&] { read_onto_grid("0"); }, {"(0.2, 0, 0)"}));
  remove(grid, grid.domain());
  read_onto_grid("0");
  // A volume that the program made places its grid too.
  grid.clear();
  const sp::VdbVolume own(sp::SparseView<float, Band>("own", grid), sp::VdbTransform(0.5));
  activate(grid, {{1, 2, 3}});
  EXPECT_TRUE(throws<sp::DomainError>([&] { read_onto_grid("0"); }, {"'own'", "(0.5, 0, 0)"}));
}

using Vec3 = sp::Vec<float, 3>;

SPOROS_FUNCTION Vec3 flow(Vec3 p) { return {p[0] + 2 * p[2], 3 * p[1] - p[0], 5 * p[2] + p[1]}; }

void check_staggered() {
  const Band grid("grid", Coord::all(16));
  const sp::SparseView<Vec3, Band> view("velocity", grid);
  activate(grid, cells_of<3>(grid.domain()));
  sp::parallel_for(
      sp::ActivePolicy(grid), SPOROS_LAMBDA(Band::Cell c) {
        for (int axis = 0; axis < 3; ++axis) {
          Vec3 face{c.coord()[0], c.coord()[1], c.coord()[2]};
          face[axis] -= 0.5F;
          view(c)[axis] = flow(face)[axis];
        }
      });
  const Folder folder;
  sp::write_vdb(folder / "a.vdb", sp::VdbVolume(view, sp::VdbTransform(0.5, Vec3{1, 2, 3}), sp::VdbClass::staggered));
  auto volume = sp::read_vdb<Vec3, Band>(folder / "a.vdb");
  const sp::VdbSampler u(volume);
  volume.grid_class = sp::VdbClass::unknown;
  const sp::VdbSampler centred(volume);
  const sp::VdbTransform transform = volume.transform;

  const sp::View<Vec3*, MainSpace> got("got", 12);
  sp::parallel_for(
      range(grid, 1), SPOROS_LAMBDA(int) {
        const Vec3 p{7.25F, 4, 8.5F};
        got(0) = u.linear(Vec3{4, 4, 4});
        got(1) = u.linear(p.as<double>());
        got(2) = u.at_world(transform.to_world(p));
        got(3) = u.at_world({3, 4, 5});
        const auto sample = u.with_gradient(p);
        got(4) = sample.value;
        for (int axis = 0; axis < 3; ++axis) got(5 + axis) = sample.gradient[axis];
        got(8) = u.nearest(Vec3{4.25F, 4.25F, 3.75F});
        got(9) = u(4, 4, 4);
        got(10) = centred.linear(Vec3{4, 4, 4});
        got(11) = transform.to_index(Vec3{3, 4, 6});
      });
  const Vec3 at_fours = flow({4, 4, 4}), at_p = flow({7.25F, 4, 8.5F}), stored{11.5F, 6.5F, 21.5F};
  const std::vector<Vec3> right{
      at_fours, at_p,   at_p,     at_fours, at_p, {1, -1, 0}, {0, 3, 1}, {2, 0, 5}, {12.5F, 9.5F, 21.5F},
      stored,   stored, {4, 4, 6}};
  const auto values = to_vector(got);
  for (size_t n = 0; n < right.size(); ++n) EXPECT_TRUE(values[n] == right[n]) << n;
}

TEST_F(Volumes, StaggeredComponentsLieOnTheLowFacesAndPositionsMayBeFloats) { check_staggered(); }

}  // namespace
