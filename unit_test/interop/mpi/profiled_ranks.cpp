// A program for a tool that uses MPI to report on. Each rank launches two kernels before MPI_Finalize.
#include <sporos/mpi/distributed_grid.hpp>

namespace sp = sporos;

void launch() {
  sp::parallel_for("counted", sp::RangePolicy<sp::Serial>(0, 1), [](int /*i*/) {});
}

// Nothing of the mpi component runs, and the tool starts before MPI does.
void use_own_mpi() {
  launch();
  MPI_Init(nullptr, nullptr);
  launch();
  MPI_Finalize();
  launch();
}

// Rank 0 finalises while the others wait for it in a collective call.
void use_grid() {
  MPI_Init(nullptr, nullptr);
  const sp::DistributedGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<4, 4>>, sp::Serial> grid(MPI_COMM_WORLD, "grid");
  launch();
  try {
    if (grid.comm_rank() == 0) launch();
    if (grid.comm_rank() != 0) grid.together([] {});
  } catch (const sp::Error&) {
    launch();
  }
  MPI_Finalize();
}

int main(int argc, char** argv) {
  if (argc > 1 && std::string_view(argv[1]) == "grid") {
    use_grid();
  } else {
    use_own_mpi();
  }
}
