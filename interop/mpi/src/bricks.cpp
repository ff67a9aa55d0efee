#include "bricks.hpp"

#include <algorithm>
#include <bit>

namespace sporos::detail {

Mask Mask::operator&(const Mask& other) const {
  Mask both;
  std::ranges::transform(words, other.words, both.words.begin(), std::bit_and());
  return both;
}

Mask& Mask::operator|=(const Mask& other) {
  std::ranges::transform(words, other.words, words.begin(), std::bit_or());
  return *this;
}

Mask Mask::without(const Mask& other) const {
  Mask rest;
  std::ranges::transform(words, other.words, rest.words.begin(), [](uint64_t a, uint64_t b) { return a & ~b; });
  return rest;
}

int Mask::count() const {
  int cells = 0;
  for (const uint64_t word : words) cells += std::popcount(word);
  return cells;
}

BricksByOrigin by_origin(const Bricks& bricks) {
  BricksByOrigin all;
  for (const Brick& brick : bricks) all[brick.origin] = brick;
  return all;
}

Bricks parts_of(const BricksByOrigin& bricks, const Bricks& requests) {
  Bricks parts;
  for (const Brick& request : requests) {
    const auto found = bricks.find(request.origin);
    if (found == bricks.end()) continue;
    const Brick part{request.origin, found->second.cells & request.cells, found->second.node};
    if (part.cells.any()) parts.push_back(part);
  }
  return parts;
}

void copy_now(AnySpace space, void* to, const void* from, size_t bytes) {
  if (bytes > 0) runtime(space).copy(space, to, from, bytes);
  runtime(space).wait(space);
}

Bricks list_bricks(GridStorage& grid, const LevelShape& leaf) {
  const Snapshot& snapshot = grid.snapshot();
  const auto masks = download(grid.space(), snapshot.bricks.masks, snapshot.bricks.count * leaf.words());
  uint32_t position = 0;
  Bricks bricks;
  bricks.reserve(static_cast<size_t>(snapshot.bricks.count));
  for (const ListEntry& entry : download(grid.space(), snapshot.bricks.entries, snapshot.bricks.count)) {
    Brick brick{entry.origin, {}, entry.node, position++};
    std::copy_n(masks.begin() + brick.position * leaf.words(), leaf.words(), brick.cells.words.begin());
    if (brick.cells.any()) bricks.push_back(brick);
  }
  return bricks;
}

void remove_cells(GridStorage& grid, const TreeShape& tree, const std::function<Mask(const Brick&)>& choose) {
  const LevelShape& leaf = tree.levels[tree.leaf()];
  const Bricks bricks = list_bricks(grid, leaf);
  const Selection selection = grid.select(tree.leaf());
  std::vector<uint64_t> words(static_cast<size_t>(selection.nodes * leaf.words()));
  for (const Brick& brick : bricks) {
    std::copy_n(choose(brick).words.begin(), leaf.words(), words.begin() + brick.node * leaf.words());
  }
  copy_now(grid.space(), selection.words, words.data(), words.size() * sizeof(uint64_t));
  grid.remove(selection);
}

BricksByRank trade(Communicator& ranks, const Step& step, const std::function<void(BricksByRank&)>& address) {
  BricksByRank outgoing;
  std::vector<int64_t> counts;
  ranks.together(step, [&] {
    outgoing.resize(static_cast<size_t>(ranks.size()));
    address(outgoing);
    for (const Bricks& bricks : outgoing) counts.push_back(std::ssize(bricks));
  });
  ranks.all_to_all(counts);

  BricksByRank incoming;
  ranks.together(step, [&] {
    for (const int64_t count : counts) incoming.emplace_back(count);
  });
  for (size_t rank = 0; rank < counts.size(); ++rank) {
    ranks.receive(static_cast<int>(rank), incoming[rank].data(), incoming[rank].size() * sizeof(Brick));
    ranks.send(static_cast<int>(rank), outgoing[rank].data(), outgoing[rank].size() * sizeof(Brick));
  }
  ranks.wait();
  return incoming;
}

UploadedBricks::UploadedBricks(AnySpace space, const LevelShape& leaf)
    : space_(space),
      words_(leaf.words()),
      entries_(space, "sporos::mpi::bricks"),
      masks_(space, "sporos::mpi::masks") {}

void UploadedBricks::assign(const Bricks& bricks) {
  std::vector<ListEntry> entries;
  std::vector<uint64_t> masks;
  snapshot_ = {};
  cell_count_ = 0;
  for (const Brick& brick : bricks) {
    entries.push_back({brick.origin, brick.node, 0});
    masks.insert(masks.end(), brick.cells.words.begin(), brick.cells.words.begin() + words_);
    cell_count_ += brick.cells.count();
  }
  snapshot_.bricks = {{upload(space_, entries_, entries), std::ssize(entries)}, upload(space_, masks_, masks)};
}

}  // namespace sporos::detail
