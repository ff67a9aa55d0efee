// The half of a back end that needs no user type. The other half is in backend.hpp.
#pragma once

#include <sporos/core/memory/fills.hpp>

namespace sporos::detail {

// Two sets of arrays that a sort moves between. `keys` and `values` hold the input, and then the result.
struct SortArrays {
  uint32_t* keys;
  uint64_t* values;
  uint32_t* spare_keys;
  uint64_t* spare_values;
};

struct AddressRange {
  // Whether the system knows that the addresses are taken; if not, how pages are mapped at them.
  enum class Mapping : std::uint8_t { ahead, where_free, forced };

  char* start = nullptr;
  size_t bytes = 0;
  Mapping mapping = Mapping::ahead;
};

struct Committed {
  size_t bytes;
  const char* obstacle = nullptr;  // If growth failed: any cause other than a lack of memory.
};

class Runtime {
 public:
  virtual int concurrency(AnySpace space) = 0;
  virtual void wait(AnySpace space) = 0;
  // Waits for every instance, and for kernels that others launched.
  virtual void wait_for_all() = 0;
  // Whether Sporos has given work to more than one instance. Until it does, their order needs no wait: the first use
  // of a second one waits for the device.
  virtual bool has_many_instances() { return false; }

  virtual size_t total_memory() = 0;
  // Returns null when the memory is not available.
  virtual void* allocate(size_t bytes) = 0;
  virtual void deallocate(void* data, size_t bytes) noexcept = 0;

  // For a Mailbox.
  virtual void* take_mailbox() { return nullptr; }
  virtual void return_mailbox(void* /*data*/) noexcept {}

  // Sets addresses aside, with no memory behind them: `bytes`, or fewer if addresses are scarce.
  virtual AddressRange reserve(size_t bytes) = 0;
  // Puts zeroed memory behind the range up to at least `bytes`. Returns the new total, or the old one if it cannot
  // and still leave `keep_free` available.
  virtual Committed commit(AnySpace space, AddressRange range, size_t committed, size_t bytes, size_t keep_free) = 0;
  // A hint that this committed memory is about to be written.
  virtual void prefault(char* /*start*/, size_t /*bytes*/) {}
  // Gives back the memory beyond `bytes`, as far as it can. Returns the new total.
  virtual size_t decommit(AddressRange range, size_t committed, size_t bytes) noexcept = 0;
  virtual void release(AddressRange range, size_t committed) noexcept = 0;

  // In the instance's order. Either side may be host memory; wait before reading or changing it.
  virtual void copy(AnySpace space, void* to, const void* from, size_t bytes) = 0;
  virtual void set_bytes(AnySpace space, void* to, unsigned char byte, size_t bytes) = 0;
  // Copies the first `period` bytes over the rest.
  virtual void repeat(AnySpace space, void* data, size_t period, size_t bytes) = 0;
  // For a device.
  virtual void run_fills(AnySpace /*space*/, const FillBatch& /*batch*/) {}

  // Stable, by keys below 2^key_bits.
  virtual void sort(AnySpace space, SortArrays& arrays, int64_t count, int key_bits) = 0;

 protected:
  ~Runtime() = default;
};

Runtime& runtime(AnySpace space);

void fetch_bytes(AnySpace space, void* to, const void* from, size_t bytes);

// Reads an object from the space's memory, after the work that is queued there.
template <class T>
T fetch(AnySpace space, const T* from) {
  if (space.on_host()) return *from;
  T value{};
  fetch_bytes(space, &value, from, sizeof(T));
  return value;
}

}  // namespace sporos::detail
