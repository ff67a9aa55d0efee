// Views as vectors of the components of their active cells. No result depends on a background.
#pragma once

#include <sporos/algorithms/transfer/transform.hpp>
#include <sporos/core/math/floating.hpp>

namespace sporos {
namespace detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool> && sizeof(T) <= 8;

template <class View>
using ScalarOf = typename Components<typename View::value_type>::Scalar;

// A view of numbers or of Vecs of them; and one that is not spread over ranks.
template <class View>
concept NumberView = FieldView<View> && Number<ScalarOf<View>>;
template <class View>
concept LocalNumberView = NumberView<View> && is_local_grid<typename View::grid_type>;

// What sums are added in. Integers wrap around, so that a background cannot overflow them.
template <class T>
using Accumulator = std::conditional_t<std::is_floating_point_v<T>, double, uint64_t>;
template <class T>
using Total = std::conditional_t<std::is_integral_v<T> && std::is_signed_v<T>, int64_t, Accumulator<T>>;

template <class T>
SPOROS_INLINE T choose(int takes_value, T value, T other) {
  if constexpr (Blendable<T>) {
    return blend(takes_value, value, other);
  } else {
    return takes_value != 0 ? value : other;
  }
}

// Loops run over whole rows, and an inactive cell's background may be anything. So it is replaced before any
// arithmetic.
template <class T>
SPOROS_INLINE T if_active(int is_active, T value, T stand_in) {
  if constexpr (std::is_floating_point_v<T>) {
    return input_or(is_active, value, stand_in);
  } else {
    return choose(is_active, value, stand_in);
  }
}

// Joins term(the views' values at a cell). An inactive cell's are replaced by one whose term changes nothing.
template <class Reducer, class Term, class View, size_t... I>
struct Fold {
  using Parts = Components<typename View::value_type>;

  Term term;
  ScalarOf<View> neutral;
  View views[sizeof...(I)];

  template <class Cell>
  SPOROS_INLINE void operator()(int is_active, const Cell& cell, typename Reducer::value_type& result) const {
    static_for<Parts::count>([&](int c) SPOROS_ALWAYS_INLINE {
      Reducer::join(result, static_cast<typename Reducer::value_type>(
                                term(if_active(is_active, Parts::of(views[I](cell), c), neutral)...)));
    });
  }
};

template <class Reducer, class Term, class Rows, size_t... I>
struct FoldRows {
  Term term;
  Rows views[sizeof...(I)];

  SPOROS_INLINE void operator()(int64_t row, typename Reducer::value_type& result) const {
    for (int c = 0; c < Rows::Parts::count; ++c)
      Reducer::join(result, static_cast<typename Reducer::value_type>(term(views[I].at(row, c)...)));
  }
};

template <class Reducer, class Term, class View, size_t... I, class... Views>
void fold_views(const Reducer& result, std::string_view label, const Term& term,
                [[maybe_unused]] ScalarOf<View> neutral, std::index_sequence<I...> /*views*/, const View& x,
                const Views&... other) {
  if constexpr (is_packed<View>) {
    parallel_reduce(label, rows_of(x),
                    FoldRows<Reducer, Term, typename View::Rows, I...>{term, {x.rows(), other.rows()...}}, result);
  } else if constexpr (GainsByStorageOrder<typename View::grid_type>) {
    reduce_in_storage_order(label, x.grid(), Fold<Reducer, Term, View, I...>{term, neutral, {x, other...}}, result);
  } else {
    parallel_reduce(label, pointwise_policy(label, x.grid()),
                    Fold<Reducer, Term, View, I...>{term, neutral, {x, other...}}, result);
  }
}

// Over the active cells.
template <class Reducer, class Term, class View, class... Other>
void fold_into(const Reducer& result, std::string_view label, const Term& term, ScalarOf<View> neutral, const View& x,
               const Other&... other) {
  fold_views(result, label, term, neutral, std::index_sequence_for<View, Other...>{}, x, other...);
}

template <class Reducer, class Term, class View, class... Other>
auto fold(std::string_view label, const Term& term, ScalarOf<View> neutral, const View& x, const Other&... other) {
  typename Reducer::value_type result{};
  fold_into(Reducer(result), label, term, neutral, x, other...);
  return result;
}

struct Itself {
  template <class T>
  SPOROS_INLINE T operator()(T value) const {
    return value;
  }
};

struct Magnitude {
  template <class T>
  SPOROS_INLINE auto operator()(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      return from_bits<T>(magnitude_bits(value));
    } else if constexpr (std::is_signed_v<T>) {
      return value < 0 ? 0 - static_cast<uint64_t>(value) : static_cast<uint64_t>(value);
    } else {
      return value;
    }
  }
};

struct MagnitudeBits {
  template <class T>
  SPOROS_INLINE BitsOf<T> operator()(T value) const {
    return magnitude_bits(value);
  }
};

// A double's magnitude is first cut to `most`, so that no sum of squares overflows. A NaN becomes `most` too.
struct ScaledSquare {
  static constexpr double most = 0x1p480;

  double scale;

  template <class T>
  SPOROS_INLINE double operator()(T value) const {
    auto wide = static_cast<double>(value);
    if constexpr (std::same_as<T, double>) wide = from_bits<double>(min(magnitude_bits(scale * wide), bits_of(most)));
    return wide * wide;
  }
};

struct Product {
  template <class T>
  SPOROS_INLINE Accumulator<T> operator()(T x, T y) const {
    return static_cast<Accumulator<T>>(x) * static_cast<Accumulator<T>>(y);
  }
};

// Turns a number's bits into an integer that rises with the number, and back.
template <class T>
SPOROS_INLINE BitsOf<T> in_order(BitsOf<T> bits) {
  return bits ^ (bits >> (8 * sizeof(T) - 1) & magnitude_mask<T>);
}

// Numbers are compared as such integers, among which a NaN wins.
template <bool Greatest>
struct AsOrdinal {
  template <class T>
  SPOROS_INLINE BitsOf<T> operator()(T value) const {
    return choose<BitsOf<T>>(is_nan(value), Greatest ? magnitude_mask<T> : ~magnitude_mask<T>,
                             in_order<T>(bits_of(value)));
  }
};

template <bool Greatest, class T>
using Extreme = std::conditional_t<Greatest, Max<T>, Min<T>>;

// The greater or the lesser, or a NaN if either is one.
template <bool Greatest, class T>
T extreme_of(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    if (is_nan(a) || is_nan(b)) return quiet_nan<T>();
  }
  return Greatest ? max(a, b) : min(a, b);
}

template <bool Greatest, class View, class T = ScalarOf<View>>
T extreme_value(std::string_view label, const View& x) {
  if constexpr (std::is_floating_point_v<T>) {
    using Reducer = Extreme<Greatest, BitsOf<T>>;
    const T identity = Greatest ? -positive_infinity<T>() : positive_infinity<T>();
    BitsOf<T> rank = in_order<T>(bits_of(identity));
    Reducer::join(rank, fold<Reducer>(label, AsOrdinal<Greatest>{}, identity, x));
    return from_bits<T>(in_order<T>(rank));
  } else {
    T identity{};
    Extreme<Greatest, T>::init(identity);
    return fold<Extreme<Greatest, T>>(label, Itself{}, identity, x);
  }
}

// a u + b v
template <class T>
struct TwoFactors {
  using Wide =
      std::conditional_t<std::is_floating_point_v<T>, T, std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

  T a;
  T b;

  SPOROS_INLINE T of(T u, T v) const {
    return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(u) + static_cast<Wide>(b) * static_cast<Wide>(v));
  }
  template <int N>
  SPOROS_INLINE Vec<T, N> of(const Vec<T, N>& u, const Vec<T, N>& v) const {
    return Vec<T, N>::from([&](int c) SPOROS_ALWAYS_INLINE { return of(u[c], v[c]); });
  }
};

template <class View>
struct Combination {
  using T = typename View::value_type;

  ScalarOf<View> a;
  View x;
  ScalarOf<View> b;
  View y;

  SPOROS_INLINE T of(const T& u, const T& v) const { return TwoFactors<ScalarOf<View>>{a, b}.of(u, v); }
  SPOROS_INLINE T operator()(const typename View::grid_type::Cell& cell) const { return of(x(cell), y(cell)); }
};

template <class T>
struct CombinePlanes {
  TwoFactors<T> factors;
  const T* x;
  const T* y;
  T* out;

  SPOROS_INLINE void operator()(int64_t row) const { out[row] = factors.of(x[row], y[row]); }
};

// With one pointer to y: Clang takes its scalar path when it finds two that are equal.
template <class T, class Grid, bool HidesBackgrounds>
struct CombineInPlace {
  Combination<SparseView<T, Grid>> terms;

  SPOROS_INLINE void operator()(int is_active, const typename Grid::Cell& cell) const {
    T u = terms.x(cell);
    T v = terms.y(cell);
    if constexpr (HidesBackgrounds) {  // Unlike 0, a quiet NaN is harmless whatever the factors are.
      u = input_or(is_active, u, quiet_nan<T>());
      v = input_or(is_active, v, quiet_nan<T>());
    }
    terms.y(cell) = choose(is_active, terms.of(u, v), terms.y(cell));
  }
};

template <class View>
void require_same_grid(const View& x, const View& y, std::string_view label) {
  require_field_of(&x.grid().storage(), &y.storage(), label);
}

// out = a x + b y. For sparse views of numbers it computes with the backgrounds too, so they must be 0, as the
// library's own are.
template <class View>
void combine(std::string_view label, const View& out, const Combination<View>& terms) {
  require_same_grid(out, terms.x, label);
  require_same_grid(out, terms.y, label);
  if constexpr (is_packed<View>) {
    for (int c = 0; c < View::Rows::Parts::count; ++c) {
      const auto plane = [c](const View& view) { return view.rows().values + c * view.rows().stride; };
      parallel_for(label, rows_of(out),
                   CombinePlanes<ScalarOf<View>>{{terms.a, terms.b}, plane(terms.x), plane(terms.y), plane(out)});
    }
  } else {
    assign_pointwise(label, out, terms);
  }
}

}  // namespace detail

// y = a x + b y
template <detail::LocalNumberView View>
void axpby(detail::ScalarOf<View> a, const View& x, detail::ScalarOf<View> b, const View& y) {
  using T = typename View::value_type;
  using Grid = typename View::grid_type;
  const std::string_view label = b == 1 ? "sporos::axpy" : "sporos::axpby";
  detail::require_same_grid(y, x, label);
  if constexpr (detail::is_packed<View> || !detail::Number<T>) {
    detail::combine(label, y, {a, x, b, y});
  } else {
    const auto cells = detail::pointwise_policy(label, y.grid());
    if constexpr (std::is_floating_point_v<T>) {
      // Only zeros with finite factors are sure to raise no floating-point exception in the inactive cells.
      if (!detail::is_zero(x.background()) || !detail::is_zero(y.background()) || !detail::is_finite(a) ||
          !detail::is_finite(b)) {
        return parallel_for(label, cells, detail::CombineInPlace<T, Grid, true>{{a, x, b, y}});
      }
    }
    parallel_for(label, cells, detail::CombineInPlace<T, Grid, false>{{a, x, b, y}});
  }
}

// y = a x + y
template <detail::NumberView View>
void axpy(detail::ScalarOf<View> a, const View& x, const View& y) {
  axpby(a, x, 1, y);
}

// Sums are doubles, or for integer views 64-bit integers.

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
detail::Total<T> sum(const View& x) {
  return static_cast<detail::Total<T>>(
      detail::fold<Sum<detail::Accumulator<T>>>("sporos::sum", detail::Itself{}, 0, x));
}

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
detail::Total<T> dot(const View& x, const View& y) {
  detail::require_same_grid(x, y, "sporos::dot");
  return static_cast<detail::Total<T>>(
      detail::fold<Sum<detail::Accumulator<T>>>("sporos::dot", detail::Product{}, 0, x, y));
}

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
detail::Accumulator<T> norm_1(const View& x) {
  return detail::fold<Sum<detail::Accumulator<T>>>("sporos::norm_1", detail::Magnitude{}, 0, x);
}

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
detail::Accumulator<T> norm_inf(const View& x) {
  constexpr std::string_view label = "sporos::norm_inf";
  if constexpr (std::is_floating_point_v<T>) {
    using Bits = detail::BitsOf<T>;
    return detail::from_bits<T>(detail::max<Bits>(detail::fold<Max<Bits>>(label, detail::MagnitudeBits{}, 0, x), 0));
  } else {
    return detail::fold<Max<uint64_t>>(label, detail::Magnitude{}, 0, x);
  }
}

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
double norm_2(const View& x) {
  const auto scaled_by = [&](double scale) {
    const double squares = detail::fold<Sum<double>>("sporos::norm_2", detail::ScaledSquare{scale}, 0, x);
    return detail::is_finite(squares) ? __builtin_sqrt(squares) / scale : squares;
  };
  const double norm = scaled_by(1);
  if constexpr (std::same_as<T, double>) {  // Only a double's square can leave the range of a double.
    if (norm < 0x1p-450) return scaled_by(0x1p600);
    if (norm >= detail::ScaledSquare::most) {
      const double largest = norm_inf(x);
      return detail::is_finite(largest) ? scaled_by(0x1p-600) : largest;
    }
  }
  return norm;
}

// With no active cells, these give the identities of Min and Max.

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
T min_value(const View& x) {
  return detail::extreme_value<false>("sporos::min_value", x);
}

template <detail::LocalNumberView View, class T = detail::ScalarOf<View>>
T max_value(const View& x) {
  return detail::extreme_value<true>("sporos::max_value", x);
}

}  // namespace sporos
