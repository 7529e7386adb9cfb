// Giving the driver a copy of one of the program's file descriptors.

#pragma once

#include "base/file_descriptor.h"

namespace skua::vk {

enum class DescriptorKind : uint8_t { Opaque, SyncFile };

// Calls import(copy), which returns a Result. The driver owns the copy if that succeeds. If it
// fails the copy should still be ours, but lavapipe closes it, so it is closed only if it is open.
template <typename Import>
Result<> importDescriptor(int programs, DescriptorKind kind, Import import) {
  TRY_ASSIGN(FileDescriptor copy, FileDescriptor::duplicate(programs));
  REQUIRE(kind != DescriptorKind::Opaque || !copy.isStreamOrFolder(),
          "fd {} is a pipe, a socket, a terminal or a folder, and not what a driver exports",
          programs);
  Result<> imported = catchingOutOfMemory([&] { return import(copy.get()); });
  if (imported || !copy.isSameFileAs(programs)) copy.detach();
  return imported;
}

}  // namespace skua::vk
