// Files, by paths that are UTF-8 on every system.

#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace skua {

std::filesystem::path toPath(const std::string& path);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// Each gives a binary file that child processes do not inherit, or null.
File openToRead(const std::string& path);
File createNew(const std::string& path);  // Fails if the file exists. Sets errno.

// Sets the time of the last write to now, more exactly than the file system would.
void touchFile(const std::string& path);

struct FolderEntry {
  std::string name;
  uint64_t size;
  int64_t lastWrite;  // Only for comparing with another.
};

// The plain files in a folder, in no order. None if it cannot be read. The standard library's
// iterator would end the process if it ran out of memory.
std::vector<FolderEntry> listFiles(const std::string& folder);

// Unbuffered writing, which does not allocate. Each int that is returned is 0 or an errno value.
namespace raw_file {

// Creates or empties the file. The result is EWOULDBLOCK, and the file is left alone, if it is open
// in this way already, in any process.
int openAlone(const char* path, int& descriptor);
int writeAt(int descriptor, std::string_view text, int64_t offset);
int truncate(int descriptor, int64_t size);
void close(int descriptor);

}  // namespace raw_file

}  // namespace skua
