#include <sporos/core/dispatch/notice.hpp>

#include <sporos/core/dispatch/launch.hpp>

#include <atomic>

#ifdef SPOROS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace sporos::detail {
namespace {

std::atomic<int> notices{0};

class Held final : public HandleWatcher {
 public:
  // The others may be objects that a copy constructor made, which are gone with the copy.
  void saw(const Counted& object) override {
    if (object.wants_notice()) handles.push_back(const_cast<Counted*>(&object));
  }

  std::vector<Counted*> handles;
};

}  // namespace

Notice::Notice() { ++notices; }
Notice::~Notice() { --notices; }

bool Notice::is_wanted() { return notices.load(std::memory_order_relaxed) > 0 && Launch::current() == nullptr; }

void Notice::give(const void* functor, void (*copy)(const void*, HandleWatcher*)) {
  Held held;
  copy(functor, &held);
  for (Counted* object : held.handles) object->before_kernel();
}

bool is_in_any_kernel() {
#ifdef SPOROS_ENABLE_OPENMP
  if (omp_get_level() > 0) return true;
#endif
  return Launch::current() != nullptr;
}

}  // namespace sporos::detail
