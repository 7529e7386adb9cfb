#include "base/file.h"

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>

#include "base/undo.h"
#include "base/windows/win32.h"

namespace skua {
namespace {

constexpr int kWriteFlags = _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT;
constexpr int kPermissions = _S_IREAD | _S_IWRITE;
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

File toStream(int descriptor, const char* mode) {
  File file(descriptor < 0 ? nullptr : _fdopen(descriptor, mode));
  if (!file && descriptor >= 0) {
    _close(descriptor);
  }
  return file;
}

uint64_t joinHalves(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

}  // namespace

std::filesystem::path toPath(const std::string& path) { return win32::toUtf16(path); }

// fopen() would fail while another process renames the file, and keep it from being deleted.
File openToRead(const std::string& path) {
  const HANDLE file = CreateFileW(win32::toUtf16(path).c_str(), GENERIC_READ, kShareAll, nullptr,
                                  OPEN_EXISTING, 0, nullptr);
  if (file == INVALID_HANDLE_VALUE) {
    return nullptr;
  }
  const int descriptor = _open_osfhandle(reinterpret_cast<intptr_t>(file), _O_RDONLY);
  if (descriptor < 0) {
    CloseHandle(file);
  }
  return toStream(descriptor, "rb");
}

// The oldest C library's fopen() has no mode for a new file.
File createNew(const std::string& path) {
  int descriptor = -1;
  _wsopen_s(&descriptor, win32::toUtf16(path).c_str(), kWriteFlags | _O_EXCL, _SH_DENYNO,
            kPermissions);
  return toStream(descriptor, "wb");
}

// MinGW's std::filesystem has file times in whole seconds.
void touchFile(const std::string& path) {
  const HANDLE file = CreateFileW(win32::toUtf16(path).c_str(), FILE_WRITE_ATTRIBUTES, kShareAll,
                                  nullptr, OPEN_EXISTING, 0, nullptr);
  if (file != INVALID_HANDLE_VALUE) {
    FILETIME time;
    GetSystemTimePreciseAsFileTime(&time);
    SetFileTime(file, nullptr, nullptr, &time);
    CloseHandle(file);
  }
}

std::vector<FolderEntry> listFiles(const std::string& folder) {
  std::vector<FolderEntry> files;
  WIN32_FIND_DATAW entry;
  const HANDLE listing = FindFirstFileW(win32::toUtf16(folder + "/*").c_str(), &entry);
  if (listing == INVALID_HANDLE_VALUE) {
    return files;
  }
  const Undo close([&] { FindClose(listing); });
  do {
    if (!(entry.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)) {
      const FILETIME& time = entry.ftLastWriteTime;
      files.push_back({win32::toUtf8(entry.cFileName),
                       joinHalves(entry.nFileSizeHigh, entry.nFileSizeLow),
                       static_cast<int64_t>(joinHalves(time.dwHighDateTime, time.dwLowDateTime))});
    }
  } while (FindNextFileW(listing, &entry));
  return files;
}

int raw_file::openAlone(const char* path, int& descriptor) {
  wchar_t room[4096];
  const std::wstring_view widePath = win32::toUtf16(path, room);
  const int status =
      _wsopen_s(&descriptor, widePath.data(), kWriteFlags | _O_TRUNC, _SH_DENYWR, kPermissions);
  return status == EACCES && _doserrno == ERROR_SHARING_VIOLATION ? EWOULDBLOCK : status;
}

int raw_file::writeAt(int descriptor, std::string_view text, int64_t offset) {
  if (_lseeki64(descriptor, offset, SEEK_SET) < 0) {
    return errno;
  }
  while (!text.empty()) {
    const auto size = static_cast<unsigned>(std::min<size_t>(text.size(), INT_MAX));
    const int written = _write(descriptor, text.data(), size);
    if (written <= 0) {
      return written == 0 ? ENOSPC : errno;
    }
    text.remove_prefix(written);
  }
  return 0;
}

int raw_file::truncate(int descriptor, int64_t size) { return _chsize_s(descriptor, size); }

void raw_file::close(int descriptor) { _close(descriptor); }

}  // namespace skua
