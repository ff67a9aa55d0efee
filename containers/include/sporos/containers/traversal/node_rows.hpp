// Nodes of a tile as vector registers: a few neighbours along a row, and one node for each lane of a batch.
#pragma once

#include <sporos/containers/tree/lattice.hpp>
#include <sporos/core/math/lanes.hpp>

namespace sporos::detail {

// `Count` neighbouring nodes of N numbers each, as many to a register as fit. N is a power of two.
template <class T, int N, int Count>
struct NodeRow {
  static constexpr int nodes = Count >= 4 && IsRegister<T, 4 * N> ? 4 : Count >= 2 && IsRegister<T, 2 * N> ? 2 : 1;
  static constexpr int width = nodes * N;
  using Rest = NodeRow<T, N, Count - nodes>;

  Lanes<T, width> first;
  [[no_unique_address]] Rest rest;

  SPOROS_INLINE static NodeRow load(const T* from) { return {load_lanes<width>(from), Rest::load(from + width)}; }
  SPOROS_INLINE void store(T* to) const {
    store_lanes<width>(to, first);
    rest.store(to + width);
  }

  // Every number of node k is f(k).
  template <class F>
  SPOROS_INLINE static NodeRow by_node(const F& f, int k = 0) {
    return {make_lanes<T, width>([&](int i) SPOROS_ALWAYS_INLINE { return f(k + i / N); }),
            Rest::by_node(f, k + nodes)};
  }
  // The lanes, over and over. The shorter registers are parts of the first, which costs nothing.
  template <int Given>
  SPOROS_INLINE static NodeRow repeat(const Lanes<T, Given>& lanes) {
    const auto own = shuffle<T, Given, width, Cycle<0, Given>>(lanes, lanes);
    return {own, Rest::template repeat<width>(own)};
  }
  SPOROS_INLINE static NodeRow all(T value) {
    return repeat<width>(make_lanes<T, width>([&](int /*i*/) SPOROS_ALWAYS_INLINE { return value; }));
  }
  SPOROS_INLINE static NodeRow of_node(const T* node) { return repeat<N>(load_lanes<N>(node)); }

  template <int K>
  SPOROS_INLINE NodeRow<T, N, 1> node() const {
    if constexpr (K < nodes) {
      return {shuffle<T, width, N, Cycle<K * N, N>>(first, first), {}};
    } else {
      return rest.template node<K - nodes>();
    }
  }

  SPOROS_INLINE NodeRow operator+(const NodeRow& b) const { return {first + b.first, rest + b.rest}; }
  SPOROS_INLINE NodeRow operator-(const NodeRow& b) const { return {first - b.first, rest - b.rest}; }
  SPOROS_INLINE NodeRow operator*(const NodeRow& b) const { return {rounded(first * b.first), rest * b.rest}; }
  SPOROS_INLINE NodeRow plus_product(const NodeRow& a, const NodeRow& b) const {
    return {first + a.first * b.first, rest.plus_product(a.rest, b.rest)};
  }
  SPOROS_INLINE NodeRow from_product(const NodeRow& a, const NodeRow& b) const {
    return {a.first * b.first - first, rest.from_product(a.rest, b.rest)};
  }

  // Plus a multiple of another, from -1 to 2. A compiler may not drop a product with 0 itself.
  SPOROS_INLINE NodeRow plus(int times, const NodeRow& b) const {
    return times == 0 ? *this : times < 0 ? *this - b : times == 1 ? *this + b : *this + b + b;
  }

 private:
  template <int Start, int Period>
  struct Cycle {
    SPOROS_INLINE static constexpr int of(int i) { return Start + i % Period; }
  };
};

template <class T, int N>
struct NodeRow<T, N, 0> {
  SPOROS_INLINE static NodeRow load(const T* /*from*/) { return {}; }
  SPOROS_INLINE void store(T* /*to*/) const {}
  template <class F>
  SPOROS_INLINE static NodeRow by_node(const F& /*f*/, int /*k*/) {
    return {};
  }
  template <int Given>
  SPOROS_INLINE static NodeRow repeat(const Lanes<T, Given>& /*lanes*/) {
    return {};
  }
  SPOROS_INLINE NodeRow operator+(const NodeRow& /*b*/) const { return {}; }
  SPOROS_INLINE NodeRow operator-(const NodeRow& /*b*/) const { return {}; }
  SPOROS_INLINE NodeRow operator*(const NodeRow& /*b*/) const { return {}; }
  SPOROS_INLINE NodeRow plus_product(const NodeRow& /*a*/, const NodeRow& /*b*/) const { return {}; }
  SPOROS_INLINE NodeRow from_product(const NodeRow& /*a*/, const NodeRow& /*b*/) const { return {}; }
};

// A node for each of `Count` lanes, which a loop over the lanes takes by component, and a loop over a tile whole. The
// first wants each component in a plane of its own, so they are transposed in between.
template <class T, int N, int Count>
class NodeBatch {
  static constexpr int span = max<int>(N, 16 / sizeof(T));
  static constexpr bool has_planes = Count > 1 && N > 1;
  static constexpr int width = min(max<int>(span, register_bytes / sizeof(T)), Count);

 public:
  SPOROS_INLINE T& component(int lane, int c) { return has_planes ? planes_[c * Count + lane] : nodes_[lane * N + c]; }

  SPOROS_INLINE T* node(int lane) {
    if constexpr (!has_planes) return nodes_ + lane * N;
    const auto own = static_cast<unsigned>(lane);
    const unsigned in_span = own % span * N;  // Shuffles are quickest within 16 bytes, so the order is theirs.
    return nodes_ + own / width * width * N + in_span / span * width + own % width / span * span + in_span % span;
  }

  SPOROS_INLINE void components_to_nodes() { transpose<log2_of<N>>(planes_, Count, width, nodes_, width, width * N); }
  SPOROS_INLINE void nodes_to_components() {
    transpose<log2_of<span>>(nodes_, width, width * N, planes_, Count, width);
  }

 private:
  template <int Times>
  SPOROS_INLINE static void transpose(const T* from, int from_row, int from_step, T* to, int to_row, int to_step) {
    if constexpr (has_planes) {
      static_for<Count / width>([&](int k) SPOROS_ALWAYS_INLINE {
        Lanes<T, width> rows[N];
        static_for<N>([&](int c)
                          SPOROS_ALWAYS_INLINE { rows[c] = load_lanes<width>(from + k * from_step + c * from_row); });
        riffle<T, width, span, Times>(rows);
        static_for<N>([&](int c) SPOROS_ALWAYS_INLINE { store_lanes<width>(to + k * to_step + c * to_row, rows[c]); });
      });
    }
  }

  alignas(Count > 1 ? 64 : 16) T nodes_[Count * N];
  T planes_[has_planes ? Count * N : 1];
};

}  // namespace sporos::detail
