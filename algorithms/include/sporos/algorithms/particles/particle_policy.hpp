// Loops over Particles.
#pragma once

#include <sporos/algorithms/particles/particles.hpp>
#include <sporos/containers/traversal/active_policy.hpp>

namespace sporos {

// The functor gets P& or const P&. It also stands in for the particles in to_grid and from_grid.
template <class Particles, class... Traits>
class ParticlePolicy
    : public detail::PolicyBase<ParticlePolicy<Particles, Traits...>, typename Particles::execution_space, Traits...> {
  static_assert(detail::common_traits<Traits...> == sizeof...(Traits) &&
                    detail::OnGridSpace<typename Particles::grid_type, Traits...>,
                "after the particles, ParticlePolicy takes LaunchBounds<T, B>, StaticBatchSize<B> and IndexType<I>");

 public:
  explicit ParticlePolicy(const Particles& given) : ParticlePolicy::PolicyBase(given.space()), particles(given) {}

  Particles particles;
};

namespace detail {

// Throws unless the policy's index can count the particles.
template <class Policy>
void check_particle_count(std::string_view label, const Policy& policy) {
  check_range<typename Policy::index_type, int64_t>(label, 0, policy.particles.size());
}

// A unit is a chunk.
template <class Table, bool Changes>
struct ChunkLoop : GroupShape {
  using P = typename Table::Particle;
  using Arguments = Types<P*>;
  static constexpr int group_width = Table::lanes;
  static constexpr int unit_items = Table::lanes;
  static constexpr int lanes = Table::lanes;
  static constexpr size_t scratch_bytes = 0;
  static constexpr bool batches_units = true;

  Table table;
  int64_t count = table.chunk_count;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto& chunk = table.chunk(n);
    const uint64_t used = low_bits(table.chunks[n].size);
    group.template for_each_set<lanes, lanes>(&used, [&](int /*run*/, int lane) SPOROS_ALWAYS_INLINE {
      P particle = chunk.get(lane);
      visit(lane, &particle);
      if constexpr (Changes) chunk.set(lane, particle);
    });
  }
};

template <class Particles, class... Traits>
struct Dispatcher<ParticlePolicy<Particles, Traits...>> {
  using Table = typename Particles::Table;
  using Arguments = Types<typename Table::Particle&>;

  template <Pattern Kind, class Functor, class... Reducers>
  static void run(std::string_view label, const ParticlePolicy<Particles, Traits...>& policy, const Functor& functor,
                  const Reducers&... reducers) {
    static_assert(
        updates_results<Functor, 1>(std::make_integer_sequence<int, sizeof...(Reducers)>{}) &&
            (Kind == Pattern::parallel_scan ? accepts<Functor, Arguments, typename Reducers::value_type&..., bool>
                                            : accepts<Functor, Arguments, typename Reducers::value_type&...>),
        "write a const functor for a ParticlePolicy as (P& particle) or (const P& particle), and then one T& "
        "for each result, and for a scan bool is_final");
    static_assert(Kind != Pattern::parallel_for || !copies_particle<Functor, typename Table::Particle>,
                  "a parallel_for takes its particle as P& or const P&, not by value");
    check_particle_count(label, policy);
    const ChunkLoop<Table, changes_particle<Functor>> loop{{}, policy.particles.settled()};
    if (changes_particle<Functor>) policy.particles.storage().surveyed = {};
    run_loop<Kind>(label, with_loop(policy, loop), OnParticle<typename Table::Space, Functor>{functor}, reducers...);
  }
};

}  // namespace detail
}  // namespace sporos
