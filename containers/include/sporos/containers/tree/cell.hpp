// A cell that has been looked up, so that every view of its grid reaches it with one load.
#pragma once

#include <sporos/containers/tree/coord.hpp>
#include <sporos/core/error.hpp>
#include <sporos/core/memory/atomics.hpp>

namespace sporos {
namespace detail {

// A number that no other grid has had, and that a grid changes whenever its cells are removed or moved. As a type of
// its own, it cannot alias a kernel's stores, so the compiler compares it once for many cells.
enum class Stamp : uint64_t {};  // NOLINT(performance-enum-size)

// Where a Cell came from, which says what a view has to check. In a loop it is a constant, and costs nothing.
enum class CellFrom : std::uint8_t {
  nowhere,  // A false cell.
  lookup,
  loop,
  // A host loop for one of the library's own functors, whose views were checked before the launch.
  own_loop
};

}  // namespace detail

// Good for its own grid until cells are next removed or storage is shrunk. Any other use throws.
template <class Tree>
class Cell {
  using From = detail::CellFrom;

 public:
  Cell() = default;
  SPOROS_INLINE Cell(From from, int64_t index, const Coord<Tree::rank>& coord, detail::Stamp stamp,
                     const void* vouched_for = nullptr)
      : index_(index), coord_(coord), from_(from), stamp_(stamp), vouched_for_(vouched_for) {}

  SPOROS_INLINE Coord<Tree::rank> coord() const { return coord_; }
  SPOROS_INLINE explicit operator bool() const { return from_ != From::nowhere; }

  // For the rest of the library.
  SPOROS_INLINE From from() const { return from_; }
  // Whether the handle needs no check, which would keep the kernel's loop from being vectorised. A host loop vouches
  // for its thread's copy of the functor once it has seen that all the views in it are of its grid. The compiler can
  // know the distance between two addresses only if they are in one object; where it cannot tell, the check stays.
  SPOROS_INLINE bool vouches_for([[maybe_unused]] const void* handle) const {
    if (from_ == From::own_loop) return true;
    SPOROS_ON_HOST(const auto functor = reinterpret_cast<std::uintptr_t>(vouched_for_);
                   if (__builtin_constant_p(reinterpret_cast<std::uintptr_t>(handle) - functor)) return functor != 0;)
    return false;
  }
  SPOROS_INLINE int64_t unchecked_index() const { return index_; }

  // The place of a true cell in every view of the grid that keeps its stamp at this address.
  SPOROS_INLINE int64_t index(const detail::Stamp* grid_stamp) const {
    detail::require(stamp_ == detail::load_constant(grid_stamp),
                    "a Cell or an accessor was used on another grid, or after its own grid lost or moved cells");
    return index_;
  }

 private:
  int64_t index_ = 0;
  Coord<Tree::rank> coord_;
  From from_ = From::nowhere;
  detail::Stamp stamp_{};
  const void* vouched_for_ = nullptr;
};

}  // namespace sporos
