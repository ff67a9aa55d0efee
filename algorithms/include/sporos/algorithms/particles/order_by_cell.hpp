// Orders the particles of each bin by cell, for a device. A round of a transfer then has few anchors, and the threads
// of a warp read the same nodes. The result is the same whichever thread runs first.
#pragma once

#include <sporos/algorithms/particles/chunks.hpp>

namespace sporos::detail {

template <class Table>
struct OrderByCell : GroupShape {
  using Brick = typename Table::Brick;
  using Stored = Chunk<typename Table::Particle, Table::lanes>;
  using Arguments = Types<>;
  static constexpr int group_width = Backend<typename Table::Space>::Thresholds::unit_items;
  static constexpr int unit_items = Backend<typename Table::Space>::Thresholds::bin_items;
  static constexpr int lanes = 1;
  static constexpr bool takes_thread_block = true;

  // The cells' counts are summed in so many parts, side by side.
  static constexpr int parts = 32;
  static constexpr int part_cells = ceil_div(Brick::volume(), parts);
  struct Scratch {
    typename Stored::Word words[unit_items];
    int cells[unit_items];
    int next[unit_items];  // In a list for each cell.
    int places[unit_items];
    int last[parts * part_cells];
    int before[parts * part_cells];  // First a cell's count, and then the counts before it in its part.
    int part_counts[parts];
  };
  static constexpr size_t scratch_bytes = sizeof(Scratch);

  Table table;
  int64_t count = table.bin_count;

  template <class Group, class Visit>
  SPOROS_INLINE void unit(const Group& group, int64_t n, const Visit& /*visit*/) const {
    auto& scratch = *reinterpret_cast<Scratch*>(group.scratch());
    const Bin bin = table.bins[n];
    if (bin.size <= Table::lanes) return;
    find_places(group, scratch, bin);
    SPOROS_NO_UNROLL
    for (int w = 0; w < Stored::words; ++w) {
      const auto word = [&](int i) -> auto& { return chunk_of(bin, i).planes[w][i % Table::lanes]; };
      group.for_each(bin.size, [&](int i) { scratch.words[scratch.places[i]] = word(i); });
      group.barrier();
      group.for_each(bin.size, [&](int i) { word(i) = scratch.words[i]; });
      group.barrier();
    }
  }

 private:
  SPOROS_INLINE Stored& chunk_of(const Bin& bin, int i) const { return table.chunk(bin.first_item + i / Table::lanes); }

  template <class Group>
  SPOROS_INLINE void find_places(const Group& group, Scratch& scratch, const Bin& bin) const {
    group.for_each(parts * part_cells, [&](int cell) { scratch.last[cell] = -1, scratch.before[cell] = 0; });
    group.barrier();
    group.for_each(bin.size, [&](int i) {
      const auto nearest = table.nearest_cell(table.halves_of(chunk_of(bin, i).get(i % Table::lanes).x));
      const int cell = scratch.cells[i] = Brick::index(Brick::remainder(nearest));
      scratch.next[i] = atomic_exchange(scratch.last + cell, i);
      atomic_add(scratch.before + cell, 1);
    });
    group.barrier();
    group.for_each(parts, [&](int part) {
      int total = 0;
      for (int cell = part * part_cells; cell < (part + 1) * part_cells; ++cell) {
        const int own = scratch.before[cell];
        scratch.before[cell] = total;
        total += own;
      }
      scratch.part_counts[part] = total;
    });
    group.barrier();
    group.for_each(bin.size, [&](int i) {
      const int cell = scratch.cells[i];
      int place = scratch.before[cell];
      for (int part = 0; part < cell / part_cells; ++part) place += scratch.part_counts[part];
      for (int other = scratch.last[cell]; other >= 0; other = scratch.next[other]) place += other < i ? 1 : 0;
      scratch.places[i] = place;
    });
  }
};

}  // namespace sporos::detail
