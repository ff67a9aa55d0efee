// Ranks that go step by step together, so that an error on one is an error on all.
//
// Every step ends with the ranks telling each other how it went. All other traffic is posted directly after a step that
// went well, with nothing between that can throw, so no rank ever waits for a message that is not coming.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <cstring>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace sporos::detail {

class Channel;

using Work = std::function<void()>;

// What all ranks must be doing at once.
struct Step {
  std::string_view name;
  uint64_t arguments = 0;  // A hash.

  [[nodiscard]] Step with(int64_t argument) const {
    const uint64_t mixed = (arguments + 1 + static_cast<uint64_t>(argument)) * 0x9e3779b97f4a7c15;
    return {name, mixed ^ mixed >> 32};
  }
};

class Communicator {
 public:
  // Works on a duplicate. MPI counts are ints, so longer messages are cut into pieces.
  explicit Communicator(MPI_Comm comm, size_t piece_bytes = size_t{1} << 30);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  // Never waits. The next step of any other rank throws.
  ~Communicator();

  int rank() const { return rank_; }
  int size() const { return size_; }
  int64_t steps() const { return steps_; }
  int64_t failures() const { return failures_; }
  int64_t bytes_sent() const { return bytes_sent_; }

  // Throws Error, on this rank alone, where it cannot take a step.
  void require_ready() const;

  // Runs the work. Returns on all ranks, or throws on all.
  void together(const Step& step, const Work& work) { together(step, work, nullptr, 0); }

  // Also gives what the work returned on each rank.
  template <class F>
  auto gather(const Step& step, const F& work) {
    using T = decltype(work());
    static_assert(std::is_trivially_copyable_v<T>, "a result that crosses ranks must be trivially copyable");
    T mine{};
    const Work fill = [&] { mine = work(); };
    const void* bytes = together(step, fill, &mine, sizeof(T));
    std::vector<T> all(static_cast<size_t>(size_));
    std::memcpy(static_cast<void*>(all.data()), bytes, all.size() * sizeof(T));
    return all;
  }

  // These must directly follow a step, or one of themselves.
  void sum(std::span<int64_t> values);
  void all_to_all(std::span<int64_t> one_for_each_rank);
  void send(int rank, const void* data, size_t bytes);
  void receive(int rank, void* data, size_t bytes);

  // For all sends and receives so far.
  void wait() noexcept;

 private:
  const void* together(const Step& step, const Work& work, const void* mine, size_t bytes);
  std::exception_ptr attempt(const Work& work);
  [[noreturn]] void fail(const Step& step, const std::exception_ptr& own);

  std::shared_ptr<Channel> channel_;
  size_t piece_bytes_;
  int rank_ = 0;
  int size_ = 0;
  std::vector<char> gathered_;
  std::exception_ptr last_failure_;
  int64_t steps_ = 0;
  int64_t failures_ = 0;
  int64_t bytes_sent_ = 0;
};

}  // namespace sporos::detail
