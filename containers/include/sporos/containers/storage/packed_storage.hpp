// The memory behind a PackedView. Each active cell has a *row*, from 1 on in list order, and row 0 holds the
// background. Each component has a *plane* of all the rows.
#pragma once

#include <sporos/containers/storage/storage.hpp>
#include <sporos/core/dispatch/loops.hpp>
#include <sporos/core/math/components.hpp>

namespace sporos::detail {

// One word of a brick's mask, and the row of its first cell.
struct alignas(16) NumberedWord {
  uint64_t mask;
  int64_t first_row;

  SPOROS_INLINE bool has(unsigned bit) const { return (mask >> bit & 1) != 0; }
  SPOROS_INLINE int64_t row(unsigned bit) const { return first_row + popcount(mask & ((uint64_t{1} << bit) - 1)); }
};

struct PackedHeader : FieldHeader {
  int64_t stride = 0;                   // From plane to plane, in rows.
  const NumberedWord* words = nullptr;  // By brick number, then word.
};

class PackedStorage : public FieldStorage {
 public:
  static Shared<FieldStorage> create(const Shared<GridStorage>& grid, std::string_view label, const void* background,
                                     size_t size, int planes);

  // Gives each active cell a row, if the topology has changed. Until then a new cell reads as the background.
  virtual void follow() = 0;
  // A copy of the header, on the host.
  virtual const PackedHeader& shown() const = 0;
  virtual int64_t rows() const = 0;
  virtual size_t bytes() const = 0;
  // For a cell that has no row. Outside a kernel it can get one; otherwise this throws Error.
  virtual void follow_or_throw() = 0;
};

// What kernels see, until the view next follows its grid or is swapped.
template <class T, class Brick>
struct PackedRows {
  using Parts = Components<T>;
  using Scalar = typename Parts::Scalar;

  Scalar* values;
  int64_t stride;
  const NumberedWord* words;

  SPOROS_INLINE explicit PackedRows(const PackedHeader& header)
      : values(static_cast<Scalar*>(header.data)), stride(header.stride), words(header.words) {}

  // From a cell's index in the sparse views. It is 0 if the cell has none.
  SPOROS_INLINE int64_t row(int64_t index) const {
    const auto brick = static_cast<int64_t>(static_cast<uint64_t>(index) / Brick::volume());
    return row(words + brick * Brick::words(), static_cast<unsigned>(static_cast<uint64_t>(index) % Brick::volume()));
  }
  SPOROS_INLINE static int64_t row(const NumberedWord* brick, unsigned bit) {
    const NumberedWord word = brick[bit / 64];
    return word.row(bit % 64) & -int64_t{word.has(bit % 64)};
  }

  SPOROS_INLINE Scalar& at(int64_t row, int component) const { return values[component * stride + row]; }
  SPOROS_INLINE T get(int64_t row) const {
    if constexpr (std::same_as<T, Scalar>) {
      return values[row];
    } else {
      return T::from([&](int c) SPOROS_ALWAYS_INLINE { return at(row, c); });
    }
  }
  SPOROS_INLINE void set(int64_t row, const T& value) const {
    static_for<Parts::count>([&](int c) SPOROS_ALWAYS_INLINE { copy_value(at(row, c), Parts::of(value, c)); });
  }
};

}  // namespace sporos::detail
