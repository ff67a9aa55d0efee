// A loop over cells that stores what the functor returns in a packed view.
#pragma once

#include <sporos/containers/traversal/cell_loop.hpp>

namespace sporos::detail {

// What a stencil loads for a batch of cells before the functor runs, if anything.
template <class Stencil, int Most>
struct BatchOf {
  template <class Staged>
  SPOROS_INLINE void load(const Staged& /*tile*/, const int* /*bits*/, int /*size*/) const {}
};
template <class Stencil, int Most>
  requires requires { typename Stencil::template Batch<Most>; }
struct BatchOf<Stencil, Most> : Stencil::template Batch<Most> {};

template <class T, class Loop>
struct PackedLoop;

template <class T, class Tree, class... Stencils>
struct PackedLoop<T, CellLoop<Tree, CellsAs::cells, void, Stencils...>>
    : CellLoop<Tree, CellsAs::cells, void, Stencils...> {
  using Base = CellLoop<Tree, CellsAs::cells, void, Stencils...>;
  using Brick = BrickOf<Tree>;
  using Point = Coord<Tree::rank>;
  using Parts = Components<T>;
  using Scalar = typename Parts::Scalar;

  PackedRows<T, Brick> out;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    const uint64_t* mask = this->stage(group, n);
    if (mask != nullptr) run(group, n, mask, visit, std::index_sequence_for<Stencils...>{});
  }

 private:
  // A batch's values stay in the nearest cache.
  static constexpr int most =
      static_cast<int>(max<size_t>(1, min<size_t>(128, (size_t{10} << 10) / sizeof(T))) + 7) / 8 * 8;

  // A processor follows a few planes by itself. For many, it is asked for a line of each before the work on a line's
  // rows.
  static constexpr int line_rows = Parts::count > 4 ? static_cast<int>(max<size_t>(1, 64 / sizeof(Scalar))) : most;

  template <class Source>
  SPOROS_INLINE static void prefetch_row([[maybe_unused]] const Source& source, [[maybe_unused]] int64_t row) {
    if constexpr (requires { requires Source::Parts::count > 4; }) {
      static_for<Source::Parts::count>(
          [&](int c) SPOROS_ALWAYS_INLINE { prefetch(&source.at(min(row, source.stride - 1), c)); });
    }
  }

  // A host thread takes the cells in batches, with no gaps between them, and its own arrays on both sides of the
  // functor. The compiler can then vectorise that across the cells.
  template <class Group, class Visit, size_t... I>
  SPOROS_INLINE void run(const Group& group, int64_t n, const uint64_t* mask, const Visit& visit,
                         std::index_sequence<I...> /*sources*/) const {
    [[maybe_unused]] auto& tiles = reinterpret_cast<typename Base::Scratch*>(group.scratch())->tiles;
    const Point origin = this->origin(n);
    const int64_t first_cell = this->first_cell(n);
    const Stamp stamp = load_constant(this->tree.stamp);
    Tuple<BatchOf<Stencils, most>...> batches;
    const auto value_of = [&](int bit, [[maybe_unused]] int lane) SPOROS_ALWAYS_INLINE -> T {
      const Point place = Brick::point(bit);
      return static_cast<T>(visit(
          0, Cell<Tree>(CellFrom::loop, first_cell + bit, origin + place, stamp),
          argument<Stencils, Group::is_one_thread>(item<I>(batches), lane, item<I>(tiles), origin, place, bit)...));
    };
    if constexpr (Group::is_one_thread) {
      int bits[Brick::volume()];
      int size = 0;
      group.template for_each_set_singly<Brick::volume(), 1>(
          mask, [&](int bit, int /*lane*/) SPOROS_ALWAYS_INLINE { bits[size++] = bit; });
      for (int first = 0; first < size; first += most) {
        const int own = min(most, size - first);
        (item<I>(batches).load(item<I>(tiles), bits + first, own), ...);
        alignas(64) alignas(Scalar) char room[most * sizeof(T)];
        auto* results = reinterpret_cast<Scalar*>(room);
        const int64_t first_row = out.row(first_cell + bits[first]);
        for (int begin = 0; begin < own; begin += line_rows) {
          const int64_t later = first_row + begin + host::Thresholds::prefetched_rows;
          (prefetch_row(item<I>(this->sources), later), ...);
          prefetch_row(out, later);
          group.for_each(min(line_rows, own - begin), [&](int k) SPOROS_ALWAYS_INLINE {
            const int lane = begin + k;
            const T value = value_of(bits[first + lane], lane);
            static_for<Parts::count>(
                [&](int c) SPOROS_ALWAYS_INLINE { copy_value(results[c * most + lane], Parts::of(value, c)); });
          });
        }
        store(results, first_cell, bits + first, own);
      }
    } else {
      group.template for_each_set<Brick::volume(), 1>(
          mask, [&](int bit, int /*lane*/) { out.set(out.row(first_cell + bit), value_of(bit, 0)); });
    }
  }

  template <class Stencil, bool IsBatched, class Batch>
  SPOROS_INLINE Stencil argument(const Batch& batch, int lane, const typename Stencil::Staged& tile,
                                 const Point& origin, const Point& place, int bit) const {
    if constexpr (IsBatched && requires { batch.at(lane); }) {
      return batch.at(lane);
    } else {
      return Stencil(tile, this->tree, origin, place, static_cast<unsigned>(bit), 0);
    }
  }

  // The rows follow each other, unless the policy leaves some cells out.
  SPOROS_INLINE void store(const Scalar* results, int64_t first_cell, const int* bits, int size) const {
    const int64_t first_row = out.row(first_cell + bits[0]);
    const bool has_gaps = out.row(first_cell + bits[size - 1]) - first_row >= size;
    for (int c = 0; c < Parts::count; ++c) {
      if (!has_gaps)
        __builtin_memcpy(static_cast<void*>(&out.at(first_row, c)), results + c * most,
                         static_cast<size_t>(size) * sizeof(Scalar));
      for (int lane = 0; has_gaps && lane < size; ++lane)
        copy_value(out.at(out.row(first_cell + bits[lane]), c), results[c * most + lane]);
    }
  }
};

}  // namespace sporos::detail
