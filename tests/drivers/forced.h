// Devices on which a workaround is forced on or off, in the way that a user does it.

#pragma once

#include <cstdlib>
#include <string>

#include "support/gpu.h"

namespace skua::test {

// While it exists, SKUA_WORKAROUNDS ends with `list`.
class ForcedWorkarounds {
 public:
  explicit ForcedWorkarounds(const std::string& list) {
    const char* given = getenv("SKUA_WORKAROUNDS");
    before_ = given ? given : "";
    setenv("SKUA_WORKAROUNDS", (before_ + "," + list).c_str(), 1);
  }
  ForcedWorkarounds(const ForcedWorkarounds&) = delete;
  ForcedWorkarounds& operator=(const ForcedWorkarounds&) = delete;
  ~ForcedWorkarounds() { setenv("SKUA_WORKAROUNDS", before_.c_str(), 1); }

 private:
  std::string before_;
};

// It has an instance of its own, since an instance reads the variable when it finds its adapters.
inline Gpu gpuForcing(const std::string& workaround, bool isOn, GpuOptions options = {}) {
  const ForcedWorkarounds forced((isOn ? "" : "-") + workaround);
  const Instance instance = createInstance();
  options.instance = instance;
  return Gpu(options);
}

}  // namespace skua::test
