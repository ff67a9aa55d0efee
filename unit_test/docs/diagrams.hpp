// Prints the manual's diagrams from real grids of rank 2.
#pragma once

#include "given.hpp"

#include <algorithm>
#include <vector>

namespace test {

template <class Tree>
using HostGrid = sp::SparseGrid<Tree, sp::Serial>;

// A title, and then a line for each i.
using Picture = std::vector<std::string>;

template <class Symbol>
Picture picture_of(const char* title, const sp::Box<2>& box, const Symbol& symbol) {
  Picture lines{title};
  for (int i = box.lo[0]; i < box.hi[0]; ++i) {
    std::string& line = lines.emplace_back();
    for (int j = box.lo[1]; j < box.hi[1]; ++j) line += symbol(sp::Coord(i, j)) + " ";
  }
  return lines;
}

inline void print_side_by_side(const std::vector<Picture>& pictures) {
  for (size_t n = 0; n < pictures[0].size(); ++n) {
    std::string line;
    for (const Picture& picture : pictures) line += picture[n] + std::string(20 - picture[n].size(), ' ');
    std::puts(line.substr(0, line.find_last_not_of(' ') + 1).c_str());
  }
}

// Which of 8 x 8 cells are active, which are only stored, and which are neither.
template <class Tree>
Picture storage(const char* title, const std::vector<sp::Coord<2>>& cells) {
  const HostGrid<Tree> grid(title, {8, 8});
  const sp::SparseView<char, HostGrid<Tree>> x("x", grid);
  for (const sp::Coord<2>& c : cells) grid.activate(c);
  const int64_t shared_empty_block = Tree::shape.bricks_per_block() * sp::detail::BrickOf<Tree>::volume();
  return picture_of(title, grid.domain(), [&](sp::Coord<2> c) {
    return std::string(grid.is_active(c) ? "#" : &x(c) - x.data() >= shared_empty_block ? "o" : ".");
  });
}

// The place of each of 4 x 4 cells in list order, which must also be its place in memory.
template <class Tree>
Picture order(const char* title) {
  const HostGrid<Tree> grid(title, {4, 4});
  const sp::SparseView<char, HostGrid<Tree>> x("x", grid);
  const auto cells = sp::active_coords(grid);
  return picture_of(title, grid.domain(), [&](sp::Coord<2> c) {
    const auto place = std::find(cells.data(), cells.data() + cells.size(), c) - cells.data();
    EXPECT_EQ(&x(c) - &x(0, 0), place);
    return (place < 10 ? " " : "") + std::to_string(place);
  });
}

// A line for each node in the lists of a tree whose levels all have masks, and 2 x 2 children.
template <class Tree, class Space>
void print_lists(const sp::SparseGrid<Tree, Space>& grid) {
  const sp::detail::Snapshot& snapshot = grid.storage().snapshot();
  const sp::detail::ListEntry root{};
  std::puts("level  node  mask  place  children");
  for (int level = 0; level < Tree::depth; ++level) {
    const sp::detail::List nodes = level == 0 ? sp::detail::List{&root, 1} : snapshot.lists[level - 1];
    int place = 0;
    for (int n = 0; n < nodes.count; ++n) {
      const sp::detail::ListEntry& node = nodes.entries[n];
      const auto mask = static_cast<int>(grid.storage().arrays().masks[level][node.node]);
      std::printf("%5d  %4u  %d%d%d%d  %5d", level, node.node, mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3,
                  place);
      for (int bit = 0; bit < 4; ++bit) {
        if ((mask >> bit & 1) == 0) continue;
        if (level == Tree::depth - 1) {
          std::printf("  cell (%d, %d)", node.origin[0] + bit / 2, node.origin[1] + bit % 2);
        } else {
          const sp::detail::ListEntry& child = snapshot.lists[level].entries[place];
          std::printf("  node %u at (%d, %d)", child.node, child.origin[0], child.origin[1]);
        }
        ++place;
      }
      std::puts("");
    }
  }
}

}  // namespace test
