// What a step costs when there are few cells, or when the topology does not last.
#include "volumes.hpp"

namespace bench {

struct Scene {
  const Points& points;
  Grid grid = empty_grid();
  Field x{"x", grid};
  Field y{"y", grid};

  void refill() const {
    grid.clear();
    set_cells(x, points);
  }
  void loop() const { axpy_by_parallel_for(x, y); }
};

void add_scene(const std::string& verb, const Shape& shape, Trial (*make)(const Scene&)) {
  const auto facts = [&] { return Facts{2 * sum_of_values(shape.points()), shape.size()}; };
  Workload{verb + " " + shape.name, facts}.add("sporos", [&shape, make] {
    const Scene scene{shape.points()};
    scene.refill();
    Trial trial = make(scene);
    trial.result = [scene] { return sp::sum(scene.y); };
    return trial;
  });
}

Trial cycle(const Scene& scene) {
  const auto work = [scene] {
    scene.refill();
    scene.loop();
  };
  return {.work = work};
}

Trial loop_unchanged(const Scene& scene) {
  return {.work = [scene] { scene.loop(); }};
}

// The loop has to make the lists.
Trial loop_changed(const Scene& scene) {
  return {.work = [scene] { scene.loop(); }, .prepare = [scene] { scene.refill(); }};
}

// A ball of cells that moves one cell on at each step, and back at the next.
template <class Root>
void add_front(const std::string& contender, int half_side, int peak_side) {
  using Front = sp::SparseGrid<sp::Tree<Root, sp::Bitmasked<8, 8, 8>>, Space>;
  add("small front", contender, [=](benchmark::State& state) {
    const Front grid("front", Front::Coord::all(-half_side), Front::Coord::all(half_side));
    const sp::SparseView<float, Front> x("x", grid);
    sp::activate(grid, {Front::Coord::all(-peak_side / 2), Front::Coord::all(peak_side / 2)});
    int centre = 0;
    const auto is_outside = [&centre](typename Front::Cell c) {
      const auto [i, j, k] = c.coord();
      return (i - centre) * (i - centre) + j * j + k * k > 36;
    };
    const auto step = [&] {
      sp::dilate(grid, sp::Star<1>{});
      centre = 1 - centre;
      sp::deactivate_if(sp::ActivePolicy(grid), is_outside);
      sp::fill(x, 1);
    };
    step();
    run(state, step, [&] { return sp::sum(x) == 925; });
  });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  add_front<sp::Pointer<>>("sporos", 16, 16);
  add_front<sp::Pointer<>>("sporos in a large domain", sized(2048, 512), 16);
  add_front<sp::Pointer<>>("sporos after a peak", 256, sized(384, 64));
  add_front<sp::Hash<>>("sporos hashed", 16, 16);
  add_front<sp::Hash<>>("sporos hashed after a peak", 256, sized(384, 64));
  add_scene("cycle", shells()[2], cycle);
  for (const Shape& shape : thousands()) {
    add_scene("cycle", shape, cycle);
    add_scene("loop unchanged", shape, loop_unchanged);
    add_scene("loop changed", shape, loop_changed);
  }
}
