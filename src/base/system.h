// Which operating system the library is built for.
//
// What differs between systems is declared in a header of base/, and defined once in each of the
// folders linux/, macos/ and windows/, or in posix/ for the first two. The build takes the folders
// of its system. Other code asks kSystem, so that every branch is compiled everywhere.

#pragma once

#include <cstdint>

// The types that are too hot to hide behind a call: SystemMutex, SystemCondition and PerThread.
#ifdef _WIN32
#include "base/windows/threading.h"
#else
#include "base/posix/threading.h"
#endif

namespace skua {

enum class System : uint8_t { Linux, MacOs, Windows };

#if defined(_WIN32)
inline constexpr System kSystem = System::Windows;
#elif defined(__APPLE__)
inline constexpr System kSystem = System::MacOs;
#else
inline constexpr System kSystem = System::Linux;
#endif

}  // namespace skua
