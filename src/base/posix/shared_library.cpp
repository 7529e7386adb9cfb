#include "base/shared_library.h"

#include <dlfcn.h>

namespace skua {

void* findLibrarySymbol(const char* library, const char* symbol) {
  void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
  return handle ? dlsym(handle, symbol) : nullptr;
}

void* programHandle() { return dlopen(nullptr, RTLD_LAZY); }

}  // namespace skua
