// A whole thread block as a group, for units whose scratch is too large to give each warp its own.
#pragma once

#include <sporos/core/backends/cuda/collectives.hpp>
#include <sporos/core/dispatch/loops.hpp>

namespace sporos::detail::cuda {

// The lanes of a batch of one item.
struct OneLane {
  template <class F>
  SPOROS_DEVICE void for_each(int /*size*/, const F& f) const {
    f(0);
  }
  template <int Most, class F>
  SPOROS_DEVICE void for_each_lane(int /*size*/, const F& f) const {
    f(0);
  }
};

// See IsChunkGroup.
template <int Batch>
class BlockGroup {
 public:
  SPOROS_DEVICE explicit BlockGroup(char* scratch) : scratch_(scratch) {}

  static constexpr bool is_one_thread = false;
  SPOROS_DEVICE char* scratch() const { return scratch_; }
  SPOROS_DEVICE void barrier() const { __syncthreads(); }
  SPOROS_DEVICE int rank() const { return thread_rank(); }
  SPOROS_DEVICE int size() const { return block_size(); }

  template <class F>
  SPOROS_DEVICE void for_each(int count, const F& f) const {
    SPOROS_NO_UNROLL
    for (int i = rank(); i < count; i += size()) f(i);
  }

  template <int Lanes, class F>
  SPOROS_DEVICE void for_each_batch(int count, const F& f) const {
    int i = rank();
    if constexpr (Batch > 1) {
      for (; i + (Batch - 1) * size() < count; i += Batch * size()) {
        static_for<Batch>([&](int k) { call_for<Lanes>(i + k * size(), f); });
      }
    }
    SPOROS_NO_UNROLL
    for (; i < count; i += size()) call_for<Lanes>(i, f);
  }

  // Takes the items in rounds of at most `Most`, one on each of the first threads. Those call
  // prepare(state, as in for_each_batch), and then all threads call finish(state, the size of the round).
  template <int Lanes, int Most, class State, class Prepare, class Finish>
  SPOROS_DEVICE void for_each_round(int count, const Prepare& prepare, const Finish& finish) const {
    const int round = min(size(), Most);
    SPOROS_NO_UNROLL
    for (int first = 0; first < count; first += Batch * round) {
      State states[Batch];
      const auto size_of = [&](int k) { return min(round, count - first - k * round); };
      static_for<Batch>([&](int k) {
        if (rank() >= size_of(k)) return;
        call_for<Lanes>(first + k * round + rank(), [&](auto... batch) { prepare(states[k], batch...); });
      });
      static_for<Batch>([&](int k) {
        if (k == 0 || size_of(k) > 0) finish(states[k], size_of(k));
      });
    }
  }

 private:
  template <int Lanes, class F>
  SPOROS_DEVICE static void call_for(int item, const F& f) {
    const auto i = static_cast<unsigned>(item);
    f(OneLane{}, static_cast<int>(i / Lanes), static_cast<int>(i % Lanes), 1);
  }

  char* scratch_;
};

}  // namespace sporos::detail::cuda
