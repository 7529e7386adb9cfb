#include "base/posix/threading.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace skua {

// An endless wait has a deadline too, over a century away. The plain wait() would need libstdc++ 12
// at run time, and programs such as Anaconda's Python bring an older one.
bool SystemCondition::wait(SystemMutex& mutex, Nanoseconds deadline) {
  constexpr Nanoseconds kLatest = INT64_MAX / 2;
  const std::chrono::steady_clock::time_point time(
      std::chrono::nanoseconds(std::min(deadline, kLatest)));

  std::unique_lock lock(mutex, std::adopt_lock);
  const std::cv_status status = condition_.wait_until(lock, time);
  lock.release();
  return status == std::cv_status::no_timeout;
}

void sleepFor(Nanoseconds duration) {
  std::this_thread::sleep_for(std::chrono::nanoseconds(duration));
}

}  // namespace skua
