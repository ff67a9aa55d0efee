// A field, with what a .vdb file keeps beside its values.
#pragma once

#include <sporos/algorithms/morphology.hpp>
#include <sporos/openvdb/detail/host_cells.hpp>
#include <sporos/openvdb/detail/interior.hpp>

namespace sporos {
namespace detail {

// A view has one background, and a level set has two. So its volume also keeps where the other one applies.
template <class Memory>
struct InsideOf {
  View<uint32_t*, Memory> words;
  double background = 0;  // The one that `value` goes with.
  double value = 0;

  void set(const std::vector<uint32_t>& table) {
    words = View<uint32_t*, Memory>("sporos::vdb::interior", table.size());
    deep_copy(words, View<const uint32_t*, HostSpace>(table.data(), table.size()));
  }
  Interior interior() const { return {words.size() == 0 ? nullptr : words.data()}; }
};

template <class Field>
struct CountChangedSigns {
  Field view;
  Interior interior;

  SPOROS_INLINE void operator()(const typename Field::grid_type::Cell& cell, int64_t& count) const {
    const auto value = view(cell), background = view.data()[0];
    count += value != background && is_opposite(value, background) != interior.contains(cell.coord()) ? 1 : 0;
  }
};

template <class Field>
struct GiveSign {
  Field view;
  Interior interior;
  typename Field::value_type inside;

  SPOROS_INLINE void operator()(const typename Field::grid_type::Cell& cell) const {
    if (view(cell) == view.data()[0] && interior.contains(cell.coord())) view(cell) = inside;
  }
};

}  // namespace detail

template <class T, class Grid>
class VdbVolume : public VdbProperties {
  static_assert(Grid::rank == 3, "a .vdb volume has 3 axes");
  using Inside = detail::InsideOf<typename Grid::memory_space>;

 public:
  Grid grid;
  SparseView<T, Grid> view;
  bool save_as_half = false;

  VdbVolume() = default;
  // Named by the view's label.
  explicit VdbVolume(const SparseView<T, Grid>& values, const VdbTransform& placing = {},
                     VdbClass kind = VdbClass::unknown)
      : VdbProperties{values.label(), placing, kind, {}}, grid(values.grid()), view(values) {}

  // For the rest of the library.
  VdbVolume(const SparseView<T, Grid>& values, const detail::VdbSource& source)
      : VdbProperties(source.properties), grid(values.grid()), view(values) {
    if constexpr (std::floating_point<T>) {
      inside_ = {{}, view.background(), source.interior_value};
      inside_.set(source.interior);
      // A Dense leaf has cells that the file's grid lacks.
      if constexpr (!detail::Topology<typename Grid::tree_type>::has_leaf_masks) give_signs(inside_);
    }
  }

  // The file's inside is kept until an active cell contradicts it. Then the surface has moved, and it is found anew.
  Inside inside() const {
    if constexpr (std::floating_point<T>) {
      if (grid_class == VdbClass::level_set || (grid_class == VdbClass::unknown && inside_.words.size() > 0)) {
        if (inside_.background != view.background()) inside_ = {inside_.words, view.background(), -view.background()};
        int64_t changed = 0;
        parallel_reduce("sporos::vdb::check_signs", ActivePolicy(view.grid()),
                        detail::CountChangedSigns<SparseView<T, Grid>>{view, inside_.interior()}, changed);
        if (changed > 0) inside_.set(detail::with_host_cells(view, inside_.words, 0, detail::flood_interior));
        return inside_;
      }
    }
    return {};
  }

  void give_signs(const Inside& inside) const {
    if constexpr (std::floating_point<T>) {
      if (inside.words.size() == 0) return;
      parallel_for("sporos::vdb::give_signs", ActivePolicy(view.grid()),
                   detail::GiveSign<SparseView<T, Grid>>{view, inside.interior(), static_cast<T>(inside.value)});
      view.grid().space().fence();  // The kernel reads the words.
    }
  }

 private:
  mutable Inside inside_;
};

// Dilates the volume's grid. The new cells of a level set get the background of their own side.
template <class T, class Grid, class Shape>
void dilate(const VdbVolume<T, Grid>& volume, Shape shape) {
  const auto inside = volume.inside();
  dilate(volume.view.grid(), shape);
  volume.give_signs(inside);
}

}  // namespace sporos
