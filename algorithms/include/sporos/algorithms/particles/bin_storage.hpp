// Particles sorted by the brick that holds their cell. It knows no tree, so it is compiled once.
#pragma once

#include <sporos/algorithms/particles/patches.hpp>
#include <sporos/algorithms/particles/renumbering.hpp>
#include <sporos/core/memory/copy.hpp>
#include <sporos/core/memory/owners.hpp>

#include <span>

namespace sporos::detail {

// A particle's index, and its cell's index in the tile of its brick, in one word.
struct BinItem {
  static constexpr int cell_bits = 24;

  SPOROS_INLINE static uint64_t make(int64_t particle, int cell) {
    return static_cast<uint64_t>(particle) << cell_bits | static_cast<uint32_t>(cell);
  }
  SPOROS_INLINE static int64_t particle(uint64_t item) { return static_cast<int64_t>(item >> cell_bits); }
  SPOROS_INLINE static int cell(uint64_t item) { return static_cast<int>(item & low_bits(cell_bits)); }
};

// What kernels see.
struct BinTable {
  const uint64_t* items = nullptr;
  const Bin* bins = nullptr;  // In list order.
  int64_t bin_count = 0;
};

class BinStorage final : public Counted {
 public:
  BinStorage(const Shared<GridStorage>& grid, std::string_view label);

  // Forgets the old particles. The caller sets each new one's key to its brick, and its value to its BinItem.
  SortArrays start(int64_t particles);
  // Sorts them into bins of at most `bin_size`.
  const BinTable& make_bins(int bin_size);
  // Their footprints are active. `read` is what the function that gave their cells holds.
  void finish(HeldViews read);

  // For a kernel with these functors. Throws Error if particles were never assigned, or since then the grid has lost
  // cells or other bins have renumbered them.
  template <class... Functors>
  const BinTable& table(std::string_view kernel, const Functors&... functors) const {
    require_assigned(kernel);
    if (!renumberings_.empty()) {
      HeldViews used = read_;
      used.add(functors...);
      require_same_numbers(kernel, used);
    }
    return table_;
  }
  void reorder(std::span<const StridedArray> arrays);

  Patches& patches() { return patches_; }
  const Shared<GridStorage>& grid() const { return grid_; }
  const std::string& label() const { return label_; }
  int64_t size() const { return particles_; }
  size_t bytes() const;

 private:
  void require_assigned(std::string_view kernel) const;
  void require_same_numbers(std::string_view kernel, const HeldViews& used) const;

  Shared<GridStorage> grid_;
  std::string label_;
  Buffer sort_space_;
  Buffer bins_;
  Patches patches_;
  SortArrays sorted_{};
  BinTable table_;
  HeldViews read_;
  Renumberings renumberings_;
  int64_t particles_ = 0;
  Stamp stamp_{};  // The grid's, once an assignment has finished.
};

}  // namespace sporos::detail
