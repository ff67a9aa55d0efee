// The sets of cells that the sparse benchmarks run on. perf_test/taichi_peer/shapes.py makes the same ones.
#pragma once

#include "trial.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace bench {

using Point = std::array<int, 3>;
using Points = std::vector<Point>;

// Small integers, so that every order of addition is exact.
constexpr float value_at(int i, int j, int k) { return static_cast<float>((i + 3 * j + 5 * k) & 15); }

double sum_of_values(std::span<const Point> points);

// The cells whose distance from the origin is from `inner` up to `outer`.
struct Shell {
  int inner;
  int outer;

  // Calls f(k) for the cells of one column, in rising order.
  template <class F>
  void for_column(int i, int j, const F& f) const {
    const auto reach = [&](int radius) {
      return static_cast<int>(std::ceil(std::sqrt(std::max(radius * radius - i * i - j * j, 0))));
    };
    const int first = reach(inner);
    const int end = reach(outer);
    for (int k = 1 - end; k <= -std::max(first, 1); ++k) f(k);
    for (int k = first; k < end; ++k) f(k);
  }
};

// Scan order has the last axis fastest.
enum class Order : std::uint8_t { scan, shuffled };

struct Shape {
  std::string name;
  std::function<Points()> generate;
  Shell shell = {};              // Where it is one.
  Order built_in = Order::scan;  // Which sets where its blocks lie in memory.

  const Points& points(Order order = Order::scan) const;
  int64_t size() const { return std::ssize(points()); }
  // The cells to read. Shuffled ones are slow, and a sample of them is as slow for each.
  std::span<const Point> queries(Order order) const;
};

Shape shape_of(const char* name, Shell shell);

// The shell of radius 500, the ball, and the shell of radius 100.
const std::vector<Shape>& shells();
// A gyroid about 6 cells thick.
const Shape& sheet();
// 1,000 cells as a cube and as a line.
const std::vector<Shape>& thousands();
// The shells, the sheet, the cube, and the cells of openvdb_smoke.vdb if OpenVDB can read it from $SPOROS_TEST_DATA.
const std::vector<std::reference_wrapper<const Shape>>& all_shapes();

}  // namespace bench
