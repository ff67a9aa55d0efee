// Owners of memory in a space.
#pragma once

#include <sporos/core/backends/runtime.hpp>

#include <string>

namespace sporos::detail {

// Uninitialised memory, aligned for vector instructions.
class Buffer {
 public:
  Buffer(AnySpace space, std::string label);
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer();

  // Makes room for exactly this much, or throws CapacityError. The contents are lost.
  void allocate(size_t bytes);

  // Makes room for at least `count` items, with some to spare for next time. The contents may be lost.
  template <class T>
  T* room_for(int64_t count) {
    const size_t needed = static_cast<size_t>(count) * sizeof(T);
    if (needed > bytes_) allocate(bytes_ == 0 ? needed : needed + needed / 8);
    return as<T>();
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }
  size_t bytes() const { return bytes_; }
  const std::string& label() const { return label_; }

 private:
  void release() noexcept;

  AnySpace space_;
  std::string label_;
  void* data_ = nullptr;
  size_t bytes_ = 0;
  bool tool_knows_ = false;
};

// Zeroed memory that grows without moving, so pointers into it stay valid, even in a running kernel.
class Arena {
 public:
  // It can grow to `max_bytes`, or as far as the machine allows if that is less.
  Arena(AnySpace space, std::string label, size_t max_bytes);
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena();

  // Returns false, and changes nothing, when the memory is not available with `keep_free` to spare.
  [[nodiscard]] bool grow_to(size_t bytes, size_t keep_free = 0);
  // Some of the bytes beyond may stay, with their contents.
  void shrink_to(size_t bytes);

  char* data() const { return range_.start; }
  size_t bytes() const { return committed_; }
  // For a message about the last growth that failed: its cause in brackets, or nothing if memory was simply short.
  std::string obstacle() const { return obstacle_ != nullptr ? std::string(" (") + obstacle_ + ")" : ""; }

 private:
  // Returns whether that is a change.
  bool set_committed(size_t bytes);

  AnySpace space_;
  std::string label_;
  AddressRange range_;
  size_t committed_ = 0;
  const char* obstacle_ = nullptr;
  bool tool_knows_ = false;
};

// Host memory that a device's kernels can write, which the host then reads after a wait and with no copy. A host space
// needs none, and gets null.
class Mailbox {
 public:
  static constexpr size_t bytes = 1024;

  explicit Mailbox(AnySpace space) : space_(space), data_(runtime(space).take_mailbox()) {}
  Mailbox(const Mailbox&) = delete;
  Mailbox& operator=(const Mailbox&) = delete;
  ~Mailbox() {
    if (data_ != nullptr) runtime(space_).return_mailbox(data_);
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(data_);
  }

 private:
  AnySpace space_;
  void* data_;
};

// a * b, or the largest size_t if that overflows: no allocation of that size succeeds.
inline size_t saturating_product(size_t a, size_t b) { return b != 0 && a > SIZE_MAX / b ? SIZE_MAX : a * b; }

}  // namespace sporos::detail
