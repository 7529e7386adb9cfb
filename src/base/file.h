// Files, by paths that are UTF-8 on every system, and may be longer than Windows' MAX_PATH.

#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>
#include <vector>

namespace skua {

// MinGW can open a stream with a long result, but its std::filesystem may not find the file.
std::filesystem::path toPath(const std::string& path);

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// Each gives a binary file that child processes do not inherit, or null.
File openToRead(const std::string& path);
File createNew(const std::string& path);  // Fails if the file exists. Sets errno.

// As fopen().
File openFile(const std::string& path, const char* mode);

uint64_t sizeOfFile(const std::string& path);            // 0 if there is none.
std::error_code createFolders(const std::string& path);  // With any parents that are missing.
std::error_code renameFile(const std::string& from, const std::string& to);  // Replaces `to`.
void removeFile(const std::string& path);                                    // If it can.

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
