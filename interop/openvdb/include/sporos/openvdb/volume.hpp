// A field, with what a .vdb file keeps beside its values.
#pragma once

#include <sporos/algorithms/topology/morphology.hpp>
#include <sporos/openvdb/detail/solid.hpp>

namespace sporos {

template <class T, class Grid>
class VdbVolume : public VdbProperties {
  static_assert(Grid::rank == 3, "a .vdb volume has 3 axes");
  using Solid = detail::Solid<typename Grid::memory_space>;

 public:
  Grid grid;
  SparseView<T, Grid> view;

  VdbVolume() = default;
  // Named by the view's label.
  explicit VdbVolume(const SparseView<T, Grid>& values, const VdbTransform& placing = {},
                     VdbClass kind = VdbClass::unknown)
      : VdbProperties{values.label(), placing, kind}, grid(values.grid()), view(values) {
    if (placing != VdbTransform()) detail::note_placing(grid.storage(), *this);
  }

  // For the rest of the library.
  VdbVolume(const SparseView<T, Grid>& values, const detail::VdbSource& source)
      : VdbProperties(source.properties), grid(values.grid()), view(values), had_tiles_(source.has_active_tiles) {
    if constexpr (std::floating_point<T>) solid_.adopt(view, source);
    detail::note_placing(grid.storage(), *this);
  }

  // For the band as it is now.
  Solid solid() const {
    if constexpr (std::floating_point<T>) {
      if (grid_class == VdbClass::level_set || (grid_class == VdbClass::unknown && solid_.is_known())) {
        solid_.follow(view);
        return solid_;
      }
    }
    return {};
  }

  // OpenVDB's tools for level sets do not expect active tiles.
  bool may_have_tiles() const { return had_tiles_ || grid_class != VdbClass::level_set; }

 private:
  mutable Solid solid_;
  bool had_tiles_ = false;
};

// Dilates the volume's grid. The new cells of a level set get the background of their own side.
template <class T, class Grid, class Shape>
void dilate(const VdbVolume<T, Grid>& volume, Shape shape) {
  [[maybe_unused]] const auto solid = volume.solid();
  dilate(volume.view.grid(), shape);
  if constexpr (std::floating_point<T>) solid.give_signs(volume.view);
}

}  // namespace sporos
