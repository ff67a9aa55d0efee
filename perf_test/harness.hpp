// Registering and checking benchmarks. A name is "workload/contender"; those of Sporos begin with "sporos".
#pragma once

#include "trial.hpp"

#include <benchmark/benchmark.h>

#include <string>

namespace bench {

inline bool has_failed = false;

benchmark::internal::Benchmark* add(const std::string& workload, const std::string& contender,
                                    const std::function<void(benchmark::State&)>& body);

// Returns is_right, and fails the benchmark and the program if it is false.
bool check(benchmark::State& state, bool is_right);

// Shows the numbers in the label, where scripts/bench compares them with those of peers in other processes.
void show_result(benchmark::State& state, std::initializer_list<double> numbers);

// What one pass through a workload must give, and how much it does.
struct Facts {
  double result;
  int64_t items;
  int64_t bytes = 0;
};

// Builds nothing until a contender runs, so a filter saves the time and the memory.
struct Workload {
  std::string name;
  std::function<Facts()> facts;

  void add(const std::string& contender, const std::function<Trial()>& make) const;
};

}  // namespace bench
