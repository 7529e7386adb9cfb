#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace skua {

MappedFile::~MappedFile() {
  if (!bytes_.empty()) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  if (descriptor_ >= 0) close(descriptor_);
}

Result<> MappedFile::open(const std::string& path) {
  // Without O_NONBLOCK, opening a pipe would wait for a writer.
  descriptor_ = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  struct stat status;
  REQUIRE(descriptor_ >= 0 && fstat(descriptor_, &status) == 0, "{}", std::strerror(errno));
  REQUIRE(S_ISREG(status.st_mode), "it is not a regular file");
  flock(descriptor_, LOCK_SH | LOCK_NB);  // It fails while the file is still being written.
  if (const auto size = static_cast<size_t>(status.st_size)) {
    const void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor_, 0);
    REQUIRE(data != MAP_FAILED, "{}", std::strerror(errno));
    bytes_ = {static_cast<const char*>(data), size};
  }
  return {};
}

}  // namespace skua
