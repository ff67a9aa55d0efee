// Built with -ffast-math and linked first, so the program gets this file's copies of the library's templates.
#include "nan_checks.hpp"

#ifndef __FAST_MATH__
#error "this file needs -ffast-math"
#endif

test::Failures test::check_with_fast_math(const double& nan, const double& infinity) {
  return check_here(nan, infinity);
}
