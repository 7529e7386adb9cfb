#include "logging.h"

#include <algorithm>
#include <list>
#include <mutex>

using namespace skua;
using namespace skua::compat;

namespace {

struct Logger {
  const void* owner;
  WGPULoggingCallbackInfo info;
};

// The latest is the last. No owner has two, and each has a callback.
using Loggers = std::list<Logger>;

struct Listeners {
  // Held during a callback, so that it never runs after it has been replaced. The callback itself
  // may replace it, or cause another line.
  std::recursive_mutex mutex;
  Loggers ofDevices;
  Loggers ofInstances;
};

// A program's static handles may be made before this library's statics, and released after them. So
// this is made on first use, with no allocation that could fail, and never destroyed.
Listeners& listeners() {
  alignas(Listeners) static std::byte storage[sizeof(Listeners)];
  static auto* const made = new (storage) Listeners;
  return *made;
}

void passOnLine(WGPUSkuaLogLevel level, WGPUStringView message, void*, void*) {
  auto& [mutex, ofDevices, ofInstances] = listeners();
  const std::lock_guard lock(mutex);
  if (const Loggers& loggers = ofDevices.empty() ? ofInstances : ofDevices; !loggers.empty()) {
    passOn(loggers.back().info, as<WGPULoggingType>(WGPULoggingType_Error + 1 - level), message);
  }
}

// Replaces the owner's callback by `info`, which may have none. False if there is no memory.
bool setLogger(Loggers& loggers, const void* owner, const WGPULoggingCallbackInfo& info) {
  Loggers added;
  if (info.callback && !core::attempt([&] { added.push_back({owner, info}); })) {
    return false;
  }
  auto& [mutex, ofDevices, ofInstances] = listeners();
  const std::lock_guard lock(mutex);
  const bool hadOne = loggers.remove_if([&](const Logger& each) { return each.owner == owner; });
  loggers.splice(loggers.end(), added);
  // Otherwise the callback of wgpuSkuaSetLogCallback, if the program has set one, must stay.
  if (hadOne || info.callback) {
    const bool isHeard = !ofDevices.empty() || !ofInstances.empty();
    wgpuSkuaSetLogCallback(isHeard ? passOnLine : nullptr, nullptr, nullptr);
  }
  return true;
}

template <typename Handle>
void releaseOwner(void (*coreRelease)(Handle), Handle handle, Loggers& loggers) {
  const core::Kept kept(handle);
  coreRelease(handle);
  if (kept.isReleased()) {
    setLogger(loggers, handle, {});
  }
}

}  // namespace

WGPUInstance compat::createLoggingInstance(const WGPUInstanceDescriptor& desc,
                                           const WGPULoggingCallbackInfo& info) {
  if (!info.callback) {
    return core::wgpuCreateInstance(&desc);
  }
  // The descriptor owns the callback until there is an instance.
  Loggers& loggers = listeners().ofInstances;
  if (!setLogger(loggers, &desc, info)) {
    logOutOfMemory("wgpuCreateInstance");
    return nullptr;
  }
  WGPUInstance instance = core::wgpuCreateInstance(&desc);
  if (instance) {
    const std::lock_guard lock(listeners().mutex);
    std::ranges::find(loggers, &desc, &Logger::owner)->owner = instance;
  } else {
    setLogger(loggers, &desc, {});
  }
  return instance;
}

void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo callbackInfo) {
  const char* const call = __func__;
  core::query(device, call, [&] {
    if (!setLogger(listeners().ofDevices, device, callbackInfo)) {
      setLogger(listeners().ofDevices, device, {});  // The program may free the old one's data.
      logOutOfMemory(call);
    }
  });
}

void wgpuDeviceRelease(WGPUDevice device) {
  releaseOwner(core::wgpuDeviceRelease, device, listeners().ofDevices);
}

void wgpuInstanceRelease(WGPUInstance instance) {
  releaseOwner(core::wgpuInstanceRelease, instance, listeners().ofInstances);
}
