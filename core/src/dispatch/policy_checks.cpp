// The checks of a policy's ranges and team sizes that are the same on every back end.
#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/dispatch/team_policy.hpp>

#include <bit>
#include <utility>

namespace sporos::detail {

void check_range(std::string_view label, int64_t begin, int64_t end, int64_t lowest, uint64_t highest) {
  const auto fail = [&](const std::string& reason) {
    throw_launch_error(label, "the range from " + std::to_string(begin) + " to " + std::to_string(end) + reason);
  };
  if (end < begin) fail(" ends before it begins");
  if (begin < lowest || std::cmp_greater(end, highest)) {
    fail(" does not fit its index type (the policy's or the functor's), which holds " + std::to_string(lowest) +
         " to " + std::to_string(highest));
  }
  if (int64_t count = 0; __builtin_sub_overflow(end, begin, &count)) fail(" has more than 2^63 - 1 indices");
}

int64_t checked_volume(std::string_view label, const int64_t* extents, int rank) {
  int64_t volume = 1;
  bool overflowed = false;
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] == 0) return 0;
    overflowed = __builtin_mul_overflow(volume, extents[axis], &volume) || overflowed;
  }
  if (overflowed) throw_launch_error(label, "the box has more than 2^63 - 1 indices");
  return volume;
}

TeamRequest checked_request(std::string_view label, TeamRequest scratch, SizeOrAuto team_size, SizeOrAuto vector_length,
                            int max_threads) {
  constexpr size_t absurd_scratch = size_t{1} << 48;  // Below this, no sum or product of sizes overflows.
  const int64_t lanes = vector_length.is_automatic ? 1 : vector_length.value;
  if (lanes < 1 || lanes > 32 || !std::has_single_bit(static_cast<uint64_t>(lanes))) {
    throw_launch_error(label, "the vector length is " + std::to_string(lanes) + " but must be a power of two up to 32");
  }
  const int64_t threads = team_size.is_automatic ? 1 : team_size.value;
  const int64_t most = max_threads > 0 ? max_threads : 1024;
  if (threads < 1 || threads > most / lanes) {
    throw_launch_error(label, "a team of " + std::to_string(threads) + " threads of " + std::to_string(lanes) +
                                  " lanes must have from 1 to " + std::to_string(most) + " in all");
  }
  for (const size_t bytes :
       {scratch.team_bytes[0], scratch.team_bytes[1], scratch.thread_bytes[0], scratch.thread_bytes[1]}) {
    if (bytes > absurd_scratch) {
      throw_launch_error(label, std::to_string(bytes) + " bytes of scratch exceed " + std::to_string(absurd_scratch));
    }
  }
  scratch.team_size = team_size.is_automatic ? TeamRequest::automatic : static_cast<int>(threads);
  scratch.vector_length = static_cast<int>(lanes);
  return scratch;
}

}  // namespace sporos::detail
