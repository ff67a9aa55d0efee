#include <sporos/core/copy.hpp>

#include <sporos/core/detail/library_launch.hpp>

#include <algorithm>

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

// Copies words between two arrays in one space. The axes are in the order of the target's strides, fastest first.
template <class Word>
struct StridedCopy {
  Word* to;
  const Word* from;
  int rank;
  int64_t extents[max_rank + 1];
  int64_t to_strides[max_rank + 1];
  int64_t from_strides[max_rank + 1];
  int64_t piece;  // How much of the fastest axis one call copies.

  SPOROS_FUNCTION void operator()(int64_t n) const {
    const int64_t pieces = ceil_div(extents[0], piece);
    const int64_t first = n % pieces * piece;
    n /= pieces;
    Word* target = to;
    const Word* source = from;
    for (int axis = 1; axis < rank; n /= extents[axis++]) {
      target += n % extents[axis] * to_strides[axis];
      source += n % extents[axis] * from_strides[axis];
    }
    for (int64_t i = first; i < min(first + piece, extents[0]); ++i) {
      __builtin_memcpy(target + i * to_strides[0], source + i * from_strides[0], sizeof(Word));
    }
  }
};

template <class Word>
void copy_words(AnySpace space, const StridedArray& to, const StridedArray& from) {
  StridedCopy<Word> copy{static_cast<Word*>(to.data), static_cast<const Word*>(from.data), 0, {}, {}, {}, 1};
  const auto words = static_cast<int64_t>(to.item_bytes / sizeof(Word));
  const auto add_axis = [&](int64_t extent, int64_t to_stride, int64_t from_stride) {
    int slot = copy.rank++;
    for (; slot > 0 && copy.to_strides[slot - 1] > to_stride; --slot) {
      copy.extents[slot] = copy.extents[slot - 1];
      copy.to_strides[slot] = copy.to_strides[slot - 1];
      copy.from_strides[slot] = copy.from_strides[slot - 1];
    }
    copy.extents[slot] = extent;
    copy.to_strides[slot] = to_stride;
    copy.from_strides[slot] = from_stride;
  };
  for (int axis = 0; axis < to.rank; ++axis) {
    if (to.extents[axis] > 1) add_axis(to.extents[axis], to.strides[axis] * words, from.strides[axis] * words);
  }
  if (words > 1 || copy.rank == 0) add_axis(words, 1, 1);
  if (space.on_host()) copy.piece = 1024;
  const int64_t calls = count_of(to) * words / copy.extents[0] * ceil_div(copy.extents[0], copy.piece);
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
    runtime(space).copy(space, one.as<void>(), value, to.item_bytes);
    StridedArray everywhere = to;
    everywhere.data = one.as<void>();
    std::fill_n(everywhere.strides, max_rank, 0);
    copy_strided(space, to, everywhere);
    runtime(space).wait(space);
  });
}

}  // namespace sporos::detail
