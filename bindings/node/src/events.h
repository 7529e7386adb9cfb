// Owns the instance, and carries its callbacks to JavaScript through Node's event loop.
// A callback only queues an event, on whatever thread it runs. It and the instance's wake callback
// ask the loop for a *turn*, through a thread-safe function. A turn is one task of the loop, and
// hands one event to JavaScript.
//
// Node runs a thread-safe function again at once if it is called while it runs, up to a thousand
// times. So two of them take turns, which lets timers and I/O in between.
#pragma once

#include <node_api.h>
#include <webgpu/webgpu.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "objects.h"

namespace skua::node {

class Events {
 public:
  // Null if there is no instance to be had. `listener` takes (id, status, value, message).
  static Events* start(napi_env env, napi_value listener);

  // Releases the instance. Call it in a cleanup hook that was added after start(), which Node runs
  // before it ends the thread-safe functions.
  ~Events();

  WGPUInstance instance() const { return instance_; }

  // Whether the loop must stay alive to wait for events.
  void keepAlive(bool alive);

  // Calls the listener with `id` in a later turn. Any thread may call this.
  void announce(uint32_t id);

  // Each of these reports to the listener under `id`.
  WGPUBufferMapCallbackInfo onBufferMap(uint32_t id);
  WGPUCompilationInfoCallbackInfo onCompilationInfo(uint32_t id);
  WGPUCreateComputePipelineAsyncCallbackInfo onCreateComputePipelineAsync(uint32_t id);
  WGPUCreateRenderPipelineAsyncCallbackInfo onCreateRenderPipelineAsync(uint32_t id);
  WGPUDeviceLostCallbackInfo onDeviceLost(uint32_t id);
  WGPUPopErrorScopeCallbackInfo onPopErrorScope(uint32_t id);
  WGPUQueueWorkDoneCallbackInfo onQueueWorkDone(uint32_t id);
  WGPURequestAdapterCallbackInfo onRequestAdapter(uint32_t id);
  WGPURequestDeviceCallbackInfo onRequestDevice(uint32_t id);
  // Its status is 0. The listener is also called at once, with no status, to say that it is coming.
  WGPUUncapturedErrorCallbackInfo onUncapturedError(uint32_t id);

 private:
  struct Diagnostic {
    std::string text;
    WGPUCompilationMessage fields;
  };

  struct Event {
    uint32_t status = 0;
    std::string message;
    // The value is one of these three.
    uint32_t errorType = 0;
    void* handle = nullptr;
    std::vector<Diagnostic> diagnostics;
    Release release = nullptr;  // For a handle that JavaScript never receives.
    uint32_t id = 0;
  };

  Events(napi_env env, WGPUInstance instance) : env_(env), instance_(instance) {}

  template <typename Info, typename Callback>
  Info callbackInfo(uint32_t id, Callback callback);
  template <typename Status>
  static void onStatus(Status status, WGPUStringView message, void* self, void* id);
  template <typename Status, typename Handle, void (*release)(Handle)>
  static void onObject(Status status, Handle handle, WGPUStringView message, void* self, void* id);
  template <typename Fill>
  static void post(void* self, void* id, uint32_t status, WGPUStringView message, Fill fill);

  void announceError(void* id);
  void requestTurn();
  void takeTurn();
  void updateHold();
  void deliver(const Event& event);
  napi_value valueOf(const Event& event) const;

  napi_env env_;
  WGPUInstance instance_;
  napi_ref listener_ = nullptr;
  std::array<napi_threadsafe_function, 2> turns_{};  // The first keeps the loop alive.
  const std::thread::id thread_ = std::this_thread::get_id();

  // The two reasons to keep the loop alive.
  bool isAwaited_ = false;
  bool hasBacklog_ = false;

  std::atomic<bool> isWoken_{false};
  std::atomic<bool> isTurnRequested_{false};
  std::atomic<uint32_t> requestCount_{0};

  std::mutex mutex_;
  std::list<Event> queue_;
};

}  // namespace skua::node
