// The process and its threads, by the numbers and names that the system's own tools show.

#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>

namespace skua {

uint32_t processId();
std::string_view processName();

uint32_t systemThreadId();
std::array<char, 16> systemThreadName();     // With a terminator.
void setSystemThreadName(const char* name);  // Of the calling thread.

// How many processors this process may run on.
uint32_t processorCount();

// Calls `function` with every signal blocked but those of faults. A thread that it starts keeps
// them blocked.
void callWithSignalsBlocked(const std::function<void()>& function);

// Has exit() call `function`, before the destructors and handlers that are registered already.
void callAtExit(void (*function)());

// If the caller is the main thread, has exit() on that thread call `function` before all others.
// The function is always the same. Windows has no way to do this.
void callFirstAtExit(void (*function)());

// Whether the system has ended every other thread, wherever it was. Windows does that at exit,
// before it runs the destructors of DLLs.
bool haveOtherThreadsEnded() noexcept;

// From now on, the child of each fork() calls `function` first.
void callInForkedChildren(void (*function)());
// From now on, each fork() calls `before`, and its parent then calls `after`.
void callAroundForks(void (*before)(), void (*after)());

}  // namespace skua
