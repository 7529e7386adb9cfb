#include "base/posix/loaded_libraries.h"

#include <dlfcn.h>
#include <mach-o/dyld.h>

namespace skua {

std::optional<LoadedLibrary> libraryAt(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) {
    return std::nullopt;
  }
  return LoadedLibrary{info.dli_fname, info.dli_fbase};
}

std::vector<std::string> namesOfLoadedLibraries() {
  std::vector<std::string> names;
  for (uint32_t image = 0; const char* name = _dyld_get_image_name(image); ++image) {
    names.emplace_back(name);
  }
  return names;
}

}  // namespace skua
