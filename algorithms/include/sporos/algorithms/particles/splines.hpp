// The B-splines that link a particle to the nodes around it, on one axis.
//
// The nodes are at the offsets of Footprint from an anchor: the nearest node if they are odd in number, and else the
// one at or below the particle. `weights` takes the distance from the anchor to the particle, in cells. `inertia` is
// APIC's D, the sum of W d^2, where that is a constant.
#pragma once

#include <sporos/containers/traversal/shapes.hpp>

namespace sporos {

struct Linear {
  using Footprint = Window<0, 1>;

  template <class T>
  SPOROS_INLINE static Vec<T, 2> weights(T f) {
    return {1 - f, f};
  }
};

struct Quadratic {
  using Footprint = Window<-1, 1>;
  static constexpr double inertia = 1.0 / 4;

  template <class T>
  SPOROS_INLINE static Vec<T, 3> weights(T f) {
    const T below = T{0.5} - f;
    const T above = T{0.5} + f;
    return {T{0.5} * below * below, T{0.75} - f * f, T{0.5} * above * above};
  }
};

struct Cubic {
  using Footprint = Window<-1, 2>;
  static constexpr double inertia = 1.0 / 3;

  template <class T>
  SPOROS_INLINE static Vec<T, 4> weights(T f) {
    const auto inner = [](T d) SPOROS_ALWAYS_INLINE { return T(2.0 / 3) + d * d * (T{0.5} * d - 1); };
    const auto outer = [](T d) SPOROS_ALWAYS_INLINE { return T(1.0 / 6) * d * d * d; };
    return {outer(1 - f), inner(f), inner(1 - f), outer(f)};
  }
};

}  // namespace sporos
