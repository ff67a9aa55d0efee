// Each kind of function that two files can take a SPOROS_LAMBDA from. Before nvcc 13.2, those marked "Planted" crash
// without the library's options. .ci/header-lambdas must find them, and no others.
#pragma once

#include <sporos/core/macros.hpp>

#include <cstring>

// The crash needs a lambda that is made in the caller's own file, and used by a function that the linker chooses.
#define IN_CALLER [[gnu::always_inline, gnu::flatten]]

template <class Lambda>
int call_a_copy(const Lambda& lambda) {
  return Lambda(lambda)(1);
}

template <class Lambda>
int call(const Lambda& lambda) {
  int (*volatile never_inlined)(const Lambda&) = call_a_copy<Lambda>;
  return never_inlined(lambda);
}

IN_CALLER inline int in_inline(int n) {
  return call(SPOROS_LAMBDA(int i) { return n + i; });  // Planted
}

template <class T>
IN_CALLER inline T in_template(T n) {
  return call(SPOROS_LAMBDA(int i) { return n + i; });  // Planted
}

static inline int in_static(int n) {
  return call(SPOROS_LAMBDA(int i) { return n + i; });
}

template <class T>
struct Shared {
  T n;

  IN_CALLER T in_member() const {
    return call(SPOROS_CLASS_LAMBDA(int i) { return n + i; });  // Planted
  }
};

template <class T>
static T in_static_template(T n) {
  return call(SPOROS_LAMBDA(int i) { return n + i; });
}

// Whichever file's copy of this is kept, it calls that file's own static function.
[[gnu::noinline]] inline int through_inline(int n) { return in_static_template(n); }

namespace {

struct Unshared {
  int n;

  IN_CALLER int in_member() const {
    return call(SPOROS_CLASS_LAMBDA(int i) { return n + i; });
  }
};

}  // namespace

struct Statics {
  IN_CALLER static int in_member(int n) {
    return call(SPOROS_LAMBDA(int i) { return n + i; });  // Planted
  }
};

// Returns n + 1.
static inline int successor(const char* kind, int n) {
  const auto is = [kind](const char* name) { return std::strcmp(kind, name) == 0; };
  if (is("inline")) return in_inline(n);
  if (is("template")) return in_template(n);
  if (is("member")) return Shared<int>{n}.in_member();
  if (is("static_member")) return Statics::in_member(n);
  if (is("static")) return in_static(n);
  if (is("static_template")) return in_static_template(n);
  if (is("inline_caller_of_static")) return through_inline(n);
  if (is("unnamed_namespace")) return Unshared{n}.in_member();
  return 0;
}
