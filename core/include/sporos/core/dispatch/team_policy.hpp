// A league of teams, whose threads share scratch memory and can wait for each other.
#pragma once

#include <sporos/core/backends/backend.hpp>

namespace sporos {

// Lets the back end choose a team size or a vector length.
struct AUTO_t {
  constexpr AUTO_t operator()() const { return {}; }
};
inline constexpr AUTO_t AUTO{};

// Which pattern team_size_max is asked about.
struct ParallelForTag {};
struct ParallelReduceTag {};

namespace detail {

template <Spread Among>
struct ScratchSize {
  size_t bytes;
};

// A team size or a vector length.
struct SizeOrAuto {
  SizeOrAuto(AUTO_t /*automatic*/) : is_automatic(true) {}
  SizeOrAuto(std::integral auto size) : value(to_bound(size)) {}

  bool is_automatic = false;
  int64_t value = 0;
};

// Throws LaunchError for sizes that no back end takes.
TeamRequest checked_request(std::string_view label, TeamRequest scratch, SizeOrAuto team_size, SizeOrAuto vector_length,
                            int max_threads);

// What TeamPolicy and the policies with a team for each block share.
template <class Policy, class DefaultSpace, class... Traits>
class TeamPolicyBase : public PolicyBase<Policy, DefaultSpace, Traits...> {
  using Base = PolicyBase<Policy, DefaultSpace, Traits...>;

 public:
  // Level 0 is small and fast (shared memory on Cuda); level 1 is large. Takes PerTeam(bytes), PerThread(bytes) or
  // both.
  template <Spread... Among>
  Policy& set_scratch_size(int level, ScratchSize<Among>... sizes) {
    if (level != 0 && level != 1)
      throw_launch_error("", "the scratch level is " + std::to_string(level) + ", not 0 or 1");
    (((Among == Spread::lanes ? scratch_.thread_bytes : scratch_.team_bytes)[level] = sizes.bytes), ...);
    return static_cast<Policy&>(*this);
  }

  // A team size that any functor can be launched with.
  template <class Functor, class Tag>
  int team_size_max(const Functor& /*functor*/, Tag /*pattern*/) const {
    const int lanes = request("").vector_length;
    const int most = Backend<typename Base::execution_space>::max_team_size(lanes);
    return Base::tuning::max_threads == 0 ? most : min(most, Base::tuning::max_threads / lanes);
  }
  template <class Functor, class Tag>
  int team_size_recommended(const Functor& functor, Tag pattern) const {
    return team_size_max(functor, pattern);
  }

 protected:
  TeamPolicyBase(const typename Base::execution_space& space, SizeOrAuto team_size, SizeOrAuto vector_length)
      : Base(space), team_size_(team_size), vector_length_(vector_length) {}

  TeamRequest request(std::string_view label) const {
    return checked_request(label, scratch_, team_size_, vector_length_, Base::tuning::max_threads);
  }

 private:
  SizeOrAuto team_size_;
  SizeOrAuto vector_length_;
  TeamRequest scratch_;
};

template <class Member>
struct LeagueLoop : TeamShape {
  using Arguments = Types<Member>;

  int64_t count;
  TeamRequest request;

  template <class Visit>
  SPOROS_INLINE void team(const Member& member, const Visit& visit) const {
    visit(0, member);
  }
};

}  // namespace detail

inline detail::ScratchSize<detail::Spread::threads_and_lanes> PerTeam(size_t bytes) { return {bytes}; }
inline detail::ScratchSize<detail::Spread::lanes> PerThread(size_t bytes) { return {bytes}; }

template <class... Traits>
class TeamPolicy : public detail::TeamPolicyBase<TeamPolicy<Traits...>, DefaultExecutionSpace, Traits...> {
  using Base = detail::TeamPolicyBase<TeamPolicy, DefaultExecutionSpace, Traits...>;
  using Space = typename Base::execution_space;
  static_assert(detail::common_traits<Traits...> == sizeof...(Traits),
                "TeamPolicy takes an execution space, LaunchBounds<T, B>, StaticBatchSize<B> and IndexType<I>");

 public:
  using member_type = typename detail::Backend<Space>::Member;

  TeamPolicy(const Space& space, std::integral auto league_size, detail::SizeOrAuto team_size = AUTO,
             detail::SizeOrAuto vector_length = 1)
      : Base(space, team_size, vector_length), league_size_(detail::to_bound(league_size)) {}

  explicit TeamPolicy(std::integral auto league_size, detail::SizeOrAuto team_size = AUTO,
                      detail::SizeOrAuto vector_length = 1)
      : TeamPolicy(Space(), league_size, team_size, vector_length) {}

  int league_size() const { return static_cast<int>(league_size_); }

  template <class Functor>
  auto loop(std::string_view label) const {
    detail::check_range<typename Base::index_type, int>(label, 0, league_size_);
    return detail::LeagueLoop<member_type>{{}, league_size_, this->request(label)};
  }

 private:
  int64_t league_size_;
};

template <std::integral League, class... Sizes>
TeamPolicy(League, Sizes...) -> TeamPolicy<>;
template <ExecutionSpace Space, class... Sizes>
TeamPolicy(Space, Sizes...) -> TeamPolicy<Space>;

}  // namespace sporos
