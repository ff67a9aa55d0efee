// Kokkos comes first here, with a using-directive.
#include <Kokkos_Core.hpp>
#ifndef __CUDACC__  // There it makes the calls in the toolkit's own headers ambiguous.
using namespace Kokkos;
#endif

#include "suite.hpp"

namespace test {
namespace {

using namespace Kokkos;

KOKKOS_SUITE(KokkosViews);

template <class A, class B>
bool same_elements(const A& a, const B& b, int rank) {
  bool same = a.data() == b.data();
  for (int axis = 0; axis < rank; ++axis)
    same = same && a.extent(axis) == b.extent(axis) && a.stride(axis) == b.stride(axis);
  return same;
}

template <class Layout, class Space>
void expect_round_trip() {
  const View<int** [3], Layout, Space> theirs("theirs", 4, 5);
  const sp::View<int** [3], Layout, Space> ours = sp::as_sporos(theirs);
  const View<const int** [3], Layout, Space> again = as_kokkos(ours);
  EXPECT_TRUE(same_elements(ours, theirs, 3) && same_elements(again, theirs, 3));
  EXPECT_EQ(ours.label(), "theirs");

  const View<int**, LayoutStride, Space> column = subview(theirs, ALL, 2, ALL);
  EXPECT_TRUE(same_elements(sp::as_sporos(column), column, 2));
  EXPECT_TRUE(same_elements(as_kokkos(sp::subview(ours, sp::ALL, 2, sp::ALL)), column, 2));
}

SPACE_TEST(KokkosViews, ConvertInEveryLayoutWithoutACopy) {
  expect_round_trip<LayoutLeft, Space>();
  expect_round_trip<LayoutRight, Space>();

  const sp::View<double, Space> scalar("scalar");
  deep_copy(as_kokkos(scalar), 2.5);
  double value = 0;
  deep_copy(value, sp::as_sporos(as_kokkos(scalar)));
  EXPECT_EQ(value, 2.5);

  EXPECT_EQ(as_kokkos(sp::View<int**, Space>()).size(), 0U);
  EXPECT_FALSE(sp::as_sporos(View<int**, Space>()).is_allocated());
}

// Kokkos keeps LayoutRight for the interior of a matrix, whose rows then have gaps between them.
SPACE_TEST(KokkosViews, KeepTheGapsBetweenRows) {
  const View<int**, LayoutRight, Space> whole("whole", 4, 6);
  const View<int**, LayoutRight, Space> interior = subview(whole, std::pair(1, 3), std::pair(1, 5));
  deep_copy(sp::as_sporos(interior), 1);
  const auto seen = on_host(whole);
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 6; ++j) EXPECT_EQ(seen(i, j), i >= 1 && i < 3 && j >= 1 && j < 5 ? 1 : 0);
  }

  const sp::View<const int**, LayoutRight, Space> read_only = sp::as_sporos(interior);
  EXPECT_TRUE(same_elements(read_only, interior, 2));
  EXPECT_TRUE(same_elements(as_kokkos(read_only), interior, 2));
  EXPECT_TRUE(same_elements(as_kokkos(sp::View<const int**, LayoutStride, Space>(read_only)), interior, 2));

  const View<int** [3], LayoutRight, Space> vectors("vectors", 4, 5);
  EXPECT_TRUE(throws<sp::Error>([&] { sp::as_sporos(subview(vectors, ALL, 2, ALL)); }, {"vectors", "LayoutStride"}));
}

SPACE_TEST(KokkosViews, NeverDangle) {
  View<int*, Space> theirs("theirs", 1000);
  deep_copy(theirs, 4);
  const auto ours = sp::as_sporos(theirs);
  EXPECT_EQ(theirs.use_count(), 2);
  EXPECT_EQ(as_kokkos(sp::as_sporos(theirs)).data(), theirs.data());
  theirs = {};
  EXPECT_EQ(to_vector(ours), std::vector<int>(1000, 4));

  EXPECT_TRUE(throws<sp::Error>([] { as_kokkos(sp::View<int*, Space>("brief", 3)); }, {"brief", "temporary"}));
}

}  // namespace
}  // namespace test
