// A duplicate of a communicator, with all that MPI may still be using. It outlives its owner until every rank has left,
// and is closed by MPI_Finalize at the latest.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <memory>
#include <vector>

namespace sporos::detail {

// What a rank tells all others at the end of a step.
struct Report {
  enum State : std::uint8_t { went_well, failed, left, unwound };

  uint32_t step = 0;
  State state = went_well;
  char result[24] = {};  // If it fits, which spares a second round.

  bool has_left() const { return state >= left; }
};

class Channel {
 public:
  // Collective. Throws Error if a rank is gone that has opened one on this communicator before.
  static std::shared_ptr<Channel> open(MPI_Comm original);

  // Throws Error once there is nobody to talk to.
  void require_open() const;
  // Fills `reports`.
  void share(const Report& report);
  // Answers the step that the others take next, without waiting for it.
  void leave() noexcept;
  void wait() noexcept;

  MPI_Comm comm = MPI_COMM_NULL;
  std::vector<Report> reports;
  std::vector<MPI_Request> requests;
  // Some rank has left, so there will be no more steps.
  bool is_over = false;

 private:
  // Where the ranks meet before each duplication, which would wait for ever for a rank that is gone. The application's
  // communicator keeps it as an attribute.
  static Channel& entrance_of(MPI_Comm original);
  static std::shared_ptr<Channel> duplicate(MPI_Comm original);
  static int close_all(MPI_Comm self, int key, void* value, void* extra);
  void post(const Report& report, MPI_Request* request);
  bool close_if_done();

  Report mine_;
};

}  // namespace sporos::detail
