// Values that are taken apart into numbers.
#pragma once

#include <sporos/core/math/mat.hpp>

namespace sporos::detail {

// A Vec, as so many components. Anything else is one.
template <class T>
struct Components {
  using Scalar = T;
  template <int Rank>
  using Gradient = Vec<T, Rank>;
  static constexpr int count = 1;

  template <class Value>
  SPOROS_INLINE static Value& of(Value& value, int /*component*/) {
    return value;  // NOLINT(bugprone-return-const-ref-from-parameter): the caller holds it.
  }
  template <class Slopes>
  SPOROS_INLINE static auto& of(Slopes& gradient, int /*component*/, int axis) {
    return gradient[axis];
  }
};

template <class T, int N>
struct Components<Vec<T, N>> {
  using Scalar = T;
  template <int Rank>
  using Gradient = Mat<T, N, Rank>;
  static constexpr int count = N;

  template <class Value>
  SPOROS_INLINE static auto& of(Value& value, int component) {
    return value[component];
  }
  template <class Slopes>
  SPOROS_INLINE static auto& of(Slopes& gradient, int component, int axis) {
    return gradient(component, axis);
  }
};

}  // namespace sporos::detail
