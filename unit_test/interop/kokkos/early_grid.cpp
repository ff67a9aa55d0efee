// A grid that is made before main and destroyed after it, in a file that knows nothing of Kokkos.
#include "early_grid.hpp"

const test::EarlyGrid test::early_grid("early", {64});
