// Kokkos's spaces and traits in place of ours. Kokkos comes last here, after a using-directive for Sporos.
#include <sporos/sporos.hpp>
using namespace sporos;

#include "suite.hpp"

namespace test {
namespace {

using namespace Kokkos;

KOKKOS_SUITE(KokkosSpace);

#if KOKKOS_VERSION >= 50000
using Batch = Kokkos::Experimental::StaticBatchSize<4>;
#else
// As Kokkos 5 spells it.
struct Batch {
  using static_batch_size = Batch;
  static constexpr unsigned batch_size = 4;
};
#endif

SPACE_TEST(KokkosSpace, RunsEveryDensePolicyWithKokkosTraits) {
  using Range = sp::RangePolicy<Kokkos::LaunchBounds<128, 2>, Space, Batch, Kokkos::IndexType<short>>;
  static_assert(std::is_same_v<typename Range::tuning, sp::detail::Tuning<128, 2, 4>> &&
                std::is_same_v<typename Range::index_type, short>);
  EXPECT_STREQ(Range::execution_space::name(), Space::name());

  int sum = 0;
  const auto add = SPOROS_LAMBDA(int i, int& s) { s += i; };
  sp::parallel_reduce(Range(0, 101), add, sum);
  EXPECT_EQ(sum, 5050);
  sp::parallel_reduce(sp::RangePolicy(Space(), 0, 11), add, Kokkos::Sum<int>(sum));
  EXPECT_EQ(sum, 55);
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::parallel_reduce(Range(Space(), 0, 9).block_dim(256), add, sum); }));

  sp::parallel_reduce(
      sp::MDRangePolicy<Space, Kokkos::Rank<2>>(Space(), {0, 0}, {13, 17}),
      SPOROS_LAMBDA(int i, int j, int& s) { s += i + j * j; }, sum);
  EXPECT_EQ(sum, 20774);

  using Scratch = sp::View<int*, typename Space::scratch_memory_space, Kokkos::MemoryUnmanaged>;
  sp::parallel_reduce(
      sp::TeamPolicy(Space(), 5, 1).set_scratch_size(0, sp::PerTeam(Scratch::shmem_size(1))),
      SPOROS_LAMBDA(const typename sp::TeamPolicy<Space>::member_type& team, int& s) {
        const Scratch rank(team.team_scratch(0), 1);
        rank(0) = team.league_rank();
        s += rank(0);
      },
      sum);
  EXPECT_EQ(sum, 10);
}

SPACE_TEST(KokkosSpace, HoldsCopiesAndMirrorsViews) {
  const sp::View<int**, Kokkos::LayoutLeft, typename Space::memory_space> a("a", 3, 4);
  const sp::View<int**, typename Space::device_type> b("b", 3, 4);
  EXPECT_EQ(a.stride(1), 3U);
  sp::deep_copy(Space(), a, 7);
  sp::deep_copy(Space(), b, a);
  int corner = 0;
  sp::deep_copy(Space(), corner, sp::subview(b, 2, 3));
  Space().fence();
  EXPECT_EQ(corner, 7) << "Kokkos's fence waits for our work on its instance";

  EXPECT_EQ(create_mirror_view_and_copy(Kokkos::HostSpace(), b)(1, 2), 7);
  EXPECT_EQ(create_mirror_view_and_copy(Space(), b).data(), b.data());
  EXPECT_EQ(create_mirror_view(Space(), b).data(), b.data());
  EXPECT_NE(create_mirror(Space(), b).data(), b.data());
}

SPACE_TEST(KokkosSpace, HoldsAGridForTheAlgorithms) {
  using Grid = SparseGrid<Tree<P<>, B<4, 4>>, Space>;
  using Field = SparseView<double, Grid>;
  const Grid grid(Space(), "grid", {-8, -8}, {8, 8});
  EXPECT_TRUE(grid.space() == Ours<Space>(Space()));
  EXPECT_EQ(Grid(Space(), "extents", {5, 6}).domain().hi, Coord(5, 6));

  const Field x("x", grid), b("b", grid);
  parallel_activate(grid, 1, SPOROS_LAMBDA(int) { b(grid.activate(0, 0)) = 3; });
  dilate(grid, Star<1>{});
  EXPECT_EQ(active_coords(grid).size(), 5U);
  EXPECT_EQ(Numbering(grid).size(), 5);
  EXPECT_EQ(visits(ActivePolicy<Grid, Space, Kokkos::LaunchBounds<64>>(grid)).size(), 5U);

  solve_poisson(x, b);
  const auto mirror = create_mirror_view_and_copy(Kokkos::HostSpace(), x);
  EXPECT_NEAR(mirror(0, 0), 1, 1e-5);
  EXPECT_NEAR(mirror(0, 1), 0.25, 1e-5);

  const SparseView<double, SparseGrid<Tree<P<>, B<4, 4>>, Ours<Space>>> ours("ours", {"ours", {-4, -4}, {4, 4}});
  deep_copy(ours, create_mirror_view_and_copy(Space(), mirror));
  EXPECT_NEAR(sum(ours), 2, 1e-5);

  const Bins<Grid> bins("bins", grid);
  bins.assign(2, SPOROS_LAMBDA(int) { return Coord(5, 5); });
  EXPECT_EQ(grid.active_count(), 5 + 9);
}

#if defined(KOKKOS_ENABLE_OPENMP) && defined(SPOROS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40000
using KokkosOpenMP = WithKokkos<Kokkos::OpenMP>;

TEST_F(KokkosOpenMP, AnInstanceKeepsItsThreads) {
  EXPECT_EQ(sp::OpenMP(Kokkos::OpenMP()).concurrency(), Kokkos::OpenMP().concurrency());
  const SparseGrid<Tree<P<>, B<4, 4>>, Kokkos::OpenMP> grid(Kokkos::OpenMP(2), "grid", {1024, 1024});
  sp::activate(grid, grid.domain());
  int threads = 0;
  sp::parallel_reduce(
      ActivePolicy(grid), [](decltype(grid)::Cell, int& most) { most = std::max(most, omp_get_num_threads()); },
      sp::Max(threads));
  EXPECT_EQ(threads, 2);
}
#endif

#if defined(KOKKOS_ENABLE_CUDA) && defined(SPOROS_ENABLE_CUDA)
SPACE_TEST(KokkosSpace, AnInstanceKeepsItsStream) {
  EXPECT_EQ(sp::RangePolicy<Space>(0, 1).space().cuda_stream(), Space().cuda_stream());
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreate(&stream), cudaSuccess);
  EXPECT_EQ(sp::RangePolicy(Space(stream), 0, 1).space().cuda_stream(), stream);
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}
#endif

}  // namespace
}  // namespace test
