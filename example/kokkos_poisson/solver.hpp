// The application's own solver, which knows only Kokkos Kernels.
#pragma once

#include <KokkosSparse_CrsMatrix.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Matrix = KokkosSparse::CrsMatrix<double, int, Space::device_type, void, size_t>;
using Vector = Kokkos::View<double*, Kokkos::LayoutLeft, Space::device_type>;

// Conjugate gradients from x = 0, preconditioned by symmetric Gauss-Seidel. Returns the number of iterations, or
// throws.
int solve(const Matrix& a, const Vector& x, const Vector& b, double tolerance);
