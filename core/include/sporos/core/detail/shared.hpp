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

namespace host {
class Streams;
}

class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  // A handle is an address whose lowest bit says that it holds a reference.
  static std::uintptr_t share(std::uintptr_t handle);
  static void release(std::uintptr_t handle);

  long use_count() const { return __atomic_load_n(&references_, __ATOMIC_RELAXED); }
  virtual FamilyArray array() const { return {}; }

 private:
  long references_ = 1;
};

// While one is alive, the handles that this thread copies hold no reference, and nor do copies of those. Each thread
// copies a functor so, and no thread touches a shared count. `held`, if given, is told of their arrays.
class BorrowHandles {
 public:
  explicit BorrowHandles(host::Streams* held);
  BorrowHandles(const BorrowHandles&) = delete;
  BorrowHandles& operator=(const BorrowHandles&) = delete;
  ~BorrowHandles();

 private:
  bool application_was_borrowing_;
};

template <class T>
T borrowed_copy(const T& original, host::Streams* held = nullptr) {
  const BorrowHandles borrow(held);
  return original;
}

template <class T>
class Shared {
 public:
  Shared() = default;
  // Adopts a new object.
  explicit Shared(T* object) : handle_(reinterpret_cast<std::uintptr_t>(static_cast<Counted*>(object)) | 1) {}

  SPOROS_INLINE Shared(const Shared& other) : handle_(other.handle_) {
    SPOROS_ON_HOST(if ((handle_ & 1) != 0) handle_ = Counted::share(handle_);)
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
