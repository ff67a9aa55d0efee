// A step of D3Q19 in a bed of spheres, and the two layouts of a view side by side.
#include "../example/porous_flow/bed.hpp"
#include "harness.hpp"
#include "peers/lbm_list.hpp"

namespace bench {
namespace {

namespace sp = sporos;
using porous::Grid;
using porous::Lattice;
constexpr double force = 1e-4;

const Grid& bed(int n, double porosity = 0.35) {
  static auto* const beds = new std::map<std::pair<int, double>, Grid>;
  if (!beds->contains({n, porosity})) (*beds)[{n, porosity}] = porous::random_bed(sized(n, 24), sized(10, 5), porosity);
  return beds->at({n, porosity});
}

template <class T>
Trial by_list(const Grid& grid) {
  const int n = grid.domain().hi[0];
  const sp::SparseView<char, Grid> ones("ones", grid);
  sp::fill(ones, 1);
  std::vector<char> is_fluid(static_cast<size_t>(n * n * n));
  sp::deep_copy(sp::View<char***, sp::LayoutRight, sp::HostSpace>(is_fluid.data(), n, n, n), ones);
  return lbm_by_list<T>(is_fluid, n, porous::tau, force);
}

// With an ordinary stencil, and a loop that is not unrolled.
template <class T>
void step_by_stencil(const porous::Flow<T>& flow) {
  using Flow = porous::Flow<T>;
  sp::transform(sp::ActivePolicy(flow.grid).with(sp::stencil<sp::Ball<2>>(flow.f)), flow.next,
                [](Grid::Cell, sp::Stencil<typename Flow::Field, sp::Ball<2>> u) {
                  typename Flow::Populations f;
                  for (int q = 0; q < 19; ++q)
                    f[q] = u.active(Lattice::offset(q)) ? u(Lattice::offset(q))[q] : u(0, 0, 0)[18 - q];
                  return Flow::collide(f, T(force));
                });
  sp::swap_values(flow.f, flow.next);
}

template <class T, void (*Step)(const porous::Flow<T>&)>
Trial by_sporos(const Grid& grid) {
  const porous::Flow<T> flow{grid, T(force)};
  const auto momentum = [flow] {
    double total = 0;
    sp::parallel_reduce(
        sp::ActivePolicy(flow.grid),
        [f = flow.f](Grid::Cell c, double& sum) { sum += porous::Flow<T>::momentum(f(c))[0]; }, total);
    return total;
  };
  return {[flow] { Step(flow); }, momentum};
}

// Each must have the list's momentum after five steps.
template <class T>
void add_flow(const std::string& workload, int n) {
  const auto add_contender = [=](const std::string& name, Trial (*make)(const Grid&)) {
    add(workload, name, [=, expected = std::make_shared<double>()](benchmark::State& state) {
      const auto after_five = [](const Trial& trial) {
        for (int step = 0; step < 5; ++step) trial.work();
        return trial.result();
      };
      if (*expected == 0) *expected = after_five(by_list<T>(bed(n)));
      const Trial trial = make(bed(n));
      if (!check(state, std::abs(after_five(trial) / *expected - 1) < (sizeof(T) == 4 ? 1e-3 : 1e-9))) return;
      for ([[maybe_unused]] auto iteration : state) trial.work();
      state.SetItemsProcessed(state.iterations() * bed(n).active_count());
    })->Iterations(sized(n > 100 ? 10 : 200, 1));
  };
  add_contender("sporos", by_sporos<T, porous::step<T>>);
  add_contender("sporos stencil", by_sporos<T, step_by_stencil<T>>);
  add_contender("list", by_list<T>);
}

// The 7-point stencil and axpy in one layout, with the bytes that two views take for each cell.
template <class View>
void add_layout(const std::string& value, const std::string& layout, double porosity) {
  using T = typename View::value_type;
  for (const bool is_stencil : {true, false}) {
    const std::string workload = (is_stencil ? "stencil of " : "axpy of ") + value + " in " +
                                 std::to_string(std::lround(100 * porosity)) + " % pores";
    add(workload, "sporos " + layout, [=](benchmark::State& state) {
      const Grid& grid = bed(160, porosity);
      const size_t before = grid.memory_bytes();
      const View x("x", grid), y("y", grid);
      if constexpr (std::is_arithmetic_v<T>)
        sp::fill(x, 1);
      else
        sp::fill(x, T::all(1));
      sp::fill(y, T{});
      const auto policy = sp::ActivePolicy(grid).with(sp::stencil<sp::Star<1>>(x));
      const auto laplacian = [](Grid::Cell, sp::Stencil<View, sp::Star<1>> u) -> T {
        return 6 * u(0, 0, 0) - u(-1, 0, 0) - u(1, 0, 0) - u(0, -1, 0) - u(0, 1, 0) - u(0, 0, -1) - u(0, 0, 1);
      };
      for ([[maybe_unused]] auto iteration : state)
        is_stencil ? sp::transform(policy, y, laplacian) : sp::axpy(1, x, y);
      check(state, sp::sum(y) > 0 && sp::min_value(y) >= 0);
      state.counters["bytes_per_cell"] =
          static_cast<double>(grid.memory_bytes() - before) / 2 / static_cast<double>(grid.active_count());
      state.counters["fill"] = static_cast<double>(grid.active_count()) / static_cast<double>(512 * grid.block_count());
    });
  }
}

template <class T>
void add_layouts(const std::string& value) {
  for (const double porosity : {0.1, 0.35, 0.9}) {
    add_layout<sp::SparseView<T, Grid>>(value, "sparse", porosity);
    add_layout<sp::PackedView<T, Grid>>(value, "packed", porosity);
  }
}

}  // namespace
}  // namespace bench

void add_benchmarks() {
  for (const int n : {192, 60}) {
    bench::add_flow<double>("d3q19 " + std::to_string(n), n);
    bench::add_flow<float>("d3q19 float " + std::to_string(n), n);
  }
  bench::add_layouts<float>("4 bytes");
  bench::add_layouts<sporos::Vec<double, 3>>("24 bytes");
  bench::add_layouts<sporos::Vec<double, 9>>("72 bytes");
}
