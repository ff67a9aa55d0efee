#include "setup.hpp"

#include <string_view>

namespace differential {

int Setup::draw(const char* sequence, int item, int count) const {
  std::uint64_t state = seed;
  const auto mix = [&](std::uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15;
    state ^= state >> 29;
  };
  for (const char letter : std::string_view(sequence)) mix(static_cast<std::uint64_t>(letter));
  mix(static_cast<std::uint64_t>(item));
  mix(0);
  return static_cast<int>((state >> 16) % static_cast<std::uint64_t>(count));
}

bool Setup::is_active(const Coord& c) const {
  if (!domain.contains(c)) return false;
  const int kind = draw("block", flat(Coord::from([&](int axis) { return c[axis] / leaf.extents[axis]; })), 6);
  if (kind == 0) return false;
  if (kind <= 2 || leaf.is_dense) return true;
  if (kind == 3) return draw("cell", flat(c), 4) != 0;
  const bool is_stray = draw("cell", flat(c), 20) == 0;
  if (kind == 4) return is_stray;
  Coord row = c;
  row[leaf.is_column_major ? 0 : 2] = 0;
  return is_stray || draw("row", flat(row), 2) == 0;
}

Coord Setup::home_of(int particle) const {
  // A third crowd into one corner, so that bins are of all sizes. No footprint leaves the domain.
  const Coord room = particle % 3 == 0 ? Coord(5, 5, 5) : domain.hi - Coord::all(2);
  return Coord::from([&](int axis) { return 1 + draw("home", 3 * particle + axis, room[axis]); });
}

}  // namespace differential
