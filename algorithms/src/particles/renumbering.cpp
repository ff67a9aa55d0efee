#include <sporos/algorithms/particles/renumbering.hpp>

#include <algorithm>
#include <functional>
#include <mutex>

namespace sporos::detail {
namespace {

// The Bins of different grids may belong to different threads.
struct Registry {
  std::mutex mutex;
  std::vector<Renumberings*> members;
};

// Never destroyed: Bins at namespace scope may outlive any static object.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

}  // namespace

void HeldViews::saw(const Counted& object) {
  const auto* view = dynamic_cast<const ViewStorage*>(&object);
  if (view != nullptr && view->buffer.bytes() > 0) views_.emplace_back(view->buffer.as<char>(), view->buffer.bytes());
}

bool HeldViews::contains(const void* address) const {
  constexpr std::less<const void*> before;
  return std::ranges::any_of(views_, [&](std::span<const char> view) {
    return !before(address, view.data()) && before(address, view.data() + view.size());
  });
}

Renumberings::Renumberings() {
  const std::lock_guard lock(registry().mutex);
  registry().members.push_back(this);
}

Renumberings::~Renumberings() {
  const std::lock_guard lock(registry().mutex);
  std::erase(registry().members, this);
}

void Renumberings::forget() {
  const std::lock_guard lock(registry().mutex);
  arrays_.clear();
}

bool Renumberings::empty() const {
  const std::lock_guard lock(registry().mutex);
  return arrays_.empty();
}

void Renumberings::announce(const std::string& label, std::span<const StridedArray> arrays, int64_t particles) {
  const std::lock_guard lock(registry().mutex);
  for (Renumberings* other : registry().members) {
    if (other == this) continue;
    for (const StridedArray& array : arrays) {
      std::erase_if(other->arrays_, [&](const Reordered& known) { return known.data == array.data; });
      other->arrays_.push_back({array.data, label, particles});
    }
  }
}

std::optional<std::string> Renumberings::culprit(const HeldViews& views, int64_t particles) const {
  const std::lock_guard lock(registry().mutex);
  const auto found = std::ranges::find_if(arrays_, [&](const Reordered& array) {
    return views.empty() ? array.particles == particles : views.contains(array.data);
  });
  return found != arrays_.end() ? std::optional(found->by) : std::nullopt;
}

}  // namespace sporos::detail
