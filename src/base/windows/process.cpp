#include "base/process.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/shared_library.h"
#include "base/windows/win32.h"

namespace skua {

uint32_t processId() { return GetCurrentProcessId(); }

std::string_view processName() {
  static char room[3 * MAX_PATH];
  static const std::string_view name = [] {
    wchar_t path[4096];
    const std::wstring_view whole(path, GetModuleFileNameW(nullptr, path, ARRAYSIZE(path)));
    return win32::toUtf8(whole.substr(whole.rfind(L'\\') + 1), room);
  }();
  return name;
}

uint32_t systemThreadId() { return GetCurrentThreadId(); }

// MinGW's import libraries lack the two functions for a thread's name.
std::array<char, 16> systemThreadName() {
  std::array<char, 16> name{};
  auto* get =
      win32::findLoaded<HRESULT(HANDLE, wchar_t**)>(L"kernel32.dll", "GetThreadDescription");
  wchar_t* description = nullptr;
  if (get && SUCCEEDED(get(GetCurrentThread(), &description))) {
    std::wstring_view part = std::wstring_view(description).substr(0, name.size() - 1);
    while (!part.empty() && win32::toUtf8(part, name).empty()) {
      part.remove_suffix(1);
    }
    LocalFree(description);
  }
  return name;
}

void setSystemThreadName(const char* name) {
  wchar_t room[64];
  if (auto* set = win32::findLoaded<HRESULT(HANDLE, const wchar_t*)>(L"kernel32.dll",
                                                                     "SetThreadDescription")) {
    set(GetCurrentThread(), win32::toUtf16(name, room).data());
  }
}

// The mask is zero for a process that spans several groups of processors.
uint32_t processorCount() {
  DWORD_PTR allowed = 0;
  DWORD_PTR present = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
  return allowed != 0 ? std::popcount(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

void callWithSignalsBlocked(const std::function<void()>& function) { function(); }

// In a DLL, atexit() adds to a list of the DLL's own, which runs when the other threads have ended.
// The program's list is in the C library that it has loaded, which is one of two.
void callAtExit(void (*function)()) {
  using AtExit = int(void (*)());
  keepOwnLibraryLoaded();
  std::atexit(function);
  for (AtExit* add : {win32::findLoaded<AtExit>(L"ucrtbase.dll", "_crt_atexit"),
                      win32::findLoaded<AtExit>(L"msvcrt.dll", "atexit")}) {
    if (add) {
      add(function);
    }
  }
}

void callFirstAtExit(void (*)()) {}

bool haveOtherThreadsEnded() noexcept {
  static auto* const isShuttingDown =
      win32::findLoaded<BOOLEAN()>(L"ntdll.dll", "RtlDllShutdownInProgress");
  return isShuttingDown && isShuttingDown();
}

// Windows has no fork().
void callInForkedChildren(void (*)()) {}
void callAroundForks(void (*)(), void (*)()) {}

}  // namespace skua
