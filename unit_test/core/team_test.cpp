#include "common.hpp"

namespace test {
namespace {

SPACE_SUITE(Team);

template <class Space>
using Member = typename sp::TeamPolicy<Space>::member_type;

template <class Space, class T>
using Scratch = sp::View<T*, typename Space::scratch_memory_space, sp::MemoryUnmanaged>;

// On a device, neither a whole number of warps nor a power of two.
template <class Space>
constexpr int odd_team = sp::HostExecutionSpace<Space> ? 1 : 11;

SPACE_TEST(Team, NestedRangesRunEachIndexOnce) {
  const sp::View<int***, Space> nested("nested", 5, 37, 9);
  const sp::View<int**, Space> flat("flat", 5, 70), threads("threads", 5, odd_team<Space>);
  const sp::View<int*, Space> teams("teams", 5);
  using Policy = sp::TeamPolicy<sp::StaticBatchSize<2>, Space, sp::IndexType<int>, sp::LaunchBounds<64, 2>>;
  sp::parallel_for(
      Policy(5, odd_team<Space>, 4), SPOROS_LAMBDA(const Member<Space>& team) {
        const int t = team.league_rank();
        sp::parallel_for(sp::TeamThreadRange(team, -2, 35), [&](int i) {
          sp::parallel_for(sp::ThreadVectorRange(team, nested.extent(2)),
                           [&](int j) { sp::atomic_add(&nested(t, i + 2, j), 1); });
        });
        sp::parallel_for(sp::TeamVectorRange(team, 70), [&](int i) { sp::atomic_add(&flat(t, i), 1); });
        sp::single(sp::PerThread(team), [&] { sp::atomic_add(&threads(t, team.team_rank()), team.team_size()); });
        sp::single(sp::PerTeam(team), [&] { sp::atomic_add(&teams(t), team.league_size()); });
      });
  EXPECT_TRUE(all_equal(nested, 1));
  EXPECT_TRUE(all_equal(flat, 1));
  EXPECT_TRUE(all_equal(threads, odd_team<Space>));
  EXPECT_TRUE(all_equal(teams, 5));
}

SPACE_TEST(Team, EveryThreadGetsNestedResults) {
  const sp::View<int*, Space> wrong("wrong", 5);
  const auto kernel = SPOROS_LAMBDA(const Member<Space>& team) {
    int sum = -1;
    sp::parallel_reduce(
        sp::TeamThreadRange(team, 50),
        [&](int i, int& outer) {
          int row = -1;
          sp::parallel_reduce(sp::ThreadVectorRange(team, i), [&](int, int& inner) { ++inner; }, row);
          outer += row;
        },
        sum);
    if (sum != 49 * 50 / 2) sp::atomic_add(&wrong(0), 1);

    using Least = sp::MinLoc<int, int>;
    Least::value_type least;
    int most = 0;
    sp::parallel_reduce(
        sp::TeamVectorRange(team, 3, 200),
        [&](int i, Least::value_type& low, int& high) {
          if (i % 17 < low.val) low = {i % 17, i};
          if (i > high) high = i;
        },
        Least(least), sp::Max<int>(most));
    if (least.loc != 17 || most != 199) sp::atomic_add(&wrong(1), 1);

    const auto prefix = [&](int i, int& before, bool is_final) {
      if (is_final && before != i * (i - 1) / 2) sp::atomic_add(&wrong(2), 1);
      before += i;
    };
    int total = -1;
    sp::parallel_scan(sp::TeamThreadRange(team, 50), prefix, total);
    sp::parallel_scan(sp::ThreadVectorRange(team, 13), prefix);
    if (total != sum) sp::atomic_add(&wrong(3), 1);

    int of_team = -1;
    int of_thread = -1;
    sp::single(sp::PerTeam(team), [&](int& value) { value = team.league_rank(); }, of_team);
    sp::single(sp::PerThread(team), [&](int& value) { value = team.team_rank(); }, of_thread);
    if (of_team != team.league_rank() || of_thread != team.team_rank()) sp::atomic_add(&wrong(4), 1);
  };
  sp::parallel_for(sp::TeamPolicy<Space>(3, odd_team<Space>, 4), kernel);
  sp::parallel_for(sp::TeamPolicy<Space>(2, sp::AUTO), kernel);
  EXPECT_EQ(to_vector(wrong), Ints(5, 0));
}

SPACE_TEST(Team, ScratchIsSharedOrPrivateAtBothLevels) {
  constexpr int count = 45;
  for (const int level : {0, 1}) {
    const size_t bytes = Scratch<Space, char>::shmem_size(3) + Scratch<Space, double>::shmem_size(count);
    const auto policy = sp::TeamPolicy<Space>(40, odd_team<Space>)
                            .set_scratch_size(level, sp::PerTeam(bytes), sp::PerThread(2 * sizeof(int)));
    int right = 0;
    sp::parallel_reduce(
        policy,
        SPOROS_LAMBDA(const Member<Space>& team, int& matches) {
          const Scratch<Space, char> odd(team.team_scratch(level), 3);
          const Scratch<Space, double> shared(team.team_scratch(level), count);
          auto* first = static_cast<int*>(team.thread_scratch(level).get_shmem(sizeof(int)));
          auto* second = static_cast<int*>(team.thread_scratch(level).get_shmem(sizeof(int)));
          *first = team.team_rank();
          *second = -1;
          sp::parallel_for(sp::TeamThreadRange(team, count), [&](int i) { shared(i) = team.league_rank() + i; });
          sp::parallel_for(sp::TeamThreadRange(team, 3), [&](int i) { odd(i) = 'x'; });
          team.team_barrier();
          const bool intact =
              *first == team.team_rank() && reinterpret_cast<std::uintptr_t>(shared.data()) % sizeof(double) == 0;
          sp::parallel_for(sp::TeamThreadRange(team, count), [&](int i) {
            if (intact && shared(count - 1 - i) == team.league_rank() + count - 1 - i) ++matches;
          });
        },
        right);
    EXPECT_EQ(right, 40 * count) << "level " << level;
  }
}

template <class Team>
struct CountThreads {
  SPOROS_FUNCTION void operator()(const Team& /*team*/, int& count) const { ++count; }
};

template <class Team, class Where>
struct NumberThreads {
  sp::View<int*, Where> order;

  SPOROS_FUNCTION void operator()(const Team& team, int& before, bool is_final) const {
    if (is_final) order(team.league_rank() * team.team_size() + team.team_rank()) = before;
    ++before;
  }
};

SPACE_TEST(Team, ReductionsAndScansCountEachThreadOnce) {
  using Policy = sp::TeamPolicy<sp::LaunchBounds<128>, sp::StaticBatchSize<3>, Space>;
  const CountThreads<Member<Space>> count;
  const int size = Policy(1, sp::AUTO, 2).team_size_max(count, sp::ParallelReduceTag());
  EXPECT_EQ(size, sp::HostExecutionSpace<Space> ? 1 : 64);
  int threads = -1;
  sp::parallel_reduce(Policy(10, size, 2), count, threads);
  EXPECT_EQ(threads, 10 * size);
  sp::parallel_reduce(Policy(0, sp::AUTO), count, threads);
  EXPECT_EQ(threads, 0);

  const sp::View<int*, Memory<Space>> order("order", 10 * size);
  sp::parallel_scan(Policy(10, size, 2), NumberThreads<Member<Space>, Memory<Space>>{order});
  EXPECT_EQ(to_vector(order), iota(10 * size));
}

SPACE_TEST(Team, RefusesWhatItCannotRun) {
  using Policy = sp::TeamPolicy<Space, sp::LaunchBounds<128>, sp::StaticBatchSize<3>>;
  const auto refuses = [](const Policy& policy, const std::vector<std::string>& words) {
    int threads = 0;
    return throws<sp::LaunchError>([&] { sp::parallel_reduce(policy, CountThreads<Member<Space>>(), threads); }, words);
  };
  constexpr bool on_host = sp::HostExecutionSpace<Space>;
  EXPECT_TRUE(refuses(Policy(-1, sp::AUTO), {"-1"}));
  EXPECT_TRUE(refuses(Policy(1LL << 31, sp::AUTO), {"2147483648"}));
  EXPECT_TRUE(refuses(Policy(1, 0), {"0 threads"}));
  EXPECT_TRUE(refuses(Policy(1, 1, 3), {"is 3", "power of two"}));
  EXPECT_TRUE(refuses(Policy(1, 64, 4), {"64", "128"}));
  EXPECT_TRUE(refuses(Policy(1, sp::AUTO).block_dim(256), {"256", "128"}));
  EXPECT_TRUE(refuses(Policy(1, 1).set_scratch_size(0, sp::PerTeam(1 << 25)),
                      {"33554432", on_host ? "16777216" : "the device has"}));
  EXPECT_TRUE(refuses(Policy(1, 1).set_scratch_size(1, sp::PerTeam(1LL << 40)), {"1099511627776"}));
  EXPECT_TRUE(refuses(Policy(1, 1).set_scratch_size(1, sp::PerThread(SIZE_MAX)), {"18446744073709551615"}));
  EXPECT_TRUE(throws<sp::LaunchError>([] { Policy(1, 1).set_scratch_size(2, sp::PerTeam(8)); }, {"level is 2"}));
  if (on_host) {
    EXPECT_TRUE(refuses(Policy(1, 2), {"2 threads", "AUTO"}));
  }
}

TEST(HostTeam, CannotTakeMoreScratchThanItAskedFor) {
  const auto policy = sp::TeamPolicy<sp::Serial>(1, sp::AUTO).set_scratch_size(0, sp::PerTeam(16));
  const auto greedy = [](const Member<sp::Serial>& team) { team.team_shmem().get_shmem(17); };
  EXPECT_TRUE(throws<sp::Error>([&] { sp::parallel_for(policy, greedy); }, {"more scratch"}));
}

}  // namespace
}  // namespace test
