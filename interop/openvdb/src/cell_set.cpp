#include "cell_set.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

constexpr int upper_side = CellSet::upper_side, lower_side = CellSet::lower_side, leaf_side = CellSet::leaf_side;

constexpr size_t cubed(size_t n) { return n * n * n; }

// In the order of a node's links.
template <class F>
void for_each_child(const Coord<3>& origin, int side, int child_side, const F& f) {
  for (int x = 0; x < side; x += child_side) {
    for (int y = 0; y < side; y += child_side) {
      for (int z = 0; z < side; z += child_side) f(Coord<3>(origin[0] + x, origin[1] + y, origin[2] + z));
    }
  }
}

void visit(const CellSet& set, const Coord<3>& origin, CellSet::Part part,
           const std::function<void(const Coord<3>&, CellSet::Part)>& f) {
  if (part.link == CellSet::none) return;
  if (part.link == CellSet::all || part.side == leaf_side) return f(origin, part);
  const int child_side = part.side == upper_side ? lower_side : leaf_side;
  const uint32_t* link = set.words + part.link;
  for_each_child(origin, part.side, child_side, [&](const Coord<3>& c) { visit(set, c, {*link++, child_side}, f); });
}

}  // namespace

void CellSetBuilder::add_cube(const Coord<3>& origin, int side) {
  const int piece = side >= upper_side ? upper_side : side >= lower_side ? lower_side : leaf_side;
  for_each_child(origin, side, piece, [&](const Coord<3>& c) { set_link(c, piece, CellSet::all); });
}

void CellSetBuilder::add_leaf(const Coord<3>& origin, const LeafBits& bits) {
  if (bits == LeafBits{}) return;
  if (std::ranges::all_of(bits, [](uint32_t word) { return word == UINT32_MAX; })) return add_cube(origin, leaf_side);
  const uint32_t start = append(bits.size());
  std::ranges::copy(bits, &nodes_[start]);
  set_link(origin, leaf_side, start);
}

std::vector<uint32_t> CellSetBuilder::words() const {
  std::vector<uint32_t> words = nodes_;
  words[0] = static_cast<uint32_t>(root_.size());
  words[1] = static_cast<uint32_t>(nodes_.size());
  for (const auto& [origin, link] : root_) {
    for (int axis = 0; axis < 3; ++axis) words.push_back(static_cast<uint32_t>(origin[axis]));
    words.push_back(link);
  }
  return words;
}

uint32_t CellSetBuilder::append(size_t count) {
  nodes_.resize(nodes_.size() + count);
  return static_cast<uint32_t>(nodes_.size() - count);
}

void CellSetBuilder::set_link(const Coord<3>& origin, int side, uint32_t link) {
  uint32_t& upper = root_[Coord<3>::from([&](int axis) { return origin[axis] & -upper_side; })];
  if (upper == CellSet::none) upper = side == upper_side ? link : append(cubed(upper_side / lower_side));
  if (side == upper_side) return;
  const size_t slot = upper + CellSet::place(upper_side, lower_side, origin);
  if (nodes_[slot] == CellSet::none) nodes_[slot] = side == lower_side ? link : append(cubed(lower_side / leaf_side));
  if (side == leaf_side) nodes_[nodes_[slot] + CellSet::place(lower_side, leaf_side, origin)] = link;
}

void for_each_part(const CellSet& set, const std::function<void(const Coord<3>&, CellSet::Part)>& f) {
  for (uint32_t n = 0; n < set.root_size(); ++n) visit(set, set.root_origin(n), {set.root_entry(n)[3], upper_side}, f);
}

}  // namespace sporos::detail
