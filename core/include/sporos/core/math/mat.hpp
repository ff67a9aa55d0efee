// A small matrix of numbers. As with Vec, each operation is written out, so that a loop which holds it can vectorise.
#pragma once

#include <sporos/core/math/vec.hpp>

namespace sporos {

// R rows and C columns. Mat<float, 2, 2>{1, 2, 3, 4} lists them row by row; Mat<float, 2, 2>{} is zero.
template <class T, int R, int C>
struct Mat {
  T values[R * C];

  Mat() = default;

  template <std::convertible_to<T>... Entries>
    requires(sizeof...(Entries) == R * C)
  SPOROS_INLINE constexpr Mat(Entries... entries) : values{static_cast<T>(entries)...} {}

  // The matrix whose entry (i, j) is f(i, j).
  template <class F>
  SPOROS_INLINE static constexpr Mat from(const F& f) {
    return from(f, std::make_integer_sequence<int, R * C>{});
  }
  SPOROS_INLINE static constexpr Mat identity() {
    return from([](int i, int j) SPOROS_ALWAYS_INLINE { return i == j ? T(1) : T(0); });
  }
  SPOROS_INLINE static constexpr Mat diagonal(const Vec<T, R>& entries) {
    return from([&](int i, int j) SPOROS_ALWAYS_INLINE { return i == j ? entries[i] : T(0); });
  }

  SPOROS_INLINE constexpr T& operator()(int i, int j) { return values[i * C + j]; }
  SPOROS_INLINE constexpr const T& operator()(int i, int j) const { return values[i * C + j]; }
  SPOROS_INLINE constexpr Vec<T, C> row(int i) const {
    return Vec<T, C>::from([&](int j) SPOROS_ALWAYS_INLINE { return (*this)(i, j); });
  }
  SPOROS_INLINE constexpr Vec<T, R> column(int j) const {
    return Vec<T, R>::from([&](int i) SPOROS_ALWAYS_INLINE { return (*this)(i, j); });
  }

  SPOROS_INLINE constexpr Mat& operator+=(const Mat& b) { return *this = *this + b; }
  SPOROS_INLINE constexpr Mat& operator-=(const Mat& b) { return *this = *this - b; }
  SPOROS_INLINE constexpr Mat& operator*=(T b) { return *this = *this * b; }
  SPOROS_INLINE constexpr Mat& operator/=(T b) { return *this = *this / b; }

  friend SPOROS_INLINE constexpr Mat operator+(const Mat& a, const Mat& b) {
    return from([&](int i, int j) SPOROS_ALWAYS_INLINE { return a(i, j) + b(i, j); });
  }
  friend SPOROS_INLINE constexpr Mat operator-(const Mat& a, const Mat& b) {
    return from([&](int i, int j) SPOROS_ALWAYS_INLINE { return a(i, j) - b(i, j); });
  }
  friend SPOROS_INLINE constexpr Mat operator*(const Mat& a, T b) {
    return from([&](int i, int j) SPOROS_ALWAYS_INLINE { return a(i, j) * b; });
  }
  friend SPOROS_INLINE constexpr Mat operator/(const Mat& a, T b) {
    return from([&](int i, int j) SPOROS_ALWAYS_INLINE { return a(i, j) / b; });
  }
  friend SPOROS_INLINE constexpr Mat operator*(T a, const Mat& b) { return b * a; }
  friend SPOROS_INLINE constexpr Mat operator-(const Mat& a) { return a * T(-1); }

  friend SPOROS_INLINE constexpr Vec<T, R> operator*(const Mat& a, const Vec<T, C>& b) {
    return Vec<T, R>::from([&](int i) SPOROS_ALWAYS_INLINE { return dot(a.row(i), b); });
  }

  friend SPOROS_INLINE constexpr bool operator==(const Mat& a, const Mat& b) {
    for (int n = 0; n < R * C; ++n) {
      if (!(a.values[n] == b.values[n])) return false;
    }
    return true;
  }

  // Each entry converted, as by static_cast.
  template <class U>
  SPOROS_INLINE constexpr Mat<U, R, C> as() const {
    return Mat<U, R, C>::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return static_cast<U>((*this)(i, j)); });
  }

 private:
  template <class F, int... N>
  SPOROS_INLINE static constexpr Mat from(const F& f, std::integer_sequence<int, N...> /*entries*/) {
    return Mat(f(N / C, N % C)...);
  }
};

template <class T, int R, int K, int C>
SPOROS_INLINE constexpr Mat<T, R, C> operator*(const Mat<T, R, K>& a, const Mat<T, K, C>& b) {
  return Mat<T, R, C>::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return dot(a.row(i), b.column(j)); });
}

template <class T, int R, int C>
SPOROS_INLINE constexpr Mat<T, C, R> transpose(const Mat<T, R, C>& m) {
  return Mat<T, C, R>::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return m(j, i); });
}

template <class T, int R, int C>
SPOROS_INLINE Mat<T, R, C> select(bool condition, const Mat<T, R, C>& a, const Mat<T, R, C>& b) {
  return Mat<T, R, C>::from([&](int i, int j)
                                SPOROS_ALWAYS_INLINE { return sporos::select(condition, a(i, j), b(i, j)); });
}

// a b^T.
template <class T, int R, int C>
SPOROS_INLINE constexpr Mat<T, R, C> outer(const Vec<T, R>& a, const Vec<T, C>& b) {
  return Mat<T, R, C>::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return a[i] * b[j]; });
}

template <class T, int N>
SPOROS_INLINE constexpr T trace(const Mat<T, N, N>& m) {
  T sum = m(0, 0);
  detail::static_for<N - 1>([&](int i) SPOROS_ALWAYS_INLINE { sum += m(i + 1, i + 1); });
  return sum;
}

// The sum of the products of their entries, a : b.
template <class T, int R, int C>
SPOROS_INLINE constexpr T dot(const Mat<T, R, C>& a, const Mat<T, R, C>& b) {
  T sum = dot(a.row(0), b.row(0));
  detail::static_for<R - 1>([&](int i) SPOROS_ALWAYS_INLINE { sum += dot(a.row(i + 1), b.row(i + 1)); });
  return sum;
}

// Frobenius's.
template <std::floating_point T, int R, int C>
SPOROS_INLINE T norm(const Mat<T, R, C>& m) {
  return detail::square_root(dot(m, m));
}

template <class T, int N>
SPOROS_INLINE constexpr T determinant(const Mat<T, N, N>& m);

namespace detail {

template <class T, int N>
SPOROS_INLINE constexpr T cofactor([[maybe_unused]] const Mat<T, N, N>& m, [[maybe_unused]] int row,
                                   [[maybe_unused]] int column) {
  static_assert(N <= 4, "determinant and inverse take matrices of up to 4 x 4");
  if constexpr (N == 1) {
    return 1;
  } else {
    const T minor = determinant(Mat<T, N - 1, N - 1>::from(
        [&](int i, int j) SPOROS_ALWAYS_INLINE { return m(i < row ? i : i + 1, j < column ? j : j + 1); }));
    return (row + column) % 2 == 0 ? minor : -minor;
  }
}

}  // namespace detail

template <class T, int N>
SPOROS_INLINE constexpr T determinant(const Mat<T, N, N>& m) {
  return dot(m.row(0), Vec<T, N>::from([&](int j) SPOROS_ALWAYS_INLINE { return detail::cofactor(m, 0, j); }));
}

// By cofactors. As with 1 / 0, that of a singular matrix is not finite.
template <std::floating_point T, int N>
SPOROS_INLINE Mat<T, N, N> inverse(const Mat<T, N, N>& m) {
  // Each row is brought near 1 first, or the determinant of a small or large matrix would leave the range.
  const auto scales = Vec<T, N>::from([&](int i) SPOROS_ALWAYS_INLINE { return detail::unit_scale(m.row(i).values); });
  const auto a = Mat<T, N, N>::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return m(i, j) * scales[i]; });
  const T reciprocal = 1 / determinant(a);
  return Mat<T, N, N>::from([&](int i, int j)
                                SPOROS_ALWAYS_INLINE { return detail::cofactor(a, j, i) * reciprocal * scales[j]; });
}

}  // namespace sporos
