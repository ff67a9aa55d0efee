// Learning of MPI_Finalize in an application that has MPI, although this library is built without it.
#pragma once

namespace sporos::detail {

// Has MPI_Finalize call `ending` first, while all of MPI still works. Returns false if it is too early to arrange that,
// or the wrong thread, so that the caller should try again. Open MPI and the MPICH family are known.
bool call_before_mpi_ends(void (*ending)());

}  // namespace sporos::detail
