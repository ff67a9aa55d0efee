#include "lbm_list.hpp"

#include <array>
#include <cstdint>

namespace bench {
namespace {

// The last nine are the opposites of the first nine, in reverse.
constexpr int e[19][3] = {{1, 1, 0},  {1, 0, 1},  {1, 0, 0},  {1, 0, -1},  {1, -1, 0}, {0, 1, 1},  {0, 1, 0},
                          {0, 1, -1}, {0, 0, 1},  {0, 0, 0},  {0, 0, -1},  {0, -1, 1}, {0, -1, 0}, {0, -1, -1},
                          {-1, 1, 0}, {-1, 0, 1}, {-1, 0, 0}, {-1, 0, -1}, {-1, -1, 0}};

constexpr double weight(int q) {
  const int squares = e[q][0] * e[q][0] + e[q][1] * e[q][1] + e[q][2] * e[q][2];
  return squares == 0 ? 1.0 / 3 : 1.0 / (18 * squares);
}

template <class T>
struct List {
  std::vector<std::array<std::uint32_t, 18>> links;
  std::vector<T> f, next;
  T omega, force;

  void step() {
    const T* __restrict from = f.data();
    T* __restrict to = next.data();
#pragma omp parallel for schedule(static)
    for (size_t cell = 0; cell < links.size(); ++cell) {
      T in[19], rho = 0, u[3] = {};
#pragma GCC unroll 19
      for (int q = 0; q < 19; ++q) {
        rho += in[q] = from[q == 9 ? 19 * cell + 9 : links[cell][q < 9 ? q : q - 1]];
        for (int a = 0; a < 3; ++a) {
          if (e[q][a] != 0) u[a] += e[q][a] > 0 ? in[q] : -in[q];
        }
      }
      for (T& own : u) own *= 1 / rho;
      const T base = 1 - T(1.5) * (u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
#pragma GCC unroll 10
      for (int q = 0; q < 10; ++q) {  // Opposite directions share most of the work.
        T eu = 0;
        for (int a = 0; a < 3; ++a) {
          if (e[q][a] != 0) eu += e[q][a] > 0 ? u[a] : -u[a];
        }
        const T scale = omega * T(weight(q)) * rho;
        const T even = scale * (base + T(4.5) * eu * eu);
        const T odd = 3 * scale * eu + T(3 * weight(q) * e[q][0]) * force;
        to[19 * cell + q] = (1 - omega) * in[q] + even + odd;
        to[19 * cell + 18 - q] = (1 - omega) * in[18 - q] + even - odd;
      }
    }
    f.swap(next);
  }
};

}  // namespace

template <class T>
Trial lbm_by_list(const std::vector<char>& is_fluid, int n, double tau, double force) {
  std::vector<std::uint32_t> numbers(is_fluid.size());
  std::uint32_t count = 0;
  for (size_t i = 0; i < is_fluid.size(); ++i) numbers[i] = is_fluid[i] != 0 ? count++ : 0;
  const auto list = std::make_shared<List<T>>(List<T>{{}, {}, {}, T(1 / tau), T(force)});
  for (int i = 0; i < n * n * n; ++i) {
    if (is_fluid[i] == 0) continue;
    auto& links = list->links.emplace_back();
    for (int q = 0; q < 19; ++q) {
      list->f.push_back(T(weight(q)));
      const int other = ((i / n / n - e[q][0] + n) % n * n + (i / n - e[q][1] + n) % n) * n + (i - e[q][2] + n) % n;
      if (q != 9) links[q < 9 ? q : q - 1] = is_fluid[other] != 0 ? 19 * numbers[other] + q : 19 * numbers[i] + 18 - q;
    }
  }
  list->next = list->f;
  const auto momentum = [list] {
    double total = 0;
    for (size_t i = 0; i < list->f.size(); ++i) total += e[i % 19][0] * double{list->f[i]};
    return total;
  };
  return {[list] { list->step(); }, momentum};
}

template Trial lbm_by_list<float>(const std::vector<char>&, int, double, double);
template Trial lbm_by_list<double>(const std::vector<char>&, int, double, double);

}  // namespace bench
