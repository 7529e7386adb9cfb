#include "device/error_sink.h"

#include "base/api.h"
#include "base/patience.h"
#include "device/error_observer.h"
#include "sync/future_table.h"

namespace skua {
namespace {

// How many uncaptured-error callbacks this thread is inside.
thread_local uint32_t callbackDepth = 0;

WGPUErrorType typeOf(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::Validation: return WGPUErrorType_Validation;
    case ErrorKind::OutOfMemory: return WGPUErrorType_OutOfMemory;
    case ErrorKind::Internal:
    case ErrorKind::DeviceLost: break;
  }
  return WGPUErrorType_Internal;
}

WGPUErrorFilter filterOf(const Error& error) {
  switch (error.kind()) {
    case ErrorKind::Validation: return WGPUErrorFilter_Validation;
    case ErrorKind::OutOfMemory: return WGPUErrorFilter_OutOfMemory;
    case ErrorKind::Internal:
    case ErrorKind::DeviceLost: break;
  }
  return WGPUErrorFilter_Internal;
}

}  // namespace

void ErrorSink::report(WGPUDevice device, Error error) noexcept {
  if (const ErrorObserver observer = errorObserver.load(std::memory_order_acquire)) {
    observer(error.message());
  }
  Lock lock(mutex_);
  if (closed_ || capture(error)) {
    return;
  }
  if (uncaptured_) {
    callUncaptured(device, error, lock);
  } else {
    lock.unlock();
    log(LogLevel::Error, "{}", error.message());
  }
}

bool ErrorSink::capture(Error& error) {
  const auto stack = stacks_.find(currentThreadId());
  if (stack == stacks_.end()) {
    return false;
  }
  for (auto scope = stack->second.rbegin(); scope != stack->second.rend(); ++scope) {
    if (scope->filter == filterOf(error)) {
      if (!scope->error) {
        scope->error = std::move(error);
      }
      return true;
    }
  }
  return false;
}

void ErrorSink::callUncaptured(WGPUDevice device, const Error& error, Lock& lock) noexcept {
  // The callback may release the application's last reference, but our caller holds one.
  ++runningCallbacks_;
  lock.unlock();
  ++callbackDepth;
  uncaptured_(&device, typeOf(error), toApi(error.message()));
  --callbackDepth;
  lock.lock();

  if (--runningCallbacks_ == 0 && closed_) {
    quiet_.notifyAll();
    const Ref<Future> future = std::move(completeWhenQuiet_);
    lock.unlock();
    if (future) {
      futures_.complete(*future);
    }
  }
}

Result<> ErrorSink::pushScope(WGPUErrorFilter filter) {
  REQUIRE_KNOWN(filter);
  const uint64_t thread = currentThreadId();
  const Lock lock(mutex_);
  if (const auto stack = stacks_.find(thread); stack != stacks_.end()) {
    stack->second.push_back({filter, {}});
  } else if (emptyStack_) {
    emptyStack_.key() = thread;
    stacks_.insert(std::move(emptyStack_)).position->second.push_back({filter, {}});
  } else {
    stacks_.emplace(thread, std::vector<Scope>(1)).first->second[0].filter = filter;
  }
  return {};
}

WGPUFuture ErrorSink::popScope(const WGPUPopErrorScopeCallbackInfo& info) {
  Error error;
  bool popped = false;
  {
    const Lock lock(mutex_);
    if (const auto stack = stacks_.find(currentThreadId()); stack != stacks_.end()) {
      popped = true;
      error = std::move(stack->second.back().error);
      stack->second.pop_back();
      if (stack->second.empty()) {
        emptyStack_ = stacks_.extract(stack);
      }
    }
    if (closed_) {
      popped = true;
      error = {};
    }
  }

  auto deliver = [popped, error = std::move(error)](const auto& callback, bool cancelled) {
    if (cancelled) {
      callback(WGPUPopErrorScopeStatus_CallbackCancelled, WGPUErrorType_NoError, kCancelledMessage);
    } else if (!popped) {
      callback(WGPUPopErrorScopeStatus_Error, WGPUErrorType_NoError,
               toApi("this thread has no error scope to pop"));
    } else if (error) {
      callback(WGPUPopErrorScopeStatus_Success, typeOf(error), toApi(error.message()));
    } else {
      callback(WGPUPopErrorScopeStatus_Success, WGPUErrorType_NoError, WGPUStringView{});
    }
  };
  return futures_.addComplete(makeFuture(FutureKind::Cpu, info, std::move(deliver)));
}

void ErrorSink::close() noexcept {
  Lock lock(mutex_);
  if (std::exchange(closed_, true) || callbackDepth > 0) {
    return;
  }
  const Nanoseconds deadline = deadlineAfter(patience::kErrorCallback);
  while (runningCallbacks_ > 0 && quiet_.wait(lock, deadline)) {
  }
}

void ErrorSink::completeWhenQuiet(Ref<Future> future) noexcept {
  Lock lock(mutex_);
  if (runningCallbacks_ > 0) {
    completeWhenQuiet_ = std::move(future);
    return;
  }
  lock.unlock();
  futures_.complete(*future);
}

}  // namespace skua
