#include "curve.hpp"

#include <algorithm>
#include <bit>

namespace sporos::detail {

Curve::Curve(const TreeShape& tree, const Box<4>& domain)
    : axes_(tree.rank), block_(tree.levels[tree.block_level()].span), domain_(domain) {
  const Coord<4> last = floor_div(domain.hi - Coord<4>::all(1), block_) - floor_div(domain.lo, block_);
  for (int axis = 0; axis < axes_; ++axis) {
    bits_ = max(bits_, static_cast<int>(std::bit_width(static_cast<unsigned>(max(last[axis], 0)))));
  }
}

Curve::Key Curve::key(const Coord<4>& cell) const {
  const auto inside =
      Coord<4>::from([&](int axis) { return max(domain_.lo[axis], min(cell[axis], domain_.hi[axis] - 1)); });
  const Coord<4> place = floor_div(inside, block_) - first_block();
  Key bits = 0;
  for (int bit = bits_ - 1; bit >= 0; --bit) {
    unsigned digit = 0;
    for (int axis = 0; axis < axes_; ++axis) digit = digit << 1 | (static_cast<unsigned>(place[axis]) >> bit & 1);
    bits = bits << axes_ | digit;
  }
  return bits;
}

Coord<4> Curve::place_of(Key key) const {
  Coord<4> place;
  for (int bit = 0; bit < bits_; ++bit) {
    for (int axis = axes_ - 1; axis >= 0; --axis, key >>= 1) place[axis] |= static_cast<int>(key & 1) << bit;
  }
  return place;
}

Stretch Curve::stretch(int rank) const {
  const auto n = static_cast<size_t>(rank);
  if (n > cuts_.size()) return {};
  return {place_of(n == 0 ? 0 : cuts_[n - 1]), place_of(n == cuts_.size() ? 0 : cuts_[n]), n < cuts_.size()};
}

int Curve::owner(const Coord<4>& cell) const {
  return cuts_.empty() ? 0 : static_cast<int>(std::upper_bound(cuts_.begin(), cuts_.end(), key(cell)) - cuts_.begin());
}

Curve Curve::balanced(Communicator& ranks, const Step& step, const std::function<Bricks()>& list) const {
  const int64_t parts = ranks.size();
  Curve next = *this;
  std::vector<std::pair<Key, int64_t>> before;  // How many of this rank's cells come before each of its bricks.
  std::vector<int64_t> counts;
  int64_t total = 0;
  ranks.together(step, [&] {
    for (const Brick& brick : list()) before.emplace_back(key(brick.origin), brick.cells.count());
    before.emplace_back(~Key{0}, 0);
    std::sort(before.begin(), before.end());
    for (auto& [place, cells] : before) total += std::exchange(cells, total);
    counts.resize(static_cast<size_t>(parts - 1));
    next.cuts_.assign(counts.size(), 0);
  });
  if (parts == 1) return next;
  ranks.sum({&total, 1});

  // Each cut is the last key that has no more than its share before it. All are found at once, a bit at a time.
  for (int position = bits_ * axes_ - 1; position >= 0; --position) {
    const Key bit = Key{1} << position;
    for (size_t n = 0; n < counts.size(); ++n) {
      counts[n] = std::lower_bound(before.begin(), before.end(), std::pair(next.cuts_[n] | bit, int64_t{0}))->second;
    }
    ranks.sum(counts);
    for (size_t n = 0; n < counts.size(); ++n) {
      if (Key(counts[n]) * Key(parts) <= Key(total) * (n + 1)) next.cuts_[n] |= bit;
    }
  }
  return next;
}

}  // namespace sporos::detail
