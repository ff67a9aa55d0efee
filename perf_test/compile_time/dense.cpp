// The smallest dense program, for timing the compiler. With -DWITH_KOKKOS it is the same program on Kokkos.
#ifdef WITH_KOKKOS
#include <Kokkos_Core.hpp>
namespace library = Kokkos;
#else
#include <sporos/sporos.hpp>
namespace library = sporos;
#endif

float sum_of_indices(int n) {
  const library::View<float*, library::HostSpace> x("x", n);
  const library::RangePolicy<library::DefaultHostExecutionSpace> all(0, n);
  library::parallel_for("set", all, [=](int i) { x(i) = static_cast<float>(i); });
  float sum = 0;
  library::parallel_reduce("sum", all, [=](int i, float& s) { s += x(i); }, sum);
  return sum;
}
