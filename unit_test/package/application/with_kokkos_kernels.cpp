// Assembles a matrix on the sparse field, and multiplies by it.
#include <sporos/kokkos_kernels.hpp>

#include "line.hpp"

#include <KokkosSparse_spmv.hpp>

using Host = Kokkos::DefaultHostExecutionSpace::device_type;

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const auto x = make_line<sp::Serial>();
  const sp::Numbering rows(x.grid());
  const auto ones = sp::assemble<KokkosSparse::CrsMatrix<double, int, Host>>(
      "ones", rows, sp::Star<1>{}, [](sp::Coord<3> /*offset*/) { return 1.0; });
  const Kokkos::View<double*, Kokkos::LayoutLeft, Host> in("in", line_length), out("out", line_length);
  sp::pack(in, x, rows);
  KokkosSparse::spmv("N", 1.0, ones, in, 0.0, out);
  sp::unpack(x, out, rows);
  // Each value is in three rows, but those at the ends are in two.
  return expect(sum_of(x), 3 * line_sum - (-10 + 99));
}
