#include <sporos/core/memory/owners.hpp>

#include <sporos/core/error.hpp>
#include <sporos/core/tools/tools.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace sporos::detail {

// The tool is loaded first, so that its failure cannot come between an allocation and its owner.
Buffer::Buffer(AnySpace space, std::string label) : space_(space), label_(std::move(label)) {
  if (tools::is_wanted()) tools::load_tool();
}

Buffer::~Buffer() { release(); }

void Buffer::allocate(size_t bytes) {
  release();
  if (bytes == 0) return;
  data_ = runtime(space_).allocate(bytes);
  if (data_ == nullptr) {
    throw CapacityError("'" + label_ + "' needs " + std::to_string(bytes) + " bytes, more than the " +
                        (space_.on_host() ? "host" : "device") + " has available");
  }
  bytes_ = bytes;
  tool_knows_ = tools::is_wanted() && tools::allocated(space_, label_, data_, bytes_);
}

void Buffer::release() noexcept {
  if (data_ == nullptr) return;
  if (tool_knows_) tools::deallocated(space_, label_, data_, bytes_);
  runtime(space_).deallocate(std::exchange(data_, nullptr), std::exchange(bytes_, 0));
}

Arena::Arena(AnySpace space, std::string label, size_t max_bytes) : space_(space), label_(std::move(label)) {
  if (tools::is_wanted()) tools::load_tool();
  range_ = runtime(space).reserve(std::clamp<size_t>(max_bytes, 1, runtime(space).total_memory()));
  if (range_.start == nullptr) throw CapacityError("'" + label_ + "' cannot reserve any addresses");
}

Arena::~Arena() {
  if (tool_knows_) tools::deallocated(space_, label_, range_.start, committed_);
  runtime(space_).release(range_, committed_);
}

bool Arena::grow_to(size_t bytes, size_t keep_free) {
  if (bytes <= committed_) return true;
  if (bytes > range_.bytes) return false;
  const Committed grown = runtime(space_).commit(space_, range_, committed_, bytes, keep_free);
  obstacle_ = grown.obstacle;
  return set_committed(grown.bytes);
}

void Arena::shrink_to(size_t bytes) {
  if (bytes < committed_) set_committed(runtime(space_).decommit(range_, committed_, bytes));
}

bool Arena::set_committed(size_t bytes) {
  const size_t before = std::exchange(committed_, bytes);
  if (committed_ == before) return false;
  if (tool_knows_) tools::deallocated(space_, label_, range_.start, before);
  tool_knows_ = tools::is_wanted() && committed_ > 0 && tools::allocated(space_, label_, range_.start, committed_);
  return true;
}

void fetch_bytes(AnySpace space, void* to, const void* from, size_t bytes) {
  // A device writes to a mailbox directly, where other host memory takes the driver a second copy.
  const Mailbox mailbox(bytes <= Mailbox::bytes ? space : AnySpace());
  void* landing = mailbox.as<void>() != nullptr ? mailbox.as<void>() : to;
  runtime(space).copy(space, landing, from, bytes);
  runtime(space).wait(space);
  if (landing != to) std::memcpy(to, landing, bytes);
}

}  // namespace sporos::detail
