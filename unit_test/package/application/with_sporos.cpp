// Runs a sparse job on the host. Given an argument, it runs it on the default space, which may be a GPU.
#include "line.hpp"

int main(int argc, char**) try {
  return expect(argc > 1 ? sum_of(make_line<sp::DefaultExecutionSpace>()) : sum_of(make_line<sp::Serial>()), line_sum);
} catch (const sp::Error& error) {
  std::puts(error.what());
  return 1;
}
