#include <sporos/core/host/schedule.hpp>

#include <sporos/core/host/member.hpp>

#include "threads.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

namespace sporos::detail::host {

// The units are cut into shares. A thread takes chunks from its own share, which keeps its data in its cache from one
// kernel to the next, and then from the others.
struct Job {
  struct alignas(64) Share {
    std::atomic<int64_t> taken{0};
  };

  int64_t chunk = 0;  // 0 where each thread takes its whole share at once.
  int share_count = 0;
  Share* shares = nullptr;
  std::atomic<bool> failed{false};
  std::exception_ptr error;
  // By the first thread: about how long the loop would take it alone.
  bool is_timed = false;
  float seconds = 0;
};

bool Chunks::next(int64_t& first, int64_t& last) {
  if (job_ == nullptr) {
    first = part_begin(units_, thread_, threads_);
    last = part_begin(units_, thread_ + 1, threads_);
    return shares_done_++ == 0 && first < last;
  }
  for (; shares_done_ < job_->share_count && !job_->failed.load(std::memory_order_relaxed); ++shares_done_) {
    const int share = (thread_ + shares_done_) % job_->share_count;
    const int64_t begin = part_begin(units_, share, job_->share_count);
    const int64_t size = part_begin(units_, share + 1, job_->share_count) - begin;
    std::atomic<int64_t>& taken = job_->shares[share].taken;
    if (taken.load(std::memory_order_relaxed) >= size) continue;
    const int64_t offset = taken.fetch_add(job_->chunk, std::memory_order_relaxed);
    if (offset >= size) continue;
    first = begin + offset;
    last = first + std::min(job_->chunk, size - offset);
    return true;
  }
  return false;
}

namespace {

using Clock = std::chrono::steady_clock;

// Waking the threads takes microseconds, so a short loop that has been quicker than that runs on the caller's thread.
// One slow launch keeps its kernel on all threads for many more.
class History {
 public:
  History(Kernel& kernel, const Work& work)
      : per_item_(kernel.seconds_per_item),
        items_(static_cast<float>(work.units) * static_cast<float>(work.unit_items)) {}

  static bool is_short(const Work& work) { return work.units <= 4096; }
  bool expects_quick() const {
    const float per_item = per_item_.load(std::memory_order_relaxed);
    return per_item >= 0 && per_item * items_ < 4e-6f;
  }
  void record(float seconds) const {
    per_item_.store(std::max(seconds / items_, 0.9f * per_item_.load(std::memory_order_relaxed)),
                    std::memory_order_relaxed);
  }

 private:
  std::atomic_ref<float> per_item_;
  float items_;
};

constexpr auto work_as_thread = [](int thread, int threads, Launch* launch, Job* job, bool is_shared, int64_t units,
                                   Task task, const void* loop, const void* functor, const void* body) {
  Launch* outer = Launch::exchange_current(launch);
  const bool is_timed = thread == 0 && job->is_timed;
  const auto start = is_timed ? Clock::now() : Clock::time_point();
  try {
    Chunks chunks(*launch, is_shared ? job : nullptr, units, thread, threads);
    task(loop, functor, body, chunks);
  } catch (...) {
    if (!job->failed.exchange(true)) job->error = std::current_exception();
  }
  if (is_timed) {
    // Part of a thread's time goes on fetching what the others last wrote, which one thread alone would not spend.
    const float own = std::chrono::duration<float>(Clock::now() - start).count() - (threads > 1 ? 1.5e-6f : 0);
    job->seconds = std::max(own, 0.0f) * static_cast<float>(threads);
  }
  Launch::exchange_current(outer);
};

}  // namespace

void run(Launch& launch, const Work& work, Kernel& kernel, const void* loop, const void* functor, const void* body) {
  static constexpr int tuned_sizes[] = {64, 256, 1024, 4096, 16384, 65536};
  constexpr int chunks_per_share = 32;
  constexpr int64_t worth_stealing = 8192;  // In elements: a smaller chunk costs more to hand over than to run.
  if (work.units == 0) return;

  const int64_t block_dim =
      launch.block_dim() > 0 ? launch.block_dim() : launch.tuned_block_dim(tuned_sizes, work.units);
  const History history(kernel, work);
  Job job;
  int threads = work.units == 1 ? 1 : thread_count(launch.space());
  job.is_timed = threads > 1 && block_dim == 0 && History::is_short(work);
  if (job.is_timed && history.expects_quick()) threads = 1;
  if (threads > 1 && block_dim > 0) {
    job.chunk = std::min(ceil_div(block_dim, work.unit_items), work.units);
    job.share_count = 1;
  } else if (threads > 1 && work.uneven) {
    job.chunk = ceil_div(work.units, int64_t{threads} * chunks_per_share);
    if (work.unit_items > 1) job.chunk = std::max(job.chunk, ceil_div(worth_stealing, work.unit_items));
    if (job.chunk * threads >= work.units) job.chunk = 0;
    job.share_count = job.chunk > 0 ? threads : 0;
  }
  std::vector<Job::Share> shares(static_cast<size_t>(job.share_count));
  job.shares = shares.data();

  on_threads(threads, work_as_thread, &launch, &job, job.chunk > 0, work.units, kernel.task, loop, functor, body);
  if (job.is_timed) history.record(job.seconds);
  if (job.error) std::rethrow_exception(job.error);
}

int64_t piece_size(int64_t units, int64_t unit_items) {
  // A short loop may have costly elements, so it still gets enough pieces to share. A long one gets few enough to join.
  constexpr int64_t fewest_pieces = 32;
  constexpr int64_t most_pieces = 2048;
  constexpr int64_t long_piece_items = 8192;
  const auto shared = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(units / fewest_pieces)));
  return std::max(std::min(shared, ceil_div(long_piece_items, unit_items)), ceil_div(units, most_pieces));
}

size_t check_team(const Launch& launch, const TeamRequest& request) {
  constexpr size_t most_scratch[] = {size_t{16} << 20, size_t{1} << 30};
  if (request.team_size > 1) {
    throw_launch_error(launch.label(), "a team of " + std::to_string(request.team_size) +
                                           " threads was asked for, but a host team has 1; write AUTO");
  }
  for (int level = 0; level < 2; ++level) {
    if (request.total_bytes(level, 1) <= most_scratch[level]) continue;
    throw_launch_error(launch.label(), std::to_string(request.total_bytes(level, 1)) + " bytes of level " +
                                           std::to_string(level) + " scratch exceed the host's " +
                                           std::to_string(most_scratch[level]));
  }
  return request.total_bytes(0, 1) + request.total_bytes(1, 1);
}

void yield() { std::this_thread::yield(); }

}  // namespace sporos::detail::host
