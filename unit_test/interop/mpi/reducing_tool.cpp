// A Kokkos Tools library whose report sums over the ranks.
#include <mpi.h>

#include <cstdint>
#include <cstdio>
#include <cstring>

namespace {
int kernels = 0;
}

extern "C" {
void kokkosp_begin_parallel_for(const char* label, uint32_t /*device*/, uint64_t* /*id*/) {
  if (std::strcmp(label, "counted") == 0) ++kernels;
}
void kokkosp_finalize_library() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Allreduce(MPI_IN_PLACE, &kernels, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) std::printf("%d kernels on all ranks\n", kernels);
}
}
