// Particles as kernels see them: a few side by side in a chunk, and located in half cells.
#pragma once

#include <sporos/algorithms/particles/particle_storage.hpp>
#include <sporos/containers/tree/tree.hpp>
#include <sporos/core/backends/backend.hpp>
#include <sporos/core/dispatch/signature.hpp>
#include <sporos/core/memory/members.hpp>
#include <sporos/core/memory/prefetch.hpp>

namespace sporos::detail {

template <class P>
using RealOf = std::remove_cvref_t<decltype(std::declval<P>().x[0])>;

// Each word of the struct has a plane of its own. A loop over lanes that gets a particle, changes it and sets it is
// then plain loads and stores of vectors, and the compiler drops those of the words that it leaves alone.
template <class P, int Lanes>
struct Chunk {
  using Word = std::make_unsigned_t<BitsOf<RealOf<P>>>;
  static constexpr int words = sizeof(P) / sizeof(Word);
  static constexpr int word_bits = 8 * sizeof(Word);

  Word planes[words][Lanes];

  SPOROS_INLINE P get(int lane) const {
    union Room {  // P need not have a default constructor.
      SPOROS_INLINE Room() {}
      P particle;
    } room;
    for_each_piece<P, sizeof(Word)>([&]<class Piece>(size_t offset, Piece piece) SPOROS_ALWAYS_INLINE {
      static_for<ceil_div(sizeof(Piece), sizeof(Word))>([&](int k) SPOROS_ALWAYS_INLINE {
        const Word word = planes[offset / sizeof(Word) + k][lane];
        piece |= static_cast<Piece>(static_cast<Piece>(word >> offset % sizeof(Word) * 8) << k * word_bits);
      });
      __builtin_memcpy(reinterpret_cast<char*>(&room.particle) + offset, &piece, sizeof(Piece));
    });
    return room.particle;
  }

  SPOROS_INLINE void set(int lane, const P& particle) {
    Word own[words] = {};
    for_each_piece<P, sizeof(Word)>([&]<class Piece>(size_t offset, Piece piece) SPOROS_ALWAYS_INLINE {
      __builtin_memcpy(&piece, reinterpret_cast<const char*>(&particle) + offset, sizeof(Piece));
      static_for<ceil_div(sizeof(Piece), sizeof(Word))>([&](int k) SPOROS_ALWAYS_INLINE {
        own[offset / sizeof(Word) + k] |= static_cast<Word>(piece >> k * word_bits) << offset % sizeof(Word) * 8;
      });
    });
    static_for<words>([&](int w) SPOROS_ALWAYS_INLINE { planes[w][lane] = own[w]; });
  }
};

// Space is cut in half cells, since the nodes that a spline reaches change at a cell's centre or at its face. All
// kernels find a position's half cell by one product and its floor, which no compiler can round in two ways.
template <class Real>
struct HalfCells {
  // Every position that has a half cell is nearer to 0. The rest, and NaN, are put at `nowhere`.
  static constexpr int limit = INT32_MAX - 1023;
  static constexpr int nowhere = limit + 512;

  Real per_unit;
  Real farthest;

  explicit HalfCells(double cell_size)
      : per_unit(static_cast<Real>(2 / cell_size)), farthest(static_cast<Real>((limit + 256.0) * cell_size / 2)) {}

  SPOROS_INLINE int checked(Real x) const {
    const int has_one = is_within(x, farthest);
    return blend(has_one, floor_in_range(input_or(has_one, x, 0) * per_unit), nowhere);
  }
  SPOROS_INLINE static int nearest_cell(int half_cell) { return (half_cell + 1) >> 1; }
};

// A table of particles that are known to be of this type.
template <class P, class Tree, class OwnSpace>
struct ChunkTable : ParticleTable {
  using Particle = P;
  using Brick = BrickOf<Tree>;
  using Space = OwnSpace;
  static constexpr int rank = Tree::rank;
  static constexpr int lanes = Backend<Space>::Thresholds::chunk_items;
  static constexpr int slack = Backend<Space>::Thresholds::slack_cells;
  static constexpr bool takes_thread_block = !Backend<Space>::group_is_one_thread;
  static constexpr int batch_lanes = takes_thread_block ? 1 : lanes;

  HalfCells<RealOf<P>> half_cells;

  explicit ChunkTable(const ParticleStorage& storage)
      : ParticleTable(storage.table()), half_cells(storage.cell_size()) {}

  SPOROS_INLINE Chunk<P, lanes>& chunk(int64_t n) const {
    return reinterpret_cast<Chunk<P, lanes>*>(pool)[chunks[n].number];
  }
  // The place of its first particle among them all.
  SPOROS_INLINE int64_t first_particle(int64_t n) const {
    const Home& home = homes[chunks[n].home];
    return home.first_particle + (n - home.first_chunk) * lanes;
  }

  // Calls f(chunk, its size) for each of a bin's.
  template <class F>
  SPOROS_INLINE void for_each_chunk(const Bin& bin, const F& f) const {
    SPOROS_NO_UNROLL
    for (int done = 0; done < bin.size; done += lanes) f(bin.first_item + done / lanes, min(lanes, bin.size - done));
  }

  // The group calls f(lanes, chunk, first lane, size) for each batch of a bin, as IsChunkGroup has it.
  template <class Group, class F>
  SPOROS_INLINE void for_each_batch(const Group& group, const Bin& bin, const F& f) const {
    group.template for_each_batch<lanes>(bin.size,
                                         [&](const auto& own, int n, int first, int size)
                                             SPOROS_ALWAYS_INLINE { f(own, bin.first_item + n, first, size); });
  }

  SPOROS_INLINE Coord<rank> halves_of(const Vec<RealOf<P>, rank>& x) const {
    return Coord<rank>::from([&](int axis) SPOROS_ALWAYS_INLINE { return half_cells.checked(x[axis]); });
  }
  SPOROS_INLINE Coord<rank> nearest_cell(const Coord<rank>& halves) const {
    return Coord<rank>::from([&](int axis) SPOROS_ALWAYS_INLINE { return half_cells.nearest_cell(halves[axis]); });
  }
  // Whether a particle is beyond the slack around the brick that starts at `origin`.
  SPOROS_INLINE bool has_strayed(const Coord<rank>& halves, const Coord<rank>& origin) const {
    return !Coord<rank>::on_every_axis([&](int axis) SPOROS_ALWAYS_INLINE {
      const auto from_first =
          static_cast<uint32_t>(half_cells.nearest_cell(halves[axis]) + slack) - static_cast<uint32_t>(origin[axis]);
      return from_first < static_cast<uint32_t>(Brick::extents()[axis] + 2 * slack);
    });
  }

  // Chunks do not follow each other in memory, so a host thread asks for a later one: all of it, or its positions.
  SPOROS_INLINE void prefetch_all(int64_t n) const { prefetch_part(n + 2, 0, sizeof(Chunk<P, lanes>)); }
  SPOROS_INLINE void prefetch_positions(int64_t n) const {
    const P any = chunk(n).get(0);  // Only for its layout: offsetof does not take every struct.
    const auto offset = reinterpret_cast<const char*>(&any.x) - reinterpret_cast<const char*>(&any);
    prefetch_part(n + 12, static_cast<size_t>(offset) * lanes, sizeof(any.x) * lanes);
  }

 private:
  SPOROS_INLINE void prefetch_part(int64_t n, size_t first, size_t bytes) const {
    const char* start = reinterpret_cast<const char*>(&chunk(min(n, chunk_count - 1))) + first;
    for (size_t at = 0; at < bytes; at += 64) prefetch(start + at);
  }
};

// Whether a functor may change the particle that it is given.
template <class Functor, class First = Parameter<Functor, 0>>
inline constexpr bool changes_particle =
    std::is_void_v<First> || (std::is_reference_v<First> && !std::is_const_v<std::remove_reference_t<First>>);

// What it wrote to such a parameter would be lost.
template <class Functor, class P>
inline constexpr bool copies_particle = std::same_as<Parameter<Functor, 0>, P>;

// A loop's arguments are const, so it passes a particle by its address.
template <class Space, class Functor>
struct OnParticle {
  Functor functor;

  template <class P, class... Others>
    requires std::is_invocable_v<const Functor&, P&, Others...>
  SPOROS_INLINE decltype(auto) operator()(P* particle, Others&&... others) const {
    return call<Space>(functor, *particle, static_cast<Others&&>(others)...);
  }
};

}  // namespace sporos::detail
