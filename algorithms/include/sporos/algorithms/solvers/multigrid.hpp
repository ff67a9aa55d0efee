// Poisson's equation, -laplacian(x) = b, on the active cells of any grid.
#pragma once

#include <sporos/algorithms/solvers/boundary.hpp>
#include <sporos/algorithms/solvers/conjugate_gradients.hpp>
#include <sporos/algorithms/solvers/poisson_balance.hpp>
#include <sporos/algorithms/transfer/packed_copy.hpp>
#include <sporos/containers/storage/change_watch.hpp>

namespace sporos {
namespace detail {

// Sets a cell's row and what its boundary values add to the right side, and counts Dirichlet faces.
template <class T, class Grid, class Boundaries>
struct AssemblePoisson {
  using Point = typename Grid::Coord;
  using Space = typename Grid::execution_space;

  FineMatrix<Grid> matrix;
  SparseView<T, Grid> sources;
  Boundaries boundaries;
  double spacing;
  Seams<Grid::rank> seams;

  SPOROS_INLINE Boundary between([[maybe_unused]] const Point& inside, [[maybe_unused]] const Point& outside) const {
    if constexpr (std::same_as<Boundaries, Boundary>) {
      return boundaries;
    } else if constexpr (accepts<Boundaries, Types<Point>>) {
      return call<Space>(boundaries, outside);
    } else {
      return call<Space>(boundaries, inside, outside);
    }
  }

  // The stencil is of a view that is 1 on active cells, which is faster than asking the masks.
  SPOROS_INLINE void operator()(const typename Grid::Cell& cell, const StarOf<float, Grid>& is_active,
                                int64_t& dirichlet_faces) const {
    unsigned links = 0;
    static_for<2 * Grid::rank>(
        [&](int face) SPOROS_ALWAYS_INLINE { links |= (is_active(across<Grid::rank>(face)) != 0 ? 1U : 0U) << face; });
    unsigned fixed = 0;
    double source = 0;
    for (uint64_t left = ~links & low_bits(2 * Grid::rank); left != 0; left &= left - 1) {
      const Boundary boundary = between(cell.coord(), seams.wrap(cell.coord() + across<Grid::rank>(lowest_bit(left))));
      fixed |= (boundary.is_dirichlet ? 1U : 0U) << lowest_bit(left);
      source += boundary.value * input_or(boundary.is_dirichlet, 1.0, spacing);
    }
    matrix.links(cell) = static_cast<std::uint16_t>(links | fixed << 8);
    matrix.diagonal(cell) = static_cast<float>(popcount(links | fixed));
    sources(cell) = static_cast<T>(source);
    dirichlet_faces += popcount(fixed);
  }
};

}  // namespace detail

// The matrix and its multigrid levels, for any number of solves until the grid's topology changes.
template <std::floating_point T, class Grid>
class Poisson {
  using Point = typename Grid::Coord;
  using Matrix = detail::FineMatrix<Grid>;

 public:
  using Field = SparseView<T, Grid>;

  // `boundaries` is one Boundary for every face, or a kernel function that returns one for (Coord inactive) or for
  // (Coord active, Coord inactive). Cells outside the domain are inactive.
  template <class Boundaries = Boundary>
  explicit Poisson(const Grid& grid, const Boundaries& boundaries = {}, double spacing = 1)
      : grid_(grid), spacing_(spacing), dirichlet_faces_(assemble(boundaries)) {}

  // Solves from the guess in x, or throws SolverError and leaves x as it was.
  SolveReport solve(const Field& x, const Field& b, const SolveOptions& options = {}) const {
    check(x, b, "sporos::Poisson::solve");
    detail::tolerance_for<T>(options);
    SolveOptions scaled = options;
    scaled.absolute_tolerance *= spacing_ * spacing_;
    return sealed_.empty() ? iterate(x, right_side(b), scaled) : solve_sealed(x, right_side(b), scaled);
  }

  // The cycle works in blocks, so packed views are copied to those.
  template <std::same_as<PackedView<T, Grid>> Packed>
  SolveReport solve(const Packed& x, const Packed& b, const SolveOptions& options = {}) const {
    SolveReport report;
    detail::change_in_blocks(x, [&](const Field& own) { report = solve(own, detail::in_blocks(b), options); });
    return report;
  }

  // out = -laplacian(in), for a spacing of 1 and boundary values of 0.
  void apply(const Field& out, const Field& in) const {
    check(out, in, "sporos::Poisson::apply");
    if (!detail::is_zero(in.background()) || in.data() == out.data()) {
      throw Error("sporos::Poisson::apply: the input '" + in.label() +
                  "' needs a background of 0, and cannot be the output");
    }
    detail::sweep("sporos::poisson::apply", out, in, detail::MatrixProduct<T, Grid>{matrix_.diagonal});
  }

  // One V-cycle, in float: a fixed, symmetric approximation of the inverse of apply(). `out` may be `in`.
  void precondition(const Field& out, const Field& in) const {
    check(out, in, "sporos::Poisson::precondition");
    const double unit = detail::unit_for(norm_inf(in));
    inverse_.load(in, unit);
    inverse_.store(out, inverse_.cycle(), unit);
  }

  int levels() const { return inverse_.cycle.levels(); }

 private:
  template <class Boundaries>
  int64_t assemble(const Boundaries& boundaries) const {
    static_assert(std::same_as<Boundaries, Boundary> || detail::accepts<Boundaries, detail::Types<Point>> ||
                      detail::accepts<Boundaries, detail::Types<Point, Point>>,
                  "give a Boundary, or a const function of (Coord inactive) or (Coord active, Coord inactive) that "
                  "returns one");
    if (!has_normal_square(spacing_)) {
      throw DomainError("sporos::Poisson on '" + grid_.label() + "': the spacing must be positive, and its square " +
                        "within the range of the views' type");
    }
    const auto ones = detail::work_view<float>("sporos::poisson::ones", grid_);
    fill(ones, 1);
    int64_t faces = 0;
    parallel_reduce("sporos::poisson::assemble", ActivePolicy(grid_).with(stencil<Star<1>>(ones)),
                    detail::AssemblePoisson<T, Grid, Boundaries>{
                        matrix_, sources_, boundaries, spacing_, {grid_.domain(), grid_.periodic().axes()}},
                    faces);
    return faces;
  }

  static bool has_normal_square(double given) {
    const double x = detail::input_or(detail::is_finite(given), given, 0);
    return x >= __builtin_sqrt(std::numeric_limits<T>::min()) && x < __builtin_sqrt(std::numeric_limits<T>::max());
  }

  // For a spacing of 1 and boundary values of 0. It is a copy if there are sealed parts, whose means must go.
  Field right_side(const Field& b) const {
    if (spacing_ == 1 && !has_sources_ && sealed_.empty()) return b;
    const Field right = detail::work_view<T>("sporos::poisson::right", grid_);
    axpy(static_cast<T>(spacing_ * spacing_), b, right);
    if (has_sources_) axpy(1, sources_, right);
    return right;
  }

  SolveReport iterate(const Field& x, const Field& right, const SolveOptions& options) const {
    const auto product = [this](const Field& out, const Field& in) { apply(out, in); };
    detail::PoissonSearch<T, Grid> search(inverse_);
    return detail::ConjugateGradients(product, search, detail::System::definite, x, right, options).solve();
  }

  // The iteration sees only what varies within each sealed part. The guess's means are put back afterwards, so their
  // rounding, which may be far above a small right side, does not count against the tolerance.
  SolveReport solve_sealed(const Field& x, const Field& right, SolveOptions options) const {
    const double size = norm_2(right);
    if (!detail::is_finite(size) || !detail::is_finite(norm_2(x))) return iterate(x, right, options);  // It throws.
    const double tolerance = detail::tolerance_for<T>(options);
    options.absolute_tolerance = detail::max(options.absolute_tolerance, tolerance * size);
    const detail::Balance<T, Grid> balance(sealed_, right, spacing_ * spacing_);
    const double imbalance = balance.norm() / detail::max(size, std::numeric_limits<double>::min());
    balance.restore(detail::max(options.absolute_tolerance, std::numeric_limits<T>::epsilon() * size), x.label(),
                    {0, imbalance, imbalance});

    const Field varying = detail::work_view<T>(x.label(), grid_);
    axpy(1, x, varying);
    const std::vector<double> means = sealed_.means(varying);
    set_means(varying, means, std::vector<double>(means.size()));
    SolveReport report = iterate(varying, right, options);
    set_means(varying, sealed_.means(varying), means);
    detail::combine("sporos::cg::copy", x, {1, varying, 0, varying});
    report.residual *= __builtin_sqrt(detail::max(1 - imbalance * imbalance, 0.0));  // Relative to all of b.
    report.imbalance = imbalance;
    return report;
  }

  void set_means(const Field& x, const std::vector<double>& from, std::vector<double> to) const {
    for (size_t part = 0; part < to.size(); ++part) to[part] -= from[part];
    sealed_.shift(x, to);
  }

  bool is_floating() const { return dirichlet_faces_ == 0 && cells_ > 0; }

  void check(const Field& a, const Field& b, const char* label) const {
    detail::require_same_grid(sources_, a, label);
    detail::require_same_grid(sources_, b, label);
    if (changes_.saw_either(grid_.storage())) {
      throw Error(std::string(label) + ": the grid '" + grid_.label() + "' has changed; make a new Poisson");
    }
  }

  Grid grid_;
  double spacing_;
  int64_t cells_ = grid_.active_count();
  detail::ChangeWatch changes_{grid_.storage()};
  Matrix matrix_{grid_};
  Field sources_{"sporos::poisson::sources", grid_};
  int64_t dirichlet_faces_;
  bool has_sources_ = !detail::is_zero(norm_inf(sources_));
  detail::SealedParts<Grid> sealed_{matrix_, dirichlet_faces_ > 0};
  detail::PoissonPreconditioner<Grid> inverse_{matrix_, is_floating()};
};

template <template <class, class> class View, std::floating_point T, class Grid, class Boundaries = Boundary>
SolveReport solve_poisson(const View<T, Grid>& x, const View<T, Grid>& b, const Boundaries& boundaries = {},
                          double spacing = 1, const SolveOptions& options = {}) {
  return Poisson<T, Grid>(x.grid(), boundaries, spacing).solve(x, b, options);
}

}  // namespace sporos
