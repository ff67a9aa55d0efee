// Trilinear samples of a velocity at sorted particles, four to a cell, beside a loop over a dense array.
#include "support.hpp"

#include <random>

namespace bench {
namespace {

using Vec3 = sp::Vec<float, 3>;
using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<8, 8, 8>>>;

struct Marker {
  Vec3 x, v;
};

// The middle half of a cube, on each axis, holds the particles.
struct Scene {
  int n;
  Grid grid{"grid", {n, n, n}};
  sp::SparseView<Vec3, Grid> sparse{"velocity", grid};
  sp::View<Vec3***, sp::LayoutRight> dense{"velocity", n, n, n};
  sp::View<Marker*> markers{"markers", n * n * n / 2};

  explicit Scene(int side) : n(side) {
    sp::activate(grid, Grid::Box{Grid::Coord::all(n / 4 - 2), Grid::Coord::all(3 * n / 4 + 2)});
    sp::transform(sp::ActivePolicy(grid), sparse, [](Grid::Cell c) {
      const auto [i, j, k] = c.coord();
      return Vec3{(i + j) % 7, (j + k) % 5, (i + k) % 3};
    });
    sp::deep_copy(dense, sparse);
    std::mt19937 random(1);
    const auto within = [&](int cell) {
      return static_cast<float>(n) / 4 + static_cast<float>(cell) + static_cast<float>(random() % 16) / 16;
    };
    for (int p = 0, m = n / 2; p < markers.extent_int(0); ++p)
      markers(p).x = {within(p / 4 / m / m), within(p / 4 / m % m), within(p / 4 % m)};
  }
};

// Every position is a multiple of 1/16, so the sum is exact.
double total(const sp::View<Marker*>& markers) {
  double sum = 0;
  for (size_t p = 0; p < markers.size(); ++p) sum += dot(markers(p).v, Vec3{1, 2, 3});
  return sum;
}

template <bool OnFaces>
void sample_by_hand(const Scene& scene) {
  const Vec3* u = scene.dense.data();
  Marker* markers = scene.markers.data();
  const int n = scene.n;
  const auto sample = [&](const Vec3& x, const auto& part) {
    const int i = static_cast<int>(x[0]), j = static_cast<int>(x[1]), k = static_cast<int>(x[2]);
    const Vec3 f = x - Vec3{i, j, k};
    const Vec3* first = u + (i * n + j) * n + k;
    const auto mix = [](const auto& a, const auto& b, float t) { return a + t * (b - a); };
    const auto row = [&](int offset) { return mix(part(first[offset]), part(first[offset + 1]), f[2]); };
    return mix(mix(row(0), row(n), f[1]), mix(row(n * n), row(n * n + n), f[1]), f[0]);
  };
#pragma omp parallel for
  for (int p = 0; p < scene.markers.extent_int(0); ++p) {
    const Vec3 x = markers[p].x;
    if constexpr (OnFaces) {
      markers[p].v = {sample(x + Vec3{0.5f, 0, 0}, [](const Vec3& value) { return value[0]; }),
                      sample(x + Vec3{0, 0.5f, 0}, [](const Vec3& value) { return value[1]; }),
                      sample(x + Vec3{0, 0, 0.5f}, [](const Vec3& value) { return value[2]; })};
    } else {
      markers[p].v = sample(x, [](const Vec3& value) { return value; });
    }
  }
}

template <bool OnFaces>
void add_sampling(const std::string& name, int side) {
  const auto scene = [side] { return std::make_shared<Scene>(sized(side, 16)); };
  const auto field = [](const Scene& own) {
    if constexpr (OnFaces) {
      return sp::staggered(own.sparse);
    } else {
      return own.sparse;
    }
  };
  const Workload workload{name, [=] {
                            const auto own = scene();
                            sample_by_hand<OnFaces>(*own);
                            return Facts{total(own->markers), own->markers.extent_int(0)};
                          }};
  workload.add("dense loop", [=] {
    const auto own = scene();
    return Trial{[own] { sample_by_hand<OnFaces>(*own); }, [own] { return total(own->markers); }};
  });
  workload.add("sporos from_grid", [=] {
    const auto own = scene();
    const sp::Particles<Marker, Grid> particles("markers", own->grid, 1);
    particles.append(own->markers.extent_int(0), [markers = own->markers](int p) { return markers(p); });
    return Trial{
        [=] { sp::from_grid<sp::Linear>("sample", particles, field(*own), [](Marker& p, const Vec3& u) { p.v = u; }); },
        [=] { return total(sp::pack(particles)); }};
  });
  workload.add("sporos sample_linear", [=] {
    const auto own = scene();
    const auto work = [grid = own->grid, markers = own->markers, u = field(*own)] {
      sp::parallel_for("sample", markers.size(),
                       [=](int p) { markers(p).v = sp::sample_linear(grid.accessor(), u, markers(p).x); });
    };
    return Trial{work, [own] { return total(own->markers); }};
  });
}

}  // namespace
}  // namespace bench

void add_benchmarks() {
  for (const int n : {48, 160}) {
    bench::add_sampling<false>("sample " + std::to_string(n), n);
    bench::add_sampling<true>("sample faces " + std::to_string(n), n);
  }
}
