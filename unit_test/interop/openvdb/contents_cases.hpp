// Values, tiles, signs, transforms and names.
#pragma once

#include "peer.hpp"

namespace test {

template <class T, class Value>
void check_values(const Value& background, const Value& one, const Value& other) {
  using Native = sp::detail::NativeGrid<T>;
  const Folder folder;
  const auto native = native_grid<Native>("values", background);
  std::mt19937 random(1);
  for (const auto& c : random_cells<3>(random, {{-12, -9, -4100}, {5, 9, -4090}}, 300)) {
    native->tree().root().setValueOn({c[0], c[1], c[2]}, mark(c) % 2 == 0 ? one : other);
  }
  native->tree().root().addTile(1, {-64, 8, 16}, one, true);
  peer_write(folder / "in.vdb", {native});

  const auto volume = sp::read_vdb<T, Anywhere>(folder / "in.vdb");
  EXPECT_EQ(volume.grid.active_count(), static_cast<int64_t>(native->activeVoxelCount()));
  T in_tile;
  std::memcpy(static_cast<void*>(&in_tile), &one, sizeof(T));
  EXPECT_TRUE(sp::detail::same_bytes(volume.view(-57, 15, 23), in_tile));
  sp::write_vdb(folder / "out.vdb", volume);
  EXPECT_TRUE(same_cells(*peer_read<Native>(folder / "out.vdb", "values"), *native));
}

TEST(Contents, EveryValueTypeAndAnyBackground) {
  check_values<float>(NAN, 1.5F, -INFINITY);
  check_values<double>(-7.0, 1e300, 0.1);
  check_values<int32_t>(-1, INT32_MAX, 0);
  check_values<int64_t>(int64_t{5}, INT64_MAX, int64_t{-3});
  check_values<bool>(false, true, false);
  check_values<sp::Vec<double, 3>>(openvdb::Vec3d(1, 2, 3), openvdb::Vec3d(0.1, -4, 5), openvdb::Vec3d(0, 0, 6));
}

TEST(Contents, ValuesAreWidenedAndNeverNarrowed) {
  const auto whole = native_grid<openvdb::Int32Grid>("ids", -1);
  whole->tree().root().setValueOn({1, 2, 3}, INT32_MAX);
  whole->tree().root().addTile(1, {8, 8, 8}, 7, true);
  const auto wide = sp::from_vdb<double, Anywhere>(*whole);
  EXPECT_EQ(read(wide.view, {{1, 2, 3}, {9, 9, 9}, {0, 0, 0}}), (std::vector<double>{INT32_MAX, 7, -1}));
  const auto mask = native_grid<openvdb::MaskGrid>("mask", false);
  mask->tree().root().setValueOn({1, 2, 3}, true);
  EXPECT_EQ(read(sp::from_vdb<double, Anywhere>(*mask).view, {{1, 2, 3}, {1, 2, 4}}), (std::vector<double>{1, 0}));

  EXPECT_TRUE(throws<sp::Error>([&] { sp::from_vdb<float, Anywhere>(*whole); }, {"ids", "int32_t", "float"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::from_vdb<float, Anywhere>(*sp::to_vdb(wide)); }, {"double", "float"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::from_vdb<int64_t, Anywhere>(*one_cell("a")); }, {"float", "int64_t"}));
  EXPECT_TRUE(throws<sp::Error>([&] { sp::from_vdb<sp::Vec<double, 3>, Anywhere>(*whole); }, {"Vec<double, 3>"}));
}

TEST(Contents, EveryCompressionWithAndWithoutHalves) {
  namespace io = openvdb::io;
  const Folder folder;
  const auto native = native_grid<FloatGrid>("a", 0.25F);
  // Enough leaves for several threads.
  for (int n = 0; n < 300; ++n) native->tree().root().setValueOn({8 * (n % 15), 8 * (n / 15), n % 8}, n / 8.F);
  for (const auto& [i, j, k] : cells_of<3>({{0, 0, 0}, {8, 8, 7}})) native->tree().root().setValueOn({i, j, k}, i + k);
  for (const uint32_t packing : {io::COMPRESS_NONE, io::COMPRESS_ZIP, io::COMPRESS_BLOSC}) {
    for (const uint32_t masking : {io::COMPRESS_NONE, io::COMPRESS_ACTIVE_MASK}) {
      for (const bool as_half : {false, true}) {
        native->setSaveFloatAsHalf(as_half);
        peer_write(folder / "a.vdb", {native}, packing | masking);
        auto volume = sp::read_vdb<float, Fitted>(folder / "a.vdb");
        volume.save_as_half = as_half;
        const auto back = sp::to_vdb(volume);
        EXPECT_EQ(back->saveFloatAsHalf(), as_half);
        EXPECT_TRUE(same_cells(*back, *native)) << (packing | masking) << ' ' << as_half;
      }
    }
  }
}

TEST(Contents, ActiveTilesBecomeCells) {
  const auto native = one_cell("a", {-1, -1, -1}, 9);
  native->tree().root().addTile(2, {-128, 0, 4096}, 2, true);
  native->tree().root().addTile(1, {8, -8, 0}, 3, true);
  const auto volume = sp::from_vdb<float, Anywhere>(*native);
  EXPECT_EQ(volume.grid.active_count(), 128 * 128 * 128 + 512 + 1);
  EXPECT_EQ(read(volume.view, {{-128, 0, 4096}, {-1, 127, 4223}, {0, 0, 4096}, {15, -1, 7}, {-1, -1, -1}}),
            (std::vector<float>{2, 2, 0, 3, 9}));
}

// No flood from the band would give these signs: the surface is open, and the inside has its own width.
TEST(Contents, AFilesSignsAreKeptAtEveryLevel) {
  for (const float background : {3.F, -3.F}) {
    for (const openvdb::GridClass grid_class : {openvdb::GRID_LEVEL_SET, openvdb::GRID_UNKNOWN}) {
      const float inside = grid_class == openvdb::GRID_UNKNOWN ? -background : -2 * background;
      const auto native = native_grid<FloatGrid>("ground", background);
      native->setGridClass(grid_class);
      auto& root = native->tree().root();
      for (const int level : {3, 2, 1}) root.addTile(level, {-8192 * level, 0, -4096}, inside, false);
      root.setValueOn({-8192 * 3 + 200, 9, -1}, inside / 8);
      root.setValueOn({-8192 * 3 + 200, 9, 0}, background / 8);
      root.setValueOnly({50, 50, 50}, inside);

      const auto volume = sp::from_vdb<float, Anywhere>(*native);
      const sp::VdbSampler phi(volume);
      for (const int level : {3, 2, 1}) EXPECT_EQ(phi(-8192 * level + 7, 7, -4096), inside);
      EXPECT_EQ(phi(50, 50, 50), inside);
      EXPECT_EQ(phi(50, 50, 51), background);
      EXPECT_EQ(phi(-8192 + 8, 7, -4096), background);
      EXPECT_TRUE(same_cells(*sp::to_vdb(volume), *native));
    }
  }
}

TEST(Contents, TransformsMapAsOpenVdbsDo) {
  using openvdb::math::Transform;
  const Folder folder;
  std::vector transforms{Transform::createLinearTransform(0.1), Transform::createLinearTransform(0.1),
                         Transform::createLinearTransform(0.1),
                         Transform::createFrustumTransform({{-5, 0, 2}, {40, 30, 90}}, 0.4, 3, 2)};
  transforms[1]->postScale({1, 2, -3});
  for (const int n : {2, 3}) {
    transforms[n]->postRotate(0.7, openvdb::math::Y_AXIS);
    transforms[n]->postTranslate({4, -5, 6});
  }
  for (size_t n = 0; n < transforms.size(); ++n) {
    const auto native = one_cell("a");
    native->setTransform(transforms[n]);
    peer_write(folder / "in.vdb", {native});
    const auto volume = sp::read_vdb<float, Fitted>(folder / "in.vdb");
    const sp::Vec<double, 3> index{3.5, -7, 20}, world = volume.transform.to_world(index);
    for (int axis = 0; axis < 3; ++axis) {
      EXPECT_NEAR(world[axis], native->indexToWorld(openvdb::Vec3d(3.5, -7, 20))[axis], 1e-12);
      EXPECT_NEAR(volume.transform.to_index(world)[axis], index[axis], 1e-10);
    }
    if (n % 2 == 0) {
      EXPECT_NEAR(volume.transform.cell_size(), 0.1, 1e-15);
    } else {
      EXPECT_TRUE(throws<sp::DomainError>([&] { volume.transform.cell_size(); }, {"not cubes"}));
    }
    sp::write_vdb(folder / "out.vdb", volume);
    EXPECT_TRUE(peer_read(folder / "out.vdb", "a")->transform() == *transforms[n]) << n;
  }
  EXPECT_TRUE(throws<sp::DomainError>([] { return sp::VdbTransform(0); }));
}

TEST(Contents, SmallCellsFarFromTheOriginKeepTheirSize) {
  const Folder folder;
  auto volume = sp::from_vdb<float, Anywhere>(*one_cell("a"));
  const sp::Vec<double, 3> far{5e5, 4e6, 10};
  for (const sp::VdbTransform& transform :
       {sp::VdbTransform(1e-4, far), sp::VdbTransform({0.1, 0, 0}, {0, 0.2, 0}, {0, 0, -1e-4}, far),
        sp::VdbTransform({0, 1e-4, 0}, {-2e-4, 0, 1e-5}, {0, 0, 1e-4}, far)}) {
    volume.transform = transform;
    sp::write_vdb(folder / "a.vdb", volume);
    EXPECT_TRUE(sp::list_vdb(folder / "a.vdb").at(0).transform == transform);
  }
  volume.transform = sp::VdbTransform(1e-6);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::write_vdb(folder / "a.vdb", volume); }, {"a.vdb", "too small"}));
}

TEST(Contents, NamesInstancesAndMetadata) {
  const Folder folder;
  const std::string name = "密度 é[1]\n";
  const auto first = one_cell("z", {1, 2, 3}, 5), second = one_cell(name), third = one_cell("z", {}, 6);
  const openvdb::GridBase::Ptr instance = third->copyGrid();
  instance->setName("");
  instance->setTransform(openvdb::math::Transform::createLinearTransform(2));
  second->setGridClass(openvdb::GRID_FOG_VOLUME);
  second->insertMeta("frame", openvdb::Int32Metadata(12));
  const openvdb::GridCPtrVec grids{first, second, third, instance, native_grid<FloatGrid>("empty", 4)};
  peer_write(folder / "file.vdb", grids);
  {
    std::ofstream stream(folder / "stream.vdb", std::ios::binary);
    openvdb::io::Stream(stream).write(grids);
  }
  for (const auto& path : {folder / "file.vdb", folder / "stream.vdb"}) {
    const auto load = [&](const sp::VdbChoice& choice) { return sp::read_vdb<float, Fitted>(path, choice); };
    const auto listed = sp::list_vdb(path);
    ASSERT_EQ(listed.size(), grids.size());
    for (size_t n = 0; n < grids.size(); ++n) EXPECT_EQ(listed[n].name, grids[n]->getName());
    EXPECT_EQ(load(0).view(1, 2, 3), 5);
    EXPECT_EQ(load("").view(0, 0, 0), 6);
    EXPECT_EQ(load(3).transform.cell_size(), 2);
    EXPECT_EQ(load("empty").grid.active_count(), 0);
    EXPECT_TRUE(throws<sp::Error>([&] { load("z"); }, {path, "2 grids named 'z'", "2: 'z' (float, 1 cells)", "\\x0a"}));
    EXPECT_TRUE(throws<sp::Error>([&] { load("y"); }, {path, "no grid named 'y'", "4: 'empty'"}));
    for (const int index : {-1, 5}) EXPECT_TRUE(throws<sp::Error>([&] { load(index); }, {path, "4: 'empty'"}));
    EXPECT_TRUE(throws<sp::Error>([&] { load({}); }, {path, "5 grids"}));

    sp::write_vdb(folder / "out.vdb", std::vector{load(name), load("empty")}, load(0).view);
    const auto back = peer_read(folder / "out.vdb", name);
    EXPECT_EQ(back->getGridClass(), openvdb::GRID_FOG_VOLUME);
    EXPECT_EQ(back->metaValue<int32_t>("frame"), 12);
    EXPECT_EQ(peer_read(folder / "out.vdb", "empty")->background(), 4);
    EXPECT_TRUE(same_cells(*peer_read(folder / "out.vdb", "z"), *first));
  }
}

}  // namespace test
