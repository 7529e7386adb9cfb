#include "sync/wake_callbacks.h"

#include <algorithm>

#include "sync/future.h"

namespace skua {

WakeCallbacks::Id WakeCallbacks::add(const Info& info, bool isDue) {
  entries_.push_back({lastId_ + 1, info, State::Armed});
  if (isDue) {
    makeDue(entries_.back());
  }
  return ++lastId_;
}

// These two waits have no limit in base/patience.h, because the program goes on to free what the
// callback uses.

bool WakeCallbacks::remove(Id id, Lock& lock) noexcept {
  const bool existed = std::erase_if(entries_, [&](const Entry& each) { return each.id == id; });
  while (running_ == id && isCallingElsewhere()) {
    returned_.wait(lock);
  }
  return existed;
}

void WakeCallbacks::removeAll(Lock& lock) noexcept {
  entries_.clear();
  while (isCallingElsewhere()) {
    returned_.wait(lock);
  }
}

bool WakeCallbacks::isCallingElsewhere() const {
  return running_ != 0 && callerThread_ != currentThreadId();
}

void WakeCallbacks::trigger() noexcept {
  for (Entry& entry : entries_) {
    if (entry.state == State::Armed) {
      makeDue(entry);
    }
  }
}

void WakeCallbacks::makeDue(Entry& entry) noexcept {
  entry.state = State::Due;
  needsCaller_ = callerThread_ == 0;
}

void WakeCallbacks::arm() noexcept {
  for (Entry& entry : entries_) {
    entry.state = State::Armed;
  }
  if (needsCaller_) {
    needsCaller_ = false;
  }
}

WakeCallbacks::Entry* WakeCallbacks::firstDue() {
  const auto found = std::ranges::find(entries_, State::Due, &Entry::state);
  return found == entries_.end() ? nullptr : &*found;
}

void WakeCallbacks::becomeCaller() noexcept {
  // exit() stops a thread at the ends of this scope, where nobody can be waiting for it.
  const CallbackScope scope;
  Lock lock(mutex_);
  if (!needsCaller_.exchange(false)) {
    return;
  }
  callerThread_ = currentThreadId();
  while (Entry* entry = firstDue()) {
    entry->state = State::Spent;
    running_ = entry->id;
    const Callback<Info> callback(entry->info);
    lock.unlock();
    callback();
    lock.lock();
    running_ = 0;
    returned_.notifyAll();
  }
  callerThread_ = 0;
}

}  // namespace skua
