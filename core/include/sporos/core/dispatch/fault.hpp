// The status word: how an error gets from inside a kernel to an exception on the host.
#pragma once

#include <sporos/core/memory/atomics.hpp>
#include <sporos/core/memory/owners.hpp>

#include <exception>
#include <string>
#include <vector>

namespace sporos::detail {

class Launch;

// Lives in the space's memory, and keeps the first error until it is thrown.
struct Fault {
  int claimed;
  int kind;    // Written last; 0 until the rest can be read.
  int kernel;  // A number from FaultSource.
  int64_t numbers[5];
};

// The host object that owns a Fault and can put it into words.
class FaultSource {
 public:
  FaultSource(const FaultSource&) = delete;
  FaultSource& operator=(const FaultSource&) = delete;

  // Brings the owner up to date with its kernels, and throws their error.
  virtual void sync() = 0;

  // A handle that can report here may be going into a device kernel, so synchronising calls must look at the Fault.
  // Returns a number for that kernel.
  int expose();
  // Host code has reported a fault. Returns a number for its kernel.
  int note_host_fault(bool first);
  // A device kernel that reports also raises this, so the host copies the Fault only when there is one.
  int* alarm() const { return alarm_.as<int>(); }

  // Throws the errors of all the sources as one, of the first one's type.
  static void sync_all(const std::vector<FaultSource*>& sources);
  // The same for the faults of foreign launches, or of kernels on one device instance. It leaves those of sources that
  // this thread neither drives nor has handed to a kernel: they are for another thread's call.
  static void throw_pending(AnySpace space, bool every_instance);

 protected:
  explicit FaultSource(AnySpace space) : space_(space), alarm_(space) { lower_alarm(); }
  ~FaultSource() = default;

  void watch(Fault* fault) { fault_ = fault; }
  // The calling thread is the one that drives the owner.
  void note_driver();
  // For the owner's destructor. An error that was never thrown is printed, so that it is not lost.
  void stop_watching() noexcept;

  // Where a kernel may have used the owner since the last call, without the host knowing. The caller takes over the
  // duty to look at the Fault.
  enum class Exposure : std::uint8_t { none, own_instance, anywhere };
  Exposure take_exposure();
  bool is_exposed() const;
  // The owner has queued work that any later kernel must come after, on whatever stream.
  void put_before_later_kernels();
  void clear_fault();
  // `fault` is a copy of the Fault.
  [[noreturn]] void clear_and_throw(const Fault& fault);
  virtual std::exception_ptr describe(const Fault& fault, const std::string& where) const = 0;

 private:
  int number_of(const Launch* launch);
  void list(AnySpace instance);
  void lower_alarm() const;

  AnySpace space_;
  Mailbox alarm_;
  Fault* fault_ = nullptr;
  std::vector<std::string> kernels_;
  // The instances whose synchronising calls look at the Fault.
  std::vector<AnySpace> instances_;
  Exposure exposure_ = Exposure::none;
  bool has_queued_work_ = false;
  // Threads, by the address of a thread-local variable.
  const void* driver_ = nullptr;
  const void* last_user_ = nullptr;
};

// What a kernel holds in order to report faults.
class FaultReporter {
 public:
  FaultReporter() = default;
  FaultReporter(FaultSource* source, Fault* fault) : source_(source), fault_(fault), alarm_(source->alarm()) {}

  // Every launch copies its arguments, whoever makes it. That is how the host learns, without waiting for the device,
  // that a kernel may use the source.
  SPOROS_INLINE FaultReporter(const FaultReporter& other)
      : source_(other.source_), fault_(other.fault_), alarm_(other.alarm_), kernel_(other.kernel_) {
    SPOROS_ON_HOST(if (alarm_ != nullptr) kernel_ = source_->expose();)
  }
  FaultReporter& operator=(const FaultReporter&) = default;
  ~FaultReporter() = default;

  SPOROS_FUNCTION void report(int kind, int64_t a, int64_t b = 0, int64_t c = 0, int64_t d = 0, int64_t e = 0) const {
    const bool first = load_relaxed(&fault_->claimed) == 0 && atomic_compare_exchange(&fault_->claimed, 0, 1) == 0;
    int kernel = kernel_;
    SPOROS_ON_HOST(kernel = source_->note_host_fault(first);)
    if (!first) return;
    fault_->kernel = kernel;
    fault_->numbers[0] = a;
    fault_->numbers[1] = b;
    fault_->numbers[2] = c;
    fault_->numbers[3] = d;
    fault_->numbers[4] = e;
    store_release(&fault_->kind, kind);
    SPOROS_ON_DEVICE(store_release(alarm_, 1);)
  }

 private:
  FaultSource* source_ = nullptr;
  Fault* fault_ = nullptr;
  int* alarm_ = nullptr;  // Null for a host space.
  int kernel_ = 0;
};

}  // namespace sporos::detail
