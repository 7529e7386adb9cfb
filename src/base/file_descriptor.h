// An owned file descriptor that stands for a driver's object. Windows has no such descriptors.

#pragma once

#include <utility>

#include "base/clock.h"
#include "base/result.h"

namespace skua {

class FileDescriptor {
 public:
  FileDescriptor() = default;
  explicit FileDescriptor(int owned) : number_(owned) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(other.detach()) {}
  FileDescriptor& operator=(FileDescriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor();

  // A copy of somebody else's descriptor, which child processes do not inherit.
  static Result<FileDescriptor> duplicate(int number);

  int get() const { return number_; }
  int detach() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }

  // Whether it is a pipe, a socket, a terminal or a folder. None of those is a driver's opaque
  // object, and a driver that tried to read one might wait for ever.
  bool isStreamOrFolder() const;
  // Whether it is one of the kernel's fences.
  bool isSyncFile() const;
  // Whether it is still open, on the same file as `other`.
  bool isSameFileAs(int other) const;
  // Returns false if it is not readable by then.
  bool waitUntilReadable(Nanoseconds timeout) const;

 private:
  int number_ = -1;
};

}  // namespace skua
