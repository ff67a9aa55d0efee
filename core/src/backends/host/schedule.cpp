#include <sporos/core/backends/host/schedule.hpp>

#include <sporos/core/backends/host/member.hpp>
#include <sporos/core/backends/host/thresholds.hpp>

#include "threads.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <chrono>
#include <exception>
#include <thread>
#include <vector>

namespace sporos::detail::host {

// Waking the threads takes longer than many a short loop. So the caller starts such a loop alone, in growing chunks,
// and stops as soon as the rest looks worth sharing.
class SoloStart {
 public:
  // There must be enough units that running a costly one alone loses little.
  static bool suits(int64_t units, int threads) { return units >= 16 * int64_t{threads} && units <= 4096; }

  bool next(int64_t units, int64_t& first, int64_t& last) {
    using namespace std::chrono_literals;
    constexpr auto measurable = 500ns;
    constexpr std::chrono::nanoseconds worth_threads(Thresholds::shared_nanoseconds);
    if (done_ == units) return false;
    const auto now = std::chrono::steady_clock::now();
    if (done_ == 0) start_ = now;
    if (now - start_ > measurable && (now - start_) * (units - done_) > worth_threads * done_) return false;
    first = done_;
    last = done_ = std::min({std::max<int64_t>(1, 4 * done_), done_ + units / 4, units});
    return true;
  }
  int64_t done() const { return done_; }

 private:
  std::chrono::steady_clock::time_point start_;
  int64_t done_ = 0;
};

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
  SoloStart* solo = nullptr;
};

bool ChunkQueue::next(int64_t& first, int64_t& last) {
  if (job_ == nullptr) {
    first = begin_ + part_begin(units_, thread_, threads_);
    last = begin_ + part_begin(units_, thread_ + 1, threads_);
    return shares_done_++ == 0 && first < last;
  }
  if (job_->solo != nullptr) return job_->solo->next(units_, first, last);
  for (; shares_done_ < job_->share_count && !job_->failed.load(std::memory_order_relaxed); ++shares_done_) {
    const int share = (thread_ + shares_done_) % job_->share_count;
    const int64_t begin = part_begin(units_, share, job_->share_count);
    const int64_t size = part_begin(units_, share + 1, job_->share_count) - begin;
    std::atomic<int64_t>& taken = job_->shares[share].taken;
    if (taken.load(std::memory_order_relaxed) >= size) continue;
    const int64_t offset = taken.fetch_add(job_->chunk, std::memory_order_relaxed);
    if (offset >= size) continue;
    first = begin_ + begin + offset;
    last = first + std::min(job_->chunk, size - offset);
    return true;
  }
  return false;
}

namespace {

constexpr auto work_as_thread = [](int thread, int threads, Launch* launch, Job* job, bool is_shared, int64_t begin,
                                   int64_t units, Task task, const void* loop, const void* functor, const void* body) {
  Launch* outer = Launch::exchange_current(launch);
  try {
    ChunkQueue chunks(*launch, is_shared ? job : nullptr, begin, units, thread, threads);
    task(loop, functor, body, chunks);
  } catch (...) {
    if (!job->failed.exchange(true)) job->error = std::current_exception();
  }
  Launch::exchange_current(outer);
};

}  // namespace

void run(Launch& launch, const LoopSize& work, Task task, const void* loop, const void* functor, const void* body) {
  static constexpr int tuned_sizes[] = {64, 256, 1024, 4096, 16384, 65536};
  if (work.units == 0) return;

  const int64_t block_dim =
      launch.block_dim() > 0 ? launch.block_dim() : launch.tuned_block_dim(tuned_sizes, work.units);
  const int threads = work.units == 1 ? 1 : thread_count(launch.space());
  Job job;
  SoloStart solo;
  if (threads > 1 && block_dim == 0 && SoloStart::suits(work.units, threads)) {
    job.solo = &solo;
    ChunkQueue chunks(launch, &job, 0, work.units, 0, 1);
    task(loop, functor, body, chunks);
    job.solo = nullptr;
  }
  const int64_t units = work.units - solo.done();
  if (units == 0) return;

  if (threads > 1 && block_dim > 0) {
    job.chunk = std::min(ceil_div(block_dim, work.unit_items), units);
    job.share_count = 1;
  } else if (threads > 1 && work.uneven) {
    job.chunk = ceil_div(units, int64_t{threads} * Thresholds::chunks_per_share);
    if (work.unit_items > 1) job.chunk = std::max(job.chunk, ceil_div(Thresholds::stolen_items, work.unit_items));
    if (job.chunk * threads >= units) job.chunk = 0;
    job.share_count = job.chunk > 0 ? threads : 0;
  }
  std::vector<Job::Share> shares(static_cast<size_t>(job.share_count));
  job.shares = shares.data();

  on_threads(threads, work_as_thread, &launch, &job, job.chunk > 0, solo.done(), units, task, loop, functor, body);
  if (job.error) std::rethrow_exception(job.error);
}

int64_t piece_size(int64_t units, int64_t unit_items, size_t value_bytes) {
  // A short loop may have costly elements, so it still gets enough pieces to share. A long one gets few enough to join,
  // and to keep a large result for each.
  constexpr int64_t fewest_pieces = 32;
  constexpr int64_t long_piece_items = 8192;
  const auto most_pieces = static_cast<int64_t>(std::clamp<size_t>((size_t{8} << 20) / value_bytes, 16, 2048));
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
