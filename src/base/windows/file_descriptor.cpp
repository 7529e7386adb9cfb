// No adapter has the features that take or give a file descriptor, so none is ever open.

#include "base/file_descriptor.h"

#include "base/check.h"

namespace skua {

FileDescriptor::~FileDescriptor() { SKUA_CHECK(number_ < 0); }

Result<FileDescriptor> FileDescriptor::duplicate(int) {
  return Error(ErrorKind::Validation, "Windows has no file descriptors for a driver's objects");
}

bool FileDescriptor::isStreamOrFolder() const { return false; }
bool FileDescriptor::isSyncFile() const { return false; }
bool FileDescriptor::isSameFileAs(int) const { return false; }
bool FileDescriptor::waitUntilReadable(Nanoseconds) const { return false; }

}  // namespace skua
