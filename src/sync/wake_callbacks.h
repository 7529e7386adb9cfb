// An instance's wake callbacks, which tell event loops that ProcessEvents has something to deliver.
//
// A callback is *armed* until a future becomes ready for ProcessEvents, *due* until it is called,
// and then *spent* until the next ProcessEvents arms it again. A future may become ready under any
// lock, so making the callbacks due and calling them are separate steps.
//
// One thread at a time is the *caller*. It also calls what becomes due meanwhile, so no other
// thread has to wait for it, and no two callbacks overlap.

#pragma once

#include <skua/skua.h>

#include <atomic>
#include <vector>

#include "base/mutex.h"

namespace skua {

class WakeCallbacks {
 public:
  using Id = uint64_t;  // Never zero.

  struct Info {
    WGPUSkuaWakeCallback callback;
    void* userdata1;
    void* userdata2;
  };

  // The future table's lock guards this object too.
  explicit WakeCallbacks(Mutex& mutex) : mutex_(mutex) {}

  // ---- Under the lock ----

  // Only this can fail, by throwing std::bad_alloc.
  Id add(const Info& info, bool isDue);
  // These give the lock up while they wait for a call on another thread. The first returns whether
  // there was such a callback.
  bool remove(Id id, Lock& lock) noexcept;
  void removeAll(Lock& lock) noexcept;

  // Makes the armed callbacks due.
  void trigger() noexcept;
  // ProcessEvents is about to deliver all that is ready, so no callback is due any more.
  void arm() noexcept;

  // ---- Without it ----

  // Whether a callback is due, and no thread is the caller.
  bool needsCaller() const { return needsCaller_; }
  // No lock at all may be held.
  void callDue() noexcept {
    if (needsCaller()) {
      becomeCaller();
    }
  }

 private:
  enum class State : uint8_t { Armed, Due, Spent };

  struct Entry {
    Id id;
    Info info;
    State state;
  };

  void makeDue(Entry& entry) noexcept;
  void becomeCaller() noexcept;
  Entry* firstDue();
  bool isCallingElsewhere() const;

  Mutex& mutex_;
  std::vector<Entry> entries_;
  Id lastId_ = 0;
  uint64_t callerThread_ = 0;
  Id running_ = 0;
  Condition returned_;
  std::atomic<bool> needsCaller_{false};  // Changed under the lock.
};

}  // namespace skua
