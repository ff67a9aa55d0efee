// The compile-time options of every policy. They change how a loop runs, never which indices it runs.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>

#include <concepts>

namespace sporos {
namespace detail {

// A trait names its kind, and a policy takes each kind once.
struct LaunchBoundsKind;
struct BatchSizeKind;
struct IndexTypeKind;
struct SpaceTraitKind;

}  // namespace detail

// No thread block has more than MaxThreads threads, and MinBlocks of them should fit on a multiprocessor. 0 is no
// bound.
template <unsigned MaxThreads = 0, unsigned MinBlocks = 0>
struct LaunchBounds {
  static_assert(MaxThreads <= 1024, "LaunchBounds<MaxThreads>: a thread block has at most 1024 threads");
  static_assert(MaxThreads > 0 || MinBlocks == 0, "LaunchBounds<MaxThreads, MinBlocks>: MinBlocks needs a MaxThreads");
  using trait_kind = detail::LaunchBoundsKind;
  static constexpr int max_threads = MaxThreads;
  static constexpr int min_blocks = MinBlocks;
};

// Each thread takes this many items at a time, in an unrolled loop.
template <int Size = 1>
struct StaticBatchSize {
  static_assert(Size >= 1, "StaticBatchSize<B>: B must be at least 1");
  using trait_kind = detail::BatchSizeKind;
  static constexpr int batch_size = Size;
};

template <class Integer>
struct IndexType {
  static_assert(std::integral<Integer> && !std::same_as<Integer, bool>, "IndexType<I>: I must be an integer type");
  using trait_kind = detail::IndexTypeKind;
  using type = Integer;
};

namespace detail {

template <class Trait>
struct KindOf {
  using type = void;
};

template <class Trait>
  requires requires { typename Trait::trait_kind; }
struct KindOf<Trait> {
  using type = typename Trait::trait_kind;
};

template <ExecutionSpace Trait>
struct KindOf<Trait> {
  using type = SpaceTraitKind;
};

template <class Kind, class... Traits>
inline constexpr int count_of_kind = (0 + ... + (std::same_as<typename KindOf<native<Traits>>::type, Kind> ? 1 : 0));

template <class Kind, class Default, class... Traits>
struct FindTrait {
  using type = Default;
};

template <class Kind, class Default, class First, class... Rest>
struct FindTrait<Kind, Default, First, Rest...> {
  static_assert(count_of_kind<Kind, First, Rest...> <= 1, "a policy takes each kind of trait, and a space, only once");
  using type =
      std::conditional_t<count_of_kind<Kind, First> == 1, First, typename FindTrait<Kind, Default, Rest...>::type>;
};

template <class Kind, class Default, class... Traits>
using trait_or = typename FindTrait<Kind, Default, native<Traits>...>::type;

// How many of the traits are of the kinds that every policy takes.
template <class... Traits>
inline constexpr int common_traits =
    count_of_kind<LaunchBoundsKind, Traits...> + count_of_kind<BatchSizeKind, Traits...> +
    count_of_kind<IndexTypeKind, Traits...> + count_of_kind<SpaceTraitKind, Traits...>;

// What a back end needs of the traits. Policies that agree on it share their kernels' code.
template <int MaxThreads, int MinBlocks, int Batch>
struct Tuning {
  static constexpr int max_threads = MaxThreads;
  static constexpr int min_blocks = MinBlocks;
  static constexpr int batch = Batch;
};

struct BlockDim {
  bool is_set = false;
  int64_t size = 0;
};

// What every policy has: a space instance, the common traits and a block_dim.
template <class Policy, class DefaultSpace, class... Traits>
class PolicyBase {
 public:
  using execution_policy = Policy;
  using execution_space = trait_or<SpaceTraitKind, DefaultSpace, Traits...>;
  using launch_bounds = trait_or<LaunchBoundsKind, LaunchBounds<>, Traits...>;
  using static_batch_size = trait_or<BatchSizeKind, StaticBatchSize<>, Traits...>;
  using index_type = typename trait_or<IndexTypeKind, IndexType<int64_t>, Traits...>::type;
  using tuning = Tuning<launch_bounds::max_threads, launch_bounds::min_blocks, static_batch_size::batch_size>;

  // The size of a thread block on Cuda, and of a dynamically scheduled chunk on the host.
  Policy& block_dim(int64_t size) & {
    block_dim_ = {true, size};
    return static_cast<Policy&>(*this);
  }
  [[nodiscard]] Policy block_dim(int64_t size) const& {
    Policy copy = static_cast<const Policy&>(*this);
    copy.block_dim_ = {true, size};
    return copy;
  }

  const execution_space& space() const { return space_; }
  BlockDim requested_block_dim() const { return block_dim_; }

 protected:
  explicit PolicyBase(const execution_space& space, BlockDim requested = {}) : space_(space), block_dim_(requested) {}

 private:
  execution_space space_;
  BlockDim block_dim_;
};

template <class T>
concept ExecutionPolicy = requires { typename T::execution_policy; };

}  // namespace detail
}  // namespace sporos
