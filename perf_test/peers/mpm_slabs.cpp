// MPM with no library, as a careful programmer would write it: a dense grid of which only the occupied box is touched,
// a node as one vector of four floats, and no atomics. The particles are sorted into slabs along x that hold about as
// many each. Threads deposit the even slabs, and then the odd ones.
#include "mpm_problem.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>
#include <vector>

namespace bench {
namespace {

using Float4 [[gnu::vector_size(16)]] = float;
using Int4 [[gnu::vector_size(16)]] = int;
using Matrix = std::array<Float4, 3>;  // By columns. The fourth lanes are 0.

constexpr Matrix identity{Float4{1, 0, 0, 0}, Float4{0, 1, 0, 0}, Float4{0, 0, 1, 0}};

float dot(Float4 a, Float4 b) {
  const Float4 product = a * b;
  return product[0] + product[1] + product[2];
}
Float4 times(const Matrix& a, Float4 b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
// a b^T
Matrix times_transposed(const Matrix& a, const Matrix& b) {
  const auto column = [&](int j) { return a[0] * b[0][j] + a[1] * b[1][j] + a[2] * b[2][j]; };
  return {column(0), column(1), column(2)};
}

// Makes the columns of `a` orthogonal, and turns those of `v` alike. It stops as soon as a sweep finds nothing to do.
void jacobi(Matrix& a, Matrix& v) {
  for (bool has_turned = true; std::exchange(has_turned, false);) {
    for (const auto& [p, q] : {std::pair<size_t, size_t>{0, 1}, {0, 2}, {1, 2}}) {
      const float coupling = dot(a[p], a[q]), one = dot(a[p], a[p]), other = dot(a[q], a[q]);
      if (!(coupling * coupling > 1e-12f * one * other)) continue;
      has_turned = true;
      const float gap = (other - one) / 2;
      const float t = coupling / (gap + std::copysign(std::sqrt(gap * gap + coupling * coupling), gap));
      const float c = 1 / std::sqrt(1 + t * t), s = c * t;
      for (Matrix* m : {&a, &v})
        std::tie((*m)[p], (*m)[q]) = std::pair(c * (*m)[p] - s * (*m)[q], s * (*m)[p] + c * (*m)[q]);
    }
  }
}

struct Liquid {
  float J;

  explicit Liquid(const Matrix& F) : J(F[0][0]) {}
  Matrix stress(const Matrix& /*C*/, float /*dt*/) const {
    const float pressure = 400 * (J - 1);
    return {pressure * identity[0], pressure * identity[1], pressure * identity[2]};
  }
  void deform(const Matrix& C, float dt) { J *= 1 + dt * (C[0][0] + C[1][1] + C[2][2]); }
};

struct Snow {
  Matrix F;

  Matrix stress(const Matrix& C, float dt) {
    Matrix u{F[0] + dt * times(C, F[0]), F[1] + dt * times(C, F[1]), F[2] + dt * times(C, F[2])};
    Matrix v = identity;
    jacobi(u, v);
    Matrix stretched, stressed;
    Float4 sigma{};
    for (size_t j = 0; j < 3; ++j) {
      const float length = std::sqrt(dot(u[j], u[j]));
      u[j] /= length;
      sigma[j] = std::clamp(length, 0.975f, 1.0075f);
      stretched[j] = u[j] * sigma[j];
    }
    F = times_transposed(stretched, v);
    const float J = sigma[0] * sigma[1] * sigma[2];
    for (size_t j = 0; j < 3; ++j) stressed[j] = u[j] * (320 * (sigma[j] - 1) * sigma[j] + 110 * J * (J - 1));
    return times_transposed(stressed, u);
  }
  void deform(const Matrix& /*C*/, float /*dt*/) {}
};

template <class State>
class SlabSolver final : public MpmSolver {
 public:
  SlabSolver(int n, float dt, std::span<const ParticleState> given)
      : n_(n), dt_(dt), nodes_(static_cast<size_t>(n * n * n)) {
    const auto matrix = [](const std::array<float, 9>& m) {
      return Matrix{Float4{m[0], m[3], m[6], 0}, Float4{m[1], m[4], m[7], 0}, Float4{m[2], m[5], m[8], 0}};
    };
    for (const ParticleState& p : given)
      particles_.push_back(
          {Float4{p.x[0], p.x[1], p.x[2], 0}, Float4{p.v[0], p.v[1], p.v[2], 0}, matrix(p.C), State{matrix(p.F)}});
    sorted_ = particles_;
  }

  void step() override {
    if (drift_ >= 1) sort();
    for_box([&](Float4& node, Int4 /*place*/) { node = Float4{}; });
    for (size_t parity = 0; parity < 2; ++parity) {
#pragma omp parallel for schedule(dynamic)
      for (size_t slab = parity; slab < slabs_.size() - 1; slab += 2) {
        for (size_t p = slabs_[slab]; p < slabs_[slab + 1]; ++p) deposit(particles_[p]);
      }
    }
    for_box([&](Float4& node, Int4 place) {
      if (!(node[3] > 0)) return;
      const Float4 u = node / node[3] - Float4{0, 9.8f * dt_, 0, 1};
      node = ((place < 3) & (u < 0)) | ((place > n_ - 3) & (u > 0)) ? Float4{} : u;
    });
    float fastest = 0;
#pragma omp parallel for reduction(max : fastest)
    for (size_t p = 0; p < particles_.size(); ++p) fastest = std::max(fastest, collect(particles_[p]));
    drift_ += std::sqrt(fastest) * dt_ * static_cast<float>(n_);
  }

  std::array<double, 3> center_of_mass() const override {
    std::array<double, 3> center{};
    for (const Particle& p : particles_) {
      for (size_t axis = 0; axis < 3; ++axis) center[axis] += p.x[axis] / static_cast<double>(particles_.size());
    }
    return center;
  }

 private:
  struct Particle {
    Float4 x, v;
    Matrix C;
    State state;
  };

  struct Spline {
    Float4* first;  // The node at offset 0.
    Float4 f;
    Float4 w[3];
  };

  Int4 base_of(const Particle& p) const { return __builtin_convertvector(p.x * static_cast<float>(n_) - 0.5f, Int4); }

  Spline spline_of(const Particle& p) {
    const Int4 b = base_of(p);
    const Float4 f = p.x * static_cast<float>(n_) - __builtin_convertvector(b, Float4);
    return {nodes_.data() + (b[0] * n_ + b[1]) * n_ + b[2],
            f,
            {0.5f * (1.5f - f) * (1.5f - f), 0.75f - (f - 1) * (f - 1), 0.5f * (f - 0.5f) * (f - 0.5f)}};
  }

  // Every particle's mass is the unit.
  void deposit(Particle& p) {
    const auto [first, f, w] = spline_of(p);
    const int n = n_;
    const float dx = 1 / static_cast<float>(n);
    const Matrix S = p.state.stress(p.C, dt_);
    Matrix A;
    for (size_t a = 0; a < 3; ++a) A[a] = dx * p.C[a] - 4 * dt_ / dx * S[a];
    const Float4 corner = p.v + Float4{0, 0, 0, 1} - times(A, f);
    const Float4 rise[] = {w[0][2] * corner, w[1][2] * (corner + A[2]), w[2][2] * (corner + 2 * A[2])};
    for (int k = 0; k < 3; ++k) {
      const Float4 along_x = w[k][2] * A[0], along_y = w[k][2] * A[1];
      Float4 row = rise[k];
      for (int i = 0; i < 3; ++i, row += along_x) {
        Float4 value = row;
        for (int j = 0; j < 3; ++j, value += along_y) first[(i * n + j) * n + k] += w[i][0] * w[j][1] * value;
      }
    }
  }

  // One axis at a time. Returns the square of the speed.
  float collect(Particle& p) {
    const auto [first, f, w] = spline_of(p);
    const int n = n_;
    const auto sum = [&w](int axis, const Float4* u) {
      return w[0][axis] * u[0] + w[1][axis] * u[1] + w[2][axis] * u[2];
    };
    const auto moment = [&w](int axis, const Float4* u) { return w[2][axis] * u[2] - w[0][axis] * u[0]; };
    Float4 planes[3], planes_y[3], planes_z[3];
    for (int i = 0; i < 3; ++i) {
      Float4 rows[3], rows_z[3];
      for (int j = 0; j < 3; ++j) {
        rows[j] = sum(2, first + (i * n + j) * n);
        rows_z[j] = moment(2, first + (i * n + j) * n);
      }
      planes[i] = sum(1, rows);
      planes_y[i] = moment(1, rows);
      planes_z[i] = sum(1, rows_z);
    }
    p.v = sum(0, planes);
    const Matrix moments{moment(0, planes), sum(0, planes_y), sum(0, planes_z)};
    for (size_t a = 0; a < 3; ++a) p.C[a] = 4 * static_cast<float>(n) * (moments[a] - (f[a] - 1) * p.v);
    p.x += dt_ * p.v;
    p.state.deform(p.C, dt_);
    return dot(p.v, p.v);
  }

  template <class F>
  void for_box(const F& f) {
#pragma omp parallel for
    for (int i = low_[0]; i < high_[0]; ++i) {
      for (int j = low_[1]; j < high_[1]; ++j) {
        for (int k = low_[2]; k < high_[2]; ++k) f(nodes_.data()[(i * n_ + j) * n_ + k], Int4{i, j, k, 3});
      }
    }
  }

  // By rows of cells. Until a particle has moved a cell, it stays in the box and within one plane of its slab.
  void sort() {
    std::vector<size_t> starts(static_cast<size_t>(n_ * n_) + 1);
    const auto row_of = [&](const Particle& p) { return static_cast<size_t>(base_of(p)[0] * n_ + base_of(p)[1]); };
    low_ = Int4{} + n_;
    high_ = Int4{};
    for (const Particle& p : particles_) {
      ++starts[row_of(p) + 1];
      const Int4 b = base_of(p);
      low_ = b - 1 < low_ ? b - 1 : low_;
      high_ = b + 4 > high_ ? b + 4 : high_;
    }
    low_ = low_ < 0 ? Int4{} : low_;
    high_ = high_ > n_ ? Int4{} + n_ : high_;
    std::partial_sum(starts.begin(), starts.end(), starts.begin());

    size_t slab_count = 2;
#ifdef _OPENMP
    slab_count *= static_cast<size_t>(omp_get_max_threads());
#endif
    constexpr int thinnest = 4;
    slabs_ = {0};
    for (int plane = 0, last = 0; plane < n_; ++plane) {
      const size_t here = starts.data()[plane * n_], next = starts.data()[(plane + 1) * n_];
      if (plane - last < thinnest || (here + next) / 2 * slab_count < slabs_.size() * particles_.size()) continue;
      slabs_.push_back(here);
      last = plane;
    }
    slabs_.push_back(particles_.size());

    for (const Particle& p : particles_) sorted_[starts[row_of(p)]++] = p;
    particles_.swap(sorted_);
    drift_ = 0;
  }

  int n_;
  float dt_;
  std::vector<Float4> nodes_;
  std::vector<Particle> particles_, sorted_;
  std::vector<size_t> slabs_;  // Where each starts.
  Int4 low_{}, high_{};
  float drift_ = 1;  // The most that a particle has moved since the sort, in cells.
};

}  // namespace

std::unique_ptr<MpmSolver> make_slab_solver(Material material, int n, float dt,
                                            std::span<const ParticleState> particles) {
  if (material == Material::snow) return std::make_unique<SlabSolver<Snow>>(n, dt, particles);
  return std::make_unique<SlabSolver<Liquid>>(n, dt, particles);
}

}  // namespace bench
