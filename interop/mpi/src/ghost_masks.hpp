// Where the ghosts are in a local grid's masks. With those words cleared, any loop of the library skips the ghosts.
#pragma once

#include "bricks.hpp"

namespace sporos::detail {

class GhostMasks {
 public:
  struct Word {
    uint64_t* address;
    uint64_t cells;
  };

  explicit GhostMasks(AnySpace space) : space_(space), words_(space, "sporos::mpi::ghost_masks") {}

  // Good until the grid's lists are next generated.
  void assign(GridStorage& grid, const TreeShape& tree, const Bricks& ghosts);
  // The work must leave the topology alone.
  void hide_from(const Work& work) const;

 private:
  void show(bool is_shown) const;

  AnySpace space_;
  Buffer words_;
  int64_t count_ = 0;
};

}  // namespace sporos::detail
