// What every page of the manual takes for granted.
#pragma once

#include <sporos/sporos.hpp>

#include <gtest/gtest.h>

#include <cstdio>
#include <string>

namespace sp = sporos;

// As in the README.
using Grid = sp::SparseGrid<sp::Tree<sp::Pointer<>, sp::Pointer<16, 16, 16>, sp::Bitmasked<8, 8, 8>>>;
using Field = sp::SparseView<float, Grid>;
using Cell = Grid::Cell;

namespace test {

// The cells from 0 to 8 on each axis, in a larger domain.
inline Grid cube() {
  Grid grid("cube", {-64, -64, -64}, {64, 64, 64});
  sp::activate(grid, {{0, 0, 0}, {8, 8, 8}});
  return grid;
}

// Takes what is printed from its construction until text().
class Printed {
 public:
  Printed() { testing::internal::CaptureStdout(); }
  Printed(const Printed&) = delete;
  Printed& operator=(const Printed&) = delete;
  ~Printed() {
    if (is_taking_) text();
  }

  std::string text() {
    is_taking_ = false;
    return testing::internal::GetCapturedStdout();
  }

 private:
  bool is_taking_ = true;
};

}  // namespace test
