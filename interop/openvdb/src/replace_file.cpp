#include "replace_file.hpp"

#include <sporos/core/error.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <random>
#include <system_error>
#include <tuple>
#include <vector>

namespace sporos::detail {
namespace {

namespace fs = std::filesystem;

template <class Result>
Result checked(Result result) {
  if (result < 0) throw std::system_error(errno, std::generic_category());
  return result;
}

// A file beside the target, which is removed unless it takes the target's place.
class Draft : public std::streambuf {
 public:
  Draft(const fs::path& target, mode_t mode)
      : target_(target),
        path_(target.parent_path() / (".sporos-" + std::to_string(std::random_device()()) + ".tmp")),
        descriptor_(checked(open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode))) {
    setp(buffer_.data(), buffer_.data() + buffer_.size());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() override {
    close(descriptor_);
    if (!path_.empty()) unlink(path_.c_str());
  }

  // Only root may give a file away, and only a member may give it to a group.
  void take_access_from(const struct stat& old) const {
    std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), old.st_gid);
    std::ignore = fchown(descriptor_, old.st_uid, static_cast<gid_t>(-1));
    checked(fchmod(descriptor_, old.st_mode & ALLPERMS));
  }

  void commit() {
    sync();
    checked(fsync(descriptor_));
    checked(rename(path_.c_str(), target_.c_str()));
    path_.clear();
  }

 private:
  int sync() override {
    for (const char* next = pbase(); next < pptr();) {
      next += checked(TEMP_FAILURE_RETRY(write(descriptor_, next, static_cast<size_t>(pptr() - next))));
    }
    setp(pbase(), epptr());
    return 0;
  }

  int overflow(int c) override {
    sync();
    return c == traits_type::eof() ? 0 : sputc(traits_type::to_char_type(c));
  }

  pos_type seekoff(off_type offset, std::ios::seekdir from, std::ios::openmode /*mode*/) override {
    sync();
    return checked(lseek(descriptor_, offset,
                         from == std::ios::beg   ? SEEK_SET
                         : from == std::ios::cur ? SEEK_CUR
                                                 : SEEK_END));
  }
  pos_type seekpos(pos_type position, std::ios::openmode mode) override {
    return seekoff(position, std::ios::beg, mode);
  }

  std::vector<char> buffer_ = std::vector<char>(size_t{256} << 10);
  fs::path target_;
  fs::path path_;
  int descriptor_;
};

}  // namespace

void replace_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  struct stat old{};
  const bool exists = stat(path.c_str(), &old) == 0;
  if (!exists && (errno != ENOENT || path.empty())) checked(-1);
  if (exists && !S_ISREG(old.st_mode))
    throw Error(S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file");
  // A rename would not mind a file that is read-only.
  if (exists) checked(faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS));

  fs::path target = path;
  while (fs::is_symlink(target)) target = target.parent_path() / fs::read_symlink(target);
  Draft draft(target, exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
  std::ostream stream(&draft);
  stream.exceptions(std::ios::failbit | std::ios::badbit);
  write(stream);
  if (exists) draft.take_access_from(old);
  draft.commit();
}

}  // namespace sporos::detail
