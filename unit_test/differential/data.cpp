#include "data.hpp"

#include <utility>

namespace differential {
namespace {

constexpr int table_size = 64;
constexpr int largest_shift = 9;

template <class T>
Array<T> drawn(const Setup& setup, const char* label, int length, int lowest, int highest) {
  Array<T> view(label, length);
  for (int n = 0; n < length; ++n) view(n) = static_cast<T>(lowest + setup.draw(label, n, highest - lowest + 1));
  return view;
}

template <class T>
std::vector<double> values_of(const Array<T>& view) {
  return {view.data(), view.data() + view.size()};
}

// OpenMP keeps its threads from one region to the next, so these are the ones that ran the kernel.
std::vector<double> take_own_counts() {
  std::vector<double> total(keys);
#pragma omp parallel
#pragma omp critical
  for (int k = 0; k < keys; ++k) total[k] += std::exchange(own_counts[k], 0);
  return total;
}

}  // namespace

template <class T>
Dense<T>::Dense(const Setup& setup)
    : a(drawn<T>(setup, "a", size, -8, 8)),
      b(drawn<T>(setup, "b", size, -8, 8)),
      table(drawn<T>(setup, "table", table_size, -8, 8)),
      key(drawn<int>(setup, "key", size, 1, keys - 1)),
      id(drawn<int>(setup, "id", size, 0, table_size - 1)),
      noise(drawn<int>(setup, "noise", size, -(1 << 23), 1 << 24)),
      home("home", particle_count),
      field{setup},
      out("out", size),
      left("left", size),
      right(left),
      behind(drawn<T>(setup, "behind", size + largest_shift, -8, 8)),
      ahead(sp::subview(behind, std::pair(1 + setup.draw("shift", 0, largest_shift), size + largest_shift))),
      counts("counts", keys),
      visits("visits", size),
      journal("journal", size),
      cursor("cursor", 1),
      running("running", 1) {
  for (int n = 0; n < size; ++n) {
    noise(n) /= 1 << setup.draw("scale", n, 16);
    out(n) = left(n) = unset;
  }
  for (int n = 0; n < particle_count; ++n) home(n) = setup.home_of(n);
}

template <class T>
Outcome Dense<T>::outcome(std::vector<double> results) const {
  return {{"results", std::move(results)},  {"out", values_of(out)},       {"left", values_of(left)},
          {"behind", values_of(behind)},    {"counts", values_of(counts)}, {"visits", values_of(visits)},
          {"journal", values_of(journal)},  {"cursor", values_of(cursor)}, {"running", values_of(running)},
          {"own_counts", take_own_counts()}};
}

template struct Dense<int>;
template struct Dense<float>;
template struct Dense<double>;

}  // namespace differential
