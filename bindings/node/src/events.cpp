#include "events.h"

#include <skua/skua.h>

#include <new>
#include <utility>

#include "values.h"

namespace skua::node {
namespace {

template <typename T>
uv_handle_t* base(T* handle) {
  return reinterpret_cast<uv_handle_t*>(handle);
}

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
  WGPUInstance instance = wgpuCreateInstance(nullptr);
  if (instance == nullptr) return nullptr;
  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(env, &loop);
  const int descriptor = wgpuInstanceSkuaGetEventFD(instance);
  auto* events = new (std::nothrow) Events(env, instance);
  if (events == nullptr || descriptor < 0 || uv_poll_init(loop, &events->poll_, descriptor) != 0) {
    delete events;
    wgpuInstanceRelease(instance);
    return nullptr;
  }

  napi_create_reference(env, listener, 1, &events->listener_);
  napi_async_init(env, nullptr, toValue(env, std::string_view("WebGPU")), &events->context_);
  events->poll_.data = events;
  events->wakeUp_.data = events;
  uv_poll_start(&events->poll_, UV_READABLE,
                [](uv_poll_t* poll, int, int) { static_cast<Events*>(poll->data)->drain(); });
  uv_async_init(loop, &events->wakeUp_,
                [](uv_async_t* async) { static_cast<Events*>(async->data)->drain(); });
  uv_unref(base(&events->poll_));
  uv_unref(base(&events->wakeUp_));
  return events;
}

void Events::stop(napi_async_cleanup_hook_handle hook) {
  hook_ = hook;
  uv_poll_stop(&poll_);
  wgpuInstanceProcessEvents(instance_);
  wgpuInstanceRelease(instance_);
  std::vector<Event> undelivered;
  {
    const std::lock_guard lock(mutex_);
    undelivered.swap(queue_);
  }
  for (const Event& event : undelivered) {
    if (event.handle != nullptr) event.release(event.handle);
  }

  napi_delete_reference(env_, listener_);
  napi_async_destroy(env_, context_);
  const auto closed = [](uv_handle_t* handle) { static_cast<Events*>(handle->data)->onClosed(); };
  uv_close(base(&poll_), closed);
  uv_close(base(&wakeUp_), closed);
}

void Events::onClosed() {
  if (--openHandles_ > 0) return;
  napi_remove_async_cleanup_hook(hook_);
  delete this;
}

void Events::keepAlive(bool alive) { (alive ? uv_ref : uv_unref)(base(&poll_)); }

// An error in a program's last call must be reported before it exits or its device is collected.
void Events::announceError(void* id) {
  const uv_thread_t current = uv_thread_self();
  napi_value listener = nullptr;
  if (uv_thread_equal(&current, &thread_) != 0 &&
      napi_get_reference_value(env_, listener_, &listener) == napi_ok) {
    uv_ref(base(&wakeUp_));
    napi_value argument = toValue(env_, fromUserdata(id));
    napi_call_function(env_, listener, listener, 1, &argument, nullptr);
  }
  uv_async_send(&wakeUp_);
}

void Events::drain() {
  uv_unref(base(&wakeUp_));
  wgpuInstanceProcessEvents(instance_);
  std::vector<Event> batch;
  {
    const std::lock_guard lock(mutex_);
    batch.swap(queue_);
  }
  for (const Event& event : batch) deliver(event);
}

void Events::deliver(const Event& event) {
  napi_handle_scope scope = nullptr;
  napi_open_handle_scope(env_, &scope);
  napi_value listener = nullptr;
  if (napi_get_reference_value(env_, listener_, &listener) == napi_ok) {
    const napi_value arguments[] = {toValue(env_, event.id), toValue(env_, event.status),
                                    valueOf(event), toValue(env_, event.message)};
    napi_make_callback(env_, context_, listener, listener, std::size(arguments), arguments,
                       nullptr);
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
