#include <sporos/core/detail/shared.hpp>

#include <sporos/core/detail/application.hpp>
#include <sporos/core/host/streams.hpp>

namespace sporos::detail {
namespace {

thread_local int borrow_depth = 0;
thread_local host::Streams* held_arrays = nullptr;

// NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a tagged pointer.
Counted* object_of(std::uintptr_t handle) { return reinterpret_cast<Counted*>(handle - 1); }

}  // namespace

BorrowHandles::BorrowHandles(host::Streams* held)
    : application_was_borrowing_(application != nullptr && application->borrow_handles(true)) {
  ++borrow_depth;
  held_arrays = held;
}

BorrowHandles::~BorrowHandles() {
  --borrow_depth;
  if (application != nullptr) application->borrow_handles(application_was_borrowing_);
  held_arrays = nullptr;
}

std::uintptr_t Counted::share(std::uintptr_t handle) {
  if (held_arrays != nullptr) held_arrays->add(object_of(handle)->array());
  if (borrow_depth > 0) return handle - 1;
  __atomic_fetch_add(&object_of(handle)->references_, 1, __ATOMIC_RELAXED);
  return handle;
}

void Counted::release(std::uintptr_t handle) {
  Counted* object = object_of(handle);
  if (__atomic_fetch_sub(&object->references_, 1, __ATOMIC_ACQ_REL) == 1) delete object;
}

}  // namespace sporos::detail
