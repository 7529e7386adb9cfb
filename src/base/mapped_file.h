// A whole file in memory, for reading, which the system pages in as it is used.

#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace skua {

class MappedFile {
 public:
  MappedFile() = default;
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  // Call it once. Until the destructor, raw_file::openAlone() leaves the file alone.
  Result<> open(const std::string& path);

  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
  int descriptor_ = -1;
};

}  // namespace skua
