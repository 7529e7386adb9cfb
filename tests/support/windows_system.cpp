#include "base/windows/win32.h"
// It needs the header above.
#include <malloc.h>
#include <tlhelp32.h>

#include <stdexcept>

#include "support/system.h"

int setenv(const char* name, const char* value, int overwrites) {
  using skua::win32::toUtf16;
  if (!overwrites && std::getenv(name)) return 0;
  return _wputenv_s(toUtf16(name).c_str(), toUtf16(value).c_str());
}

int unsetenv(const char* name) { return setenv(name, "", 1); }

namespace skua::test {

void setDeadline(unsigned seconds) {
  static const PTP_TIMER timer = CreateThreadpoolTimer(
      [](PTP_CALLBACK_INSTANCE, void*, PTP_TIMER) { TerminateProcess(GetCurrentProcess(), 1); },
      nullptr, nullptr);
  const int64_t due = int64_t{seconds} * -10'000'000;
  FILETIME time = {static_cast<DWORD>(due), static_cast<DWORD>(due >> 32)};
  SetThreadpoolTimer(timer, &time, 0, 0);
}

// There is no LeakSanitizer here.
void keepLibrariesLoaded() {}

int64_t heapBytes() {
  const auto heap = reinterpret_cast<HANDLE>(_get_heap_handle());
  int64_t bytes = 0;
  HeapLock(heap);
  for (PROCESS_HEAP_ENTRY entry = {}; HeapWalk(heap, &entry);) {
    bytes += entry.wFlags & PROCESS_HEAP_ENTRY_BUSY ? entry.cbData : 0;
  }
  HeapUnlock(heap);
  return bytes;
}

bool limitMemory(uint64_t bytes) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {};
  limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_PROCESS_MEMORY;
  limits.ProcessMemoryLimit = bytes;
  const HANDLE job = CreateJobObjectW(nullptr, nullptr);
  return SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
         AssignProcessToJobObject(job, GetCurrentProcess());
}

size_t threadsNamed(std::string_view name) {
  auto* describe =
      win32::findLoaded<HRESULT(HANDLE, wchar_t**)>(L"kernel32.dll", "GetThreadDescription");
  const HANDLE threads = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
  size_t count = 0;
  THREADENTRY32 entry = {.dwSize = sizeof entry};
  for (BOOL found = Thread32First(threads, &entry); found; found = Thread32Next(threads, &entry)) {
    if (entry.th32OwnerProcessID != GetCurrentProcessId()) continue;
    const HANDLE thread = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ThreadID);
    wchar_t* description = nullptr;
    count += SUCCEEDED(describe(thread, &description)) && win32::toUtf8(description) == name;
    LocalFree(description);
    CloseHandle(thread);
  }
  CloseHandle(threads);
  return count;
}

Plugin::Plugin(const char* path) : handle_(LoadLibraryW(win32::toUtf16(path).c_str())) {
  if (!handle_) throw std::runtime_error(std::string("cannot load ") + path);
}

Plugin::~Plugin() { FreeLibrary(static_cast<HMODULE>(handle_)); }

void* Plugin::find(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

}  // namespace skua::test
