// Packing, copying and sampling the sparse volumes.
#include "volumes.hpp"

namespace bench {

using Values = sp::View<float*, Space>;

template <class Body>
void add_on_volume(const std::string& operation, const std::string& contender, const Shape& shell, const Body& body) {
  add(operation + " " + shell.name, contender, [&shell, body](benchmark::State& state) {
    const Volume& volume = volume_of(shell);
    body(state, volume);
    state.SetItemsProcessed(state.iterations() * volume.grid.active_count());
  });
}

// Whether the view has value_at on each of the volume's cells.
template <class View>
bool has_the_values(const View& view, const Volume& volume) {
  int64_t wrong = 0;
  sp::parallel_reduce(
      sp::ActivePolicy(volume.grid),
      SPOROS_LAMBDA(Grid::Cell c, int64_t& count) {
        const auto [i, j, k] = c.coord();
        count += view(i, j, k) == value_at(i, j, k) ? 0 : 1;
      },
      wrong);
  return wrong == 0;
}

bool unpacks_to_the_values(const Values& packed, const Volume& volume) {
  sp::unpack(volume.y, packed);
  return has_the_values(volume.y, volume);
}

void pack(benchmark::State& state, const Volume& volume) {
  const Values packed("packed", volume.grid.active_count());
  run(state, [&] { sp::pack(packed, volume.x); }, [&] { return unpacks_to_the_values(packed, volume); });
}

// What a user could write instead.
void pack_by_scan(benchmark::State& state, const Volume& volume) {
  const Values packed("packed", volume.grid.active_count());
  const Field x = volume.x;
  const auto write = SPOROS_LAMBDA(Grid::Cell c, int64_t& row, bool is_final) {
    if (is_final) packed(row) = x(c);
    ++row;
  };
  run(
      state, [&] { sp::parallel_scan(sp::ActivePolicy(volume.grid), write); },
      [&] { return unpacks_to_the_values(packed, volume); });
}

void unpack(benchmark::State& state, const Volume& volume) {
  const Values packed = sp::pack(volume.x);
  run(state, [&] { sp::unpack(volume.y, packed); }, [&] { return has_the_values(volume.y, volume); });
}

void number(benchmark::State& state, const Volume& volume) {
  sp::Numbering<Grid> numbering;
  run(
      state, [&] { numbering = sp::Numbering(volume.grid); },
      [&] { return numbering.size() == volume.grid.active_count(); });
}

template <class Target, bool ByCell>
void copy(benchmark::State& state, const Volume& volume) {
  const Target grid("target", volume.grid.domain().lo, volume.grid.domain().hi);
  const sp::SparseView<float, Target> to("to", grid);
  const Field from = volume.x;
  const auto copy_cell = SPOROS_LAMBDA(Grid::Cell c) { to(grid.activate(c.coord())) = from(c); };
  const auto work = [&] {
    grid.clear();
    ByCell ? sp::parallel_activate(grid, sp::ActivePolicy(volume.grid), copy_cell) : sp::deep_copy(to, from);
  };
  run(state, work, [&] { return has_the_values(to, volume); });
}

// A sample halfway between each cell and its seven higher neighbours, which is their mean.
template <bool ByReads>
void sample(benchmark::State& state, const Volume& volume) {
  const Grid grid = volume.grid;
  const Field x = volume.x;
  const Field y = volume.y;
  const auto by_reads = SPOROS_LAMBDA(Grid::Cell c) {
    float sum = 0;
    for (int n = 0; n < 8; ++n) sum += x(c.coord() + Grid::Coord(n / 4, n / 2 % 2, n % 2));
    y(c) = sum / 8;
  };
  const auto by_sampling = SPOROS_LAMBDA(Grid::Cell c) {
    const auto [i, j, k] = c.coord();
    y(c) = sp::sample_linear(grid.accessor(), x, sp::Vec<float, 3>(i + 0.5, j + 0.5, k + 0.5));
  };
  const sp::ActivePolicy policy(grid);
  sp::parallel_for(policy, by_reads);
  const double expected = sum_of_squares(y);
  sp::fill(y, 0);
  run(
      state, [&] { ByReads ? sp::parallel_for(policy, by_reads) : sp::parallel_for(policy, by_sampling); },
      [&] { return sum_of_squares(y) == expected; });
}

// Rays from the centre, each of which crosses the shell's thickness.
void trace(benchmark::State& state, const Shape& shape) {
  const int side = sized(256, 8);
  const sp::RayTracer tracer(volume_of(shape).grid);
  const Shell shell = shape.shell;
  const sp::View<int*, Space> is_right("is_right", side * side);
  const auto measure = SPOROS_LAMBDA(int n) {
    const sp::Vec<float, 3> towards(n / side - side / 2, n % side - side / 2, side / 2);
    float length = 0;
    tracer.trace(sp::Ray<float, 3>{{0, 0, 0}, towards / sqrtf(dot(towards, towards))},
                 [&](Grid::Cell, float enter, float exit) { length += exit - enter; });
    is_right(n) = fabsf(length - static_cast<float>(shell.outer - shell.inner)) < 2;
  };
  run(
      state, [&] { sp::parallel_for(sp::RangePolicy<Space>(0, side * side), measure); },
      [&] { return all_equal(is_right, 1); });
  state.SetItemsProcessed(state.iterations() * side * side);
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  using Other = sp::SparseGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<4, 4, 16>>, Space>;
  for (const Shape& shell : shells()) {
    add_on_volume("pack", "sporos", shell, pack);
    add_on_volume("pack", "user scan", shell, pack_by_scan);
    add_on_volume("unpack", "sporos", shell, unpack);
    add_on_volume("numbering", "sporos", shell, number);
    add_on_volume("copy", "sporos", shell, copy<Grid, false>);
    add_on_volume("copy", "by cell", shell, copy<Grid, true>);
    add_on_volume("copy to other tree", "sporos", shell, copy<Other, false>);
    add_on_volume("copy to other tree", "by cell", shell, copy<Other, true>);
    add_on_volume("sample", "sporos", shell, sample<false>);
    add_on_volume("sample", "eight reads", shell, sample<true>);
    add("rays " + shell.name, "sporos", [&](benchmark::State& state) { trace(state, shell); });
  }
}
