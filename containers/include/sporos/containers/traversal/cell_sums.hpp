// How a thread block adds particles to a tile with no atomic sums, which in shared memory are loops of
// compare-and-swap. The words are those of spline_batch.hpp.
//
// The particles are listed by anchor. A thread sums an anchor's particles in registers, for one plane of its nodes.
// Threads of the same plane then take their nodes in step, and since their anchors differ they never meet at one.
#pragma once

#include <sporos/containers/tree/lattice.hpp>
#include <sporos/core/math/vec.hpp>

namespace sporos::detail {

template <class T, int N, int Rank, bool Slopes>
struct ListedParticle {
  Vec<T, N> terms[Slopes ? 1 + Rank : 1];
  T distances[Rank];  // From the anchor, by level.
  int next;
};

// Part of a group's scratch, with room for `Count` listed particles of up to `Bytes` each.
template <class Padded, class Window, int Count, size_t Bytes>
class CellSums {
  static constexpr int rank = Padded::rank;
  static constexpr int support = Window::hi - Window::lo + 1;
  static constexpr int rows = rank > 1 ? support : 1;
  static constexpr int planes = rank <= 2 ? 1 : rank == 3 ? support : support * support;
  static constexpr int none = -1;

 public:
  // The group needs a barrier after it.
  template <class Group>
  SPOROS_INLINE void start(const Group& group) {
    group.for_each(Padded::volume(), [&](int i) { last_[i] = none; });
    if (group.rank() == 0) anchor_count_ = 0;
  }

  // The first `size` threads each bring an anchor, and the ListedParticle that make() returns. `Rule` has identity(),
  // join(node, value) and weights(distance). It ends in a barrier.
  template <class Rule, class Group, class Make, class Node>
  SPOROS_INLINE void add(const Group& group, int size, const int& anchor, const Make& make, Node* tile) {
    using Particle = decltype(make());
    static_assert(sizeof(Particle) <= Bytes);
    auto* listed = reinterpret_cast<Particle*>(particles_);
    if (group.rank() < size) {
      Particle particle = make();
      particle.next = atomic_exchange(last_ + anchor, group.rank());
      listed[group.rank()] = particle;
      if (particle.next == none) anchors_[atomic_fetch_add(&anchor_count_, 1)] = anchor;
    }
    group.barrier();
    const int anchors = anchor_count_;
    SPOROS_NO_UNROLL
    for (int first = 0; first < planes * anchors; first += group.size()) {
      const int end = min(first + group.size(), planes * anchors);
      const int task = first + group.rank();
      const int plane = task < end ? task / anchors : none;
      const int own = anchors_[task % anchors];
      Node sums[rows * support];
      static_for<rows * support>([&](int n) SPOROS_ALWAYS_INLINE { sums[n] = Rule::identity(); });
      SPOROS_NO_UNROLL
      for (int p = plane == none ? none : last_[own]; p != none; p = listed[p].next)
        add_to<Rule>(sums, listed[p], plane);
      SPOROS_NO_UNROLL
      for (int turn = first / anchors; turn <= (end - 1) / anchors; ++turn) {
        static_for<rows * support>([&](int n) SPOROS_ALWAYS_INLINE {
          if (turn == plane) Rule::join(tile[own + distance(plane, n)], sums[n]);
          group.barrier();
        });
      }
    }
    group.for_each(anchors, [&](int i) { last_[anchors_[i]] = none; });
    if (group.rank() == 0) anchor_count_ = 0;
    group.barrier();
  }

 private:
  // Which of the nodes on a level is the n-th of a plane.
  SPOROS_INLINE static constexpr int place(int plane, int n, int level) {
    return level == 0 ? n % support : level == 1 ? n / support : level == 2 ? plane % support : plane / support;
  }
  SPOROS_INLINE static int distance(int plane, int n) {
    int cells = 0;
    static_for<rank>([&](int level) SPOROS_ALWAYS_INLINE {
      cells += (place(plane, n, level) + Window::lo) * Padded::stride(level);
    });
    return cells;
  }

  template <class Rule, class T, int N, bool Slopes>
  SPOROS_INLINE static void add_to(Vec<T, N> (&sums)[rows * support], const ListedParticle<T, N, rank, Slopes> particle,
                                   int plane) {
    static_for<rows * support>([&](int n) SPOROS_ALWAYS_INLINE {
      Vec<T, N> value = particle.terms[0];
      T weight = 1;
      static_for<rank>([&](int slowness) SPOROS_ALWAYS_INLINE {  // The slowest first, so that nodes share the work.
        const int level = rank - 1 - slowness;
        const int k = place(plane, n, level);
        if constexpr (Slopes) {
          if (level > 1 || k + Window::lo != 0) value += static_cast<T>(k + Window::lo) * particle.terms[1 + level];
        }
        const Vec<T, support> weights = Rule::weights(particle.distances[level]);
        T own = weights[0];  // An index that is no constant would put the weights in memory.
        static_for<support>([&](int j) SPOROS_ALWAYS_INLINE { own = j == k ? weights[j] : own; });
        weight = static_cast<T>(weight * own);
      });
      Rule::join(sums[n], weight * value);
    });
  }

  alignas(16) char particles_[Count * Bytes];
  int last_[Padded::volume()];  // The last particle that was listed at each anchor.
  int anchors_[Count];
  int anchor_count_;
};

}  // namespace sporos::detail
