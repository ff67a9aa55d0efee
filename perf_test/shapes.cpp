#include "shapes.hpp"

#include "peers/peers.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <numbers>
#include <random>

namespace bench {
namespace {

struct Scanned : Points {
  explicit Scanned(const Shape& shape) : Points(shape.generate()) {}
};

struct Shuffled : Points {
  explicit Shuffled(const Shape& shape) : Points(shape.points()) { std::shuffle(begin(), end(), std::mt19937_64(1)); }
};

template <class PointOf>
Shape thousand(const char* name, PointOf point_of) {
  const auto generate = [point_of] {
    Points points;
    for (int n = 0; n < 1000; ++n) points.push_back(point_of(n));
    return points;
  };
  return {name, generate};
}

const Shape* smoke() {
  if constexpr (has_openvdb) {
    const char* const folder = std::getenv("SPOROS_TEST_DATA");
    if (folder == nullptr) return nullptr;
    static const auto path = std::filesystem::path(folder) / "openvdb_smoke.vdb";
    static const Shape shape{"smoke", [] {
                               Points points = with_openvdb::read_cells(path);
                               std::ranges::sort(points);
                               points.resize(sized(points.size(), std::min<size_t>(points.size(), 5000)));
                               return points;
                             }};
    if (std::filesystem::exists(path)) return &shape;
  }
  return nullptr;
}

}  // namespace

const Points& Shape::points(Order order) const {
  if (order == Order::shuffled) return cached<Shuffled>(*this);
  return cached<Scanned>(*this);
}

std::span<const Point> Shape::queries(Order order) const {
  const std::span all = points(order);
  return order == Order::scan ? all : all.first(std::min<size_t>(all.size(), 1 << 21));
}

double sum_of_values(std::span<const Point> points) {
  double sum = 0;
  for (const auto& [i, j, k] : points) sum += value_at(i, j, k);
  return sum;
}

Shape shape_of(const char* name, Shell shell) {
  const auto generate = [shell] {
    Points points;
    for (int i = -shell.outer; i < shell.outer; ++i) {
      for (int j = -shell.outer; j < shell.outer; ++j) {
        shell.for_column(i, j, [&](int k) { points.push_back({i, j, k}); });
      }
    }
    return points;
  };
  return {name, generate, shell};
}

const std::vector<Shape>& shells() {
  static const std::vector<Shape> shapes{shape_of("shell", sized<Shell>({497, 503}, {17, 23})),
                                         shape_of("ball", {0, sized(160, 12)}),
                                         shape_of("small shell", sized<Shell>({97, 103}, {7, 13}))};
  return shapes;
}

const Shape& sheet() {
  static const Shape shape{"sheet",
                           [] {
                             const int half = sized(192, 12);
                             const auto sine = [](int c) { return std::sin(c * std::numbers::pi / 64); };
                             const auto wave = [&](int a, int b) { return sine(a) * sine(b + 32); };
                             Points points;
                             for (int i = -half; i < half; ++i) {
                               for (int j = -half; j < half; ++j) {
                                 for (int k = -half; k < half; ++k) {
                                   if (std::abs(wave(i, j) + wave(j, k) + wave(k, i)) < 0.22)
                                     points.push_back({i, j, k});
                                 }
                               }
                             }
                             return points;
                           },
                           {},
                           Order::shuffled};
  return shape;
}

const std::vector<Shape>& thousands() {
  static const std::vector<Shape> shapes{
      thousand("cube of 1000", [](int n) { return Point{n / 100, n / 10 % 10, n % 10}; }),
      thousand("line of 1000", [](int n) { return Point{n - 500, 0, 0}; })};
  return shapes;
}

const std::vector<std::reference_wrapper<const Shape>>& all_shapes() {
  static const auto shapes = [] {
    std::vector<std::reference_wrapper<const Shape>> all(shells().begin(), shells().end());
    all.emplace_back(sheet());
    all.emplace_back(thousands()[0]);
    if (smoke() != nullptr) all.emplace_back(*smoke());
    return all;
  }();
  return shapes;
}

}  // namespace bench
