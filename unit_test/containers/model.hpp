// A std::map that follows the rules of a tree, and a test that compares a grid with it under random operations.
#pragma once

#include "support/grids.hpp"

#include <cstdlib>
#include <map>
#include <set>

namespace test {

template <int R>
class Model {
 public:
  using Coord = sp::Coord<R>;
  static constexpr int background = -5;

  // Cells come and go in aligned boxes of `unit`. With no unit they are all always active.
  Model(const sp::Box<R>& domain, const Coord& unit) : domain_(domain), unit_(unit) { clear(); }

  void write(const Coord& c, int value) {
    if (!cells.contains(c)) {
      for (const Coord& other : unit_around(c)) cells.emplace(other, background);
    }
    cells[c] = value;
    ++operations;
  }

  template <class Chosen>
  void remove_if(const Chosen& is_chosen) {
    std::set<Coord> chosen;
    std::set<Coord> kept_units;
    for (auto& [c, value] : cells) {
      if (is_chosen(c, value)) {
        chosen.insert(c);
        value = background;
        ++operations;
      } else if (!is_permanent()) {
        kept_units.insert(sp::floor_div(c, unit_));
      }
    }
    if (is_permanent()) return;
    for (const Coord& c : chosen) {
      if (!kept_units.contains(sp::floor_div(c, unit_))) cells.erase(c);
    }
  }

  void clear() {
    cells.clear();
    if (!is_permanent()) return;
    for (const Coord& c : cells_of(domain_)) cells[c] = background;
  }

  int value(const Coord& c) const { return cells.contains(c) ? cells.at(c) : background; }

  std::vector<Coord> active(const sp::Box<R>& box) const {
    std::vector<Coord> inside;
    for (const auto& [c, value] : cells) {
      if (box.contains(c)) inside.push_back(c);
    }
    return inside;
  }

  sp::Box<R> bounds() const {
    sp::Box<R> box{};
    for (const auto& [c, value] : cells) {
      const bool is_first = box.empty();
      for (int axis = 0; axis < R; ++axis) {
        box.lo[axis] = is_first ? c[axis] : std::min(box.lo[axis], c[axis]);
        box.hi[axis] = is_first ? c[axis] + 1 : std::max(box.hi[axis], c[axis] + 1);
      }
    }
    return box;
  }

  std::map<Coord, int> cells;
  int64_t operations = 0;

 private:
  bool is_permanent() const { return unit_ == Coord(); }

  std::vector<Coord> unit_around(const Coord& c) const {
    const Coord lo = sp::floor_div(c, unit_) * unit_;
    return cells_of(intersection(domain_, {lo, lo + unit_}));
  }

  sp::Box<R> domain_;
  Coord unit_;
};

// A number from the environment, for a longer run or another one.
inline int setting(const char* name, int otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoi(text) : otherwise;
}

// Each file has its own, as nvcc needs of a member function with a SPOROS_LAMBDA.
namespace {

template <class Grid>
struct ModelCheck {
  using Coord = typename Grid::Coord;
  using Box = typename Grid::Box;
  using Cell = typename Grid::Cell;
  using Space = typename Grid::execution_space;
  using Field = sp::SparseView<int, Grid>;
  static constexpr int rank = Grid::rank;

  Grid grid;
  Model<rank> model;
  Field x{"x", grid, Model<rank>::background};
  std::mt19937 random{static_cast<unsigned>(setting("SPOROS_TEST_SEED", rank))};

  Coord wrap(Coord c) const {
    for (int axis = 0; axis < rank; ++axis) {
      const int lo = grid.domain().lo[axis], length = grid.domain().hi[axis] - lo;
      if (grid.periodic()[axis]) c[axis] = lo + ((c[axis] - lo) % length + length) % length;
    }
    return c;
  }
  int value(const Coord& c) const { return model.value(wrap(c)); }
  int is_active(const Coord& c) const { return model.cells.contains(wrap(c)) ? 1 : 0; }

  Box random_box() {
    const auto corners = random_cells(random, grid.domain(), 2);
    return {Coord::from([&](int a) { return std::min(corners[0][a], corners[1][a]); }),
            Coord::from([&](int a) { return std::max(corners[0][a], corners[1][a]) + 1; })};
  }

  void write(int shift) {
    const Box box = random_box();
    const auto cells =
        random() % 3 == 0 ? cells_of(box) : random_cells(random, box, 1 + static_cast<int>(random() % 60));
    write_marks(x, cells, shift);
    for (const Coord& c : cells) model.write(c, mark(c) + shift);
  }

  void remove() {
    const Box box = random() % 4 == 0 ? grid.domain() : random_box();
    const int modulus = 1 + static_cast<int>(random() % 2);
    const Field view = x;
    sp::deactivate_if(
        "remove", sp::ActivePolicy(grid).within(box), SPOROS_LAMBDA(Cell c) { return view(c) % modulus == 0; });
    model.remove_if([&](const Coord& c, int value) { return box.contains(c) && value % modulus == 0; });
  }

  // Every way to read, in and around the domain, folded into one number for each coordinate.
  void compare_reads() {
    auto cells = random_cells<rank>(random, {grid.domain().lo - Coord::all(3), grid.domain().hi + Coord::all(3)}, 100);
    for (const auto& [c, value] : model.cells) cells.push_back(c);
    std::vector<int> expected;
    for (const Coord& c : cells) expected.push_back(2 * value(c) + is_active(c));

    const auto list = to_view<Space>(cells);
    const sp::View<int*, Space> found("found", cells.size());
    const Grid tree = grid;
    const Field view = x;
    sp::parallel_for(
        range(grid, (cells.size() + 7) / 8), SPOROS_LAMBDA(int part) {
          const auto accessor = tree.accessor();
          for (int i = 8 * part; i < 8 * part + 8 && i < list.extent_int(0); ++i) {
            const Coord c = list(i);
            const bool is_on = tree.is_active(c);
            const bool agree = view(tree.find(c)) == view(c) && accessor.get(view, c) == view(c) &&
                               static_cast<bool>(tree.find(c)) == is_on && accessor.is_active(c) == is_on;
            found(i) = agree ? 2 * view(c) + (is_on ? 1 : 0) : INT32_MIN;
          }
        });
    ASSERT_EQ(to_vector(found), expected);
  }

  void compare_stencil() {
    const Box box = random_box();
    int64_t expected = 0;
    for (const Coord& c : model.active(box)) {
      for (int axis = 0; axis < rank; ++axis) {
        const Coord step = Coord::from([axis](int a) { return a == axis ? 1 : 0; });
        expected += int64_t{mark(c)} * (value(c + step) + 3 * value(c - step) + 7 * is_active(c - step));
      }
    }
    int64_t sum = 0;
    sp::parallel_reduce(
        sp::ActivePolicy(grid).within(box).with(sp::stencil<sp::Star<1>>(x)),
        SPOROS_LAMBDA(Cell c, sp::Stencil<Field, sp::Star<1>> u, int64_t& partial) {
          for (int axis = 0; axis < rank; ++axis) {
            Coord step;
            step[axis] = 1;
            partial += int64_t{mark(c.coord())} * (u(step) + 3 * u(-step) + (u.active(-step) ? 7 : 0));
          }
        },
        sum);
    ASSERT_EQ(sum, expected);
  }

  void run() {
    const int rounds = setting("SPOROS_TEST_ROUNDS", 40);
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
      const auto choice = random() % 12;
      SCOPED_TRACE("round " + std::to_string(round) + ", operation " + std::to_string(choice));
      if (choice < 6) write(round);
      if (choice >= 6 && choice < 10) remove();
      if (choice == 10) grid.shrink_to_fit();
      if (choice == 11) {
        grid.clear();
        model.clear();
      }
      ASSERT_EQ(sorted(visits(grid)), model.active(grid.domain()));
      ASSERT_EQ(grid.active_count(), std::ssize(model.cells));
      ASSERT_EQ(grid.bounding_box(), model.bounds());
      compare_reads();
      compare_stencil();
    }
    testing::Test::RecordProperty("cells_written_or_removed", std::to_string(model.operations));
  }
};

template <class... Levels, int R>
void compare_with_model(const sp::Box<R>& domain, const std::type_identity_t<sp::Coord<R>>& unit,
                        sp::Periodic<R> axes = {}) {
  using Grid = GridOf<MainSpace, Levels...>;
  ModelCheck<Grid>{Grid("grid", domain.lo, domain.hi, axes), {domain, unit}}.run();
}

}  // namespace

using Property = OnSpace<MainSpace>;

}  // namespace test
