// Singular values, the polar decomposition and eigenvalues of 2 x 2 and 3 x 3 matrices.
//
// All three rest on one fixed sequence of steps, with no iteration to convergence and no branch, so a loop over
// particles that calls them is still vectorised. No finite matrix makes them divide by zero or form a NaN.
#pragma once

#include <sporos/core/math/mat.hpp>

namespace sporos {

// m = u * diagonal(sigma) * transpose(v). Both are rotations. Sigma falls in magnitude, and only its last component may
// be negative.
template <class T, int N>
struct Svd {
  Mat<T, N, N> u;
  Vec<T, N> sigma;
  Mat<T, N, N> v;
};

// m = r * s, with a rotation and a symmetric matrix.
template <class T, int N>
struct Polar {
  Mat<T, N, N> r;
  Mat<T, N, N> s;
};

// m = vectors * diagonal(values) * transpose(vectors). The values fall, and their vectors are a rotation's columns.
template <class T, int N>
struct SymmetricEigen {
  Vec<T, N> values;
  Mat<T, N, N> vectors;
};

namespace detail {

// A matrix m, whose largest entry is near 1, times the rotation that makes its columns orthogonal and fall in length.
//
// In 2-D that is one Jacobi rotation. In 3-D, one eigenvalue of m^T m always lies well apart from the other two, so its
// vector can be had in closed form with no loss of accuracy. One Jacobi rotation across that vector does the rest.
template <HasBits T, int N>
class OrthogonalColumns {
  static_assert(N == 2 || N == 3, "svd, polar and symmetric_eigen take 2 x 2 and 3 x 3 matrices");
  using Column = Vec<T, N>;
  using Matrix = Mat<T, N, N>;

 public:
  SPOROS_INLINE explicit OrthogonalColumns(const Matrix& m) {
    int is_longest = 1;
    if constexpr (N == 2) {
      axes_[0] = {1, 0};
      axes_[1] = {0, 1};
    } else {
      axes_[0] = lone_eigenvector(transpose(m) * m, is_longest);
      axes_[1] = across(axes_[0]);
      axes_[2] = cross(axes_[0], axes_[1]);
    }
    static_for<N>([&](int j) SPOROS_ALWAYS_INLINE { columns_[j] = m * axes_[j]; });
    rotate(N - 2, N - 1);
    if constexpr (N == 3) {
      const auto cycle = [&](Column(&three)[3]) SPOROS_ALWAYS_INLINE {
        const Column before[] = {three[0], three[1], three[2]};
        static_for<3>([&](int j)
                          SPOROS_ALWAYS_INLINE { three[j] = choose(is_longest, before[j], before[(j + 1) % 3]); });
      };
      cycle(axes_);
      cycle(columns_);
    }
  }

  // That rotation.
  SPOROS_INLINE Matrix right() const { return from_columns(axes_); }

  // The rotation whose columns have the directions of these, where they have any.
  SPOROS_INLINE Matrix left() const {
    const Column first = direction(columns_[0]);
    if constexpr (N == 2) {
      return from_columns({first, Column{-first[1], first[0]}});
    } else {
      // The second is sought in the plane across the first, so it is orthogonal even if its column is only rounding.
      const Column one = across(first);
      const Column other = cross(first, one);
      const Vec<T, 2> way = direction(Vec<T, 2>{dot(one, columns_[1]), dot(other, columns_[1])});
      return from_columns({first, way[0] * one + way[1] * other, way[0] * other - way[1] * one});
    }
  }

  // Of the columns, along those of left(). Rounding must not leave equal ones out of order.
  SPOROS_INLINE Column lengths(const Matrix& u) const {
    auto sigma = Column::from([&](int j) SPOROS_ALWAYS_INLINE { return dot(u.column(j), columns_[j]); });
    static_for<N - 1>([&](int j) SPOROS_ALWAYS_INLINE {
      const T size = from_bits<T>(min(magnitude_bits(sigma[j + 1]), magnitude_bits(sigma[j])));
      sigma[j + 1] = j + 2 < N ? size : with_sign_of(size, sigma[j + 1]);
    });
    return sigma;
  }

 private:
  // Far below rounding, and its square is still a normal number.
  static constexpr T tiny = sizeof(T) == 4 ? T(0x1p-60) : T(0x1p-500);

  // Of a symmetric matrix: that of the greatest or else the least eigenvalue, whichever is further from the middle one.
  SPOROS_INLINE static Column lone_eigenvector(const Matrix& gram, int& is_greatest) {
    // Shifted to a trace of 0 and scaled, its eigenvalues are the roots of x^3 - 3 x = 2 r, with |r| <= 1.
    const T gap = gram(0, 0) - gram(1, 1);
    const Column gaps{0, gap + with_sign_of(tiny, gap), gram(0, 0) - gram(2, 2)};
    const Column diagonal = Column::all((gaps[1] + gaps[2]) * T(1.0 / 3)) - gaps;
    const Column corners{gram(1, 2), gram(0, 2), gram(0, 1)};
    const T scale = 1 / square_root((dot(diagonal, diagonal) + 2 * dot(corners, corners)) * T(1.0 / 6));
    const auto shifted = [&](T by) SPOROS_ALWAYS_INLINE {
      return Matrix::from([&](int i, int j) SPOROS_ALWAYS_INLINE {
        return i == j ? diagonal[i] * scale - by : corners[3 - i - j] * scale;
      });
    };
    const T signed_r = T{0.5} * determinant(shifted(0));
    is_greatest = !is_negative(signed_r);

    // A cubic fits the largest root to 1e-4, and each of Newton's steps squares the error.
    const T r = absolute(signed_r);
    T root = T(1.732133) + r * (T(0.330661) + r * (T(-0.081382) + r * T(0.018639)));
    static_for<sizeof(T) / 4>(
        [&](int /*step*/) SPOROS_ALWAYS_INLINE { root = (root * root * root + r) / (T{1.5} * (root * root - 1)); });

    // Each column of the adjugate is a multiple of the vector. The longest has the largest entry on the diagonal.
    const Matrix singular = shifted(with_sign_of(root, signed_r));
    const Matrix adjugate =
        Matrix::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return cofactor(singular, min(i, j), max(i, j)); });
    const Column of_two = choose(adjugate(0, 0) > adjugate(1, 1), adjugate.column(0), adjugate.column(1));
    const T larger = input_or(adjugate(0, 0) > adjugate(1, 1), adjugate(0, 0), adjugate(1, 1));
    const Column longest = choose(larger > adjugate(2, 2), of_two, adjugate.column(2));
    return longest * (1 / norm(longest));
  }

  // A unit vector across another: the first axis, under the reflection that takes the third axis along that one.
  SPOROS_INLINE static Column across(const Column& unit) {
    const Column mirror{unit[0], unit[1], unit[2] + with_sign_of(T{1}, unit[2])};
    return Column{1, 0, 0} - mirror * (unit[0] / absolute(mirror[2]));
  }

  SPOROS_INLINE static Column choose(int takes_first, const Column& first, const Column& second) {
    return Column::from([&](int i) SPOROS_ALWAYS_INLINE { return input_or(takes_first, first[i], second[i]); });
  }

  // Makes two columns orthogonal, with the longer in place p. Twice the angle has the direction (gap, coupling).
  SPOROS_INLINE void rotate(int p, int q) {
    const T gap = dot(columns_[p], columns_[p]) - dot(columns_[q], columns_[q]);
    const T coupling = 2 * dot(columns_[p], columns_[q]);
    const T width = absolute(gap) + tiny;
    const T longer = width + square_root(width * width + coupling * coupling);
    const T to_unit = 1 / square_root(longer * longer + coupling * coupling);
    const T cosine = input_or(!is_negative(gap), longer, coupling) * to_unit;
    const T sine = input_or(!is_negative(gap), coupling, longer) * to_unit;
    const auto turn = [&](auto& a, auto& b) SPOROS_ALWAYS_INLINE {
      const auto before = a;
      a = cosine * a + sine * b;
      b = cosine * b - sine * before;
    };
    turn(columns_[p], columns_[q]);
    turn(axes_[p], axes_[q]);
  }

  // The first axis, for a vector of zeros.
  template <int M>
  SPOROS_INLINE static Vec<T, M> direction(Vec<T, M> a) {
    a[0] += with_sign_of(tiny, a[0]);
    return a * (1 / norm(a));
  }

  SPOROS_INLINE static Matrix from_columns(const Column (&columns)[N]) {
    return Matrix::from([&](int i, int j) SPOROS_ALWAYS_INLINE { return columns[j][i]; });
  }

  Column axes_[N];
  Column columns_[N];
};

}  // namespace detail

// Right for singular and inverted matrices too. The error is a few roundings of the largest singular value.
template <std::floating_point T, int N>
SPOROS_INLINE Svd<T, N> svd(const Mat<T, N, N>& m) {
  const T scale = detail::unit_scale(m.values);
  const detail::OrthogonalColumns<T, N> columns(m * scale);
  const Mat<T, N, N> u = columns.left();
  return {u, columns.lengths(u) * (1 / scale), columns.right()};
}

// For an inverted matrix `r` is still a rotation, the nearest one, and `s` has a negative eigenvalue.
template <std::floating_point T, int N>
SPOROS_INLINE Polar<T, N> polar(const Mat<T, N, N>& m) {
  const Svd<T, N> parts = svd(m);
  return {parts.u * transpose(parts.v), Mat<T, N, N>::from([&](int i, int j) SPOROS_ALWAYS_INLINE {
            return dot(parts.v.row(min(i, j)) * parts.sigma, parts.v.row(max(i, j)));
          })};
}

// Of the matrix's symmetric part.
template <std::floating_point T, int N>
SPOROS_INLINE SymmetricEigen<T, N> symmetric_eigen(const Mat<T, N, N>& m) {
  const T scale = detail::unit_scale(m.values);
  const Mat<T, N, N> a = (m * scale + transpose(m * scale)) * T{0.5};
  // The shift leaves no eigenvalue negative, and the eigenvectors are then the singular vectors.
  const Mat<T, N, N> vectors = detail::OrthogonalColumns<T, N>(a + norm(a) * Mat<T, N, N>::identity()).right();
  auto values =
      Vec<T, N>::from([&](int j) SPOROS_ALWAYS_INLINE { return dot(vectors.column(j), a * vectors.column(j)); });
  detail::static_for<N - 1>([&](int j) SPOROS_ALWAYS_INLINE { values[j + 1] = min(values[j + 1], values[j]); });
  return {values * (1 / scale), vectors};
}

}  // namespace sporos
