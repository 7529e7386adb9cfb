#include "base/posix/loaded_libraries.h"

#include <dlfcn.h>
#include <link.h>

namespace skua {

// It goes by the link map's name, since dladdr() gives for the program its argv[0], which may
// change.
std::optional<LoadedLibrary> libraryAt(const void* address) {
  Dl_info info{};
  link_map* library = nullptr;
  if (dladdr1(address, &info, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0) {
    return std::nullopt;
  }
  return LoadedLibrary{library->l_name, info.dli_fbase};
}

std::vector<std::string> namesOfLoadedLibraries() {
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

}  // namespace skua
