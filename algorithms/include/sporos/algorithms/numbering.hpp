// Rows 0 to n - 1 for a grid's active cells, as a matrix or a packed array needs.
#pragma once

#include <sporos/algorithms/detail/rows.hpp>
#include <sporos/core/view.hpp>

namespace sporos {
namespace detail {

// One word of a brick's mask, and the row of its first cell.
struct alignas(16) NumberedWord {
  uint64_t mask;
  int64_t first_row;
};

template <class Brick>
struct NumberCells {
  const uint64_t* masks;
  NumberedWord* words;
  Coord<Brick::rank>* origins;
  int64_t* indices;

  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    indices[cell.row] = cell.index;
    const uint64_t* mask = masks + cell.brick * Brick::words();
    const int w = cell.bit / 64;
    if (lowest_bit(mask[w]) != cell.bit % 64) return;
    const int64_t node = cell.index / Brick::volume();
    words[node * Brick::words() + w] = {mask[w], cell.row};
    for (int earlier = 0; earlier < w; ++earlier) {
      if (mask[earlier] != 0) return;
    }
    origins[node] = cell.origin;
  }
};

}  // namespace detail

// The rows are in list order, as pack's are. After cells are removed or moved every lookup throws; after cells are only
// added, size() throws, and so does the lookup of a new cell.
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
        indices_(grid.label() + "_rows", grid.active_count()),
        origins_(grid.label() + "_row_origins", grid_->brick_bound()),
        words_(grid.label() + "_row_words", origins_.size() * Brick::words()),
        number_(grid_->number()) {
    detail::for_each_row(
        "sporos::numbering", grid,
        detail::NumberCells<Brick>{grid_->snapshot().masks, words_.data(), origins_.data(), indices_.data()});
  }

  // In kernels, and on the host for a host space.

  // `none` for a false cell.
  SPOROS_INLINE int64_t row(const typename Grid::Cell& c) const {
    require_same_storage();
    if (!c) return none;
    const auto index = static_cast<uint64_t>(c.index(tree_.number));
    const uint64_t node = index / Brick::volume();
    const auto bit = static_cast<int>(index % Brick::volume());
    const auto word = node < origins_.size() ? words_(node * Brick::words() + bit / 64) : detail::NumberedWord{};
    detail::require((word.mask >> bit % 64 & 1) != 0, "a cell was activated after its Numbering was made: update() it");
    return word.first_row + detail::popcount(word.mask & detail::low_bits(bit % 64));
  }

  // `none` for an inactive coordinate.
  SPOROS_INLINE int64_t row(const typename Grid::Coord& c) const {
    detail::require_accessible<Space>();
    return row(tree_.find_in(tree_.find_brick(c), c));
  }

  SPOROS_INLINE typename Grid::Cell cell(int64_t n) const {
    require_same_storage();
    detail::require(static_cast<size_t>(n) < indices_.size(), "a Numbering was asked for a row that it does not have");
    const auto index = static_cast<uint64_t>(indices_(n));
    return {indices_(n), origins_(index / Brick::volume()) + Brick::point(static_cast<int>(index % Brick::volume())),
            detail::Stamp::of(tree_.number)};
  }

  // On the host.

  // Cells cannot go without the grid's number changing, so the same count means the same cells.
  bool is_current() const { return grid().active_count() == rows() && grid_->number() == number_; }

  int64_t size() const {
    if (is_current()) return rows();
    throw Error("grid '" + grid_->label() + "' has changed since its " + std::to_string(rows()) +
                " cells were numbered, and has " + std::to_string(grid().active_count()) + ": update() the Numbering");
  }

  // Numbers the cells again if they have changed. Copies that were made before keep the old rows.
  void update() {
    if (!is_current()) *this = Numbering(grid());
  }

  Grid grid() const { return Grid(grid_); }

 private:
  int64_t rows() const { return static_cast<int64_t>(indices_.size()); }

  SPOROS_INLINE void require_same_storage() const {
    detail::require_accessible<Space>();
    detail::require(tree_.number != nullptr && *tree_.number == number_,
                    "a Numbering was used after cells were removed or moved: update() it");
  }

  detail::Topology<Tree> tree_;
  detail::Shared<detail::GridStorage> grid_;
  View<int64_t*, Space> indices_;               // By row.
  View<typename Grid::Coord*, Space> origins_;  // By brick.
  View<detail::NumberedWord*, Space> words_;    // By brick, then word.
  uint64_t number_ = 0;
};

}  // namespace sporos
