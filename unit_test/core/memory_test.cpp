// The part of a back end that the containers build on.
#include "common.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>
#include <fstream>
#include <random>

namespace test {
namespace {

SPACE_SUITE(Arena);
SPACE_SUITE(Sort);

constexpr size_t mib = size_t{1} << 20;

SPACE_TEST(Arena, GrowsZeroedWithoutMoving) {
  sp::detail::Arena arena(Space(), "arena", 16 * mib);
  const auto part = [&](size_t begin, size_t end) { return sp::View<char*, Space>(arena.data() + begin, end - begin); };
  const char* start = arena.data();
  size_t filled = 0;
  for (const size_t bytes : {size_t{100}, size_t{5000}, 3 * mib, 9 * mib + 1}) {
    ASSERT_TRUE(arena.grow_to(bytes) && arena.bytes() >= bytes && arena.data() == start);
    EXPECT_TRUE(all_equal(part(0, filled), 7) && all_equal(part(filled, bytes), 0)) << bytes;
    sp::deep_copy(part(filled, bytes), 7);
    filled = bytes;
  }
  const size_t before = arena.bytes();
  EXPECT_FALSE(arena.grow_to(64 * mib));
  EXPECT_TRUE(arena.grow_to(1) && arena.bytes() == before);
}

TEST(HostArena, ThousandsOfUnboundedOnesFit) {
  std::deque<sp::detail::Arena> arenas;
  for (int n = 0; n < 2000; ++n) ASSERT_TRUE(arenas.emplace_back(sp::Serial(), "arena", SIZE_MAX).grow_to(1)) << n;
  EXPECT_FALSE(arenas.front().grow_to(SIZE_MAX));
}

// Returns the number of the step that failed, or 0.
int grow_under_address_limit() {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<size_t>(sysconf(_SC_PAGESIZE)) + 256 * mib;
  const rlimit limit{bytes, bytes};
  if (setrlimit(RLIMIT_AS, &limit) != 0) return 1;
  std::deque<sp::detail::Arena> arenas;
  for (int n = 0; n < 20; ++n) {
    if (!arenas.emplace_back(sp::Serial(), "arena", SIZE_MAX).grow_to(mib)) return 2;
  }
  if (sp::View<char*, sp::Serial>("the application's", 128 * mib)(mib) != 0) return 3;
  if (!arenas.front().grow_to(160 * mib)) return 4;
  arenas.front().data()[160 * mib - 1] = 1;
  if (arenas.back().grow_to(160 * mib)) return 5;
  arenas.pop_front();
  return arenas.back().grow_to(160 * mib) ? 0 : 6;
}

TEST(HostArena, LeavesAddressesToTheApplicationUnderALimit) {
#ifdef SPOROS_TEST_SANITIZER
  GTEST_SKIP() << "a sanitizer keeps the addresses of freed memory";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(std::_Exit(grow_under_address_limit()), testing::ExitedWithCode(0), "");
}

template <class Space>
bool sorts(size_t count, int key_bits, size_t run) {
  std::mt19937_64 random(count);
  std::vector<uint32_t> keys(count);
  for (uint32_t& key : keys) key = static_cast<uint32_t>(random() & sp::detail::low_bits(key_bits));
  for (size_t i = 0; i < count; ++i) keys[i] = keys[i - i % run];
  std::vector<uint64_t> order(count);
  std::iota(order.begin(), order.end(), 0);

  const auto own_keys = to_view<Space>(keys), spare_keys = to_view<Space>(keys);
  const auto own_values = to_view<Space>(order), spare_values = to_view<Space>(order);
  sp::detail::SortArrays arrays{own_keys.data(), own_values.data(), spare_keys.data(), spare_values.data()};
  sp::detail::runtime(Space()).sort(Space(), arrays, static_cast<int64_t>(count), key_bits);

  std::ranges::sort(order, {}, [&](uint64_t i) { return std::pair(keys[i], i); });
  std::sort(keys.begin(), keys.end());
  return to_vector(sp::View<uint32_t*, Space>(arrays.keys, count)) == keys &&
         to_vector(sp::View<uint64_t*, Space>(arrays.values, count)) == order;
}

SPACE_TEST(Sort, IsStable) {
  for (const size_t count : {0, 1, 2, 1000, 20'001}) {
    for (const int key_bits : {0, 1, 9, 13, 32}) {
      for (const size_t run : {1, 37})
        EXPECT_TRUE(sorts<Space>(count, key_bits, run))
            << count << " keys of " << key_bits << " bits, in runs of " << run;
    }
  }
}

}  // namespace
}  // namespace test
