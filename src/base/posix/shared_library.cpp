#include "base/shared_library.h"

#include <dlfcn.h>

#include <string_view>

#include "base/posix/loaded_libraries.h"

namespace skua {
namespace {

void keepLoadedWhatHolds(const void* address) {
  if (const std::optional<LoadedLibrary> library = libraryAt(address)) {
    dlopen(library->name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace

void* findLibrarySymbol(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle ? dlsym(handle, symbol) : nullptr;
}

void* programHandle() { return dlopen(nullptr, RTLD_LAZY); }

void keepOwnLibraryLoaded() {
  static const char inside = 0;
  keepLoadedWhatHolds(&inside);
}

void keepLoadedWhatDefines(const char* symbol) {
  for (const std::string& name : namesOfLoadedLibraries()) {
    if (void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD)) {
      // The search covers what the library depends on, so the address says which one defines it.
      if (const void* address = dlsym(handle, symbol)) {
        keepLoadedWhatHolds(address);
      }
      dlclose(handle);
    }
  }
  dlerror();  // The failed searches are no concern of the application's.
}

size_t identifyLibraryAt(const void* address) {
  const std::optional<LoadedLibrary> library = libraryAt(address);
  if (!library) {
    return 0;
  }
  return std::hash<std::string_view>()(library->name) ^ std::hash<void*>()(library->base);
}

}  // namespace skua
