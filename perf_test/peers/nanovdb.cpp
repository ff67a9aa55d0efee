// The sparse workloads through NanoVDB, on OpenMP's threads.
#include "nanovdb_grid.hpp"
#include "peers.hpp"

#include <numeric>

namespace bench::with_nanovdb {
namespace {

struct Volume {
  nanovdb::GridHandle<> handle;
  const nanovdb::FloatGrid& grid = *handle.grid<float>();

  explicit Volume(const Shape& shape) : handle(build(shape)) {}
};

void apply_stencil(const nanovdb::FloatGrid& grid, float* out) {
  const auto* const leaves = grid.tree().getFirstLeaf();
  const int64_t count = grid.tree().nodeCount(0);
#pragma omp parallel
  {
    const auto accessor = grid.getAccessor();
#pragma omp for schedule(dynamic, 64)
    for (int64_t n = 0; n < count; ++n) {
      const auto& leaf = leaves[n];
      for (auto cell = leaf.valueMask().beginOn(); cell; ++cell) {
        const nanovdb::Coord c = leaf.offsetToGlobalCoord(*cell);
        const auto u = [&](int i, int j, int k) { return accessor.getValue(c.offsetBy(i, j, k)); };
        out[n * 512 + *cell] =
            u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * leaf.getValue(*cell);
      }
    }
  }
}

template <Lookup How>
double sum_at(const nanovdb::FloatGrid& grid, std::span<const Point> points) {
  double sum = 0;
#pragma omp parallel reduction(+ : sum)
  {
    const auto accessor = grid.getAccessor();
    const auto& root = grid.tree().root();
#pragma omp for schedule(static)
    for (size_t n = 0; n < points.size(); ++n) {
      const nanovdb::Coord c(points[n][0], points[n][1], points[n][2]);
      sum += How == Lookup::accessor ? accessor.getValue(c) : root.getValue(c);
    }
  }
  return sum;
}

}  // namespace

std::string version() {
  return std::to_string(NANOVDB_MAJOR_VERSION_NUMBER) + "." + std::to_string(NANOVDB_MINOR_VERSION_NUMBER) + "." +
         std::to_string(NANOVDB_PATCH_VERSION_NUMBER);
}

Trial laplace(const Shape& shape) {
  const nanovdb::FloatGrid& grid = cached<Volume>(shape).grid;
  const auto out = std::make_shared<std::vector<float>>(size_t{grid.tree().nodeCount(0)} * 512);
  return {[&grid, out] { apply_stencil(grid, out->data()); },
          [out] { return std::inner_product(out->begin(), out->end(), out->begin(), 0.0); }};
}

Trial read(const Shape& shape, Order order, Lookup lookup) {
  const auto sum = lookup == Lookup::accessor ? sum_at<Lookup::accessor> : sum_at<Lookup::from_root>;
  return trial_returning(
      [sum, &grid = cached<Volume>(shape).grid, points = shape.queries(order)] { return sum(grid, points); });
}

}  // namespace bench::with_nanovdb
