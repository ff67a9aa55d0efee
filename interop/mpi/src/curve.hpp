// Who owns what: the blocks lie along a Morton curve, and each rank has one stretch of it.
#pragma once

#include <sporos/mpi/detail/holdings.hpp>

#include "bricks.hpp"

namespace sporos::detail {

class Curve {
 public:
  // Rank 0 has all of it.
  Curve(const TreeShape& tree, const Box<4>& domain);

  // Outside the domain, that of the nearest cell inside.
  int owner(const Coord<4>& cell) const;
  Stretch stretch(int rank) const;
  Coord<4> first_block() const { return floor_div(domain_.lo, block_); }

  // Collective. Cuts the curve so that each rank gets an equal share, to within a block, of the cells that the ranks
  // list. No rank learns which those are.
  Curve balanced(Communicator& ranks, const Step& step, const std::function<Bricks()>& list) const;

 private:
  __extension__ using Key = unsigned __int128;

  Key key(const Coord<4>& cell) const;
  Coord<4> place_of(Key key) const;

  int axes_;
  Coord<4> block_;
  Box<4> domain_;
  int bits_ = 0;           // Of a block's place on one axis.
  std::vector<Key> cuts_;  // Where each rank after the first begins.
};

}  // namespace sporos::detail
