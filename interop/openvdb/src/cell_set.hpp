// Making a CellSet, and going through one.
#pragma once

#include <sporos/openvdb/detail/cell_set.hpp>

#include <array>
#include <functional>
#include <map>
#include <vector>

namespace sporos::detail {

using LeafBits = std::array<uint32_t, CellSet::leaf_words>;

// The parts that are added must not overlap.
class CellSetBuilder {
 public:
  // Its side is a power of 2, from 8 up, and divides its origin.
  void add_cube(const Coord<3>& origin, int side);
  void add_leaf(const Coord<3>& origin, const LeafBits& bits);
  std::vector<uint32_t> words() const;

 private:
  uint32_t append(size_t count);
  void set_link(const Coord<3>& origin, int side, uint32_t link);

  std::map<Coord<3>, uint32_t> root_;
  std::vector<uint32_t> nodes_ = {0, 0};
};

// Calls f(origin, part) for each part that has cells of the set.
void for_each_part(const CellSet& set, const std::function<void(const Coord<3>&, CellSet::Part)>& f);

}  // namespace sporos::detail
