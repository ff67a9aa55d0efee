#include "harness.hpp"

#include <memory>
#include <optional>
#include <sstream>

namespace bench {
namespace {

// A trial that has run once, since a workload such as axpy has its result only after the first pass.
struct Tried {
  Facts facts;
  Trial trial;
  double result;

  Tried(const Facts& expected, Trial made) : facts(expected), trial(std::move(made)) {
    if (trial.prepare) trial.prepare();
    trial.work();
    result = trial.result();
  }
};

void time(benchmark::State& state, const Trial& trial) {
  for ([[maybe_unused]] auto iteration : state) {
    if (trial.prepare) {
      state.PauseTiming();
      trial.prepare();
      state.ResumeTiming();
    }
    trial.work();
  }
}

}  // namespace

benchmark::internal::Benchmark* add(const std::string& workload, const std::string& contender,
                                    const std::function<void(benchmark::State&)>& body) {
  auto* const added = benchmark::RegisterBenchmark((workload + "/" + contender).c_str(), body);
  if (is_tiny) added->Iterations(1);
  return added->UseRealTime()->Unit(benchmark::kMicrosecond);
}

bool check(benchmark::State& state, bool is_right) {
  if (!is_right) {
    state.SkipWithError("the result is wrong");
    has_failed = true;
  }
  return is_right;
}

void show_result(benchmark::State& state, std::initializer_list<double> numbers) {
  std::ostringstream label;
  label.precision(17);
  label << "result";
  for (const double number : numbers) label << ' ' << number;
  state.SetLabel(label.str());
}

void Workload::add(const std::string& contender, const std::function<Trial()>& make) const {
  bench::add(name, contender, [*this, make, kept = std::make_shared<std::optional<Tried>>()](benchmark::State& state) {
    if (!*kept) {
      const Facts expected = facts();  // First, since finding them may use the contender's views.
      kept->emplace(expected, make());
    }
    const Tried& tried = **kept;
    if (!check(state, tried.result == tried.facts.result)) return;
    time(state, tried.trial);
    show_result(state, {tried.result});
    state.SetItemsProcessed(state.iterations() * tried.facts.items);
    if (tried.facts.bytes > 0) state.SetBytesProcessed(state.iterations() * tried.facts.bytes);
  });
}

}  // namespace bench
