// Each case must fail to compile, with the advice that CMakeLists.txt expects.
#include <sporos/sporos.hpp>

namespace sp = sporos;

using Grid = sp::SparseGrid<sp::Tree<sp::Hash<>, sp::Bitmasked<8, 8>>>;

void misuse([[maybe_unused]] const Grid& grid, [[maybe_unused]] const sp::SparseView<float, Grid>& x) {
#if defined(MISTAKE_no_tree)
  const sp::SparseGrid<sp::Pointer<4, 4>> other("other");
#elif defined(MISTAKE_radius)
  sp::dilate(grid, 1);
#elif defined(MISTAKE_copied_value)
  sp::deep_copy(x, 1);
#elif defined(MISTAKE_no_value)
  sp::transform(sp::ActivePolicy(grid), x, [=](Grid::Cell c) { x(c) = 1; });
#elif defined(MISTAKE_no_verdict)
  sp::deactivate_if(sp::ActivePolicy(grid), [=](Grid::Cell c) { x(c) = 1; });
#endif
}
