// Apart from the device's copy of the solver, because nvcc makes slow host code of a SPOROS_LAMBDA.
#include "simulation_on.hpp"

namespace mpm3d {

template std::unique_ptr<Simulation> make_simulation<sp::Serial>(const Options&, std::span<const Point>);
#ifdef SPOROS_ENABLE_OPENMP
template std::unique_ptr<Simulation> make_simulation<sp::OpenMP>(const Options&, std::span<const Point>);
#endif

}  // namespace mpm3d
