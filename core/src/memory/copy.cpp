#include <sporos/core/memory/copy.hpp>

#include <sporos/core/dispatch/library_launch.hpp>
#include <sporos/core/math/lanes.hpp>

#include <algorithm>
#include <span>

namespace sporos::detail {
namespace {

constexpr int max_rank = StridedArray::max_rank;

int64_t count_of(const StridedArray& array) {
  int64_t count = 1;
  for (int axis = 0; axis < array.rank; ++axis) count *= array.extents[axis];
  return count;
}

size_t span_bytes(const StridedArray& array) {
  int64_t last = 0;
  for (int axis = 0; axis < array.rank; ++axis) last += (array.extents[axis] - 1) * array.strides[axis];
  return static_cast<size_t>(last + 1) * array.item_bytes;
}

size_t packed_bytes(const StridedArray& array) { return static_cast<size_t>(count_of(array)) * array.item_bytes; }
bool is_contiguous(const StridedArray& array) { return span_bytes(array) == packed_bytes(array); }

bool same_strides(const StridedArray& a, const StridedArray& b) {
  for (int axis = 0; axis < a.rank; ++axis) {
    if (a.extents[axis] > 1 && a.strides[axis] != b.strides[axis]) return false;
  }
  return true;
}

bool overlap(const StridedArray& a, const StridedArray& b) {
  const auto start_a = reinterpret_cast<std::uintptr_t>(a.data);
  const auto start_b = reinterpret_cast<std::uintptr_t>(b.data);
  return a.space.on_host() == b.space.on_host() && start_a < start_b + span_bytes(b) &&
         start_b < start_a + span_bytes(a);
}

std::string describe(const StridedArray& array) {
  std::string text = "'" + array.label + "' (";
  for (int axis = 0; axis < array.rank; ++axis) text += (axis > 0 ? " x " : "") + std::to_string(array.extents[axis]);
  return text + ")";
}

struct CopyAxis {
  int64_t extent = 1;
  int64_t to_stride = 0;
  int64_t from_stride = 0;
};

// Copies items between two arrays in one space. A call takes a tile of the first two axes, among which each array has
// its fastest, so that both sides use whole cache lines. Strides are in words.
template <class Word>
struct StridedCopy {
  Word* to;
  const Word* from;
  int64_t item_words;
  int rank;
  CopyAxis axes[max_rank];
  int64_t tile[2];

  SPOROS_INLINE int64_t tiles(int axis) const { return ceil_div(axes[axis].extent, tile[axis]); }

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const int64_t first[] = {n % tiles(0) * tile[0], n / tiles(0) % tiles(1) * tile[1]};
    n /= tiles(0) * tiles(1);
    const CopyAxis inner = axes[0];
    const CopyAxis outer = axes[1];
    Word* target = to + first[0] * inner.to_stride + first[1] * outer.to_stride;
    const Word* source = from + first[0] * inner.from_stride + first[1] * outer.from_stride;
    for (int axis = 2; axis < rank; n /= axes[axis++].extent) {
      target += n % axes[axis].extent * axes[axis].to_stride;
      source += n % axes[axis].extent * axes[axis].from_stride;
    }
    const int64_t columns = min(tile[0], inner.extent - first[0]);
    const int64_t rows = min(tile[1], outer.extent - first[1]);
    const int64_t words = item_words;
    const int64_t square_rows = has_squares() && columns >= side ? rows / side * side : 0;
    for (int64_t row = 0; row < square_rows; row += side) {
      for (int64_t next = 0; next < columns; next += side) {
        const int64_t i = min(next, columns - side);  // The last square may overlap the one before.
        transpose_square(target + row * outer.to_stride + i, outer.to_stride, source + i * inner.from_stride + row,
                         inner.from_stride);
      }
    }
    for (int64_t row = square_rows; row < rows; ++row) {
      for (int64_t w = 0; w < words; ++w) {
        SPOROS_UNROLL_A_LITTLE
        for (int64_t i = 0; i < columns; ++i) {
          __builtin_memcpy(target + row * outer.to_stride + i * inner.to_stride + w,
                           source + row * outer.from_stride + i * inner.from_stride + w, sizeof(Word));
        }
      }
    }
  }

  // Whether words are consecutive along the first axis in `to`, and along the second in `from`. A square of them is
  // then a few vector loads, shuffles and stores.
  SPOROS_INLINE bool has_squares() const {
    return axes[0].to_stride == 1 && axes[1].from_stride == 1 && axes[0].extent >= side;
  }
  static constexpr int side = 4;

  SPOROS_INLINE static void transpose_square(Word* target, int64_t to_stride, const Word* source, int64_t from_stride) {
    Lanes<Word, side> rows[side];
    static_for<side>([&](int i) { __builtin_memcpy(&rows[i], source + i * from_stride, sizeof(rows[i])); });
    riffle<Word, side, side, 2>(rows);
    static_for<side>([&](int i) { __builtin_memcpy(target + i * to_stride, &rows[i], sizeof(rows[i])); });
  }
};

template <class Word>
void copy_words(AnySpace space, const StridedArray& to, const StridedArray& from) {
  const auto words = static_cast<int64_t>(to.item_bytes / sizeof(Word));
  StridedCopy<Word> copy{static_cast<Word*>(to.data), static_cast<const Word*>(from.data), words, 0, {}, {1, 1}};
  CopyAxis* axes = copy.axes;
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.extents[axis] > 1)
      axes[copy.rank++] = {to.extents[axis], to.strides[axis] * words, from.strides[axis] * words};
  }
  copy.rank = std::max(copy.rank, 2);
  const std::span used(axes, static_cast<size_t>(copy.rank));
  const auto bring_fastest = [&](size_t place, int64_t CopyAxis::* stride) {
    const auto speed = [&](const CopyAxis& axis) { return axis.extent > 1 ? axis.*stride : INT64_MAX; };
    std::swap(used[place], *std::ranges::min_element(used.subspan(place), {}, speed));
  };
  bring_fastest(0, &CopyAxis::to_stride);
  bring_fastest(1, &CopyAxis::from_stride);
  if (space.on_host()) {
    const bool has_squares = copy.has_squares();
    const int64_t tile_bytes = has_squares ? 64 << 10 : 16 << 10;
    const int64_t items = std::max<int64_t>(tile_bytes / static_cast<int64_t>(to.item_bytes), 1);
    const bool transposes = axes[1].extent > 1 && axes[1].from_stride < axes[0].from_stride;
    // The longer inner loop.
    if (!has_squares && axes[0].extent < 16 && axes[1].extent > axes[0].extent) std::swap(axes[0], axes[1]);
    const int64_t columns = std::max<int64_t>(has_squares ? 128 : 32, items / axes[1].extent);
    copy.tile[0] = std::min(axes[0].extent, transposes ? columns : items);
    copy.tile[1] = std::max<int64_t>(items / copy.tile[0], std::min<int64_t>(axes[1].extent, 16));
  }
  const int64_t calls = count_of(to) / (axes[0].extent * axes[1].extent) * copy.tiles(0) * copy.tiles(1);
  with_space(space, [&](auto instance) { parallel_for("sporos::deep_copy", RangePolicy(instance, 0, calls), copy); });
}

void copy_strided(AnySpace space, const StridedArray& to, const StridedArray& from) {
  with_word_for(to.item_bytes, to.data, from.data,
                [&]<class Word>(Word /*type*/) { copy_words<Word>(space, to, from); });
}

// The caller's instance where it can reach the memory, and otherwise the array's own.
AnySpace copying_instance(const AnySpace* queue, const StridedArray& array) {
  return queue != nullptr && queue->on_host() == array.space.on_host() ? *queue : array.space;
}

// A contiguous array with the same extents, in the buffer.
StridedArray packed_like(StridedArray array, Buffer& buffer) {
  buffer.allocate(packed_bytes(array));
  array.data = buffer.as<void>();
  int64_t stride = 1;
  for (int axis = array.rank - 1; axis >= 0; stride *= array.extents[axis--]) array.strides[axis] = stride;
  return array;
}

void transfer(AnySpace to_space, const StridedArray& to, AnySpace from_space, const StridedArray& from) {
  const AnySpace mover = to_space.on_host() && !from_space.on_host() ? from_space : to_space;
  const bool same_memory = to_space.on_host() == from_space.on_host();
  if (!overlap(to, from)) {
    if (is_contiguous(to) && same_strides(to, from))
      return runtime(mover).copy(mover, to.data, from.data, packed_bytes(to));
    if (same_memory) return copy_strided(mover, to, from);
  }
  if (!same_memory) runtime(mover).wait(mover);  // A queued copy may still be writing what the host is about to pack.
  Buffer outgoing(from_space, "sporos::deep_copy");
  Buffer incoming(to_space, "sporos::deep_copy");
  StridedArray packed = packed_like(from, outgoing);
  copy_strided(from_space, packed, from);
  if (!same_memory) {
    packed = packed_like(to, incoming);
    runtime(mover).copy(mover, packed.data, outgoing.as<void>(), packed_bytes(to));
    runtime(mover).wait(mover);
  }
  copy_strided(to_space, to, packed);
  runtime(mover).wait(mover);
}

// Runs the work in the order of `queue`, or between two fences if that is not the instance which does it.
template <class Work>
void in_order(const AnySpace* queue, bool uses_device, const Work& work) {
  require_outside_kernel("deep_copy");
  const bool queued = queue != nullptr && queue->on_host() != uses_device;
  if (!queued) fence_devices();
  work();
  if (!queued && uses_device) fence_devices();
}

}  // namespace

void copy_array(const AnySpace* queue, const StridedArray& to, const StridedArray& from) {
  if (!std::equal(to.extents, to.extents + to.rank, from.extents)) {
    throw DomainError("deep_copy to " + describe(to) + " from " + describe(from) + ": the extents differ");
  }
  if (count_of(to) > 0 && (to.data == nullptr || from.data == nullptr))
    throw Error("deep_copy got a View with no storage");
  in_order(queue, !to.space.on_host() || !from.space.on_host(), [&] {
    if (count_of(to) == 0 || (to.data == from.data && same_strides(to, from))) return;
    transfer(copying_instance(queue, to), to, copying_instance(queue, from), from);
  });
}

void fill_array(const AnySpace* queue, const StridedArray& to, const void* value) {
  if (count_of(to) == 0 || to.data == nullptr) return;
  const AnySpace space = copying_instance(queue, to);
  in_order(queue, !space.on_host(), [&] {
    if (is_contiguous(to)) return fill_items(space, to.data, count_of(to), value, to.item_bytes);
    Buffer one(space, "sporos::deep_copy");
    one.allocate(to.item_bytes);
    fill_items(space, one.as<void>(), 1, value, to.item_bytes);
    StridedArray everywhere = to;
    everywhere.data = one.as<void>();
    std::fill_n(everywhere.strides, max_rank, 0);
    copy_strided(space, to, everywhere);
    runtime(space).wait(space);
  });
}

}  // namespace sporos::detail
