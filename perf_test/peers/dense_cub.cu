// The dense workloads through cudaMemset and CUB.
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_transform.cuh>

#include "dense.hpp"

namespace bench {

template <class T>
struct Triad {
  __device__ T operator()(T b, T c) const { return static_cast<T>(b + 3 * c); }
};

// A call that fails leaves a wrong result, which the benchmark checks for.
struct WithCub {
  template <class T>
  static void fill(T* data, int64_t n, T /*value*/) {
    cudaMemsetAsync(data, 1, n * sizeof(T));
  }

  template <class T>
  static void triad(T* a, T* b, T* c, int64_t n) {
    cub::DeviceTransform::Transform(cuda::std::make_tuple(b, c), a, n, Triad<T>{});
  }

  static float sum(float* data, int64_t n) {
    static const Array<char> workspace("workspace", 1 << 20);
    static const sp::View<float, Space> result("result");
    size_t bytes = workspace.size();
    cub::DeviceReduce::Sum(workspace.data(), bytes, data, result.data(), n);
    float total = 0;
    cudaMemcpy(&total, result.data(), sizeof(total), cudaMemcpyDeviceToHost);
    return total;
  }
};

void add_native_dense() { add_dense<WithCub>("cuda"); }

}  // namespace bench
