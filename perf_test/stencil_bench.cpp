// The 7-point stencil on sparse volumes.
#include "flat.hpp"
#include "peers/peers.hpp"
#include "volumes.hpp"

namespace bench {

void by_parallel_for(const Volume& volume) { laplace(sp::ActivePolicy(volume.grid), volume); }

template <class... Traits>
void by_transform(const Volume& volume) {
  sp::transform(
      "laplace", sp::ActivePolicy<Grid, Traits...>(volume.grid).with(sp::stencil<sp::Star<1>>(volume.x)), volume.y,
      SPOROS_LAMBDA(Grid::Cell, Star u) { return laplacian(u); });
}

Trial trial_of(const Shape& shape, void (*work)(const Volume&)) {
  const Volume& volume = volume_of(shape);
  return {finished([&volume, work] { work(volume); }), [&volume] { return sum_of_squares(volume.y); }};
}

// The rows are the cells in scan order, so each tap's column only moves forward.
Matrix laplacian_matrix(const Points& cells) {
  constexpr Point taps[] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {0, 0, 0}, {0, 0, 1}, {0, 1, 0}, {1, 0, 0}};
  Matrix matrix{{0}, {}, {}};
  size_t columns[std::size(taps)] = {};
  for (const Point& cell : cells) {
    for (size_t t = 0; t < std::size(taps); ++t) {
      const Point tap{cell[0] + taps[t][0], cell[1] + taps[t][1], cell[2] + taps[t][2]};
      while (columns[t] + 1 < cells.size() && cells[columns[t]] < tap) ++columns[t];
      if (cells[columns[t]] != tap) continue;
      matrix.columns.push_back(static_cast<int>(columns[t]));
      matrix.weights.push_back(tap == cell ? -6 : 1);
    }
    matrix.starts.push_back(static_cast<int>(matrix.columns.size()));
  }
  return matrix;
}

void add_peers(const Workload& workload, const Shape& shape) {
  if constexpr (has_openvdb) {
    workload.add("openvdb accessor", [&] { return with_openvdb::laplace(shape); });
    workload.add("openvdb buffers", [&] { return with_openvdb::laplace_on_buffers(shape); });
  }
  if constexpr (has_nanovdb) workload.add("nanovdb accessor", [&] { return with_nanovdb::laplace(shape); });
  if constexpr (has_kokkos_kernels) {
    static const bool is_fair = with_kokkos::start(Space().concurrency());
    if (is_fair)
      workload.add("kokkos spmv", [&] { return with_kokkos::spmv(shape, laplacian_matrix(shape.points())); });
  }
#ifdef SPOROS_BENCH_NANOVDB_KERNEL
  workload.add("nanovdb", [&] { return laplace_by_nanovdb_kernel(shape); });
#endif
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const Shape& shape : all_shapes()) {
    const Workload workload{"stencil " + shape.name,
                            [&] { return Facts{volume_of(shape).sum_of_squares, shape.size(), 8 * shape.size()}; }};
    workload.add("sporos", [&] { return trial_of(shape, by_parallel_for); });
    workload.add("sporos transform", [&] { return trial_of(shape, by_transform<>); });
    workload.add("sporos whole rows", [&] { return trial_of(shape, by_transform<sp::WholeRows>); });
    add(workload.name, "flat copy",
        [&](benchmark::State& state) { flat_copy(state, cached<Volume>(shape).block_bytes()); });
    add_peers(workload, shape);
  }
}
