// Lets an object get ready before a kernel that holds it, as a packed view must once its grid has changed.
#pragma once

#include <sporos/core/memory/shared.hpp>

#include <type_traits>

namespace sporos::detail {

// While any of these lives, a launch calls Counted::before_kernel for each handle that its functor holds by value.
class Notice {
 public:
  Notice();
  Notice(const Notice&) = delete;
  Notice& operator=(const Notice&) = delete;
  ~Notice();

  template <class Functor>
  static void give(const Functor& functor) {
    if constexpr (!std::is_trivially_copyable_v<Functor>) {
      if (is_wanted())
        give(&functor,
             [](const void* f, HandleWatcher* watcher) { borrowed_copy(*static_cast<const Functor*>(f), watcher); });
    }
  }

 private:
  static bool is_wanted();
  static void give(const void* functor, void (*copy)(const void*, HandleWatcher*));
};

// Whether this thread runs a kernel of Sporos, or is in a parallel region of OpenMP.
bool is_in_any_kernel();

}  // namespace sporos::detail
