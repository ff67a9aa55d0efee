// One step of MPM: by the demo's solver, by a solver with no library, and on a dense grid with atomic adds.
#include "mpm3d.hpp"

#include <cstring>
#include <random>

namespace bench {

void MpmWorkload::add(const std::string& contender, int steps, const Make& make) const {
  bench::add(name, contender, [*this, contender, make](benchmark::State& state) {
    using Center = sp::Vec<double, 3>;
    static std::map<std::pair<std::string, Material>, Center> centers;
    if (!centers.contains({contender, material})) {
      const auto solver = make(32, mpm3d::stable_dt(32), cube_of_particles(32));
      for (int i = 0; i < 1000; ++i) solver->step();
      centers[{contender, material}] = std::make_from_tuple<Center>(solver->center_of_mass());
    }
    // The liquid's is from an independent solver in double, and the snow's from Taichi.
    const Center center = centers[{contender, material}];
    const Center known = material == Material::liquid ? Center{0.423, 0.146, 0.424} : Center{0.35, 0.245, 0.35};

    const int side = sized(n, n / 4);
    const ParticleStates particles = start(side);
    const auto solver = make(side, mpm3d::stable_dt(side), particles);
    run(state, [&] { solver->step(); }, [&] { return norm(center - known) < 0.005; });
    show_result(state, {center[0], center[1], center[2]});
    state.SetItemsProcessed(state.iterations() * std::ssize(particles));
  })->Iterations(sized(steps, 1));
}

struct PlainSnow {
  Mat3 F;

  SPOROS_INLINE Mat3 stress(const Mat3& C, float dt) {
    const auto [U, sigma, V] = svd((Mat3::identity() + dt * C) * F);
    F = U * Mat3::diagonal(clamp(sigma, 0.975f, 1.0075f)) * transpose(V);
    return mpm3d::corotated(F, U * transpose(V), 160, 110);
  }
  SPOROS_INLINE void deform(const Mat3& /*C*/, float /*dt*/) {}
};

// A material's state is the first numbers of ParticleState::F, and the particle those of the whole.
template <class Stuff>
static void append(const mpm3d::Solver<Stuff, Space>& solver, const ParticleStates& given) {
  using Particle = mpm3d::Particle<Stuff>;
  const sp::View<Particle*, Space> particles("given", given.size());
  const auto host = sp::create_mirror_view(particles);
  for (size_t p = 0; p < given.size(); ++p) std::memcpy(static_cast<void*>(&host(p)), &given[p], sizeof(Particle));
  sp::deep_copy(particles, host);
  solver.particles.append(std::ssize(given), SPOROS_LAMBDA(int p) { return particles(p); });
}

template <class Stuff>
class DemoSolver final : public MpmSolver {
 public:
  DemoSolver(int n, float dt, const ParticleStates& particles) : solver_{n, dt} { append(solver_, particles); }

  void step() override { mpm3d::step(solver_); }
  std::array<double, 3> center_of_mass() const override { return std::to_array(mpm3d::center_of_mass(solver_).values); }

  ParticleStates particles() const {
    const auto host = sp::create_mirror_view_and_copy(sp::pack(solver_.particles));
    ParticleStates states(host.size());
    for (size_t p = 0; p < host.size(); ++p) std::memcpy(&states[p], &host(p), sizeof(host(p)));
    return states;
  }

 private:
  mpm3d::Solver<Stuff, Space> solver_;
};

template <class Solver>
std::unique_ptr<MpmSolver> make(int n, float dt, const ParticleStates& particles) {
  return std::make_unique<Solver>(n, dt, particles);
}

// The particles some time after the cube was dropped, in random order.
template <class Stuff>
auto after(double seconds) {
  return [seconds, particles = std::make_shared<ParticleStates>()](int n) {
    if (!particles->empty()) return *particles;
    DemoSolver<Stuff> solver(n, mpm3d::stable_dt(n), cube_of_particles(n));
    for (int i = 0; i < seconds / mpm3d::stable_dt(n); ++i) solver.step();
    *particles = solver.particles();
    std::ranges::shuffle(*particles, std::mt19937(1));
    return *particles;
  };
}

template <class Stuff>
void add_whole_steps(const MpmWorkload& workload) {
  const int steps = workload.n <= 64 || on_device ? 200 : 50;
  workload.add("sporos", steps, make<DemoSolver<Stuff>>);
  if constexpr (!on_device) {
    workload.add("slabs", steps, [material = workload.material](int n, float dt, const ParticleStates& particles) {
      return make_slab_solver(material, n, dt, particles);
    });
  }
}

void atomic_step(const DenseLiquid& liquid) { step(liquid, sp::RangePolicy<Space>(0, liquid.size())); }

}  // namespace bench

void add_benchmarks() {
  using namespace bench;
  for (const int n : {on_device ? 256 : 64, 128}) {
    const MpmWorkload liquid{"mpm3d " + std::to_string(n), Material::liquid, n};
    add_whole_steps<mpm3d::Liquid>(liquid);
    liquid.add("dense atomic", on_device ? 200 : 5, make<DenseSolver<atomic_step>>);
#ifdef SPOROS_ENABLE_CUDA
    add_plain_cuda_mpm3d(liquid);
#endif
    add_whole_steps<PlainSnow>({"snow " + std::to_string(n), Material::snow, n});
  }
  const int n = on_device ? 128 : 64;
  add_whole_steps<mpm3d::Liquid>({"mpm3d splash", Material::liquid, n, after<mpm3d::Liquid>(0.5)});
  add_whole_steps<PlainSnow>({"snow impact", Material::snow, n, after<PlainSnow>(0.12)});
}
