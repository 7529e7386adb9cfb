#include "base/windows/threading.h"

#include <algorithm>

#include "base/math.h"
#include "base/shared_library.h"
#include "base/windows/win32.h"

namespace skua {
namespace {

static_assert(sizeof(SRWLOCK) == sizeof(void*) && sizeof(CONDITION_VARIABLE) == sizeof(void*));

SRWLOCK* asLock(void*& word) { return reinterpret_cast<SRWLOCK*>(&word); }
CONDITION_VARIABLE* asCondition(void*& word) {
  return reinterpret_cast<CONDITION_VARIABLE*>(&word);
}

DWORD toMilliseconds(Nanoseconds duration) {
  return static_cast<DWORD>(
      std::min<uint64_t>(divideRoundingUp(duration, kMillisecond), INFINITE - 1));
}

}  // namespace

void SystemMutex::lock() noexcept { AcquireSRWLockExclusive(asLock(lock_)); }
bool SystemMutex::try_lock() noexcept { return TryAcquireSRWLockExclusive(asLock(lock_)); }
void SystemMutex::unlock() noexcept { ReleaseSRWLockExclusive(asLock(lock_)); }

void SystemCondition::notifyOne() noexcept { WakeConditionVariable(asCondition(condition_)); }
void SystemCondition::notifyAll() noexcept { WakeAllConditionVariable(asCondition(condition_)); }

// Windows counts a timeout in ticks, and may end it early. That is a wake for no reason.
bool SystemCondition::wait(SystemMutex& mutex, Nanoseconds deadline) noexcept {
  const DWORD timeout =
      deadline == kForever ? INFINITE : toMilliseconds(deadline - std::min(deadline, now()));
  return SleepConditionVariableSRW(asCondition(condition_), asLock(mutex.lock_), timeout, 0) ||
         now() < deadline;
}

// Sleep() lasts until the next tick, which may be 16 ms away.
void sleepFor(Nanoseconds duration) {
  constexpr DWORD kHighResolution = 2;  // CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
  const HANDLE timer = CreateWaitableTimerExW(nullptr, nullptr, kHighResolution, TIMER_ALL_ACCESS);
  LARGE_INTEGER due;
  due.QuadPart = -static_cast<LONGLONG>(divideRoundingUp(duration, 100));
  if (timer && SetWaitableTimer(timer, &due, 0, nullptr, nullptr, FALSE)) {
    WaitForSingleObject(timer, INFINITE);
  } else {
    Sleep(toMilliseconds(duration));
  }
  if (timer) {
    CloseHandle(timer);
  }
}

// Windows calls `close` at the end of any thread from now on, so its code must stay.
ThreadSlot::ThreadSlot(void (*close)(void*)) noexcept : index_(FlsAlloc(close)) {
  keepOwnLibraryLoaded();
}

void* ThreadSlot::get() const noexcept { return FlsGetValue(index_); }
bool ThreadSlot::set(void* value) const noexcept { return FlsSetValue(index_, value); }

}  // namespace skua
