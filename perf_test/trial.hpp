// What a contender hands to the benchmarks. The peers see only this and shapes.hpp, so they compile without Sporos.
#pragma once

#include <functional>
#include <map>
#include <memory>

namespace bench {

// One contender's way through a workload, with its data already built.
struct Trial {
  std::function<void()> work;
  // After the first work(). All the contenders of a workload must give the same number.
  std::function<double()> result = nullptr;
  // If there is one, it comes before each work(), and is not timed.
  std::function<void()> prepare = nullptr;
};

// For work that returns its result.
template <class Work>
Trial trial_returning(const Work& work) {
  const auto result = std::make_shared<double>();
  return {[result, work] { *result = work(); }, [result] { return *result; }};
}

// The one T that is built from this key. It is never destroyed, since the library that made it may have ended first.
template <class T, class Key>
T& cached(const Key& key) {
  static auto* const made = new std::map<const Key*, T>;
  return made->try_emplace(&key, key).first->second;
}

// Set by --tiny: every size shrinks so that a program takes a moment, and still checks its results.
inline bool is_tiny = false;

template <class T>
T sized(T full, T tiny) {
  return is_tiny ? tiny : full;
}

}  // namespace bench
