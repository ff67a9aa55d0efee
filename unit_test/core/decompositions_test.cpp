// svd, polar and symmetric_eigen against Eigen. They raise no floating-point exception.
#include <sporos/core.hpp>

#include <gtest/gtest.h>
#include <Eigen/Eigenvalues>
#include <Eigen/SVD>

#include <cfenv>
#include <random>

namespace {

namespace sp = sporos;
using Exact = Eigen::Matrix<long double, Eigen::Dynamic, Eigen::Dynamic>;

template <class T, int R, int C>
Exact exact(const sp::Mat<T, R, C>& m) {
  return Exact::NullaryExpr(R, C, [&](Eigen::Index i, Eigen::Index j) {
    return static_cast<long double>(m(static_cast<int>(i), static_cast<int>(j)));
  });
}

template <class T, int N>
void expect_decomposed(const sp::Mat<T, N, N>& m) {
  using Mat = sp::Mat<T, N, N>;
  std::feclearexcept(FE_ALL_EXCEPT);
  const Mat symmetric = Mat::from([&](int i, int j) { return m(std::min(i, j), std::max(i, j)); });
  const auto [u, sigma, v] = sp::svd(m);
  const auto [r, s] = sp::polar(m);
  const auto [values, vectors] = sp::symmetric_eigen(symmetric);
  ASSERT_EQ(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW), 0) << exact(m);

  const long double rounding = 16 * std::numeric_limits<T>::epsilon();
  const auto tolerance = [&](const Mat& a) {
    return rounding * exact(a).norm() + 8 * std::numeric_limits<T>::denorm_min();
  };
  for (const Mat& rotation : {u, v, r, vectors}) {
    ASSERT_LE((exact(rotation).transpose() * exact(rotation) - Exact::Identity(N, N)).norm(), rounding) << exact(m);
    ASSERT_GT(sp::determinant(rotation), 0) << exact(m);
  }
  ASSERT_LE((exact(u) * exact(Mat::diagonal(sigma)) * exact(v).transpose() - exact(m)).norm(), tolerance(m))
      << exact(m);
  ASSERT_LE((exact(r) * exact(s) - exact(m)).norm(), tolerance(m)) << exact(m);
  ASSERT_TRUE(s == sp::transpose(s));
  ASSERT_LE((exact(vectors) * exact(Mat::diagonal(values)) * exact(vectors).transpose() - exact(symmetric)).norm(),
            tolerance(symmetric))
      << exact(m);

  const auto singular_values = Eigen::JacobiSVD<Exact>(exact(m)).singularValues();
  const auto rising = Eigen::SelfAdjointEigenSolver<Exact>(exact(symmetric)).eigenvalues();
  for (int k = 0; k < N; ++k) {
    ASSERT_LE(std::abs(std::abs(sigma[k]) - singular_values[k]), tolerance(m)) << exact(m);
    ASSERT_LE(std::abs(values[k] - rising[N - 1 - k]), tolerance(symmetric)) << exact(m);
    ASSERT_TRUE(k == 0 || (sigma[k - 1] >= std::abs(sigma[k]) && values[k - 1] >= values[k])) << exact(m);
  }
}

template <class T, int N>
void expect_all_kinds_decomposed() {
  using Mat = sp::Mat<double, N, N>;
  using Vec = sp::Vec<double, N>;
  std::mt19937 random(1);
  const auto any = [&] { return std::uniform_real_distribution(-1.0, 1.0)(random); };
  const auto power = [&](double decades) { return std::pow(10.0, decades * any()); };
  const auto dense = [&] { return Mat::from([&](int, int) { return any(); }); };
  const auto with_values = [&](const auto& f) {
    return sp::svd(dense()).u * Mat::diagonal(Vec::from(f)) * sp::svd(dense()).v;
  };
  const double decades = std::numeric_limits<T>::max_exponent10 - 1;

  for (int round = 0; round < 250 && !testing::Test::HasFailure(); ++round) {
    for (const Mat& m : {
             dense(),
             Mat::from([&](int, int) { return std::round(1.2 * any()); }),  // Often singular, or repeated
             Mat::identity() + dense() * power(8) * 1e-8,                   // Nearly at rest
             with_values([&](int) { return std::round(1.4 * any()); }),     // Inverted, and of any rank
             with_values([&](int) { return 1 + power(8) * 1e-8; }),         // Nearly repeated
             with_values([&](int) { return any() * power(10); }),           // Graded
             Mat::from([&](int, int) { return any() * power(decades); }),   // Badly scaled
             dense() * power(decades),
             dense() * static_cast<double>(std::numeric_limits<T>::max() / 4),
             dense() * static_cast<double>(std::numeric_limits<T>::min() / 16),
         }) {
      expect_decomposed(m.template as<T>());
    }
  }
  expect_decomposed(sp::Mat<T, N, N>{});
  expect_decomposed(sp::Mat<T, N, N>::identity());
  expect_decomposed(-sp::Mat<T, N, N>::identity());
}

TEST(Decompositions, MatchEigenInFloat) {
  expect_all_kinds_decomposed<float, 2>();
  expect_all_kinds_decomposed<float, 3>();
}

TEST(Decompositions, MatchEigenInDouble) {
  expect_all_kinds_decomposed<double, 2>();
  expect_all_kinds_decomposed<double, 3>();
}

}  // namespace
