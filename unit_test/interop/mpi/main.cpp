// Runs the tests on every rank, and then those of MPI's own beginning and end.
#include <sporos/mpi/distributed_grid.hpp>

#include "support/spaces.hpp"

using Grid = sp::DistributedGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<4, 4>>>;

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
#ifdef SPOROS_ENABLE_CUDA
  if (!sp::Cuda::is_available()) return std::puts("Cuda needs an NVIDIA GPU") < 0 ? 1 : 0;
#endif
  const auto make_grid = [] { return Grid(MPI_COMM_WORLD, "grid"); };
  EXPECT_TRUE(test::throws<sp::Error>(make_grid, {"MPI_Init"}));

  int level = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  const int result = RUN_ALL_TESTS();

  // Rank 0 finalises while it has a grid, which the others go on using. Then they try to make another.
  const Grid survivor = make_grid();
  const sp::SparseView<float, Grid> view("view", survivor);
  const auto count = [&] { return survivor.active_count(); };
  if (survivor.comm_rank() != 0) {
    EXPECT_TRUE(test::throws<sp::Error>(count, {"rank 0 has left", "MPI_Finalize"}));
    EXPECT_TRUE(test::throws<sp::Error>(make_grid, {"rank 0 has called MPI_Finalize"}));
  }
  MPI_Finalize();

  EXPECT_TRUE(test::throws<sp::Error>(count, {"after MPI_Finalize"}));
  EXPECT_TRUE(test::throws<sp::Error>(make_grid, {"MPI_Finalize"}));
  EXPECT_EQ(survivor.owned_count(), 0);
  return result != 0 || testing::UnitTest::GetInstance()->Failed() ? 1 : 0;
}
