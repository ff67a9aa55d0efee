#include <sporos/core/memory/shared.hpp>

#include <sporos/core/dispatch/application.hpp>

namespace sporos::detail {
namespace {

thread_local BorrowHandles::Bytes being_copied;
thread_local HandleWatcher* current_watcher = nullptr;

// NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a tagged pointer.
Counted* object_of(std::uintptr_t handle) { return reinterpret_cast<Counted*>(handle - 1); }

}  // namespace

BorrowHandles::BorrowHandles(Bytes original, HandleWatcher* watcher)
    : application_was_borrowing_(application != nullptr && application->borrow_handles(true)) {
  being_copied = original;
  current_watcher = watcher;
}

BorrowHandles::~BorrowHandles() {
  being_copied = {};
  if (application != nullptr) application->borrow_handles(application_was_borrowing_);
  current_watcher = nullptr;
}

BorrowHandles::Bytes BorrowHandles::original() { return being_copied; }

void BorrowHandles::note_unassigned() {
  if (current_watcher != nullptr) current_watcher->saw_unassigned();
}

std::uintptr_t Counted::share(std::uintptr_t handle, bool borrows) {
  if (current_watcher != nullptr) current_watcher->saw(*object_of(handle));
  if (borrows) return handle - 1;
  __atomic_fetch_add(&object_of(handle)->references_, 1, __ATOMIC_RELAXED);
  return handle;
}

void Counted::release(std::uintptr_t handle) {
  Counted* object = object_of(handle);
  if (__atomic_fetch_sub(&object->references_, 1, __ATOMIC_ACQ_REL) == 1) delete object;
}

}  // namespace sporos::detail
