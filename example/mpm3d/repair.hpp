#pragma once

#include "mesh.hpp"

namespace mpm3d {

// Drops repeated and degenerate faces, and turns the rest so that connected faces agree on which side is outside.
// A closed shell that faces inwards stays a cavity if it lies within the bounds of the rest. Holes stay open.
// The mesh must lie in the unit cube.
Mesh repair(const Mesh& mesh);

}  // namespace mpm3d
