// A stencil that takes each component of a Vec from its own offset, as the streaming of lattice Boltzmann does.
#pragma once

#include <sporos/containers/traversal/packed_stencil.hpp>

namespace sporos {

// The rules for component q where the cell at its offset is inactive. It is the background's,
struct Background {};
// or the centre's component that has the opposite offset.
struct BounceBack {};

namespace detail {

template <class Shape, class Rule>
struct ByComponent : Shape {};

template <class View, class Shape, class Rule>
struct Gathered : View::value_type {
  using Value = typename View::value_type;
  using Scalar = typename Components<Value>::Scalar;
  using Around = Stencil<View, Shape>;
  using Tree = typename View::grid_type::tree_type;
  using Point = Coord<Tree::rank>;
  using Own = Taps<Shape, Tree::rank>;
  static constexpr bool bounces = std::same_as<Rule, BounceBack>;

  using Staged = typename Around::Staged;
  using Ahead = typename Around::Ahead;
  using Source = typename Around::Source;
  static Source source_of(const auto& view) { return Around::source_of(view); }

  SPOROS_INLINE explicit Gathered(const Value& value) : Value(value) {}
  SPOROS_INLINE Gathered(const Staged& tile, [[maybe_unused]] const Topology<Tree>& tree,
                         [[maybe_unused]] const Point& origin, [[maybe_unused]] const Point& place, unsigned first,
                         int lane) {
    if constexpr (is_packed<View>) {
      gather(*tile.source, tile.rows + Staged::Geometry::tile_index_of_cell(first) + lane,
             [&](int q, Scalar value) SPOROS_ALWAYS_INLINE { (*this)[q] = value; });
    } else {
      const Around u(tile, tree, origin, place, first, lane);
      for_each([&](int q, const Point& offset, int opposite) SPOROS_ALWAYS_INLINE {
        (*this)[q] = !bounces || u.active(offset) ? u(offset)[q] : u(Point())[opposite];
      });
    }
  }

  // For a host thread: the values of many cells of a packed view, with each component side by side.
  template <int Most>
    requires is_packed<View>
  struct Batch {
    Scalar planes[Own::count][Most];

    SPOROS_INLINE void load(const Staged& tile, const int* bits, int size) {
      const Source source = *tile.source;
      for (int lane = 0; lane < size; ++lane) {
        const int centre = Staged::Geometry::tile_index_of_cell(static_cast<unsigned>(bits[lane]));
        gather(source, tile.rows + centre, [&](int q, Scalar value) SPOROS_ALWAYS_INLINE { planes[q][lane] = value; });
      }
    }
    SPOROS_INLINE Gathered at(int lane) const {
      return Gathered(Value::from([&](int q) SPOROS_ALWAYS_INLINE { return planes[q][lane]; }));
    }
  };

 private:
  template <class F>
  SPOROS_INLINE static void for_each(const F& f) {
    static_for<Own::count>([&](auto q) SPOROS_ALWAYS_INLINE {
      constexpr Point offset = Own::offset(decltype(q)::value);
      constexpr int opposite = Own::opposite(decltype(q)::value);
      static_assert(!bounces || opposite >= 0, "BounceBack needs a shape that has the opposite of each offset");
      f(q, offset, opposite);
    });
  }

  // Calls f(q, its value) for a packed view, with no branch.
  template <class F>
  SPOROS_INLINE static void gather(const Source& source, const int64_t* centre, const F& f) {
    for_each([&](int q, const Point& offset, int opposite) SPOROS_ALWAYS_INLINE {
      const int64_t row = centre[Staged::Geometry::Padded::index(offset)];
      f(q,
        source
            .values[blend<int64_t>(!bounces || row != 0, q * source.stride + row, opposite * source.stride + *centre)]);
    });
  }
};

template <class View, class Shape, class Rule>
struct StencilSource<View, ByComponent<Shape, Rule>> {
  using Stencil = Gathered<View, Shape, Rule>;
  View view;
};

}  // namespace detail

// For ActivePolicy::with. The functor gets a Vec whose component q is component q of the cell at
// Taps<Shape>::offset(q).
template <class Shape, class Rule = Background, detail::FieldView View>
detail::StencilSource<View, detail::ByComponent<Shape, Rule>> by_component(const View& view, Rule /*rule*/ = {}) {
  static_assert(std::same_as<Rule, Background> || std::same_as<Rule, BounceBack>,
                "the rule is Background{} or BounceBack{}");
  static_assert(
      std::same_as<typename View::value_type, Vec<typename detail::Components<typename View::value_type>::Scalar,
                                                  Taps<Shape, View::grid_type::rank>::count>>,
      "by_component takes a view of Vecs with one component for each offset of the shape");
  return {view};
}

}  // namespace sporos
