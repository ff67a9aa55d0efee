#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>

namespace test {

// A folder of its own, so that tests can run side by side.
struct Folder {
  const std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("sporos_тест 雲_" + std::to_string(std::random_device{}()));

  Folder() { std::filesystem::create_directories(path); }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { std::filesystem::remove_all(path); }

  std::filesystem::path operator/(const std::string& name) const { return path / name; }
  auto file_count() const { return std::distance(std::filesystem::directory_iterator(path), {}); }
};

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

}  // namespace test
