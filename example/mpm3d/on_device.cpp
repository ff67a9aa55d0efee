#include "simulation_on.hpp"

#ifdef SPOROS_ENABLE_CUDA
template std::unique_ptr<mpm3d::Simulation> mpm3d::make_simulation<sporos::Cuda>(const Options&,
                                                                                 std::span<const Point>);
#endif
