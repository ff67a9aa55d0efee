#pragma once

#include <filesystem>
#include <span>

#include "point.hpp"

namespace mpm3d {

// Draws the particles in their tank as lit spheres, coloured by speed, into a 960 x 720 PNG file.
// Particles outside the unit cube are left out. Throws std::runtime_error if the file cannot be written.
void write_picture(const std::filesystem::path& png, std::span<const Point> positions, std::span<const float> speeds,
                   int grid);

}  // namespace mpm3d
