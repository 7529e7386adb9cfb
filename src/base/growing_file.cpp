#include "base/growing_file.h"

#include <utility>

#include "base/file.h"

namespace skua {

int GrowingFile::open(const char* path) { return raw_file::openAlone(path, descriptor_); }

int GrowingFile::append(std::string_view text, size_t trailerSize) {
  const int status = raw_file::writeAt(descriptor_, text, size_);
  if (status == 0) {
    size_ += static_cast<int64_t>(text.size() - trailerSize);
  } else if (size_ != 0 &&
             raw_file::truncate(descriptor_, size_ + static_cast<int64_t>(trailerSize)) == 0) {
    raw_file::writeAt(descriptor_, text.substr(text.size() - trailerSize), size_);
  }
  return status;
}

void GrowingFile::close() {
  if (descriptor_ >= 0) {
    raw_file::close(std::exchange(descriptor_, -1));
  }
}

}  // namespace skua
