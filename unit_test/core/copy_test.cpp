#include "common.hpp"

#include <array>

namespace test {
namespace {

SPACE_SUITE(Copy);

// Its elements count up in memory order.
template <class Layout, class Where>
sp::View<int**, Layout, Where> counting(int rows, int columns) {
  const sp::View<int**, Layout, Where> matrix("counting", rows, columns);
  const Ints values = iota(rows * columns);
  sp::deep_copy(matrix, sp::View<const int**, Layout, sp::HostSpace>(values.data(), rows, columns));
  return matrix;
}

SPACE_TEST(Copy, FillsWithAValue) {
  const sp::View<float*, Space> view("view", 70'001);
  sp::deep_copy(view, 1.5);
  EXPECT_TRUE(all_equal(view, 1.5F));
  sp::deep_copy(Space(), view, 0);
  EXPECT_TRUE(all_equal(view, 0.F));

  const auto matrix = counting<sp::LayoutRight, Space>(2, 3);
  sp::deep_copy(sp::subview(matrix, sp::ALL, 1), -1);
  EXPECT_EQ(in_memory(matrix), (Ints{0, -1, 2, 3, -1, 5}));
}

SPACE_TEST(Copy, TransposesAcrossLayoutsAndSpaces) {
  constexpr int rows = 3;
  constexpr int columns = 1100;
  Ints expected;
  for (int n = 0; n < rows * columns; ++n) expected.push_back(n % rows * columns + n / rows);
  const sp::View<int**, sp::LayoutLeft, Space> from_host("from_host", rows, columns),
      from_space("from_space", rows, columns);
  const sp::View<int**, sp::LayoutLeft, sp::HostSpace> on_host("on_host", rows, columns);
  sp::deep_copy(from_host, counting<sp::LayoutRight, sp::HostSpace>(rows, columns));
  sp::deep_copy(from_space, counting<sp::LayoutRight, Space>(rows, columns));
  sp::deep_copy(on_host, counting<sp::LayoutRight, Space>(rows, columns));
  EXPECT_EQ(in_memory(from_host), expected);
  EXPECT_EQ(in_memory(from_space), expected);
  EXPECT_EQ(in_memory(on_host), expected);
}

// The sizes leave every remainder of a square of 4, in a first tile and in a later one.
template <class T, class Space>
void expect_transposes() {
  for (const int rows : {4, 7, 130, 133}) {
    for (const int columns : {4, 6, 131, 517}) {
      std::vector<T> by_rows, by_columns;
      for (int n = 0; n < rows * columns; ++n) {
        by_rows.push_back(static_cast<T>(n));
        const int transposed = n % rows * columns + n / rows;
        by_columns.push_back(static_cast<T>(transposed));
      }
      const auto source = to_view<Space>(by_rows);
      const sp::View<T**, sp::LayoutLeft, Space> target("target", rows, columns);
      sp::deep_copy(target, sp::View<T**, sp::LayoutRight, Space>(source.data(), rows, columns));
      EXPECT_TRUE(in_memory(target) == by_columns) << rows << " x " << columns << " of " << sizeof(T) << " bytes";
    }
  }
}

SPACE_TEST(Copy, TransposesSquaresOfEachWord) {
  expect_transposes<std::uint8_t, Space>();
  expect_transposes<float, Space>();
  expect_transposes<double, Space>();
}

SPACE_TEST(Copy, TransposesSeveralTilesOfWideElements) {
  using Item = std::array<int, 3>;
  for (const auto [a, b, c] : {Item{70, 2, 90}, Item{3, 1, 1500}, Item{1500, 1, 3}}) {
    std::vector<Item> by_rows, by_columns;
    for (int n = 0; n < a * b * c; ++n) {
      by_rows.push_back({n / c / b, n / c % b, n % c});
      by_columns.push_back({n % a, n / a % b, n / a / b});
    }
    const auto source = to_view<Space>(by_rows);
    const sp::View<Item***, sp::LayoutLeft, Space> target("target", a, b, c);
    sp::deep_copy(target, sp::View<Item***, sp::LayoutRight, Space>(source.data(), a, b, c));
    EXPECT_TRUE(in_memory(target) == by_columns) << a << " x " << b << " x " << c;
  }
}

SPACE_TEST(Copy, LeavesTheGapsOfAStridedView) {
  const auto matrix = counting<sp::LayoutRight, Space>(3, 3);
  const auto host = counting<sp::LayoutRight, sp::HostSpace>(3, 2);
  sp::deep_copy(sp::subview(host, sp::ALL, 0), sp::subview(matrix, sp::ALL, 2));
  EXPECT_EQ(in_memory(host), (Ints{2, 1, 5, 3, 8, 5}));
  sp::deep_copy(Space(), sp::subview(matrix, sp::ALL, 0), sp::subview(host, sp::ALL, 1));
  EXPECT_EQ(in_memory(matrix), (Ints{1, 1, 2, 3, 4, 5, 5, 7, 8}));
}

SPACE_TEST(Copy, MovesElementsOfOddSize) {
  using Rgb = std::array<char, 3>;
  const sp::View<Rgb**, sp::LayoutRight, Space> pixels("pixels", 2, 2);
  sp::deep_copy(sp::subview(pixels, sp::ALL, 1), to_view<Space>(std::vector<Rgb>{{1, 2, 3}, {4, 5, 6}}));
  EXPECT_TRUE(in_memory(pixels) == (std::vector<Rgb>{{}, {1, 2, 3}, {}, {4, 5, 6}}));
}

SPACE_TEST(Copy, ReadsAnOverlappingSourceFirst) {
  constexpr int count = 5000;
  const auto view = to_view<Space>(iota(count));
  const auto front = sp::subview(view, std::pair(0, count - 1));
  const auto back = sp::subview(view, std::pair(1, count));
  sp::deep_copy(back, front);
  EXPECT_EQ(to_vector(back), iota(count - 1));
  sp::deep_copy(front, back);
  sp::deep_copy(front, front);
  EXPECT_EQ(to_vector(front), iota(count - 1));

  const auto square = counting<sp::LayoutRight, Space>(2, 2);
  sp::deep_copy(square, sp::View<int**, sp::LayoutLeft, Space>(square.data(), 2, 2));
  EXPECT_EQ(in_memory(square), (Ints{0, 2, 1, 3}));
}

SPACE_TEST(Copy, RefusesOtherExtents) {
  const sp::View<int**, Space> wide("wide", 2, 3), tall("tall", 3, 2);
  EXPECT_TRUE(throws<sp::DomainError>([&] { sp::deep_copy(wide, tall); }, {"'wide' (2 x 3)", "'tall' (3 x 2)"}));
  EXPECT_TRUE(throws<sp::Error>([] { value_of(sp::View<int, Space>()); }, {"no storage"}));
  EXPECT_TRUE(to_vector(sp::View<int*, Space>()).empty());
}

SPACE_TEST(Copy, MirrorsAllocateOnlyWhenTheyMust) {
  using Matrix = sp::View<int**, Space>;
  constexpr bool on_host = sp::HostExecutionSpace<Space>;
  const Matrix matrix("matrix", 2, 3);
  const typename Matrix::HostMirror mirror = sp::create_mirror_view(matrix);
  EXPECT_EQ(mirror.data() == matrix.data(), on_host);
  EXPECT_TRUE(sp::create_mirror(matrix).data() != matrix.data());
  mirror(1, 2) = 8;
  sp::deep_copy(matrix, mirror);

  const typename Matrix::const_type readable = matrix;
  const auto copy = sp::create_mirror_view_and_copy(sp::HostSpace(), readable);
  EXPECT_TRUE(copy(1, 2) == 8 && (copy.data() == matrix.data()) == on_host);
  EXPECT_TRUE(sp::create_mirror_view(readable).data() != matrix.data());
  EXPECT_EQ(sp::create_mirror_view_and_copy(sp::HostSpace(), sp::subview(matrix, 1, sp::ALL))(2), 8);
  EXPECT_EQ(in_memory(sp::create_mirror_view_and_copy(Space(), mirror)), in_memory(matrix));
}

template <class Space>
void expect_in_order(const Space& space) {
  const Ints input = iota(1000);
  Ints output(1000);
  int sum = 0;
  const sp::View<int*, Space> view("view", 1000);
  const sp::View<int, Space> total("total");
  sp::deep_copy(space, view, sp::View<const int*, sp::HostSpace>(input.data(), 1000));
  sp::parallel_reduce(
      sp::RangePolicy(space, 0, 1000), SPOROS_LAMBDA(int i, int& partial) { partial += ++view(i); }, total);
  sp::deep_copy(space, sp::View<int*, sp::HostSpace>(output.data(), 1000), view);
  sp::deep_copy(space, sum, total);
  space.fence("copies");
  EXPECT_EQ(output, iota(1000, 1));
  EXPECT_EQ(sum, 500'500);
}

SPACE_TEST(Copy, AnInstanceIsAnInOrderQueue) { expect_in_order(Space()); }

#ifdef SPOROS_ENABLE_CUDA
SPACE_TEST(Copy, ABorrowedStreamIsUsedAndLeftAlive) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_TRUE(Space(stream).cuda_stream() == stream && Space(stream) != Space());
  expect_in_order(Space(stream));

  const sp::View<int*, Space> view("view", 100);
  sp::deep_copy(Space(stream), view, 3);
  EXPECT_TRUE(all_equal(view, 3)) << "a copy with no instance waits for every stream";
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}
#endif

}  // namespace
}  // namespace test
