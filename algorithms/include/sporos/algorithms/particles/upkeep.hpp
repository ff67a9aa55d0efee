// Finds the particles that have left their homes or the domain, and has the storage move them.
#pragma once

#include <sporos/algorithms/particles/order_by_cell.hpp>
#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/dispatch/loop_policy.hpp>

namespace sporos::detail {

template <class P, class Grid>
using ChunksOf = ChunkTable<P, typename Grid::tree_type, KernelSpace<typename Grid::execution_space>>;

template <class Table>
struct FindBricksOfArrivals {
  const typename Table::Particle* arrivals;
  HalfCells<RealOf<typename Table::Particle>> half_cells;
  Coord<4>* bricks;

  SPOROS_INLINE void operator()(int64_t n) const {
    bricks[n] = to_rank<4>(Table::Brick::quotient(Coord<Table::rank>::from([&](int axis) SPOROS_ALWAYS_INLINE {
      return half_cells.nearest_cell(half_cells.checked(arrivals[n].x[axis]));
    })));
  }
};

// Marks the particles of a chunk that are not in their home's brick, counts those that have strayed, and finds the
// first that is outside a box.
template <class Table>
struct Survey {
  struct Findings {
    int64_t strays;
    int64_t first_lost;  // As chunk * lanes + lane.
  };

  Table table;
  Box<Table::rank> allowed;
  uint32_t* leaving;

  SPOROS_INLINE static void init(Findings& found) { found = {0, INT64_MAX}; }
  SPOROS_INLINE static void join(Findings& found, const Findings& more) {
    found = {found.strays + more.strays, min(found.first_lost, more.first_lost)};
  }

  SPOROS_INLINE void operator()(int64_t n, Findings& found) const {
    table.prefetch_positions(n);
    const auto& chunk = table.chunk(n);
    const Coord<4> brick = table.homes[table.chunks[n].home].brick;
    uint32_t elsewhere = 0;
    uint32_t strayed = 0;
    uint32_t lost = 0;
    SPOROS_ROW_LOOP
    for (int lane = 0; lane < Table::lanes; ++lane) {  // The unused lanes too, so that the count is a constant.
      const auto halves = table.halves_of(chunk.get(lane).x);
      const auto own = Table::Brick::quotient(table.nearest_cell(halves));
      int moved = 0;
      int outside = 0;
      static_for<Table::rank>([&](int axis) SPOROS_ALWAYS_INLINE {
        moved |= own[axis] ^ brick[axis];
        outside |= int{halves[axis] < allowed.lo[axis]} | int{halves[axis] >= allowed.hi[axis]};
      });
      elsewhere |= uint32_t{moved != 0} << lane;
      if constexpr (Table::slack > 0) {
        strayed |= uint32_t{table.has_strayed(halves, to_rank<Table::rank>(brick) * Table::Brick::extents())} << lane;
      }
      lost |= static_cast<uint32_t>(outside) << lane;
    }
    const auto used = static_cast<uint32_t>(low_bits(table.chunks[n].size));
    leaving[n] = elsewhere & used;
    found.strays += popcount((Table::slack > 0 ? strayed : elsewhere) & used);
    if ((lost & used) != 0) found.first_lost = min(found.first_lost, n * Table::lanes + lowest_bit(lost & used));
  }
};

// The table, with every particle in some home: not yet its own, if it has moved.
template <class Table, class Space>
Table settled(ParticleStorage& storage, const Space& space) {
  require_outside_kernel("an operation on Particles");
  if (!storage.is_settled()) {
    parallel_for("sporos::particles::find_bricks", RangePolicy(space, 0, storage.arrival_count()),
                 FindBricksOfArrivals<Table>{static_cast<const typename Table::Particle*>(storage.arrivals()),
                                             Table(storage).half_cells, storage.arrival_bricks()});
    storage.settle();
  }
  return Table(storage);
}

template <class Table>
[[noreturn]] void throw_lost(const ParticleStorage& storage, std::string_view kernel, int64_t slot, bool needs_nodes) {
  const AnySpace space = storage.grid()->space();
  const ParticleTable& table = storage.table();
  const ChunkEntry entry = fetch(space, table.chunks + slot / Table::lanes);
  const Home home = fetch(space, table.homes + entry.home);
  using Stored = Chunk<typename Table::Particle, Table::lanes>;
  const Stored chunk = fetch(space, reinterpret_cast<const Stored*>(table.pool) + entry.number);
  const auto position = chunk.get(static_cast<int>(slot % Table::lanes)).x.template as<double>();
  storage.throw_lost(kernel, home.first_particle + slot - home.first_chunk * Table::lanes, position.values,
                     needs_nodes);
}

// The table, with no particle that has strayed, unless a watch that has not ended says so. Throws DomainError, and
// changes no particle, unless each is from `below` half cells past the centre of the domain's first cell to `above`
// past that of the cell after its last.
template <class Table, class Space>
Table sorted(ParticleStorage& storage, const Space& space, std::string_view kernel, int below, int above) {
  const Table table = settled<Table>(storage, space);
  const Box<4> domain = storage.grid()->arrays().with_images();
  const auto halves = [](const Coord<4>& cell, int more) {
    constexpr int64_t limit = decltype(table.half_cells)::limit;
    return Coord<Table::rank>::from([&](int axis) { return max(-limit, min(2 * int64_t{cell[axis]} + more, limit)); });
  };
  const Box<Table::rank> allowed{halves(domain.lo, below), halves(domain.hi, above)};
  if (!storage.surveyed.empty() && to_rank<4>(allowed).encloses(storage.surveyed)) return table;

  typename Survey<Table>::Findings found{};
  parallel_reduce("sporos::particles::survey", RangePolicy(space, 0, table.chunk_count),
                  Survey<Table>{table, allowed, storage.leaving()}, found);
  if (found.first_lost != INT64_MAX) throw_lost<Table>(storage, kernel, found.first_lost, above < 0);
  storage.end_watch(true);
  if (found.strays > 0) storage.evict(true);
  const Table result = settled<Table>(storage, space);
  if constexpr (Table::takes_thread_block) {
    if (storage.needs_ordering()) {
      parallel_for("sporos::particles::order", LoopPolicy<Space, OrderByCell<Table>>{space, {{}, result}}, DoNothing{});
    }
  }
  storage.surveyed = to_rank<4>(allowed);
  return result;
}

}  // namespace sporos::detail
