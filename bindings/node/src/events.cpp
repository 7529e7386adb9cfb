#include "events.h"

#include <skua/skua.h>

#include <new>
#include <utility>

#include "values.h"

namespace skua::node {
namespace {

void* toUserdata(uint32_t id) {
  return reinterpret_cast<void*>(uintptr_t{id});  // NOLINT(performance-no-int-to-ptr)
}

uint32_t fromUserdata(void* id) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(id)); }

}  // namespace

// ---- Callbacks ----

template <typename Info, typename Callback>
Info Events::callbackInfo(uint32_t id, Callback callback) {
  return {nullptr, WGPUCallbackMode_AllowProcessEvents, callback, this, toUserdata(id)};
}

template <typename Fill>
void Events::post(void* self, void* id, uint32_t status, WGPUStringView message, Fill fill) {
  Events& events = *static_cast<Events*>(self);
  try {
    Event event{.status = status, .message = std::string(toView(message))};
    event.id = fromUserdata(id);
    fill(event);
    const std::lock_guard lock(events.mutex_);
    events.queue_.push_back(std::move(event));
  } catch (const std::bad_alloc&) {
    // No exception may unwind into the library. Node itself ends the process in this state.
    napi_fatal_error("skua", NAPI_AUTO_LENGTH, "out of memory", NAPI_AUTO_LENGTH);
  }
}

template <typename Status>
void Events::onStatus(Status status, WGPUStringView message, void* self, void* id) {
  post(self, id, status, message, [](Event&) {});
}

template <typename Status, typename Handle, void (*release)(Handle)>
void Events::onObject(Status status, Handle handle, WGPUStringView message, void* self, void* id) {
  post(self, id, status, message, [&](Event& event) {
    event.handle = handle;
    event.release = [](void* object) { release(static_cast<Handle>(object)); };
  });
}

WGPUBufferMapCallbackInfo Events::onBufferMap(uint32_t id) {
  return callbackInfo<WGPUBufferMapCallbackInfo>(id, onStatus<WGPUMapAsyncStatus>);
}

WGPUQueueWorkDoneCallbackInfo Events::onQueueWorkDone(uint32_t id) {
  return callbackInfo<WGPUQueueWorkDoneCallbackInfo>(id, onStatus<WGPUQueueWorkDoneStatus>);
}

WGPUCreateComputePipelineAsyncCallbackInfo Events::onCreateComputePipelineAsync(uint32_t id) {
  return callbackInfo<WGPUCreateComputePipelineAsyncCallbackInfo>(
      id, onObject<WGPUCreatePipelineAsyncStatus, WGPUComputePipeline, wgpuComputePipelineRelease>);
}

WGPUCreateRenderPipelineAsyncCallbackInfo Events::onCreateRenderPipelineAsync(uint32_t id) {
  return callbackInfo<WGPUCreateRenderPipelineAsyncCallbackInfo>(
      id, onObject<WGPUCreatePipelineAsyncStatus, WGPURenderPipeline, wgpuRenderPipelineRelease>);
}

WGPURequestAdapterCallbackInfo Events::onRequestAdapter(uint32_t id) {
  return callbackInfo<WGPURequestAdapterCallbackInfo>(
      id, onObject<WGPURequestAdapterStatus, WGPUAdapter, wgpuAdapterRelease>);
}

WGPURequestDeviceCallbackInfo Events::onRequestDevice(uint32_t id) {
  return callbackInfo<WGPURequestDeviceCallbackInfo>(
      id, onObject<WGPURequestDeviceStatus, WGPUDevice, wgpuDeviceRelease>);
}

WGPUCompilationInfoCallbackInfo Events::onCompilationInfo(uint32_t id) {
  const auto callback = [](WGPUCompilationInfoRequestStatus status, const WGPUCompilationInfo* info,
                           void* self, void* userdata) {
    post(self, userdata, status, {}, [&](Event& event) {
      for (size_t i = 0; info != nullptr && i < info->messageCount; ++i) {
        const WGPUCompilationMessage& message = info->messages[i];
        event.diagnostics.push_back({std::string(toView(message.message)), message});
      }
    });
  };
  return callbackInfo<WGPUCompilationInfoCallbackInfo>(id, callback);
}

WGPUDeviceLostCallbackInfo Events::onDeviceLost(uint32_t id) {
  const auto callback = [](const WGPUDevice*, WGPUDeviceLostReason reason, WGPUStringView message,
                           void* self,
                           void* userdata) { onStatus(reason, message, self, userdata); };
  return callbackInfo<WGPUDeviceLostCallbackInfo>(id, callback);
}

WGPUPopErrorScopeCallbackInfo Events::onPopErrorScope(uint32_t id) {
  const auto callback = [](WGPUPopErrorScopeStatus status, WGPUErrorType type,
                           WGPUStringView message, void* self, void* userdata) {
    post(self, userdata, status, message, [&](Event& event) { event.errorType = type; });
  };
  return callbackInfo<WGPUPopErrorScopeCallbackInfo>(id, callback);
}

WGPUUncapturedErrorCallbackInfo Events::onUncapturedError(uint32_t id) {
  const auto callback = [](const WGPUDevice*, WGPUErrorType type, WGPUStringView message,
                           void* self, void* userdata) {
    post(self, userdata, 0, message, [&](Event& event) { event.errorType = type; });
    static_cast<Events*>(self)->announceError(userdata);
  };
  return {nullptr, callback, this, toUserdata(id)};
}

// ---- The event loop ----

Events* Events::start(napi_env env, napi_value listener) {
  WGPUSkuaLenienceOptions leniences = WGPU_SKUA_LENIENCE_OPTIONS_INIT;
  leniences.allowed = WGPUSkuaLenience_NegativeBitcast;
  WGPUInstanceDescriptor descriptor = WGPU_INSTANCE_DESCRIPTOR_INIT;
  descriptor.nextInChain = &leniences.chain;
  const WGPUInstanceFeatureName timedWaits = WGPUInstanceFeatureName_TimedWaitAny;
  descriptor.requiredFeatureCount = 1;
  descriptor.requiredFeatures = &timedWaits;
  WGPUInstance instance = wgpuCreateInstance(&descriptor);
  if (instance == nullptr) return nullptr;
  auto* events = new (std::nothrow) Events(env, instance);
  if (events == nullptr) {
    wgpuInstanceRelease(instance);
    return nullptr;
  }

  // Node drops the turns that are left at its end with no `env`, when `self` has gone.
  const auto turn = [](napi_env env, napi_value, void* self, void*) {
    if (env != nullptr) static_cast<Events*>(self)->takeTurn();
  };
  const auto wake = [](void* self, void*) {
    static_cast<Events*>(self)->isWoken_ = true;
    static_cast<Events*>(self)->requestTurn();
  };
  napi_create_reference(env, listener, 1, &events->listener_);
  napi_value name = toValue(env, std::string_view("WebGPU"));
  const auto create = [&](napi_threadsafe_function& function) {
    return napi_create_threadsafe_function(env, listener, nullptr, name, 0, 1, nullptr, nullptr,
                                           events, turn, &function) == napi_ok &&
           napi_unref_threadsafe_function(env, function) == napi_ok;
  };
  if (!create(events->turns_[0]) || !create(events->turns_[1]) ||
      wgpuInstanceSkuaAddWakeCallback(instance, wake, events, nullptr) == 0) {
    delete events;
    return nullptr;
  }
  return events;
}

Events::~Events() {
  wgpuInstanceProcessEvents(instance_);
  wgpuInstanceRelease(instance_);  // No wake callback runs after this.
  for (const Event& event : queue_) {
    if (event.handle != nullptr) event.release(event.handle);
  }
  napi_delete_reference(env_, listener_);
  for (napi_threadsafe_function function : turns_) {
    if (function != nullptr) napi_release_threadsafe_function(function, napi_tsfn_abort);
  }
}

void Events::keepAlive(bool alive) {
  isAwaited_ = alive;
  updateHold();
}

void Events::updateHold() {
  if (isAwaited_ || hasBacklog_) {
    napi_ref_threadsafe_function(env_, turns_[0]);
  } else {
    napi_unref_threadsafe_function(env_, turns_[0]);
  }
}

void Events::announce(uint32_t id) {
  post(this, toUserdata(id), 0, {}, [](Event&) {});
  requestTurn();
}

// An error in a program's last call must be reported before it exits or its device is collected.
void Events::announceError(void* id) {
  napi_value listener = nullptr;
  if (std::this_thread::get_id() == thread_ &&
      napi_get_reference_value(env_, listener_, &listener) == napi_ok) {
    hasBacklog_ = true;
    updateHold();
    napi_value argument = toValue(env_, fromUserdata(id));
    napi_call_function(env_, listener, listener, 1, &argument, nullptr);
  }
  requestTurn();
}

void Events::requestTurn() {
  if (!isTurnRequested_.exchange(true)) {
    napi_call_threadsafe_function(turns_[requestCount_++ % 2], nullptr, napi_tsfn_nonblocking);
  }
}

// Node runs the reactions to promises when a turn ends. They must come between two events.
void Events::takeTurn() {
  isTurnRequested_ = false;
  if (isWoken_.exchange(false)) wgpuInstanceProcessEvents(instance_);

  std::unique_lock lock(mutex_);
  if (queue_.empty()) return;
  const Event event = std::move(queue_.front());
  queue_.pop_front();
  hasBacklog_ = !queue_.empty();
  lock.unlock();

  updateHold();
  if (hasBacklog_) requestTurn();
  deliver(event);
}

void Events::deliver(const Event& event) {
  napi_handle_scope scope = nullptr;
  napi_open_handle_scope(env_, &scope);
  napi_value listener = nullptr;
  if (napi_get_reference_value(env_, listener_, &listener) == napi_ok) {
    const napi_value arguments[] = {toValue(env_, event.id), toValue(env_, event.status),
                                    valueOf(event), toValue(env_, event.message)};
    napi_call_function(env_, listener, listener, std::size(arguments), arguments, nullptr);
  }
  bool threw = false;
  napi_is_exception_pending(env_, &threw);
  if (threw) {
    napi_value exception = nullptr;
    napi_get_and_clear_last_exception(env_, &exception);
    napi_fatal_exception(env_, exception);  // Raises 'uncaughtException'.
  }
  napi_close_handle_scope(env_, scope);
}

napi_value Events::valueOf(const Event& event) const {
  if (event.handle != nullptr) return toValue(env_, event.handle);
  if (event.diagnostics.empty()) return toValue(env_, event.errorType);
  napi_value list = nullptr;
  napi_create_array(env_, &list);
  uint32_t index = 0;
  for (const Diagnostic& diagnostic : event.diagnostics) {
    napi_value item = nullptr;
    napi_create_object(env_, &item);
    setProperty(env_, item, "message", diagnostic.text);
    setProperty(env_, item, "type", diagnostic.fields.type);
    setProperty(env_, item, "lineNum", diagnostic.fields.lineNum);
    setProperty(env_, item, "linePos", diagnostic.fields.linePos);
    setProperty(env_, item, "offset", diagnostic.fields.offset);
    setProperty(env_, item, "length", diagnostic.fields.length);
    napi_set_element(env_, list, index++, item);
  }
  return list;
}

}  // namespace skua::node
