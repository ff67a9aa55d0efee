// MinLoc and MaxLoc take the tie that is earliest in list order, but the ranks' cells interleave in that order. So such
// a result carries the cell at which it was found, and two results are joined in the order of their cells.
#pragma once

#include <sporos/containers/tree/topology.hpp>
#include <sporos/core/dispatch/reduction.hpp>

namespace sporos::detail {

template <class R>
concept FindsLocation = requires(typename R::value_type value) {
  value.val < value.val;
  value.loc == value.loc;
};

// Whether a loop over the tree comes to a before b.
template <class Tree, int L = 0>
SPOROS_INLINE bool is_listed_before(const Coord<Tree::rank>& a, const Coord<Tree::rank>& b) {
  const auto child_of_a = Level<Tree, L>::Span::quotient(a);
  const auto child_of_b = Level<Tree, L>::Span::quotient(b);
  for (int n = Tree::rank - 1; n >= 0; --n) {
    const int axis = Level<Tree, L>::Children::nth_fastest(n);
    if (child_of_a[axis] != child_of_b[axis]) return child_of_a[axis] < child_of_b[axis];
  }
  if constexpr (L < Topology<Tree>::leaf) {
    return is_listed_before<Tree, L + 1>(a, b);
  } else {
    return false;
  }
}

template <class Value, int Rank>
struct FoundAt {
  Value value;
  Coord<Rank> cell;

  SPOROS_INLINE void note(const Value& before, const Coord<Rank>& at) {
    if (value.val < before.val || before.val < value.val || !(value.loc == before.loc)) cell = at;
  }
};

template <class Grid, class Found, class Join>
SPOROS_INLINE void join_in_list_order(Found& into, const Found& other, const Join& join) {
  const bool is_reversed = is_listed_before<typename Grid::tree_type>(other.cell, into.cell);
  const Found first = is_reversed ? other : into;
  const Found second = is_reversed ? into : other;
  into = first;
  join(into.value, second.value);
  into.note(first.value, second.cell);
}

template <class R, class Grid>
struct InListOrder {
  using value_type = FoundAt<typename R::value_type, Grid::rank>;
  using Space = typename Grid::execution_space;

  R reducer;

  SPOROS_INLINE void init(value_type& found) const { call_init<Space>(operations_of(reducer), found.value); }
  SPOROS_INLINE void join(value_type& into, const value_type& other) const {
    join_in_list_order<Grid>(into, other,
                             [&](auto& a, const auto& b) { call_join<Space>(operations_of(reducer), a, b); });
  }
};

// For our own MinLoc and MaxLoc, each of whose calls starts from the identity.
template <class R, class Grid>
  requires R::joins_each_call
struct InListOrder<R, Grid> {
  using value_type = FoundAt<typename R::value_type, Grid::rank>;
  static constexpr bool joins_each_call = true;

  R reducer;

  SPOROS_INLINE static void init(value_type& found) { R::init(found.value); }
  SPOROS_INLINE static void join(value_type& into, const value_type& other) {
    join_in_list_order<Grid>(into, other, [](auto& a, const auto& b) { R::join(a, b); });
  }
};

template <class Grid, class R>
auto in_list_order(const R& reducer) {
  if constexpr (FindsLocation<R>) {
    return InListOrder<R, Grid>{reducer};
  } else {
    return reducer;
  }
}

// The value that the user knows, of a functor's argument or of a result.
template <class T>
SPOROS_INLINE T& users_part(T& argument) {
  return argument;
}
template <class Value, int Rank>
SPOROS_INLINE Value& users_part(FoundAt<Value, Rank>& found) {
  return found.value;
}

// Calls the user's functor, and notes the cell in each result that it changed.
template <class Grid, class Functor>
struct NoteCells {
  using Point = typename Grid::Coord;

  explicit NoteCells(const Functor& given) : functor(given) {}

  Functor functor;

  template <class... Arguments>
  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, Arguments&&... arguments) const {
    call_and_note(cell, Watched<std::remove_reference_t<Arguments>>(arguments)...);
  }

 private:
  template <class T>
  struct Watched {
    SPOROS_INLINE explicit Watched(T& given) : argument(given) {}
    SPOROS_INLINE void note(const Point& /*at*/) const {}
    T& argument;
  };
  template <class Value>
  struct Watched<FoundAt<Value, Grid::rank>> {
    SPOROS_INLINE explicit Watched(FoundAt<Value, Grid::rank>& given) : argument(given), before(given.value) {}
    SPOROS_INLINE void note(const Point& at) const { argument.note(before, at); }
    FoundAt<Value, Grid::rank>& argument;
    Value before;
  };

  template <class... Ts>
  SPOROS_INLINE void call_and_note(const typename Grid::Cell& cell, const Watched<Ts>&... watched) const {
    call<typename Grid::execution_space>(functor, cell, users_part(watched.argument)...);
    (watched.note(cell.coord()), ...);
  }
};

}  // namespace sporos::detail
