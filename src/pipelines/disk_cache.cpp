#include "pipelines/disk_cache.h"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "base/clock.h"
#include "base/file.h"
#include "base/log.h"
#include "base/system.h"
#include "base/thread.h"

namespace skua {

namespace {

// Only files with this in their name are ever deleted.
constexpr std::string_view kExtension = ".skua-pipeline";

// Fails if the file exists.
std::error_code writeNew(const std::string& path, std::string_view bytes) {
  const File file = createNew(path);
  const bool written = file && std::fwrite(bytes.data(), bytes.size(), 1, file.get()) == 1 &&
                       std::fflush(file.get()) == 0;
  return written ? std::error_code() : std::error_code(errno, std::generic_category());
}

}  // namespace

std::string DiskCache::load(const EntryKey& key) const {
  const std::string path = pathOf(key);
  const uint64_t size = sizeOfFile(path);
  if (size == 0 || size > maxBytes_) return {};

  std::string entry(size, '\0');
  const File file = openToRead(path);
  if (!file || std::fread(entry.data(), size, 1, file.get()) != 1) return {};
  std::string contents = contentsOf(std::move(entry), key);
  if (!contents.empty()) touchFile(path);
  return contents;
}

void DiskCache::store(const EntryKey& key, std::string_view bytes) {
  const std::string entry = makeEntry(key, bytes);
  const uint64_t size = entry.size();
  if (size > maxBytes_) return;
  const std::string path = pathOf(key);
  const std::string temporary = format("{}.{:x}-{:x}", path, currentThreadId(), now());

  std::error_code error = createFolders(directory_);
  if (!error) error = writeNew(temporary, entry);
  const bool isWritten = !error;
  if (isWritten) error = renameFile(temporary, path);
  if (error) {
    // Windows cannot replace a file that is being read. Someone else has stored this pipeline then.
    if (kSystem != System::Windows || !isWritten || sizeOfFile(path) == 0) {
      warnOnce("cannot write to the pipeline cache in {}: {}", directory_, error.message());
    }
    removeFile(temporary);
    return;
  }
  touchFile(path);
  if (unswept_.fetch_add(size) >= maxBytes_ / 8 || size >= maxBytes_ / 8) {
    unswept_ = 0;
    sweep();
  }
}

std::string DiskCache::pathOf(const EntryKey& key) const {
  return format("{}/{:016x}{:016x}{}", directory_, key[0], key[1], kExtension);
}

// Deletes the least recently used files, leaving room for all that is stored before the next sweep.
void DiskCache::sweep() const {
  std::vector<FolderEntry> files = listFiles(directory_);
  std::sort(files.begin(), files.end(),
            [](const FolderEntry& a, const FolderEntry& b) { return a.lastWrite > b.lastWrite; });
  uint64_t total = 0;
  for (const FolderEntry& file : files) {
    if (file.name.find(kExtension) == std::string::npos) continue;
    total += file.size;
    if (total > maxBytes_ - maxBytes_ / 4) removeFile(directory_ + "/" + file.name);
  }
}

}  // namespace skua
