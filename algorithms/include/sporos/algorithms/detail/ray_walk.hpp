// A ray's progress through the cells of a box.
//
// Its state is a cell, which only ever moves forwards, so rounding cannot make it loop. Times are computed from the
// planes between cells and never accumulated, so they do not depend on how much was skipped.
#pragma once

#include <sporos/containers/coord.hpp>

namespace sporos::detail {

inline constexpr double endless = __builtin_huge_val();

struct Interval {
  double begin;
  double end;

  SPOROS_INLINE bool empty() const { return !(begin < end); }
};

template <int R>
class RayWalk {
 public:
  template <class Ray>
  SPOROS_INLINE RayWalk(const Ray& ray, const Box<R>& bounds) : bounds_(bounds), left_{ray.t_min, ray.t_max} {
    each_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      start_[axis] = static_cast<double>(ray.origin[axis]) + 0.5;
      speed_[axis] = ray.direction[axis];
      if (!is_finite(start_[axis]) || !is_finite(speed_[axis])) left_ = {};
      slowness_[axis] = speed_[axis] == 0 ? endless : 1 / speed_[axis];
      if (!is_finite(slowness_[axis])) speed_[axis] = 0;
    });
    if (bounds.empty()) left_ = {};
    if (is_over()) return;
    left_ = time_in(bounds);
    if (!is_over()) jump_to(left_.begin, bounds);
  }

  SPOROS_INLINE bool is_over() const { return left_.empty(); }
  SPOROS_INLINE const Coord<R>& cell() const { return cell_; }
  SPOROS_INLINE void stop() { left_ = {}; }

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
  template <class F>
  SPOROS_INLINE static void each_axis(const F& f) {
    static_for<R>(f);
  }
  SPOROS_INLINE static bool is_finite(double x) { return x > -endless && x < endless; }

  // When the ray crosses the plane below this cell.
  SPOROS_INLINE double time_at(int axis, int plane) const { return (plane - start_[axis]) * slowness_[axis]; }

  SPOROS_INLINE double exit_time(int axis, int lo, int hi) const {
    return speed_[axis] == 0 ? endless : time_at(axis, speed_[axis] > 0 ? hi : lo);
  }

  // The ray's present cell on one axis, from `first` to `last`. Where rounding leaves a doubt it is the earlier one,
  // which the next step leaves in no time.
  SPOROS_INLINE int locate(int axis, int first, int last) const {
    const double exact = speed_[axis] == 0 ? start_[axis] : start_[axis] + speed_[axis] * left_.begin;
    const double x = min<double>(max<double>(exact, first), last);
    const int c = static_cast<int>(x) - (x < static_cast<int>(x) ? 1 : 0);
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
};

}  // namespace sporos::detail
