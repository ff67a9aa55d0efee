// axpy and dot on the active cells.
#include "flat.hpp"
#include "peers/peers.hpp"
#include "volumes.hpp"

namespace bench {

void axpy_by_algorithm(const Field& x, const Field& y) { sp::axpy(2, x, y); }

Trial axpy(const Shape& shape, void (*work)(const Field&, const Field&)) {
  const Volume& volume = volume_of(shape);
  return {finished([&volume, work] { work(volume.x, volume.y); }), [&volume] { return sp::sum(volume.y); }};
}

Trial dot(const Shape& shape) {
  const Volume& volume = volume_of(shape);
  sp::axpy(1, volume.x, volume.y);
  return trial_returning([&volume] { return sp::dot(volume.x, volume.y); });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const Shape& shape : all_shapes()) {
    const auto bytes = [&] { return cached<Volume>(shape).block_bytes(); };

    const Workload axpys{"axpy " + shape.name,
                         [&] { return Facts{2 * sum_of_values(shape.points()), shape.size(), 12 * shape.size()}; }};
    axpys.add("sporos", [&] { return axpy(shape, axpy_by_algorithm); });
    axpys.add("sporos parallel_for", [&] { return axpy(shape, axpy_by_parallel_for); });
    add(axpys.name, "flat loop", [=](benchmark::State& state) { flat_axpy(state, bytes()); });
    if constexpr (has_openvdb) axpys.add("openvdb", [&] { return with_openvdb::axpy(shape); });

    const Workload dots{"dot " + shape.name,
                        [&] { return Facts{sum_of_squares(volume_of(shape).x), shape.size(), 8 * shape.size()}; }};
    dots.add("sporos", [&] { return dot(shape); });
    add(dots.name, "flat loop", [=](benchmark::State& state) { flat_dot(state, bytes()); });
  }
}
