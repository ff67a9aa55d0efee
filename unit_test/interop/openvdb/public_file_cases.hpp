// Files that other programs wrote, from the folder SPOROS_TEST_DATA. The figures are OpenVDB's.
#pragma once

#include "peer.hpp"

namespace test {

class PublicFiles : public testing::Test {
 protected:
  void SetUp() override {
    const char* path = std::getenv("SPOROS_TEST_DATA");
    if (path == nullptr) GTEST_SKIP() << "SPOROS_TEST_DATA is not set";
    data = path;
    openvdb::initialize();
  }

  std::filesystem::path data;
  const Folder folder;
};

TEST_F(PublicFiles, ALevelSet) {
  const auto sphere = sp::read_vdb<float, Fitted>(data / "openvdb_sphere.vdb");
  EXPECT_EQ(sphere.grid.active_count(), 270638);
  EXPECT_EQ(sphere.grid.bounding_box(), (Fitted::Box{{-62, -62, -62}, {63, 63, 63}}));
  EXPECT_NEAR(sp::sum(sphere.view), 1216.8347, 1e-4);
  EXPECT_NEAR(sphere.view.background(), 0.150024, 1e-6);
  EXPECT_NEAR(sp::VdbSampler(sphere)(0, 0, 0), -0.150024, 1e-6);
  EXPECT_TRUE(same_cells(*sp::to_vdb(sphere), *peer_read(data / "openvdb_sphere.vdb", sphere.name)));

  sp::dilate(sphere, sp::Star<1>{});
  sp::write_vdb(folder / "a.vdb", sphere);
  const auto back = peer_read(folder / "a.vdb", sphere.name);
  EXPECT_EQ(back->activeVoxelCount(), 346034U);
  for (int x = 0; x < 70; ++x) EXPECT_EQ(back->tree().root().getValue({x, 0, 0}) < 0, x < 60) << x;
}

TEST_F(PublicFiles, Fog) {
  const auto smoke = sp::read_vdb<float, Fitted>(data / "openvdb_smoke.vdb");
  EXPECT_EQ(smoke.grid.active_count(), 1049275);
  EXPECT_NEAR(sp::sum(smoke.view), 171499.6955, 1e-4);
  sp::dilate(smoke.grid, sp::Star<1>{});
  EXPECT_EQ(smoke.grid.active_count(), 1191070);
}

TEST_F(PublicFiles, GridsOfOneName) {
  const auto path = data / "arnold_grids.vdb";
  const int64_t counts[] = {491, 2222, 803};
  for (int n = 0; n < 3; ++n) EXPECT_EQ((sp::read_vdb<float, Fitted>(path, n).grid.active_count()), counts[n]);
  EXPECT_TRUE(throws<sp::Error>([&] { sp::read_vdb<float, Fitted>(path, "density"); }, {"3 grids", "2222"}));
}

TEST_F(PublicFiles, Colours) {
  using Colour = sp::Vec<float, 3>;
  const auto colours = sp::read_vdb<Colour, Anywhere>(data / "oiio_sphereCd.vdb");
  EXPECT_EQ(colours.grid.active_count(), 9047);
  EXPECT_TRUE(colours.view.background() == Colour(1, 1, 1));
  EXPECT_TRUE(
      same_cells(*sp::to_vdb(colours), *peer_read<openvdb::Vec3SGrid>(data / "oiio_sphereCd.vdb", colours.name)));
}

TEST_F(PublicFiles, EmptyGrids) {
  const auto path = data / "usd_smoke_000001.vdb";
  const auto grids = sp::list_vdb(path);
  ASSERT_EQ(grids.size(), 4U);
  std::set<std::string> types;
  for (const sp::VdbGridInfo& info : grids) {
    types.insert(info.type);
    const Anywhere grid("all");
    if (info.type.starts_with("Vec")) {
      sp::read_vdb<sp::Vec<double, 3>>(grid, path, info.name);
    } else {
      sp::read_vdb<double>(grid, path, info.name);
    }
    EXPECT_EQ(grid.active_count(), 0);
  }
  EXPECT_EQ(types.size(), 3U);
}

TEST_F(PublicFiles, Points) {
  EXPECT_TRUE(throws<sp::Error>([&] { sp::read_vdb<float, Fitted>(data / "cortex_points.vdb", 0); },
                                {"cortex_points.vdb", "point grid", "Tree_ptdataidx32_5_4_3"}));
}

}  // namespace test
