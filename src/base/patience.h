// The times after which the library stops waiting for something that may itself be waiting for the
// caller. Each gives up a guarantee, because a deadlock would be worse.

#pragma once

#include "base/clock.h"

namespace skua::patience {

// ---- For a callback on another thread, which may need a lock that the caller holds ----

// A work-done future is delivered after the callbacks of all earlier futures of its queue. Once one
// of those has run for this long, a thread that waits for the future gets it out of order.
inline constexpr Nanoseconds kEarlierCallback = 500 * kMillisecond;

// The last release of a device joins the device's threads. A thread that is in a callback after
// this long is left to end by itself.
inline constexpr Nanoseconds kThreadInCallback = 500 * kMillisecond;

// The last release of an instance waits for callbacks and for such threads. After this long it
// returns while they still run.
inline constexpr Nanoseconds kInstanceRelease = 500 * kMillisecond;

// Destroying or losing a device waits for the error callbacks that are running. After this long the
// call returns while they still run.
inline constexpr Nanoseconds kErrorCallback = 100 * kMillisecond;

// ---- For the GPU, which may be waiting for the program ----

// An allocation that does not fit waits for the memory of destroyed and released resources. After
// this long it is an out-of-memory error.
inline constexpr Nanoseconds kReturningMemory = kSecond;

// A queue write waits while too much staging memory is in use. After this long it takes more.
inline constexpr Nanoseconds kUploads = kSecond;

// ---- For a shared fence that the queue waits for, and that nobody may ever signal ----

// An export, a present or the release of a surface waits for the queue. After this long the first
// two fail, and the third loses the device.
inline constexpr Nanoseconds kFence = 5 * kSecond;

// The last release of a device waits for the queue. After this long it signals the fence itself.
inline constexpr Nanoseconds kFenceAtRelease = kSecond;

// ---- In exit(): see exit.h ----

// For the GPU, the queued pipelines and the running callbacks to finish.
inline constexpr Nanoseconds kWorkAtExit = 2 * kSecond;

// After that, for a thread's present step. A compile always ends, but a wait for the GPU may not.
inline constexpr Nanoseconds kGpuStepAtExit = kSecond;
inline constexpr Nanoseconds kCompileAtExit = 30 * kSecond;

// A destructor can wait for a callback without calling the library. When the process is still there
// after this long, the stopped threads assume that one does, and resume.
inline constexpr Nanoseconds kProcessEnd = 3 * kSecond;

}  // namespace skua::patience
