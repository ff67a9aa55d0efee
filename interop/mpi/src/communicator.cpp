#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/error.hpp>
#include <sporos/mpi/detail/communicator.hpp>

#include "channel.hpp"

#include <algorithm>
#include <utility>

namespace sporos::detail {
namespace {

// An exception in a form that can be sent.
struct Failure {
  enum class Kind : std::uint8_t { other, capacity, domain, launch };

  Kind kind = Kind::other;
  char text[2047] = "an exception that is not a std::exception";

  void describe(const std::exception_ptr& exception) {
    try {
      std::rethrow_exception(exception);
    } catch (const std::exception& error) {
      if (dynamic_cast<const CapacityError*>(&error) != nullptr) kind = Kind::capacity;
      if (dynamic_cast<const DomainError*>(&error) != nullptr) kind = Kind::domain;
      if (dynamic_cast<const LaunchError*>(&error) != nullptr) kind = Kind::launch;
      std::snprintf(text, sizeof(text), "%s", error.what());
    } catch (...) {
      kind = Kind::other;
    }
  }

  [[noreturn]] void raise(const std::string& prefix) const {
    if (kind == Kind::capacity) throw CapacityError(prefix + text);
    if (kind == Kind::domain) throw DomainError(prefix + text);
    if (kind == Kind::launch) throw LaunchError(prefix + text);
    throw Error(prefix + text);
  }
};

// Whose step this thread is working for.
thread_local const Communicator* current = nullptr;

// A rank whose work had failed would wait on one communicator, and the rest on the other.
void require_not_within_other(const Communicator* ranks) {
  if (current == nullptr || current == ranks) return;
  throw Error("a function that one distributed grid calls cannot make another, or make collective calls on one");
}

std::shared_ptr<Channel> open_channel(MPI_Comm comm) {
  require_outside_kernel("making a grid");
  require_not_within_other(nullptr);
  return Channel::open(comm);
}

uint32_t hash_of(Step step) {
  for (const char letter : step.name) step = step.with(letter);
  return static_cast<uint32_t>(step.arguments);
}

}  // namespace

Communicator::Communicator(MPI_Comm comm, size_t piece_bytes)
    : channel_(open_channel(comm)), piece_bytes_(piece_bytes) {
  MPI_Comm_rank(channel_->comm, &rank_);
  MPI_Comm_size(channel_->comm, &size_);
}

Communicator::~Communicator() { channel_->leave(); }

void Communicator::require_ready() const {
  require_outside_kernel("a collective call");
  require_not_within_other(this);
  channel_->require_open();
}

std::exception_ptr Communicator::attempt(const Work& work) {
  const Communicator* outer = std::exchange(current, this);
  std::exception_ptr error;
  try {
    work();
    sporos::fence();  // A device reports its errors only now.
  } catch (...) {
    error = std::current_exception();
  }
  current = outer;
  // From a step within this one. All ranks have it already, and some may have left this step because of it.
  if (error && error == last_failure_) std::rethrow_exception(error);
  return error;
}

const void* Communicator::together(const Step& step, const Work& work, const void* mine, size_t bytes) {
  require_ready();
  const std::exception_ptr own = attempt([&] {
    work();
    gathered_.resize(bytes * static_cast<size_t>(size_));
  });
  channel_->require_open();

  Report report{hash_of(step.with(static_cast<int64_t>(bytes))), own ? Report::failed : Report::went_well};
  const bool fits = bytes <= sizeof(report.result);
  if (fits) std::copy_n(static_cast<const char*>(mine), bytes, report.result);
  channel_->share(report);
  ++steps_;
  const auto& reports = channel_->reports;
  if (std::ranges::any_of(reports, [&](const Report& r) { return r.state != r.went_well || r.step != report.step; })) {
    ++failures_;
    try {
      fail(step, own);
    } catch (...) {
      last_failure_ = std::current_exception();
      throw;
    }
  }

  if (fits) {
    for (size_t r = 0; r < reports.size(); ++r) std::copy_n(reports[r].result, bytes, gathered_.data() + r * bytes);
  } else {
    const auto count = static_cast<int>(bytes);
    MPI_Allgather(mine, count, MPI_BYTE, gathered_.data(), count, MPI_BYTE, channel_->comm);
  }
  return gathered_.data();
}

void Communicator::fail(const Step& step, const std::exception_ptr& own) {
  const auto& reports = channel_->reports;
  const auto first = [&](const auto& test) {
    return static_cast<int>(std::ranges::find_if(reports, test) - reports.begin());
  };
  const auto about = [&](int rank) { return "in '" + std::string(step.name) + "', rank " + std::to_string(rank); };

  if (const int gone = first(&Report::has_left); gone < size_) {
    channel_->is_over = true;
    if (own) std::rethrow_exception(own);
    throw Error(about(gone) + " has left the grid: " +
                (reports[static_cast<size_t>(gone)].state == Report::unwound
                     ? "an exception there destroyed it"
                     : "it destroyed the grid, or called MPI_Finalize"));
  }
  if (const int failed = first([](const Report& r) { return r.state == Report::failed; }); failed < size_) {
    Failure failure;
    if (failed == rank_) failure.describe(own);
    MPI_Bcast(&failure, sizeof(failure), MPI_BYTE, failed, channel_->comm);
    if (own) std::rethrow_exception(own);
    failure.raise(about(failed) + " failed: ");
  }
  const uint32_t here = reports[static_cast<size_t>(rank_)].step;
  throw Error(about(first([&](const Report& r) { return r.step != here; })) +
              " is out of step: all ranks must make the same calls, with the same labels, domain, views, backgrounds "
              "and shapes");
}

void Communicator::sum(std::span<int64_t> values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_INT64_T, MPI_SUM, channel_->comm);
}

void Communicator::all_to_all(std::span<int64_t> one_for_each_rank) {
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, one_for_each_rank.data(), 1, MPI_INT64_T, channel_->comm);
}

void Communicator::send(int rank, const void* data, size_t bytes) {
  bytes_sent_ += rank == rank_ ? 0 : static_cast<int64_t>(bytes);
  for (size_t done = 0; done < bytes; done += piece_bytes_) {
    MPI_Isend(static_cast<const char*>(data) + done, static_cast<int>(std::min(piece_bytes_, bytes - done)), MPI_BYTE,
              rank, 0, channel_->comm, &channel_->requests.emplace_back());
  }
}

void Communicator::receive(int rank, void* data, size_t bytes) {
  for (size_t done = 0; done < bytes; done += piece_bytes_) {
    MPI_Irecv(static_cast<char*>(data) + done, static_cast<int>(std::min(piece_bytes_, bytes - done)), MPI_BYTE, rank,
              0, channel_->comm, &channel_->requests.emplace_back());
  }
}

void Communicator::wait() noexcept { channel_->wait(); }

}  // namespace sporos::detail
