// The stencil with other values, trees and widths, on a shell of radius 250.
#include "flat.hpp"
#include "shapes.hpp"

namespace bench {

// The Laplacian's star, out to Radius. `u` gives the value at an offset.
template <int Radius, int Rank, class Taps>
SPOROS_INLINE auto star_sum(const Taps& u) {
  using Coord = sp::Coord<Rank>;
  auto sum = u(Coord()) * float{-2 * Rank * Radius};
  [&]<int... N>(std::integer_sequence<int, N...>) {
    const auto tap = [](int n) { return Coord::from([n](int axis) { return axis == n % Rank ? 1 + n / Rank : 0; }); };
    ((sum += u(tap(N)) + u(-tap(N))), ...);
  }(std::make_integer_sequence<int, Rank * Radius>());
  return sum;
}

template <class T, class Tree, int Radius>
struct Variant {
  using Grid = sp::SparseGrid<Tree, Space>;
  using Field = sp::SparseView<T, Grid>;
  using Coord = typename Grid::Coord;
  using Cell = typename Grid::Cell;
  using Taps = sp::Stencil<Field, sp::Star<Radius>>;

  // In 2-D the slices of the shell lie side by side, as rings.
  static Coord place_of(const Point& p) {
    if constexpr (Tree::rank == 2) {
      return {512 * p[0] + p[1], p[2]};
    } else {
      return {p[0], p[1], p[2]};
    }
  }

  Grid grid{"variant", place_of({-256, -256, -256}), place_of({256, 256, 256})};
  Field x{"x", grid};
  Field y{"y", grid};

  explicit Variant(const Shape& shape) {
    sp::parallel_activate(grid, shape.size(), [*this, points = shape.points().data()](int64_t n) {
      const float value = value_at(points[n][0], points[n][1], points[n][2]);
      if constexpr (std::is_arithmetic_v<T>) {
        x(grid.activate(place_of(points[n]))) = value;
      } else {
        x(grid.activate(place_of(points[n]))) = {value, 1, -2 * value};
      }
    });
  }

  auto with_taps() const { return sp::ActivePolicy(grid).with(sp::stencil<sp::Star<Radius>>(x)); }

  void by_reads() const {
    sp::parallel_for(sp::ActivePolicy(grid), [*this](Cell c) {
      y(c) = star_sum<Radius, Tree::rank>([&](const Coord& offset) { return x(c.coord() + offset); });
    });
  }
  void by_parallel_for() const {
    sp::parallel_for(with_taps(), [out = y](Cell c, Taps u) { out(c) = star_sum<Radius, Tree::rank>(u); });
  }
  void by_transform() const {
    sp::transform(with_taps(), y, [](Cell, Taps u) { return star_sum<Radius, Tree::rank>(u); });
  }

  // The sum of the squares of y, which it then clears.
  double take_result() const {
    double total = 0;
    const auto add = [out = y](Cell c, double& sum) {
      if constexpr (std::is_arithmetic_v<T>) {
        sum += out(c) * out(c);
      } else {
        sum += dot(out(c), out(c));
      }
      out(c) = T{};
    };
    sp::parallel_reduce(sp::ActivePolicy(grid), add, total);
    return total;
  }
};

template <class T, class Tree, int Radius = 1>
void add_variant(const std::string& name, const Shape& shape, int block_cells) {
  using V = Variant<T, Tree, Radius>;
  const auto facts = [&shape] {
    const V& variant = cached<V>(shape);
    variant.by_reads();
    return Facts{variant.take_result(), shape.size(), 2 * shape.size() * int64_t{sizeof(T)}};
  };
  const auto trial_of = [&shape](void (V::*work)() const) {
    return [&shape, work] {
      const V& variant = cached<V>(shape);
      return Trial{[&variant, work] { (variant.*work)(); }, [&variant] { return variant.take_result(); }};
    };
  };
  const Workload workload{"variant " + name, facts};
  workload.add("sporos", trial_of(&V::by_parallel_for));
  workload.add("sporos transform", trial_of(&V::by_transform));
  add(workload.name, "flat copy", [&shape, block_cells](benchmark::State& state) {
    flat_copy(state, static_cast<size_t>(cached<V>(shape).grid.block_count() * block_cells) * sizeof(T));
  });
}

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  using sp::Bitmasked, sp::Pointer, sp::Tree;
  using Usual = Tree<Pointer<>, Pointer<16, 16, 16>, Bitmasked<8, 8, 8>>;
  static const Shape shell = shape_of("shell", sized<Shell>({247, 253}, {7, 13}));
  add_variant<float, Usual>("usual", shell, 512);
  add_variant<double, Usual>("double", shell, 512);
  add_variant<sp::Vec<float, 3>, Usual>("three floats", shell, 512);
  add_variant<float, Usual, 3>("19 points", shell, 512);
  add_variant<float, Tree<Pointer<>, Pointer<32, 32>, Bitmasked<16, 16>>>("2-D", shell, 16 * 16);
  add_variant<float, Tree<Pointer<>, Pointer<11, 13, 15>, Bitmasked<6, 7, 9>>>("odd extents", shell, 6 * 7 * 9);
  add_variant<float, Tree<sp::Hash<>, Bitmasked<8, 8, 8>>>("hash root", shell, 512);
}
