// Setting memory in a space to copies of host objects, which are read before the call returns.
#pragma once

#include <sporos/core/dispatch/spaces.hpp>

namespace sporos::detail {

// Sets `count` items of `size` bytes each to the object at `value`.
void fill_items(AnySpace space, void* to, int64_t count, const void* value, size_t size);

// A kernel's argument that holds several fills, with their values.
struct FillBatch {
  static constexpr int most_fills = 16;
  static constexpr size_t most_words = 64;

  struct Fill {
    void* to;
    uint32_t end;  // Of its steps, counted through the whole batch.
    std::uint8_t step_bytes;
    std::uint8_t first_word;
    std::uint16_t period;  // In steps.
  };

  int count = 0;
  size_t used_words = 0;
  Fill fills[most_fills];
  uint32_t words[most_words];

  uint32_t steps() const { return count == 0 ? 0 : fills[count - 1].end; }
};

// Fills that do not overlap. On a device they share a kernel, and are queued by the end of run().
class Fills {
 public:
  explicit Fills(AnySpace space) : space_(space) {}

  void add(void* to, int64_t count, const void* value, size_t size);
  template <class T>
  void set(T* to, const std::type_identity_t<T>& value, int64_t count = 1) {
    add(to, count, &value, sizeof(T));
  }
  void run();

  // Whether filling so much takes less time than a launch that would find the parts which need it.
  bool is_cheap(size_t bytes) const;

 private:
  AnySpace space_;
  FillBatch batch_;
};

}  // namespace sporos::detail
