// A level set's cells on the host, reduced to their sides. The words are those of detail/sides.hpp.
#pragma once

#include <sporos/openvdb/detail/exchange.hpp>
#include <sporos/openvdb/detail/sides.hpp>

#include "cell_set.hpp"

namespace sporos::detail {

inline constexpr int brick_side = CellSet::leaf_side;
inline constexpr int brick_cells = VdbBrick::volume();

// How far apart in a brick the neighbours along an axis are.
constexpr int stride_of(int axis) { return brick_cells / brick_side >> 3 * axis; }

struct BandBrick {
  Coord<3> origin;
  Sight cells[brick_cells];  // What a ray sees in each cell alone.
};

class Band {
 public:
  std::vector<BandBrick> bricks;  // Those that have active cells, or had surface; sorted by origin.
  bool has_inner_half = false;
  int votes_needed = 0;
  Box<3> reach;  // No cell beyond it joins the interior.

  // Changes are those since the cells' interior, and this surface.
  Band(const VdbCells& cells, const CellSet& old_surface);

  SolidWords solid_with(std::vector<uint32_t> interior) const;

 private:
  template <class T>
  void take_sides(const VdbCells& cells);
  void count_votes_needed(const Box<3>& domain);
  const BandBrick* find(const Coord<3>& origin) const;
  LeafBits surface_in(const BandBrick& brick, const CellSet& interior) const;

  CellSet old_surface_;
  bool has_outer_half_ = false;
};

}  // namespace sporos::detail
