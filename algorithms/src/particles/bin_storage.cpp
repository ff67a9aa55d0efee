#include <sporos/algorithms/particles/bin_storage.hpp>

#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/memory/sort.hpp>

#include <algorithm>
#include <bit>

namespace sporos::detail {
namespace {

// Where each brick's particles start among the sorted ones.
struct FindItems {
  const uint32_t* keys;
  int64_t particles;
  int64_t* first_items;

  SPOROS_FUNCTION void operator()(int64_t brick) const {
    int64_t low = 0;
    for (int64_t left = particles; left > 0; left /= 2) low += keys[low + (left - 1) / 2] < brick ? (left + 1) / 2 : 0;
    first_items[brick] = low;
  }
};

struct WriteBins {
  const ListEntry* bricks;
  const int64_t* first_items;
  Bin* bins;
  int bin_size;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    const int64_t* own = first_items + bricks[n].node;
    const int64_t count = ceil_div(own[1] - own[0], bin_size);
    for (int64_t k = 0; is_final && k < count; ++k) {
      const int64_t first = own[0] + k * bin_size;
      bins[position + k] = {bricks[n].origin, first, static_cast<int>(min<int64_t>(bin_size, own[1] - first))};
    }
    position += count;
  }
};

// Gives the particles new indices in the order of the bins, and notes the old ones.
struct Renumber {
  const Bin* bins;
  uint64_t* items;
  uint64_t* old_indices;

  SPOROS_FUNCTION void operator()(int64_t n, int64_t& position, bool is_final) const {
    for (int k = 0; is_final && k < bins[n].size; ++k) {
      uint64_t& item = items[bins[n].first_item + k];
      old_indices[position + k] = static_cast<uint64_t>(BinItem::particle(item));
      item = BinItem::make(position + k, BinItem::cell(item));
    }
    position += bins[n].size;
  }
};

// Copies each particle's part of an array to the workspace from its old index, or back to its new one.
template <class Word>
struct MoveRows {
  Word* data;
  int rank;
  int64_t extents[StridedArray::max_rank];
  int64_t strides[StridedArray::max_rank];
  int64_t row_items;
  int64_t item_words;
  Word* packed;
  const uint64_t* old_indices;  // Null on the way back.

  SPOROS_FUNCTION void operator()(int64_t particle) const {
    const int64_t row = old_indices != nullptr ? static_cast<int64_t>(old_indices[particle]) : particle;
    for (int64_t n = 0; n < row_items; ++n) {
      int64_t offset = row * strides[0];
      int64_t left = n;
      for (int axis = rank - 1; axis > 0; left /= extents[axis--]) offset += left % extents[axis] * strides[axis];
      Word* own = data + offset * item_words;
      Word* copy = packed + (particle * row_items + n) * item_words;
      Word* to = old_indices != nullptr ? copy : own;
      const Word* from = old_indices != nullptr ? own : copy;
      for (int64_t w = 0; w < item_words; ++w) __builtin_memcpy(to + w, from + w, sizeof(Word));
    }
  }
};

int64_t row_items(const StridedArray& array) {
  int64_t items = 1;
  for (int axis = 1; axis < array.rank; ++axis) items *= array.extents[axis];
  return items;
}

template <class Word>
void move_rows(AnySpace space, const StridedArray& array, int64_t particles, char* packed,
               const uint64_t* old_indices) {
  MoveRows<Word> move{static_cast<Word*>(array.data),
                      array.rank,
                      {},
                      {},
                      row_items(array),
                      static_cast<int64_t>(array.item_bytes / sizeof(Word)),
                      reinterpret_cast<Word*>(packed),
                      old_indices};
  std::copy_n(array.extents, array.rank, move.extents);
  std::copy_n(array.strides, array.rank, move.strides);
  launch(parallel_for, "sporos::bins::gather_rows", space, particles, move);
  if (array.strides[0] == 1 && move.row_items == 1) {
    return runtime(space).copy(space, array.data, packed, static_cast<size_t>(particles) * array.item_bytes);
  }
  move.old_indices = nullptr;
  launch(parallel_for, "sporos::bins::store_rows", space, particles, move);
}

}  // namespace

BinStorage::BinStorage(const Shared<GridStorage>& grid, std::string_view label)
    : grid_(grid),
      label_(label),
      sort_space_(storage_of(grid).space(), label_ + "::items"),
      bins_(grid->space(), label_ + "::bins"),
      patches_(grid->space(), label_) {}

SortArrays BinStorage::start(int64_t particles) {
  require_outside_kernel("Bins::assign");
  check_range(label_, 0, particles, 0, low_bits(64 - BinItem::cell_bits));
  stamp_ = {};
  particles_ = 0;
  sorted_ = sort_arrays(sort_space_, particles);
  particles_ = particles;
  return sorted_;
}

const BinTable& BinStorage::make_bins(int bin_size) {
  const AnySpace space = grid_->space();
  const List bricks = grid_->snapshot().bricks;
  const int64_t bound = grid_->brick_bound();
  runtime(space).sort(space, sorted_, particles_, static_cast<int>(std::bit_width(static_cast<uint64_t>(bound - 1))));

  auto* first_items = reinterpret_cast<int64_t*>(patches_.workspace(static_cast<size_t>(bound + 1) * sizeof(int64_t)));
  auto* bins = bins_.room_for<Bin>(min(bricks.count, particles_) + particles_ / bin_size);
  table_ = {sorted_.values, bins, 0};
  launch(parallel_for, "sporos::bins::find", space, bound + 1, FindItems{sorted_.keys, particles_, first_items});
  launch(parallel_scan, "sporos::bins::write", space, bricks.count,
         WriteBins{bricks.entries, first_items, bins, bin_size}, table_.bin_count);
  return table_;
}

void BinStorage::finish(HeldViews read) {
  read_ = std::move(read);
  renumberings_.forget();
  stamp_ = grid_->version().stamp;
}

void BinStorage::require_same_numbers(std::string_view kernel, const HeldViews& used) const {
  if (const auto other = renumberings_.culprit(used, particles_)) {
    throw_launch_error(kernel,
                       "bins '" + label_ + "' need assign(): bins '" + *other + "' have renumbered their particles");
  }
}

void BinStorage::require_assigned(std::string_view kernel) const {
  if (stamp_ == grid_->version().stamp) return;
  throw_launch_error(kernel, "bins '" + label_ + "' need assign(): " +
                                 (stamp_ == Stamp{} ? "none was called, or the last one failed"
                                                    : "grid '" + grid_->label() + "' has lost or moved cells since"));
}

void BinStorage::reorder(std::span<const StridedArray> arrays) {
  require_outside_kernel("Bins::reorder");
  const AnySpace space = grid_->space();
  const BinTable& current = table("Bins::reorder");
  int64_t row_bytes = 0;
  for (const StridedArray& array : arrays) {
    if (array.extents[0] < particles_) {
      throw DomainError("bins '" + label_ + "' hold " + std::to_string(particles_) + " particles, but '" + array.label +
                        "' has only " + std::to_string(array.extents[0]));
    }
    if (array.data != nullptr && std::ranges::count(arrays, array.data, &StridedArray::data) > 1) {
      throw Error("bins '" + label_ + "' were asked to reorder '" + array.label + "' twice");
    }
    row_bytes = max(row_bytes, row_items(array) * static_cast<int64_t>(array.item_bytes));
  }
  char* packed = patches_.workspace(static_cast<size_t>(particles_ * row_bytes));
  renumberings_.announce(label_, arrays, particles_);

  launch(parallel_scan, "sporos::bins::renumber", space, current.bin_count,
         Renumber{current.bins, sorted_.values, sorted_.spare_values});
  for (const StridedArray& array : arrays) {
    with_word_for(array.item_bytes, array.data, packed, [&]<class Word>(Word /*type*/) {
      move_rows<Word>(space, array, particles_, packed, sorted_.spare_values);
    });
  }
}

size_t BinStorage::bytes() const { return sort_space_.bytes() + bins_.bytes() + patches_.bytes(); }

}  // namespace sporos::detail
