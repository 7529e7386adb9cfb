// What each POSIX system has its own way to say of the libraries in the process.

#pragma once

#include <optional>
#include <string>
#include <vector>

namespace skua {

struct LoadedLibrary {
  const char* name;  // As dlopen() takes it.
  void* base;
};

std::optional<LoadedLibrary> libraryAt(const void* address);

std::vector<std::string> namesOfLoadedLibraries();

}  // namespace skua
