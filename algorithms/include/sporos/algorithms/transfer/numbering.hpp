// Rows 0 to n - 1 for a grid's active cells, as a matrix or a packed array needs.
#pragma once

#include <sporos/containers/storage/change_watch.hpp>
#include <sporos/containers/storage/packed_storage.hpp>
#include <sporos/containers/traversal/row_loop.hpp>
#include <sporos/core/memory/view.hpp>

namespace sporos {
namespace detail {

template <int R>
struct NumberedBrick {
  int64_t end_row;
  uint32_t node;
  Coord<R> origin;
};

// The way from a row to its brick starts at a signpost: the place in the list of the brick of every so many rows.
inline constexpr int rows_per_signpost = 16;

template <class Brick>
struct NumberBricks {
  ListedBricks<Brick> listed;
  NumberedWord* words;
  NumberedBrick<Brick::rank>* bricks;
  uint32_t* signposts;

  SPOROS_INLINE void operator()(int64_t n, int64_t& row, bool is_final) const {
    const int64_t first_row = row;
    for (int w = 0; w < Brick::words(); ++w) {
      const uint64_t mask = listed.words(n)[w];
      if (is_final) words[int64_t{listed.entries[n].node} * Brick::words() + w] = {mask, row};
      row += popcount(mask);
    }
    if (!is_final) return;
    bricks[n] = {row, listed.entries[n].node, to_rank<Brick::rank>(listed.entries[n].origin)};
    for (int64_t k = ceil_div(first_row, rows_per_signpost); k < ceil_div(row, rows_per_signpost); ++k) {
      signposts[k] = static_cast<uint32_t>(n);
    }
  }
};

struct NoteBits {
  std::uint16_t* bits;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    bits[cell.row] = static_cast<std::uint16_t>(cell.bit);
  }
};

}  // namespace detail

// The rows are in list order, as pack's are. After any change of the topology, size() and every lookup throw.
template <class Grid>
class Numbering {
  using Tree = typename Grid::tree_type;
  using Space = typename Grid::execution_space;
  using Brick = detail::BrickOf<Tree>;

 public:
  static constexpr int64_t none = -1;

  Numbering() = default;

  explicit Numbering(const Grid& grid)
      : tree_(grid.storage().arrays()),
        grid_(grid.shared_storage()),
        bits_(grid.label() + "_rows", grid.active_count()),
        signposts_(grid.label() + "_row_signposts", detail::ceil_div(rows(), detail::rows_per_signpost)),
        bricks_(grid.label() + "_row_bricks", grid_->snapshot().bricks.count),
        words_(grid.label() + "_row_words", grid_->brick_bound() * Brick::words()),
        changes_(grid.storage()) {
    const detail::Snapshot& cells = grid_->snapshot();
    parallel_scan("sporos::numbering::bricks", RangePolicy(grid.space(), 0, cells.bricks.count),
                  detail::NumberBricks<Brick>{{cells.bricks}, words_.data(), bricks_.data(), signposts_.data()});
    detail::for_each_row("sporos::numbering::cells", grid, detail::NoteBits{bits_.data()});
  }

  // In kernels, and on the host for a host space.

  // `none` for a false cell.
  SPOROS_INLINE int64_t row(const typename Grid::Cell& c) const {
    require_current();
    if (!c) return none;
    const auto index = static_cast<uint64_t>(c.index(tree_.stamp));
    const auto bit = static_cast<unsigned>(index % Brick::volume());
    const uint64_t w = index / Brick::volume() * Brick::words() + bit / 64;
    // Another thread may have activated the cell, and not yet have said so.
    const auto word = w < words_.size() ? words_(w) : detail::NumberedWord{};
    detail::require(word.has(bit % 64), "a cell was activated after its Numbering was made: update() it");
    return word.row(bit % 64);
  }

  // `none` for an inactive coordinate.
  SPOROS_INLINE int64_t row(const typename Grid::Coord& c) const {
    detail::require_accessible<Space>();
    return row(tree_.find(c));
  }
  template <class... I>
    requires detail::CoordParts<Grid::rank, I...>
  SPOROS_INLINE int64_t row(I... c) const {
    return row(typename Grid::Coord(c...));
  }

  SPOROS_INLINE typename Grid::Cell cell(int64_t n) const {
    require_current();
    detail::require(static_cast<size_t>(n) < bits_.size(), "a Numbering was asked for a row that it does not have");
    const auto* brick = &bricks_(signposts_(static_cast<uint64_t>(n) / detail::rows_per_signpost));
    while (brick->end_row <= n) ++brick;
    return {detail::CellFrom::lookup, int64_t{brick->node} * Brick::volume() + bits_(n),
            brick->origin + Brick::point(bits_(n)), *tree_.stamp};
  }

  // On the host.

  bool is_current() const { return !changes_.saw_either(detail::storage_of(grid_)); }

  int64_t size() const {
    if (is_current()) return rows();
    throw Error("grid '" + grid_->label() + "' has changed since its " + std::to_string(rows()) +
                " cells were numbered, and has " + std::to_string(grid().active_count()) + ": update() the Numbering");
  }

  // Numbers the cells again if they have changed. Copies that were made before stay out of date.
  void update() {
    if (!is_current()) *this = Numbering(grid());
  }

  Grid grid() const { return Grid(grid_); }

 private:
  int64_t rows() const { return static_cast<int64_t>(bits_.size()); }

  SPOROS_INLINE void require_current() const {
    detail::require_accessible<Space>();
    detail::require(!changes_.saw_move(), "a Numbering was used after cells were removed or moved: update() it");
    detail::require(!changes_.saw_switch(), "a Numbering was used after cells were activated: update() it");
  }

  detail::Topology<Tree> tree_;
  detail::Shared<detail::GridStorage> grid_;
  View<std::uint16_t*, Space> bits_;  // By row: the cell's place in its brick.
  View<uint32_t*, Space> signposts_;
  View<detail::NumberedBrick<Tree::rank>*, Space> bricks_;  // In list order.
  View<detail::NumberedWord*, Space> words_;                // By brick number, then word.
  detail::ChangeWatch changes_;
};

}  // namespace sporos
