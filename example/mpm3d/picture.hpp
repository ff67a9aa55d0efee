#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "point.hpp"

namespace mpm3d {

// A material's colours, from rest to a high speed, and how much it shines.
struct Look {
  std::array<Point, 5> ramp;
  float gloss;
};

// Of liquid, snow or jelly.
Look look_of(std::string_view material);

// Draws the particles in their tank as lit spheres, coloured by speed, into a 960 x 720 PNG file.
// Particles outside the unit cube are left out. Throws std::runtime_error if the file cannot be written.
void write_picture(const std::filesystem::path& png, std::span<const Point> positions, std::span<const float> speeds,
                   int grid, const Look& look = look_of("liquid"));

}  // namespace mpm3d
