#include "pool.hpp"

#include <sporos/core/error.hpp>
#include <sporos/core/math/integers.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

namespace sporos::detail {
namespace {

std::vector<char> bytes_of(const void* item, size_t size) {
  std::vector<char> bytes(size);
  if (item != nullptr) std::memcpy(bytes.data(), item, size);
  return bytes;
}

// Each array starts on other cache lines than the last, so that the same cell of several views does not fall in one set
// of the cache.
size_t front_for(size_t item_bytes, size_t position) {
  const size_t alignment = std::max<size_t>(64, size_t{1} << std::countr_zero(item_bytes));
  return round_up(position % 16 * 5 * 64, alignment);
}

}  // namespace

Pool::Pool(AnySpace space, SupplyCounts* counts, int64_t max_nodes, size_t node_bytes, size_t upkeep_bytes)
    : space_(space),
      counts_(counts),
      max_nodes_(max_nodes),
      limit_(max_nodes),
      usual_node_bytes_(node_bytes),
      upkeep_bytes_(upkeep_bytes) {
  if (counts == nullptr) committed_ = used_ = highest_ = prepared_ = max_nodes;
}

size_t Pool::bytes() const {
  size_t total = 0;
  for (const Column* column : columns_) total += column->arena_.bytes();
  return total;
}

size_t Pool::bytes_per_node() const {
  size_t total = 0;
  for (const Column* column : columns_) total += column->node_bytes();
  return total;
}

std::string Pool::obstacle() const {
  for (const Column* column : columns_) {
    if (std::string text = column->arena_.obstacle(); !text.empty()) return text;
  }
  return "";
}

void Pool::write(int64_t* count, int64_t value) const {
  if (space_.on_host()) return store_release(count, value);
  runtime(space_).copy(space_, count, &value, sizeof(value));
  runtime(space_).wait(space_);  // The next kernel may be on another instance.
}

int64_t Pool::headroom(size_t more_bytes) const {
  const size_t node_bytes = std::max(usual_node_bytes_, bytes_per_node() / 4 + more_bytes / 4);
  return static_cast<int64_t>(std::clamp<size_t>((size_t{16} << 20) / node_bytes, 2, size_t{1} << 18));
}

void Pool::trim_headroom(size_t more_bytes) {
  const int64_t kept = std::max({reserved_, highest_, used_ + std::max(used_ / 2, headroom(more_bytes))});
  if (space_.grows_in_kernel() || counts_ == nullptr || kept >= committed_) return;
  committed_ = prepared_ = kept;
  write(&counts_->capacity, capacity());
  for (Column* column : columns_) column->arena_.shrink_to(column->bytes_for(committed_));
}

bool Pool::grow(int64_t nodes) {
  if (nodes <= committed_) return true;
  if (nodes > limit_ ||
      saturating_product(static_cast<size_t>(nodes), bytes_per_node()) > runtime(space_).total_memory())
    return false;
  for (Column* column : columns_) {
    if (column->arena_.grow_to(column->bytes_for(nodes), static_cast<size_t>(nodes) * upkeep_bytes_)) continue;
    for (Column* grown : columns_) grown->arena_.shrink_to(grown->bytes_for(committed_));
    return false;
  }
  committed_ = nodes;
  write(&counts_->capacity, capacity());
  return true;
}

void Pool::prepare(int64_t first, int64_t last) const {
  for (const Column* column : columns_) column->prepare(first, last);
}

void Pool::set_prepared(int64_t nodes) {
  prepared_ = nodes;
  if (space_.grows_in_kernel()) counts_->prepared = nodes;
}

bool Pool::grow_and_prepare(int64_t nodes) {
  if (nodes <= prepared_) return true;
  if (!grow(nodes)) return false;
  prepare(prepared_ + 1, nodes + 1);
  set_prepared(nodes);
  runtime(space_).wait(space_);  // The next kernel may be on another instance.
  return true;
}

bool Pool::reserve(int64_t nodes) {
  const std::lock_guard lock(mutex_);
  nodes = std::min(nodes, max_nodes_);
  if (nodes > limit_ || !grow_and_prepare(nodes)) return false;
  reserved_ = std::max(reserved_, nodes);
  return true;
}

bool Pool::grow_in_kernel(int64_t nodes) {
  std::unique_lock lock(mutex_);
  if (nodes <= capacity()) return true;
  if (exhausted_ || nodes > limit_) return false;
  // Doubling while the pool is small, and then steps that leave about 3 % spare.
  const auto small_pool = static_cast<int64_t>((size_t{1} << 20) / std::max<size_t>(bytes_per_node(), 1));
  const int64_t step = std::max(committed_ / 32, std::min(committed_, small_pool));
  const int64_t first = committed_;
  exhausted_ = !grow(std::clamp(committed_ + step, nodes, limit_)) && !grow(nodes);
  if (exhausted_) return false;
  const int64_t last = committed_;
  lock.unlock();
  prefault(first, last);
  return true;
}

// One call to the system costs far less than a fault for each page, or two where the page is read first.
void Pool::prefault(int64_t first, int64_t last) const {
  for (const Column* column : columns_) {
    runtime(space_).prefault(column->arena_.data() + column->bytes_for(first),
                             static_cast<size_t>(last - first) * column->node_bytes());
  }
}

void Pool::warm_ahead(int64_t place) {
  std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || place < counts_->warm_mark) return;
  // A step is a huge page. A small pool is not worth the spare memory.
  const auto step = static_cast<int64_t>(ceil_div(size_t{2} << 20, bytes_per_node()));
  if (place < 8 * step) return write(&counts_->warm_mark, 8 * step);
  const int64_t lead = std::max(step, place / 128);
  const int64_t first = std::max(warm_, place);
  const int64_t last = std::max(first, place + lead) + step;
  write(&counts_->warm_mark, last - lead);
  if (exhausted_ || !grow(last)) return;
  warm_ = last;
  lock.unlock();
  prefault(first, last);
}

bool Pool::grow_for_retry() {
  const std::lock_guard lock(mutex_);
  for (int64_t step = std::min(std::max(committed_, headroom()), limit_ - committed_); step > 0; step /= 2) {
    if (grow_and_prepare(committed_ + step)) return true;
  }
  return false;
}

void Pool::set_limit(int64_t nodes) {
  if (counts_ == nullptr) return;
  limit_ = std::min(nodes, max_nodes_);
  write(&counts_->capacity, capacity());
  settle(used_);
}

void Pool::settle(int64_t taken) {
  if (counts_ == nullptr) return;
  // A limit may have been set below what is in use already.
  used_ = std::min(taken, std::max(capacity(), used_));
  if (used_ != taken) write(&counts_->taken, used_);
  highest_ = std::max(highest_, used_);
  if (used_ > prepared_) set_prepared(used_);
  exhausted_ = false;
  if (!space_.grows_in_kernel() && committed_ < used_ + std::max(used_ / 4, headroom() / 2)) {
    const std::lock_guard lock(mutex_);
    grow_and_prepare(std::min(used_ + std::max(used_ / 2, headroom()), limit_));
  }
}

void Pool::reset(Fills& fills, bool cells_are_reset) {
  for (const Column* column : columns_) {
    if (column->role_ == Column::Role::plain || (column->role_ == Column::Role::cells && !cells_are_reset))
      fills.add(column->as<void>(), (highest_ + 1) * column->items_, column->empty_item(), column->item_bytes());
  }
  if (counts_ == nullptr) return;
  used_ = highest_ = 0;
  fills.set(&counts_->taken, 0);
}

void Pool::shrink_to_used() {
  committed_ = warm_ = used_;
  reserved_ = 0;
  set_prepared(used_);
  write(&counts_->warm_mark, 0);
  write(&counts_->capacity, capacity());
  for (Column* column : columns_) column->arena_.shrink_to(column->bytes_for(committed_));
  settle(used_);
}

Column::Column(Pool& pool, const std::string& label, int64_t items, size_t item_bytes, Role role,
               const void* empty_item)
    : pool_(pool),
      items_(items),
      role_(role),
      empty_item_(bytes_of(empty_item, item_bytes)),
      front_bytes_(role == Role::cells ? front_for(item_bytes, pool.columns_.size()) : 0),
      arena_(pool.space_, label, bytes_for(pool.max_nodes_)) {
  const std::lock_guard lock(pool.mutex_);
  if (!arena_.grow_to(bytes_for(pool.committed_))) {
    throw CapacityError("'" + label + "' needs " + std::to_string(bytes_for(pool.committed_)) +
                        " bytes, more than is available" + arena_.obstacle());
  }
  prepare(0, pool.committed_ + 1);
  runtime(pool.space_).wait(pool.space_);
  pool.columns_.push_back(this);
}

Column::~Column() {
  const std::lock_guard lock(pool_.mutex_);
  std::erase(pool_.columns_, this);
}

size_t Column::bytes_for(int64_t nodes) const {
  return std::min(saturating_product(static_cast<size_t>(nodes + 1), node_bytes()), SIZE_MAX - front_bytes_) +
         front_bytes_;
}

void Column::reset(int64_t first, int64_t last) const {
  fill_items(pool_.space_, as<char>() + static_cast<size_t>(first) * node_bytes(), (last - first) * items_,
             empty_item(), item_bytes());
}

void Column::prepare(int64_t first, int64_t last) const {
  if (std::any_of(empty_item_.begin(), empty_item_.end(), [](char byte) { return byte != 0; })) reset(first, last);
}

}  // namespace sporos::detail
