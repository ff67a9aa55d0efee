#include "seeding.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <numbers>
#include <random>
#include <sstream>

#include "mesh.hpp"
#include "scratch_folder.hpp"

namespace mpm3d {
namespace {

using Triangles = std::vector<Triangle>;
constexpr double ball_ratio = std::numbers::pi / 6;

Triangles box(const Point& low, const Point& high) {
  const auto at = [&](int bits) {
    return Point{(bits & 1 ? high : low)[0], (bits & 2 ? high : low)[1], (bits & 4 ? high : low)[2]};
  };
  constexpr int quads[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
  Triangles triangles;
  for (const auto& [a, b, c, d] : quads)
    triangles.insert(triangles.end(), {{at(a), at(b), at(c)}, {at(a), at(c), at(d)}});
  return triangles;
}

Triangles ball(float radius) {
  const auto at = [=](int ring, int segment) {
    const float a = std::numbers::pi_v<float> * float(ring) / 40, b = std::numbers::pi_v<float> * float(segment) / 40;
    return radius * Point{std::sin(a) * std::cos(b), std::sin(a) * std::sin(b), std::cos(a)};
  };
  Triangles triangles;
  for (int i = 0; i < 40; ++i)
    for (int j = 0; j < 80; ++j)
      triangles.insert(triangles.end(),
                       {{at(i, j), at(i + 1, j), at(i + 1, j + 1)}, {at(i, j), at(i + 1, j + 1), at(i, j + 1)}});
  return triangles;
}

Triangles flipped(Triangles triangles, unsigned percent = 100) {
  std::mt19937 random(1);
  for (Triangle& triangle : triangles)
    if (random() % 100 < percent) std::swap(triangle[0], triangle[1]);
  return triangles;
}

Triangles joined(Triangles a, const Triangles& b) {
  a.insert(a.end(), b.begin(), b.end());
  return a;
}

std::string obj(const Triangles& triangles, double scale = 1, double offset = 0) {
  std::ostringstream text;
  text.precision(12);
  for (const Triangle& triangle : triangles) {
    for (const auto& [x, y, z] : triangle)
      text << "v " << x * scale + offset << ' ' << y * scale + offset << ' ' << z * scale + offset << '\n';
    text << "f -3 -2 -1\n";
  }
  return text.str();
}

// A pyramid on a square base, whose volume is a third of its bounding cube's.
const std::string pyramid_obj =
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nf 4 3 2 1\nf 1 2 5\nf 2 3 5\nf 3 4 5\nf 4 1 5\n";
const std::string pyramid_ply =
    "ply\nformat ascii 1.0\nelement vertex 5\nproperty float x\nproperty float y\nproperty float z\n"
    "element face 5\nproperty list uchar int vertex_indices\nend_header\n"
    "0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n4 3 2 1 0\n3 0 1 4\n3 1 2 4\n3 2 3 4\n3 3 0 4\n";

std::string ascii_stl(const Mesh& mesh) {
  std::ostringstream text;
  text << "solid part\n";
  for (const Triangle& triangle : mesh.triangles) {
    text << "facet normal 0 0 0\nouter loop\n";
    for (const auto& [x, y, z] : triangle) text << "vertex " << x << ' ' << y << ' ' << z << '\n';
    text << "endloop\nendfacet\n";
  }
  return text.str() + "endsolid part\n";
}

void expect_ratio(const Mesh& mesh, double ratio, int grid = 64) {
  const double expected = std::pow(grid, 3) / 4 * ratio;
  EXPECT_NEAR(double(seed_mesh(mesh, grid).size()), expected, 0.015 * expected);
}

class Seeding : public ScratchFolder {
 protected:
  Mesh load(const std::string& name, const std::string& contents) const {
    std::ofstream(folder / name, std::ios::binary) << contents;
    return load_mesh(folder / name);
  }
  Mesh load(const Triangles& triangles) const { return load("mesh.obj", obj(triangles)); }
};

TEST_F(Seeding, CubeIsUniformAndRepeatable) {
  const std::vector<Point> points = seed_cube(32);
  ASSERT_EQ(points.size(), 8192u);
  EXPECT_EQ(points, seed_cube(32));
  std::array<int, 8> octants{};
  for (const Point& p : points) {
    for (const float x : p) ASSERT_TRUE(x >= 0.15f && x < 0.55f) << x;
    ++octants[(p[0] > 0.35f) + 2u * (p[1] > 0.35f) + 4u * (p[2] > 0.35f)];
  }
  for (const int count : octants) EXPECT_NEAR(count, 1024, 100);
}

TEST_F(Seeding, MeshIsScaledAndPlaced) {
  const Bounds bounds = load("box.obj", obj(box({-5, 2, 7}, {-3, 6, 8})) + "v 99 99 99\nl 1 -1\np -1\n").bounds();
  const Point high{0.35f, 0.55f, 0.25f};
  EXPECT_EQ(bounds.low, (Point{0.15f, 0.15f, 0.15f}));
  EXPECT_LT(length(bounds.high - high), 1e-6f);
}

TEST_F(Seeding, FormatsAndWaysOfSavingAgree) {
  std::string crlf;
  for (const char c : pyramid_obj) crlf += c == '\n' ? "\r\n" : std::string(1, c);
  const Mesh plain = load("plain.obj", pyramid_obj);
  expect_ratio(plain, 1. / 3);
  for (const auto& [name, contents] : std::vector<std::pair<std::string, std::string>>{
           {"windows.OBJ", "\xEF\xBB\xBF" + crlf},
           {"indented.obj", "  " + pyramid_obj},
           {"material.obj", "mtllib missing.mtl\nusemtl red\n" + pyramid_obj},
           {"plain.ply", pyramid_ply},
           {"no_final_newline.ply", pyramid_ply.substr(0, pyramid_ply.size() - 1)},
           {"plain.stl", ascii_stl(plain)}}) {
    SCOPED_TRACE(name);
    expect_ratio(load(name, contents), 1. / 3);
  }
}

TEST_F(Seeding, UnitsAndOffsetDoNotMatter) {
  const Triangles half = box({0, 0, 0}, {1, 0.5f, 1});
  expect_ratio(load("tiny.obj", obj(half, 1e-25)), 0.5);
  expect_ratio(load("huge.obj", obj(half, 1e25)), 0.5);
  expect_ratio(load("far.obj", obj(half, 1, -1e4)), 0.5);
}

TEST_F(Seeding, BadFilesNameTheFileAndTheCause) {
  expect_one_line_error([&] { load_mesh(folder / "missing.obj"); }, {"missing.obj", "No such file"});
  expect_one_line_error([&] { load_mesh(folder); }, {folder.string(), "directory"});
  const std::string stl = ascii_stl(load("plain.obj", pyramid_obj));
  for (const auto& bad : std::vector<std::array<std::string, 3>>{
           {"nothing.obj", "", "empty"},
           {"notes.txt", "These are some notes,\nand not a mesh.\n", "not a complete"},
           {"lines.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nl 1 2 3\n", "no triangles"},
           {"nan.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3\n", "finite"},
           {"index.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 9\n", "out of range"},
           {"far.obj", obj(box({0, 0, 0}, {1, 1, 1}), 1, 1e7), "origin"},
           {"header.ply", pyramid_ply.substr(0, 40), "cut short"},
           {"body.ply", pyramid_ply.substr(0, pyramid_ply.size() - 8), "not a complete"},
           {"body.stl", stl.substr(0, stl.size() / 2), "cut short"}})
    expect_one_line_error([&] { load(bad[0], bad[1]); }, {bad[0], bad[2]});
}

TEST_F(Seeding, HollowBallIsFilledEvenlyBetweenItsWalls) {
  const Mesh mesh = load(joined(ball(1), flipped(ball(0.6f))));
  expect_ratio(mesh, ball_ratio * (1 - 0.216), 32);
  const std::vector<Point> points = seed_mesh(mesh, 64);
  Point sum{};
  for (const Point& p : points) {
    const Point offset = 5 * (p - Point{0.35f, 0.35f, 0.35f});
    ASSERT_NEAR(length(offset), 0.8, 0.215);
    sum = sum + offset;
  }
  EXPECT_LT(length(sum) / float(points.size()), 0.01f);
}

TEST_F(Seeding, OrientationAndRepeatsDoNotMatter) {
  expect_ratio(load(flipped(ball(1))), ball_ratio);
  expect_ratio(load(flipped(ball(1), 50)), ball_ratio);
  expect_ratio(load(joined(ball(1), ball(1))), ball_ratio);
  expect_ratio(load(joined(ball(1), flipped(ball(1)))), ball_ratio);
  expect_ratio(load(flipped(joined(ball(1), flipped(ball(0.6f))), 80)), ball_ratio * (1 - 0.216));
}

TEST_F(Seeding, HolesAndSeamsAreBridged) {
  std::mt19937 random(2);
  Triangles holed = ball(1), loose = ball(1), open = box({0, 0, 0}, {1, 1, 1});
  std::erase_if(holed, [&](const Triangle&) { return random() % 20 == 0; });
  for (Triangle& triangle : loose)
    for (Point& corner : triangle)
      for (float& x : corner) x += 1e-5f * float(random() % 200);
  open.resize(10);
  expect_ratio(load(holed), ball_ratio);
  expect_ratio(load(loose), ball_ratio);
  expect_ratio(load(flipped(loose, 50)), ball_ratio);
  expect_ratio(load(open), 1);
}

TEST_F(Seeding, PartsAreUnited) {
  const Triangles first = box({0, 0, 0}, {2, 2, 2}), second = box({1, 1, 1}, {3, 3, 3});
  expect_ratio(load(joined(first, second)), 15. / 27);
  expect_ratio(load(joined(first, flipped(second))), 15. / 27);
  expect_ratio(load(joined(ball(1), ball(0.6f))), ball_ratio);

  Triangles bricks;
  for (const float x : {0.f, 1.f})
    for (const float y : {0.f, 1.f})
      for (const float z : {0.f, 1.f}) bricks = joined(bricks, box({x, y, z}, {x + 1, y + 1, z + 1}));
  expect_ratio(load(bricks), 1);
}

TEST_F(Seeding, ThinWallsKeepTheirVolume) {
  expect_ratio(load(joined(box({0, 0, 0}, {100, 100, 100}), flipped(box({1, 1, 1}, {99, 99, 99})))),
               1 - std::pow(0.98, 3));
}

TEST_F(Seeding, NothingToFillIsAnError) {
  const Triangles one{{Point{0, 0, 0}, Point{1, 0, 0.3f}, Point{0, 1, 0.7f}}};
  expect_one_line_error([&] { seed_mesh(load(one), 64); }, {"no volume"});
  expect_one_line_error([&] { seed_mesh(load(box({0, 0, 0}, {1, 0, 1})), 64); }, {"no volume"});
  expect_one_line_error([&] { seed_mesh(Mesh{}, 64); }, {"no volume"});
  expect_one_line_error([&] { seed_mesh(load(box({0, 0, 0}, {60, 1, 1})), 16); }, {"grid 16"});
}

TEST_F(Seeding, PublicMeshesGetTheirKnownCounts) {
  const char* data = std::getenv("SPOROS_TEST_DATA");
  if (!data) GTEST_SKIP() << "SPOROS_TEST_DATA is not set";
  for (const int grid : {32, 64, 128, 256}) {
    expect_ratio(load_mesh(std::filesystem::path(data) / "spot.obj"), 0.1417, grid);
    expect_ratio(load_mesh(std::filesystem::path(data) / "angle_block.STL"), 0.4635, grid);
  }
}

}  // namespace
}  // namespace mpm3d
