#include "logging.h"

#include <mutex>

using namespace skua;
using namespace skua::compat;

namespace {

struct Logger {
  const void* owner = nullptr;
  WGPULoggingCallbackInfo info{};
};

// Held during the callback, so that it never runs after it has been replaced. The callback itself
// may replace it, or cause another line.
std::recursive_mutex loggerMutex;
Logger deviceLogger;
Logger instanceLogger;

void passOnLine(WGPUSkuaLogLevel level, WGPUStringView message, void*, void*) {
  const std::lock_guard lock(loggerMutex);
  passOn((deviceLogger.info.callback ? deviceLogger : instanceLogger).info,
         as<WGPULoggingType>(WGPULoggingType_Error + 1 - level), message);
}

void setLogger(Logger& logger, const Logger& value) {
  const std::lock_guard lock(loggerMutex);
  logger = value;
  const bool isHeard = deviceLogger.info.callback || instanceLogger.info.callback;
  wgpuSkuaSetLogCallback(isHeard ? passOnLine : nullptr, nullptr, nullptr);
}

void replaceIfOwned(Logger& logger, const void* owner, const Logger& value) {
  const std::lock_guard lock(loggerMutex);
  if (logger.owner == owner) {
    setLogger(logger, value);
  }
}

template <typename Handle>
void releaseOwner(void (*coreRelease)(Handle), Handle handle, Logger& logger) {
  const core::Kept kept(handle);
  coreRelease(handle);
  if (kept.isReleased()) {
    replaceIfOwned(logger, handle, {});
  }
}

}  // namespace

WGPUInstance compat::createLoggingInstance(const WGPUInstanceDescriptor& desc,
                                           const WGPULoggingCallbackInfo& info) {
  if (!info.callback) {
    return core::wgpuCreateInstance(&desc);
  }
  setLogger(instanceLogger, {&desc, info});
  WGPUInstance instance = core::wgpuCreateInstance(&desc);
  replaceIfOwned(instanceLogger, &desc, instance ? Logger{instance, info} : Logger{});
  return instance;
}

void wgpuDeviceSetLoggingCallback(WGPUDevice device, WGPULoggingCallbackInfo callbackInfo) {
  core::query(device, __func__, [&] { setLogger(deviceLogger, {device, callbackInfo}); });
}

void wgpuDeviceRelease(WGPUDevice device) {
  releaseOwner(core::wgpuDeviceRelease, device, deviceLogger);
}

void wgpuInstanceRelease(WGPUInstance instance) {
  releaseOwner(core::wgpuInstanceRelease, instance, instanceLogger);
}
