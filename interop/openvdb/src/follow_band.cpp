// The interior of a band that has changed: is_interior for every cell of space, a whole cube at a time where it can be.
#include "band.hpp"
#include "host_loop.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>

namespace sporos::detail {
namespace {

constexpr int brick_lines = brick_cells / brick_side;

// Numbers the lines of a brick along one axis, by any cell on them.
constexpr int line_of(int bit, int axis) {
  return bit / (stride_of(axis) * brick_side) * stride_of(axis) + bit % stride_of(axis);
}

// What rays see from anywhere. Each brick keeps the Sights of the rays that enter it, so no ray is walked.
class Rays {
 public:
  using Face = std::array<Sight, brick_lines>;

  explicit Rays(const Band& band) : bricks_(band.bricks), entering_(bricks_.size()) {
    for (int axis = 0; axis < 3; ++axis) {
      for (size_t n = 0; n < bricks_.size(); ++n) columns_[axis][key(bricks_[n].origin, axis)].push_back(n);
      std::vector<const Column*> columns;
      for (const auto& entry : columns_[axis]) columns.push_back(&entry.second);
      for_each_block("sporos::vdb::rays", columns.size(), [&](size_t n) {
        for (const int step : {-1, 1}) enter(*columns[n], axis, step);
      });
    }
  }

  // For rays that leave the brick of c.
  const Face& beyond(const Coord<3>& c, int axis, int step) const {
    static constexpr Face nothing{};
    const auto found = columns_[axis].find(key(c, axis));
    if (found == columns_[axis].end()) return nothing;
    const Column& column = found->second;
    const int start = (c[axis] & -brick_side) + (step > 0 ? 1 : 0);
    const auto above = std::ranges::partition_point(column, [&](size_t n) { return bricks_[n].origin[axis] < start; });
    if (above == (step > 0 ? column.end() : column.begin())) return nothing;
    return entering_[step > 0 ? *above : above[-1]][direction(axis, step)];
  }

  static int direction(int axis, int step) { return 2 * axis + (step > 0 ? 1 : 0); }

  // Calls f(bit, what the ray from that cell sees), from the far end of each line to the near one.
  template <class F>
  static void sweep(const Sight* cells, const Face& far, int axis, int step, const F& f) {
    const int stride = stride_of(axis);
    for (int line = 0; line < brick_lines; ++line) {
      Sight sight = far[line];
      const int first = line / stride * stride * brick_side + line % stride;
      for (int n = 0; n < brick_side; ++n) {
        const int bit = first + stride * (step > 0 ? brick_side - 1 - n : n);
        if (cells[bit].side != 0) sight = cells[bit];
        sight.lost_surface = sight.lost_surface || cells[bit].lost_surface;
        f(bit, sight);
      }
    }
  }

 private:
  using Column = std::vector<size_t>;  // The bricks in a row along an axis, in order.

  static uint64_t key(const Coord<3>& c, int axis) {
    const auto part = [&](int other) { return uint64_t{static_cast<uint32_t>(c[other % 3] & -brick_side)}; };
    return part(axis + 1) << 32 | part(axis + 2);
  }

  void enter(const Column& column, int axis, int step) {
    Face far{};
    for (size_t n = 0; n < column.size(); ++n) {
      const size_t brick = column[step > 0 ? column.size() - 1 - n : n];
      Face& near = entering_[brick][direction(axis, step)];
      sweep(bricks_[brick].cells, far, axis, step, [&](int bit, Sight sight) { near[line_of(bit, axis)] = sight; });
      far = near;
    }
  }

  const std::vector<BandBrick>& bricks_;
  std::vector<std::array<Face, 6>> entering_;
  std::unordered_map<uint64_t, Column> columns_[3];
};

class NewInterior {
 public:
  NewInterior(const Band& band, const CellSet& old) : band_(band), rays_(band), old_(old) {
    std::vector<Cube> details;
    for (const BandBrick& brick : band.bricks) details.push_back({brick.origin, brick_side, brick.cells});
    for_each_part(old, [&](const Coord<3>& origin, CellSet::Part part) {
      details.push_back({origin, part.side, part.link == CellSet::all ? nullptr : no_cells});
    });
    split(Coord<3>::all(-coord_limit), coord_limit, details);

    std::vector<LeafBits> bits(leaves_.size());
    for_each_block("sporos::vdb::votes", leaves_.size(), [&](size_t n) { bits[n] = vote_by_cell(leaves_[n]); });
    for (size_t n = 0; n < leaves_.size(); ++n) builder_.add_leaf(leaves_[n].origin, bits[n]);
  }

  std::vector<uint32_t> words() const { return builder_.words(); }

 private:
  struct Cube {
    Coord<3> origin;
    int side;
    const Sight* cells;  // Null unless it is a brick whose cells may differ.
  };

  static constexpr Sight no_cells[brick_cells] = {};

  static Box<3> box_of(const Coord<3>& origin, int side) { return {origin, origin + Coord<3>::all(side)}; }

  // Visits the eight cubes of this side from the origin. `details` are the band's bricks and the old interior's parts.
  void split(const Coord<3>& origin, int side, std::span<Cube> details) {
    for (int n = 0; n < 8; ++n) {
      const Box<3> box = box_of(origin + side * Coord<3>(n / 4, n / 2 % 2, n % 2), side);
      const auto rest = std::partition(details.begin(), details.end(), [&](const Cube& detail) {
        return (detail.side < side || detail.cells != nullptr) && box.contains(detail.origin);
      });
      visit(box.lo, side, {details.begin(), rest});
      details = {rest, details.end()};
    }
  }

  void visit(const Coord<3>& origin, int side, std::span<Cube> details) {
    if (details.empty() && vote_as_one(origin, side)) return;
    if (side > brick_side) return split(origin, side / 2, details);
    const auto brick = std::ranges::find_if(details, [](const Cube& detail) { return detail.cells != no_cells; });
    leaves_.push_back({origin, side, brick == details.end() ? no_cells : brick->cells});
  }

  // For a cube with no details in it, which a closed band leaves all on one side. Returns whether its corners agree.
  bool vote_as_one(const Coord<3>& origin, int side) {
    const bool was = old_.contains(origin);
    const Box<3> cube = box_of(origin, side), box = was ? cube : intersection(cube, band_.reach);
    if (box.empty()) return true;
    int inside = 0;
    for (int n = 0; n < 8; ++n) {
      const auto c = Coord<3>::from([&](int axis) { return (n >> axis & 1) == 0 ? box.lo[axis] : box.hi[axis] - 1; });
      const int bit = VdbBrick::index(VdbBrick::remainder(c));
      const auto look = [&](int axis, int step) { return rays_.beyond(c, axis, step)[line_of(bit, axis)]; };
      inside += is_interior(was, band_.votes_needed, look) ? 1 : 0;
    }
    if (inside < 8 || box != cube) return inside == 0;
    builder_.add_cube(origin, side);
    return true;
  }

  LeafBits vote_by_cell(const Cube& brick) const {
    Sight seen[6][brick_cells];
    for (int axis = 0; axis < 3; ++axis) {
      for (const int step : {-1, 1}) {
        Rays::sweep(brick.cells, rays_.beyond(brick.origin, axis, step), axis, step,
                    [&](int bit, Sight sight) { seen[Rays::direction(axis, step)][bit] = sight; });
      }
    }
    const CellSet::Part old = old_.part_at(brick.origin);
    const auto vote = [&](int bit) {
      const Coord<3> c = brick.origin + VdbBrick::point(bit);
      const bool was = old_.contains(old, c);
      const auto look = [&](int axis, int step) { return seen[Rays::direction(axis, step)][bit]; };
      return (was || band_.reach.contains(c)) && is_interior(was, band_.votes_needed, look);
    };
    LeafBits bits{};
    for (int bit = 0; bit < brick_cells; ++bit) {
      const int8_t side = brick.cells[bit].side;
      if (side == 0 ? vote(bit) : side > 0) bits[bit / 32] |= uint32_t{1} << bit % 32;
    }
    return bits;
  }

  const Band& band_;
  const Rays rays_;
  const CellSet old_;
  CellSetBuilder builder_;
  std::vector<Cube> leaves_;  // Those whose cells vote one by one.
};

}  // namespace

SolidWords follow_band(const VdbCells& cells, const uint32_t* old_surface) {
  const Band band(cells, {old_surface});
  // A file's interior may reach where no ray meets its band. That goes too when all of the band does.
  const bool is_gone = !band.has_inner_half && (cells.bricks.count == 0 || CellSet{old_surface}.root_size() > 0);
  return band.solid_with(is_gone ? CellSetBuilder().words() : NewInterior(band, {cells.interior}).words());
}

}  // namespace sporos::detail
