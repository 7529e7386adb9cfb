#include "base/plug_in.h"

#include "base/file.h"
#include "base/windows/win32.h"

namespace skua {

// The libraries that it depends on may lie beside it.
Result<> PlugIn::open(const std::string& path) {
  std::error_code ignored;
  const std::filesystem::path full = std::filesystem::absolute(toPath(path), ignored);
  handle_ = LoadLibraryExW(full.c_str(), nullptr,
                           LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  REQUIRE(handle_, "it is missing, is no DLL, or needs one that is missing (Windows error {})",
          GetLastError());
  return {};
}

void* PlugIn::find(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

void* PlugIn::findUnexported(std::string_view) const { return nullptr; }

}  // namespace skua
