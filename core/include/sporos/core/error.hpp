// The exceptions that Sporos throws.
#pragma once

#include <sporos/core/macros.hpp>

#include <cstdio>
#include <stdexcept>

namespace sporos {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Memory, or a limit that the caller set, ran out.
class CapacityError : public Error {
 public:
  using Error::Error;
};

// A coordinate, an extent or a box is not where it must be.
class DomainError : public Error {
 public:
  using Error::Error;
};

// A kernel cannot be launched as asked.
class LaunchError : public Error {
 public:
  using Error::Error;
};

namespace detail {

[[noreturn, gnu::cold]] void throw_error(const char* message);

// For a bug in a kernel. A device cannot throw, so there the kernel stops and the next fence throws.
SPOROS_INLINE void require(bool condition, const char* message) {
  if (condition) return;
  SPOROS_ON_DEVICE(cuda::print_line(message); __trap();)
  SPOROS_ON_HOST(throw_error(message);)
}

}  // namespace detail
}  // namespace sporos
