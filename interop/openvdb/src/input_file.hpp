// Reading that throws at the first missing byte. OpenVDB checks few of its reads, and would go on with garbage.
#pragma once

#include <filesystem>
#include <istream>
#include <vector>

namespace sporos::detail {

class InputFile {
 public:
  explicit InputFile(const std::filesystem::path& path);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  int64_t size() const { return size_; }
  // Reads at least one byte, and returns how many. Any thread may call it.
  size_t read(char* to, size_t most, int64_t position) const;
  [[noreturn]] void throw_truncated() const;

 private:
  int descriptor_;
  int64_t size_;
};

// One thread's place in a file. A seek within its buffer costs nothing.
class InputStream : std::streambuf, public std::istream {
 public:
  explicit InputStream(const InputFile& file);

  template <class T>
  T number() {
    T value = 0;
    read(reinterpret_cast<char*>(&value), sizeof(value));
    return value;
  }

 private:
  int underflow() override;
  std::streampos seekoff(std::streamoff offset, seekdir from, openmode mode) override;
  std::streampos seekpos(std::streampos position, openmode mode) override;

  const InputFile& file_;
  std::vector<char> buffer_;
  int64_t start_ = 0;  // Where in the file the buffer is from.
};

}  // namespace sporos::detail
