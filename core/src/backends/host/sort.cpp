#include "sort.hpp"

#include <sporos/core/math/integers.hpp>

#include "threads.hpp"

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

namespace sporos::detail::host {
namespace {

// Input that is nearly sorted has runs of equal keys, which are counted and moved whole.
constexpr int run_items = 16;

bool is_run(const uint32_t* keys) {
  uint32_t differences = 0;
  SPOROS_ROW_LOOP
  for (int k = 0; k < run_items; ++k) differences |= keys[k] ^ keys[0];
  return differences == 0;
}

// Count, scan and fill on one digit. Each part has its own counters, so there are no atomics and the order is stable.
void sort_by_digit(int parts, SortArrays& arrays, int64_t count, int shift, int bits) {
  const size_t digits = size_t{1} << bits;
  const size_t stride = digits + 8;  // No two parts share a cache line.
  std::vector<int64_t> counters(stride * static_cast<size_t>(parts));
  const auto for_each_item = [&](const auto& f) {
    on_threads(parts, [&, from = arrays](int thread, int threads) {
      for (int part = thread; part < parts; part += threads) {
        int64_t* own = &counters[stride * static_cast<size_t>(part)];
        const int64_t end = part_begin(count, part + 1, parts);
        const auto mask = static_cast<uint32_t>(digits - 1);
        const SortArrays local = from;
        const int local_shift = shift;
        for (int64_t i = part_begin(count, part, parts); i < end;) {
          if (i + run_items <= end && is_run(local.keys + i)) {
            f(local, i, std::integral_constant<int, run_items>{}, own[local.keys[i] >> local_shift & mask]);
            i += run_items;
            continue;
          }
          for (const int64_t stop = std::min(i + run_items, end); i < stop; ++i)
            f(local, i, std::integral_constant<int, 1>{}, own[local.keys[i] >> local_shift & mask]);
        }
      }
    });
  };

  for_each_item([](const SortArrays& /*a*/, int64_t /*i*/, auto items, int64_t& counter) { counter += items; });
  int64_t position = 0;
  for (size_t digit = 0; digit < digits; ++digit) {
    const int64_t start = position;
    for (size_t slot = digit; slot < counters.size(); slot += stride)
      position += std::exchange(counters[slot], position);
    if (position - start == count) return;  // Every key has this digit.
  }
  for_each_item([](const SortArrays& a, int64_t i, auto items, int64_t& next) {
    const int64_t to = std::exchange(next, next + items);
    std::memcpy(a.spare_keys + to, a.keys + i, items * sizeof(uint32_t));
    std::memcpy(a.spare_values + to, a.values + i, items * sizeof(uint64_t));
  });
  std::swap(arrays.keys, arrays.spare_keys);
  std::swap(arrays.values, arrays.spare_values);
}

}  // namespace

void radix_sort(int threads, SortArrays& arrays, int64_t count, int key_bits) {
  constexpr int64_t part_items = 4096;
  if (count < 2 || key_bits == 0) return;
  const int most_bits = count < part_items ? 8 : 12;
  const int bits = ceil_div(key_bits, ceil_div(key_bits, most_bits));
  const int parts = static_cast<int>(std::min<int64_t>(threads, ceil_div(count, part_items)));
  for (int shift = 0; shift < key_bits; shift += bits) sort_by_digit(parts, arrays, count, shift, bits);
}

}  // namespace sporos::detail::host
