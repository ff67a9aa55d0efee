// A view has one background, and a level set has two. So its volume also keeps where the other one applies.
#pragma once

#include <sporos/openvdb/detail/cell_set.hpp>
#include <sporos/openvdb/detail/host_cells.hpp>
#include <sporos/openvdb/detail/sides.hpp>

namespace sporos::detail {

// A hash of which cells are on which side. Unset cells add nothing, so dilating the grid leaves it as it is.
template <class Field>
struct HashSides {
  Field view;

  SPOROS_INLINE void operator()(const typename Field::grid_type::Cell& cell, uint64_t& sum) const {
    const Coord<3> c = cell.coord();
    uint64_t hash = 1;
    for (int axis = 0; axis < 3; ++axis) {
      hash = (hash ^ static_cast<uint32_t>(c[axis])) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 29;
    }
    const int8_t side = side_of(view(cell), view.data()[0]);
    sum += side > 0 ? hash : side < 0 ? ~hash : 0;
  }
};

template <class Field>
struct GiveSign {
  Field view;
  CellSet interior;
  typename Field::value_type inside;

  SPOROS_INLINE void operator()(const typename Field::grid_type::Cell& cell) const {
    if (view(cell) == view.data()[0] && interior.contains(cell.coord())) view(cell) = inside;
  }
};

// The interior and the surface of a level set, as sides.hpp defines them, at one time. Empty for any other volume.
template <class Memory>
class Solid {
  using Words = View<uint32_t*, Memory>;

 public:
  // The words of two CellSets. They are replaced and never changed, so copies may share them.
  Words interior, surface;
  int votes_needed = 0;
  double value = 0;  // What the interior's unset cells read as.

  bool is_known() const { return interior.size() > 0; }
  static CellSet set_of(const Words& words) { return {words.size() == 0 ? nullptr : words.data()}; }

  // Takes the interior from a file, whose cells the view holds.
  template <class T, class Grid>
  void adopt(const SparseView<T, Grid>& view, const VdbSource& source) {
    if (source.interior.empty()) return;
    interior = upload(source.interior);
    background_ = view.background();
    value = source.interior_value;
    // A Dense leaf has cells that the file's grid lacks.
    if constexpr (!Topology<typename Grid::tree_type>::has_leaf_masks) give_signs(view);
    set(with_host_cells(view, interior, value, solid_of), hash_of(view));
  }

  // Catches up with whatever has been done to the band. If nothing has, that takes one pass over the active cells.
  template <class T, class Grid>
  void follow(const SparseView<T, Grid>& view) {
    if (background_ != view.background()) {
      background_ = view.background();
      value = -background_;
    }
    const uint64_t hash = hash_of(view);
    if (is_known() && hash == hash_) return;
    const auto old_surface = create_mirror_view_and_copy(HostSpace(), surface);
    const uint32_t* words = old_surface.size() == 0 ? nullptr : old_surface.data();
    set(with_host_cells(view, interior, value, [&](const VdbCells& cells) { return follow_band(cells, words); }), hash);
  }

  // Sets the active cells of the interior that are unset.
  template <class T, class Grid>
  void give_signs(const SparseView<T, Grid>& view) const {
    if (!is_known()) return;
    parallel_for("sporos::vdb::give_signs", ActivePolicy(view.grid()),
                 GiveSign<SparseView<T, Grid>>{view, set_of(interior), static_cast<T>(value)});
    view.grid().space().fence();  // The kernel reads the words.
  }

 private:
  template <class Field>
  static uint64_t hash_of(const Field& view) {
    uint64_t hash = 0;
    parallel_reduce("sporos::vdb::hash_sides", ActivePolicy(view.grid()), HashSides<Field>{view}, hash);
    return hash;
  }

  static Words upload(const std::vector<uint32_t>& table) {
    Words words("sporos::vdb::solid", table.size());
    deep_copy(words, View<const uint32_t*, HostSpace>(table.data(), table.size()));
    return words;
  }

  void set(const SolidWords& words, uint64_t hash) {
    const Words new_interior = upload(words.interior);  // If the other fails, both stay as they were.
    surface = upload(words.surface);
    interior = new_interior;
    votes_needed = words.votes_needed;
    hash_ = hash;
  }

  double background_ = 0;  // The one that `value` goes with.
  uint64_t hash_ = 0;
};

}  // namespace sporos::detail
