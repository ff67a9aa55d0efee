#include "halves.hpp"

#include <sporos/core/math/floating.hpp>

#include "host_loop.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace sporos::detail {
namespace {

constexpr double rounds_to_infinity = 65520 - 0x1p-9;  // OpenVDB rounds a double to a float first.
constexpr double smallest_half = 0x1p-24;

// 0 for infinity and NaN, which a half holds.
double finite_size(double value) { return is_finite(value) ? std::abs(value) : 0; }

[[noreturn]] void refuse(const std::string& what, double size, const std::string& reason) {
  std::ostringstream message;
  message << what << " has size " << size << ", which is " << reason << "; set save_as_half to false";
  throw DomainError(message.str());
}

void require_in_range(const std::string& what, double size) {
  if (size >= rounds_to_infinity) refuse(what, size, "beyond the 65504 that a half can hold");
}

template <class T>
void require_halves_of(const VdbCells& cells) {
  const int components = cells.type.components;
  for (int n = 0; n < components; ++n) {
    require_in_range("its background", finite_size(static_cast<const T*>(cells.background)[n]));
  }
  require_in_range("the value of its inside", finite_size(cells.interior_value));

  struct Largest {
    double size = 0;
    Coord<3> cell;
  };
  std::vector<Largest> by_brick(static_cast<size_t>(cells.bricks.count));
  for_each_block("sporos::vdb::halves", by_brick.size(), [&](size_t n) {
    const ListEntry& brick = cells.bricks.entries[n];
    const T* values = static_cast<const T*>(cells.values) + size_t{brick.node} * VdbBrick::volume() * components;
    for (int bit = 0; bit < VdbBrick::volume(); ++bit) {
      if ((cells.bricks.masks[n * VdbBrick::words() + bit / 64] >> bit % 64 & 1) == 0) continue;
      for (int component = 0; component < components; ++component) {
        const double size = finite_size(values[bit * components + component]);
        if (size > by_brick[n].size) by_brick[n] = {size, to_rank<3>(brick.origin) + VdbBrick::point(bit)};
      }
    }
  });
  if (by_brick.empty()) return;
  const auto [size, cell] = std::ranges::max(by_brick, {}, &Largest::size);
  const std::string what = "its largest value, at " + to_string(to_rank<4>(cell), 3) + ",";
  require_in_range(what, size);
  // Small values beside larger ones may round to 0, as the edge of any smoke does. A whole field may not.
  if (std::abs(std::remainder(size, smallest_half)) > size / 100) refuse(what, size, "too small for a half to hold");
}

}  // namespace

void require_halves(const VdbCells& cells) {
  if (cells.type.scalar == VdbScalar::float32) require_halves_of<float>(cells);
  if (cells.type.scalar == VdbScalar::float64) require_halves_of<double>(cells);
}

}  // namespace sporos::detail
