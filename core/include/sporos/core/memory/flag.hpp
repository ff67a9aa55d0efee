// A flag that kernels raise, which later kernels read in their own memory and the host reads with no copy.
#pragma once

#include <sporos/core/memory/atomics.hpp>
#include <sporos/core/memory/owners.hpp>

namespace sporos::detail {

class Flag {
 public:
  // What a kernel holds. One that was not given by a Flag is never raised.
  struct Handle {
    int* own = nullptr;
    int* for_host = nullptr;

    SPOROS_INLINE bool was_raised() const { return own != nullptr && load_published(own) != 0; }
    SPOROS_INLINE void raise() const {
      if (was_raised()) return;
      raise_flag(own);
      SPOROS_ON_DEVICE(*for_host = 1;)
    }
  };

  Flag(AnySpace space, std::string label) : space_(space), mailbox_(space), own_(space, std::move(label)) {
    own_.allocate(sizeof(int));
    lower();
  }

  Handle handle() const { return {own_.as<int>(), space_.on_host() ? own_.as<int>() : mailbox_.as<int>()}; }

  // These two are for when the kernels that could raise it have finished.
  bool is_raised() const { return *handle().for_host != 0; }
  void lower() const {
    *handle().for_host = 0;
    runtime(space_).set_bytes(space_, own_.as<int>(), 0, sizeof(int));
  }

 private:
  AnySpace space_;
  Mailbox mailbox_;  // It outlives the buffer, whose end waits for the device.
  Buffer own_;
};

}  // namespace sporos::detail
