// Reading and activating cells from a list of coordinates, on the host.
#include "peers/peers.hpp"
#include "volumes.hpp"

#include <optional>

namespace bench {

// An accessor serves one thread, so the kernels that use one take the points in runs.
struct Runs {
  static constexpr size_t length = 4096;
  std::span<const Point> points;

  size_t size() const { return (points.size() + length - 1) / length; }
  std::span<const Point> operator[](size_t n) const {
    return points.subspan(n * length, std::min(length, points.size() - n * length));
  }
};

double sum_at(const Field& x, std::span<const Point> points) {
  double total = 0;
  const auto add = [=](int64_t n, double& sum) { sum += x(points[n][0], points[n][1], points[n][2]); };
  sp::parallel_reduce("read", points.size(), add, total);
  return total;
}

double sum_by_accessors(const Field& x, std::span<const Point> points) {
  double total = 0;
  const auto add = [x, grid = x.grid(), runs = Runs{points}](int64_t n, double& sum) {
    const auto accessor = grid.accessor();
    for (const auto& [i, j, k] : runs[n]) sum += accessor.get(x, {i, j, k});
  };
  sp::parallel_reduce("read", Runs{points}.size(), add, total);
  return total;
}

void set_by_accessors(const Field& x, const Points& points) {
  sp::parallel_activate("set", x.grid(), Runs{points}.size(), [x, grid = x.grid(), runs = Runs{points}](int64_t n) {
    const auto accessor = grid.accessor();
    for (const auto& [i, j, k] : runs[n]) x(accessor.activate(i, j, k)) = value_at(i, j, k);
  });
}

Trial read(const Shape& shape, Order order, Lookup lookup) {
  const auto sum = lookup == Lookup::accessor ? sum_by_accessors : sum_at;
  return trial_returning([sum, x = volume_of(shape).x, points = shape.queries(order)] { return sum(x, points); });
}

// One call for the whole list, and then a loop for the values.
void set_by_list(const Field& x, const Points& points) {
  static_assert(sizeof(Point) == sizeof(Grid::Coord));
  const auto* coords = reinterpret_cast<const Grid::Coord*>(points.data());
  sp::activate(x.grid(), sp::View<const Grid::Coord*, Space>(coords, points.size()));
  sp::transform(sp::ActivePolicy(x.grid()), x, [](Grid::Cell c) {
    const auto [i, j, k] = c.coord();
    return value_at(i, j, k);
  });
}

// The time includes making a fresh grid, and the lists that the first loop would pay for.
Trial activate(const Shape& shape, Order order, Memory memory, void (*set)(const Field&, const Points&)) {
  const auto x = std::make_shared<std::optional<Field>>();
  const auto work = [x, set, &points = shape.points(order)] {
    if (!*x) x->emplace("x", empty_grid());
    set(**x, points);
    benchmark::DoNotOptimize((*x)->grid().active_count());
  };
  const auto prepare = [x, memory] { memory == Memory::reused && *x ? (*x)->grid().clear() : x->reset(); };
  return {work, [x] { return sp::sum(**x); }, prepare};
}

std::string name_of(const std::string& verb, const Shape& shape, Order order) {
  return verb + (order == Order::scan ? " scan " : " shuffled ") + shape.name;
}

Facts facts_of(std::span<const Point> points) {
  return {sum_of_values(points), std::ssize(points), std::ssize(points) * int64_t{sizeof(Point) + sizeof(float)}};
}

void add_reads(const Shape& shape, Order order) {
  const Workload workload{name_of("read", shape, order), [=, &shape] { return facts_of(shape.queries(order)); }};
  for (const Lookup lookup : {Lookup::from_root, Lookup::accessor}) {
    const std::string how = lookup == Lookup::accessor ? " accessor" : "";
    const auto add_reader = [&](const char* name, auto* reader) {
      workload.add(name + how, [=, &shape] { return reader(shape, order, lookup); });
    };
    add_reader("sporos", read);
    if constexpr (has_nanovdb) add_reader("nanovdb", with_nanovdb::read);
    if constexpr (has_openvdb) add_reader("openvdb", with_openvdb::read);
  }
}

void add_activation(const Shape& shape, Order order, Memory memory) {
  const Workload workload{name_of(memory == Memory::fresh ? "activate" : "reactivate", shape, order),
                          [&] { return facts_of(shape.points()); }};
  workload.add("sporos", [=, &shape] { return activate(shape, order, memory, set_cells); });
  workload.add("sporos list", [=, &shape] { return activate(shape, order, memory, set_by_list); });
  if (order == Order::scan)
    workload.add("sporos accessor", [=, &shape] { return activate(shape, order, memory, set_by_accessors); });
  if constexpr (has_openvdb)
    workload.add("openvdb", [=, &shape] { return with_openvdb::activate(shape, order, memory); });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const Shape& shape : all_shapes()) {
    for (const Order order : {Order::scan, Order::shuffled}) {
      add_reads(shape, order);
      add_activation(shape, order, Memory::fresh);
    }
    add_activation(shape, Order::scan, Memory::reused);
  }
}
