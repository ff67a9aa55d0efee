// The Cuda mapping of groups, on a loop over masks that stands for a grid's blocks.
#include "launch.hpp"

#include <random>

namespace {

constexpr int bits = 128;

template <int Width>
struct MaskLoop : sp::detail::GroupShape {
  static constexpr int group_width = Width;
  static constexpr size_t scratch_bytes = bits / 8;

  const uint64_t* masks;
  int64_t count;

  template <class Group, class Visit>
  void unit(const Group& group, int64_t n, const Visit& visit) const {
    auto* mask = reinterpret_cast<uint64_t*>(group.scratch());
    group.for_each(bits / 64, [&](int w) { mask[w] = masks[n * (bits / 64) + w]; });
    group.barrier();
    group.template for_each_set<bits, 8>(
        mask, [&](int run, int lane) { visit(lane, static_cast<int>(n) * bits + run * 8 + lane); });
  }
};

template <int Width, int Batch>
void expect_set_bits_in_order(int threads) {
  std::mt19937_64 random(1);
  std::vector<uint64_t> words = {0, 0, ~uint64_t{0}, ~uint64_t{0}, 0, 1};
  while (words.size() < 200) words.push_back(random() & random());
  std::vector<int> expected;
  for (int bit = 0; bit < 200 * 64; ++bit) {
    if ((words[bit / 64] >> bit % 64 & 1) != 0) expected.push_back(bit);
  }

  const auto masks = test::to_view<sp::Cuda>(words);
  const sp::View<int*, sp::Cuda> found("found", expected.size());
  const auto list = [=](int bit, int& position, bool is_final) {
    if (is_final) found(position) = bit;
    ++position;
  };
  int total = 0;
  {
    sp::detail::Launch launch(sp::detail::Pattern::parallel_scan, "list", sp::Cuda(), {true, threads}, 0);
    sp::detail::Backend<sp::Cuda>::scan<sp::detail::Tuning<0, 0, Batch>>(
        launch, MaskLoop<Width>{{}, masks.data(), 100}, list,
        sp::detail::Reduction<sp::Cuda, sp::Sum<int>>{{{sp::Sum<int>(total)}}});
  }
  EXPECT_EQ(total, static_cast<int>(expected.size()));
  EXPECT_EQ(test::to_vector(found), expected) << "width " << Width << ", " << threads << " threads";
}

TEST(CudaBackend, GroupsVisitSetBitsInOrderAtAnyBlockSize) {
  for (const int threads : {1, 13, 32, 100, 256}) {
    expect_set_bits_in_order<1, 1>(threads);
    expect_set_bits_in_order<8, 3>(threads);
    expect_set_bits_in_order<64, 2>(threads);
  }
}

}  // namespace
