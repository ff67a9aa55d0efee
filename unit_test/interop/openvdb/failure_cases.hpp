// Files that cannot be read, and writes that cannot be finished.
#pragma once

#include "peer.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>

namespace test {

namespace fs = std::filesystem;

template <class Error = sp::Error, class Grid = Anywhere>
testing::AssertionResult refuses(const fs::path& path, const std::string& cause) {
  return throws<Error>([&] { sp::read_vdb<float, Grid>(path, 0); }, {path, cause});
}

TEST(Failures, WhatIsNotAVolume) {
  const Folder folder;
  std::ofstream(folder / "empty").flush();
  std::ofstream(folder / "text") << "solid cube\nendsolid\n";
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  openvdb::initialize();
  peer_write(folder / "bare", {});
  EXPECT_TRUE(refuses(folder / "missing", "No such file"));
  EXPECT_TRUE(refuses(folder.path, "a folder"));
  EXPECT_TRUE(refuses(folder / "pipe", "not a regular file"));
  EXPECT_TRUE(refuses(folder / "empty", "it is empty"));
  EXPECT_TRUE(refuses(folder / "text", "not a .vdb file"));
  EXPECT_TRUE(refuses(folder / "bare", "no grids"));
}

TEST(Failures, AFileCutAtAnyLength) {
  const Folder folder;
  const openvdb::GridCPtrVec grids{one_cell("first"), native_grid<FloatGrid>("second", 0)};
  peer_write(folder / "file.vdb", grids);
  {
    std::ofstream stream(folder / "stream.vdb", std::ios::binary);
    openvdb::io::Stream(stream).write(grids);
  }
  for (const fs::path& path : {folder / "file.vdb", folder / "stream.vdb"}) {
    const auto whole = fs::file_size(path);
    // Most of the file is the masks of one node, where one length is like the next.
    for (auto size = whole - 1; size > 0; size -= size < 800 || size > whole - 800 ? 1 : 97) {
      fs::resize_file(path, size);
      ASSERT_TRUE(refuses(path, "truncated")) << size;
    }
  }
}

TEST(Failures, ADamagedFile) {
  namespace io = openvdb::io;
  const Folder folder;
  const fs::path path = folder / "a.vdb";
  const auto native = one_cell("a");
  for (int n = 1; n < 16; ++n) native->tree().root().setValueOn({8 * n, n, 0}, 1);
  const auto save = [&](const std::string& bytes) { std::ofstream(path, std::ios::binary) << bytes; };

  // As a download leaves it that took its space first.
  peer_write(path, {native}, io::COMPRESS_NONE);
  std::string bytes = bytes_of(path);
  std::fill(bytes.end() - 5000, bytes.end(), '\0');
  save(bytes);
  EXPECT_TRUE(refuses(path, "damaged"));

  // The upper node has no active values. A length that says otherwise must not be read into their place.
  peer_write(path, {native}, io::COMPRESS_ZIP | io::COMPRESS_ACTIVE_MASK);
  bytes = bytes_of(path);
  const size_t masks = bytes.find(std::string(1, '\1').append(4095, '\0').append(4096, '\0'));  // One child, no tiles.
  ASSERT_NE(masks, std::string::npos);
  const int64_t length = -1000;
  std::memcpy(&bytes.at(masks + 8192 + 1), &length, sizeof(length));
  save(bytes);
  EXPECT_TRUE(refuses(path, "damaged"));
}

TEST(Failures, AnUnknownTypeSparesTheOtherGrids) {
  const Folder folder;
  peer_write(folder / "a.vdb", {one_cell("odd"), one_cell("plain")});
  std::string bytes = bytes_of(folder / "a.vdb");
  bytes.replace(bytes.find("Tree_float"), 10, "Tree_quats");
  std::ofstream(folder / "a.vdb", std::ios::binary) << bytes;
  EXPECT_TRUE(refuses(folder / "a.vdb", "Tree_quats_5_4_3"));
  EXPECT_EQ((sp::read_vdb<float, Anywhere>(folder / "a.vdb", "plain").view(0, 0, 0)), 1);
}

TEST(Failures, CellsThatDoNotFit) {
  const Folder folder;
  const fs::path path = folder / "a.vdb";
  for (const int x : {1 << 30, INT32_MAX, -(1 << 30) - 1, INT32_MIN}) {
    peer_write(path, {one_cell("far", {x, 0, 0})});
    EXPECT_TRUE(refuses<sp::DomainError>(path, std::to_string(x)));
  }
  for (const int x : {(1 << 30) - 1, -(1 << 30)}) {
    peer_write(path, {one_cell("edge", {x, x, x})});
    EXPECT_EQ((sp::read_vdb<float, Fitted>(path).view(x, x, x)), 1);
  }

  const auto native = one_cell("tiles");
  for (int n = 1; n <= 100; ++n) native->tree().root().addTile(3, {4096 * n, 0, 0}, 1, true);
  peer_write(path, {native});
  EXPECT_TRUE(refuses<sp::CapacityError>(path, std::to_string(100 * (int64_t{1} << 36) + 1) + " active cells"));
  EXPECT_TRUE((refuses<sp::CapacityError, Fitted>(path, "'tiles'")));
  EXPECT_TRUE((refuses<sp::DomainError, GridOf<MainSpace, P<2, 2, 2>, B<8, 8, 8>>>(path, "(16, 16, 16)")));
}

inline void write_under_limit(const fs::path& path, rlim_t bytes) {
  const auto volume = sp::from_vdb<float, Anywhere>(*one_cell("new"));
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const std::shared_ptr<void> restore(nullptr, [&](void*) { setrlimit(RLIMIT_FSIZE, &old); });
  const rlimit low{bytes, old.rlim_max};
  setrlimit(RLIMIT_FSIZE, &low);
  sp::write_vdb(path, volume);
}

TEST(Failures, AFailedWriteLeavesTheOldFile) {
  const Folder folder;
  const fs::path path = folder / "a.vdb";
  write_under_limit(path, 1 << 20);
  const std::string old = bytes_of(path);
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const rlim_t limit : {size_t{0}, size_t{100}, old.size() / 2, old.size() - 1}) {
    EXPECT_TRUE(throws<sp::Error>([&] { write_under_limit(path, limit); }, {path, "too large"}));
    EXPECT_TRUE(bytes_of(path) == old);
    EXPECT_EQ(folder.file_count(), 1);
  }
  std::signal(SIGXFSZ, handler);
  EXPECT_TRUE(throws<sp::Error>([&] { write_under_limit(folder.path, 1 << 20); }, {"a folder"}));
  EXPECT_TRUE(throws<sp::Error>([&] { write_under_limit(folder / "no/a.vdb", 1 << 20); }, {"no/a.vdb", "No such"}));
}

TEST(Failures, AKilledWriteLeavesTheOldFile) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The test starts again in the process that is killed, which must find the same folder.
  const Folder folder;
  setenv("SPOROS_TEST_KILLED_FILE", (folder / "a.vdb").c_str(), 0);
  const fs::path path = std::getenv("SPOROS_TEST_KILLED_FILE");
  if (path.parent_path() == folder.path) {
    std::ofstream(path) << "old";
  } else {
    fs::remove(folder.path);
  }
  std::signal(SIGXFSZ, [](int) { std::raise(SIGKILL); });
  EXPECT_EXIT(write_under_limit(path, 5000), testing::KilledBySignal(SIGKILL), "");
  std::signal(SIGXFSZ, SIG_DFL);
  unsetenv("SPOROS_TEST_KILLED_FILE");
  EXPECT_EQ(bytes_of(path), "old");
  EXPECT_EQ(folder.file_count(), 2);
}

TEST(Failures, AWriteFollowsLinksAndKeepsPermissions) {
  const Folder folder;
  const fs::path target = folder / std::string(255, 'a');
  fs::create_symlink(target.filename(), folder / "link.vdb");
  write_under_limit(folder / "link.vdb", 1 << 20);
  fs::resize_file(target, 0);
  fs::permissions(target, fs::perms{0604});
  write_under_limit(folder / "link.vdb", 1 << 20);
  EXPECT_TRUE(fs::is_symlink(folder / "link.vdb"));
  EXPECT_EQ(fs::status(target).permissions(), fs::perms{0604});
  EXPECT_EQ(sp::list_vdb(target).at(0).name, "new");
  EXPECT_EQ(folder.file_count(), 2);
}

}  // namespace test
