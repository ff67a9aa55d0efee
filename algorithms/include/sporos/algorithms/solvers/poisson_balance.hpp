// Makes a right side consistent if only rounding keeps it from that, and otherwise says where its sources are.
#pragma once

#include <sporos/algorithms/solvers/convergence.hpp>
#include <sporos/algorithms/solvers/poisson_parts.hpp>
#include <sporos/algorithms/solvers/rounding_noise.hpp>

namespace sporos::detail {

template <class T>
struct ListCellValues {
  const T* values;
  CellValue* list;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    list[cell.row] = {to_rank<4>(cell.coord()), values[cell.index]};
  }
};

template <class T, class Grid>
View<CellValue*, HostSpace> cell_values(const SparseView<T, Grid>& x) {
  const View<CellValue*, typename Grid::execution_space> list("sporos::poisson::values", x.grid().active_count());
  for_each_row("sporos::poisson::values", x.grid(), ListCellValues<T>{x.data(), list.data()});
  return create_mirror_view_and_copy(HostSpace(), list);
}

// The net sources of the sealed parts. `right` is `unit` times the caller's right side with its boundary values: it is
// finite, and has a background of 0.
template <class T, class Grid>
class Balance {
 public:
  Balance(const SealedParts<Grid>& parts, const SparseView<T, Grid>& right, double unit)
      : parts_(parts), right_(right), unit_(unit), means_(parts.means(right)) {
    for (size_t part = 0; part < means_.size(); ++part) norm_ = __builtin_hypot(norm_, norm_of(part));
  }

  // Of what no solution can match.
  double norm() const { return norm_; }

  // Takes each part's mean away, or throws unless that is within the allowance or is rounding noise.
  void restore(double allowance, const std::string& unknown, const SolveReport& report) const {
    if (norm_ > allowance) require_noise(allowance, unknown, report);
    std::vector<double> shifts;
    for (const double mean : means_) shifts.push_back(-mean);
    parts_.shift(right_, shifts);
  }

 private:
  double norm_of(size_t part) const {
    return __builtin_fabs(means_[part]) * __builtin_sqrt(static_cast<double>(parts_.sizes()[part]));
  }

  void require_noise(double allowance, const std::string& unknown, const SolveReport& report) const {
    const auto values = cell_values(right_);
    const Noise noise = noise_in({values.data(), values.size()}, unit_, std::numeric_limits<T>::epsilon());
    double unexplained = 0;
    size_t worst = 0;
    int64_t faulty = 0;
    for (size_t part = 0; part < means_.size(); ++part) {
      if (__builtin_fabs(means_[part]) <= noise.largest_mean(parts_.sizes()[part])) continue;
      if (unexplained == 0 || norm_of(part) > norm_of(worst)) worst = part;
      unexplained = __builtin_hypot(unexplained, norm_of(part));
      faulty += norm_of(part) > allowance ? 1 : 0;
    }
    if (unexplained <= allowance) return;
    throw SolverError(SolverError::Cause::inconsistent, unknown,
                      "the right side is inconsistent: with the boundary's fluxes, it must sum to 0 over each "
                      "connected part that has no Dirichlet face, but " +
                          describe(worst, values) +
                          (faulty > 1 ? "; " + std::to_string(faulty) + " parts are out of balance in all" : "") +
                          ". If that is only rounding, set absolute_tolerance above " + brief(norm_ / unit_),
                      report);
  }

  std::string describe(size_t part, const View<CellValue*, HostSpace>& values) const {
    const SparseView<T, Grid> marks("sporos::poisson::marks", right_.grid());
    std::vector<double> ones(means_.size());
    ones[part] = 1;
    parts_.shift(marks, ones);
    const auto members = cell_values(marks);

    Box<4> box{Coord<4>::all(coord_limit), Coord<4>::all(-coord_limit)};
    CellValue strongest{{}, -1};
    for (size_t row = 0; row < values.size(); ++row) {
      if (members(row).value == 0) continue;
      const auto [cell, value] = values(row);
      for (int axis = 0; axis < 4; ++axis) {
        box.lo[axis] = min(box.lo[axis], cell[axis]);
        box.hi[axis] = max(box.hi[axis], cell[axis] + 1);
      }
      if (__builtin_fabs(value) > strongest.value) strongest = {cell, __builtin_fabs(value)};
    }
    const int64_t size = parts_.sizes()[part];
    return "it sums to " + brief(means_[part] / unit_ * static_cast<double>(size)) + " over the part of " +
           std::to_string(size) + (size == 1 ? " cell" : " cells") + " " + to_string(box, Grid::rank) +
           ", where it is largest at " + to_string(strongest.cell, Grid::rank);
  }

  const SealedParts<Grid>& parts_;
  SparseView<T, Grid> right_;
  double unit_;
  std::vector<double> means_;
  double norm_ = 0;
};

}  // namespace sporos::detail
