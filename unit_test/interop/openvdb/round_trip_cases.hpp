// What a file keeps when it is read and written again, and what may not be lost on the way.
#pragma once

#include "peer.hpp"

namespace test {

class RoundTrips : public testing::Test {
 protected:
  template <class T, class Grid = Anywhere>
  sp::VdbVolume<T, Grid> pass_through(const openvdb::GridBase::ConstPtr& native) const {
    peer_write(in, {native});
    auto volume = sp::read_vdb<T, Grid>(in);
    sp::write_vdb(out, volume);
    return volume;
  }
  bool has_kept_its_size() const { return std::filesystem::file_size(out) < std::filesystem::file_size(in) + 100; }

  const Folder folder;
  const std::filesystem::path in = folder / "in.vdb", out = folder / "out.vdb";
};

TEST_F(RoundTrips, ConstantTilesStayTiles) {
  const auto native = one_cell("a", {-1, -1, -1}, 9);
  auto& root = native->tree().root();
  root.addTile(2, {0, 0, 0}, 2, true);
  root.addTile(2, {128, 0, 0}, INFINITY, true);
  root.addTile(1, {128, 8, 0}, NAN, true);
  root.addTile(1, {-8, 0, 0}, 0, true);
  root.addTile(1, {-16, 0, 0}, 0, true);
  root.touchLeaf({-16, 0, 0})->setValueOn(5, -0.F);
  pass_through<float>(native);
  const auto back = peer_read(out, "a");
  EXPECT_TRUE(same_cells(*back, *native));
  EXPECT_EQ(back->baseTree().leafCount(), 2U);
  EXPECT_EQ(back->baseTree().activeTileCount(), native->baseTree().activeTileCount());
  EXPECT_TRUE(has_kept_its_size());
}

TEST_F(RoundTrips, ALevelSetHasActiveTilesOnlyIfItCameWithThem) {
  const auto native = native_grid<FloatGrid>("a", 3);
  native->setGridClass(openvdb::GRID_LEVEL_SET);
  native->tree().root().addTile(2, {0, 0, 0}, -3, false);
  native->tree().root().addTile(1, {8, 8, 8}, -3, true);
  for (const unsigned leaves : {0U, 1U}) {
    if (leaves > 0) native->tree().root().touchLeaf({8, 8, 8});
    pass_through<float>(native);
    EXPECT_TRUE(same_cells(*peer_read(out, "a"), *native));
    EXPECT_EQ(peer_read(out, "a")->baseTree().leafCount(), leaves);
  }
}

TEST_F(RoundTrips, HalvesStayHalves) {
  const auto native = one_cell("a", {}, 0.25F);
  for (const bool as_half : {false, true}) {
    native->setSaveFloatAsHalf(as_half);
    EXPECT_EQ(pass_through<float>(native).save_as_half, as_half);
    EXPECT_EQ(peer_read(out, "a")->saveFloatAsHalf(), as_half);
    EXPECT_EQ(sp::list_vdb(out).at(0).save_as_half, as_half);
  }
  // On integers the flag means nothing.
  const auto whole = native_grid<openvdb::Int32Grid>("ids", 0);
  whole->tree().root().setValueOn({}, 4097);
  whole->setSaveFloatAsHalf(true);
  pass_through<double>(whole);
  EXPECT_EQ(peer_read<openvdb::DoubleGrid>(out, "ids")->tree().root().getValue({}), 4097);
}

TEST_F(RoundTrips, WhatAHalfCannotHoldIsRefused) {
  const auto write = [&](auto volume) {
    volume.save_as_half = true;
    sp::write_vdb(out, volume);
  };
  const auto with_value = [](float value) { return sp::from_vdb<double, Anywhere>(*one_cell("p", {1, -2, 3}, value)); };
  for (const float value : {65519.F, -65504.F, INFINITY, NAN, 0.F, 1e-5F, 0x1p-24F}) write(with_value(value));
  const std::string old = bytes_of(out);
  for (const float value : {101325.F, -65520.F, 1e-9F}) {
    EXPECT_TRUE(throws<sp::DomainError>([&] { write(with_value(value)); }, {out, "'p'", "(1, -2, 3)", "save_as_half"}));
  }
  const auto far = native_grid<FloatGrid>("far", 1e30F);
  EXPECT_TRUE(throws<sp::DomainError>([&] { write(sp::from_vdb<float, Anywhere>(*far)); }, {"background", "1e+30"}));
  const auto wind = native_grid<openvdb::Vec3DGrid>("wind", {0, 0, 0});
  wind->tree().root().setValueOn({7, 7, 7}, {1, 2, 1e300});
  EXPECT_TRUE(throws<sp::DomainError>([&] { write(sp::from_vdb<sp::Vec<double, 3>, Anywhere>(*wind)); }, {"1e+300"}));
  EXPECT_TRUE(bytes_of(out) == old);
  EXPECT_EQ(folder.file_count(), 1);
}

TEST_F(RoundTrips, AMaskStaysAMaskWhileItCan) {
  const auto native = native_grid<openvdb::MaskGrid>("a", false);
  native->tree().root().setValueOn({1, 2, 3}, true);
  native->tree().root().addTile(1, {8, 8, 8}, true, true);
  pass_through<bool, GridOf<MainSpace, P<>, D<4, 4, 4>>>(native);
  EXPECT_TRUE(same_cells(*peer_read<openvdb::MaskGrid>(out, "a"), *native));
  const auto volume = pass_through<bool>(native);
  EXPECT_TRUE(same_cells(*peer_read<openvdb::MaskGrid>(out, "a"), *native));
  EXPECT_TRUE(has_kept_its_size());
  EXPECT_EQ(sp::to_vdb(volume)->type(), openvdb::BoolGrid::gridType());

  volume.grid.activate(0, 0, 0);  // It is active and false, which a mask cannot say.
  sp::write_vdb(out, volume);
  EXPECT_EQ(peer_read<openvdb::BoolGrid>(out, "a")->activeVoxelCount(), 514U);
}

TEST_F(RoundTrips, AFilesOwnMetadataIsKept) {
  const auto with_metadata = [&](const std::string& key, int frame) {
    openvdb::MetaMap metadata;
    metadata.insertMeta(key, openvdb::StringMetadata("yes"));
    metadata.insertMeta("frame", openvdb::Int32Metadata(frame));
    const openvdb::GridCPtrVec grids{one_cell(key)};
    openvdb::io::File(in).write(grids, metadata);
    return sp::read_vdb<float, Anywhere>(in);
  };
  const auto first = with_metadata("creator", 12), second = with_metadata("licence", 13);
  sp::write_vdb(out, first.view, first, second);
  openvdb::io::File file(out);
  file.open(false);
  const auto metadata = file.getMetadata();
  EXPECT_EQ(metadata->metaCount(), 3U);
  EXPECT_EQ(metadata->metaValue<int32_t>("frame"), 12);
  EXPECT_EQ(metadata->metaValue<std::string>("licence"), "yes");
}

TEST_F(RoundTrips, FromVdbComparesTransformsToo) {
  const auto fine = one_cell("fine"), coarse = one_cell("coarse", {1, 1, 1});
  fine->setTransform(openvdb::math::Transform::createLinearTransform(0.1));
  coarse->setTransform(openvdb::math::Transform::createLinearTransform(0.2));
  const Anywhere grid("grid");
  sp::from_vdb<float>(grid, *fine);
  sp::from_vdb<double>(grid, *fine);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::from_vdb<float>(grid, *coarse); }, {"'coarse'", "'fine'", "'grid'"}));
  EXPECT_EQ(grid.active_count(), 1);
}

// That version wrote full bricks as leaves, 101325 as an infinite half, and the flag for halves on integers.
TEST_F(RoundTrips, AFileThatVersion010Wrote) {
  const auto old = std::filesystem::path(SOURCE_FOLDER) / "written_by_0.1.0.vdb";
  const auto ball = sp::read_vdb<float, Anywhere>(old, "ball"),
             pressure = sp::read_vdb<float, Anywhere>(old, "pressure");
  const auto ids = sp::read_vdb<int, Anywhere>(old, "ids");
  const auto flags = sp::read_vdb<bool, Anywhere>(old, "flags");
  EXPECT_EQ(sp::VdbSampler(ball).at_world({8, 8, 8}), -2.5F);
  EXPECT_EQ(pressure.view(0, 0, 8), INFINITY);
  EXPECT_EQ(ids.view(0, 0, 8), 101325);
  sp::write_vdb(out, ball, pressure, ids, flags);
  for (const char* name : {"ball", "pressure"}) EXPECT_TRUE(same_cells(*peer_read(out, name), *peer_read(old, name)));
  EXPECT_TRUE(same_cells(*peer_read<openvdb::Int32Grid>(out, "ids"), *peer_read<openvdb::Int32Grid>(old, "ids")));
  EXPECT_TRUE(same_cells(*peer_read<openvdb::BoolGrid>(out, "flags"), *peer_read<openvdb::BoolGrid>(old, "flags")));
}

}  // namespace test
