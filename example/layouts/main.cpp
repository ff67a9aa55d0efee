// Times one kernel, y = k * laplacian(u), on several layouts. k and u are 0 outside a ball.
// Usage: layouts [repeats]
#include <sporos/sporos.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

namespace sp = sporos;

constexpr int edge = 128;

SPOROS_FUNCTION bool in_ball(int i, int j, int l) {
  const sp::Vec<int, 3> from_centre{i - edge / 2, j - edge / 2, l - edge / 2};
  return dot(from_centre, from_centre) < edge * edge / 9;
}

// Small integers, so that every layout must give exactly the same result.
SPOROS_FUNCTION float u_at(int i, int j, int l) { return in_ball(i, j, l) ? (i + 3 * j + 5 * l) % 16 : 0; }
SPOROS_FUNCTION float k_at(int i, int j, int l) { return in_ball(i, j, l) ? 1 + (i + l) % 3 : 0; }

// Structure of arrays: a view for each field.
template <class Grid>
struct Apart {
  sp::SparseView<float, Grid> with_u, with_k;

  explicit Apart(const Grid& grid) : with_u("u", grid), with_k("k", grid) {}
  SPOROS_FUNCTION void set(typename Grid::Cell c, float u, float k) const {
    with_u(c) = u;
    with_k(c) = k;
  }
  SPOROS_FUNCTION static float u(float value) { return value; }
  SPOROS_FUNCTION float k(typename Grid::Cell c) const { return with_k(c); }
};

// Array of structures: one view for both.
template <class Grid>
struct Together {
  struct Both {
    float u, k;
  };
  sp::SparseView<Both, Grid> with_u;

  explicit Together(const Grid& grid) : with_u("u and k", grid) {}
  SPOROS_FUNCTION void set(typename Grid::Cell c, float u, float k) const { with_u(c) = {u, k}; }
  SPOROS_FUNCTION static float u(Both value) { return value.u; }
  SPOROS_FUNCTION float k(typename Grid::Cell c) const { return with_u(c).k; }
};

template <class Grid, class Fields>
void kernel(const sp::SparseView<float, Grid>& y, const Fields& f) {
  using Around = sp::Stencil<decltype(f.with_u), sp::Star<1>>;
  sp::parallel_for(
      "kernel", sp::ActivePolicy(y.grid()).with(sp::stencil<sp::Star<1>>(f.with_u)),
      SPOROS_LAMBDA(typename Grid::Cell c, Around s) {
        y(c) = f.k(c) * (f.u(s(-1, 0, 0)) + f.u(s(1, 0, 0)) + f.u(s(0, -1, 0)) + f.u(s(0, 1, 0)) + f.u(s(0, 0, -1)) +
                         f.u(s(0, 0, 1)) - 6 * f.u(s(0, 0, 0)));
      });
}

using Result = sp::View<float***, sp::HostSpace>;

// Prints a row of the table, and returns whether the result is the expected one.
template <template <class> class Fields, class... Levels>
bool measure(const char* name, int repeats, const Result& expected) {
  using Grid = sp::SparseGrid<sp::Tree<Levels...>>;
  const Grid grid(name, {edge, edge, edge});
  const Fields<Grid> fields(grid);
  const sp::SparseView<float, Grid> y("y", grid);
  sp::parallel_activate(
      "seed", grid, sp::MDRangePolicy<sp::Rank<3>>({0, 0, 0}, {edge, edge, edge}), SPOROS_LAMBDA(int i, int j, int l) {
        if (in_ball(i, j, l)) fields.set(grid.activate(i, j, l), u_at(i, j, l), k_at(i, j, l));
      });

  kernel(y, fields);
  const Result result("result", edge, edge, edge);
  sp::deep_copy(result, y);
  const bool agrees = std::equal(result.data(), result.data() + result.size(), expected.data());

  const auto start = std::chrono::steady_clock::now();
  for (int repeat = 0; repeat < repeats; ++repeat) kernel(y, fields);
  sp::fence();
  const double ms =
      std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() / repeats;
  std::printf("%-22s %8ld %7.1f %8.3f %8.2f  %s\n", name, grid.active_count(), grid.memory_bytes() / 1e6, ms,
              1e6 * ms / grid.active_count(), agrees ? "agrees" : "WRONG");
  return agrees;
}

int main(int argc, char** argv) try {
  const int repeats = argc > 1 ? std::atoi(argv[1]) : 5;
  if (repeats < 1) {
    std::fprintf(stderr, "usage: layouts [repeats]\n");
    return 2;
  }

  const Result expected("expected", edge, edge, edge);
  sp::parallel_for(sp::MDRangePolicy<sp::Serial, sp::Rank<3>>({0, 0, 0}, {edge, edge, edge}), [=](int i, int j, int l) {
    expected(i, j, l) = k_at(i, j, l) * (u_at(i - 1, j, l) + u_at(i + 1, j, l) + u_at(i, j - 1, l) + u_at(i, j + 1, l) +
                                         u_at(i, j, l - 1) + u_at(i, j, l + 1) - 6 * u_at(i, j, l));
  });

  std::printf("layout                    cells      MB       ms  ns/cell  result\n");
  bool is_good = measure<Apart, sp::Dense<edge, edge, edge>>("row-major, SoA", repeats, expected);
  is_good &= measure<Together, sp::Dense<edge, edge, edge>>("row-major, AoS", repeats, expected);
  is_good &= measure<Apart, sp::ColumnMajor<sp::Dense<edge, edge, edge>>>("column-major", repeats, expected);
  is_good &= measure<Apart, sp::Dense<>, sp::Dense<4, 4, 4>>("4x4x4 blocks", repeats, expected);
  is_good &= measure<Apart, sp::Pointer<>, sp::Dense<8, 8, 8>>("sparse blocks", repeats, expected);
  is_good &= measure<Apart, sp::Hash<>, sp::Bitmasked<8, 8, 8>>("hashed, sparse cells", repeats, expected);
  return is_good ? 0 : 1;
} catch (const sp::Error& error) {
  std::fprintf(stderr, "layouts: %s\n", error.what());
  return 1;
}
