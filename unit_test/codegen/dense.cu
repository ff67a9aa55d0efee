// Kernels of the dense policies. They are only compiled; the table finds each by its functor's name.
#include <sporos/core.hpp>

namespace sp = sporos;

using Floats = sp::View<float*, sp::Cuda>;
using Member = sp::TeamPolicy<sp::Cuda>::member_type;

// A functor for every policy and pattern.
template <class Tag>
struct Touch {
  Floats x;

  SPOROS_FUNCTION void operator()(int64_t i) const { x(i) += 1; }
  SPOROS_FUNCTION void operator()(int64_t i, float& sum) const { sum += x(i); }
  SPOROS_FUNCTION void operator()(int64_t i, float& sum, bool is_final) const {
    sum += x(i);
    if (is_final) x(i) = sum;
  }

  template <class... Results>
  SPOROS_FUNCTION void operator()(int64_t i, int64_t j, Results&&... results) const {
    (*this)(i + 1024 * j, results...);
  }
  template <class... Results>
  SPOROS_FUNCTION void operator()(const Member& team, Results&&... results) const {
    (*this)(int64_t{team.league_rank()} * team.team_size() + team.team_rank(), results...);
  }
};

template <class Tag, class Policy>
void each_pattern(const Policy& policy, const Floats& x) {
  float total = 0;
  sp::parallel_for(policy, Touch<Tag>{x});
  sp::parallel_reduce(policy, Touch<Tag>{x}, total);
  sp::parallel_scan(policy, Touch<Tag>{x}, total);
}

template <class Tag, class Trait>
void each_policy(const Floats& x, int n) {
  each_pattern<Tag>(sp::RangePolicy<Trait>(0, n), x);
  each_pattern<Tag>(sp::MDRangePolicy<Trait, sp::Rank<2>>({0, 0}, {n, n}), x);
  each_pattern<Tag>(sp::TeamPolicy<Trait>(n), x);
}

struct Bounded;
struct Batched;
struct Ceiling;

struct Axpy {
  Floats x, y;
  float a;

  SPOROS_FUNCTION void operator()(int i) const { y(i) += a * x(i); }
};

__global__ void plain_axpy(const float* x, float* y, float a, int n) {
  const int i = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (i < n) y[i] += a * x[i];
}

struct Laplace {
  sp::View<float***, sp::Cuda> u, v;

  SPOROS_FUNCTION void operator()(int i, int j, int k) const {
    v(i, j, k) = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1) -
                 6 * u(i, j, k);
  }
};

struct Smallest {
  using Reducer = sp::MinLoc<float, int>;
  Floats x;

  SPOROS_FUNCTION void operator()(int i, Reducer::value_type& best, double& sum) const {
    if (x(i) < best.val) best = {x(i), i};
    sum += x(i);
  }
};

struct RowSums {
  sp::View<float**, sp::Cuda> a;
  Floats sums;

  SPOROS_FUNCTION void operator()(const Member& team) const {
    auto* row = static_cast<float*>(team.team_shmem().get_shmem(256 * sizeof(float)));
    sp::parallel_for(sp::TeamVectorRange(team, 256), [&](int j) { row[j] = a(j, team.league_rank()); });
    team.team_barrier();
    float sum = 0;
    sp::parallel_reduce(sp::TeamThreadRange(team, 256), [&](int j, float& s) { s += row[j] * row[255 - j]; }, sum);
    sp::single(sp::PerTeam(team), [&] { sums(team.league_rank()) = sum; });
  }
};

void launch_all(const Floats& x, int n, const Axpy& axpy, const Laplace& laplace, const RowSums& row_sums) {
  each_policy<Bounded, sp::LaunchBounds<128, 3>>(x, n);
  each_policy<Batched, sp::StaticBatchSize<4>>(x, n);
  sp::parallel_for(sp::RangePolicy<sp::LaunchBounds<192>>(0, n), Touch<Ceiling>{x});
  sp::parallel_for(sp::RangePolicy<sp::StaticBatchSize<1>>(0, n), axpy);
  sp::parallel_for(sp::MDRangePolicy<sp::Rank<3>>({1, 1, 1}, {n, n, n}), laplace);
  sp::parallel_for(sp::TeamPolicy<>(n).set_scratch_size(0, sp::PerTeam(256 * sizeof(float))), row_sums);
  Smallest::Reducer::value_type best{};
  double sum = 0;
  sp::parallel_reduce(n, Smallest{x}, Smallest::Reducer(best), sum);
}
