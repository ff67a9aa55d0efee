#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <random>
#include <stdexcept>
#include <string>

// A fixture with a folder of its own, so that tests can run side by side.
class ScratchFolder : public testing::Test {
 protected:
  ScratchFolder() { std::filesystem::create_directories(folder); }
  ~ScratchFolder() override { std::filesystem::remove_all(folder); }

  const std::filesystem::path folder =
      std::filesystem::temp_directory_path() / ("mpm3d_test_" + std::to_string(std::random_device{}()));
};

inline void expect_one_line_error(auto action, std::initializer_list<std::string> words) {
  try {
    action();
    ADD_FAILURE() << "expected an error with: " << *words.begin();
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    EXPECT_EQ(message.find_first_of("\r\n"), std::string::npos) << message;
    for (const std::string& word : words) EXPECT_NE(message.find(word), std::string::npos) << message;
  }
}
