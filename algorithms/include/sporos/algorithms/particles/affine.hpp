// A value that changes linearly around a particle.
#pragma once

#include <sporos/core/math/mat.hpp>

namespace sporos {
namespace detail {

// A number or a Vec, as so many components.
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

}  // namespace detail

// At a distance d from the particle it is value + gradient * d. The gradient is per unit of the world: a Vec<T, Rank>
// for a number, and a Mat<S, N, Rank> for a Vec<S, N>.
template <class T, int Rank>
struct Affine {
  T value;
  typename detail::Components<T>::template Gradient<Rank> gradient;
};

template <class Number, class T, int Rank>
  requires std::is_arithmetic_v<Number>
Affine(Number, Vec<T, Rank>) -> Affine<T, Rank>;
template <class T, int N, int Rank>
Affine(Vec<T, N>, Mat<T, N, Rank>) -> Affine<Vec<T, N>, Rank>;

namespace detail {

template <class T>
inline constexpr bool is_affine = false;
template <class T, int Rank>
inline constexpr bool is_affine<Affine<T, Rank>> = true;

}  // namespace detail
}  // namespace sporos
