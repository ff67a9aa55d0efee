// Particles as a set: nothing that is done to it loses, repeats or misplaces one.
#include "support/grids.hpp"

#include <cmath>
#include <cstring>
#include <map>

namespace test {

SPACE_SUITE(ParticleSets);

using Vec2 = sp::Vec<float, 2>;

// Its position is not first, its members differ in size, and it has no default constructor.
struct Tracer {
  SPOROS_FUNCTION Tracer(int number, const Vec2& position) : id(number), x(position), age(number) {}

  int id;
  Vec2 x;
  bool is_marked = false;
  double age;
};

template <class Space>
using PlaneGrid = GridOf<Space, sp::Hash<>, B<4, 8>>;
template <class Space>
using Tracers = sp::Particles<Tracer, PlaneGrid<Space>>;

template <class Space>
static void add_tracers(const Tracers<Space>& tracers, int first_id, const std::vector<Vec2>& positions) {
  const auto x = to_view<Space>(positions);
  tracers.append(std::ssize(positions), SPOROS_LAMBDA(int i) { return Tracer(first_id + i, x(i)); });
}

template <class Space>
std::vector<Tracer> packed(const Tracers<Space>& tracers) {
  std::vector<Tracer> all(static_cast<size_t>(tracers.size()), Tracer(-1, {}));
  sp::deep_copy(sp::View<Tracer*, sp::HostSpace>(all.data(), all.size()), sp::pack(tracers));
  return all;
}

// Each particle gives its id to its nodes, which keep the greatest.
template <class Space>
static void deposit_ids(const Tracers<Space>& tracers, const sp::SparseView<int, PlaneGrid<Space>>& ids) {
  sp::to_grid<sp::Linear>("ids", tracers, sp::maximum(ids), SPOROS_LAMBDA(const Tracer& t) { return t.id; });
}

// Moves one in `period` of them.
template <class Space>
static void push(const Tracers<Space>& tracers, int period, Vec2 step) {
  sp::parallel_for(
      "push", sp::ParticlePolicy(tracers), SPOROS_LAMBDA(Tracer & t) {
        t.is_marked = t.id % period == 0;
        if (t.is_marked) t.x += step;
      });
}

template <class Space>
static int64_t remove_between(const Tracers<Space>& tracers, int period, int first, int last) {
  return tracers.remove_if(
      SPOROS_LAMBDA(const Tracer& t) { return t.id % period == 0 && t.id >= first && t.id < last; });
}

SPACE_TEST(ParticleSets, FollowAModelThroughRandomChanges) {
  std::mt19937 random(1);
  const auto pick = [&](int low, int high) { return std::uniform_int_distribution(low, high)(random); };
  const PlaneGrid<Space> grid("grid");
  const sp::SparseView<int, PlaneGrid<Space>> ids("ids", grid, -1);
  const Tracers<Space> tracers("tracers", grid, 0.5);
  std::map<int, Vec2> model;
  int next_id = 0;

  for (int round = 0; round < (is_stand_in ? 40 : 150); ++round) {
    const int change = pick(0, 5);
    const int period = pick(1, 4) == 1 ? 1 : pick(2, 40);
    if (change <= 1) {
      const int spread = 1 << pick(0, 7);
      const int far = pick(0, 9) == 0 ? 500000 : 0;  // Their bricks need more than one key.
      std::vector<Vec2> positions(static_cast<size_t>(pick(0, 300)));
      for (Vec2& x : positions) x = Vec2{pick(-spread, spread) + far, pick(-spread, spread) - 8 * far} * 0.25f;
      add_tracers<Space>(tracers, next_id, positions);
      for (const Vec2& x : positions) model[next_id++] = x;
    } else if (change == 2) {
      const int first = pick(0, next_id);
      const int last = pick(first, next_id + 100);
      const auto gone = std::erase_if(
          model, [&](const auto& own) { return own.first % period == 0 && own.first >= first && own.first < last; });
      EXPECT_EQ(remove_between<Space>(tracers, period, first, last), static_cast<int64_t>(gone));
    } else {
      const Vec2 step = Vec2{pick(-9, 9), pick(-9, 9)} * 0.25f;
      push<Space>(tracers, period, step);
      for (auto& [id, x] : model) x += id % period == 0 ? step : Vec2{};
    }
    ASSERT_EQ(tracers.size(), std::ssize(model));
    if (pick(0, 2) == 0) continue;

    grid.clear();
    deposit_ids<Space>(tracers, ids);
    std::map<sp::Coord<2>, int> greatest;
    for (const auto& [id, x] : model) {
      for (const auto& offset : offsets_of<sp::Window<0, 1>, 2>()) greatest[sp::floor_coord(2 * x) + offset] = id;
    }
    Coords<PlaneGrid<Space>> nodes;
    std::vector<int> expected;
    for (const auto& [node, id] : greatest) nodes.push_back(node), expected.push_back(id);
    ASSERT_EQ(read(ids, nodes), expected) << "round " << round;
    ASSERT_EQ(grid.active_count(), std::ssize(nodes));

    std::map<int, Vec2> found;
    for (const Tracer& t : packed<Space>(tracers)) found[t.age == t.id ? t.id : -1] = t.x;
    ASSERT_TRUE(found == model) << "round " << round;
  }
}

SPACE_TEST(ParticleSets, RunEveryPatternInTheOrderOfPack) {
  std::mt19937 random(2);
  std::vector<Vec2> positions;
  for (const auto& c : random_cells<2>(random, {{-9, -9}, {9, 9}}, 700)) positions.emplace_back(c[0], c[1]);
  const Tracers<Space> tracers("tracers", PlaneGrid<Space>("grid"), 1);
  add_tracers<Space>(tracers, 0, positions);
  using Tuned = sp::ParticlePolicy<Tracers<Space>, sp::LaunchBounds<128>, sp::StaticBatchSize<2>, sp::IndexType<int>>;

  int64_t sum = 0;
  int highest = 0;
  sp::parallel_reduce(
      "sum", Tuned(tracers).block_dim(50),
      SPOROS_LAMBDA(const Tracer& t, int64_t& total, int& most) {
        total += t.id;
        most = sp::max(most, t.id);
      },
      sum, sp::Max<int>(highest));
  EXPECT_EQ(sum, 699 * 700 / 2);
  EXPECT_EQ(highest, 699);

  int count = 0;
  sp::parallel_scan(
      "number", sp::ParticlePolicy(tracers),
      SPOROS_LAMBDA(Tracer & t, int& before, bool is_final) {
        if (is_final) t.age = before;
        ++before;
      },
      count);
  EXPECT_EQ(count, 700);
  const std::vector<Tracer> all = packed<Space>(tracers);
  for (size_t p = 0; p < all.size(); ++p) ASSERT_EQ(all[p].age, static_cast<double>(p));

  const sp::ParticlePolicy<Tracers<Space>, sp::IndexType<std::int8_t>> too_narrow(tracers);
  const auto nothing = SPOROS_LAMBDA(const Tracer&){};
  EXPECT_TRUE(throws<sp::LaunchError>([&] { sp::parallel_for("narrow", too_narrow, nothing); }, {"narrow", "700"}));
}

SPACE_TEST(ParticleSets, ShowALostParticleAndKeepThemAll) {
  using Grid = PlaneGrid<Space>;
  const Grid grid("tank", {0, 0}, {16, 16});
  const sp::SparseView<int, Grid> ids("ids", grid);
  const sp::SparseView<float, Grid> heat("heat", grid, 1);
  const Tracers<Space> tracers("tracers", grid, 0.25);
  const auto warm = SPOROS_LAMBDA(Tracer & t, float u) { t.age += u; };
  const auto deposit = [&] { deposit_ids<Space>(tracers, ids); };
  const auto collect = [&] { sp::from_grid<sp::Linear>("warm", tracers, heat, warm); };
  const auto place_last = [&](const Vec2& x) {
    remove_between<Space>(tracers, 1, 100, 101);
    add_tracers<Space>(tracers, 100, {x});
  };
  add_tracers<Space>(tracers, 0, std::vector<Vec2>(100, {1, 1}));

  for (const float x : {NAN, -NAN}) {
    place_last({1, x});
    EXPECT_TRUE(throws<sp::DomainError>(deposit, {"'ids'", "particle 100 of 'tracers'", "(1, ", "NaN"}));
    EXPECT_TRUE(throws<sp::DomainError>(collect, {"'warm'", "particle 100", "NaN"}));
  }
  for (const float x : {INFINITY, -3e38f, 1e9f, 4.0f, -0.13f}) {
    place_last({x, 2.5f});
    EXPECT_TRUE(throws<sp::DomainError>(deposit, {"'tank'", ", 2.5)", "outside", "0.25"})) << x;
    EXPECT_TRUE(throws<sp::DomainError>(collect, {"'tank'", ", 2.5)", "outside"})) << x;
  }
  EXPECT_EQ(grid.active_count(), 0);
  for (const Tracer& t : packed<Space>(tracers)) EXPECT_EQ(t.age, t.id);
  EXPECT_EQ(tracers.size(), 101);

  // These are inside, but one of their nodes is not. It can be read, and not written.
  for (const float x : {-0.125f, 3.75f, 3.99f}) {
    place_last({x, 2.5f});
    collect();
    EXPECT_TRUE(throws<sp::DomainError>(deposit, {"has nodes outside"})) << x;
  }
  for (const float x : {0.0f, 3.7499f}) {
    place_last({x, 2.5f});
    deposit();
  }
  EXPECT_EQ(read(ids, {{0, 10}, {15, 11}, {4, 4}}), (std::vector{100, 100, 99}));

  const sp::SparseView<int, Grid> foreign("foreign", Grid("other"));
  EXPECT_TRUE(throws<sp::Error>([&] { deposit_ids<Space>(tracers, foreign); }, {"'foreign'"}));
  for (const double size : {0.0, -1.0, 1e-40, 1e40, double{NAN}})
    EXPECT_TRUE(throws<sp::Error>([&] { Tracers<Space>("odd", grid, size); }, {"'odd'", "cell size"})) << size;
  EXPECT_TRUE(throws<sp::Error>([] { Tracers<Space>().size(); }, {"assigned"}));
}

// An aggregate is moved member by member. The alignas puts those after it where they are not expected.
struct Medley {
  bool flag;
  Vec2 x;
  struct {
    char letters[3];
    double weight;
  } inner;
  short small;
  alignas(16) char late;
  int64_t id;
};

SPACE_TEST(ParticleSets, KeepEveryMemberOfAnAggregate) {
  const sp::Particles<Medley, PlaneGrid<Space>> medleys("medleys", PlaneGrid<Space>("grid"), 1);
  medleys.append(
      40,
      SPOROS_LAMBDA(int i) { return Medley{false, {i / 32, 0}, {{'a', 'b', 'c'}, i / 3.0}, -7, 'z', ~int64_t{i}}; });
  sp::parallel_for(
      sp::ParticlePolicy(medleys), SPOROS_LAMBDA(Medley & m) {
        m.flag = m.id % 2 == 0;
        m.inner.letters[1] = m.late;
        m.inner.weight *= 2;
      });
  const std::vector<Medley> all = to_vector(sp::pack(medleys));
  ASSERT_EQ(all.size(), 40U);
  for (int i = 0; i < 40; ++i) {
    const Medley& m = all[static_cast<size_t>(i)];
    EXPECT_EQ(std::tuple(m.flag, m.x[0], std::string(m.inner.letters, 3), m.inner.weight, m.small, m.late, m.id),
              std::tuple(i % 2 == 1, i < 32 ? 0.0f : 1.0f, "azc", i / 3.0 * 2, -7, 'z', ~i));
  }
}

SPACE_TEST(ParticleSets, TakeMemoryInProportion) {
  const int count = is_stand_in ? 60000 : 400000;
  const PlaneGrid<Space> grid("grid");
  const sp::SparseView<int, PlaneGrid<Space>> ids("ids", grid);
  const Tracers<Space> tracers("crowd", grid, 1);
  add_tracers<Space>(tracers, 0, std::vector<Vec2>(static_cast<size_t>(count), {3.25f, 3.25f}));
  push<Space>(tracers, 3, {0.5f, 0});
  deposit_ids<Space>(tracers, ids);
  EXPECT_EQ(read(ids, {{3, 3}, {4, 4}, {5, 3}}), (std::vector{count - 1, count - 1, 0}));
  EXPECT_EQ(remove_between<Space>(tracers, 1, 10, count), count - 10);
  deposit_ids<Space>(tracers, ids);
  EXPECT_EQ(packed<Space>(tracers).size(), 10U);
  if constexpr (sp::HostExecutionSpace<Space>) {  // A device's memory comes in pages of 2 MiB.
    EXPECT_LT(tracers.memory_bytes(), static_cast<size_t>(count) * sizeof(Tracer) / 10);
  }
}

TEST(ParticlesOnHost, SurviveAFunctionThatThrowsOrMovesThem) {
  using Space = sp::DefaultHostExecutionSpace;
  const PlaneGrid<Space> grid("grid");
  const sp::SparseView<int, PlaneGrid<Space>> ids("ids", grid);
  const Tracers<Space> tracers("tracers", grid, 1);
  add_tracers<Space>(tracers, 0, std::vector<Vec2>(50, {1, 1}));
  deposit_ids<Space>(tracers, ids);
  const auto fail_at = [](int id) { return id == 20 ? throw std::range_error("enough") : id; };

  EXPECT_THROW(tracers.append(30, [=](int i) { return Tracer(fail_at(i), {}); }), std::range_error);
  EXPECT_THROW(tracers.remove_if([=](const Tracer& t) { return fail_at(t.id) >= 0; }), std::range_error);
  const auto leap = [=](Tracer& t) { return t.x[0] = 100, fail_at(t.id); };
  EXPECT_THROW(sp::to_grid<sp::Linear>("leap", tracers, sp::maximum(ids), leap), std::range_error);
  EXPECT_EQ(tracers.size(), 50);
  grid.clear();
  deposit_ids<Space>(tracers, ids);
  EXPECT_EQ(read(ids, {{100, 1}, {1, 1}}), (std::vector{19, 49}));

  // The nodes are those of where a particle was, and the next transfer finds it where it is.
  grid.clear();
  sp::to_grid<sp::Linear>("leap", tracers, sp::maximum(ids), [](Tracer& t) { return t.x[0] += 50, t.id; });
  deposit_ids<Space>(tracers, ids);
  EXPECT_EQ(read(ids, {{1, 1}, {51, 1}, {150, 1}}), (std::vector{49, 49, 19}));
}

}  // namespace test
