// Grids beside streams that do not wait for each other. The stand-in runs only the work that a wait forces.
#include <sporos/sporos.hpp>

#include "launch.hpp"

namespace {

using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Bitmasked<4, 4>>, sp::Cuda>;
using Field = sp::SparseView<float, Grid>;

// Made before the library's kernels are known, since this file is linked first.
const sp::View<sp::Vec<short, 3>*, sp::Cuda> early_view = [] {
  const sp::View<sp::Vec<short, 3>*, sp::Cuda> view("early", 11);
  sp::deep_copy(view, sp::Vec<short, 3>{1, 2, 3});
  return view;
}();
const Field early_field("early", Grid("early", {8, 8}), 7);
const std::int64_t early_launches = stand_in::launches();

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

TEST(Streams, NamespaceScopeNeedsNoKernel) {
  EXPECT_EQ(early_launches, 0);
  EXPECT_EQ(test::to_vector(early_view), (std::vector(11, sp::Vec<short, 3>{1, 2, 3})));
  sp::activate(early_field.grid(), {{0, 0}, {2, 3}});
  EXPECT_EQ(sp::sum(early_field), 42);
}

// The first part has a stream that Sporos never sees, the second the first use of another instance.
TEST(Streams, AKernelComesAfterAGridsUpkeep) {
  const Grid grid("grid", {8, 8});
  const Field x("x", grid);
  auto* const stream = new_stream();
  for (int pass = 0; pass < 3; ++pass) {
    sp::activate(grid, {{0, 0}, {8, 8}});
    sp::fill(x, 1);
    const auto activate = [=](int /*i*/ = 0) { x(grid.activate(5, 5)) += 2; };
    grid.clear();
    if (pass == 0) {
      test::launch(1, 1, activate, 0, stream);
    } else {
      sp::parallel_for(sp::RangePolicy(sp::Cuda(stream), 0, 1), activate);
    }
    cudaStreamSynchronize(stream);
    EXPECT_EQ(grid.active_count(), 1) << pass;
    EXPECT_EQ(sp::sum(x), 2) << pass;
  }
}

TEST(Streams, ClearComesAfterAKernelOfAnotherInstance) {
  const Grid grid("grid", {8, 8});
  const Field x("x", grid);
  const sp::View<float, sp::Cuda> seen("seen");
  sp::activate(grid, {{0, 0}, {8, 8}});
  sp::fill(x, 3);
  sp::fence();
  sp::parallel_for(sp::RangePolicy(sp::Cuda(new_stream()), 0, 1), [=](int) { seen() = x(1, 1); });
  grid.clear();
  EXPECT_EQ(grid.active_count(), 0);
  sp::fence();
  EXPECT_EQ(sp::create_mirror_view_and_copy(seen)(), 3);
}

TEST(Streams, AGridOnABorrowedStreamDoesAWholeJob) {
  using Vec2 = sp::Vec<float, 2>;
  struct Grain {
    Vec2 x;
    float read;
  };
  const Grid grid(sp::Cuda(new_stream()), "grid", {32, 32});
  const Field mass("mass", grid), x("x", grid);
  const sp::Particles<Grain, Grid> grains("grains", grid, 1);
  grains.append(40, [](int i) { return Grain{{4 + i % 8, 4 + i / 8}, 0}; });
  for (int step = 0; step < 3; ++step) {
    grid.clear();
    sp::to_grid<sp::Linear>("to grid", grains, mass, [](const Grain&) { return 0.5f; });
    sp::from_grid<sp::Linear>("from grid", grains, mass, [](Grain& g, float m) { g = {g.x + Vec2{3, 0}, m}; });
    EXPECT_EQ(sp::sum(mass), 20);
    EXPECT_EQ(grid.bounding_box().lo[0], 4 + 3 * step);
  }
  for (const Grain& grain : test::to_vector(sp::pack(grains))) EXPECT_EQ(grain.read, 0.5f);

  const sp::Poisson<float, Grid> poisson(grid);
  EXPECT_GT(poisson.solve(x, mass, {.tolerance = 1e-5}).iterations, 2);
  const Field product("product", grid);
  poisson.apply(product, x);
  sp::axpy(-1, mass, product);
  EXPECT_LT(sp::norm_inf(product), 1e-4);
}

}  // namespace
