// What Sporos leaves to the runtime of an application that has one of its own.
#pragma once

#include <sporos/core/tools/tools.hpp>

namespace sporos::detail {

// It hears the profiling events, in place of a tool that Sporos would load.
class Application : public tools::Listener {
 public:
  // The stream of the default Cuda instance, at this moment.
  virtual CUstream_st* default_stream() const = 0;
  // As BorrowHandles, for the application's handles on this thread. Returns the setting before.
  virtual bool borrow_handles(bool borrow) const = 0;

 protected:
  ~Application() = default;
};

// Set before the first use of Sporos, or never.
extern const Application* application;

}  // namespace sporos::detail
