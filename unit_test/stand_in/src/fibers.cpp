#include "fibers.hpp"

#include "device.hpp"
#include "pages.hpp"

// The level below boost::context::fiber, which cannot abandon a stack without throwing an exception through it.
#include <boost/context/detail/fcontext.hpp>

#include <numeric>
#include <utility>
#include <vector>

namespace stand_in::fibers {
namespace {

using boost::context::detail::fcontext_t;
using boost::context::detail::transfer_t;

constexpr size_t stack_bytes = size_t{256} << 10;

struct Thread {
  fcontext_t context = nullptr;  // Null until it first stops.
  const char* waiting_at = nullptr;
};

struct Block {
  const std::function<void()>* body = nullptr;
  Thread threads[max_block_threads];
  int ready[max_block_threads] = {};
  int ready_count = 0;
  int size = 0;
  int finished = 0;
  size_t stacks_used = 0;
  fcontext_t host = nullptr;
};

struct Storage {
  std::vector<char*> stack_tops;
  std::string failure;
};

constinit Block block;

// The fiber that is resumed saves the context of the one that stopped.
void arrive(transfer_t from) {
  if (from.data != nullptr) *static_cast<fcontext_t*>(from.data) = from.fctx;
}

void jump(fcontext_t to, fcontext_t* save) {
  arrive(boost::context::detail::jump_fcontext(to, static_cast<void*>(save)));
}

[[noreturn]] void leave_for(fcontext_t to) {
  jump(to, nullptr);
  abort_with("a finished fiber was resumed");
}

[[noreturn]] void stop_block(std::string_view reason) {
  immortal<Storage>().failure = reason;
  leave_for(block.host);
}

[[noreturn]] void report_deadlock() {
  threadIdx.x = 0;
  while (block.threads[threadIdx.x].waiting_at == nullptr) ++threadIdx.x;
  immortal<Storage>().failure = std::string("deadlock: ") + block.threads[threadIdx.x].waiting_at +
                                (block.finished > 0 ? " waits for a thread that has exited or is elsewhere"
                                                    : " waits for a thread that is elsewhere");
  leave_for(block.host);
}

Thread& pick_next() {
  if (block.ready_count == 0) report_deadlock();
  int& slot = block.ready[random_below(static_cast<unsigned>(block.ready_count))];
  threadIdx.x = static_cast<unsigned>(std::exchange(slot, block.ready[--block.ready_count]));
  return block.threads[threadIdx.x];
}

bool run_body() {
  try {
    (*block.body)();
    return true;
  } catch (...) {
    return false;
  }
}

void run_fiber(transfer_t from) {
  arrive(from);
  for (;;) {
    if (!run_body()) stop_block("a kernel threw an exception, which only host code can do");
    if (++block.finished == block.size) leave_for(block.host);
    if (const Thread& next = pick_next(); next.context != nullptr) leave_for(next.context);
  }
}

fcontext_t new_fiber() {
  std::vector<char*>& tops = immortal<Storage>().stack_tops;
  if (block.stacks_used == tops.size()) {
    // Staggered, or the tops of all the stacks would compete for the same lines of the cache.
    tops.push_back(guarded_host_pages(stack_bytes) + stack_bytes - tops.size() % 61 * 320);
  }
  return boost::context::detail::make_fcontext(tops[block.stacks_used++], stack_bytes / 2, run_fiber);
}

void switch_away() {
  Thread& self = block.threads[threadIdx.x];
  const Thread& next = pick_next();
  if (&next != &self) jump(next.context != nullptr ? next.context : new_fiber(), &self.context);
}

}  // namespace

std::string run(int threads, const std::function<void()>& thread) {
  block.body = &thread;
  block.size = block.ready_count = threads;
  block.finished = 0;
  block.stacks_used = 0;
  std::fill_n(block.threads, threads, Thread{});
  std::iota(block.ready, block.ready + threads, 0);
  pick_next();
  in_kernel = true;
  jump(new_fiber(), &block.host);
  in_kernel = false;
  return std::exchange(immortal<Storage>().failure, {});
}

void yield() {
  wake(static_cast<int>(threadIdx.x));
  switch_away();
}

void wait(const char* where) {
  block.threads[threadIdx.x].waiting_at = where;
  switch_away();
}

void wake(int rank) {
  block.threads[rank].waiting_at = nullptr;
  block.ready[block.ready_count++] = rank;
}

void fail(const char* reason) { stop_block(reason); }

}  // namespace stand_in::fibers
