// A value that changes linearly around a particle.
#pragma once

#include <sporos/core/math/components.hpp>

namespace sporos {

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
