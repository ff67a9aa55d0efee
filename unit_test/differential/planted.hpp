// Included before all else, this makes the library's loops promise the compiler too much. The comparison must notice.
#pragma once

#include <sporos/core/macros.hpp>

#ifndef SPOROS_ROW_LOOP
#error "The library's loops no longer use SPOROS_ROW_LOOP, so the fault needs planting elsewhere"
#endif
#undef SPOROS_ROW_LOOP

#ifdef __clang__
// This lets Clang reassociate a floating-point sum.
#define SPOROS_ROW_LOOP _Pragma("clang loop vectorize(enable) unroll(disable)")
#pragma clang diagnostic ignored "-Wpass-failed"
#else
// This lets GCC ignore what one iteration leaves for the next, and share a local array between them.
#define SPOROS_ROW_LOOP _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif
