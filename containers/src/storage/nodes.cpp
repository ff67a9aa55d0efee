#include "nodes.hpp"

#include <sporos/core/dispatch/library_launch.hpp>

#include <algorithm>

namespace sporos::detail {
namespace {

// Node numbers have 32 bits, and the largest marks a busy link.
constexpr double most_nodes = UINT32_MAX - 1;
constexpr int fewest_bucket_bits = 10;
// A walk through a mask this long takes a few microseconds.
constexpr int64_t large_root_words = 1024;

// The children of a level that overlap the domain, counted from 0 in children.
Box<4> children_in(const Box<4>& domain, const LevelShape& level) {
  if (domain.empty()) return {{}, {0, 1, 1, 1}};
  return {floor_div(domain.lo, level.span), floor_div(domain.hi - Coord<4>::all(1), level.span) + Coord<4>::all(1)};
}

// Clears only the links that are set, since a root may have very many.
struct Unlink {
  uint64_t* masks;
  uint32_t* children;
  int64_t words;
  int64_t volume;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    if (masks[n] == 0) return;
    uint32_t* links = children + n / words * volume + n % words * 64;
    for (uint64_t left = masks[n]; left != 0; left &= left - 1) links[lowest_bit(left)] = 0;
    masks[n] = 0;
  }
};

struct UnlinkFromRoot {
  uint64_t* masks;
  uint32_t* children;
  const uint32_t* slots;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    if (slots[n + 1] == 0) return;
    const uint32_t slot = slots[n + 1] - 1;
    children[slot] = 0;
    clear_bits(masks + slot / 64, uint64_t{1} << slot % 64);
  }
};

struct DetachEntry {
  HashEntry* entries;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    for (uint32_t& link : entries[n + 1].below) link = 0;
  }
};

struct InsertEntry {
  HashTable table;

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const auto node = static_cast<uint32_t>(n + 1);
    if (!table.entries[node].is_used()) return;
    table.find_or_insert(table.entries[node].key(), [node] { return node; }, [] { return false; });
  }
};

}  // namespace

std::string to_string(const Coord<4>& c, int rank) {
  std::string text = "(";
  for (int axis = 0; axis < rank; ++axis) text += (axis > 0 ? ", " : "") + std::to_string(c[axis]);
  return text + ")";
}

std::string to_string(const Box<4>& box, int rank) {
  return "from " + to_string(box.lo, rank) + " to " + to_string(box.hi, rank);
}

Nodes::Nodes(AnySpace instance, std::string_view name, const TreeShape& tree, const Box<4>* domain,
             unsigned periodic_axes)
    : space(instance), label(name), shape(tree), status_(space, label + "::status") {
  fit_root(domain);
  arrays.periodic = periodic_axes;
  for (int axis = 0; axis < shape.rank; ++axis) {
    const int brick = shape.levels[shape.leaf()].extents[axis];
    const bool is_ragged = arrays.domain.lo[axis] % brick != 0 || arrays.domain.hi[axis] % brick != 0;
    if (arrays.is_periodic(axis) && is_ragged) arrays.ragged |= 1U << axis;
  }
  arrays.status = status_.room_for<GridStatus>(1);
  runtime(space).set_bytes(space, arrays.status, 0, sizeof(GridStatus));
  owners_[0] = &pools_.emplace_back(space, nullptr, 0, 1);
  per_owner_[0] = 1;
  for (int level = 0; level < shape.depth; ++level) add_level(level);
  settle({});
}

void Nodes::fit_root(const Box<4>* domain) {
  const auto fail = [&](const std::string& reason) { throw DomainError("grid '" + label + "': " + reason); };
  LevelShape& root = shape.levels[0];
  const bool is_fixed = shape.capacity[0] > 0;
  const Box<4> everywhere{Coord<4>::from([&](int axis) { return axis < shape.rank ? -coord_limit : 0; }),
                          Coord<4>::from([&](int axis) { return axis < shape.rank ? coord_limit : 1; })};
  if (domain == nullptr && !is_fixed && root.kind != LevelKind::hash)
    fail("a root written <> needs extents, or lo and hi");
  const Box<4> box = arrays.domain = domain != nullptr ? *domain : is_fixed ? Box<4>{{}, shape.capacity} : everywhere;

  const std::string described = "the domain " + to_string(box, shape.rank);
  for (int axis = 0; axis < shape.rank; ++axis) {
    if (box.lo[axis] > box.hi[axis]) fail(described + " has lo above hi");
    if (!everywhere.encloses(box)) fail(described + " reaches outside -2^30 to 2^30");
    if (is_fixed && int64_t{box.hi[axis]} - box.lo[axis] > shape.capacity[axis]) {
      fail(described + " is larger than the tree's " + to_string(shape.capacity, shape.rank) +
           "; write the root as <>");
    }
  }
  if (root.kind == LevelKind::hash) return;
  const Box<4> children = children_in(box, root);
  if (volume_of(children) > INT32_MAX) {
    throw CapacityError("grid '" + label + "': " + described +
                        " gives the root more than 2^31 children; use Hash<> or more levels");
  }
  arrays.root_first = children.lo;
  arrays.root_extents = root.extents = children.hi - children.lo;
}

void Nodes::add_level(int level) {
  const LevelShape& own = shape.levels[level];
  Pool& owner = *owners_[level];
  const auto role = own.kind == LevelKind::pointer ? Column::Role::self_clearing : Column::Role::plain;
  if (own.has_mask()) {
    arrays.masks[level] =
        columns_.emplace_back(owner, label + "::masks", per_owner_[level] * own.words(), sizeof(uint64_t), role)
            .as<uint64_t>();
  }
  if (own.kind == LevelKind::pointer) {
    arrays.children[level] =
        columns_.emplace_back(owner, label + "::links", per_owner_[level] * own.volume(), sizeof(uint32_t), role)
            .as<uint32_t>();
  }
  if (level == shape.leaf()) return;
  const bool starts_pool = own.allocates() || level == shape.block_level();
  owners_[level + 1] = starts_pool ? &add_pool(level) : &owner;
  per_owner_[level + 1] = starts_pool ? 1 : per_owner_[level] * own.volume();
  if (static_cast<double>(per_owner_[level + 1]) * static_cast<double>(owners_[level + 1]->highest() + 1) >
      most_nodes) {
    throw CapacityError("grid '" + label +
                        "' has more than 2^32 nodes on a level; use a larger leaf or a Pointer level");
  }
}

Pool& Nodes::add_pool(int level) {
  const LevelShape& own = shape.levels[level];
  if (!own.allocates()) return *(child_pools_[level] = &pools_.emplace_back(space, nullptr, own.volume(), 1));

  double deepest_nodes = 1;
  int last = level + 1;
  for (; last < shape.leaf() && !shape.levels[last].allocates(); ++last)
    deepest_nodes *= static_cast<double>(shape.levels[last].volume());
  const double max_nodes =
      std::min(volume_of(children_in(arrays.domain, own)), std::max(most_nodes / deepest_nodes - 1, 0.0));
  const double node_bytes =
      std::min(deepest_nodes * static_cast<double>(shape.levels[last].volume()) * sizeof(float), 1e18);
  // For each brick: its entry in a list, a flag, a total, and two copies of its mask. Buffers take an eighth more.
  const auto words = static_cast<size_t>(shape.levels[last].words());
  const auto brick_upkeep = static_cast<double>(sizeof(ListEntry) + (2 + 2 * words) * sizeof(uint64_t)) * 1.125;
  const double upkeep_bytes = last == shape.leaf() ? deepest_nodes * brick_upkeep : 0;
  Pool& pool = pools_.emplace_back(space, &arrays.status->supplies[level], static_cast<int64_t>(max_nodes),
                                   static_cast<size_t>(node_bytes), static_cast<size_t>(std::min(upkeep_bytes, 1e18)));
  orders_[level] = &columns_.emplace_back(pool, label + "::order", 1, sizeof(uint32_t));
  arrays.nodes[level] = {pool.supply(), orders_[level]->as<uint32_t>()};
  child_pools_[level] = &pool;

  if (level == 0 && own.kind == LevelKind::pointer && own.words() > large_root_words) {
    arrays.root_slots = columns_.emplace_back(pool, label + "::slots", 1, sizeof(uint32_t)).as<uint32_t>();
  }
  if (own.kind == LevelKind::hash) {
    buckets_.emplace(space, label + "::buckets",
                     sizeof(uint32_t) * std::max<size_t>(4 * static_cast<size_t>(max_nodes), 1 << fewest_bucket_bits));
    arrays.hash = {reinterpret_cast<uint32_t*>(buckets_->data()),
                   columns_.emplace_back(pool, label + "::keys", 1, sizeof(HashEntry)).as<HashEntry>(),
                   &arrays.status->bucket_bits};
    size_buckets();
    if (bucket_bits_ == 0)
      throw CapacityError("grid '" + label + "' has no memory for its hash table" + buckets_->obstacle());
  }
  return pool;
}

size_t Nodes::bytes() const {
  size_t total = status_.bytes() + (buckets_ ? buckets_->bytes() : 0);
  for (const Pool& pool : pools_) total += pool.bytes();
  return total;
}

void Nodes::settle(const GridStatus& status) {
  for (int level = 0; level < shape.leaf(); ++level) {
    if (child_pools_[level] != nullptr) child_pools_[level]->settle(status.supplies[level].taken);
  }
  if (buckets_ && child_pools_[0]->used() > int64_t{1} << bucket_bits_) rehash();
}

// Too few buckets only make lookups slower, so a failure to grow is no error.
void Nodes::size_buckets() {
  int bits = fewest_bucket_bits;
  while (int64_t{1} << bits < 2 * child_pools_[0]->used()) ++bits;
  if (buckets_->grow_to(sizeof(uint32_t) << bits)) bucket_bits_ = bits;
  fill_items(space, &arrays.status->bucket_bits, 1, &bucket_bits_, sizeof(bucket_bits_));
}

void Nodes::rehash() {
  if (!buckets_) return;
  size_buckets();
  runtime(space).set_bytes(space, buckets_->data(), 0, sizeof(uint32_t) << bucket_bits_);
  launch(parallel_for, "sporos::rehash::detach", space, child_pools_[0]->highest(), DetachEntry{arrays.hash.entries});
  launch(parallel_for, "sporos::rehash::insert", space, child_pools_[0]->highest(), InsertEntry{arrays.hash});
  runtime(space).wait(space);
}

void Nodes::clear(Fills& fills, bool cells_are_reset) {
  for (int level = 0; level < shape.leaf(); ++level) {
    const LevelShape& own = shape.levels[level];
    if (own.kind != LevelKind::pointer) continue;
    const int64_t links = node_bound(level) * own.volume();
    if (fills.is_cheap(static_cast<size_t>(links) * sizeof(uint32_t))) {
      fills.set(arrays.masks[level], 0, node_bound(level) * own.words());
      fills.set(arrays.children[level], 0, links);
    } else if (level == 0 && root_is_nearly_empty()) {
      launch(parallel_for, "sporos::clear", space, child_pools_[0]->highest(),
             UnlinkFromRoot{arrays.masks[0], arrays.children[0], arrays.root_slots});
    } else {
      launch(parallel_for, "sporos::clear", space, node_bound(level) * own.words(),
             Unlink{arrays.masks[level], arrays.children[level], own.words(), own.volume()});
    }
  }
  // The buckets stay as many: a grid that is cleared is usually filled again.
  if (buckets_) fills.set(arrays.hash.buckets, 0, int64_t{1} << bucket_bits_);
  for (Pool& pool : pools_) pool.reset(fills, cells_are_reset);
}

}  // namespace sporos::detail
