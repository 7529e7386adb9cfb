/* It keeps the message in the file `message`, for the frame of the next block. */

#include "setup.h"

static void onScope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                    void* file, void* unused) {
  require(type == WGPUErrorType_Validation, "the scope caught nothing");
  fprintf(file, "%.*s\n", (int)message.length, message.data);
}

int main(void) {
  WGPUDevice device = createDevice(createInstance(WGPUInstanceFeatureName_TimedWaitAny));
  const WGPUPopErrorScopeCallbackInfo printMessage = {NULL, WGPUCallbackMode_AllowSpontaneous,
                                                      onScope, fopen("message", "w"), NULL};
#include "sample"
  wgpuBufferRelease(buffer);
  wgpuDeviceRelease(device);
}
