// One test body for every back end of the build.
#pragma once

#include <sporos/core.hpp>

#include <gtest/gtest.h>

#include <string>
#include <vector>

namespace sp = sporos;

namespace test {

// A build with Cuda leaves the host spaces to the build without, and one with a sanitizer leaves Serial.
#if defined(SPOROS_ENABLE_CUDA) || defined(SPOROS_TEST_SANITIZER)
using Spaces = testing::Types<sp::DefaultExecutionSpace>;
#elif defined(SPOROS_ENABLE_OPENMP)
using Spaces = testing::Types<sp::Serial, sp::OpenMP>;
#else
using Spaces = testing::Types<sp::Serial>;
#endif

#ifdef SPOROS_STAND_IN
inline constexpr bool is_stand_in = true;
#else
inline constexpr bool is_stand_in = false;
#endif

struct SpaceName {
  template <class Space>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming): GoogleTest's name.
    return Space::name();
  }
};

template <class Space>
class OnSpace : public testing::Test {
  void SetUp() override {
    if constexpr (!sp::HostExecutionSpace<Space>) {
      if (!Space::is_available()) GTEST_SKIP() << "this machine has no GPU";
    }
  }

  // A kernel that traps leaves a GPU useless to the process. That must fail the test that launched it, not the next.
  void TearDown() override {
    if constexpr (!sp::HostExecutionSpace<Space> && !is_stand_in) {
      if (Space::is_available()) Space().fence();
    }
  }
};

// The elements of a one-dimensional view.
template <class View>
std::vector<typename View::non_const_value_type> to_vector(const View& view) {
  std::vector<typename View::non_const_value_type> values(view.size());
  sp::deep_copy(sp::View<typename View::non_const_value_type*, sp::HostSpace>(values.data(), values.size()), view);
  return values;
}

template <class Space, class T>
sp::View<T*, Space> to_view(const std::vector<T>& values) {
  const sp::View<T*, Space> view("values", values.size());
  sp::deep_copy(view, sp::View<const T*, sp::HostSpace>(values.data(), values.size()));
  return view;
}

// Whether the call throws this type of error, with each of the words in its message.
template <class Error, class Call>
testing::AssertionResult throws(const Call& call, const std::vector<std::string>& words = {}) {
  try {
    call();
  } catch (const Error& error) {
    for (const std::string& word : words) {
      if (std::string(error.what()).find(word) != std::string::npos) continue;
      return testing::AssertionFailure() << '"' << error.what() << "\" lacks \"" << word << '"';
    }
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

// Whether the call's kernel fails a check with these words. A device prints them, and its next fence throws.
template <class Space, class Call>
testing::AssertionResult fails_check(const Call& call, const std::string& words) {
  if constexpr (sp::HostExecutionSpace<Space>) {
    return throws<sp::Error>(call, {words});
  } else {
#ifdef SPOROS_STAND_IN
    testing::internal::CaptureStdout();
    const auto threw = throws<sp::Error>([&] {
      call();
      Space().fence();
    });
    const std::string printed = testing::internal::GetCapturedStdout();
    if (!threw || printed.find(words) != std::string::npos) return threw;
    return testing::AssertionFailure() << '"' << printed << "\" lacks \"" << words << '"';
#else
    return testing::AssertionSuccess();  // Not run: on a real device it would end every later test too.
#endif
  }
}

}  // namespace test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare.
#define SPACE_SUITE(Suite)            \
  template <class Space>              \
  using Suite = test::OnSpace<Space>; \
  TYPED_TEST_SUITE(Suite, test::Spaces, test::SpaceName)
// NOLINTEND(bugprone-macro-parentheses)

// The body is a free function template of `Space`, because nvcc allows no kernel in a TEST's own body.
#define SPACE_TEST(Suite, Name)                               \
  template <class Space>                                      \
  void test##Suite##Name();                                   \
  TYPED_TEST(Suite, Name) { test##Suite##Name<TypeParam>(); } \
  template <class Space>                                      \
  void test##Suite##Name()
