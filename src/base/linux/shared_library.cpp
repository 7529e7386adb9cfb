#include "base/shared_library.h"

#include <dlfcn.h>
#include <link.h>

#include <string>
#include <vector>

namespace skua {
namespace {

void keepLoadedWhatHolds(const void* address) {
  Dl_info info{};
  link_map* library = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) != 0) {
    dlopen(library->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

std::vector<std::string> loadedLibraries() {
  std::vector<std::string> names;
  const auto add = [](dl_phdr_info* library, size_t, void* list) {
    try {
      static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
      return 0;
    } catch (const std::bad_alloc&) {
      return 1;
    }
  };
  if (dl_iterate_phdr(add, &names) != 0) {
    throw std::bad_alloc();
  }
  return names;
}

}  // namespace

void keepOwnLibraryLoaded() {
  static const char inside = 0;
  keepLoadedWhatHolds(&inside);
}

void keepLoadedWhatDefines(const char* symbol) {
  for (const std::string& name : loadedLibraries()) {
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

// It goes by the link map's name, since dladdr() gives for the program its argv[0], which may
// change.
size_t identifyLibraryAt(const void* address) {
  Dl_info info{};
  link_map* library = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) {
    return 0;
  }
  return std::hash<std::string_view>()(library->l_name) ^ std::hash<void*>()(info.dli_fbase);
}

}  // namespace skua
