// A ray's progress through the cells of a box.
//
// Its state is a cell, which only ever moves forwards, so rounding cannot make it loop. Times are computed from the
// planes between cells and never accumulated, so they do not depend on how much was skipped.
//
// Every number in the walk is finite, so it raises no floating-point exception and works under -ffast-math.
#pragma once

#include <sporos/containers/tree/coord.hpp>
#include <sporos/core/math/floating.hpp>

namespace sporos::detail {

// Stands for an infinite time.
inline constexpr double endless = std::numeric_limits<double>::max();

struct Interval {
  double begin;
  double end;

  SPOROS_INLINE bool empty() const { return !(begin < end); }
};

template <int R>
class RayWalk {
 public:
  template <class Ray>
  SPOROS_INLINE RayWalk(const Ray& ray, const Box<R>& bounds) : bounds_(bounds) {
    bool is_valid = !bounds.empty() && !is_nan(ray.t_min) && !is_nan(ray.t_max);
    double fastest = 0;
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      const bool is_usable = is_within(ray.origin[axis], farthest) && is_finite(ray.direction[axis]);
      is_valid &= is_usable;
      start_[axis] = static_cast<double>(input_or(is_usable, ray.origin[axis], 0)) + 0.5;
      speed_[axis] = static_cast<double>(input_or(is_usable, ray.direction[axis], 0));
      fastest = max(fastest, max(speed_[axis], -speed_[axis]));
    });
    tick_ = input_or(fastest == 0 || fastest >= slow, 1.0, long_tick);
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      const bool moves = !is_within(tick_ * speed_[axis], stationary);
      speed_[axis] = input_or(moves, tick_ * speed_[axis], 0);
      slowness_[axis] = 1 / input_or(moves, speed_[axis], 1);
    });
    left_ = is_valid ? Interval{in_ticks(ray.t_min), in_ticks(ray.t_max)} : Interval{};
    if (is_over()) return;
    left_ = time_in(bounds);
    if (!is_over()) jump_to(left_.begin, bounds);
  }

  SPOROS_INLINE bool is_over() const { return left_.empty(); }
  SPOROS_INLINE const Coord<R>& cell() const { return cell_; }
  SPOROS_INLINE void stop() { left_ = {}; }

  // One of the walk's times as the ray's own `t`, which is infinite beyond the range of its type.
  template <class Real>
  SPOROS_INLINE Real on_ray(double time) const {
    constexpr double largest = sizeof(Real) < sizeof(double) ? std::numeric_limits<float>::max() : endless;
    const bool fits = is_within(time, tick_ == 1 ? largest : largest / long_tick);
    const auto t = static_cast<Real>(tick_ * input_or(fits, time, 0));
    return fits ? t : time < 0 ? -positive_infinity<Real>() : positive_infinity<Real>();
  }

  // The part of what is left of the ray that is in the box.
  SPOROS_INLINE Interval time_in(const Box<R>& box) const {
    Interval time = left_;
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      if (speed_[axis] != 0) {
        time.begin = max(time.begin, time_at(axis, speed_[axis] > 0 ? box.lo[axis] : box.hi[axis]));
        time.end = min(time.end, exit_time(axis, box.lo[axis], box.hi[axis]));
      } else if (start_[axis] < box.lo[axis] || start_[axis] >= box.hi[axis]) {
        time.end = -endless;
      }
    });
    return time;
  }

  // For the time at which the ray enters a box.
  SPOROS_INLINE void jump_to(double t, const Box<R>& box) {
    left_.begin = t;
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE { cell_[axis] = locate(axis, box.lo[axis], box.hi[axis] - 1); });
  }

  // Moves on to the next cell, and returns the time spent in this one. That is empty where the ray only grazes it.
  SPOROS_INLINE Interval step() {
    double exits[R];
    Interval spent = left_;
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      exits[axis] = exit_time(axis, cell_[axis], cell_[axis] + 1);
      spent.end = min(spent.end, exits[axis]);
    });
    left_.begin = max(left_.begin, spent.end);
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      cell_[axis] += exits[axis] > left_.begin ? 0 : speed_[axis] > 0 ? 1 : -1;
    });
    return spent;
  }

  // Moves to the first cell after a box that holds the present one.
  SPOROS_INLINE void skip(const Box<R>& box) {
    double exits[R];
    double t = endless;
    each_axis([&](int axis)
                  SPOROS_ALWAYS_INLINE { t = min(t, exits[axis] = exit_time(axis, box.lo[axis], box.hi[axis])); });
    left_.begin = max(left_.begin, t);
    if (is_over()) return;
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      if (exits[axis] <= left_.begin) {
        cell_[axis] = speed_[axis] > 0 ? box.hi[axis] : box.lo[axis] - 1;
      } else if (speed_[axis] > 0) {
        cell_[axis] = locate(axis, cell_[axis], min(box.hi[axis], bounds_.hi[axis]) - 1);
      } else if (speed_[axis] < 0) {
        cell_[axis] = locate(axis, max(box.lo[axis], bounds_.lo[axis]), cell_[axis]);
      }
    });
  }

 private:
  // A distance over a speed must stay in range. So time is counted in long ticks if the whole direction is slow, and a
  // component that is then still slower by far is 0. From farther away, every cell is crossed in no time at all.
  static constexpr double slow = 0x1p-800;
  static constexpr double long_tick = 0x1p200;
  static constexpr double stationary = 0x1p-900;
  static constexpr float farthest = 0x1p100f;

  template <class F>
  SPOROS_INLINE static void each_axis(const F& f) {
    static_for<R>(f);
  }

  template <class Real>
  SPOROS_INLINE double in_ticks(Real t) const {
    const double time = static_cast<double>(input_or(is_finite(t), t, 0)) / tick_;
    return is_finite(t) ? time : is_negative(t) ? -endless : endless;
  }

  // When the ray crosses the plane below this cell.
  SPOROS_INLINE double time_at(int axis, int plane) const { return (plane - start_[axis]) * slowness_[axis]; }

  SPOROS_INLINE double exit_time(int axis, int lo, int hi) const {
    return speed_[axis] == 0 ? endless : time_at(axis, speed_[axis] > 0 ? hi : lo);
  }

  // The ray's present cell on one axis, from `first` to `last`. Where rounding leaves a doubt it is the earlier one,
  // which the next step leaves in no time.
  SPOROS_INLINE int locate(int axis, int first, int last) const {
    const double exact = speed_[axis] == 0 ? start_[axis] : start_[axis] + speed_[axis] * left_.begin;
    const int c = floor_in_range(min<double>(max<double>(exact, first), last));
    if (speed_[axis] > 0 && c > first && time_at(axis, c) > left_.begin) return c - 1;
    if (speed_[axis] < 0 && c < last && time_at(axis, c + 1) > left_.begin) return c + 1;
    return c;
  }

  Box<R> bounds_;
  Interval left_;
  Coord<R> cell_;
  double start_[R];  // Shifted, so that cell c is [c, c + 1).
  double speed_[R];
  double slowness_[R];
  double tick_;  // The walk's unit of time.
};

}  // namespace sporos::detail
