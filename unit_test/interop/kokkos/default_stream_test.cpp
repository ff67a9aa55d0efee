// The default Cuda instance follows the application's stream while there is one. Kokkos cannot run on the stand-in,
// so an imitation takes its place.
#include <sporos/core/dispatch/application.hpp>

#include "support/grids.hpp"

namespace test {
namespace {

struct Imitation final : sp::detail::Application {
  using Pattern = sp::detail::Pattern;
  using Label = const std::string&;

  CUstream_st* default_stream() const override { return stream; }
  bool borrow_handles(bool /*borrow*/) const override { return false; }
  bool is_listening() const override { return false; }
  uint64_t begin_kernel(Pattern /*pattern*/, Label /*label*/, uint32_t /*device*/) const override { return 0; }
  void end_kernel(Pattern /*pattern*/, uint64_t /*id*/) const override {}
  void allocated(const char* /*space*/, Label /*label*/, const void* /*data*/, uint64_t /*bytes*/) const override {}
  void deallocated(const char* /*space*/, Label /*label*/, const void* /*data*/, uint64_t /*bytes*/) const override {}
  void push_region(Label /*label*/) const override {}
  void pop_region() const override {}

  cudaStream_t stream = nullptr;
};

TEST(DefaultStream, FollowsTheApplicationAndOutlivesIt) {
  static Imitation application;
  sp::detail::application = &application;
  const GridOf<sp::Cuda, P<>, B<8>> grid("line", {64});
  const sp::View<int, sp::Cuda> mark("mark");
  activate(grid, {{1}});
  sp::fence();

  ASSERT_EQ(cudaStreamCreateWithFlags(&application.stream, cudaStreamNonBlocking), cudaSuccess);
  EXPECT_EQ(grid.space().cuda_stream(), application.stream);
  activate(grid, {{20}});
  sp::parallel_for(range(grid, 1), SPOROS_LAMBDA(int) { mark() = 7; });
  int seen = 0;
  cudaMemcpyAsync(&seen, mark.data(), sizeof(seen), cudaMemcpyDefault, application.stream);
  cudaStreamSynchronize(application.stream);
  EXPECT_EQ(seen, 7) << "the kernel is ahead of the copy in the application's stream";

  sp::fence();
  ASSERT_EQ(cudaStreamDestroy(std::exchange(application.stream, nullptr)), cudaSuccess);
  activate(grid, {{40}});
  EXPECT_EQ(grid.active_count(), 3);
}

}  // namespace
}  // namespace test
