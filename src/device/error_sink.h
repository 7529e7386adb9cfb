// Where a device's errors go: the calling thread's error scopes, or else the uncaptured-error
// callback (WebGPU, "Error Scopes" and "Telemetry"). The sink is closed when the device is lost.
// It then drops errors, and starts no more callbacks.

#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "base/mutex.h"
#include "base/result.h"
#include "sync/future.h"

namespace skua {

class FutureTable;

class ErrorSink {
 public:
  ErrorSink(FutureTable& futures, const WGPUUncapturedErrorCallbackInfo& uncaptured)
      : futures_(futures), uncaptured_(uncaptured) {}

  void report(WGPUDevice device, Error error) noexcept;

  Result<> pushScope(WGPUErrorFilter filter);
  WGPUFuture popScope(const WGPUPopErrorScopeCallbackInfo& info);

  // Closes the sink. Callbacks that are running on other threads get a moment to return, but they
  // may need a lock that this thread holds, so it does not wait for long.
  void close() noexcept;

  // Completes `future` as soon as no callback is running, after close().
  void completeWhenQuiet(Ref<Future> future) noexcept;

 private:
  struct Scope {
    WGPUErrorFilter filter;
    Error error;  // The first that it caught.
  };

  using Stacks = std::unordered_map<uint64_t, std::vector<Scope>>;  // By thread.

  bool capture(Error& error);
  void callUncaptured(WGPUDevice device, const Error& error, Lock& lock) noexcept;

  FutureTable& futures_;
  const Callback<WGPUUncapturedErrorCallbackInfo> uncaptured_;

  Mutex mutex_{LockRank::Leaf};
  Stacks stacks_;                 // None is empty.
  Stacks::node_type emptyStack_;  // The last that became empty, with its memory for the next push.
  bool closed_ = false;
  uint32_t runningCallbacks_ = 0;
  Condition quiet_;
  Ref<Future> completeWhenQuiet_;
};

}  // namespace skua
