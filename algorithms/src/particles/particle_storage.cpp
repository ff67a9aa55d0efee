#include <sporos/algorithms/particles/particle_storage.hpp>

#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/memory/sort.hpp>

#include "pool_kernels.hpp"

#include <algorithm>
#include <bit>
#include <sstream>

namespace sporos::detail {
namespace {

// Less memory than this is not worth giving back.
constexpr size_t small_bytes = size_t{1} << 20;

int lane_bits(const ParticleLayout& layout) { return std::countr_zero(static_cast<unsigned>(layout.chunk_items)); }

// The buffer of a pair that the table in use is not in.
Buffer& other_than(Buffer (&pair)[2], const void* in_use) {
  return pair[in_use != nullptr && pair[0].as<void>() == in_use ? 1 : 0];
}

}  // namespace

ParticleStorage::ParticleStorage(const Shared<GridStorage>& grid, std::string_view label, double cell_size,
                                 double largest, const ParticleLayout& layout)
    : grid_(grid),
      label_(label),
      cell_size_(cell_size),
      layout_(layout),
      pool_(storage_of(grid).space(), label_, SIZE_MAX),
      free_chunks_(grid->space(), label_ + "::free_chunks", size_t{UINT32_MAX} * sizeof(uint32_t)),
      arrivals_(grid->space(), label_ + "::arrivals", SIZE_MAX),
      homes_{{grid->space(), label_ + "::homes"}, {grid->space(), label_ + "::homes"}},
      chunks_{{grid->space(), label_ + "::chunks"}, {grid->space(), label_ + "::chunks"}},
      bins_(grid->space(), label_ + "::bins"),
      leaving_(grid->space(), label_ + "::leaving"),
      arrival_bricks_(grid->space(), label_ + "::arrival_bricks"),
      sort_space_(grid->space(), label_ + "::sort"),
      places_(grid->space(), label_ + "::places"),
      patches_(grid->space(), label_),
      moved_(grid->space(), label_ + "::moved") {
  if (is_negative(cell_size) || !is_within(cell_size, largest) || is_within(cell_size, 1 / largest)) {
    std::ostringstream message;
    message << "particles '" << label_ << "' need a positive cell size in the range of their positions, not "
            << cell_size;
    throw Error(message.str());
  }
}

void ParticleStorage::grow(Arena& arena, int64_t count, size_t item_bytes) const {
  const size_t bytes = saturating_product(static_cast<size_t>(count), item_bytes);
  if (bytes <= arena.bytes() || arena.grow_to(max(bytes, arena.bytes() + arena.bytes() / 16)) || arena.grow_to(bytes))
    return;
  throw CapacityError("particles '" + label_ + "' need " + std::to_string(bytes) + " bytes, more than the " +
                      (grid_->space().on_host() ? "host" : "device") + " has available" + arena.obstacle());
}

template <class F>
void ParticleStorage::with_pool(const F& f) const {
  const auto with = [&]<class Word>(Word /*type*/) {
    f(WordPool<Word>{reinterpret_cast<Word*>(pool_.data()), reinterpret_cast<Word*>(arrivals_.data()),
                     static_cast<int64_t>(layout_.particle_bytes / sizeof(Word)), lane_bits(layout_)});
  };
  layout_.word_bytes == sizeof(uint32_t) ? with(uint32_t{}) : with(uint64_t{});
}

void* ParticleStorage::room_for_arrivals(int64_t count) {
  grow(arrivals_, arrival_count_ + min(count, INT64_MAX / 2), layout_.particle_bytes);
  return arrivals_.data() + static_cast<size_t>(arrival_count_) * layout_.particle_bytes;
}

void ParticleStorage::add_arrivals(int64_t count) {
  arrival_count_ += count;
  is_settled_ = is_settled_ && count == 0;
}

void ParticleStorage::evict(bool keeps_them) {
  const AnySpace space = grid_->space();
  const Departures departures{leaving_.as<uint32_t>(), places_.room_for<int64_t>(table_.chunk_count + 1)};
  int64_t count = 0;
  launch(parallel_scan, "sporos::particles::count", space, table_.chunk_count, departures, count);
  if (count == 0) return;
  auto* holes = sort_space_.room_for<int64_t>(count);
  auto* kept = other_than(homes_, table_.homes).room_for<Home>(table_.home_count);
  if (keeps_them) room_for_arrivals(count);
  ShrinkHomes::Counts totals{};
  launch(parallel_scan, "sporos::particles::shrink_homes", space, table_.home_count,
         ShrinkHomes{table_, departures, lane_bits(layout_), kept,
                     reinterpret_cast<uint32_t*>(free_chunks_.data()) + free_count_},
         totals);

  // Only the last of these changes the pool, and nothing can fail after it.
  with_pool([&]<class Word>(WordPool<Word> pool) {
    if (!keeps_them) pool.arrivals = nullptr;
    launch(parallel_for, "sporos::particles::take_out", space, table_.chunk_count,
           TakeOut<Word>{pool, table_.chunks, departures, holes});
    launch(parallel_for, "sporos::particles::fill_holes", space, count,
           FillHoles<Word>{pool, table_, departures, holes});
  });
  table_.homes = kept;
  table_.home_count = totals.homes;
  free_count_ += totals.freed;
  housed_ -= count;
  arrival_count_ = keeps_them ? count : 0;
  is_settled_ = false;
}

void ParticleStorage::shrink() {
  if (4 * table_.chunk_count >= pool_chunks_ || pool_.bytes() <= small_bytes) return;
  launch(parallel_for, "sporos::particles::all_leave", grid_->space(), table_.chunk_count,
         AllLeave{table_.chunks, leaving()});
  evict(true);
  pool_chunks_ = free_count_ = 0;
  pool_.shrink_to(0);
}

// The sort is stable, so it takes the last axes first.
SortArrays ParticleStorage::sort_homes_and_arrivals() {
  const AnySpace space = grid_->space();
  const Items items{table_.homes, table_.home_count, arrival_bricks_.as<Coord<4>>()};
  const int64_t count = table_.home_count + arrival_count_;
  SortArrays arrays = sort_arrays(sort_space_, count);
  if (count == 0) return arrays;
  Box<4> range;
  launch(parallel_reduce, "sporos::particles::key_range", space, count, EncloseItems{{}, items}, range);
  for (int axis = 3; axis >= 0;) {
    WriteKeys keys{items, arrays, axis == 3, range.lo, {}};
    int bits = 0;
    for (; axis >= 0; --axis) {
      const int own = std::bit_width(static_cast<uint32_t>(int64_t{range.hi[axis]} - 1 - range.lo[axis]));
      if (bits + own > 32) break;
      if (own > 0) keys.weights[axis] = uint32_t{1} << bits;
      bits += own;
    }
    launch(parallel_for, "sporos::particles::keys", space, count, keys);
    runtime(space).sort(space, arrays, count, bits);
  }
  return arrays;
}

void ParticleStorage::settle() {
  const AnySpace space = grid_->space();
  const Items items{table_.homes, table_.home_count, arrival_bricks_.as<Coord<4>>()};
  const int64_t count = table_.home_count + arrival_count_;
  const SortArrays sorted = sort_homes_and_arrivals();
  auto* first_items = places_.room_for<int64_t>(count + 1);
  int64_t home_count = 0;
  launch(parallel_scan, "sporos::particles::find_homes", space, count,
         FindHomes{items, sorted.values, count, first_items, sorted.spare_keys}, home_count);

  auto* homes = other_than(homes_, table_.homes).room_for<Home>(home_count);
  auto* chunks = other_than(chunks_, table_.chunks).room_for<ChunkEntry>(home_count + size() / layout_.chunk_items);
  auto* bins = bins_.room_for<Bin>(home_count + size() / layout_.bin_items);
  WriteHomes::Counts totals{};
  launch(parallel_scan, "sporos::particles::write_homes", space, home_count,
         WriteHomes{items, sorted.values, first_items, table_.chunks, reinterpret_cast<uint32_t*>(free_chunks_.data()),
                    free_count_, pool_chunks_, layout_, homes, chunks, bins},
         totals);
  const int64_t pool_chunks = max(pool_chunks_, totals.chunks);
  grow(free_chunks_, pool_chunks, sizeof(uint32_t));
  grow(pool_, pool_chunks, layout_.particle_bytes * static_cast<size_t>(layout_.chunk_items));

  const ParticleTable table{pool_.data(), chunks, homes, bins, totals.chunks, home_count, totals.bins};
  with_pool([&]<class Word>(const WordPool<Word>& pool) {
    launch(parallel_for, "sporos::particles::put_in", space, count,
           PutIn<Word>{pool, table, items, sorted.values, first_items, sorted.spare_keys});
  });
  table_ = table;
  pool_chunks_ = pool_chunks;
  free_count_ = pool_chunks - totals.chunks;
  const int64_t arrived = std::exchange(arrival_count_, 0);
  housed_ += arrived;
  unordered_ += arrived;
  is_settled_ = true;

  // Seldom will so many arrive again.
  if (2 * arrived > housed_ && arrivals_.bytes() > small_bytes) {
    runtime(space).wait(space);
    arrivals_.shrink_to(0);
    for (Buffer* buffer : {&arrival_bricks_, &sort_space_, &places_}) buffer->allocate(0);
  }
}

bool ParticleStorage::end_watch(bool has_waited) {
  if (!is_watching_) return false;
  if (!has_waited) wait(grid_->space());
  is_watching_ = false;
  if (!moved_.is_raised()) return false;
  surveyed = {};
  moved_.lower();
  return true;
}

bool ParticleStorage::needs_ordering() {
  if (16 * unordered_ <= housed_) return false;
  unordered_ = 0;
  return true;
}

void ParticleStorage::throw_lost(std::string_view kernel, int64_t particle, std::span<const double> position,
                                 bool needs_nodes) const {
  std::ostringstream message;
  message << "kernel '" << kernel << "': particle " << particle << " of '" << label_ << "', at ";
  for (size_t axis = 0; axis < position.size(); ++axis) message << (axis == 0 ? "(" : ", ") << position[axis];
  if (std::ranges::any_of(position, [](double x) { return is_nan(x); })) {
    message << "), has a position that is NaN";
  } else {
    message << "), " << (needs_nodes ? "has nodes" : "is") << " outside the domain of grid '" << grid_->label() << "', "
            << to_string(grid_->arrays().domain, static_cast<int>(position.size())) << " in cells of " << cell_size_;
  }
  throw DomainError(message.str());
}

size_t ParticleStorage::bytes() const {
  size_t total = pool_.bytes() + free_chunks_.bytes() + arrivals_.bytes() + patches_.bytes();
  for (const Buffer* buffer : {&homes_[0], &homes_[1], &chunks_[0], &chunks_[1], &bins_, &leaving_, &arrival_bricks_,
                               &sort_space_, &places_}) {
    total += buffer->bytes();
  }
  return total;
}

}  // namespace sporos::detail
