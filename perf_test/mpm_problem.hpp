// The MPM problems that every contender solves, with no Sporos in them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>

namespace bench {

// The snow has the demo's elasticity and yield, and does not harden.
enum class Material : std::uint8_t { liquid, snow };

// Matrices go row by row. A liquid keeps its volume ratio in F[0].
struct ParticleState {
  std::array<float, 3> x, v;
  std::array<float, 9> C, F;
};

class MpmSolver {
 public:
  virtual ~MpmSolver() = default;
  virtual void step() = 0;
  virtual std::array<double, 3> center_of_mass() const = 0;
};

// On a grid of n nodes a side.
std::unique_ptr<MpmSolver> make_slab_solver(Material material, int n, float dt,
                                            std::span<const ParticleState> particles);

}  // namespace bench
