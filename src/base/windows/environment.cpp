#include "base/environment.h"

#include <mutex>
#include <set>

#include "base/system.h"
#include "base/windows/win32.h"

namespace skua {

// getenv() reads a copy that is in the system's code page, and that each C library has for itself.
// Callers keep views of the result, so each value that has been seen is kept for good.
std::string_view environmentVariable(const char* name) {
  static SystemMutex mutex;
  try {
    const std::wstring wideName = win32::toUtf16(name);
    std::wstring value(GetEnvironmentVariableW(wideName.c_str(), nullptr, 0), 0);
    const DWORD size =
        GetEnvironmentVariableW(wideName.c_str(), value.data(), static_cast<DWORD>(value.size()));
    if (size == 0 || size >= value.size()) {
      return "";
    }
    const std::lock_guard lock(mutex);
    static auto* const seen = new std::set<std::string>;
    return *seen->insert(win32::toUtf8({value.data(), size})).first;
  } catch (const std::bad_alloc&) {
    return "";
  }
}

}  // namespace skua
