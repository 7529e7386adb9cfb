#include "base/shared_library.h"

#include <vector>

#include "base/windows/win32.h"
// It needs the header above.
#include <psapi.h>

namespace skua {
namespace {

HMODULE moduleAt(const void* address, DWORD flags) {
  HMODULE module = nullptr;
  if (address) {
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags,
                       static_cast<const wchar_t*>(address), &module);
  }
  return module;
}

std::vector<HMODULE> loadedModules() {
  std::vector<HMODULE> modules;
  DWORD needed = 0;
  do {
    modules.resize(needed / sizeof(HMODULE) + 64);
    if (!EnumProcessModules(GetCurrentProcess(), modules.data(),
                            static_cast<DWORD>(modules.size() * sizeof(HMODULE)), &needed)) {
      return {};
    }
  } while (needed > modules.size() * sizeof(HMODULE));
  modules.resize(needed / sizeof(HMODULE));
  return modules;
}

}  // namespace

// It looks beside the program and in the system's folder, and not in the working directory or on
// the PATH, where anyone might have left a file of that name.
void* findLibrarySymbol(const char* library, const char* symbol) {
  const HMODULE module = LoadLibraryExA(library, nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
  return module ? reinterpret_cast<void*>(GetProcAddress(module, symbol)) : nullptr;
}

void* programHandle() { return GetModuleHandleW(nullptr); }

void keepOwnLibraryLoaded() {
  static const char inside = 0;
  moduleAt(&inside, GET_MODULE_HANDLE_EX_FLAG_PIN);
}

void keepLoadedWhatDefines(const char* symbol) {
  for (const HMODULE listed : loadedModules()) {
    // The reference keeps another thread from unloading it during the search.
    if (const HMODULE module = moduleAt(listed, 0)) {
      moduleAt(reinterpret_cast<void*>(GetProcAddress(module, symbol)),
               GET_MODULE_HANDLE_EX_FLAG_PIN);
      FreeLibrary(module);
    }
  }
}

size_t identifyLibraryAt(const void* address) {
  const HMODULE module = moduleAt(address, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT);
  if (!module) {
    return 0;
  }
  wchar_t path[MAX_PATH];
  const std::wstring_view name(path, GetModuleFileNameW(module, path, MAX_PATH));
  return std::hash<std::wstring_view>()(name) ^ std::hash<void*>()(module);
}

}  // namespace skua
