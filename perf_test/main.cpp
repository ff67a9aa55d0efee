// Takes Google Benchmark's options, and --tiny. Fails if any result is wrong.
#include <sporos/core/dispatch/spaces.hpp>

#include "harness.hpp"
#include "peers/peers.hpp"

#include <cstdio>
#include <exception>

// Each program defines it.
void add_benchmarks();

namespace {

void start_peers() {
  using Space = sporos::DefaultExecutionSpace;
  const int threads = sporos::DefaultHostExecutionSpace().concurrency();
  benchmark::AddCustomContext("space", Space::name());
  benchmark::AddCustomContext("threads", std::to_string(threads));
  if constexpr (bench::has_openvdb) benchmark::AddCustomContext("OpenVDB", bench::with_openvdb::start(threads));
  if constexpr (bench::has_nanovdb) benchmark::AddCustomContext("NanoVDB", bench::with_nanovdb::version());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    benchmark::Initialize(&argc, argv);
    bench::is_tiny = argc == 2 && std::string_view(argv[1]) == "--tiny";
    if (!bench::is_tiny && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
    start_peers();
    add_benchmarks();
    benchmark::RunSpecifiedBenchmarks();
    benchmark::ClearRegisteredBenchmarks();  // They hold views, which must go before their libraries end.
    return bench::has_failed ? 1 : 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}
