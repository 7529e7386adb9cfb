#include "base/mapped_file.h"

#include <io.h>

#include <cerrno>
#include <cstring>

#include "base/file.h"
#include "base/windows/win32.h"

namespace skua {

MappedFile::~MappedFile() {
  if (!bytes_.empty()) UnmapViewOfFile(bytes_.data());
  if (descriptor_ >= 0) _close(descriptor_);
}

// Windows lets nobody empty a file that is mapped.
Result<> MappedFile::open(const std::string& path) {
  const File file = openFile(path, "rb");
  REQUIRE(file && (descriptor_ = _dup(_fileno(file.get()))) >= 0, "{}", std::strerror(errno));
  const auto handle = reinterpret_cast<HANDLE>(_get_osfhandle(descriptor_));
  LARGE_INTEGER size;
  REQUIRE(GetFileType(handle) == FILE_TYPE_DISK && GetFileSizeEx(handle, &size),
          "it is not a regular file");
  if (size.QuadPart != 0) {
    const HANDLE mapping = CreateFileMappingW(handle, nullptr, PAGE_READONLY, 0, 0, nullptr);
    const void* data = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : nullptr;
    const DWORD error = GetLastError();
    if (mapping) CloseHandle(mapping);
    REQUIRE(data, "it cannot be mapped (Windows error {})", error);
    bytes_ = {static_cast<const char*>(data), static_cast<size_t>(size.QuadPart)};
  }
  return {};
}

}  // namespace skua
