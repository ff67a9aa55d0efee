// NVTX ranges, which are only counted.
#pragma once

// NOLINTBEGIN(readability-identifier-naming): NVTX's names.
int nvtxRangePushA(const char* label);
int nvtxRangePop();
// NOLINTEND(readability-identifier-naming)
