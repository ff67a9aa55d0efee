// Reference counting for handles that are captured by kernels, which rules out std::shared_ptr.
#pragma once

#include <sporos/core/macros.hpp>

namespace sporos::detail {

// An array that shares its indices with the others of its family, as the views of one grid do.
struct FamilyArray {
  const void* family = nullptr;
  const char* data = nullptr;
  int64_t item_bytes = 0;
};

class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  // A handle is an address whose lowest bit says that it holds a reference.
  static std::uintptr_t share(std::uintptr_t handle, bool borrows);
  static void release(std::uintptr_t handle);

  long use_count() const { return __atomic_load_n(&references_, __ATOMIC_RELAXED); }
  virtual FamilyArray array() const { return {}; }
  // See Notice.
  virtual bool wants_notice() const { return false; }
  virtual void before_kernel() {}

 private:
  long references_ = 1;
};

// Learns which objects a functor holds, from the handles that are copied with it.
class HandleWatcher {
 public:
  virtual void saw(const Counted& object) = 0;
  virtual void saw_unassigned() {}

 protected:
  ~HandleWatcher() = default;
};

// Each thread of a host kernel copies the functor. While one of these is alive, this thread's copies of the handles
// that lie inside the original hold no reference, and nor do copies of those, so no thread touches a shared count. Any
// other handle is counted as usual: a copy constructor may have made its object. The watcher may be null.
class BorrowHandles {
 public:
  struct Bytes {
    const void* begin = nullptr;
    const void* end = nullptr;
  };

  BorrowHandles(Bytes original, HandleWatcher* watcher);
  BorrowHandles(const BorrowHandles&) = delete;
  BorrowHandles& operator=(const BorrowHandles&) = delete;
  ~BorrowHandles();

  // Inline, since the compiler must see that the address goes nowhere.
  SPOROS_ALWAYS_INLINE static bool applies_to(const void* handle) {
    const Bytes bytes = original();
    const auto address = [](const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); };
    return address(bytes.begin) <= address(handle) && address(handle) < address(bytes.end);
  }

  // For the copy constructor of a handle that is unsafe to use unchecked when it is empty.
  static void note_unassigned();

 private:
  static Bytes original();

  bool application_was_borrowing_;
};

template <class T>
T borrowed_copy(const T& original, HandleWatcher* watcher) {
  const BorrowHandles borrow({&original, &original + 1}, watcher);
  return original;
}

template <class T>
class Shared {
 public:
  Shared() = default;
  // Adopts a new object.
  explicit Shared(T* object) : handle_(reinterpret_cast<std::uintptr_t>(static_cast<Counted*>(object)) | 1) {}

  SPOROS_INLINE Shared(const Shared& other) : handle_(other.handle_) {
    SPOROS_ON_HOST(if ((handle_ & 1) != 0) handle_ = Counted::share(handle_, BorrowHandles::applies_to(&other));)
  }
  SPOROS_INLINE Shared& operator=(Shared other) {
    const std::uintptr_t old = handle_;
    handle_ = other.handle_;
    other.handle_ = old;
    return *this;
  }
  SPOROS_INLINE ~Shared() { SPOROS_ON_HOST(if ((handle_ & 1) != 0) Counted::release(handle_);) }

  // NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is a tagged pointer.
  SPOROS_INLINE T* get() const { return static_cast<T*>(reinterpret_cast<Counted*>(handle_ & ~std::uintptr_t{1})); }
  SPOROS_INLINE T* operator->() const { return get(); }
  SPOROS_INLINE explicit operator bool() const { return handle_ != 0; }

 private:
  std::uintptr_t handle_ = 0;
};

}  // namespace sporos::detail
