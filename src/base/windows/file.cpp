#include "base/file.h"

#include <fcntl.h>
#include <io.h>
#include <share.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cwchar>

#include "base/undo.h"
#include "base/windows/win32.h"

namespace skua {
namespace {

constexpr int kWriteFlags = _O_WRONLY | _O_CREAT | _O_BINARY | _O_NOINHERIT;
constexpr int kPermissions = _S_IREAD | _S_IWRITE;
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// A path as Windows takes it. One that is too long for the plain form becomes absolute and gets
// the prefix \\?\, after which '/', "." and ".." would have no meaning. It does not allocate, and
// is empty if the path does not fit.
class WidePath {
 public:
  explicit WidePath(std::string_view path) noexcept {
    wchar_t given[kRoom];
    const size_t givenSize = win32::toUtf16(path, given).size();
    std::replace(given, given + givenSize, L'/', L'\\');
    const DWORD size = GetFullPathNameW(given, kRoom, text_, nullptr);
    const std::wstring_view full(text_, size < kRoom ? size : 0);
    if (full.empty()) {
      text_[0] = 0;
    } else if (size >= kMaxPlainSize && !full.starts_with(kPrefix)) {
      const bool isDevice = full.starts_with(LR"(\\.\)");
      const bool isShare = !isDevice && full.starts_with(LR"(\\)");
      const std::wstring_view prefix = isShare ? kSharePrefix : kPrefix;
      const size_t dropped = isDevice ? 4 : isShare ? 2 : 0;
      std::wmemmove(text_ + prefix.size(), text_ + dropped, size - dropped + 1);
      prefix.copy(text_, prefix.size());
    }
  }

  const wchar_t* text() const { return text_; }

 private:
  static constexpr DWORD kRoom = 4096;
  static constexpr DWORD kMaxPlainSize = MAX_PATH - 12;  // A folder must leave room for a name.
  static constexpr std::wstring_view kPrefix = LR"(\\?\)";
  static constexpr std::wstring_view kSharePrefix = LR"(\\?\UNC\)";

  wchar_t text_[kRoom + kSharePrefix.size()];
};

constexpr std::errc kNotAFolder = std::errc::not_a_directory;

std::error_code toErrorCode(DWORD error) {
  return {static_cast<int>(error), std::system_category()};
}

// Succeeds if the folder is there afterwards.
std::error_code createFolder(const std::string& path) {
  const WidePath wide(path);
  const DWORD error = CreateDirectoryW(wide.text(), nullptr) ? 0 : GetLastError();
  const DWORD attributes = GetFileAttributesW(wide.text());
  if (attributes == INVALID_FILE_ATTRIBUTES) {  // A program may use a folder that it cannot read.
    return toErrorCode(error == ERROR_ALREADY_EXISTS ? 0 : error);
  }
  return attributes & FILE_ATTRIBUTE_DIRECTORY ? std::error_code() : make_error_code(kNotAFolder);
}

File toStream(int descriptor, const char* mode) {
  File file(descriptor < 0 ? nullptr : _fdopen(descriptor, mode));
  if (!file && descriptor >= 0) {
    _close(descriptor);
  }
  return file;
}

uint64_t joinHalves(DWORD high, DWORD low) { return uint64_t{high} << 32 | low; }

}  // namespace

std::filesystem::path toPath(const std::string& path) { return WidePath(path).text(); }

// fopen() would fail while another process renames the file, and keep it from being deleted.
File openToRead(const std::string& path) {
  const HANDLE file = CreateFileW(WidePath(path).text(), GENERIC_READ, kShareAll, nullptr,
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
  _wsopen_s(&descriptor, WidePath(path).text(), kWriteFlags | _O_EXCL, _SH_DENYNO, kPermissions);
  return toStream(descriptor, "wb");
}

File openFile(const std::string& path, const char* mode) {
  return File(_wfsopen(WidePath(path).text(), win32::toUtf16(mode).c_str(), _SH_DENYNO));
}

uint64_t sizeOfFile(const std::string& path) {
  WIN32_FILE_ATTRIBUTE_DATA data;
  return GetFileAttributesExW(WidePath(path).text(), GetFileExInfoStandard, &data)
             ? joinHalves(data.nFileSizeHigh, data.nFileSizeLow)
             : 0;
}

// A parent such as a drive or a share cannot be made, so most errors count only at the last step.
std::error_code createFolders(const std::string& path) {
  if (!createFolder(path)) {
    return {};
  }
  for (size_t end = 0; (end = path.find_first_of("/\\", end + 1)) != std::string::npos;) {
    if (createFolder(path.substr(0, end)) == make_error_code(kNotAFolder)) {
      return make_error_code(kNotAFolder);
    }
  }
  return createFolder(path);
}

std::error_code renameFile(const std::string& from, const std::string& to) {
  const bool isMoved =
      MoveFileExW(WidePath(from).text(), WidePath(to).text(), MOVEFILE_REPLACE_EXISTING);
  return toErrorCode(isMoved ? 0 : GetLastError());
}

void removeFile(const std::string& path) { DeleteFileW(WidePath(path).text()); }

// MinGW's std::filesystem has file times in whole seconds.
void touchFile(const std::string& path) {
  const HANDLE file = CreateFileW(WidePath(path).text(), FILE_WRITE_ATTRIBUTES, kShareAll, nullptr,
                                  OPEN_EXISTING, 0, nullptr);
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
  const HANDLE listing = FindFirstFileW(WidePath(folder + "/*").text(), &entry);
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
  const int status = _wsopen_s(&descriptor, WidePath(path).text(), kWriteFlags | _O_TRUNC,
                               _SH_DENYWR, kPermissions);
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
