// The vector operations on a distributed grid, which are all that conjugate_gradients needs. Each is collective, and is
// the plain operation on each rank's own cells.
#pragma once

#include <sporos/algorithms/solvers/vector_ops.hpp>
#include <sporos/mpi/distributed_grid.hpp>

#include <cmath>
#include <numeric>

namespace sporos {
namespace detail {

template <class T, class Tree, class Space>
using SpreadView = SparseView<T, DistributedGrid<Tree, Space>>;

// Joins what the operation gives on each rank, in rank order.
template <class View, class Operation, class Join>
auto join_ranks(std::string_view label, const View& x, const Operation& operation, const Join& join) {
  Partition& partition = x.grid().partition();
  const auto parts = partition.ranks().gather({label}, [&] {
    decltype(operation()) part{};
    partition.hide_ghosts_from([&] { part = operation(); });
    return part;
  });
  return std::accumulate(parts.begin() + 1, parts.end(), parts[0], join);
}

// As within a rank, integers wrap around and a NaN wins.
inline constexpr auto add_totals = []<class T>(T a, T b) {
  return static_cast<T>(static_cast<Accumulator<T>>(a) + static_cast<Accumulator<T>>(b));
};
inline constexpr auto take_least = []<class T>(T a, T b) { return extreme_of<false>(a, b); };
inline constexpr auto take_greatest = []<class T>(T a, T b) { return extreme_of<true>(a, b); };
inline constexpr auto add_norms = [](double a, double b) {
  return is_nan(a) || is_nan(b) ? quiet_nan<double>() : std::hypot(a, b);
};

// For work that writes x.
template <class View>
void on_own_cells(std::string_view label, const View& x, const Work& work) {
  Partition& partition = x.grid().partition();
  partition.ranks().together({label}, [&] {
    partition.hide_ghosts_from([&] {
      x.field()->end_loans();
      work();
    });
  });
}

// conjugate_gradients finds these two, and the public overloads, by argument-dependent lookup.
template <class T, class Tree, class Space>
void require_same_grid(const SpreadView<T, Tree, Space>& x, const SpreadView<T, Tree, Space>& y,
                       std::string_view label) {
  require_same_grid(x.local(), y.local(), label);
}

template <class T, class Tree, class Space, class Function>
void assign_pointwise(std::string_view label, const SpreadView<T, Tree, Space>& out, const Function& function) {
  on_own_cells(label, out, [&] { assign_pointwise(label, out.local(), function); });
}

}  // namespace detail

template <class T, class Tree, class Space>
void fill(const detail::SpreadView<T, Tree, Space>& x, const std::type_identity_t<T>& value) {
  detail::on_own_cells("fill", x, [&] { fill(x.local(), value); });
}

// axpy calls it.
template <detail::Number T, class Tree, class Space>
void axpby(std::type_identity_t<T> a, const detail::SpreadView<T, Tree, Space>& x, std::type_identity_t<T> b,
           const detail::SpreadView<T, Tree, Space>& y) {
  detail::on_own_cells("axpby", y, [&] { axpby(a, x.local(), b, y.local()); });
}

template <detail::Number T, class Tree, class Space>
detail::Total<T> sum(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("sum", x, [&] { return sum(x.local()); }, detail::add_totals);
}

template <detail::Number T, class Tree, class Space>
detail::Total<T> dot(const detail::SpreadView<T, Tree, Space>& x, const detail::SpreadView<T, Tree, Space>& y) {
  return detail::join_ranks("dot", x, [&] { return dot(x.local(), y.local()); }, detail::add_totals);
}

template <detail::Number T, class Tree, class Space>
detail::Accumulator<T> norm_1(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("norm_1", x, [&] { return norm_1(x.local()); }, detail::add_totals);
}

template <detail::Number T, class Tree, class Space>
double norm_2(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("norm_2", x, [&] { return norm_2(x.local()); }, detail::add_norms);
}

template <detail::Number T, class Tree, class Space>
detail::Accumulator<T> norm_inf(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("norm_inf", x, [&] { return norm_inf(x.local()); }, detail::take_greatest);
}

template <detail::Number T, class Tree, class Space>
T min_value(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("min_value", x, [&] { return min_value(x.local()); }, detail::take_least);
}

template <detail::Number T, class Tree, class Space>
T max_value(const detail::SpreadView<T, Tree, Space>& x) {
  return detail::join_ranks("max_value", x, [&] { return max_value(x.local()); }, detail::take_greatest);
}

}  // namespace sporos
