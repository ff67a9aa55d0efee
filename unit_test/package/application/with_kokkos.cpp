// A Kokkos kernel reads the sparse field into a View of ours, and another sums that.
#include <sporos/kokkos.hpp>

#include "line.hpp"

double sum_with_kokkos(const Field<sp::Serial>& x) {
  const Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace> line(0, line_length);
  const sp::View<double*, Kokkos::HostSpace> ours("values", line_length);
  const auto theirs = sp::as_kokkos(ours);
  Kokkos::parallel_for(line, [=](int n) { theirs(n) = x(n - 10, 0, 0); });
  double sum = 0;
  Kokkos::parallel_reduce(line, [=](int n, double& s) { s += ours(n); }, sum);
  return sum;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return expect(sum_with_kokkos(make_line<sp::Serial>()), line_sum);
}
