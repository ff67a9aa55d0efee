// What scatter and gather share.
#pragma once

#include <sporos/algorithms/particles/bins.hpp>

namespace sporos::detail {

template <class Space>
struct BinLoop : BinShape<Space> {
  BinTable table;
  int64_t count = table.bin_count;

  // Calls f(particle, its cell's index in the tile).
  template <class Group, class F>
  SPOROS_INLINE void for_each_particle(const Group& group, const Bin& bin, const F& f) const {
    const uint64_t* items = table.items + bin.first_item;
    group.for_each(bin.size,
                   [&](int k) SPOROS_ALWAYS_INLINE { f(BinItem::particle(items[k]), BinItem::cell(items[k])); });
  }
};

template <class Functor, class Policy>
using ParticleIndex = IndexFor<Functor, 0, typename Policy::index_type>;

// Throws unless the bins are current, the views are of their grid, and the functor's index holds every particle.
template <class Policy, class Functor, class... Views>
const BinTable& checked_table(std::string_view label, const Policy& policy, const Functor& f, const Views&... views) {
  const BinStorage& bins = policy.bins.storage();
  (require_field_of(bins.grid().get(), &views.storage(), label), ...);
  check_range<typename Policy::index_type, ParticleIndex<Functor, Policy>>(label, 0, bins.size());
  return bins.table(label, f);
}

template <class View, class Grid>
inline constexpr bool is_view_of = false;
template <class T, class Grid>
inline constexpr bool is_view_of<SparseView<T, Grid>, Grid> = true;

}  // namespace sporos::detail
