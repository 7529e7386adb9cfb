// Devices on which a workaround is forced on or off, in the way that a user does it.

#pragma once

#include <cstdlib>
#include <string>

#include "support/gpu.h"

namespace skua::test {

// It has an instance of its own, since an instance reads the variable when it finds its adapters.
inline Gpu gpuForcing(const std::string& workaround, bool isOn, GpuOptions options = {}) {
  const char* given = getenv("SKUA_WORKAROUNDS");
  const std::string before = given ? given : "";
  setenv("SKUA_WORKAROUNDS", (before + (isOn ? "," : ",-") + workaround).c_str(), 1);
  const Instance instance = createInstance();
  options.instance = instance;
  Gpu gpu(options);
  setenv("SKUA_WORKAROUNDS", before.c_str(), 1);
  return gpu;
}

}  // namespace skua::test
