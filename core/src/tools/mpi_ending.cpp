#include "mpi_ending.hpp"

#include <dlfcn.h>

namespace sporos::detail {
namespace {

template <class... Parameters>
auto mpi_function(const char* name) {
  return reinterpret_cast<int (*)(Parameters...)>(dlsym(RTLD_DEFAULT, name));
}

// For the functions that any thread may call at any time, and that give one number.
int ask(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer;
}

// MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF, the newest first.
template <class Comm>
void attach_to(Comm self, void (*ending)()) {
  using Copy = int (*)(Comm, int, void*, void*, void*, int*);
  using Delete = int (*)(Comm, int, void*, void*);
  const Copy never_copy = [](Comm, int, void*, void*, void*, int* is_copied) { return *is_copied = 0; };
  const Delete call_value = [](Comm, int, void* value, void*) {
    reinterpret_cast<void (*)()>(value)();
    return 0;
  };
  int key = 0;
  mpi_function<Copy, Delete, int*, void*>("MPI_Comm_create_keyval")(never_copy, call_value, &key, nullptr);
  mpi_function<Comm, int, void*>("MPI_Comm_set_attr")(self, key, reinterpret_cast<void*>(ending));
}

}  // namespace

bool call_before_mpi_ends(void (*ending)()) {
  // The standard fixes the functions' names but not the handles: Open MPI's are addresses, and MPICH's are numbers.
  static void* const open_mpi_self = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_self");
  static const bool is_mpich = dlsym(RTLD_DEFAULT, "MPIR_Dup_fn") != nullptr;
  constexpr int mpich_self = 0x44000001;
  constexpr int thread_multiple = 3;
  if (open_mpi_self == nullptr && !is_mpich) return true;

  static const auto initialized = mpi_function<int*>("MPI_Initialized");
  if (ask(initialized) == 0) return false;
  if (ask(mpi_function<int*>("MPI_Finalized")) != 0) return true;
  if (ask(mpi_function<int*>("MPI_Is_thread_main")) == 0 &&
      ask(mpi_function<int*>("MPI_Query_thread")) != thread_multiple) {
    return false;
  }
  if (open_mpi_self != nullptr) {
    attach_to(open_mpi_self, ending);
  } else {
    attach_to(mpich_self, ending);
  }
  return true;
}

}  // namespace sporos::detail
