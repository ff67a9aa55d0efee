// The dense workloads through Kokkos, on its default host space.
#include <Kokkos_Core.hpp>

#include "dense.hpp"

namespace bench {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;
template <class Data>
using Unowned = Kokkos::View<Data, Host, Kokkos::MemoryUnmanaged>;

struct WithKokkos {
  static void triad(float* a_data, float* b_data, float* c_data, int64_t n) {
    const Unowned<float*> a(a_data, n);
    const Unowned<float*> b(b_data, n);
    const Unowned<float*> c(c_data, n);
    Kokkos::parallel_for(
        "triad", Kokkos::RangePolicy<Host>(0, n), KOKKOS_LAMBDA(int64_t i) { a(i) = b(i) + 3 * c(i); });
  }

  static float dot(float* x_data, float* y_data, int64_t n) {
    const Unowned<float*> x(x_data, n);
    const Unowned<float*> y(y_data, n);
    float total = 0;
    Kokkos::parallel_reduce(
        "dot", Kokkos::RangePolicy<Host>(0, n), KOKKOS_LAMBDA(int i, float& s) { s += x(i) * y(i); }, total);
    return total;
  }

  static void laplace(float* y_data, float* x_data, int n) {
    const Unowned<float***> y(y_data, n, n, n);
    const Unowned<float***> x(x_data, n, n, n);
    Kokkos::parallel_for(
        "laplace", Kokkos::MDRangePolicy<Host, Kokkos::Rank<3>>({1, 1, 1}, {n - 1, n - 1, n - 1}),
        KOKKOS_LAMBDA(int i, int j, int k) {
          y(i, j, k) = x(i - 1, j, k) + x(i + 1, j, k) + x(i, j - 1, k) + x(i, j + 1, k) + x(i, j, k - 1) +
                       x(i, j, k + 1) - 6 * x(i, j, k);
        });
  }
};

}  // namespace

void add_kokkos_dense() { add_dense<WithKokkos>("kokkos"); }

}  // namespace bench
