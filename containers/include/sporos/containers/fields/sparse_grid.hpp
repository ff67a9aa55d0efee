// Which cells are active. The values are in the grid's views.
#pragma once

#include <sporos/containers/tree/accessor.hpp>

namespace sporos {

template <class Tree, ExecutionSpace GivenSpace = DefaultExecutionSpace>
class SparseGrid {
  static_assert(requires { Tree::depth; }, "put a grid's levels in a Tree, such as Tree<Hash<>, Bitmasked<8, 8, 8>>");
  using Space = detail::native<GivenSpace>;

 public:
  static constexpr int rank = Tree::rank;
  using tree_type = Tree;
  using execution_space = Space;
  using memory_space = typename Space::memory_space;
  using Coord = sporos::Coord<rank>;
  using Box = sporos::Box<rank>;
  using Cell = sporos::Cell<Tree>;
  using Periodic = sporos::Periodic<rank>;

  SparseGrid() = default;

  // The domain is [0, product of the extents), or all coordinates below a Hash<> root.
  SparseGrid(const Space& space, std::string_view label)
      : SparseGrid(detail::GridStorage::create(space, label, Tree::shape, nullptr)) {}
  SparseGrid(const Space& space, std::string_view label, const Coord& extents)
      : SparseGrid(space, label, Coord(), extents) {}
  SparseGrid(const Space& space, std::string_view label, const Coord& lo, const Coord& hi)
      : SparseGrid(space, label, lo, hi, Periodic()) {}
  // On a periodic axis, every coordinate is taken modulo the domain.
  SparseGrid(const Space& space, std::string_view label, const Coord& extents, std::same_as<Periodic> auto axes)
      : SparseGrid(space, label, Coord(), extents, axes) {}
  SparseGrid(const Space& space, std::string_view label, const Coord& lo, const Coord& hi, Periodic axes)
      : SparseGrid(create(space, label, detail::to_rank<4>(Box{lo, hi}), axes)) {}

  explicit SparseGrid(std::string_view label) : SparseGrid(Space(), label) {}
  SparseGrid(std::string_view label, const Coord& extents) : SparseGrid(Space(), label, extents) {}
  SparseGrid(std::string_view label, const Coord& lo, const Coord& hi) : SparseGrid(Space(), label, lo, hi) {}
  SparseGrid(std::string_view label, const Coord& extents, std::same_as<Periodic> auto axes)
      : SparseGrid(Space(), label, extents, axes) {}
  SparseGrid(std::string_view label, const Coord& lo, const Coord& hi, Periodic axes)
      : SparseGrid(Space(), label, lo, hi, axes) {}

  // In kernels, and on the host for a host space.

  // The cell is false, and an error follows, if it is outside the domain or blocks have run out.
  SPOROS_INLINE Cell activate(Coord c) const { return tree().activate(c); }
  // The cell is false if it is inactive.
  SPOROS_INLINE Cell find(Coord c) const { return tree().find(c); }
  SPOROS_INLINE bool is_active(Coord c) const { return static_cast<bool>(tree().find(c)); }
  SPOROS_INLINE Accessor<SparseGrid> accessor() const& { return Accessor<SparseGrid>(tree()); }
  void accessor() && = delete;

  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE Cell activate(I... c) const {
    return activate(Coord(c...));
  }
  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE Cell find(I... c) const {
    return find(Coord(c...));
  }
  template <class... I>
    requires detail::CoordParts<rank, I...>
  SPOROS_INLINE bool is_active(I... c) const {
    return is_active(Coord(c...));
  }

  SPOROS_INLINE Box domain() const { return tree_.domain; }
  SPOROS_INLINE Periodic periodic() const { return Periodic(tree_.periodic); }
  // The coordinate, taken into the domain on the periodic axes.
  SPOROS_INLINE Coord wrap(const Coord& c) const { return tree_.wrap(c); }

  // On the host. Those that look at the cells first throw any error that a kernel left.

  int64_t active_count() const { return storage().active_count(); }
  int64_t block_count() const { return storage().block_count(); }
  // With its views and lists.
  size_t memory_bytes() const { return storage().memory_bytes(); }
  // The smallest box that holds the active cells; lo == hi if there are none.
  Box bounding_box() const { return detail::to_rank<rank>(storage().bounding_box()); }
  int64_t list_generations() const { return storage().list_generations(); }

  // Removes every cell, and keeps the memory for reuse.
  void clear() const { storage().clear(); }
  void reserve(int64_t blocks) const { storage().reserve(blocks); }
  void limit_blocks(int64_t blocks) const { storage().limit_blocks(blocks); }
  // Puts the blocks in list order, and gives spare memory back.
  void shrink_to_fit() const { storage().shrink_to_fit(); }
  // Waits for the kernels that may have used the grid, whoever launched them.
  void sync() const { storage().sync(); }

  std::string label() const { return storage().label(); }
  Space space() const { return detail::instance_of<Space>(storage().space()); }
  friend bool operator==(const SparseGrid& a, const SparseGrid& b) { return a.storage_.get() == b.storage_.get(); }

  // For the rest of the library.
  explicit SparseGrid(const detail::Shared<detail::GridStorage>& storage)
      : tree_(detail::storage_of(storage)), storage_(storage) {}
  detail::GridStorage& storage() const { return detail::storage_of(storage_); }
  const detail::Shared<detail::GridStorage>& shared_storage() const { return storage_; }
  SPOROS_INLINE const detail::Activator<Tree>& tree() const {
    detail::require_accessible<Space>();
    SPOROS_ON_HOST(detail::storage_of(storage_);)
    return tree_;
  }

 private:
  static auto create(const Space& space, std::string_view label, const sporos::Box<4>& domain, Periodic axes) {
    return detail::GridStorage::create(space, label, Tree::shape, &domain, axes.axes());
  }

  detail::Activator<Tree> tree_;
  detail::Shared<detail::GridStorage> storage_;
};

namespace detail {

// And not one that is spread over ranks.
template <class Grid>
inline constexpr bool is_local_grid = false;
template <class Tree, class Space>
inline constexpr bool is_local_grid<SparseGrid<Tree, Space>> = true;

}  // namespace detail
}  // namespace sporos
