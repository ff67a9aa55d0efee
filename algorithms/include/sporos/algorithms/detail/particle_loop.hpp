// What scatter and gather share.
#pragma once

#include <sporos/algorithms/bins.hpp>

namespace sporos::detail {

// A unit is a bin, whose particles each get an `Around` of their cell.
template <class View, class Index, class Around>
struct ParticleLoop : GroupShape {
  using Tree = typename View::grid_type::tree_type;
  using Point = Coord<Tree::rank>;
  using Arguments = Types<Index, Around>;
  static constexpr int group_width = 32;
  static constexpr int unit_items = Backend<typename View::execution_space>::unit_items;
  static constexpr int lanes = 1;

  BinTable table;
  int64_t count = table.bin_count;

  template <class Group, class Visit, class MakeAround>
  SPOROS_INLINE void for_each_particle(const Group& group, const Bin& bin, const Visit& visit,
                                       const MakeAround& around) const {
    const uint64_t* items = table.items + bin.first_item;
    group.for_each(bin.size, [&](int k) SPOROS_ALWAYS_INLINE {
      visit(0, static_cast<Index>(BinItem::particle(items[k])), around(BrickOf<Tree>::point(BinItem::cell(items[k]))));
    });
  }
};

template <class Functor, class Policy>
using ParticleIndex = IndexFor<Functor, 0, typename Policy::index_type>;

// Throws unless the bins are current, the view is of their grid, and the functor's index holds every particle.
template <class Functor, class Policy, class View>
const BinTable& checked_table(std::string_view label, const Policy& policy, const View& view) {
  const BinStorage& bins = policy.bins.storage();
  require_field_of(bins.grid().get(), &view.storage(), label);
  check_range<typename Policy::index_type, ParticleIndex<Functor, Policy>>(label, 0, bins.size());
  return bins.table(label);
}

}  // namespace sporos::detail
