#include <sporos/core/dispatch/fault.hpp>

#include <sporos/core/backends/runtime.hpp>
#include <sporos/core/dispatch/launch.hpp>
#include <sporos/core/error.hpp>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <utility>

namespace sporos::detail {
namespace {

// The sources whose Fault a synchronising call must look at.
struct Watchlist {
  std::recursive_mutex mutex;
  std::vector<FaultSource*> sources;
};

// Never destroyed: a grid at namespace scope may outlive any static object.
Watchlist& watchlist() {
  static auto* const list = new Watchlist;
  return *list;
}

constexpr int foreign_kernel = -1;
constexpr int unnamed_kernel = -2;
// Labels that a program makes up for each launch must not pile up.
constexpr size_t max_labels = 256;

const void* this_thread() {
  thread_local char marker;
  return &marker;
}

// Calls f(source) for every source, and then throws what they threw as one error.
template <class F>
void throw_together(const std::vector<FaultSource*>& sources, const F& f) {
  std::string message;
  bool is_capacity = false;
  const auto add = [&](const Error& error) {
    message += (message.empty() ? "" : "; and ") + std::string(error.what());
  };
  for (FaultSource* source : sources) {
    try {
      f(*source);
    } catch (const CapacityError& error) {
      is_capacity = is_capacity || message.empty();
      add(error);
    } catch (const DomainError& error) {
      add(error);
    }
  }
  if (is_capacity) throw CapacityError(message);
  if (!message.empty()) throw DomainError(message);
}

}  // namespace

int FaultSource::number_of(const Launch* launch) {
  if (launch == nullptr) return foreign_kernel;
  const auto known = std::find(kernels_.begin(), kernels_.end(), launch->label());
  if (known != kernels_.end()) return static_cast<int>(known - kernels_.begin());
  if (kernels_.size() == max_labels) return unnamed_kernel;
  kernels_.emplace_back(launch->label());
  return static_cast<int>(kernels_.size()) - 1;
}

void FaultSource::note_driver() { store_release(&driver_, this_thread()); }

void FaultSource::list(AnySpace instance) {
  last_user_ = this_thread();
  exposure_ = std::max(exposure_, Exposure::own_instance);
  if (instances_.empty()) watchlist().sources.push_back(this);
  if (std::find(instances_.begin(), instances_.end(), instance) == instances_.end()) instances_.push_back(instance);
}

int FaultSource::expose() {
  const std::lock_guard lock(watchlist().mutex);
  const Launch* launch = Launch::current();
  list(launch != nullptr && !launch->space().on_host() ? launch->space() : space_);
  const bool is_own = launch != nullptr && launch->space() == space_;
  if (!is_own) exposure_ = Exposure::anywhere;
  try {
    if (!is_own && std::exchange(has_queued_work_, false)) runtime(space_).wait(space_);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a device's failure lasts, and a copy should not throw it.
  }
  return number_of(launch);
}

int FaultSource::note_host_fault(bool first) {
  Launch* launch = Launch::current();
  if (launch != nullptr) launch->note_fault(this);
  if (!first) return unnamed_kernel;
  const std::lock_guard lock(watchlist().mutex);
  if (launch == nullptr) list(space_);
  kernels_.clear();
  return number_of(launch);
}

FaultSource::Exposure FaultSource::take_exposure() {
  const std::lock_guard lock(watchlist().mutex);
  if (!instances_.empty()) std::erase(watchlist().sources, this);
  instances_.clear();
  return std::exchange(exposure_, Exposure::none);
}

bool FaultSource::is_exposed() const {
  const std::lock_guard lock(watchlist().mutex);
  return exposure_ != Exposure::none;
}

void FaultSource::put_before_later_kernels() {
  if (space_.on_host()) return;
  if (runtime(space_).has_many_instances()) return runtime(space_).wait(space_);
  const std::lock_guard lock(watchlist().mutex);
  has_queued_work_ = true;
}

void FaultSource::sync_all(const std::vector<FaultSource*>& sources) {
  throw_together(sources, [](FaultSource& source) { source.sync(); });
}

void FaultSource::throw_pending(AnySpace space, bool every_instance) {
  const std::lock_guard lock(watchlist().mutex);
  throw_together(watchlist().sources, [&](FaultSource& source) {
    if (source.space_.on_host() != space.on_host()) return;
    if (source.last_user_ != this_thread() && load_acquire(&source.driver_) != this_thread()) return;
    if (!every_instance && std::ranges::count(source.instances_, space) == 0) return;
    if (load_acquire(space.on_host() ? &source.fault_->kind : source.alarm()) == 0) return;
    source.clear_and_throw(fetch(space, source.fault_));
  });
}

void FaultSource::lower_alarm() const {
  if (alarm() != nullptr) store_release(alarm(), 0);
}

void FaultSource::clear_fault() {
  lower_alarm();
  runtime(space_).set_bytes(space_, fault_, 0, sizeof(Fault));
  runtime(space_).wait(space_);
}

void FaultSource::clear_and_throw(const Fault& fault) {
  clear_fault();
  const std::lock_guard lock(watchlist().mutex);
  std::string where = fault.kernel == foreign_kernel ? "in code that Sporos did not launch" : "in a kernel";
  if (fault.kernel >= 0) where = "in kernel '" + kernels_[static_cast<size_t>(fault.kernel)] + "'";
  std::rethrow_exception(describe(fault, where));
}

void FaultSource::stop_watching() noexcept {
  if (take_exposure() == Exposure::none) return;
  Fault fault{};
  try {
    runtime(space_).wait_for_all();
    fault = fetch(space_, fault_);
    if (fault.kind != 0) clear_and_throw(fault);
  } catch (const std::exception& error) {
    if (fault.kind != 0) std::fprintf(stderr, "sporos: no call was left to throw this error: %s\n", error.what());
  }
}

}  // namespace sporos::detail
