// Runs the threads of one thread block as fibers, in random order. A thread keeps a stack only while it waits, so a
// kernel that never waits never switches.
#pragma once

#include <functional>
#include <string>

namespace stand_in::fibers {

// Calls `thread` for each rank, with threadIdx set. Returns why the block failed, or nothing.
std::string run(int threads, const std::function<void()>& thread);

// The rest are for a running thread.

// Lets any thread that is ready run next, perhaps this one.
void yield();
// Returns after another thread has called wake for it. `where` is for the report of a deadlock.
void wait(const char* where);
void wake(int rank);
// Abandons every thread of the block.
[[noreturn]] void fail(const char* reason);

}  // namespace stand_in::fibers
