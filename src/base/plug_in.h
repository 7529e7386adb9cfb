// A shared library that a user names. It stays loaded for good.

#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace skua {

class PlugIn {
 public:
  // A function that it imports need not exist until it is called, where the system allows that.
  Result<> open(const std::string& path);

  // These give null if there is no such symbol.
  void* find(const char* symbol) const;
  // Only on Linux, and in a library that has not been stripped.
  void* findUnexported(std::string_view symbol) const;

 private:
  void* handle_ = nullptr;
};

}  // namespace skua
