#include <sporos/core/memory/view.hpp>

namespace sporos::detail {

ViewStorage::ViewStorage(AnySpace space, std::string_view label, const int64_t* extents, int rank, const void* value,
                         size_t size)
    : buffer(space, std::string(label)) {
  size_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] < 0) {
      throw DomainError("View '" + buffer.label() + "' has the negative extent " + std::to_string(extents[axis]));
    }
    count = saturating_product(count, static_cast<size_t>(extents[axis]));
  }
  buffer.allocate(saturating_product(count, size));
  fill_items(space, buffer.as<void>(), static_cast<int64_t>(count), value, size);
  runtime(space).wait(space);  // The view may be used on any instance.
}

}  // namespace sporos::detail
