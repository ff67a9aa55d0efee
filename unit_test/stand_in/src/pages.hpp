// The pages behind device memory. Host code that touches them, or a kernel that strays from them, ends the program.
#pragma once

#include <cstddef>

namespace stand_in {

// Addresses with nothing behind them, and an unusable page on each side. Returns null if there are none.
char* reserve_addresses(std::size_t bytes);
void free_addresses(char* start, std::size_t bytes);

// Puts poisoned device memory behind whole pages of reserved addresses.
void map_pages(char* start, std::size_t bytes);
void unmap_pages(char* start, std::size_t bytes);

bool is_device_address(const void* address);
bool is_mapped(const void* start, std::size_t bytes);

// Ordinary memory between two unusable pages, never freed.
char* guarded_host_pages(std::size_t bytes);
std::size_t page_bytes();

// While one is alive, this thread may touch device memory.
class DeviceAccess {
 public:
  DeviceAccess();
  DeviceAccess(const DeviceAccess&) = delete;
  DeviceAccess& operator=(const DeviceAccess&) = delete;
  ~DeviceAccess();
};

}  // namespace stand_in
