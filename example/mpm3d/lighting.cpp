#include "lighting.hpp"

#include <algorithm>
#include <cmath>

namespace mpm3d {
namespace {

// The lattice reaches beyond the unit cube in x and z, where the shadows fall. A layer of constant y is contiguous.
constexpr float cells_per_unit = 56;
constexpr Point origin{-0.6f, -0.05f, -0.55f};
constexpr std::size_t row = 104, rows = 100, layer = row * rows, layers = 64;

// Calls visit(index, weight) for the eight nodes around p, or for none beyond the lattice.
void for_corners(const Point& p, auto visit) {
  const auto [x, y, z] = cells_per_unit * (p - origin);
  if (!(x >= 0 && x < row - 1 && y >= 0 && y < layers - 1 && z >= 0 && z < rows - 1)) return;
  const unsigned i = unsigned(x), j = unsigned(y), k = unsigned(z);
  const float fx = x - float(i), fy = y - float(j), fz = z - float(k);
  const auto visit_pair = [&](std::size_t index, float weight) {
    visit(index, weight * (1 - fx));
    visit(index + 1, weight * fx);
  };
  const std::size_t base = j * layer + k * row + i;
  visit_pair(base, (1 - fy) * (1 - fz));
  visit_pair(base + row, (1 - fy) * fz);
  visit_pair(base + layer, fy * (1 - fz));
  visit_pair(base + layer + row, fy * fz);
}

float sample(const std::vector<float>& field, const Point& p) {
  float sum = 0;
  for_corners(p, [&](std::size_t index, float weight) { sum += weight * field[index]; });
  return sum;
}

// An exponential filter, run both ways along each axis. Cutting off its tails avoids slow subnormal numbers.
void blur(std::vector<float>& field, float keep) {
  const auto mix = [=](float& value, float previous) {
    value += keep * (previous - value);
    if (value < 1e-6f) value = 0;
  };
  for (const std::size_t stride : {std::size_t{1}, row, layer}) {
    for (std::size_t i = stride; i < field.size(); ++i) mix(field[i], field[i - stride]);
    for (std::size_t i = field.size() - 1; i >= stride; --i) mix(field[i - stride], field[i]);
  }
}

// Slants space so that the sun's rays are vertical.
Point along_sun(const Point& p) {
  return {p[0] - p[1] * Lighting::towards_sun[0], p[1], p[2] - p[1] * Lighting::towards_sun[2]};
}

}  // namespace

Lighting::Lighting(std::span<const Point> positions, float particle_volume)
    : shade_(layer * layers), near_density_(layer * layers) {
  const float amount = particle_volume * cells_per_unit * cells_per_unit * cells_per_unit;
  for (const Point& p : positions) {
    for_corners(p, [&](std::size_t index, float weight) { near_density_[index] += amount * weight; });
    for_corners(along_sun(p), [&](std::size_t index, float weight) { shade_[index] += amount * weight; });
  }
  for (std::size_t i = shade_.size() - 1; i >= layer; --i) shade_[i - layer] += shade_[i];
  for (float& shade : shade_) shade = shade > 0 ? 1 - std::exp(-0.9f * shade) : 0;
  blur(shade_, 0.3f);

  for (float& density : near_density_) density = std::min(density, 1.3f);
  wide_density_ = near_density_;
  blur(wide_density_, 0.75f);
}

float Lighting::sun(const Point& p) const { return 1 - sample(shade_, along_sun(p)); }

float Lighting::sky(const Point& p) const { return std::max(0.15f, 1 - 1.7f * sample(wide_density_, p)); }

Point Lighting::outwards(const Point& p) const {
  const auto drop = [&](const Point& axis) {
    const Point step = (1 / cells_per_unit) * axis;
    return sample(near_density_, p - step) - sample(near_density_, p + step);
  };
  return {drop({1, 0, 0}), drop({0, 1, 0}), drop({0, 0, 1})};
}

}  // namespace mpm3d
