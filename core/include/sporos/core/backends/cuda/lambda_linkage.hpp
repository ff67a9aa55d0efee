// Lets two files share an inline or template function that has a SPOROS_LAMBDA, with an nvcc older than 13.2.
//
// On the host, nvcc wraps such a lambda in a class that copies, calls and deletes it through function pointers. The
// constructor sets them, and they are static members of __nv_hdl_helper, in an unnamed namespace: each file has its
// own. But the linker keeps one file's copy of each function that uses the wrapper, so one file's pointers may be set
// and another's, still null, called. This specialisation gives the pointers the linkage of the lambda's function.
//
// No header includes this one, because nvcc's front end renames the unnamed namespaces that it sees. The library's
// CMake target has the host compiler read it, ahead of the code that the front end wrote.
#pragma once

#ifndef __CUDACC__
namespace sporos::detail::cuda {

template <class Tag, class Result, class... Arguments>
struct LambdaPointers {
  static inline void* (*fp_copier)(void*);
  static inline void (*fp_deleter)(void*);
  static inline Result (*fp_caller)(void*, Arguments...);
  static inline Result (*fp_noobject_caller)(Arguments...);
};

}  // namespace sporos::detail::cuda

namespace {

template <class Tag, class Result, class... Arguments>
struct __nv_hdl_helper;

// The constraint makes it more specialised than nvcc's own definition, for all arguments.
template <class Tag, class Result, class... Arguments>
  requires true
struct __nv_hdl_helper<Tag, Result, Arguments...> : sporos::detail::cuda::LambdaPointers<Tag, Result, Arguments...> {};

}  // namespace
#endif
