// The file of a capture, which is written a chunk at a time. Whatever ends the process, the file is
// whole chunks and then at most a part of one.

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace skua::capture {

// Its functions return 0 or an errno value. They may throw std::bad_alloc.
class Output {
 public:
  // Creates or empties the file, and writes its header. If another process has that file, this one
  // gets one with its process id before the extension.
  int open(std::string_view path);
  const std::string& path() const { return path_; }

  // Adds whole records, which are these parts one after another. Large ones are not copied.
  int append(std::span<const std::string_view> parts);
  // Ends the chunk, and gives it to the system.
  int flush();
  void close();

 private:
  int write(std::string_view bytes);

  std::string path_;
  int descriptor_ = -1;
  uint64_t size_ = 0;
  std::string chunk_;  // Room for the header, and then the records that wait.
};

}  // namespace skua::capture
