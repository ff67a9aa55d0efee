// Writes the sparse field to a file, and reads it back.
#include <sporos/openvdb.hpp>

#include "line.hpp"

int main() {
  sp::write_vdb("line.vdb", make_line<sp::Serial>());
  return expect(sum_of(sp::read_vdb<double, Grid<sp::Serial>>("line.vdb", "x").view), line_sum);
}
