// Completes the futures that wait for shared fences, which anybody may signal at any time.
//
// WaitAny and ProcessEvents look at the fences themselves. In between a thread does, which starts
// with the first such future, and which alone runs the callbacks that nobody has asked for. With
// one fence to watch it sleeps in the driver at first. Otherwise it naps and polls, because drivers
// spin in a wait for any of several semaphores, and nothing can interrupt a wait for one. The
// longer nothing changes, the longer it naps.

#pragma once

#include <skua/skua.h>

#include <map>

#include "sync/future_table.h"

namespace skua {

// A fence, as the watcher sees it. No lock is held in these calls.
class Watched {
 public:
  // Returns 0, having lost the device, if the driver fails.
  virtual uint64_t poll() noexcept = 0;
  // Returns when the fence has reached `value`, if not sooner.
  virtual void waitFor(uint64_t value, Nanoseconds timeout) noexcept = 0;

 protected:
  ~Watched() = default;
};

class FenceWatcher final : public FutureSource, private DriverWork {
 public:
  // `owner` owns the watcher. The thread keeps it alive until shutDown().
  FenceWatcher(const RefCounted& owner, FutureTable& futures);
  ~FenceWatcher();

  // Starts a future for `value` of the fence. `fenceOwner` keeps that alive.
  WGPUFuture watch(Watched& fence, const RefCounted& fenceOwner, uint64_t value,
                   const WGPUSkuaFenceReachedCallbackInfo& info);
  // Starts one that has failed.
  WGPUFuture refuse(const Error& error, const WGPUSkuaFenceReachedCallbackInfo& info);

  // Completes the futures of a fence that has reached `value`.
  void noteReached(const Watched& fence, uint64_t value) noexcept;
  // The device is lost: completes every future now, and later ones at once.
  void completeAllFutures() noexcept;
  // Follows completeAllFutures(), and ends the thread.
  void shutDown() noexcept;

  void update() noexcept override;
  void unblock() noexcept override { update(); }
  void waitFor(Serial, Nanoseconds) noexcept override {}
  void hurry(Serial) noexcept override;

 private:
  class FenceFuture;
  // The address of a fence, and a value.
  using Key = std::pair<uintptr_t, uint64_t>;
  struct Entry {
    Watched* fence;
    Ref<const RefCounted> fenceOwner;
    Ref<FenceFuture> future;
  };
  using Entries = std::multimap<Key, Entry>;

  Result<> insert(Entries& one);
  bool watches(const Watched& fence, uint64_t upTo);
  void makeReady(const Watched& fence, uint64_t value) noexcept;
  void run() noexcept;

  Kind kind() const noexcept override { return Kind::Gpu; }
  bool isUnfinished() const noexcept override { return false; }
  void advance() noexcept override {}
  bool isAwaited() noexcept override;

  FutureTable& futures_;
  Thread thread_;

  Mutex mutex_{LockRank::Completion};
  Condition wake_;
  Entries waiting_;
  Nanoseconds lastChange_ = 0;
  bool hasThread_ = false;
  bool isDeviceLost_ = false;
};

}  // namespace skua
