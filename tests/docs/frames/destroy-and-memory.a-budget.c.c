#include <skua/skua.h>

#include "setup.h"

static void onScope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                    void* result, void* unused) {
  *(WGPUErrorType*)result = type;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  const WGPUTextureDescriptor descriptor = {.usage = WGPUTextureUsage_TextureBinding,
                                            .size = {8192, 8192, 3},
                                            .format = WGPUTextureFormat_RGBA8Unorm,
                                            .mipLevelCount = 1,
                                            .sampleCount = 1};
  WGPUErrorType caught = WGPUErrorType_NoError;
  const WGPUPopErrorScopeCallbackInfo onOutOfMemory = {NULL, WGPUCallbackMode_AllowSpontaneous,
                                                       onScope, &caught, NULL};
#include "sample"
  require(texture && caught == WGPUErrorType_OutOfMemory, "768 MiB fit in the budget");
  wgpuDeviceRelease(device);
}
