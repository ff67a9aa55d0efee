#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "point.hpp"

namespace mpm3d {

using Colour = Point;  // linear red, green and blue

inline constexpr int width = 960, height = 720;

// Clamps to [0, 1]; NaN becomes 0.
inline float saturate(float x) { return x > 0 ? std::min(x, 1.f) : 0; }

// Painted from front to back, so that what is hidden is never shaded.
class Canvas {
 public:
  void paint_sphere(float x, float y, float radius, auto shade) {
    const float reach = radius + 0.5f;
    const int left = std::max(0, int(x - reach + 1)), right = std::min(width - 1, int(x + reach));
    const int top = std::max(0, int(y - reach + 1)), bottom = std::min(height - 1, int(y + reach));
    std::optional<Colour> colour;
    for (int j = top; j <= bottom; ++j) {
      for (int i = left; i <= right; ++i) {
        if (is_covered(i, j)) continue;
        const float dx = float(i) - x, dy = float(j) - y;
        const float coverage = saturate(reach - std::sqrt(dx * dx + dy * dy));
        if (coverage == 0) continue;
        if (!colour) colour = shade();
        const float roundness = 1.1f - (0.1f * dx + 0.25f * dy + 0.25f * (dx * dx + dy * dy) / reach) / reach;
        paint(i, j, roundness * *colour, coverage);
      }
    }
  }

  void paint_background(auto shade) {
    for (int j = 0; j < height; ++j)
      for (int i = 0; i < width; ++i)
        if (!is_covered(i, j)) paint(i, j, shade(float(i), float(j)), 1);
  }

  // A gamma of 2 stands in for sRGB's curve.
  std::vector<std::uint8_t> bytes() const {
    std::vector<std::uint8_t> rgb(3 * colours_.size());
    for (std::size_t i = 0; i < rgb.size(); ++i)
      rgb[i] = static_cast<std::uint8_t>(std::lrint(255 * std::sqrt(saturate(colours_[i / 3][i % 3]))));
    return rgb;
  }

 private:
  static std::size_t index(int i, int j) { return static_cast<std::size_t>(j) * width + static_cast<std::size_t>(i); }
  bool is_covered(int i, int j) const { return uncovered_[index(i, j)] < 0.004f; }

  void paint(int i, int j, const Colour& colour, float coverage) {
    const float share = coverage * uncovered_[index(i, j)];
    colours_[index(i, j)] = colours_[index(i, j)] + share * colour;
    uncovered_[index(i, j)] -= share;
  }

  std::vector<Colour> colours_ = std::vector<Colour>(width * height);
  std::vector<float> uncovered_ = std::vector<float>(width * height, 1);
};

}  // namespace mpm3d
