#pragma once

namespace sporos::detail::cuda {

// For a launch that takes memory for its own length, which a graph that is being recorded could not keep.
void spoil_recording();

}  // namespace sporos::detail::cuda
