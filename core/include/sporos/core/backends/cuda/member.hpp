// On Cuda a team is a thread block, in which each of the team's threads is a slice of vector lanes.
#pragma once

#include <sporos/core/dispatch/loops.hpp>

#ifdef SPOROS_DEVICE_COMPILER
#include <sporos/core/backends/cuda/collectives.hpp>
#endif

namespace sporos::detail::cuda {

// The operations are those of host::Member.
class Member : public MemberBase {
 public:
  using execution_space = Cuda;

  SPOROS_INLINE Member(const MemberBase& base, int lane, int lanes) : MemberBase(base), lane_(lane), lanes_(lanes) {}

  SPOROS_INLINE void team_barrier() const { SPOROS_ON_DEVICE(__syncthreads();) }

  SPOROS_INLINE int rank_in(Spread spread) const {
    return spread == Spread::threads ? team_rank() : spread == Spread::lanes ? lane_ : team_rank() * lanes_ + lane_;
  }
  SPOROS_INLINE int size_of(Spread spread) const {
    return spread == Spread::threads ? team_size() : spread == Spread::lanes ? lanes_ : team_size() * lanes_;
  }

  // The lanes of a thread see each other's writes after this.
  SPOROS_INLINE void join_lanes() const { SPOROS_ON_DEVICE(if (lanes_ > 1) Slice(lanes_).barrier();) }

  template <class Reduction, class Value>
  SPOROS_INLINE Value scan([[maybe_unused]] Spread spread, [[maybe_unused]] const Reduction& reduction,
                           Value& value) const {
    Value total = value;
    SPOROS_ON_DEVICE(if (spread == Spread::lanes) return Slice(lanes_).scan(reduction, value);
                     // Outside a vector range every lane repeats its thread's work, which must count once.
                     if (spread == Spread::threads && lane_ != 0) value = reduction.identity();
                     total = block_scan(reduction, value);
                     if (spread == Spread::threads) broadcast(Spread::lanes, value, 0);)
    return total;
  }

  template <class T>
  SPOROS_INLINE void broadcast([[maybe_unused]] Spread spread, [[maybe_unused]] T& value,
                               [[maybe_unused]] int from_rank) const {
    SPOROS_ON_DEVICE(
        if (spread == Spread::lanes) { value = Slice(lanes_).shuffle(value, from_rank); } else {
          block_broadcast(value, spread == Spread::threads ? from_rank * lanes_ : from_rank);
        })
  }

 private:
  int lane_;
  int lanes_;
};

}  // namespace sporos::detail::cuda
