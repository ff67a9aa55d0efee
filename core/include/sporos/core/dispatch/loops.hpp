// A policy lowers to a loop of one of three shapes, and a back end runs those shapes. So a new policy needs no change
// to a back end, and gets every pattern and trait.
//
// A loop has `count` units. It hands each element of a unit to `visit(lane, arguments...)`, in order. The visitor
// calls the user's functor; a host reduction keeps one accumulator for each lane.
#pragma once

#include <sporos/core/dispatch/scratch.hpp>
#include <sporos/core/math/integers.hpp>

#include <concepts>

namespace sporos::detail {

template <class Space>
struct Backend;

// A unit is one element.
//   item(n, visit)                   visits element n
//   sweep<Sweep>(first, last, visit) visits many, by handing rows to Sweep::row(begin, end, f(lane, index))
struct ItemShape {};

// A unit, such as a block of cells, is shared by a group of threads that have scratch and a barrier.
//   group_width     the most threads that a unit can use
//   unit_items      the most elements in a unit
//   lanes           every lane is below this
//   scratch_bytes
//   unit(group, n, visit)
struct GroupShape {
  // Identifies the grid whose views a host thread should look for in the functor, to prefetch them. Null for none.
  static const void* family() { return nullptr; }
  // Whether the functor is likely to be plain arithmetic. If it is not, vectors with masks cost more than they save.
  static constexpr bool likely_vectorises = false;
  // Whether several groups may run the same unit, each with a part of the set bits of its one loop over a mask.
  static constexpr bool is_divisible = false;
  // Whether a unit is too small for StaticBatchSize to batch its elements, so that it batches units.
  static constexpr bool batches_units = false;
  // Whether a device gives each unit a thread block, and not a warp. That group is only an IsItemGroup.
  static constexpr bool takes_thread_block = false;
};

// Arrays, and structs with const members, are trivially copyable but cannot be assigned.
template <class T>
SPOROS_INLINE void copy_value(T& to, const T& from) {
  if constexpr (std::is_copy_assignable_v<T>) {
    to = from;
  } else {
    __builtin_memcpy(static_cast<void*>(&to), &from, sizeof(T));
  }
}

// A loop over a mask calls `before_word(w)` ahead of each word, to spread prefetches through its work. This makes none.
struct NothingAhead {
  SPOROS_INLINE void operator()(int /*word*/) const {}
};

// Stands for any callback, so that a concept can name a call.
struct AnyCallback {
  template <class... Arguments>
  SPOROS_INLINE float operator()(const Arguments&... /*arguments*/) const {
    return 0;
  }
};

// The threads that run one unit of a GroupShape. All of them make each call.
template <class G>
concept IsItemGroup = requires(const G& group, AnyCallback f) {
  { G::is_one_thread } -> std::convertible_to<bool>;
  { group.scratch() } -> std::same_as<char*>;
  group.barrier();
  // f(i) on some thread for each.
  group.for_each(1, f);
};

// One that can also walk a brick. The bits of a mask are counted in *runs* of adjacent cells, and a cell's place in its
// run is its *lane*.
template <class G>
concept IsGroup = IsItemGroup<G> && requires(const G& group, AnyCallback f, const uint64_t* mask, float* values) {
  // Copies a value to the scratch, where the group can read it after finish_staging.
  group.stage(values[0], values[1]);
  group.finish_staging();
  // f(plane, row, column) on some thread for each.
  group.for_each(1, 1, 1, f);
  // f(the group, or one of a fixed size whose loops of constant length unroll).
  group.unrolled(f);
  // f(run, lane) for each set bit.
  group.template for_each_set<64, 8>(mask, f);
  // f(run, lane, is_set) for those, and for any clear bits that fill up a vector.
  group.template for_each_padded<64, 8>(mask, f);
  // values[bit] = f(run, lane) for each set bit. With `true`, f may also run for such clear bits.
  group.template store_each_set<64, 8, true>(mask, values, f, NothingAhead{});
};

// One that can walk items which are stored in chunks. A *batch* is those that one thread takes through a step together:
// a chunk on the host, and one item on a device.
template <class G>
concept IsChunkGroup = IsItemGroup<G> && requires(const G& group, AnyCallback f) {
  // f(lanes, chunk, first lane, size) on some thread for each batch of so many items. `lanes` has for_each(size, f),
  // and for_each_lane<Most>(size, f) for a size that is usually the most.
  group.template for_each_batch<16>(1, f);
};

// A unit is one call on each thread of a team.
//   request         a TeamRequest
//   team(member, visit)
struct TeamShape {};

template <class Loop>
concept ItemLoop = std::derived_from<Loop, ItemShape>;
template <class Loop>
concept GroupLoop = std::derived_from<Loop, GroupShape>;
template <class Loop>
concept TeamLoop = std::derived_from<Loop, TeamShape>;

struct TeamRequest {
  static constexpr int automatic = 0;

  int team_size = automatic;
  int vector_length = 1;
  // By scratch level.
  size_t team_bytes[2] = {};
  size_t thread_bytes[2] = {};

  SPOROS_INLINE size_t thread_offset(int level, int team_rank) const {
    return round_up(team_bytes[level], ScratchSpace::alignment) +
           static_cast<size_t>(team_rank) * round_up(thread_bytes[level], ScratchSpace::alignment);
  }
  SPOROS_INLINE size_t total_bytes(int level, int threads) const { return thread_offset(level, threads); }
};

// The threads that share a nested range.
enum class Spread : std::uint8_t { threads, lanes, threads_and_lanes };

// What the members of a team have in common on every back end.
class MemberBase {
 public:
  SPOROS_INLINE MemberBase(int64_t league_rank, int64_t league_size, int team_rank, int team_size,
                           const TeamRequest& request, char* level0, char* level1)
      : league_rank_(static_cast<int>(league_rank)),
        league_size_(static_cast<int>(league_size)),
        team_rank_(team_rank),
        team_size_(team_size),
        team_scratch_{{level0, request.team_bytes[0]}, {level1, request.team_bytes[1]}},
        thread_scratch_{{level0 + request.thread_offset(0, team_rank), request.thread_bytes[0]},
                        {level1 + request.thread_offset(1, team_rank), request.thread_bytes[1]}} {}

  SPOROS_INLINE int league_rank() const { return league_rank_; }
  SPOROS_INLINE int league_size() const { return league_size_; }
  SPOROS_INLINE int team_rank() const { return team_rank_; }
  SPOROS_INLINE int team_size() const { return team_size_; }

  SPOROS_INLINE const ScratchSpace& team_shmem() const { return team_scratch_[0]; }
  SPOROS_INLINE const ScratchSpace& team_scratch(int level) const { return team_scratch_[level]; }
  SPOROS_INLINE const ScratchSpace& thread_scratch(int level) const { return thread_scratch_[level]; }

 private:
  int league_rank_;
  int league_size_;
  int team_rank_;
  int team_size_;
  ScratchSpace team_scratch_[2];
  ScratchSpace thread_scratch_[2];
};

}  // namespace sporos::detail
