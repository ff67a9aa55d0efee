#include "input_file.hpp"

#include <sporos/core/error.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace sporos::detail {

InputFile::InputFile(const std::filesystem::path& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) throw std::system_error(error);
  if (!is_regular_file(status)) throw Error(is_directory(status) ? "it is a folder" : "it is not a regular file");
  descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor_ < 0) throw std::system_error(errno, std::generic_category());
  size_ = lseek(descriptor_, 0, SEEK_END);
}

InputFile::~InputFile() { close(descriptor_); }

size_t InputFile::read(char* to, size_t most, int64_t position) const {
  const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, to, most, position));
  if (count < 0) throw std::system_error(errno, std::generic_category());
  if (count == 0) throw_truncated();
  return static_cast<size_t>(count);
}

void InputFile::throw_truncated() const {
  throw Error(size_ == 0 ? "it is empty" : "it is truncated: it ends after " + std::to_string(size_) + " bytes");
}

InputStream::InputStream(const InputFile& file) : std::istream(this), file_(file), buffer_(size_t{64} << 10) {
  exceptions(failbit | badbit);  // The stream then passes on what its buffer throws.
}

int InputStream::underflow() {
  start_ += gptr() - eback();
  setg(nullptr, nullptr, nullptr);
  const size_t count = file_.read(buffer_.data(), buffer_.size(), start_);
  setg(buffer_.data(), buffer_.data(), buffer_.data() + count);
  return static_cast<unsigned char>(buffer_[0]);
}

std::streampos InputStream::seekoff(std::streamoff offset, seekdir from, openmode mode) {
  return seekpos(offset + (from == beg ? 0 : from == cur ? start_ + (gptr() - eback()) : file_.size()), mode);
}

std::streampos InputStream::seekpos(std::streampos position, openmode /*mode*/) {
  const int64_t target = position;
  if (target < 0 || target > file_.size()) file_.throw_truncated();
  if (target >= start_ && target - start_ <= egptr() - eback()) {
    setg(eback(), eback() + (target - start_), egptr());
  } else {
    start_ = target;
    setg(nullptr, nullptr, nullptr);
  }
  return position;
}

}  // namespace sporos::detail
