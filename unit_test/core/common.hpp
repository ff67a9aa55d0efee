// What the files of the core suite share.
#pragma once

#include "support/spaces.hpp"

#include <algorithm>
#include <numeric>

#ifdef SPOROS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace test {

using std::int64_t;
using Ints = std::vector<int>;

// A functor that names only this is compiled once for Serial and OpenMP.
template <class Space>
using Memory = typename Space::memory_space;

inline Ints iota(int count, int first = 0) {
  Ints values(static_cast<size_t>(count));
  std::iota(values.begin(), values.end(), first);
  return values;
}

// The elements of a contiguous view of any rank, in memory order.
template <class View>
auto in_memory(const View& view) {
  return to_vector(sp::View<typename View::value_type*, Memory<View>>(view.data(), view.span()));
}

template <class View>
bool all_equal(const View& view, typename View::non_const_value_type expected) {
  const auto values = in_memory(view);
  return std::all_of(values.begin(), values.end(), [&](auto value) { return value == expected; });
}

template <class View>
auto value_of(const View& view) {
  typename View::non_const_value_type value{};
  sp::deep_copy(value, view);
  return value;
}

// Calls f with each of several numbers of OpenMP threads.
template <class F>
void at_thread_counts(const F& f) {
#ifdef SPOROS_ENABLE_OPENMP
  const int before = omp_get_max_threads();
  for (const int threads : {1, 2, 3, 7}) {
    omp_set_num_threads(threads);
    f();
  }
  omp_set_num_threads(before);
#else
  f();
#endif
}

}  // namespace test
