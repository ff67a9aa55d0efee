// A shape as a NanoVDB grid in host memory. The builder moved in NanoVDB 32.7.
#pragma once

#include <nanovdb/NanoVDB.h>
#if NANOVDB_MINOR_VERSION_NUMBER >= 7
#include <nanovdb/tools/CreateNanoGrid.h>
#else
#include <nanovdb/util/GridBuilder.h>
#endif

#include "shapes.hpp"

namespace bench::with_nanovdb {

inline nanovdb::GridHandle<> build(const Shape& shape) {
  const auto fill = [&](auto& builder) {
    auto accessor = builder.getAccessor();
    for (const auto& [i, j, k] : shape.points()) accessor.setValue({i, j, k}, value_at(i, j, k));
  };
#if NANOVDB_MINOR_VERSION_NUMBER >= 7
  nanovdb::tools::build::Grid<float> builder(0.0f);
  fill(builder);
  return nanovdb::tools::createNanoGrid(builder);
#else
  nanovdb::GridBuilder<float> builder(0.0f);
  fill(builder);
  return builder.getHandle<>();
#endif
}

}  // namespace bench::with_nanovdb
