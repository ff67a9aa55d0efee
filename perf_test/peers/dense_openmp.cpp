// The dense workloads as hand-written OpenMP loops.
#include "dense.hpp"

namespace bench {
namespace {

struct WithOpenMP {
  static void triad(float* a, const float* b, const float* c, int64_t n) {
#pragma omp parallel for simd schedule(static)
    for (int64_t i = 0; i < n; ++i) a[i] = b[i] + 3 * c[i];
  }

  static float dot(const float* x, const float* y, int64_t n) {
    float sum = 0;
#pragma omp parallel for simd schedule(static) reduction(+ : sum)
    for (int64_t i = 0; i < n; ++i) sum += x[i] * y[i];
    return sum;
  }

  static void laplace(float* y, const float* x, int64_t n) {
#pragma omp parallel for collapse(2) schedule(static)
    for (int64_t i = 1; i < n - 1; ++i) {
      for (int64_t j = 1; j < n - 1; ++j) {
        const float* in = x + (i * n + j) * n;
        float* out = y + (i * n + j) * n;
#pragma omp simd
        for (int64_t k = 1; k < n - 1; ++k) {
          out[k] = in[k - n * n] + in[k + n * n] + in[k - n] + in[k + n] + in[k - 1] + in[k + 1] - 6 * in[k];
        }
      }
    }
  }
};

}  // namespace

void add_native_dense() { add_dense<WithOpenMP>("hand-written"); }

}  // namespace bench
