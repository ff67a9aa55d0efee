// The files that the command line names, in a build with or without the openvdb component.
#pragma once

#include <sporos/core/error.hpp>
#ifdef WITH_OPENVDB
#include <sporos/openvdb.hpp>
#endif

#include "file_options.hpp"

#ifdef WITH_OPENVDB
// As double, which holds every scalar type but int64_t.
template <class Grid>
sporos::VdbVolume<double, Grid> read_input(const FileOptions& options) {
  sporos::VdbChoice choice;
  if (options.grid) {
    const std::optional<int> index = as_number(*options.grid);
    choice = index ? sporos::VdbChoice(*index) : sporos::VdbChoice(*options.grid);
  }
  return sporos::read_vdb<double, Grid>(*options.input, choice);
}
#else
inline void refuse_files(const FileOptions& options) {
  if (options.input || options.output)
    throw sporos::Error(".vdb files need the openvdb component, which this build lacks");
}
#endif
