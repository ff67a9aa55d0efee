// A Cuda build on a machine with no GPU, or no driver.
#include <support/spaces.hpp>

namespace {

template <class Space>
int sum_of_indices() {
  const sp::View<int*, Space> indices("indices", 100);
  const sp::RangePolicy<Space> all(0, 100);
  sp::parallel_for(all, SPOROS_LAMBDA(int i) { indices(i) = i; });
  const sp::View<int*, Space> copy("copy", 100);
  sp::deep_copy(copy, indices);
  int sum = 0;
  sp::parallel_reduce(all, SPOROS_LAMBDA(int i, int& s) { s += copy(i); }, sum);
  return sum;
}

struct Nothing {
  SPOROS_FUNCTION void operator()(int /*i*/) const {}
};

void launch_on_cuda() { sp::parallel_for(sp::RangePolicy<sp::Cuda>(0, 1), Nothing()); }

class NoDevice : public testing::Test {
  void SetUp() override {
    if (sp::Cuda::is_available()) GTEST_SKIP() << "set CUDA_VISIBLE_DEVICES=-1 to hide this machine's GPU";
  }
};

TEST_F(NoDevice, HostSpacesRun) {
  EXPECT_EQ(sum_of_indices<sp::Serial>(), 4950);
  EXPECT_EQ(sum_of_indices<sp::DefaultHostExecutionSpace>(), 4950);
  EXPECT_NO_THROW(sp::fence());
}

TEST_F(NoDevice, CudaThrowsAndTheHostCarriesOn) {
  const std::vector<std::string> words = {"NVIDIA GPU", "host spaces still work"};
  EXPECT_TRUE(test::throws<sp::Error>([] { sp::View<int*, sp::Cuda>("view", 1); }, words));
  EXPECT_TRUE(test::throws<sp::Error>(launch_on_cuda, words));
  EXPECT_TRUE(test::throws<sp::Error>([] { sp::Cuda().fence(); }, words));
  EXPECT_TRUE(test::throws<sp::Error>([] { sp::Cuda().concurrency(); }, words));
  EXPECT_NO_THROW(sp::fence());
  EXPECT_EQ(sum_of_indices<sp::Serial>(), 4950);
}

}  // namespace
