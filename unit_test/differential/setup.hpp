// What a generated case says about itself, and the cells and particles that follow from its seed.
#pragma once

#include <sporos/containers.hpp>

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace sp = sporos;

namespace differential {

using Coord = sp::Coord<3>;
using Box = sp::Box<3>;

// No block's size divides the domain's, and no vector's length a row's. The window cuts through blocks on every side.
inline constexpr int nx = 19, ny = 21, nz = 45;
inline constexpr int size = nx * ny * nz;
inline constexpr Box domain{{0, 0, 0}, {nx, ny, nz}};
inline constexpr Box window{{1, 3, 2}, {18, 20, 43}};
inline constexpr int particle_count = 5003;

// A cell's index in the dense views, and back.
constexpr int flat(const Coord& c) { return (c[0] * ny + c[1]) * nz + c[2]; }
constexpr Coord point(int n) { return {n / (ny * nz), n / nz % ny, n % nz}; }

// The last level of a tree of two.
struct Leaf {
  Coord extents;
  bool is_column_major;
  bool is_dense;

  // The offset of the block's m-th cell, in list order.
  constexpr Coord offset(int m) const {
    if (is_column_major) return {m % extents[0], m / extents[0] % extents[1], m / (extents[0] * extents[1])};
    return {m / (extents[1] * extents[2]), m / extents[2] % extents[1], m % extents[2]};
  }
  constexpr int volume() const { return extents[0] * extents[1] * extents[2]; }
};

// Which items a launch visits.
enum class Items : std::uint8_t { indices, indices_within, cells, cells_within, blocks, particles };

// What a launch does with the kernel's values.
enum class Result : std::uint8_t { store, sum, locate, scan, remove, deposit };

struct Setup {
  std::uint64_t seed;
  Leaf leaf;
  Items items;
  Result result;

  // A number in [0, count) for each item of each named sequence.
  int draw(const char* sequence, int item, int count) const;
  // Blocks are empty, full, nearly full, thinly filled, or made of whole rows and stray cells.
  bool is_active(const Coord& c) const;
  Coord home_of(int particle) const;
};

// Everything that a launch can have changed, by name.
using Outcome = std::map<std::string, std::vector<double>>;

struct Case {
  const char* name;
  Setup setup;
  Outcome (*launched)(const Setup&);
  Outcome (*plain)(const Setup&);
  const char* source;
};

struct Suite {
  std::uint64_t seed;
  std::vector<Case> cases;
};

// Each generated program defines this.
Suite suite();

}  // namespace differential
