// What the page on Kokkos leaves to the reader.
#pragma once

#include <KokkosSparse_spmv.hpp>
