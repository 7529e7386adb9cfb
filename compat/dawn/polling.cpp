// Dawn's ways to deliver callbacks, and to ask whether anything is still going on.

#include <dawn/webgpu.h>

#include "common/layer.h"

using namespace skua;
using namespace skua::compat;

void wgpuDeviceTick(WGPUDevice device) {
  core::query(device, __func__, [&] { processEvents(device); });
}

WGPUBool wgpuDeviceSkuaDawnPoll(WGPUDevice device) {
  return !core::poll(device, "DeviceTick", nullptr) && device;
}

WGPUBool wgpuDeviceSkuaDawnIsLost(WGPUDevice device) {
  bool isLost = true;
  core::query(device, "IsDeviceLost", [&] { isLost = core::isLost(device); });
  return isLost;
}

WGPUBool wgpuDeviceSkuaDawnReduceMemory(WGPUDevice device) {
  return core::reduceMemory(device, "ReduceMemoryUsage");
}

WGPUBool wgpuInstanceSkuaDawnPoll(WGPUInstance instance) {
  bool hasMore = false;
  core::query(instance, "InstanceProcessEvents", [&] {
    const core::Kept kept(instance);  // A callback may release it.
    wgpuInstanceProcessEvents(instance);
    hasMore = core::hasPendingFutures(instance);
  });
  return hasMore;
}
