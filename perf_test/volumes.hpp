// The sparse volumes that the benchmarks loop over.
#pragma once

#include "support.hpp"

#include <cmath>
#include <map>

namespace bench {

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>, Space>;
using Field = sp::SparseView<float, Grid>;
using Star = sp::Stencil<Field, sp::Star<1>>;

// The cells whose distance from the origin is from `inner` up to `outer`.
struct Shell {
  const char* name;
  int inner;
  int outer;

  // Calls f(k) for the cells of one column.
  template <class F>
  SPOROS_FUNCTION void for_column(int i, int j, const F& f) const {
    const int flat = i * i + j * j;
    for (int k = flat < inner * inner ? static_cast<int>(sqrtf(static_cast<float>(inner * inner - flat))) : 0;
         flat + k * k < outer * outer; ++k) {
      if (flat + k * k < inner * inner) continue;
      f(k);
      if (k > 0) f(-k);
    }
  }
};

inline constexpr Shell shells[] = {{"shell", 497, 503}, {"ball", 0, 160}, {"small shell", 97, 103}};

// Small integers, so that every order of addition is exact.
SPOROS_FUNCTION inline float value_at(int i, int j, int k) { return static_cast<float>((i + 3 * j + 5 * k) & 15); }

SPOROS_FUNCTION inline float laplacian(const Star& u) {
  return u(-1, 0, 0) + u(1, 0, 0) + u(0, -1, 0) + u(0, 1, 0) + u(0, 0, -1) + u(0, 0, 1) - 6 * u(0, 0, 0);
}

struct Volume {
  Grid grid{"volume", {-1024, -1024, -1024}, {1024, 1024, 1024}};
  Field x{"x", grid};
  Field y{"y", grid};
  // Of the Laplacian of x, from plain reads.
  double sum_of_squares = 0;
};

inline double sum_of_squares(const Field& field) {
  double sum = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(field.grid()), SPOROS_LAMBDA(Grid::Cell c, double& s) { s += field(c) * field(c); }, sum);
  return sum;
}

inline void fill_shell(Volume& volume, const Shell& shell) {
  const Grid grid = volume.grid;
  const Field x = volume.x;
  const Field y = volume.y;
  const int r = shell.outer;
  sp::parallel_activate(
      "fill", grid, sp::MDRangePolicy<Space, sp::Rank<2>>({-r, -r}, {r, r}), SPOROS_LAMBDA(int i, int j) {
        shell.for_column(i, j, [&](int k) { x(grid.activate(i, j, k)) = value_at(i, j, k); });
      });
  sp::parallel_for(
      "reference", sp::ActivePolicy(grid), SPOROS_LAMBDA(Grid::Cell c) {
        const auto [i, j, k] = c.coord();
        y(c) = x(i - 1, j, k) + x(i + 1, j, k) + x(i, j - 1, k) + x(i, j + 1, k) + x(i, j, k - 1) + x(i, j, k + 1) -
               6 * x(c);
      });
  volume.sum_of_squares = sum_of_squares(y);
}

// Built on first use, with y cleared on each.
inline const Volume& volume_of(const Shell& shell) {
  static auto* const volumes = new std::map<std::string, Volume>;
  const auto [entry, is_new] = volumes->try_emplace(shell.name);
  if (is_new) fill_shell(entry->second, shell);
  sp::fill(entry->second.y, 0);
  return entry->second;
}

template <class Policy>
void laplace(const Policy& policy, const Volume& volume) {
  const Field y = volume.y;
  sp::parallel_for(
      "laplace", policy.with(sp::stencil<sp::Star<1>>(volume.x)),
      SPOROS_LAMBDA(Grid::Cell c, Star u) { y(c) = laplacian(u); });
}

template <class Work>
void run_laplace(benchmark::State& state, const Shell& shell, const Work& work) {
  const Volume& volume = volume_of(shell);
  run(state, [&] { work(volume); }, [&] { return sum_of_squares(volume.y) == volume.sum_of_squares; });
  state.SetItemsProcessed(state.iterations() * volume.grid.active_count());
}

// Where NanoVDB was found, in a Cuda build.
void add_nanovdb_stencil(const std::string& workload, const Shell& shell);

}  // namespace bench
