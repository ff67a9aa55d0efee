#include "channel.hpp"

#include <sporos/core/error.hpp>
#include <sporos/core/tools/tools.hpp>

#include <algorithm>
#include <mutex>

namespace sporos::detail {
namespace {

struct OpenChannels {
  std::mutex mutex;
  std::vector<std::shared_ptr<Channel>> all;
};

// Never destroyed: MPI_Finalize may be called by a static object's destructor.
OpenChannels& open_channels() {
  static auto* const channels = new OpenChannels;
  return *channels;
}

void require_usable(MPI_Comm comm) {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  if (has_started == 0 || has_ended != 0) throw Error("make a DistributedGrid between MPI_Init and MPI_Finalize");
  int joins_two_groups = 0;
  if (comm != MPI_COMM_NULL) MPI_Comm_test_inter(comm, &joins_two_groups);
  if (comm == MPI_COMM_NULL || joins_two_groups != 0) {
    throw Error("a DistributedGrid needs a communicator of one group, not MPI_COMM_NULL or an intercommunicator");
  }
}

}  // namespace

std::shared_ptr<Channel> Channel::open(MPI_Comm original) {
  require_usable(original);
  Channel& entrance = entrance_of(original);
  if (!entrance.is_over) entrance.share({});
  const auto gone = std::ranges::find_if(entrance.reports, &Report::has_left);
  if (gone != entrance.reports.end()) {
    entrance.is_over = true;
    throw Error("a DistributedGrid cannot be made: rank " + std::to_string(gone - entrance.reports.begin()) +
                " has called MPI_Finalize, or freed the communicator");
  }
  return duplicate(entrance.comm);
}

Channel& Channel::entrance_of(MPI_Comm original) {
  using Holder = std::shared_ptr<Channel>;
  const auto let_go = [](MPI_Comm /*freed*/, int /*key*/, void* value, void* /*extra*/) -> int {
    const std::unique_ptr<Holder> holder(static_cast<Holder*>(value));
    (*holder)->leave();
    return MPI_SUCCESS;
  };
  static const int key = [&] {
    // MPI_Finalize deletes the attributes of MPI_COMM_SELF first, the newest first, while all of MPI still works. A
    // profiling tool has one too, and its report may wait for ranks that are waiting to hear that this one has left.
    if (tools::is_wanted()) tools::load_tool();
    int made = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, close_all, &made, nullptr);
    MPI_Comm_set_attr(MPI_COMM_SELF, made, nullptr);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, let_go, &made, nullptr);
    return made;
  }();

  void* holder = nullptr;
  int has_one = 0;
  MPI_Comm_get_attr(original, key, static_cast<void*>(&holder), &has_one);
  if (has_one == 0) {
    holder = new Holder(duplicate(original));
    MPI_Comm_set_attr(original, key, holder);
  }
  return **static_cast<Holder*>(holder);
}

std::shared_ptr<Channel> Channel::duplicate(MPI_Comm original) {
  auto channel = std::make_shared<Channel>();
  int size = 0;
  MPI_Comm_size(original, &size);
  channel->reports.resize(static_cast<size_t>(size));
  if (MPI_Comm_dup(original, &channel->comm) != MPI_SUCCESS) throw Error("MPI could not duplicate the communicator");
  // After a failure of MPI itself the ranks cannot agree on anything, so it ends the job.
  MPI_Comm_set_errhandler(channel->comm, MPI_ERRORS_ARE_FATAL);

  OpenChannels& channels = open_channels();
  const std::lock_guard lock(channels.mutex);
  std::erase_if(channels.all, [](const auto& other) { return other.use_count() == 1 && other->close_if_done(); });
  channels.all.push_back(channel);
  return channel;
}

int Channel::close_all(MPI_Comm /*self*/, int /*key*/, void* /*value*/, void* /*extra*/) {
  OpenChannels& channels = open_channels();
  const std::lock_guard lock(channels.mutex);
  // Another rank may be waiting on any of them, so leave all before waiting on one.
  for (const auto& channel : channels.all) channel->leave();
  for (const auto& channel : channels.all) {
    channel->wait();
    channel->close_if_done();
  }
  channels.all.clear();
  return MPI_SUCCESS;
}

bool Channel::close_if_done() {
  int is_done = 0;
  MPI_Testall(static_cast<int>(requests.size()), requests.data(), &is_done, MPI_STATUSES_IGNORE);
  if (is_done != 0) MPI_Comm_free(&comm);
  return is_done != 0;
}

void Channel::require_open() const {
  if (comm == MPI_COMM_NULL) throw Error("a distributed grid was used after MPI_Finalize");
  if (is_over) throw Error("a distributed grid was used after one of its ranks had left it");
}

// Never blocking, since only such a collective matches that of a rank which leaves.
void Channel::post(const Report& report, MPI_Request* request) {
  mine_ = report;
  MPI_Iallgather(&mine_, sizeof(Report), MPI_BYTE, reports.data(), sizeof(Report), MPI_BYTE, comm, request);
}

void Channel::share(const Report& report) {
  MPI_Request request = MPI_REQUEST_NULL;
  post(report, &request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

void Channel::leave() noexcept {
  if (is_over) return;
  is_over = true;
  post({.state = std::uncaught_exceptions() > 0 ? Report::unwound : Report::left}, &requests.emplace_back());
}

void Channel::wait() noexcept {
  if (!requests.empty()) MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
}

}  // namespace sporos::detail
