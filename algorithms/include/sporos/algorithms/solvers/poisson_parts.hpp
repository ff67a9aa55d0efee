// The sealed parts of Poisson's matrix: the connected sets of cells that have no Dirichlet face. A constant on one is
// in the null space, so there the right side must have a mean of 0, and the solution's mean is free.
#pragma once

#include <sporos/algorithms/solvers/poisson_search.hpp>
#include <sporos/containers/traversal/row_loop.hpp>

#include <unordered_map>
#include <vector>

namespace sporos::detail {

template <class Grid>
struct CountWithout {
  SparseView<std::uint16_t, Grid> links;
  unsigned faces;

  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, int64_t& count) const {
    count += (links(cell) & faces) == 0 ? 1 : 0;
  }
};

// Union-find over places in storage. A place's entry says how far below it its parent is, so a new view is a forest of
// roots. Place 0 is no cell's, and stands for the Dirichlet boundary.
struct Forest {
  int64_t* drops;

  SPOROS_INLINE int64_t root_of(int64_t place) const {
    for (int64_t drop = load_relaxed(drops + place); drop != 0;) {
      const int64_t further = load_relaxed(drops + place - drop);
      if (further != 0) atomic_compare_exchange(drops + place, drop, drop + further);  // Shortens the path.
      place -= drop;
      drop = further;
    }
    return place;
  }

  SPOROS_INLINE void unite(int64_t a, int64_t b) const {
    do {
      a = root_of(a);
      b = root_of(b);
    } while (a != b && atomic_compare_exchange(drops + max(a, b), 0, max(a, b) - min(a, b)) != 0);
  }
};

template <class Grid>
struct UniteNeighbours {
  Grid grid;
  SparseView<std::uint16_t, Grid> links;
  SparseView<int64_t, Grid> drops;

  SPOROS_INLINE void operator()(const typename Grid::Cell& cell) const {
    const Forest forest{drops.data()};
    const int64_t place = place_of(drops, cell);
    const auto nearby = grid.accessor();
    if (links(cell) >> 8 != 0) forest.unite(place, 0);
    for (int face = 0; face < 2 * Grid::rank; face += 2) {
      if ((links(cell) >> face & 1) == 0) continue;
      forest.unite(place, &nearby.get(drops, cell.coord() + across<Grid::rank>(face)) - drops.data());
    }
  }
};

template <class Grid>
struct CountSealed {
  SparseView<int64_t, Grid> drops;

  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, int64_t& count) const {
    count += Forest{drops.data()}.root_of(place_of(drops, cell)) != 0 ? 1 : 0;
  }
};

struct ListRoots {
  struct Entry {
    int64_t place;
    int64_t root;
  };

  Forest forest;
  Entry* entries;

  template <class Brick>
  SPOROS_INLINE void operator()(const ListedCell<Brick>& cell) const {
    entries[cell.row] = {cell.index, forest.root_of(cell.index)};
  }
};

// Some of one part's entries in a list of places. One thread takes it, so sums are reproducible.
struct PartBatch {
  static constexpr int64_t most = 256;

  int64_t part;
  int64_t begin;
  int64_t end;
};

template <class T>
struct SumBatch {
  const PartBatch* batches;
  const int64_t* places;
  const T* values;
  double* sums;

  SPOROS_INLINE void operator()(int64_t n) const {
    double total = 0;
    for (int64_t i = batches[n].begin; i < batches[n].end; ++i) total += values[places[i]];
    sums[n] = total;
  }
};

template <class T>
struct ShiftBatch {
  const PartBatch* batches;
  const int64_t* places;
  T* values;
  const double* shifts;

  SPOROS_INLINE void operator()(int64_t n) const {
    for (int64_t i = batches[n].begin; i < batches[n].end; ++i) {
      values[places[i]] = static_cast<T>(values[places[i]] + shifts[batches[n].part]);
    }
  }
};

// They are numbered in the list order of their first cells.
template <class Grid>
class SealedParts {
  using Space = typename Grid::execution_space;
  template <class T>
  using Array = View<T*, Space>;

 public:
  // Unless it goes round a periodic axis, a part has a corner: a cell with no neighbour below it on any axis. Counting
  // those settles the usual cases.
  SealedParts(const FineMatrix<Grid>& matrix, bool has_dirichlet_faces) : space_(matrix.links.grid().space()) {
    constexpr unsigned lower_links = 0x55;
    constexpr unsigned dirichlet = 0xff00;
    const bool is_periodic = matrix.links.grid().periodic().axes() != 0;
    if (!is_periodic && count_without(matrix, lower_links | dirichlet) == 0) return;
    if (is_periodic || count_without(matrix, lower_links) > 1) {
      find(matrix);
    } else if (!has_dirichlet_faces) {
      sizes_ = {matrix.links.grid().active_count()};
    }
  }

  bool empty() const { return sizes_.empty(); }
  const std::vector<int64_t>& sizes() const { return sizes_; }

  template <class T>
  std::vector<double> means(const SparseView<T, Grid>& x) const {
    std::vector<double> result(sizes_.size());
    if (is_whole()) {
      result[0] = sum(x);
    } else {
      const Array<double> sums("sporos::poisson::sums", batches_.size());
      parallel_for("sporos::poisson::sum_parts", each_batch(),
                   SumBatch<T>{batches_.data(), places_.data(), x.data(), sums.data()});
      const auto on_host = create_mirror_view_and_copy(sums);
      for (size_t n = 0; n < host_batches_.size(); ++n) result[host_batches_[n].part] += on_host(n);
    }
    for (size_t part = 0; part < sizes_.size(); ++part) result[part] /= static_cast<double>(sizes_[part]);
    return result;
  }

  // Adds a constant on each part, to a view whose background is 0.
  template <class T>
  void shift(const SparseView<T, Grid>& x, const std::vector<double>& by) const {
    if (is_whole()) return assign_pointwise("sporos::poisson::shift", x, Rescaled<T, T, Grid>{x, by[0], 1});
    const Array<double> shifts = to_array("sporos::poisson::shifts", by);
    parallel_for("sporos::poisson::shift_parts", each_batch(),
                 ShiftBatch<T>{batches_.data(), places_.data(), x.data(), shifts.data()});
    space_.fence();  // The kernel reads the shifts.
  }

 private:
  // One part that is the whole grid needs no list.
  bool is_whole() const { return host_batches_.empty(); }
  RangePolicy<Space> each_batch() const { return RangePolicy<Space>(space_, 0, std::ssize(host_batches_)); }

  static int64_t count_without(const FineMatrix<Grid>& matrix, unsigned faces) {
    int64_t count = 0;
    parallel_reduce("sporos::poisson::corners", ActivePolicy(matrix.links.grid()),
                    CountWithout<Grid>{matrix.links, faces}, count);
    return count;
  }

  template <class T>
  static Array<T> to_array(const char* label, const std::vector<T>& values) {
    const Array<T> array(label, values.size());
    deep_copy(array, View<const T*, HostSpace>(values.data(), values.size()));
    return array;
  }

  void find(const FineMatrix<Grid>& matrix) {
    const Grid grid = matrix.links.grid();
    const auto drops = work_view<int64_t>("sporos::poisson::forest", grid);
    parallel_for("sporos::poisson::unite", ActivePolicy(grid), UniteNeighbours<Grid>{grid, matrix.links, drops});
    int64_t sealed = 0;
    parallel_reduce("sporos::poisson::count_sealed", ActivePolicy(grid), CountSealed<Grid>{drops}, sealed);
    if (sealed == 0) return;

    const Array<ListRoots::Entry> listed("sporos::poisson::roots", grid.active_count());
    for_each_row("sporos::poisson::roots", grid, ListRoots{{drops.data()}, listed.data()});
    const auto entries = create_mirror_view_and_copy(listed);
    std::unordered_map<int64_t, size_t> numbers;
    std::vector<std::vector<int64_t>> parts;
    for (size_t row = 0, part = 0; row < entries.size(); ++row) {
      if (entries(row).root == 0) continue;
      if (row == 0 || entries(row).root != entries(row - 1).root) {
        part = numbers.try_emplace(entries(row).root, parts.size()).first->second;
      }
      if (part == parts.size()) parts.emplace_back();
      parts[part].push_back(entries(row).place);
    }
    for (const auto& part : parts) sizes_.push_back(std::ssize(part));
    if (sizes_[0] < grid.active_count()) make_batches(parts);
  }

  void make_batches(const std::vector<std::vector<int64_t>>& parts) {
    std::vector<int64_t> places;
    for (int64_t part = 0; part < std::ssize(parts); ++part) {
      int64_t begin = std::ssize(places);
      places.insert(places.end(), parts[part].begin(), parts[part].end());
      for (; begin < std::ssize(places); begin += PartBatch::most) {
        host_batches_.push_back({part, begin, min<int64_t>(begin + PartBatch::most, std::ssize(places))});
      }
    }
    places_ = to_array("sporos::poisson::places", places);
    batches_ = to_array("sporos::poisson::batches", host_batches_);
  }

  Space space_;
  std::vector<int64_t> sizes_;
  std::vector<PartBatch> host_batches_;
  Array<PartBatch> batches_;
  Array<int64_t> places_;
};

}  // namespace sporos::detail
