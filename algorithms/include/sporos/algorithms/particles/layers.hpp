// How the views of a transfer are packed into tiles.
//
// Components that lie on the same nodes, have the same type and are joined in the same way go side by side, up to four
// in a *layer*. Each layer has one tile, so a mass and a momentum together cost no more than either alone.
#pragma once

#include <sporos/algorithms/particles/affine.hpp>
#include <sporos/algorithms/sampling/staggered.hpp>
#include <sporos/core/dispatch/reducers.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/math/tuple.hpp>

namespace sporos {
namespace detail {

enum class Join : std::uint8_t { sum, minimum, maximum };

template <class Field, Join How>
struct Joined {
  Field field;
};

// What a transfer was given for one view.
template <class Field>
struct FieldTraits {
  static constexpr bool is_field = false;
};

template <class T, class Grid>
struct FieldTraits<SparseView<T, Grid>> {
  using View = SparseView<T, Grid>;
  using Value = T;
  using Scalar = typename Components<T>::Scalar;
  static constexpr bool is_field = std::is_arithmetic_v<Scalar>;
  static constexpr bool is_staggered = false;
  static constexpr Join join = Join::sum;
  static View view_of(const View& view) { return view; }
};

template <class View>
struct FieldTraits<Staggered<View>> : FieldTraits<View> {
  static constexpr bool is_staggered = true;
  static View view_of(const Staggered<View>& field) { return field.view; }
};

template <class Field, Join How>
struct FieldTraits<Joined<Field, How>> : FieldTraits<Field> {
  static constexpr Join join = How;
  static auto view_of(const Joined<Field, How>& joined) { return FieldTraits<Field>::view_of(joined.field); }
};

struct LayerPlan {
  static constexpr int most = 4;

  int face = -1;  // The axis along which its nodes are staggered, if any.
  Join join = Join::sum;
  int type = 0;  // The first field that has its type of number.
  int count = 0;
  int fields[most] = {};
  int components[most] = {};
};

template <class... Fields>
struct LayerPlans {
  LayerPlan plans[(Components<typename FieldTraits<Fields>::Value>::count + ...)];
  int count = 0;

  constexpr LayerPlans() {
    int field = 0;
    (add<FieldTraits<Fields>>(field++), ...);
  }

 private:
  template <class Traits>
  constexpr void add(int field) {
    constexpr bool has_type[] = {std::same_as<typename FieldTraits<Fields>::Scalar, typename Traits::Scalar>...};
    int type = 0;
    while (!has_type[type]) ++type;
    for (int component = 0; component < Components<typename Traits::Value>::count; ++component) {
      const int face = Traits::is_staggered ? component : -1;
      LayerPlan* plan = plans;
      while (plan != plans + count && (plan->face != face || plan->join != Traits::join || plan->type != type ||
                                       plan->count == LayerPlan::most)) {
        ++plan;
      }
      if (plan == plans + count) plans[count++] = {face, Traits::join, type};
      plan->fields[plan->count] = field;
      plan->components[plan->count++] = component;
    }
  }
};

// Layer I of some fields. `Slopes` has a bit for each field that is transferred with its gradient.
template <int I, uint64_t Slopes, class... Fields>
struct Layer {
  SPOROS_INLINE static constexpr LayerPlan plan() { return LayerPlans<Fields...>().plans[I]; }
  template <int Field>
  using Traits = FieldTraits<typename TypeAt<Field, Types<Fields...>>::type>;
  using Scalar = typename Traits<plan().type>::Scalar;

  static constexpr int face = plan().face;
  static constexpr Join how = plan().join;
  static constexpr int count = plan().count;
  static constexpr int width = count == 3 ? 4 : count;
  static constexpr bool has_slopes = [] {
    bool any = false;
    for (int c = 0; c < plan().count; ++c) any = any || (Slopes >> plan().fields[c] & 1) != 0;
    return any;
  }();
  using Node = Vec<Scalar, width>;

  // Calls f(place in the node, the field as a constant, its component) for each of the layer's components.
  template <class F>
  SPOROS_INLINE static void for_each(const F& f) {
    static_for<count>([&](auto c) SPOROS_ALWAYS_INLINE {
      constexpr LayerPlan own = plan();
      constexpr int component = own.components[decltype(c)::value];
      f(c, std::integral_constant<int, own.fields[decltype(c)::value]>{}, component);
    });
  }

  SPOROS_INLINE static Node identity() {
    using Identity = reduction_identity<Scalar>;
    return Node::all(how == Join::sum ? Identity::sum() : how == Join::minimum ? Identity::min() : Identity::max());
  }
  template <class T>
  SPOROS_INLINE static void join(T& into, const T& other) {
    if constexpr (how == Join::sum) {
      into += other;
    } else {
      into = how == Join::minimum ? sporos::min(into, other) : sporos::max(into, other);
    }
  }

  // With these it is a sink, as merge.hpp has it.
  Tuple<typename FieldTraits<Fields>::Value*...> data;

  SPOROS_INLINE void operator()(int64_t cell, const Node& total) const {
    for_each([&](int c, auto field, int component)
                 SPOROS_ALWAYS_INLINE { join(at(field, cell, component), total[c]); });
  }
  // The same beside other threads. It leaves a cell alone where the total changes nothing, so that may be inactive.
  SPOROS_INLINE void join_atomically(int64_t cell, const Node& total) const {
    for_each([&](int c, auto field, int component) SPOROS_ALWAYS_INLINE {
      if (same_bytes(total[c], identity()[c])) return;
      Scalar* const own = &at(field, cell, component);
      if constexpr (how == Join::sum) {
        atomic_add(own, total[c]);
      } else {
        how == Join::minimum ? atomic_min(own, total[c]) : atomic_max(own, total[c]);
      }
    });
  }
  SPOROS_INLINE Node read(int64_t cell) const {
    Node node{};
    for_each([&](int c, auto field, int component) SPOROS_ALWAYS_INLINE { node[c] = at(field, cell, component); });
    return node;
  }

 private:
  template <int Field>
  SPOROS_INLINE Scalar& at(std::integral_constant<int, Field> /*field*/, int64_t cell, int component) const {
    return Components<typename Traits<Field>::Value>::of(item<Field>(data)[cell], component);
  }
};

// Calls f(the layers...) of the fields.
template <uint64_t Slopes, class F, class... Fields>
void with_layers(const F& f, const Fields&... fields) {
  [&]<int... I>(std::integer_sequence<int, I...> /*layers*/) {
    const Tuple<typename FieldTraits<Fields>::Value*...> data{{FieldTraits<Fields>::view_of(fields).data()}...};
    f(Layer<I, Slopes, Fields...>{data}...);
  }(std::make_integer_sequence<int, LayerPlans<Fields...>().count>{});
}

template <class... Flags>
constexpr uint64_t as_bits(Flags... flags) {
  uint64_t bits = 0;
  int position = 0;
  ((bits |= uint64_t{flags} << position++), ...);
  return bits;
}

}  // namespace detail

// In to_grid, these stand for a view, staggered or not, whose nodes keep the least or the greatest of what they hold
// and of what their particles give. The weights play no part.
template <class Field>
detail::Joined<Field, detail::Join::minimum> minimum(const Field& field) {
  return {field};
}
template <class Field>
detail::Joined<Field, detail::Join::maximum> maximum(const Field& field) {
  return {field};
}

}  // namespace sporos
