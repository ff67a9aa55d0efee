// The linker sends the library's calls for memory through these functions.
#include "allocations.hpp"

#include <malloc.h>

#include <atomic>
#include <cerrno>
#include <new>

namespace test {
namespace {

std::atomic<bool> is_short{false};
std::atomic<Shortage> shortage{Shortage::once};
std::atomic<int> countdown{0};
std::atomic<size_t> held{0};

bool fails(bool is_heap) {
  if (!is_short || is_heap != (shortage == Shortage::heap)) return false;
  const int left = --countdown;
  errno = ENOMEM;
  return left == 0 || (left < 0 && shortage == Shortage::lasting);
}

}  // namespace

void start_shortage(Shortage kind, int n) {
  shortage = kind;
  countdown = n;
  is_short = true;
}

bool end_shortage() {
  is_short = false;
  return countdown <= 0;
}

size_t held_bytes() { return held; }

extern "C" {

int __real_posix_memalign(void** data, size_t alignment, size_t bytes);
int __wrap_posix_memalign(void** data, size_t alignment, size_t bytes) {
  const int error = fails(false) ? ENOMEM : __real_posix_memalign(data, alignment, bytes);
  if (error == 0) held += malloc_usable_size(*data);
  return error;
}

void __real_free(void* data);
void __wrap_free(void* data) {
  held -= malloc_usable_size(data);
  __real_free(data);
}

// host::claim_pages and host::return_pages, through which every array grows and shrinks.
#define CLAIM_PAGES(prefix) prefix##_ZN6sporos6detail4host11claim_pagesEPcmmm
#define RETURN_PAGES(prefix) prefix##_ZN6sporos6detail4host12return_pagesEPcmm

bool CLAIM_PAGES(__real_)(char* array, size_t committed, size_t added, size_t keep_free);
bool CLAIM_PAGES(__wrap_)(char* array, size_t committed, size_t added, size_t keep_free) {
  const bool is_claimed = !fails(false) && CLAIM_PAGES(__real_)(array, committed, added, keep_free);
  if (is_claimed) held += added;
  return is_claimed;
}

void RETURN_PAGES(__real_)(char* array, size_t kept, size_t dropped);
void RETURN_PAGES(__wrap_)(char* array, size_t kept, size_t dropped) {
  held -= dropped;
  RETURN_PAGES(__real_)(array, kept, dropped);
}

// operator new, plain and aligned. LeakSanitizer looks for the leaks of these.
void* __real__Znwm(size_t bytes);
void* __wrap__Znwm(size_t bytes) { return fails(true) ? throw std::bad_alloc() : __real__Znwm(bytes); }

void* __real__ZnwmSt11align_val_t(size_t bytes, std::align_val_t alignment);
void* __wrap__ZnwmSt11align_val_t(size_t bytes, std::align_val_t alignment) {
  return fails(true) ? throw std::bad_alloc() : __real__ZnwmSt11align_val_t(bytes, alignment);
}

}  // extern "C"

}  // namespace test
