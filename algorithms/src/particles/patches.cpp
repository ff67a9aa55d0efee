#include <sporos/algorithms/particles/patches.hpp>

#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/memory/sort.hpp>

#include <bit>

namespace sporos::detail {
namespace {

struct PlacePatches {
  Patch* patches;
  int64_t count;
  BinRange* bins_of_brick;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    const Coord<4> size = patches[n].cells.hi - patches[n].cells.lo;
    const uint32_t brick = patches[n].brick;
    if (is_final) patches[n].first_value = position;
    if (is_final && bins_of_brick != nullptr) {
      if (n == 0 || patches[n - 1].brick != brick) bins_of_brick[brick].first = n;
      if (n + 1 == count || patches[n + 1].brick != brick) bins_of_brick[brick].last = n + 1;
    }
    position += int64_t{size[0]} * size[1] * size[2] * size[3];
  }
};

struct CutPatches {
  Seams<4> seams;
  Coord<4> brick;
  const Bin* bins;
  const Patch* patches;
  Piece* pieces;  // Null to count them.

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final = false) const {
    const Coord<4> origin = bins[n].origin;
    const Box<4> box{origin + patches[n].cells.lo, origin + patches[n].cells.hi};
    seams.for_each_piece(box, brick, [&](const Box<4>& piece, const Coord<4>& shift) {
      if (is_final) pieces[position] = {n, {piece.lo - origin, piece.hi - origin}, seams.shifted(piece.lo, shift)};
      ++position;
    });
  }
};

struct FindRanges {
  const uint32_t* bricks;
  int64_t count;
  BinRange* ranges;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    if (n == 0 || bricks[n - 1] != bricks[n]) ranges[bricks[n]].first = n;
    if (n + 1 == count || bricks[n + 1] != bricks[n]) ranges[bricks[n]].last = n + 1;
  }
};

}  // namespace

Patches::Patches(AnySpace space, const std::string& label)
    : patches_(space, label + "::patches"),
      bins_of_brick_(space, label + "::bins_of_brick"),
      workspace_(space, label + "::workspace"),
      pieces_(space, label + "::pieces"),
      piece_order_(space, label + "::piece_order") {}

void Patches::finish(GridStorage& grid, int64_t bins) {
  const AnySpace space = grid.space();
  const int64_t bound = grid.brick_bound();
  auto* bins_of_brick = bins_of_brick_.room_for<BinRange>(bound);
  table_ = {patches_.as<Patch>(), bins_of_brick, bound, 0};
  runtime(space).set_bytes(space, bins_of_brick, 0, static_cast<size_t>(bound) * sizeof(BinRange));
  launch(parallel_scan, "sporos::bins::place_patches", space, bins,
         PlacePatches{patches_.as<Patch>(), bins, grid.arrays().periodic == 0 ? bins_of_brick : nullptr}, table_.cells);
}

std::pair<int64_t, SortArrays> Patches::cut(GridStorage& grid, const Bin* bins, int64_t count, const Coord<4>& brick) {
  CutPatches kernel{grid.arrays(), brick, bins, table_.patches, nullptr};
  int64_t pieces = 0;
  launch(parallel_reduce, "sporos::patches::count_pieces", grid.space(), count, kernel, pieces);
  table_.pieces = kernel.pieces = pieces_.room_for<Piece>(pieces);
  const SortArrays arrays = sort_arrays(piece_order_, pieces);
  launch(parallel_scan, "sporos::patches::cut", grid.space(), count, kernel);
  return {pieces, arrays};
}

void Patches::sort_pieces(GridStorage& grid, SortArrays arrays, int64_t count) {
  const AnySpace space = grid.space();
  runtime(space).sort(space, arrays, count,
                      static_cast<int>(std::bit_width(static_cast<uint64_t>(table_.brick_bound - 1))));
  launch(parallel_for, "sporos::patches::ranges", space, count,
         FindRanges{arrays.keys, count, bins_of_brick_.as<BinRange>()});
  table_.piece_order = arrays.values;
}

}  // namespace sporos::detail
