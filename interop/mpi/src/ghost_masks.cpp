#include "ghost_masks.hpp"

#include <sporos/core/dispatch/library_launch.hpp>

namespace sporos::detail {
namespace {

struct ShowGhosts {
  const GhostMasks::Word* words;
  bool is_shown;

  SPOROS_INLINE void operator()(int64_t n) const { *words[n].address = is_shown ? words[n].cells : 0; }
};

}  // namespace

void GhostMasks::assign(GridStorage& grid, const TreeShape& tree, const Bricks& ghosts) {
  // Loops in list order read the snapshot's masks, and those in storage order the tree's, if it has any.
  auto* listed = const_cast<uint64_t*>(grid.snapshot().bricks.masks);
  uint64_t* stored = grid.arrays().masks[tree.leaf()];
  const int64_t length = tree.levels[tree.leaf()].words();
  std::vector<Word> words;
  for (const Brick& brick : ghosts) {
    for (int64_t w = 0; w < length; ++w) {
      const uint64_t cells = brick.cells.words[static_cast<size_t>(w)];
      if (cells == 0) continue;
      words.push_back({listed + brick.position * length + w, cells});
      if (stored != nullptr) words.push_back({stored + brick.node * length + w, cells});
    }
  }
  upload(space_, words_, words);
  count_ = std::ssize(words);
}

void GhostMasks::show(bool is_shown) const {
  if (count_ == 0) return;
  launch(parallel_for, "sporos::mpi::ghost_masks", space_, count_, ShowGhosts{words_.as<Word>(), is_shown});
}

void GhostMasks::hide_from(const Work& work) const {
  show(false);
  try {
    work();
  } catch (...) {
    show(true);
    throw;
  }
  show(true);
}

}  // namespace sporos::detail
