// The reference: what a launch must give, worked out by plain loops that are compiled without optimisation.
#pragma once

#include "data.hpp"

namespace differential {

// An item of a launch. Its index is its cell's, unless it is a particle.
struct Site {
  int n;
  Coord c;
};

// In the order that Serial visits them. Particles have no stated order.
std::vector<Site> sites(const Setup& setup);

// Adds to the kernel's own effects what the pattern does with its values, of which there is one for each site.
Outcome with_results(const Setup& setup, const std::vector<double>& values, Outcome effects);

template <class T>
struct PlainStencil {
  PlainField<T> field;
  Coord centre;

  T operator()(int i, int j, int k) const { return field(centre + Coord(i, j, k)); }
  bool active(int i, int j, int k) const { return field.setup.is_active(centre + Coord(i, j, k)); }
};

}  // namespace differential
