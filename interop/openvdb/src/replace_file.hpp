#pragma once

#include <filesystem>
#include <functional>
#include <ostream>

namespace sporos::detail {

// Puts what `write` writes in the file's place, once all of it is on the disk. The stream can seek, and throws when a
// write fails. A link is followed, and the old file's permissions are kept.
void replace_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

}  // namespace sporos::detail
