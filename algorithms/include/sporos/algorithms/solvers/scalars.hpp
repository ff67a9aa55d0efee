// The numbers of an iteration: sums over the cells, and their quotients, which later kernels multiply by. On a device
// they go from kernel to kernel, so that the host need not wait for each.
#pragma once

#include <sporos/algorithms/solvers/vector_ops.hpp>

namespace sporos::detail {

// 0 unless both are positive and finite.
SPOROS_INLINE double positive_quotient(double a, double b) {
  const int is_sound = is_finite(a) && is_finite(b) && !is_negative(a) && !is_negative(b) && !is_zero(b);
  return input_or(is_sound, a, 0) / input_or(is_sound, b, 1);
}

// Which sum of an iteration. Each lasts until it is next taken.
enum class SumOf : std::uint8_t { alignment, curvature };

// For a grid whose sums the host has at once, or must have to share them with other ranks.
template <class Grid>
class Scalars {
 public:
  using Number = double;

  explicit Scalars(const Grid& /*grid*/) {}

  // `scale` times what reduce(a reducer) adds up.
  template <class Reduce>
  static double sum(SumOf /*which*/, double scale, const Reduce& reduce) {
    double total = 0;
    reduce(Sum<double>(total));
    return scale * total;
  }
  template <class View>
  static double product(SumOf /*which*/, const View& x, const View& y) {
    return dot(x, y);
  }
  static double quotient(double a, double b) { return positive_quotient(a, b); }

  // p = z + beta p, where a beta of 0 ignores what p holds.
  template <class Field>
  static void extend(const Field& p, const Field& z, double beta) {
    combine("sporos::cg::direction", p, {1, z, static_cast<ScalarOf<Field>>(beta), beta == 0 ? z : p});
  }
  // y = y + alpha x
  template <class Field>
  static void advance(const Field& y, double alpha, const Field& x) {
    axpy(static_cast<ScalarOf<Field>>(alpha), x, y);
  }
};

// A multiple of what a kernel will leave at an address, or with none a known number. The host can read a sum once it
// has waited for a later kernel.
struct LaterNumber {
  double scale;
  const double* address = nullptr;

  LaterNumber(double factor, const double* of = nullptr) : scale(factor), address(of) {}
  SPOROS_INLINE explicit operator double() const { return address != nullptr ? scale * *address : scale; }
  LaterNumber operator*(double factor) const { return {scale * factor, address}; }
};

struct Divide {
  LaterNumber a, b;
  double* quotient;

  SPOROS_INLINE void operator()(int /*i*/) const {
    *quotient = positive_quotient(static_cast<double>(a), static_cast<double>(b));
  }
};

template <class Field>
struct AddMultiple {
  Field x;
  LaterNumber factor;
  Field y;

  SPOROS_INLINE typename Field::value_type operator()(const typename Field::grid_type::Cell& cell) const {
    const auto own = static_cast<ScalarOf<Field>>(static_cast<double>(factor));
    return own == 0 ? x(cell) : x(cell) + own * y(cell);
  }
};

template <class Grid>
  requires(is_local_grid<Grid> && !HostExecutionSpace<typename Grid::execution_space>)
class Scalars<Grid> {
  using Space = typename Grid::execution_space;

 public:
  using Number = LaterNumber;

  explicit Scalars(const Grid& grid) : space_(grid.space()) { quotient_.allocate(sizeof(double)); }

  template <class Reduce>
  Number sum(SumOf which, double scale, const Reduce& reduce) const {
    double* const total = sums_.as<double>() + static_cast<int>(which);
    reduce(Sum<double>(View<double, Space>(total)));
    return {scale, total};
  }
  template <class Field>
  Number product(SumOf which, const Field& x, const Field& y) const {
    return sum(which, 1, [&](const Sum<double>& total) { fold_into(total, "sporos::dot", Product{}, 0, x, y); });
  }
  // It is for kernels alone, and lasts until the next.
  Number quotient(const Number& a, const Number& b) const {
    if (a.address == nullptr && b.address == nullptr) return positive_quotient(a.scale, b.scale);
    parallel_for("sporos::cg::divide", RangePolicy(space_, 0, 1), Divide{a, b, quotient_.as<double>()});
    return {1, quotient_.as<double>()};
  }

  template <class Field>
  static void extend(const Field& p, const Field& z, const Number& beta) {
    assign_pointwise("sporos::cg::direction", p, AddMultiple<Field>{z, beta, p});
  }
  template <class Field>
  static void advance(const Field& y, const Number& alpha, const Field& x) {
    assign_pointwise("sporos::axpy", y, AddMultiple<Field>{y, alpha, x});
  }

 private:
  Space space_;
  Mailbox sums_{space_};  // It outlives the buffer, whose end waits for the device.
  Buffer quotient_{space_, "sporos::cg::quotient"};
};

}  // namespace sporos::detail
