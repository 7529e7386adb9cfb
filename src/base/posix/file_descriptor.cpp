#include "base/file_descriptor.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/math.h"

#ifdef __linux__
#include <linux/sync_file.h>
#include <sys/ioctl.h>
#endif

namespace skua {

FileDescriptor::~FileDescriptor() {
  if (number_ >= 0) close(number_);
}

Result<FileDescriptor> FileDescriptor::duplicate(int number) {
  const int copy = fcntl(number, F_DUPFD_CLOEXEC, 0);
  if (copy >= 0) return FileDescriptor(copy);
  REQUIRE(errno != EBADF, "fd {} is no open file descriptor", number);
  return Error(ErrorKind::OutOfMemory, "the process may open no more file descriptors");
}

bool FileDescriptor::isStreamOrFolder() const {
  struct stat file {};
  return fstat(number_, &file) != 0 || S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode) ||
         S_ISDIR(file.st_mode) || isatty(number_);
}

bool FileDescriptor::isSyncFile() const {
#ifdef __linux__
  sync_file_info info{};
  return ioctl(number_, SYNC_IOC_FILE_INFO, &info) == 0;
#else
  return false;
#endif
}

bool FileDescriptor::isSameFileAs(int other) const {
  struct stat mine {};
  struct stat theirs {};
  return fstat(number_, &mine) == 0 && fstat(other, &theirs) == 0 && mine.st_dev == theirs.st_dev &&
         mine.st_ino == theirs.st_ino;
}

bool FileDescriptor::waitUntilReadable(Nanoseconds timeout) const {
  pollfd request{number_, POLLIN, 0};
  const auto milliseconds = divideRoundingUp(std::min(timeout, 1000 * kSecond), kMillisecond);
  return poll(&request, 1, static_cast<int>(milliseconds)) > 0;
}

}  // namespace skua
