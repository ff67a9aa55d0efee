#include <sporos/algorithms/particles/patches.hpp>

#include <sporos/core/dispatch/library_launch.hpp>

namespace sporos::detail {
namespace {

struct PlacePatches {
  Patch* patches;
  int64_t count;
  BinRange* bins_of_brick;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    const Coord<4> size = patches[n].cells.hi - patches[n].cells.lo;
    const uint32_t brick = patches[n].brick;
    if (is_final) {
      patches[n].first_value = position;
      if (n == 0 || patches[n - 1].brick != brick) bins_of_brick[brick].first = n;
      if (n + 1 == count || patches[n + 1].brick != brick) bins_of_brick[brick].last = n + 1;
    }
    position += int64_t{size[0]} * size[1] * size[2] * size[3];
  }
};

}  // namespace

Patches::Patches(AnySpace space, const std::string& label)
    : patches_(space, label + "::patches"),
      bins_of_brick_(space, label + "::bins_of_brick"),
      workspace_(space, label + "::workspace") {}

void Patches::finish(GridStorage& grid, int64_t bins) {
  const AnySpace space = grid.space();
  const int64_t bound = grid.brick_bound();
  auto* bins_of_brick = bins_of_brick_.room_for<BinRange>(bound);
  table_ = {patches_.as<Patch>(), bins_of_brick, bound, 0};
  runtime(space).set_bytes(space, bins_of_brick, 0, static_cast<size_t>(bound) * sizeof(BinRange));
  launch(parallel_scan, "sporos::bins::place_patches", space, bins,
         PlacePatches{patches_.as<Patch>(), bins, bins_of_brick}, table_.cells);
}

}  // namespace sporos::detail
