#include "band.hpp"

#include "host_loop.hpp"

#include <algorithm>

namespace sporos::detail {
namespace {

template <class T>
const T* values_of(const VdbCells& cells, size_t brick) {
  return static_cast<const T*>(cells.values) + size_t{cells.bricks.entries[brick].node} * brick_cells;
}

bool has_side(const std::vector<BandBrick>& bricks, int side) {
  return std::ranges::any_of(bricks, [&](const BandBrick& brick) {
    return std::ranges::any_of(brick.cells, [&](const Sight& cell) { return cell.side == side; });
  });
}

}  // namespace

Band::Band(const VdbCells& cells, const CellSet& old_surface) : old_surface_(old_surface) {
  std::vector<Coord<3>> origins;
  for (int64_t n = 0; n < cells.bricks.count; ++n) origins.push_back(to_rank<3>(cells.bricks.entries[n].origin));
  for_each_part(old_surface, [&](const Coord<3>& origin, CellSet::Part /*leaf*/) { origins.push_back(origin); });
  std::sort(origins.begin(), origins.end());
  origins.erase(std::unique(origins.begin(), origins.end()), origins.end());
  bricks.resize(origins.size());
  for (size_t n = 0; n < origins.size(); ++n) bricks[n].origin = origins[n];

  cells.type == vdb_type<float> ? take_sides<float>(cells) : take_sides<double>(cells);
  const CellSet interior{cells.interior};
  for_each_block("sporos::vdb::changes", bricks.size(), [&](size_t n) {
    const CellSet::Part inside = interior.part_at(origins[n]), surface = old_surface.part_at(origins[n]);
    for (int bit = 0; bit < brick_cells; ++bit) {
      Sight& cell = bricks[n].cells[bit];
      const Coord<3> place(bit / 64, bit / 8 % 8, bit % 8);
      cell.is_new = cell.side != 0 && (cell.side > 0) != interior.contains(inside, place);
      cell.lost_surface = cell.side == 0 && old_surface.contains(surface, place);
    }
  });
  count_votes_needed(cells.domain);
}

template <class T>
void Band::take_sides(const VdbCells& cells) {
  const T background = *static_cast<const T*>(cells.background);
  const auto set_sides = [&](int8_t for_unset) {
    for_each_block("sporos::vdb::sides", static_cast<size_t>(cells.bricks.count), [&](size_t n) {
      BandBrick& brick = bricks[find(to_rank<3>(cells.bricks.entries[n].origin)) - bricks.data()];
      const T* values = values_of<T>(cells, n);
      const uint64_t* active = cells.bricks.masks + n * VdbBrick::words();
      for (int bit = 0; bit < brick_cells; ++bit) {
        const int8_t side = side_of(values[bit], background);
        if ((active[bit / 64] >> bit % 64 & 1) != 0) brick.cells[bit].side = side == 0 ? for_unset : side;
      }
    });
  };
  set_sides(0);
  has_inner_half = has_side(bricks, 1);
  has_outer_half_ = has_side(bricks, -1);
  // Where nothing else is outside, as in a field of just two values, the active unset cells are the outer half.
  if (!has_outer_half_) set_sides(-1);
}

// One vote could be a ray through a hole in the band, so it takes two. But a pool that reaches from wall to wall gives
// the cells under it only one; and with no outer half, rays from outside meet interior cells too.
void Band::count_votes_needed(const Box<3>& domain) {
  if (!bricks.empty()) reach = {bricks[0].origin, bricks[0].origin};
  for (const BandBrick& brick : bricks) {
    for (int axis = 0; axis < 3; ++axis) {
      reach.lo[axis] = std::min(reach.lo[axis], brick.origin[axis]);
      reach.hi[axis] = std::max(reach.hi[axis], brick.origin[axis] + brick_side);
    }
  }
  int spanned = 0;
  for (int axis = 0; axis < 3; ++axis) {
    spanned += reach.lo[axis] <= domain.lo[axis] && domain.hi[axis] <= reach.hi[axis] ? 1 : 0;
  }
  votes_needed = has_inner_half && !has_outer_half_ ? 6 : spanned >= 2 ? 1 : 2;
  reach = votes_needed == 1 ? domain : intersection(reach, domain);
}

const BandBrick* Band::find(const Coord<3>& origin) const {
  const auto found = std::ranges::lower_bound(bricks, origin, std::less<>(), &BandBrick::origin);
  return found != bricks.end() && found->origin == origin ? &*found : nullptr;
}

// The rim of an open band is no surface, since narrowing the band would seem to remove it. But a surface stays one when
// the outer half is trimmed away.
LeafBits Band::surface_in(const BandBrick& brick, const CellSet& interior) const {
  const BandBrick* beside[6];
  const auto offset = [](int face) {
    return Coord<3>::from([&](int a) { return a == face / 2 ? face % 2 * 2 - 1 : 0; });
  };
  for (int face = 0; face < 6; ++face) beside[face] = find(brick.origin + brick_side * offset(face));
  const CellSet::Part old = old_surface_.part_at(brick.origin);
  LeafBits bits{};
  for (int bit = 0; bit < brick_cells; ++bit) {
    if (brick.cells[bit].side <= 0) continue;
    const Coord<3> c = brick.origin + VdbBrick::point(bit);
    const bool needs_no_outer_half = !has_outer_half_ || old_surface_.contains(old, c);
    for (int face = 0; face < 6; ++face) {
      const int stride = stride_of(face / 2), step = face % 2 * 2 - 1, along = bit / stride % brick_side + step;
      const bool is_beyond = along < 0 || along == brick_side;
      const BandBrick* holder = is_beyond ? beside[face] : &brick;
      const int next = bit + step * stride * (is_beyond ? 1 - brick_side : 1);
      if ((holder != nullptr && holder->cells[next].side < 0) ||
          (needs_no_outer_half && !interior.contains(c + offset(face)))) {
        bits[bit / 32] |= uint32_t{1} << bit % 32;
        break;
      }
    }
  }
  return bits;
}

SolidWords Band::solid_with(std::vector<uint32_t> interior) const {
  std::vector<LeafBits> leaves(bricks.size());
  for_each_block("sporos::vdb::surface", bricks.size(),
                 [&](size_t n) { leaves[n] = surface_in(bricks[n], {interior.data()}); });
  CellSetBuilder surface;
  for (size_t n = 0; n < bricks.size(); ++n) surface.add_leaf(bricks[n].origin, leaves[n]);
  return {std::move(interior), surface.words(), votes_needed};
}

SolidWords solid_of(const VdbCells& cells) {
  const CellSet interior{cells.interior};
  return Band(cells, {}).solid_with({interior.words, interior.root_entry(interior.root_size())});
}

}  // namespace sporos::detail
