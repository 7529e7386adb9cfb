// wgpuGetProcAddress. The core's table has neither the layer's functions nor its wrappers, but the
// dynamic linker knows exactly what this library exports.

#include <dlfcn.h>

#include <array>

#include "base/api.h"

WGPUProc wgpuGetProcAddress(WGPUStringView procName) {
  static void* const library = [] {
    Dl_info info{};
    static const char inside = 0;
    return dladdr(&inside, &info) ? dlopen(info.dli_fname, RTLD_NOW | RTLD_NOLOAD) : nullptr;
  }();
  const std::string_view name = skua::fromApi(procName);
  std::array<char, 128> terminated{};
  if (!library || !name.starts_with("wgpu") || name.size() >= terminated.size() ||
      name.find('\0') != name.npos) {
    return nullptr;
  }
  name.copy(terminated.data(), name.size());
  return reinterpret_cast<WGPUProc>(dlsym(library, terminated.data()));
}
