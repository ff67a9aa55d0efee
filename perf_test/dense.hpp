// The dense workloads. Each contender supplies the same kernels, on memory that the benchmark owns.
#pragma once

#include "support.hpp"

#include <algorithm>
#include <cstring>

namespace bench {

template <class T>
using Array = sp::View<T*, Space>;

inline size_t mebibytes(size_t count) { return count << sized(20, 8); }

template <class T, class Kernels>
void add_fill(const std::string& contender) {
  add("fill " + std::to_string(sizeof(T)) + " B", contender, [](benchmark::State& state) {
    const Array<T> x("x", mebibytes(256) / sizeof(T));
    T value;
    std::memset(&value, 1, sizeof(T));  // Every byte alike, so that memset can compete.
    run(state, [&] { Kernels::fill(x.data(), std::ssize(x), value); }, [&] { return all_equal(x, value); });
    state.SetBytesProcessed(state.iterations() * std::ssize(x) * int64_t{sizeof(T)});
  });
}

template <class T, class Kernels>
void add_triad(const std::string& workload, const std::string& contender, size_t bytes) {
  add(workload, contender, [bytes](benchmark::State& state) {
    const Array<T> a("a", bytes / sizeof(T));
    const Array<T> b("b", a.size());
    const Array<T> c("c", a.size());
    sp::deep_copy(b, T{1});
    sp::deep_copy(c, T{2});
    run(
        state, [&] { Kernels::triad(a.data(), b.data(), c.data(), std::ssize(a)); },
        [&] { return all_equal(a, T{7}); });
    state.SetBytesProcessed(state.iterations() * 3 * static_cast<int64_t>(bytes));
  });
}

// One in eight elements is 1, so that every order of addition is exact.
static inline Array<float> eighths(int64_t count) {
  const Array<float> x("x", count);
  sp::parallel_for(sp::RangePolicy<Space>(0, count), SPOROS_LAMBDA(int64_t i) { x(i) = i % 8 == 0 ? 1.0f : 0.0f; });
  return x;
}

template <class Kernels>
void add_sum(const std::string& contender) {
  add("sum", contender, [](benchmark::State& state) {
    const Array<float> x = eighths(sized(1 << 26, 1 << 12));
    float sum = 0;
    run(
        state, [&] { sum = Kernels::sum(x.data(), std::ssize(x)); },
        [&] { return 8 * sum == static_cast<float>(x.size()); });
    state.SetBytesProcessed(state.iterations() * std::ssize(x) * int64_t{sizeof(float)});
  });
}

template <class Kernels>
void add_dot(const std::string& contender) {
  add("dot in cache", contender, [](benchmark::State& state) {
    const Array<float> x = eighths(1 << 16);
    const Array<float> y = eighths(1 << 16);
    float dot = 0;
    run(state, [&] { dot = Kernels::dot(x.data(), y.data(), std::ssize(x)); }, [&] { return dot == 1 << 13; });
    state.SetBytesProcessed(state.iterations() * 2 * std::ssize(x) * int64_t{sizeof(float)});
  });
}

// The 7-point Laplacian of i^2 + j^2 + k^2 is 6 at every inner point.
static inline void set_paraboloid(const Array<float>& x, int n) {
  sp::parallel_for(
      sp::RangePolicy<Space>(0, x.size()), SPOROS_LAMBDA(int p) {
        const int i = p / n / n;
        const int j = p / n % n;
        x(p) = static_cast<float>(i * i + j * j + p % n * (p % n));
      });
}

template <class Kernels>
void add_laplace(const std::string& contender, int side) {
  add("box stencil " + std::to_string(side), contender, [n = sized(side, side / 8)](benchmark::State& state) {
    const Array<float> x("x", n * n * n);
    const Array<float> y("y", x.size());
    set_paraboloid(x, n);
    const auto is_right = [&] {
      const auto result = sp::create_mirror_view_and_copy(y);
      return std::count(result.data(), result.data() + result.size(), 6.0f) == (n - 2) * (n - 2) * (n - 2);
    };
    run(state, [&] { Kernels::laplace(y.data(), x.data(), n); }, is_right);
    state.SetItemsProcessed(state.iterations() * (n - 2) * (n - 2) * (n - 2));
  });
}

template <class Kernels>
void add_dense(const std::string& contender) {
  if constexpr (on_device) {
    const auto of_size = [&]<class T>(T /*type*/) {
      add_fill<T, Kernels>(contender);
      add_triad<T, Kernels>("triad " + std::to_string(sizeof(T)) + " B", contender, mebibytes(256));
    };
    of_size(std::uint8_t{});
    of_size(std::uint16_t{});
    of_size(float{});
    of_size(double{});
    add_sum<Kernels>(contender);
  } else {
    add_triad<float, Kernels>("triad", contender, mebibytes(128));
    add_triad<float, Kernels>("triad in cache", contender, size_t{256} << 10);
    add_triad<float, Kernels>("launch", contender, 64 * sizeof(float));
    add_dot<Kernels>(contender);
    for (const int n : {64, 256}) add_laplace<Kernels>(contender, n);
  }
}

// The contenders beside Sporos: the back end's own tools, and Kokkos where it was found.
void add_native_dense();
void add_kokkos_dense();

}  // namespace bench
