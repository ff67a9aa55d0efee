#include "common.hpp"

namespace test {
namespace {

SPACE_SUITE(View);

SPACE_TEST(View, StridesAndMirrorsAreAsInKokkos) {
  EXPECT_EQ((sp::View<int*, sp::LayoutLeft, Space>("left", 7).stride(1)), 7U);
  EXPECT_EQ((sp::View<int*, sp::LayoutRight, Space>("right", 7).stride(1)), 1U);
  const sp::View<int***, sp::LayoutLeft, Space> box("box", 5, 4, 3);
  EXPECT_EQ(box.stride(5), 60U);
  sp::parallel_for(sp::RangePolicy<Space>(0, 60), SPOROS_LAMBDA(int i) { box.data()[i] = i; });

  const auto two_rows = sp::subview(box, std::pair(1, 3), 0, sp::ALL);
  static_assert(std::is_same_v<typename decltype(two_rows)::array_layout, sp::LayoutLeft>);
  const auto mirror = sp::create_mirror(two_rows);
  sp::deep_copy(mirror, two_rows);
  EXPECT_EQ(in_memory(mirror), (Ints{1, 2, 21, 22, 41, 42}));

  const auto strided = sp::subview(box, 1, std::pair(0, 2), sp::ALL);
  const auto strided_mirror = sp::create_mirror(strided);
  sp::deep_copy(strided_mirror, strided);
  EXPECT_EQ(in_memory(strided_mirror), (Ints{1, 6, 21, 26, 41, 46}));
}

SPACE_TEST(View, StartsValueInitialised) {
  struct Rgb {
    char red = 1, green = 2, blue = 3;
  };
  const sp::View<double**, Space> zeros("zeros", 7, 5);
  EXPECT_TRUE(all_equal(zeros, 0.0));
  EXPECT_EQ(zeros.label(), "zeros");
  const auto colours = to_vector(sp::View<Rgb*, Space>(std::string("colours"), 3001));
  EXPECT_TRUE(
      std::all_of(colours.begin(), colours.end(), [](Rgb c) { return c.red == 1 && c.green == 2 && c.blue == 3; }));
}

SPACE_TEST(View, LayoutsPlaceTheElements) {
  const sp::View<int**, sp::LayoutRight, Space> right("right", 2, 3);
  const sp::View<int* [3], sp::LayoutLeft, Space> left("left", 2);
  const sp::View<int[2][3], Space, sp::LayoutRight> fixed("fixed");
  sp::parallel_for(
      sp::RangePolicy<Space>(0, 6),
      SPOROS_LAMBDA(int n) { right(n / 3, n % 3) = left(n / 3, n % 3) = fixed(n / 3, n % 3) = n; });
  EXPECT_EQ(in_memory(right), iota(6));
  EXPECT_EQ(in_memory(fixed), iota(6));
  EXPECT_EQ(in_memory(left), (Ints{0, 3, 1, 4, 2, 5}));
  using Default = std::conditional_t<sp::HostExecutionSpace<Space>, sp::LayoutRight, sp::LayoutLeft>;
  static_assert(std::is_same_v<typename sp::View<int**, Space>::array_layout, Default>);
}

SPACE_TEST(View, RankZeroIsOneValue) {
  const sp::View<int, Space> one("one");
  sp::deep_copy(one, 20);
  sp::parallel_for(sp::RangePolicy<Space>(0, 1), SPOROS_LAMBDA(int) { one() += 22; });
  EXPECT_EQ(value_of(one), 42);
  EXPECT_EQ(one.use_count(), 1) << "the kernel gave its references back";
}

SPACE_TEST(View, RefusesBadExtents) {
  using Matrix = sp::View<int**, Space>;
  using Triples = sp::View<int* [3], Space>;
  EXPECT_TRUE(throws<sp::DomainError>([] { Matrix("bad", 3, -2); }, {"bad", "-2"}));
  EXPECT_TRUE(throws<sp::CapacityError>([] { Matrix("huge", 1LL << 25, 1LL << 25); }, {"huge"}));
  EXPECT_TRUE(throws<sp::CapacityError>([] { Matrix("wraps", 1LL << 32, 1LL << 32); }, {"wraps"}));
  EXPECT_TRUE(throws<sp::Error>([] { Triples("four", 2, 4); }, {"fixed extents"}));
  EXPECT_TRUE(throws<sp::Error>([] { const Triples narrow = Matrix("wide", 2, 4); }, {"fixed extents"}));
  EXPECT_TRUE(throws<sp::Error>([] { Matrix(nullptr, -1, 2); }, {"negative"}));
  EXPECT_EQ(Matrix("empty", 1LL << 60, 0).size(), 0U);
}

SPACE_TEST(View, SubviewsWorkInKernels) {
  const sp::View<int**, sp::LayoutRight, Space> matrix("matrix", 3, 4);
  sp::parallel_for(
      sp::RangePolicy<Space>(0, 3), SPOROS_LAMBDA(int i) {
        const auto middle = sp::subview(matrix, i, std::make_pair(1, 3));
        for (int j = 0; j < middle.extent_int(0); ++j) middle[j] = 10 * i + j + 1;
        sp::subview(matrix, sp::ALL, 3)(i) = -1;
      });
  EXPECT_EQ(in_memory(matrix), (Ints{0, 1, 2, -1, 0, 11, 12, -1, 0, 21, 22, -1}));
}

template <class Data, class... Properties>
using Host = sp::View<Data, Properties..., sp::HostSpace>;

TEST(HostView, DescribesItsShape) {
  const Host<float** [4][5]> view("view", 2, 3);
  static_assert(view.rank() == 4 && decltype(view)::rank == 4);
  EXPECT_EQ((Ints{view.extent_int(0), view.extent_int(1), view.extent_int(2), view.extent_int(3), view.extent_int(4)}),
            (Ints{2, 3, 4, 5, 1}));
  EXPECT_EQ((std::vector{view.stride(0), view.stride(1), view.stride(2), view.stride(3)}),
            (std::vector<size_t>{60, 20, 5, 1}));
  EXPECT_TRUE(view.size() == 120 && view.span() == 120 && view.span_is_contiguous());
}

TEST(HostView, LivesAsLongAsAnyCopy) {
  Host<int*> kept;
  EXPECT_TRUE(!kept.is_allocated() && kept.size() == 0 && kept.use_count() == 0);
  {
    const Host<int**> owner("owner", 2, 3);
    owner(1, 2) = 7;
    kept = sp::subview(owner, 1, sp::ALL());
    EXPECT_EQ(owner.use_count(), 2);
  }
  const auto& same = kept;
  kept = same;
  EXPECT_TRUE(kept.use_count() == 1 && kept.label() == "owner" && kept(2) == 7);
  kept = {};
  EXPECT_FALSE(kept.is_allocated());
}

TEST(HostView, ConvertsToConstButNotBack) {
  using Writable = Host<int* [2]>;
  const Writable view("view", 3);
  const Writable::const_type readable = view;
  const sp::View<const int**, sp::Serial, sp::MemoryTraits<sp::RandomAccess>> dynamic = view;
  view(2, 1) = 5;
  EXPECT_TRUE(readable(2, 1) == 5 && dynamic(2, 1) == 5);
  EXPECT_TRUE(readable == view && view != Writable("other", 3));
  static_assert(std::is_same_v<decltype(readable(0, 0)), const int&>);
  static_assert(!std::is_convertible_v<Writable::const_type, Writable>);
  static_assert(!std::is_convertible_v<Writable, Host<int**, sp::LayoutLeft>>);
}

TEST(HostView, WrapsTheCallersMemory) {
  int values[6] = {};
  const sp::View<int**, sp::HostSpace, sp::MemoryTraits<sp::Unmanaged>> view(values, 2, 3);
  view(1, 0) = 9;
  EXPECT_TRUE(values[3] == 9 && view.use_count() == 0 && view.label().empty());
  char text[] = "abc";
  EXPECT_EQ(Host<char*>(text, 3)(1), 'b');
  EXPECT_EQ(Host<const char*>(static_cast<const char*>(text), 3)(2), 'c');
  EXPECT_EQ(Host<char*>("label", 3).label(), "label");
  EXPECT_FALSE(Host<int*>(nullptr, 0).is_allocated());
}

TEST(Subview, KeepsTheLayoutWhereKokkosDoes) {
  const Host<int***> right("right", 4, 5, 6);
  const Host<int***, sp::LayoutLeft> left("left", 4, 5, 6);
  const Host<int**> rows = sp::subview(right, 2, std::pair(1, 3), sp::ALL);
  const Host<int**, sp::LayoutLeft> columns = sp::subview(left, sp::ALL, std::pair(1, 3), 2);
  const Host<int**> with_gaps = sp::subview(right, std::pair(1, 4), 2, std::pair(2, 4));
  EXPECT_TRUE(&with_gaps(2, 1) == &right(3, 2, 3) && !with_gaps.span_is_contiguous());
  const auto strided = sp::subview(right, std::pair(1, 4), std::pair(2, 4), 2);
  static_assert(std::is_same_v<decltype(strided)::array_layout, sp::LayoutStride>);
  EXPECT_TRUE(&rows(1, 4) == &right(2, 2, 4) && &columns(3, 1) == &left(3, 2, 2));
  EXPECT_TRUE(&strided(2, 1) == &right(3, 3, 2) && !strided.span_is_contiguous());
  EXPECT_TRUE(&sp::subview(strided, 1, 0)() == &right(2, 2, 2));
  EXPECT_TRUE(throws<sp::Error>([&] { const Host<int**> packed = strided; }, {"strided"}));
}

TEST(Subview, StaysInsideItsView) {
  const Host<int*> view("view", 4);
  EXPECT_EQ(sp::subview(view, std::pair(4, 4)).size(), 0U);
  EXPECT_TRUE(throws<sp::Error>([&] { sp::subview(view, 4); }, {"outside"}));
  for (const auto& range : {std::pair(-1, 2), std::pair(3, 2), std::pair(0, 5)}) {
    EXPECT_TRUE(throws<sp::Error>([&] { sp::subview(view, range); }, {"outside"}));
  }
}

#ifdef SPOROS_ENABLE_DEBUG_CHECKS
TEST(DebugChecks, CatchAnIndexOutOfBounds) {
  const Host<int**> view("view", 2, 3);
  EXPECT_TRUE(throws<sp::Error>([&] { view(0, 3) = 1; }, {"out of bounds"}));
  EXPECT_TRUE(throws<sp::Error>([&] { view(-1, 0) = 1; }, {"out of bounds"}));
  EXPECT_TRUE(throws<sp::Error>(
      [&] { sp::parallel_for(sp::RangePolicy<sp::Serial>(0, 3), [=](int i) { view(i, 0) = 1; }); }, {"out of bounds"}));
}
#endif

#ifdef SPOROS_ENABLE_CUDA
SPACE_TEST(View, HostCodeCannotReadDeviceMemory) {
  const sp::View<int*, Space> view("view", 1);
  EXPECT_TRUE(throws<sp::Error>([&] { view(0) = 1; }, {"create_mirror_view_and_copy"}));
}
#endif

}  // namespace
}  // namespace test
