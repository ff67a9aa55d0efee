// What the page on MPI leaves to the reader. It is never linked.
#pragma once

#include "given.hpp"

extern const int my_count;
extern const sp::View<sp::Coord<3>*> my_points;
inline constexpr auto laplacian = [](auto /*cell*/, auto u) { return u(-1, 0, 0) - 2 * u(0, 0, 0) + u(1, 0, 0); };
