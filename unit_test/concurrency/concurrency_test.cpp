// Every place where host threads meet, on more threads than there are cores. ThreadSanitizer runs this too.
#include "support/grids.hpp"

#include <omp.h>

#include <numeric>
#include <thread>

namespace test {
namespace {

using Grid = GridOf<sp::OpenMP, sp::Hash<>, B<2, 2>, P<2, 2>, B<8, 8>>;
using Field = sp::SparseView<int, Grid>;

const int threads = static_cast<int>(std::min(std::thread::hardware_concurrency(), 60U)) + 4;

class Concurrency : public testing::Test {
  void SetUp() override { omp_set_num_threads(threads); }
};

// With a block_dim, not even a short loop runs on one thread.
auto interleaved(int count) { return sp::RangePolicy<sp::OpenMP>(0, count).block_dim(1); }

// Neighbouring indices share nodes at every level, and each cell has four.
Grid::Coord crowded(int i) { return {i / 4 % 40 * 3 - 60, i / 160 * 5 - 100}; }

TEST_F(Concurrency, ActivationMeetsReadsGrowthAndRecycledNodes) {
  constexpr int count = 16'000;
  const Grid grid("grid");
  const Field x("x", grid, 5), untouched("untouched", grid, 7);
  for (int round = 0; round < 3; ++round) {
    int wrong = 0;
    sp::parallel_reduce(
        interleaved(count),
        [=](int i, int& sum) {
          sp::atomic_add(&x(grid.activate(crowded(i))), 1);
          sum += untouched(crowded(count - i)) == 7 && untouched(grid.find(crowded(i + 9))) == 7 ? 0 : 1;
        },
        wrong);
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(to_vector(sp::pack(x)), std::vector(count / 4, 9));
    sp::deactivate_if(sp::ActivePolicy(grid).block_dim(1), [](Grid::Cell /*cell*/) { return true; });
    if (round == 1) grid.shrink_to_fit();
  }
}

// Past 16 MiB, one thread readies the pages ahead while the others take blocks.
TEST_F(Concurrency, ALargePoolGrowsAhead) {
  const Grid grid("grid");
  const sp::SparseView<sp::Vec<double, 32>, Grid> wide("wide", grid);
  sp::parallel_for(interleaved(1500), [=](int i) { wide(grid.activate(8 * i, 0))[0] += i; });
  for (int i = 0; i < 1500; ++i) ASSERT_EQ(wide(8 * i, 0)[0] + wide(8 * i, 1)[0], i);
}

TEST_F(Concurrency, TheApplicationsOwnParallelRegionMayActivate) {
  const Grid grid("grid", {-100, -100}, {100, 100});
  const Field x("x", grid);
#pragma omp parallel for schedule(dynamic)
  for (int i = 0; i < 4000; ++i) {
    sp::atomic_add(&x(grid.activate(crowded(i))), 1);
    if (i % 100 == 0) grid.activate(100, i);
  }
  EXPECT_TRUE(throws<sp::DomainError>([] { sp::fence(); }, {"'grid'", "did not launch"}));
  EXPECT_EQ(to_vector(sp::pack(x)), std::vector(1000, 4));
}

TEST_F(Concurrency, ThreadsThatAllRunOutOfBlocksThrowOnce) {
  const Grid grid("grid");
  grid.limit_blocks(50);
  const auto overfill = [=] { sp::parallel_for(interleaved(8000), [=](int i) { grid.activate(crowded(i)); }); };
  EXPECT_TRUE(throws<sp::CapacityError>(overfill));
  EXPECT_EQ(grid.block_count(), 50);
  grid.limit_blocks(1000);
  overfill();
  EXPECT_EQ(grid.active_count(), 2000);
}

TEST_F(Concurrency, AppendsShareCellsAndFreedChunks) {
  constexpr int count = 6000;
  const Grid grid("grid");
  const sp::CellList<int, Grid> ids("ids", grid);
  std::vector<int> expected(count);
  std::iota(expected.begin(), expected.end(), 0);
  for (int round = 0; round < 3; ++round) {
    sp::parallel_for(interleaved(count), [=](int i) { ids.append(grid.activate(i / 60, 0), i); });
    std::vector<int> items;
    for (const auto& c : visits(grid)) {
      for (int64_t n = 0; n < ids.size(grid.find(c)); ++n) items.push_back(ids(grid.find(c), n));
    }
    EXPECT_EQ(sorted(items), expected);
    remove(grid, grid.domain());
  }
}

// Scatters, sweeps a stencil and changes the topology, and returns a sum that depends on all of it.
double simulate() {
  using Real = sp::SparseView<float, Grid>;
  constexpr int count = 20'000;
  const Grid grid("grid");
  const Real mass("mass", grid), smooth("smooth", grid);
  const sp::View<Grid::Coord*> homes("homes", count);
  sp::parallel_for(interleaved(count),
                   [=](int p) { homes(p) = {mark(sp::Coord(p)) % 200, mark(sp::Coord(-p)) % 200}; });
  const sp::Bins<Grid> bins("bins", grid);
  bins.assign(count, [=](int p) { return homes(p); });
  bins.reorder(homes);
  sp::scatter("scatter", sp::BinPolicy(bins).block_dim(1), mass, [](int p, sp::Tile<Real, sp::Cube<1>> tile) {
    tile(-1, 1) += 1.0f / static_cast<float>(p + 1);
    tile(1, 0) += 1;
  });
  struct Grain {
    sp::Vec<float, 2> x;
  };
  const sp::Particles<Grain, Grid> grains("grains", grid, 1);
  grains.append(count, [=](int p) { return Grain{{homes(p)[0] + 20, homes(p)[1] + 20}}; });
  sp::from_grid<sp::Linear>("drift", grains, mass, [](Grain& grain, float u) { grain.x[0] += sp::min(u, 9.0f); });
  sp::to_grid<sp::Quadratic>("deposit", grains, mass, [](const Grain& grain) { return grain.x[1]; });
  sp::dilate(grid, sp::Star<1>{});
  sp::parallel_for(sp::ActivePolicy(grid).block_dim(1).with(sp::stencil<sp::Star<1>>(mass)),
                   [=](Grid::Cell c, sp::Stencil<Real, sp::Star<1>> u) { smooth(c) = u(-1, 0) + u(0, 1); });
  sp::erode(grid, sp::Cube<1>{});
  return sp::dot(mass, smooth);
}

TEST_F(Concurrency, ResultsAreTheSameAtAnyThreadCountAndGridsAreIndependent) {
  const double expected = simulate();
  EXPECT_GT(expected, 0);
  std::vector<double> results(3);
  std::vector<std::thread> drivers;
  for (int n = 0; n < 3; ++n) {
    drivers.emplace_back([&results, n] {
      omp_set_num_threads(n + 1);
      results[n] = simulate();
    });
  }
  for (std::thread& driver : drivers) driver.join();
  EXPECT_EQ(results, std::vector(3, expected));
}

TEST_F(Concurrency, ScansAndExceptionsJoinAllThreads) {
  constexpr int count = 10'000;
  const sp::View<int*> before("before", count);
  sp::parallel_scan(interleaved(count), [=](int i, int& sum, bool is_final) {
    if (is_final) before(i) = sum;
    sum += 2;
  });
  EXPECT_EQ(before(count - 1), 2 * count - 2);
  const auto throw_everywhere = [](int /*i*/) { throw std::out_of_range("mine"); };
  EXPECT_TRUE(throws<std::out_of_range>([&] { sp::parallel_for(interleaved(count), throw_everywhere); }, {"mine"}));
}

TEST_F(Concurrency, AnyThreadMayCopyAHandleOrDropTheLast) {
  std::vector<std::thread> holders;
  {
    const Field x("x", Grid("grid"), 3);
    for (int n = 0; n < threads; ++n) {
      holders.emplace_back([x] {
        for (int i = 0; i < 100; ++i) EXPECT_EQ(Field(x)(i, i), 3);
      });
    }
  }
  for (std::thread& holder : holders) holder.join();
}

}  // namespace
}  // namespace test
