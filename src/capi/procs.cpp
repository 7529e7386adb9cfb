// wgpuGetProcAddress.

#include <skua/skua.h>

#include "base/api.h"

WGPUProc wgpuGetProcAddress(WGPUStringView procName) {
  const std::string_view name = skua::fromApi(procName);
  struct Entry {
    std::string_view name;
    WGPUProc proc;
  };
  static const Entry kEntries[] = {
#define SKUA_PROC(function) {#function, reinterpret_cast<WGPUProc>(function)},
#include "capi/procs.inc"
#undef SKUA_PROC
  };
  for (const Entry& entry : kEntries) {
    if (entry.name == name) {
      return entry.proc;
    }
  }
  return nullptr;
}
