// Compiles as it is, and with each MISUSE from 1 on it must not: a Snatchable has no way in but a
// guard that outlives the call.

#include "sync/snatch.h"

int readHandle(skua::SnatchLock& lock, const skua::Snatchable<int>& handle) {
  const skua::SnatchGuard guard(lock);
#if MISUSE == 1
  const int* value = handle.get();
#elif MISUSE == 2
  const int* value = handle.get(lock);
#elif MISUSE == 3
  const int* value = handle.get(skua::SnatchGuard(lock));
#elif MISUSE == 4
  const int* value = &*handle.value_;
#else
  const int* value = handle.get(guard);
#endif
  return value ? *value : 0;
}
