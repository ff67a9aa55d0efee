// Dense loops through Sporos.
#include "dense.hpp"
#include "peers/peers.hpp"

namespace bench {

struct WithSporos {
  // A device thread should move 16 bytes at a time.
  template <class T>
  using Streaming = sp::RangePolicy<Space, sp::StaticBatchSize<on_device ? 16 / sizeof(T) : 1>>;

  template <class T>
  static void fill(T* data, int64_t n, T value) {
    const Array<T> x(data, n);
    sp::parallel_for("fill", Streaming<T>(0, n), SPOROS_LAMBDA(int64_t i) { x(i) = value; });
  }

  template <class T>
  static void triad(T* a_data, T* b_data, T* c_data, int64_t n) {
    const Array<T> a(a_data, n);
    const Array<T> b(b_data, n);
    const Array<T> c(c_data, n);
    sp::parallel_for("triad", Streaming<T>(0, n), SPOROS_LAMBDA(int64_t i) { a(i) = static_cast<T>(b(i) + 3 * c(i)); });
  }

  static float sum(float* data, int64_t n) {
    const Array<float> x(data, n);
    float total = 0;
    sp::parallel_reduce("sum", Streaming<float>(0, n), SPOROS_LAMBDA(int64_t i, float& s) { s += x(i); }, total);
    return total;
  }

  static float dot(float* x_data, float* y_data, int64_t n) {
    const Array<float> x(x_data, n);
    const Array<float> y(y_data, n);
    float total = 0;
    sp::parallel_reduce(
        "dot", sp::RangePolicy<Space>(0, n), SPOROS_LAMBDA(int i, float& s) { s += x(i) * y(i); }, total);
    return total;
  }

  static void laplace(float* y_data, float* x_data, int n) {
    const sp::View<float***, Space> y(y_data, n, n, n);
    const sp::View<float***, Space> x(x_data, n, n, n);
    sp::parallel_for(
        "laplace", sp::MDRangePolicy<Space, sp::Rank<3>>({1, 1, 1}, {n - 1, n - 1, n - 1}),
        SPOROS_LAMBDA(int i, int j, int k) {
          y(i, j, k) = x(i - 1, j, k) + x(i + 1, j, k) + x(i, j - 1, k) + x(i, j + 1, k) + x(i, j, k - 1) +
                       x(i, j, k + 1) - 6 * x(i, j, k);
        });
  }
};

// From LayoutRight to LayoutLeft, beside a blocked loop on one thread.
void add_transpose(int rows, int columns) {
  using Right = sp::View<float**, sp::LayoutRight, sp::HostSpace>;
  using Left = sp::View<float**, sp::LayoutLeft, sp::HostSpace>;
  const auto by_blocks = [](const Left& to, const Right& from) {
    constexpr int side = 32;
    const int m = to.extent_int(0), n = to.extent_int(1);
    for (int j0 = 0; j0 < n; j0 += side) {
      for (int i0 = 0; i0 < m; i0 += side) {
        for (int j = j0; j < std::min(j0 + side, n); ++j) {
          for (int i = i0; i < std::min(i0 + side, m); ++i) to.data()[j * m + i] = from.data()[i * n + j];
        }
      }
    }
  };
  for (const bool is_ours : {true, false}) {
    const std::string workload = "transpose " + std::to_string(rows) + " x " + std::to_string(columns);
    add(workload, is_ours ? "sporos" : "blocked loop", [=](benchmark::State& state) {
      const Right from("from", sized(rows, std::min(rows, 50)), sized(columns, std::min(columns, 70)));
      const Left to("to", from.extent(0), from.extent(1));
      for (size_t n = 0; n < from.size(); ++n) from.data()[n] = static_cast<float>(n % 9973);
      const auto is_right = [&] {
        size_t right = 0;
        for (size_t n = 0; n < from.size(); ++n) right += to(n / to.extent(1), n % to.extent(1)) == from.data()[n];
        return right == from.size();
      };
      run(state, [&] { is_ours ? sp::deep_copy(to, from) : by_blocks(to, from); }, is_right);
    });
  }
}

}  // namespace bench

void add_benchmarks() {
  bench::add_dense<bench::WithSporos>("sporos");
  bench::add_native_dense();
  if constexpr (!bench::on_device) {
    bench::add_transpose(10, 1'000'000);
    bench::add_transpose(1'000'000, 10);
    bench::add_transpose(4096, 4096);
  }
  if constexpr (bench::has_kokkos) {
    if (bench::with_kokkos::start(bench::Space().concurrency())) bench::add_kokkos_dense();
  }
}
