// How each pattern calls the user's functor on one element of a loop.
#pragma once

#include <sporos/core/dispatch/reduction.hpp>

namespace sporos::detail {

template <class Space, class Functor>
struct ForVisitor {
  const Functor& functor;

  template <class... Arguments>
  SPOROS_INLINE decltype(auto) operator()(int /*lane*/, const Arguments&... arguments) const {
    return call<Space>(functor, arguments...);
  }
};

template <class Visitor>
inline constexpr bool is_for_visitor = false;
template <class Space, class Functor>
inline constexpr bool is_for_visitor<ForVisitor<Space, Functor>> = true;

template <class Functor, class Reduction>
struct ReduceVisitor {
  const Functor& functor;
  typename Reduction::Value& value;

  template <class... Arguments>
  SPOROS_INLINE void operator()(int /*lane*/, const Arguments&... arguments) const {
    Reduction::accumulate(functor, value, arguments...);
  }
};

template <class Functor, class Reduction, int Lanes>
struct LaneVisitor {
  const Functor& functor;
  typename Reduction::template ByLane<Lanes>& values;

  template <class... Arguments>
  SPOROS_INLINE void operator()(int lane, const Arguments&... arguments) const {
    Reduction::accumulate_lane(functor, values, lane, arguments...);
  }
};

template <class Space, class Functor, class Value>
struct ScanVisitor {
  const Functor& functor;
  Value& value;
  bool is_final;

  template <class... Arguments>
  SPOROS_INLINE void operator()(int /*lane*/, const Arguments&... arguments) const {
    call<Space>(functor, arguments..., item<0>(value), is_final);
  }
};

}  // namespace sporos::detail
