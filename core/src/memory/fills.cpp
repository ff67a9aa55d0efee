#include <sporos/core/memory/fills.hpp>

#include <sporos/core/backends/cuda/thresholds.hpp>
#include <sporos/core/backends/host/thresholds.hpp>
#include <sporos/core/backends/runtime.hpp>
#include <sporos/core/math/integers.hpp>

#include <algorithm>
#include <cstring>

namespace sporos::detail {
namespace {

bool is_one_byte_repeated(const void* value, size_t size) {
  const auto* bytes = static_cast<const unsigned char*>(value);
  return std::all_of(bytes, bytes + size, [&](unsigned char byte) { return byte == bytes[0]; });
}

bool fits_in_batch(AnySpace space, size_t size) { return !space.on_host() && size <= sizeof(FillBatch::words); }

}  // namespace

void fill_items(AnySpace space, void* to, int64_t count, const void* value, size_t size) {
  if (count == 0) return;
  const size_t total = static_cast<size_t>(count) * size;
  Runtime& memory = runtime(space);
  if (is_one_byte_repeated(value, size))
    return memory.set_bytes(space, to, *static_cast<const unsigned char*>(value), total);
  if (fits_in_batch(space, size)) {
    Fills first(space);
    first.add(to, 1, value, size);
    first.run();
  } else {
    memory.copy(space, to, value, size);
    memory.wait(space);
  }
  if (count > 1) memory.repeat(space, to, size, total);
}

void Fills::add(void* to, int64_t count, const void* value, size_t size) {
  const size_t total = static_cast<size_t>(count) * size;
  if (!fits_in_batch(space_, size) || !is_cheap(total) || count == 0) return fill_items(space_, to, count, value, size);
  const size_t step = (reinterpret_cast<std::uintptr_t>(to) | size) % sizeof(uint32_t) == 0 ? sizeof(uint32_t) : 1;
  if (is_one_byte_repeated(value, size)) size = step;
  const size_t words = ceil_div(size, sizeof(uint32_t));
  if (batch_.count == FillBatch::most_fills || batch_.used_words + words > FillBatch::most_words) run();
  batch_.fills[batch_.count] = {to, batch_.steps() + static_cast<uint32_t>(total / step),
                                static_cast<std::uint8_t>(step), static_cast<std::uint8_t>(batch_.used_words),
                                static_cast<std::uint16_t>(size / step)};
  std::memcpy(batch_.words + batch_.used_words, value, size);
  batch_.used_words += words;
  ++batch_.count;
}

void Fills::run() {
  if (batch_.count > 0) runtime(space_).run_fills(space_, batch_);
  batch_.count = 0;
  batch_.used_words = 0;
}

bool Fills::is_cheap(size_t bytes) const {
  static_assert(FillBatch::most_fills * cuda::Thresholds::cheap_fill_bytes <= UINT32_MAX);
  return bytes <= (space_.on_host() ? host::Thresholds::cheap_fill_bytes : cuda::Thresholds::cheap_fill_bytes);
}

}  // namespace sporos::detail
