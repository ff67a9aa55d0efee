// What a particle can be made of. Each has its own state, and two functions of the velocity gradient C:
// stress(C, dt) is Kirchhoff's at the start of a step, and deform(C, dt) ends the step.
#pragma once

#include <sporos/sporos.hpp>

namespace mpm3d {

namespace sp = sporos;
using Vec3 = sp::Vec<float, 3>;
using Mat3 = sp::Mat<float, 3, 3>;

// Weakly compressible.
struct Liquid {
  float J = 1;  // Volume ratio

  SPOROS_INLINE Mat3 stress(const Mat3& /*C*/, float /*dt*/) const { return 400 * (J - 1) * Mat3::identity(); }
  SPOROS_INLINE void deform(const Mat3& C, float dt) { J *= 1 + dt * trace(C); }
};

// Fixed corotated elasticity, for a deformation F whose nearest rotation is R.
SPOROS_INLINE Mat3 corotated(const Mat3& F, const Mat3& R, float mu, float lambda) {
  const float J = determinant(F);
  return 2 * mu * (F - R) * transpose(F) + lambda * J * (J - 1) * Mat3::identity();
}

struct Jelly {
  Mat3 F = Mat3::identity();

  SPOROS_INLINE Mat3 stress(const Mat3& /*C*/, float /*dt*/) const { return corotated(F, polar(F).r, 12, 40); }
  SPOROS_INLINE void deform(const Mat3& C, float dt) { F += dt * C * F; }
};

// After Stomakhin and others, 2013. It yields beyond a small strain, hardens where that packs it, and breaks where that
// loosens it.
struct Snow {
  Mat3 F = Mat3::identity();  // The elastic part of the deformation
  float Jp = 1;               // The volume ratio of the rest

  SPOROS_INLINE Mat3 stress(const Mat3& C, float dt) {
    const auto [U, sigma, V] = svd(F + dt * C * F);
    const Vec3 kept = clamp(sigma, 0.975f, 1.0075f);
    Jp = sp::clamp(Jp * (sigma[0] * sigma[1] * sigma[2]) / (kept[0] * kept[1] * kept[2]), 0.5f, 20.0f);
    F = U * Mat3::diagonal(kept) * transpose(V);
    const float hardness = sp::min(sp::exp(10 * (1 - Jp)), 3.0f);
    return corotated(F, U * transpose(V), 160 * hardness, 110 * hardness);
  }
  SPOROS_INLINE void deform(const Mat3& /*C*/, float /*dt*/) {}
};

}  // namespace mpm3d
