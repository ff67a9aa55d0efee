// Small vectors and matrices, and their functions in kernels.
#include "support/spaces.hpp"

#include <cmath>

namespace test {

SPACE_SUITE(Math);

using Vec3 = sp::Vec<float, 3>;
using Mat3 = sp::Mat<float, 3, 3>;

TEST(Matrices, FollowTheUsualAlgebra) {
  constexpr sp::Mat<int, 2, 3> a{1, 2, 3, 4, 5, 6};
  static_assert(std::is_trivially_copyable_v<Mat3> && sizeof(Mat3) == 36);
  static_assert(a(1, 0) == 4 && sp::Mat<int, 2, 3>{} == a - a && 2 * a == a + a && -a == a * -1);
  static_assert(a * sp::transpose(a) == sp::Mat<int, 2, 2>{14, 32, 32, 77});
  static_assert(a * sp::Vec<int, 3>{1, 0, -1} == sp::Vec<int, 2>{-2, -2});
  static_assert(sp::outer(a.column(0), a.row(1)) == sp::Mat<int, 2, 3>{4, 5, 6, 16, 20, 24});
  static_assert(sp::dot(a, a) == 91 && sp::trace(Mat3::diagonal({1, 2, 4})) == 7);
  static_assert(sp::determinant(sp::Mat<int, 4, 4>{1, 0, 2, -1, 3, 0, 0, 5, 2, 1, 4, -3, 1, 0, 5, 0}) == 30);

  const Mat3 m{2, 0, 1, 1, 3, 2, 1, 1, 2};
  EXPECT_EQ(sp::determinant(m), 6);
  for (const float scale : {1.0f, 1e-30f, 1e30f})
    EXPECT_LT(sp::norm(sp::inverse(scale * m) * (scale * m) - Mat3::identity()), 1e-6);
}

TEST(Vectors, HaveLengthsProductsAndBounds) {
  EXPECT_EQ(sp::norm(Vec3{2, -3, 6}), 7);
  EXPECT_TRUE(sp::cross(Vec3{1, 2, 3}, Vec3{4, 5, 6}) == (Vec3{-3, 6, -3}));
  EXPECT_EQ(sp::cross(sp::Vec<int, 2>{1, 2}, sp::Vec<int, 2>{3, 4}), -2);
  EXPECT_TRUE(sp::min(Vec3{1, 5, 3}, Vec3::all(2)) == (Vec3{1, 2, 2}));
  EXPECT_TRUE(sp::max(Vec3{1, 5, 3}, Vec3::all(2)) == (Vec3{2, 5, 3}));
  EXPECT_TRUE(sp::clamp(Vec3{NAN, 5, 1.5f}, 1, 2) == (Vec3{1, 2, 1.5f}));
  EXPECT_TRUE(sp::clamp(Vec3::all(2), Vec3{3, 0, 0}, Vec3{4, 1, 4}) == (Vec3{3, 1, 2}));
  EXPECT_TRUE(sp::select(false, Vec3::all(NAN), Vec3{1, 2, 3}) == (Vec3{1, 2, 3}));
  EXPECT_TRUE(sp::select(true, Mat3::identity(), Mat3{}) == Mat3::identity());
  EXPECT_EQ(sp::select(false, 1, 2), 2);
  EXPECT_EQ(sp::clamp(7, 0, 5) + sp::min(1, 2) + sp::max(1, 2), 8);
}

template <class Space, class T>
static void expect_exp_and_log_match() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> arguments{0,
                           1,
                           -1,
                           Limits::max(),
                           -Limits::max(),
                           Limits::denorm_min(),
                           Limits::infinity(),
                           -Limits::infinity(),
                           Limits::quiet_NaN()};
  const T edge = std::log(Limits::max());
  for (const T x : {edge, std::nextafter(edge, T{0}), std::nextafter(edge, 2 * edge)}) arguments.push_back(x);
  for (int i = -3000; i <= 3000; ++i) {
    const T x = static_cast<T>(i) / 2500;
    arguments.insert(arguments.end(), {x, 1 + x / 3, x * edge, std::exp(x * edge)});
  }
  const auto in = to_view<Space>(arguments);
  const sp::View<sp::Vec<T, 2>*, Space> out("out", in.size());
  sp::parallel_for(
      sp::RangePolicy<Space>(0, in.size()), SPOROS_LAMBDA(int i) { out(i) = {sp::exp(in(i)), sp::log(in(i))}; });
  const auto found = to_vector(out);
  for (size_t i = 0; i < found.size(); ++i) {
    const auto x = static_cast<long double>(arguments[i]);
    for (const auto& [own, exact] : {std::pair(found[i][0], std::exp(x)), std::pair(found[i][1], std::log(x))}) {
      if (own == static_cast<T>(exact) || (std::isnan(own) && std::isnan(exact))) continue;
      ASSERT_LE(std::abs(own - exact),
                2 * std::max<long double>(Limits::epsilon() * std::abs(exact), Limits::denorm_min()))
          << x;
      ASSERT_TRUE(std::isfinite(static_cast<T>(exact))) << x;
    }
  }
}

SPACE_TEST(Math, ExpAndLogAreWithinTwoRoundings) {
  expect_exp_and_log_match<Space, float>();
  expect_exp_and_log_match<Space, double>();
}

SPACE_TEST(Math, DecompositionsRunInKernels) {
  float worst = 1;
  sp::parallel_reduce(
      sp::RangePolicy<Space>(0, 19683),
      SPOROS_LAMBDA(int n, float& most) {
        Mat3 m;  // Every matrix of -1, 0 and 1.
        for (int k = 0; k < 9; ++k, n /= 3) m(k / 3, k % 3) = static_cast<float>(n % 3 - 1);
        const auto [u, sigma, v] = sp::svd(m);
        const auto [r, s] = sp::polar(m);
        const auto [values, vectors] = sp::symmetric_eigen(s);
        const float error = norm(u * Mat3::diagonal(sigma) * transpose(v) - m) + norm(r * s - m) +
                            norm(values - sigma) + norm(s * vectors - vectors * Mat3::diagonal(values));
        most = error <= most ? most : error < 1 ? error : 1;
      },
      sp::Max<float>(worst));
  EXPECT_LT(worst, 2e-5);
}

}  // namespace test
