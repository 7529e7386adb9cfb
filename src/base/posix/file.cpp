#include "base/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "base/undo.h"

namespace skua {

std::filesystem::path toPath(const std::string& path) { return path; }

File openToRead(const std::string& path) { return File(std::fopen(path.c_str(), "rbe")); }

File createNew(const std::string& path) { return File(std::fopen(path.c_str(), "wbxe")); }

File openFile(const std::string& path, const char* mode) {
  return File(std::fopen(path.c_str(), mode));
}

uint64_t sizeOfFile(const std::string& path) {
  std::error_code error;
  const uint64_t size = std::filesystem::file_size(path, error);
  return error ? 0 : size;
}

std::error_code createFolders(const std::string& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  return error;
}

std::error_code renameFile(const std::string& from, const std::string& to) {
  std::error_code error;
  std::filesystem::rename(from, to, error);
  return error;
}

void removeFile(const std::string& path) { std::remove(path.c_str()); }

void touchFile(const std::string& path) {
  std::error_code ignored;
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), ignored);
}

std::vector<FolderEntry> listFiles(const std::string& folder) {
  std::vector<FolderEntry> files;
  if (DIR* listing = opendir(folder.c_str())) {
    const Undo close([&] { closedir(listing); });
    while (const dirent* entry = readdir(listing)) {
      const std::filesystem::path path = folder + "/" + entry->d_name;
      std::error_code error;
      const auto lastWrite = std::filesystem::last_write_time(path, error).time_since_epoch();
      const uint64_t size = std::filesystem::file_size(path, error);
      if (!error) {
        files.push_back({entry->d_name, size, static_cast<int64_t>(lastWrite.count())});
      }
    }
  }
  return files;
}

int raw_file::openAlone(const char* path, int& descriptor) {
  // Without O_NONBLOCK, opening a pipe would wait for a reader.
  descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
  if (descriptor < 0) {
    return errno;
  }
  // Some file systems have no locks, and a device cannot be emptied. Neither matters.
  int status = 0;
  if ((flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) ||
      (ftruncate(descriptor, 0) != 0 && errno != EINVAL)) {
    status = errno;
    close(std::exchange(descriptor, -1));
  }
  return status;
}

int raw_file::writeAt(int descriptor, std::string_view text, int64_t offset) {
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

int raw_file::truncate(int descriptor, int64_t size) {
  return ftruncate(descriptor, size) == 0 ? 0 : errno;
}

void raw_file::close(int descriptor) { ::close(descriptor); }

}  // namespace skua
