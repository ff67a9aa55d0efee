// The library's checks for NaN, in a program of which one file is built with -ffast-math.
#include "nan_checks.hpp"

#include <gtest/gtest.h>

namespace test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

TEST(FastMath, ChecksHoldInThatFile) { EXPECT_EQ(check_with_fast_math(nan, infinity), Failures{}); }

TEST(FastMath, ChecksHoldInTheOthers) { EXPECT_EQ(check_here(nan, infinity), Failures{}); }

}  // namespace test
