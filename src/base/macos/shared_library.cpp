#include "base/shared_library.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>

#include <functional>
#include <string_view>

namespace skua {
namespace {

void keepLoadedWhatHolds(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) != 0) {
    dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
}

}  // namespace

void keepOwnLibraryLoaded() {
  static const char inside = 0;
  keepLoadedWhatHolds(&inside);
}

void keepLoadedWhatDefines(const char* symbol) {
  for (uint32_t image = 0; const char* name = _dyld_get_image_name(image); ++image) {
    if (void* handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_FIRST)) {
      if (const void* address = dlsym(handle, symbol)) {
        keepLoadedWhatHolds(address);
      }
      dlclose(handle);
    }
  }
  dlerror();  // The failed searches are no concern of the application's.
}

size_t identifyLibraryAt(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) {
    return 0;
  }
  return std::hash<std::string_view>()(info.dli_fname) ^ std::hash<void*>()(info.dli_fbase);
}

}  // namespace skua
