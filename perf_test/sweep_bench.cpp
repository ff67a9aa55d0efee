// How far the default block size and batch size are from the best ones.
#include "mpm3d.hpp"
#include "volumes.hpp"

namespace bench {

template <class Policy>
void fill(const Policy& policy, const sp::View<float*, Space>& x) {
  sp::parallel_for("fill", policy, SPOROS_LAMBDA(int64_t i) { x(i) = 1; });
}

// A block_dim of 0 leaves the choice to the back end.
template <int Batch>
void add_point(const std::string& contender, int block_dim) {
  using Range = sp::RangePolicy<Space, sp::StaticBatchSize<Batch>>;
  const auto blocked = [block_dim](auto policy) { return block_dim > 0 ? policy.block_dim(block_dim) : policy; };
  // A size that the kernel's registers or scratch do not allow is left out.
  const auto if_possible = [](auto body) {
    return [body](benchmark::State& state) {
      try {
        body(state);
      } catch (const sp::LaunchError&) {
        state.SkipWithError("cannot launch");
      }
    };
  };

  add("sweep fill", contender, if_possible([=](benchmark::State& state) {
        const sp::View<float*, Space> x("x", sized(1 << 26, 1 << 12));
        run(state, [&] { fill(blocked(Range(0, x.size())), x); }, [&] { return all_equal(x, 1.0f); });
      }));
  add("sweep stencil", contender, if_possible([=](benchmark::State& state) {
        const Volume& volume = volume_of(shells()[0]);
        const auto policy = blocked(sp::ActivePolicy<Grid, sp::StaticBatchSize<Batch>>(volume.grid));
        run(state, [&] { laplace(policy, volume); }, [&] { return sum_of_squares(volume.y) == volume.sum_of_squares; });
      }));
  add("sweep atomic mpm3d", contender, if_possible([=](benchmark::State& state) {
        const int n = on_device && !is_tiny ? 128 : 32;
        const DenseLiquid liquid(n, mpm3d::stable_dt(n), cube_of_particles(n));
        run(
            state, [&] { step(liquid, blocked(Range(0, liquid.size()))); },
            [&] {
              // After one step the liquid has fallen freely.
              const auto host = sp::create_mirror_view_and_copy(liquid.particles);
              const float* v = &host(DenseLiquid::velocity + 1, 0);
              return std::all_of(v, v + liquid.size(),
                                 [&](float own) { return std::abs(own / (-9.8f * liquid.dt) - 1) < 1e-3f; });
            });
      }))
      ->Iterations(sized(50, 1));
}

template <int... Batches>
void add_sweep() {
  add_point<1>("sporos", 0);
  for (const int block_dim : {32, 64, 128, 256, 512, 1024}) {
    (add_point<Batches>("block " + std::to_string(block_dim) + " batch " + std::to_string(Batches), block_dim), ...);
  }
}

}  // namespace bench

void add_benchmarks() { bench::add_sweep<1, 2, 4, 8>(); }
