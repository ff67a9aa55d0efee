// A cell that has been looked up, so that every view of its grid reaches it with one load.
#pragma once

#include <sporos/containers/coord.hpp>
#include <sporos/core/error.hpp>

namespace sporos {
namespace detail {

// With the debug checks, the number that the grid had when the cell was found. It changes when cells are removed.
struct Stamp {
#ifdef SPOROS_ENABLE_DEBUG_CHECKS
  uint64_t number = 0;

  SPOROS_INLINE static Stamp of(const uint64_t* grid_number) { return {*grid_number}; }
  SPOROS_INLINE bool matches(const uint64_t* grid_number) const { return number == *grid_number; }
#else
  SPOROS_INLINE static Stamp of(const uint64_t* /*grid_number*/) { return {}; }
  SPOROS_INLINE static bool matches(const uint64_t* /*grid_number*/) { return true; }
#endif
};

}  // namespace detail

// Good for its own grid until cells are next removed or storage is shrunk.
template <class Tree>
class Cell {
 public:
  // A false cell addresses one spare value in each view, so using it harms nothing.
  static constexpr int64_t sink = -1;

  Cell() = default;
  SPOROS_INLINE Cell(int64_t index, const Coord<Tree::rank>& coord, detail::Stamp stamp)
      : index_(index), coord_(coord), stamp_(stamp) {}

  SPOROS_INLINE Coord<Tree::rank> coord() const { return coord_; }
  SPOROS_INLINE explicit operator bool() const { return index_ != sink; }

  // Its place in every view of the grid with this number.
  SPOROS_INLINE int64_t index(const uint64_t* grid_number) const {
    if constexpr (detail::debug_checks) {
      detail::require(index_ == sink || stamp_.matches(grid_number),
                      "a Cell was used on another grid, or after cells were removed");
    }
    return index_;
  }

 private:
  int64_t index_ = sink;
  Coord<Tree::rank> coord_;
  [[no_unique_address]] detail::Stamp stamp_;
};

}  // namespace sporos
