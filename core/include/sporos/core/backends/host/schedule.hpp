// Shares the units of a loop among the host's threads. All of OpenMP is behind this header, so Serial and OpenMP run
// the same machine code for a functor.
#pragma once

#include <sporos/core/dispatch/launch.hpp>

namespace sporos::detail::host {

struct Job;

// One thread's supply of work.
class ChunkQueue {
 public:
  // Of the `units` from `begin` on. `job` is null where each thread takes one equal share.
  ChunkQueue(const Launch& launch, Job* job, int64_t begin, int64_t units, int thread, int threads)
      : launch_(launch), job_(job), begin_(begin), units_(units), thread_(thread), threads_(threads) {}

  // Gives the next units to run, or false when none are left or another thread has thrown.
  bool next(int64_t& first, int64_t& last);
  const Launch& launch() const { return launch_; }

 private:
  const Launch& launch_;
  Job* job_;
  int64_t begin_;
  int64_t units_;
  int thread_;
  int threads_;
  int shares_done_ = 0;
};

struct LoopSize {
  int64_t units;
  // Converts block_dim, which counts elements, into units.
  int64_t unit_items;
  // Whether units differ in cost, so that a thread which finishes early should help the others.
  bool uneven;
};

// Calls task(loop, functor, body, chunks) once on each thread, and rethrows the first exception. The pointers reach the
// threads side by side: each that led to another would cost one more trip between caches, which is most of a launch.
using Task = void (*)(const void* loop, const void* functor, const void* body, ChunkQueue& chunks);

void run(Launch& launch, const LoopSize& work, Task task, const void* loop, const void* functor, const void* body);

// The units in each piece of a reduction. It depends on the loop and the result's size alone, which makes the result
// reproducible.
int64_t piece_size(int64_t units, int64_t unit_items, size_t value_bytes);

}  // namespace sporos::detail::host
