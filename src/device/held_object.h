// An object that knows whether the program can still give it new work.
//
// A hold is the kind of reference that allows that: a handle of the program's, or the reference of
// a view, bind group, bundle or reusable command buffer that is held itself. Encoders, other
// command buffers and the queue have plain references. So an object that exists but has no hold
// only waits for commands to run.
//
// All holds on an object together own one of its references.

#pragma once

#include "device/object.h"

namespace skua {

class HeldObject : public Object {
 public:
  // The caller has a reference of either kind.
  void addHold() noexcept {
    if (holds_.fetch_add(1, std::memory_order_relaxed) == 0) [[unlikely]] {
      addRef();
      onHeldChanged();
    }
  }

  // Turns a plain reference of the caller's into a hold.
  void makeHold() noexcept {
    if (hasOneReference()) {
      holds_.store(1, std::memory_order_relaxed);
    } else {
      addHold();
      release();
    }
  }

  void releaseHold() noexcept {
    if (holds_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      if (!hasOneReference()) {
        onHeldChanged();
      }
      release();
    }
  }

  bool isHeld() const { return holds_.load(std::memory_order_relaxed) != 0; }
  bool mayBeFreedByRelease() const {
    return hasOneReference() && holds_.load(std::memory_order_relaxed) <= 1;
  }

 protected:
  using Object::Object;

 private:
  // The last hold has gone while plain references remain, or there is a hold again. Threads may
  // race here, so ask isHeld().
  virtual void onHeldChanged() noexcept = 0;

  std::atomic<uint32_t> holds_{0};
};

}  // namespace skua
