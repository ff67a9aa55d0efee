// The memory limit: plain loops over as many bytes as a grid's blocks hold.
#pragma once

#include "support.hpp"

namespace bench {

using Flat = sp::View<float*, Space>;

inline Flat flat(size_t bytes, float value) {
  const Flat view("flat", bytes / sizeof(float));
  sp::deep_copy(view, value);
  return view;
}

// Through a loop on the host, and through the copy engine on a device.
static inline void flat_copy(benchmark::State& state, size_t bytes) {
  const Flat from = flat(bytes, 1);
  const Flat to = flat(bytes, 0);
  const auto copy = SPOROS_LAMBDA(int64_t i) { to(i) = from(i); };
  run(
      state, [&] { on_device ? sp::deep_copy(Space(), to, from) : sp::parallel_for(to.size(), copy); },
      [&] { return all_equal(to, 1.0f); });
  state.SetBytesProcessed(state.iterations() * 2 * static_cast<int64_t>(bytes));
}

static inline void flat_axpy(benchmark::State& state, size_t bytes) {
  const Flat x = flat(bytes, 1);
  const Flat y = flat(bytes, 0);
  const auto axpy = SPOROS_LAMBDA(int64_t i) { y(i) += 2 * x(i); };
  run(state, [&] { sp::parallel_for(x.size(), axpy); }, [&] { return all_equal(y, 2.0f); });
  state.SetBytesProcessed(state.iterations() * 3 * static_cast<int64_t>(bytes));
}

// In float, as a hand-written loop would be, though sp::dot adds in double.
static inline void flat_dot(benchmark::State& state, size_t bytes) {
  const Flat x = flat(bytes, 1);
  const Flat y = flat(bytes, 2);
  const auto add = SPOROS_LAMBDA(int64_t i, float& sum) { sum += x(i) * y(i); };
  float dot = 0;
  run(
      state, [&] { sp::parallel_reduce(x.size(), add, dot); },
      [&] { return std::abs(dot / static_cast<float>(x.size()) - 2) < 1e-3f; });
  state.SetBytesProcessed(state.iterations() * 2 * static_cast<int64_t>(bytes));
}

}  // namespace bench
