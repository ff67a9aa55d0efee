// Launches a kernel straight on the stand-in, with none of the back end in between.
#pragma once

#include <stand_in/control.hpp>
#include <support/spaces.hpp>

namespace test {

template <int MaxThreads = 0, class Body>
cudaError_t launch(unsigned blocks, unsigned threads, const Body& body, size_t shared_bytes = 0,
                   cudaStream_t stream = nullptr) {
  const cudaLaunchConfig_t config{blocks, threads, shared_bytes, stream};
  cudaLaunchKernelEx(&config, sp::detail::cuda::entry_point<Body, MaxThreads, 0>(), body);
  return cudaGetLastError();
}

inline testing::AssertionResult fence_throws(const std::vector<std::string>& words) {
  return throws<sp::Error>([] { sp::Cuda().fence(); }, words);
}

}  // namespace test
