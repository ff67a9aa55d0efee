// The sparse stencil as a product with a matrix, through Kokkos Kernels.
#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "peers.hpp"

#include <numeric>

namespace bench::with_kokkos {
namespace {

using Host = Kokkos::Device<Kokkos::DefaultHostExecutionSpace, Kokkos::HostSpace>;
using Crs = KokkosSparse::CrsMatrix<float, int, Host, void, int>;
template <class T>
using Vector = Kokkos::View<T*, Host>;

// Into Kokkos's own memory, which its threads touch first.
template <class T>
Vector<T> copy_of(const std::vector<T>& values) {
  const Vector<T> copy("copy", values.size());
  std::copy(values.begin(), values.end(), copy.data());
  return copy;
}

}  // namespace

Trial spmv(const Shape& shape, const Matrix& matrix) {
  const int rows = static_cast<int>(shape.size());
  const Crs a("laplacian", rows, rows, matrix.starts.back(), copy_of(matrix.weights), copy_of(matrix.starts),
              copy_of(matrix.columns));
  const Vector<float> x("x", rows);
  const Vector<float> y("y", rows);
  std::ranges::transform(shape.points(), x.data(), [](const Point& p) { return value_at(p[0], p[1], p[2]); });
  return {[=] { KokkosSparse::spmv("N", 1.0f, a, x, 0.0f, y); },
          [y] { return std::inner_product(y.data(), y.data() + y.size(), y.data(), 0.0); }};
}

}  // namespace bench::with_kokkos
