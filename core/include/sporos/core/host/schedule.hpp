// Shares the units of a loop among the host's threads. All of OpenMP is behind this header, so Serial and OpenMP run
// the same machine code for a functor.
#pragma once

#include <sporos/core/detail/launch.hpp>

namespace sporos::detail::host {

struct Job;

// One thread's supply of work.
class Chunks {
 public:
  Chunks(Job& job, int thread, int threads) : job_(job), thread_(thread), threads_(threads) {}

  // Gives the next units to run, or false when none are left or another thread has thrown.
  bool next(int64_t& first, int64_t& last);

 private:
  Job& job_;
  int thread_;
  int threads_;
  int shares_done_ = 0;
};

struct Work {
  int64_t units;
  // Converts block_dim, which counts elements, into units.
  int64_t unit_items;
  // Whether units differ in cost, so that a thread which finishes early should help the others.
  bool uneven;
};

void run(Launch& launch, const Work& work, void (*body)(const void* context, Chunks& chunks), const void* context);

// Calls body(chunks) once on each thread, and rethrows the first exception.
template <class Body>
void run(Launch& launch, const Work& work, const Body& body) {
  run(launch, work, [](const void* context, Chunks& chunks) { (*static_cast<const Body*>(context))(chunks); }, &body);
}

// The units in each piece of a reduction. It depends on the loop alone, which makes the result reproducible.
int64_t piece_size(int64_t units, int64_t unit_items);

}  // namespace sporos::detail::host
