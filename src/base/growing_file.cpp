#include "base/growing_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace skua {
namespace {

int writeAllAt(int descriptor, std::string_view text, int64_t offset) {
  while (!text.empty()) {
    const ssize_t written = pwrite(descriptor, text.data(), text.size(), offset);
    if (written > 0) {
      text.remove_prefix(written);
      offset += written;
    } else if (written == 0 || errno != EINTR) {
      return written == 0 ? ENOSPC : errno;
    }
  }
  return 0;
}

}  // namespace

int GrowingFile::open(const char* path) {
  // Without O_NONBLOCK, opening a pipe would wait for a reader.
  descriptor_ = ::open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor_ < 0) {
    return errno;
  }
  // Some file systems have no locks, and a device cannot be emptied. Neither matters.
  int status = 0;
  if ((flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
      (ftruncate(descriptor_, 0) != 0 && errno != EINVAL)) {
    status = errno;
    close();
  }
  return status;
}

int GrowingFile::append(std::string_view text, size_t trailerSize) {
  const int status = writeAllAt(descriptor_, text, size_);
  if (status == 0) {
    size_ += static_cast<int64_t>(text.size() - trailerSize);
  } else if (size_ != 0 && ftruncate(descriptor_, size_ + static_cast<int64_t>(trailerSize)) == 0) {
    writeAllAt(descriptor_, text.substr(text.size() - trailerSize), size_);
  }
  return status;
}

void GrowingFile::close() {
  if (descriptor_ >= 0) {
    ::close(std::exchange(descriptor_, -1));
  }
}

}  // namespace skua
