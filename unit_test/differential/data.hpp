// The views that kernels use. A kernel takes those that it names from a Dense or a Sparse.
#pragma once

#include "setup.hpp"

namespace differential {

template <class T>
using Array = sp::View<T*, sp::HostSpace>;

// What `out` and `left` hold until they are written. It is larger than any kernel's value.
inline constexpr int unset = 999;
inline constexpr int field_background = 3;
inline constexpr int keys = 16;

// Each thread's own histogram. Dense::outcome adds them up.
inline thread_local int own_counts[keys];

// Reads by coordinate as a SparseView does.
template <class T>
struct PlainField {
  Setup setup;

  T operator()(const Coord& c) const {
    return static_cast<T>(setup.is_active(c) ? setup.draw("field", flat(c), 17) - 8 : field_background);
  }
};

// For Bins::assign, whose kernels are then compiled once for each grid.
struct Home {
  Array<Coord> home;

  Coord operator()(int particle) const { return home(particle); }
};

// The generator relies on the ranges given here.
template <class T>
struct Dense {
  explicit Dense(const Setup& setup);
  Outcome outcome(std::vector<double> results = {}) const;

  Array<T> a, b, table;  // In [-8, 8].
  Array<int> key;        // In [1, keys).
  Array<int> id;         // An index of `table`.
  Array<int> noise;      // Of all magnitudes, so that nearly every partial sum is rounded.
  Array<Coord> home;
  PlainField<T> field;

  Array<T> out;
  Array<T> left, right;    // The same view twice.
  Array<T> behind, ahead;  // Overlapping parts of one view: ahead(n) is behind(n + shift), for a small shift.
  Array<int> counts, visits, journal, cursor;
  Array<float> running;
};

extern template struct Dense<int>;
extern template struct Dense<float>;
extern template struct Dense<double>;

// The same values in the active cells of a grid. The backgrounds of `key` and `id` are fatal to a kernel that uses
// them.
template <class T, class Grid>
struct Sparse : Dense<T> {
  explicit Sparse(const Setup& setup) : Dense<T>(setup), grid("grid", domain.hi) {
    for (int n = 0; n < size; ++n) {
      if (!setup.is_active(point(n))) continue;
      const auto cell = grid.activate(point(n));
      a(cell) = dense().a(n);
      b(cell) = dense().b(n);
      key(cell) = dense().key(n);
      id(cell) = dense().id(n);
      field(cell) = dense().field(point(n));
    }
  }

  const Dense<T>& dense() const { return *this; }

  // Inactive cells are read too, so that a write to one shows.
  Outcome outcome(std::vector<double> results = {}) const {
    for (int n = 0; n < size; ++n) {
      if (const T value = out(point(n)); value != unset) dense().out(n) = value;
      if (const T value = left(point(n)); value != unset) dense().left(n) = value;
    }
    return dense().outcome(std::move(results));
  }

  std::vector<double> activity() const {
    std::vector<double> is_active(size);
    for (int n = 0; n < size; ++n) is_active[n] = grid.is_active(point(n));
    return is_active;
  }

  Grid grid;
  sp::SparseView<T, Grid> a{"a", grid}, b{"b", grid}, field{"field", grid, field_background};
  sp::SparseView<int, Grid> key{"key", grid, 0}, id{"id", grid, -(1 << 30)};
  sp::SparseView<T, Grid> out{"out", grid, unset}, left{"left", grid, unset}, right = left;
};

}  // namespace differential
