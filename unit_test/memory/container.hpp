// A control group that exists only in the files that this process opens.
#pragma once

#include <cstddef>
#include <string>

namespace test {

// From now on the process seems to be two groups below one with this limit, and to be its only user.
void enter_container(int cgroup_version, std::size_t limit);

// From now on vm.max_map_count seems to be this.
void pretend_mapping_limit(std::size_t mappings);

// A line of /proc/self/status, such as "RssAnon:", in bytes.
std::size_t process_status(const std::string& key);

}  // namespace test
