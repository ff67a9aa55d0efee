#include "solver.hpp"

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosSparse_gauss_seidel.hpp>
#include <KokkosSparse_spmv.hpp>

#include <stdexcept>

#if KOKKOS_VERSION >= 40600
namespace smoothers = KokkosSparse;
#else
namespace smoothers = KokkosSparse::Experimental;
#endif

int solve(const Matrix& a, const Vector& x, const Vector& b, double tolerance) {
  const int n = a.numRows();
  const auto& graph = a.graph;
  KokkosKernels::Experimental::KokkosKernelsHandle<Matrix::size_type, int, double, Space, Space::memory_space,
                                                   Space::memory_space>
      handle;
  handle.create_gs_handle();
  smoothers::gauss_seidel_symbolic(&handle, n, n, graph.row_map, graph.entries, true);
  smoothers::gauss_seidel_numeric(&handle, n, n, graph.row_map, graph.entries, a.values, true);

  const Vector r("r", n), z("z", n), p("p", n), ap("ap", n);
  Kokkos::deep_copy(x, 0);
  Kokkos::deep_copy(r, b);
  const double goal = tolerance * tolerance * KokkosBlas::dot(b, b);
  double previous = 1;
  for (int iteration = 0; iteration < 10000; ++iteration) {
    if (KokkosBlas::dot(r, r) <= goal) return iteration;
    smoothers::symmetric_gauss_seidel_apply(&handle, n, n, graph.row_map, graph.entries, a.values, z, r,
                                            /*init_zero_x_vector=*/true, /*update_y_vector=*/true, 1.0, 1);
    const double rz = KokkosBlas::dot(r, z);
    KokkosBlas::axpby(1.0, z, rz / previous, p);
    previous = rz;
    KokkosSparse::spmv("N", 1.0, a, p, 0.0, ap);
    const double step = rz / KokkosBlas::dot(p, ap);
    KokkosBlas::axpy(step, p, x);
    KokkosBlas::axpy(-step, ap, r);
  }
  throw std::runtime_error("conjugate gradients did not converge");
}
