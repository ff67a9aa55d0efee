#include "block.hpp"

#include "device.hpp"
#include "fibers.hpp"
#include "pages.hpp"

#include <algorithm>
#include <bit>
#include <vector>

namespace stand_in {
namespace {

constexpr int max_idle_sleeps = 1 << 22;

// Lanes meet only those that gave the same mask to the same intrinsic.
struct Meeting {
  unsigned mask;
  bool is_shuffle;
  unsigned arrived;
};

struct Warp {
  std::vector<Meeting> meetings;
  unsigned offered[warp_size];
  unsigned source[warp_size];
  unsigned received[warp_size];
};

struct Copy {
  void* to;
  const void* from;
  size_t bytes;
};

struct Block {
  std::uint64_t serial = 0;
  Warp warps[max_block_threads / warp_size];
  std::vector<Copy> copies[max_block_threads];
  unsigned at_barrier = 0;
  int barrier_line = 0;
  int idle_sleeps = 0;
  char* shared_end = guarded_host_pages(max_shared_bytes) + max_shared_bytes;
  char* shared = nullptr;
};

Block& block() { return immortal<Block>(); }
Warp& own_warp() { return block().warps[threadIdx.x / warp_size]; }
unsigned own_lane() { return threadIdx.x % warp_size; }

void require_device() {
  if (!in_kernel) abort_with("host code called a device intrinsic");
}

void maybe_yield() {
  if (random_below(8) == 0) fibers::yield();
}

void meet(unsigned mask, bool is_shuffle) {
  const unsigned first = threadIdx.x - own_lane();
  if ((mask >> own_lane() & 1) == 0) fibers::fail("a mask leaves out the lane that gave it");
  if (first + static_cast<unsigned>(std::bit_width(mask)) > blockDim.x) {
    fibers::fail("a mask names a lane beyond the thread block");
  }
  Warp& warp = own_warp();
  auto meeting = std::find_if(warp.meetings.begin(), warp.meetings.end(),
                              [&](const Meeting& open) { return open.mask == mask && open.is_shuffle == is_shuffle; });
  if (meeting == warp.meetings.end()) meeting = warp.meetings.insert(meeting, {mask, is_shuffle, 0});
  meeting->arrived |= 1U << own_lane();
  if (meeting->arrived != mask) return fibers::wait(is_shuffle ? "__shfl_sync" : "__syncwarp");

  warp.meetings.erase(meeting);
  for (unsigned left = mask; left != 0; left &= left - 1) {
    const auto lane = static_cast<unsigned>(std::countr_zero(left));
    if (is_shuffle) warp.received[lane] = warp.offered[warp.source[lane]];
    if (lane != own_lane()) fibers::wake(static_cast<int>(first + lane));
  }
  fibers::yield();
}

}  // namespace

std::string run_block(size_t shared_bytes, const std::function<void()>& thread) {
  Block& state = block();
  ++state.serial;
  state.at_barrier = 0;
  state.idle_sleeps = 0;
  for (Warp& warp : state.warps) warp.meetings.clear();
  for (unsigned rank = 0; rank < blockDim.x; ++rank) state.copies[rank].clear();
  state.shared = state.shared_end - round_up(shared_bytes, 16);
  std::fill(state.shared, state.shared_end, poison);
  return fibers::run(static_cast<int>(blockDim.x), thread);
}

char* dynamic_shared_memory() { return block().shared; }

void start_copy(void* to, const void* from, size_t bytes) {
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from)) % bytes != 0) {
    fibers::fail("an asynchronous copy is misaligned");
  }
  if (std::less<void*>()(to, block().shared) || !std::less<void*>()(to, block().shared_end)) {
    fibers::fail("an asynchronous copy is not to shared memory");
  }
  block().copies[threadIdx.x].push_back({to, from, bytes});
}

void finish_copies() {
  std::vector<Copy>& own = block().copies[threadIdx.x];
  for (const Copy& copy : own) std::memcpy(copy.to, copy.from, copy.bytes);
  own.clear();
}

void poison_if_new_block(char* storage, size_t bytes, std::uint64_t& last_user) {
  if (last_user != block().serial) std::memset(storage, poison, bytes);
  last_user = block().serial;
}

void before_atomic(const void* address, size_t bytes) {
  require_device();
  if ((reinterpret_cast<std::uintptr_t>(address) & (bytes - 1)) != 0) fibers::fail("an atomic's address is misaligned");
  maybe_yield();
}

void after_atomic(bool changed) {
  if (changed) block().idle_sleeps = 0;
  maybe_yield();
}

}  // namespace stand_in

using namespace stand_in;

// NOLINTBEGIN(bugprone-reserved-identifier): CUDA's names.
void __syncthreads(int line) {
  require_device();
  Block& state = block();
  if (state.at_barrier > 0 && line != state.barrier_line) fibers::fail("threads are at different __syncthreads");
  state.barrier_line = line;
  if (++state.at_barrier < blockDim.x) return fibers::wait("__syncthreads");
  state.at_barrier = 0;
  for (unsigned rank = 0; rank < blockDim.x; ++rank) {
    if (rank != threadIdx.x) fibers::wake(static_cast<int>(rank));
  }
  fibers::yield();
}

void __syncwarp(unsigned mask) {
  require_device();
  if (mask != 1U << own_lane()) meet(mask, false);
}

unsigned __shfl_sync(unsigned mask, unsigned value, int from_lane) {
  require_device();
  const unsigned source = static_cast<unsigned>(from_lane) % warp_size;
  if ((mask >> source & 1) == 0) fibers::fail("__shfl_sync reads a lane that its mask leaves out");
  own_warp().offered[own_lane()] = value;
  own_warp().source[own_lane()] = source;
  meet(mask, true);
  return own_warp().received[own_lane()];
}

void __threadfence() {
  require_device();
  maybe_yield();
}

void __nanosleep(unsigned /*nanoseconds*/) {
  require_device();
  if (++block().idle_sleeps > max_idle_sleeps) fibers::fail("deadlock: a thread spins on one that is not running");
  fibers::yield();
}

void __trap() {
  require_device();
  fibers::fail("the kernel trapped");
}
// NOLINTEND(bugprone-reserved-identifier)
