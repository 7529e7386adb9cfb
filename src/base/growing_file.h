// A file that grows at its end, and has the same trailer after every write. So it is whole whenever
// the process ends, and after a write that fails. Nothing here allocates.

#pragma once

#include <cstdint>
#include <string_view>

namespace skua {

// Its functions return 0 or an errno value. It has no destructor, so it works during exit.
class GrowingFile {
 public:
  // Creates or empties the file. The result is EWOULDBLOCK, and the file is left alone, if another
  // GrowingFile has it open, in any process.
  int open(const char* path);

  // Writes over the last trailer. The final `trailerSize` bytes of `text` are the new one, which is
  // always the same.
  int append(std::string_view text, size_t trailerSize);

  void close();

 private:
  int descriptor_ = -1;
  int64_t size_ = 0;  // Less the trailer.
};

}  // namespace skua
