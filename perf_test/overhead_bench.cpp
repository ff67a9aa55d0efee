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

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  add_scene("cycle", shells()[2], cycle);
  for (const Shape& shape : thousands()) {
    add_scene("cycle", shape, cycle);
    add_scene("loop unchanged", shape, loop_unchanged);
    add_scene("loop changed", shape, loop_changed);
  }
}
