// Writing a list of bricks, which may have come from another tree or space, into a view.
#pragma once

#include <sporos/algorithms/topology/mask_kernels.hpp>
#include <sporos/containers/traversal/row_loop.hpp>

#include <numeric>

namespace sporos::detail {

// All in the memory of the view that is written.
template <class T, bool Packed>
struct Imported {
  BrickList bricks;
  const T* values;

  template <class Brick>
  SPOROS_INLINE const T& value(const ListedCell<Brick>& cell) const {
    return values[Packed ? cell.row : cell.index];
  }
};

// The most stretches of length `own` that one of length `source` overlaps, where both kinds are laid out from 0.
constexpr int most_overlapped(int source, int own) { return ceil_div(source - std::gcd(source, own), own) + 1; }

// The grid's bricks that a source brick may overlap, counted from the one that holds its first cell.
template <class Brick, class Own>
struct Overlapped;
template <bool SourceOrder, int... Source, bool Order, int... Own>
struct Overlapped<Lattice<SourceOrder, Source...>, Lattice<Order, Own...>>
    : Lattice<Order, most_overlapped(Source, Own)...> {};

// Item i activates one source brick's cells in one of the bricks that it overlaps, and notes that one's number.
template <class Grid, class Brick = BrickOf<typename Grid::tree_type>>
struct ActivateBricks {
  using Point = typename Grid::Coord;
  using Own = BrickOf<typename Grid::tree_type>;
  using Targets = Overlapped<Brick, Own>;

  Grid grid;
  ListedBricks<Brick> bricks;
  uint32_t* nodes;

  SPOROS_INLINE void operator()(int64_t i) const {
    const int64_t n = i / Targets::volume();
    const Point origin = bricks.origin(n);
    const Point target =
        (Own::quotient(origin) + Targets::point(static_cast<int>(i % Targets::volume()))) * Own::extents();
    nodes[i] = activate_mask(grid.tree(), target, shared_cells(bricks.words(n), origin - target));
  }

 private:
  // So many cells lie side by side in both kinds of brick, and within one word.
  static constexpr int axis = Own::nth_fastest(0);
  static constexpr int run =
      axis == Brick::nth_fastest(0) ? std::gcd(std::gcd(Own::extents()[axis], Brick::extents()[axis]), 64) : 1;

  // For a source brick that starts at `shift` in the target.
  SPOROS_INLINE static BrickMask<Own> shared_cells(const uint64_t* source, [[maybe_unused]] const Point& shift) {
    if constexpr (std::same_as<Brick, Own>) {
      return BrickMask<Own>::load(source);
    } else {
      Box<Grid::rank> runs = intersection<Grid::rank>({Point(), Own::extents()}, {shift, shift + Brick::extents()});
      runs.lo[axis] /= run;
      runs.hi[axis] /= run;
      BrickMask<Own> cells;
      Own::for_each_point(runs, [&](Point place) SPOROS_ALWAYS_INLINE {
        place[axis] *= run;
        const auto from = static_cast<unsigned>(Brick::index(place - shift));
        const auto to = static_cast<unsigned>(Own::index(place));
        cells.words[to / 64] |= (source[from / 64] >> from % 64 & low_bits(run)) << to % 64;
      });
      return cells;
    }
  }
};

template <class T, class Own, class Source>
struct WriteBricks {
  T* values;
  const uint32_t* nodes;
  Source source;
  Box<Own::rank> domain;
  bool all_fit;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    if (!all_fit && !domain.contains(cell.coord())) return;
    if constexpr (std::same_as<Brick, Own>) {
      write(cell.brick, cell.bit, cell);
    } else {
      using Targets = Overlapped<Brick, Own>;
      const auto place = Own::remainder(cell.origin) + Brick::point(cell.bit);
      write(cell.brick * Targets::volume() + Targets::index(Own::quotient(place)), Own::index(Own::remainder(place)),
            cell);
    }
  }

  template <class Brick>
  SPOROS_INLINE void write(int64_t target, int bit, const ListedCell<Brick>& cell) const {
    copy_value<T>(values[int64_t{nodes[target]} * Own::volume() + bit], source.value(cell));
  }
};

// Activates and sets the cells that are in the view's domain. `all_fit` says that they all are.
// before_writing() runs once the memory for all of that has been found.
template <class Brick, class T, class Grid, class Source, class Before = DoNothing>
void import_cells(const SparseView<T, Grid>& view, const Source& source, bool all_fit,
                  const Before& before_writing = {}) {
  using Own = BrickOf<typename Grid::tree_type>;
  const Grid grid = view.grid();
  const int64_t targets = source.bricks.count * Overlapped<Brick, Own>::volume();
  Buffer buffer(grid.space(), "sporos::deep_copy::bricks");
  auto* nodes = buffer.room_for<uint32_t>(targets);
  parallel_activate("sporos::deep_copy::activate", grid, targets,
                    ActivateBricks<Grid, Brick>{grid, {source.bricks}, nodes});
  for_each_row<Brick>("sporos::deep_copy::values", grid.space(), source.bricks,
                      WriteBricks<T, Own, Source>{view.data(), nodes, source, grid.domain(), all_fit}, before_writing);
}

}  // namespace sporos::detail
