// The optional peers on the host. Call one only under `if constexpr` of its has_ constant.
#pragma once

#include "shapes.hpp"

namespace bench {

inline constexpr bool has_openvdb = SPOROS_BENCH_OPENVDB;
inline constexpr bool has_nanovdb = SPOROS_BENCH_NANOVDB;
inline constexpr bool has_kokkos = SPOROS_BENCH_KOKKOS;
inline constexpr bool has_kokkos_kernels = SPOROS_BENCH_KOKKOS_KERNELS;

// How reads find their cells. An accessor remembers its last nodes, which is wasted on shuffled cells.
enum class Lookup : std::uint8_t { accessor, from_root };
// Whether a build's memory comes from the system, or is what the build before it left.
enum class Memory : std::uint8_t { fresh, reused };
enum class Morphology : std::uint8_t { dilate, erode };

// Each grid holds value_at on the shape's cells. The results are: of a stencil, the sum of its squares; of axpy, reads
// and activation, the sum of the values; of morphology, the count of cells.
namespace with_openvdb {
// Returns the version.
std::string start(int threads);
Points read_cells(const std::string& path);
Trial laplace(const Shape& shape);
Trial laplace_on_buffers(const Shape& shape);
Trial axpy(const Shape& shape);
Trial read(const Shape& shape, Order order, Lookup lookup);
Trial activate(const Shape& shape, Order order, Memory memory);
Trial reshape(const Shape& shape, Morphology how, bool by_cube);
}  // namespace with_openvdb

namespace with_nanovdb {
std::string version();
Trial laplace(const Shape& shape);
Trial read(const Shape& shape, Order order, Lookup lookup);
}  // namespace with_nanovdb

// In compressed rows.
struct Matrix {
  std::vector<int> starts;
  std::vector<int> columns;
  std::vector<float> weights;
};

namespace with_kokkos {
// Returns whether it has as many threads as Sporos, and so is a fair peer.
bool start(int threads);
// With Kokkos Kernels. The vector holds value_at, in scan order.
Trial spmv(const Shape& shape, const Matrix& matrix);
}  // namespace with_kokkos

}  // namespace bench
