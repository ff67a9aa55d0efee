// A set of particles that keeps itself sorted for transfers to and from a grid.
#pragma once

#include <sporos/algorithms/particles/upkeep.hpp>
#include <sporos/containers/fields/sparse_grid.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>

namespace sporos {
namespace detail {

template <class P, class Space, class Index, class Make>
struct MakeParticles {
  Make make;
  P* particles;

  SPOROS_INLINE void operator()(int64_t n) const {
    copy_value<P>(particles[n], call<Space>(make, static_cast<Index>(n)));
  }
};

template <class Table, class Predicate>
struct ChooseParticles {
  Table table;
  Predicate predicate;
  uint32_t* chosen;

  SPOROS_INLINE void operator()(int64_t n) const {
    const auto& chunk = table.chunk(n);
    uint32_t bits = 0;
    for (int lane = 0; lane < table.chunks[n].size; ++lane) {
      const typename Table::Particle particle = chunk.get(lane);
      bits |= uint32_t{static_cast<bool>(call<typename Table::Space>(predicate, particle))} << lane;
    }
    chosen[n] = bits;
  }
};

template <class Table>
struct PackParticles {
  Table table;
  typename Table::Particle* packed;

  SPOROS_INLINE void operator()(int64_t n) const {
    auto* first = packed + table.first_particle(n);
    for (int lane = 0; lane < table.chunks[n].size; ++lane) copy_value(first[lane], table.chunk(n).get(lane));
  }
};

}  // namespace detail

// P is any trivially copyable struct whose member `x` is its position in the world, where cell c lies at
// c * cell_size. The particles' order is the set's own affair, so give them a member if they need names.
template <class P, class Grid>
class Particles {
  static_assert(std::is_trivially_copyable_v<P>, "a particle must be trivially copyable");
  static_assert(
      requires { requires std::same_as<decltype(P::x), Vec<float, Grid::rank>>; } ||
          requires { requires std::same_as<decltype(P::x), Vec<double, Grid::rank>>; },
      "a particle needs its position as a member x: a Vec<float, rank> or Vec<double, rank> of the grid's rank");
  using Thresholds = typename detail::Backend<typename Grid::execution_space>::Thresholds;

 public:
  using value_type = P;
  using grid_type = Grid;
  using execution_space = typename Grid::execution_space;
  using memory_space = typename Grid::memory_space;

  Particles() = default;
  // Throws Error unless the cell size is positive.
  Particles(std::string_view label, const Grid& grid, double cell_size)
      : storage_(new detail::ParticleStorage(grid.shared_storage(), label, cell_size,
                                             std::numeric_limits<detail::RealOf<P>>::max() * 0x1p-32,
                                             {sizeof(P), sizeof(detail::RealOf<P>), Thresholds::chunk_items,
                                              Thresholds::bin_items, detail::to_rank<4>(Table::Brick::extents(), 1)})) {
  }

  // Adds make(0) to make(count - 1).
  template <class Make>
  void append(int64_t count, const Make& make) const {
    using Index = detail::IndexFor<Make, 0, int64_t>;
    static_assert(std::is_invocable_r_v<P, const Make&, Index>,
                  "write append's function as (int i), returning a particle");
    detail::require_outside_kernel("Particles::append");
    detail::check_range<int64_t, Index>(label(), 0, count);
    P* room = static_cast<P*>(storage().room_for_arrivals(count));
    parallel_for(label() + "::append", RangePolicy(space(), 0, count),
                 detail::MakeParticles<P, typename Table::Space, Index, Make>{make, room});
    storage().add_arrivals(count);
    storage().surveyed = {};
  }

  // Removes those for which predicate(const P&) holds, and returns how many they were.
  template <class Predicate>
  int64_t remove_if(const Predicate& predicate) const {
    static_assert(std::is_invocable_v<const Predicate&, const P&>,
                  "write remove_if's predicate as (const P& particle)");
    const int64_t before = size();
    const Table table = settled();
    parallel_for(label() + "::remove_if", RangePolicy(space(), 0, table.chunk_count),
                 detail::ChooseParticles<Table, Predicate>{table, predicate, storage().leaving()});
    storage().evict(false);
    settled();
    storage().shrink();
    return before - size();
  }

  int64_t size() const { return storage().size(); }
  // With the room that sorting and transfers keep.
  size_t memory_bytes() const { return storage().bytes(); }
  double cell_size() const { return storage().cell_size(); }
  Grid grid() const { return Grid(storage().grid()); }
  std::string label() const { return storage().label(); }
  execution_space space() const { return detail::instance_of<execution_space>(storage().grid()->space()); }

  // For the rest of the library.
  using Table = detail::ChunksOf<P, Grid>;
  detail::ParticleStorage& storage() const { return detail::storage_of(storage_); }
  Table settled() const { return detail::settled<Table>(storage(), space()); }

 private:
  detail::Shared<detail::ParticleStorage> storage_;
};

// A new View of the particles, in the order that a ParticlePolicy visits them.
template <class P, class Grid>
View<P*, typename Grid::execution_space> pack(const Particles<P, Grid>& particles) {
  const auto table = particles.settled();
  const View<P*, typename Grid::execution_space> packed(particles.label(), particles.size());
  parallel_for("sporos::pack", RangePolicy(particles.space(), 0, table.chunk_count),
               detail::PackParticles<typename Particles<P, Grid>::Table>{table, packed.data()});
  particles.space().fence();
  return packed;
}

}  // namespace sporos
