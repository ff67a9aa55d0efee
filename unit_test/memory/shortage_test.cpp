// Fails each allocation of an operation in turn. That must throw or do no harm, leak nothing, and lose no earlier data.
#include "allocations.hpp"
#include "support/grids.hpp"

#include <functional>
#include <ranges>

namespace test {
namespace {

using Grid = GridOf<MainSpace, sp::Hash<>, P<2, 2>, B<32, 32>>;
using Field = sp::SparseView<int, Grid>;
using Ints = std::vector<int>;

// The domain keeps a device's headroom small, which is set up anew for each failure.
Grid small_grid(const char* label) { return {label, {-32, -32}, {448, 96}}; }

// Every third cell has a block to itself.
Coords<Grid> row(int count, int j) {
  Coords<Grid> cells;
  for (int i = 0; i < count; ++i) cells.emplace_back(11 * i, j);
  return cells;
}

struct Scene {
  const Coords<Grid> cells = row(10, 0);
  const Coords<Grid> doomed = row(20, 40);
  const Grid grid = small_grid("grid");
  const Field kept{"kept", grid, -1};
  const Field x{"x", grid};

  Scene() {
    write_marks(kept, cells);
    write_marks(x, doomed);
  }
};

// It can be repeated, and returns something that shows its effect.
using Operation = std::function<Ints(const Scene&)>;
// What must hold after it has thrown CapacityError, and before it is repeated.
using Promise = std::function<bool(const Scene&)>;

struct Trial {
  Shortage kind;
  int n;
  bool had_shortage = false;
  bool threw = false;

  void run(const Operation& operation, const Promise& promise, const Ints& expected) {
    const Scene scene;
    Ints result;
    bool was_refused = false;
    start_shortage(kind, n);
    try {
      result = operation(scene);
      sp::fence();
    } catch (const sp::CapacityError&) {
      threw = was_refused = true;
    } catch (const std::bad_alloc&) {
      threw = true;
    }
    had_shortage = end_shortage();
    ASSERT_TRUE(was_refused == threw || kind == Shortage::heap) << "std::bad_alloc, instead of CapacityError";
    ASSERT_TRUE(!was_refused || promise(scene));
    Ints marks;
    for (const auto& c : scene.cells) marks.push_back(mark(c));
    ASSERT_EQ(read(scene.kept, scene.cells), marks);
    ASSERT_EQ(threw ? operation(scene) : result, expected);
    ASSERT_EQ(std::ssize(visits(scene.grid)), scene.grid.active_count());
  }
};

void fail_each_allocation(const Operation& operation, const Promise& promise = [](const Scene&) { return true; }) {
  const Ints expected = operation(Scene());
  const size_t before = held_bytes();
  for (const Shortage kind : {Shortage::once, Shortage::lasting, Shortage::heap}) {
    if (kind == Shortage::heap && !sp::HostExecutionSpace<MainSpace>) continue;  // The stand-in itself uses the heap.
    int errors = 0;
    for (int n = 1;; ++n) {
      SCOPED_TRACE("shortage " + std::to_string(static_cast<int>(kind)) + " at allocation " + std::to_string(n));
      Trial trial{kind, n};
      ASSERT_NO_FATAL_FAILURE(trial.run(operation, promise, expected));
      ASSERT_EQ(held_bytes(), before);
      ASSERT_TRUE(trial.had_shortage || !trial.threw);
      if (!trial.had_shortage) break;
      errors += trial.threw ? 1 : 0;
    }
    EXPECT_GT(errors, 0);
  }
}

Ints contents(const Field& view) { return to_vector(sp::pack(view)); }

TEST(Shortages, InMakingGridsAndViews) {
  fail_each_allocation([](const Scene& scene) {
    const Field other("a label that is too long for a short string", small_grid("another grid with a long label"), 3);
    return Ints{read(other, {{0, 0}})[0], read(Field("later", scene.grid, 4), {{0, 0}})[0]};
  });
}

TEST(Shortages, InActivationAndListGeneration) {
  fail_each_allocation([](const Scene& scene) {
    write_marks(scene.x, row(40, -20));
    return contents(scene.x);
  });
}

TEST(Shortages, InReservingRemovingAndShrinking) {
  fail_each_allocation([](const Scene& scene) {
    scene.grid.reserve(50);
    remove(scene.grid, {{0, 40}, {150, 41}});
    scene.grid.shrink_to_fit();
    return contents(scene.x);
  });
}

TEST(Shortages, InCellLists) {
  fail_each_allocation([](const Scene& scene) {
    const Grid grid = scene.grid;
    const sp::CellList<int, Grid> ids("ids", grid);
    sp::parallel_for(range(grid, 600), [=](int i) { ids.append(grid.find(11 * (i % 10), 0), i); });
    int total = 0;
    sp::parallel_reduce(
        sp::ActivePolicy(grid),
        [=](Grid::Cell c, int& sum) {
          for (int64_t n = 0; n < ids.size(c); ++n) sum += ids(c, n);
        },
        total);
    return Ints{total};
  });
}

TEST(Shortages, LoseNoParticle) {
  struct Mark {
    sp::Vec<float, 2> x;
    int id;
  };
  fail_each_allocation([](const Scene& scene) {
    const sp::Particles<Mark, Grid> marks("marks", scene.grid, 1);
    marks.append(100, [](int i) { return Mark{{i, 70}, i}; });
    const auto whole = [&] {
      Ints ids;
      for (const Mark& own : to_vector(sp::pack(marks))) ids.push_back(own.id);
      return sorted(ids);
    };
    try {
      sp::parallel_for(sp::ParticlePolicy(marks), [](Mark& own) { own.x[0] *= 3; });
      sp::to_grid<sp::Linear>("ids", marks, sp::maximum(scene.x), [](const Mark& own) { return own.id; });
    } catch (const std::exception&) {
      const bool had_shortage = end_shortage();
      const Ints ids = whole();
      EXPECT_TRUE(had_shortage && std::ranges::equal(ids, std::views::iota(0, 100)));
      throw;
    }
    return contents(scene.x);
  });
}

TEST(Shortages, InASparseCopyLeaveItsTargetAsItWas) {
  fail_each_allocation(
      [](const Scene& scene) {
        const Field source("source", small_grid("source"));
        write_marks(source, row(20, 70));
        sp::deep_copy(scene.x, source);
        return Ints{read(scene.x, scene.doomed)[0], read(scene.x, {{11, 70}})[0]};
      },
      [](const Scene& scene) {
        const bool is_copied = read(scene.x, {{11, 70}})[0] == mark(sp::Coord(11, 70));
        return read(scene.x, scene.doomed)[0] == (is_copied ? 0 : mark(scene.doomed[0]));
      });
}

TEST(Shortages, InMorphologyAndNumbering) {
  fail_each_allocation([](const Scene& scene) {
    const Grid copy = small_grid("copy");
    sp::activate(copy, scene.grid);
    sp::dilate(copy, sp::Cube<1>{});
    sp::erode(copy, sp::Cube<1>{});
    return Ints{static_cast<int>(sp::Numbering(copy).size())};
  });
}

TEST(Shortages, InParticleTransfers) {
  fail_each_allocation([](const Scene& scene) {
    const auto homes = to_view<MainSpace>(row(12, 64));
    const sp::Bins<Grid> bins("bins", scene.grid);
    bins.assign(12, [=](int p) { return homes(p); });
    bins.reorder(homes);
    const Field mass("mass", scene.grid);
    sp::scatter("scatter", bins, mass, [](int p, sp::Tile<Field, sp::Cube<1>> tile) { tile(0, -1) += p; });
    return contents(mass);
  });
}

// No two rounds use the same coordinates. Clearing starts late, so that it cannot hide what removal leaks.
TEST(Soak, ActivationRemovalAndClearingKeepMemoryFlat) {
#if defined(SPOROS_STAND_IN)
  constexpr int rounds = 40;
#elif defined(SPOROS_TEST_SANITIZER)
  constexpr int rounds = 2000;
#else
  constexpr int rounds = 100'000;
#endif
  const Grid grid("grid");
  const Field x("x", grid, -1);
  const sp::CellList<int, Grid> ids("ids", grid);
  std::pair<size_t, size_t> settled;
  for (int round = 0; round < rounds; ++round) {
    sp::parallel_for(range(grid, 4), [=](int i) {
      const Grid::Cell cell = grid.activate(1000 * round, 1000 * i);
      x(cell) = round;
      ids.append(cell, i);
    });
    sp::deactivate_if(sp::ActivePolicy(grid), [=](Grid::Cell c) { return x(c) < round; });
    ASSERT_EQ(grid.active_count(), 4);
    if (round > rounds / 2 && round % 3 == 0) grid.clear();
    const std::pair memory(grid.memory_bytes(), held_bytes());
    if (round <= 10) settled = memory;
    ASSERT_EQ(memory, settled) << round;
  }
}

}  // namespace
}  // namespace test
