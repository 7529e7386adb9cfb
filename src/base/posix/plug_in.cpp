#include "base/plug_in.h"

#include <dlfcn.h>

#include "base/file.h"

namespace skua {

Result<> PlugIn::open(const std::string& path) {
  // The loader would look for a bare name everywhere but in the working directory.
  const bool isHere = path.find('/') == std::string::npos && sizeOfFile(path) != 0;
  handle_ = dlopen((isHere ? "./" + path : path).c_str(), RTLD_LAZY | RTLD_LOCAL);
  REQUIRE(handle_, "{}", dlerror());
  return {};
}

void* PlugIn::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace skua
