// Tests that go wrong in each way that they could on a GPU, for the bundle's runner to get past.
#include <gtest/gtest.h>

#include <chrono>
#include <cstdlib>
#include <thread>

namespace {

bool has_trapped = false;

TEST(Mishaps, Traps) {
  has_trapped = true;
  FAIL();
}
TEST(Mishaps, PassesInANewProcess) { EXPECT_FALSE(has_trapped); }
TEST(Mishaps, Crashes) { std::_Exit(3); }
TEST(Mishaps, LeavesQuietly) { std::_Exit(0); }
TEST(Mishaps, Skips) { GTEST_SKIP(); }
TEST(Mishaps, Hangs) { std::this_thread::sleep_for(std::chrono::minutes(1)); }
TEST(Mishaps, PassesLast) {}

}  // namespace
