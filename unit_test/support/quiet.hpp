// Checks that code raises none of the floating-point exceptions that a simulation would trap.
#pragma once

#include <gtest/gtest.h>

#include <cfenv>

namespace test {

// Fails the test if any thread raises one while it lives.
class Quiet {
 public:
  Quiet() { take_flags(); }
  Quiet(const Quiet&) = delete;
  Quiet& operator=(const Quiet&) = delete;
  ~Quiet() {
    const int flags = take_flags();
    EXPECT_FALSE(flags & FE_INVALID) << "an invalid operation";
    EXPECT_FALSE(flags & FE_DIVBYZERO) << "a division by zero";
    EXPECT_FALSE(flags & FE_OVERFLOW) << "an overflow";
  }

 private:
  // Each thread has its own.
  static int take_flags() {
    int flags = 0;
#ifdef _OPENMP
#pragma omp parallel reduction(| : flags)
#endif
    {
      flags |= std::fetestexcept(FE_ALL_EXCEPT);
      std::feclearexcept(FE_ALL_EXCEPT);
    }
    return flags;
  }
};

}  // namespace test
