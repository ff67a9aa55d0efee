#include <sporos/algorithms/solvers/rounding_noise.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <vector>

namespace sporos::detail {
namespace {

using Sample = std::map<Coord<4>, double>;

// A few stretches of the list, so that most of its cells have their neighbours in it.
Sample sample_of(const std::vector<CellValue>& values) {
  constexpr size_t stretches = 8;
  constexpr size_t length = 128;
  Sample sample;
  for (size_t stretch = 0; stretch < stretches; ++stretch) {
    const size_t first = stretch * values.size() / stretches;
    for (size_t n = first; n < std::min(first + length, values.size()); ++n) sample[values[n].cell] = values[n].value;
  }
  return sample;
}

// Those between two cells of a sample.
struct Faces {
  int count = 0;
  int sign_changes = 0;
};

Faces faces_in(const Sample& sample) {
  Faces faces;
  for (const auto& [cell, value] : sample) {
    for (int axis = 0; axis < 4; ++axis) {
      Coord<4> next = cell;
      ++next[axis];
      const auto other = sample.find(next);
      if (other == sample.end()) continue;
      ++faces.count;
      faces.sign_changes += (value < 0) != (other->second < 0) ? 1 : 0;
    }
  }
  return faces;
}

// Whether it needs only half of its type's digits, apart from a few roundings.
bool is_short(double number, double epsilon) {
  const double half_the_digits = std::ldexp(1, 1 - std::ilogb(epsilon) / 2);
  int exponent = 0;
  const double digits = half_the_digits * std::frexp(number, &exponent);
  return std::abs(digits - std::round(digits)) <= 4 * epsilon * half_the_digits;
}

// A difference of nearly equal numbers has lost its leading digits, and so has few. A common factor, such as a density
// over a time step, hides that in the values but not in their ratios to one that had a single digit.
bool has_few_digits(const Sample& sample, double epsilon) {
  return std::ranges::any_of(sample, [&](const auto& base) {
    auto misses_left = std::ssize(sample) / 4;
    return std::ranges::all_of(
        sample, [&](const auto& other) { return is_short(other.second / base.second, epsilon) || misses_left-- > 0; });
  });
}

// Data has few digits too if it is all of one size, or counts something.
bool looks_exact(const Sample& sample, double largest, double unit, double epsilon) {
  if (std::ranges::all_of(sample, [&](const auto& entry) { return std::abs(entry.second) > largest / 4; })) return true;
  if (largest * tiny(epsilon) > unit) return false;
  bool has_odd = false;
  for (const auto& [cell, value] : sample) {
    const double count = value / unit;
    if (std::abs(count - std::round(count)) > 4 * epsilon * std::abs(count)) return false;
    has_odd |= std::llround(count) % 2 != 0;
  }
  return has_odd;
}

bool is_near_epsilon(double magnitude, double epsilon) {
  return magnitude >= epsilon / 64 && magnitude <= tiny(epsilon) / 16;
}

// Where most differences are exact, as on a spacing that is a power of two, only the odd cell or line is left over.
// Point sources look the same, so the size and the digits must both be right.
bool are_stray_bits(const Sample& sample, double largest, double epsilon) {
  std::set<double> distinct;
  for (const auto& [cell, value] : sample) distinct.insert(value);
  return faces_in(sample).count <= 5 * std::ssize(sample) / 4 && has_few_digits(sample, epsilon) &&
         (is_last_bits(largest, epsilon) || (is_near_epsilon(largest, epsilon) && distinct.size() > 2));
}

// Independent errors change sign across half of the faces. Fewer do where a flow is the same along an axis.
bool is_rough(const Sample& sample) {
  const Faces faces = faces_in(sample);
  return std::ssize(sample) >= least_noisy_cells && faces.sign_changes >= std::max(4, faces.count / 6);
}

}  // namespace

bool is_last_bits(double magnitude, double epsilon) {
  return is_near_epsilon(magnitude, epsilon) && is_short(magnitude, epsilon);
}

// The spread of a sum of independent errors, and the bias.
double Noise::largest_mean(int64_t region) const {
  const auto n = static_cast<double>(std::min(region, cells));
  return level * ((4 * std::sqrt(n) + bias * n) / static_cast<double>(region));
}

Noise noise_in(std::span<const CellValue> values, double unit, double epsilon) {
  double largest = 0;
  for (const CellValue& entry : values) largest = std::max(largest, std::abs(entry.value));
  // Only the larger values are judged, so a real source cannot hide among much smaller noise.
  std::vector<CellValue> large;
  double squares = 0;
  for (const CellValue& entry : values) {
    if (std::abs(entry.value) <= largest / 1024) continue;
    large.push_back(entry);
    squares += std::pow(entry.value / largest, 2);
  }
  if (large.empty()) return {};
  const double level = largest * std::sqrt(squares / static_cast<double>(large.size()));
  const Sample sample = sample_of(large);
  const bool is_tiny = largest <= unit * tiny(epsilon);
  const bool is_sparse = large.size() <= std::max<size_t>(values.size() / 2, least_noisy_cells);
  if (is_tiny && is_sparse && are_stray_bits(sample, largest / unit, epsilon)) return {level, std::ssize(large), 1};
  if (!is_rough(sample)) return {};
  if (!is_tiny && (looks_exact(sample, largest, unit, epsilon) || !has_few_digits(sample, epsilon))) return {};
  return {level, std::ssize(large), 1.0 / 32};  // A wall whose velocity is sin(pi) leaks one way.
}

}  // namespace sporos::detail
