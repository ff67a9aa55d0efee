// How a thread walks the nodes around a few particles, in a tile of nodes that have N numbers each.
//
// A particle's nodes are at the offsets of a Window from its anchor, and a node's weight is the product of one weight
// for each axis. Axes are counted in *levels*, from the one along which nodes are neighbours in memory. A particle has
// some *terms*: a value, and with `Slopes` one more for each level.
#pragma once

#include <sporos/containers/traversal/node_rows.hpp>

namespace sporos::detail {

template <class Padded, class Window, class T, int N, bool Slopes, int Count>
class SplineBatch {
  static constexpr int rank = Padded::rank;
  static constexpr int support = Window::hi - Window::lo + 1;
  static constexpr int rows = rank == 1 ? 1 : support * (rank == 2 ? 1 : support * (rank == 3 ? 1 : support));
  using Row = NodeRow<T, N, support>;
  using Node = NodeRow<T, N, 1>;

 public:
  // Filled in for each lane before any walk.
  int anchors[Count];
  NodeBatch<T, N, Count> terms[Slopes ? 1 + rank : 1];

  SPOROS_INLINE T& weight(int level, int k, int lane) { return weights_[level][k][lane]; }

  // Once the weights and terms are set, and before any deposit.
  template <class Group>
  SPOROS_INLINE void prepare(const Group& group) {
    if constexpr (std::is_floating_point_v<T>) {
      group.template for_each_lane<Count>(Count, [&](int lane) SPOROS_ALWAYS_INLINE {
        static_for<rows>([&](int row) SPOROS_ALWAYS_INLINE { row_weights_[row][lane] = row_weight(row, lane); });
      });
    }
    for_each_term([&](auto& term) SPOROS_ALWAYS_INLINE { term.components_to_nodes(); });
  }

  // Adds weight * (value + the sum of slope * offset) to the nodes of one particle.
  SPOROS_INLINE void deposit(int lane, Vec<T, N>* tile) {
    deposit_rows(lane, reinterpret_cast<T*>(tile + anchors[lane]));
  }

  // The same with no weights, and join(node, value) for the sum.
  template <class Group, class Join>
  SPOROS_INLINE void deposit(const Group& group, int lane, Vec<T, N>* tile, const Join& join) {
    const auto term = [&](int n) SPOROS_ALWAYS_INLINE { return *reinterpret_cast<Vec<T, N>*>(terms[n].node(lane)); };
    group.for_each(1, rows, support, [&](int /*plane*/, int row, int k) SPOROS_ALWAYS_INLINE {
      Vec<T, N> value = term(0);
      static_for<Slopes ? rank : 0>([&](int level) SPOROS_ALWAYS_INLINE {
        value += static_cast<T>(level == 0 ? k + Window::lo : offset(row, level)) * term(1 + level);
      });
      join(tile[anchors[lane] + distance(row) + k + Window::lo], value);
    });
  }

  // Sets each particle's value to the sum of weight * node, and a level's slope to that of weight * node * offset. For
  // two nodes, the slope has -1 and 1 in place of that level's weight * offset.
  template <class Group>
  SPOROS_INLINE void collect(const Group& group, int size, const Vec<T, N>* tile) {
    group.for_each(size, [&](int lane) SPOROS_ALWAYS_INLINE {
      Sums<Node, rank> columns[support];
      sum_columns<0>(lane, reinterpret_cast<const T*>(tile + anchors[lane] + Window::lo), columns);
      const auto total = sum_along<Node, rank>(0, lane, [&](int k) SPOROS_ALWAYS_INLINE { return columns[k]; });
      total.of[0].store(terms[0].node(lane));
      static_for<Slopes ? rank : 0>([&](int level) SPOROS_ALWAYS_INLINE {
        total.of[level == 0 ? rank : level].store(terms[1 + level].node(lane));
      });
    });
    for_each_term([&](auto& term) SPOROS_ALWAYS_INLINE { term.nodes_to_components(); });
  }

 private:
  // A sum, and its moments in the order in which their levels were summed.
  template <class X, int Terms>
  struct Sums {
    X of[Terms];
  };

  // A row's offset on a level above 0, and its distance from the anchor's row.
  SPOROS_INLINE static constexpr int offset(int row, int level) {
    return (level == 1 ? row : level == 2 ? row / support : row / support / support) % support + Window::lo;
  }
  SPOROS_INLINE static constexpr int distance(int row) {
    int cells = 0;
    static_for<rank - 1>([&](int n) SPOROS_ALWAYS_INLINE { cells += offset(row, n + 1) * Padded::stride(n + 1); });
    return cells;
  }
  SPOROS_INLINE T row_weight(int row, int lane) const {
    T product = 1;
    static_for<rank - 1>(
        [&](int n) SPOROS_ALWAYS_INLINE { product *= weights_[n + 1][offset(row, n + 1) - Window::lo][lane]; });
    return product;
  }

  template <class F>
  SPOROS_INLINE void for_each_term(const F& f) {
    static_for<Slopes ? 1 + rank : 1>([&](int n) SPOROS_ALWAYS_INLINE { f(terms[n]); });
  }

  // One thread takes a row in a few vector instructions.
  SPOROS_INLINE void deposit_rows(int lane, T* anchor) {
    const Row along = Row::by_node([&](int k) SPOROS_ALWAYS_INLINE { return weights_[0][k][lane]; });
    Row parts[rank];
    parts[0] = Row::of_node(terms[0].node(lane));
    if constexpr (Slopes) {
      const Row offsets = Row::by_node([](int k) SPOROS_ALWAYS_INLINE { return k + Window::lo; });
      parts[0] = parts[0].plus_product(offsets, Row::of_node(terms[1].node(lane)));
      static_for<rank - 1>([&](int n)
                               SPOROS_ALWAYS_INLINE { parts[n + 1] = along * Row::of_node(terms[n + 2].node(lane)); });
    }
    parts[0] = along * parts[0];
    static_for<rows>([&](int row) SPOROS_ALWAYS_INLINE {
      Row value = parts[0];
      static_for<Slopes ? rank - 1 : 0>(
          [&](int n) SPOROS_ALWAYS_INLINE { value = value.plus(offset(row, rank - 1 - n), parts[rank - 1 - n]); });
      T* nodes = anchor + (distance(row) + Window::lo) * N;
      Row::load(nodes).plus_product(Row::all(row_weights_[row][lane]), value).store(nodes);
    });
  }

  // Over every level but 0, for the nodes of a row from `First` on. One register at a time leaves enough of them.
  template <int First>
  SPOROS_INLINE void sum_columns(int lane, const T* row, Sums<Node, rank> (&columns)[support]) const {
    if constexpr (First < support) {
      constexpr int nodes = NodeRow<T, N, support - First>::nodes;
      const auto sums = sum_rows<NodeRow<T, N, nodes>, rank - 1>(lane, row + First * N);
      static_for<nodes>([&](auto k) SPOROS_ALWAYS_INLINE {
        static_for<rank>([&](int n) SPOROS_ALWAYS_INLINE {
          columns[First + k].of[n] = sums.of[n].template node<decltype(k)::value>();
        });
      });
      sum_columns<First + nodes>(lane, row, columns);
    }
  }

  // Over the levels from 1 to Level.
  template <class X, int Level>
  SPOROS_INLINE Sums<X, Level + 1> sum_rows(int lane, const T* row) const {
    if constexpr (Level == 0) {
      return {{X::load(row)}};
    } else {
      return sum_along<X, Level>(Level, lane, [&](int k) SPOROS_ALWAYS_INLINE {
        return sum_rows<X, Level - 1>(lane, row + (k + Window::lo) * Padded::stride(Level) * N);
      });
    }
  }

  // Of the sums part(k) at each offset on a level.
  template <class X, int Terms, class Part>
  SPOROS_INLINE Sums<X, Terms + 1> sum_along(int level, int lane, const Part& part) const {
    Sums<X, Terms + 1> total;
    X& moment = total.of[Terms];
    static_for<support>([&](int k) SPOROS_ALWAYS_INLINE {
      const Sums<X, Terms> own = part(k);
      const X w = X::all(weights_[level][k][lane]);
      static_for<Terms>([&](int n) SPOROS_ALWAYS_INLINE {
        total.of[n] = k == 0 ? w * own.of[n] : total.of[n].plus_product(w, own.of[n]);
      });
      // The first node's share is negative, and is taken from that at offset 1.
      if (support == 2) {
        moment = k == 0 ? own.of[0] : own.of[0] - moment;
      } else if (k != 1) {
        moment = k == 0   ? total.of[0]
                 : k == 2 ? moment.from_product(w, own.of[0])
                          : moment.plus_product(w + w, own.of[0]);
      }
    });
    return total;
  }

  alignas(Count > 1 ? 64 : alignof(T)) T row_weights_[rows][Count];
  alignas(Count > 1 ? 64 : alignof(T)) T weights_[rank][support][Count];
};

}  // namespace sporos::detail
