#include <skua/skua.h>

#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  WGPUBuffer input =
      createBuffer(device, "input", 4, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
  WGPUBuffer output =
      createBuffer(device, "output", 4, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, input, 0, output, 0, 4);
#include "sample"
  require(*(const int*)mapForReading(instance, output) == 99, "the last submit did not run");
  wgpuDeviceRelease(device);
}
