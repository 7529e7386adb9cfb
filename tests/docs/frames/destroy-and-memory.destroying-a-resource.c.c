#include "setup.h"

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  WGPUBuffer scratch =
      createBuffer(device, "scratch", 4, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
  WGPUBuffer output =
      createBuffer(device, "output", 4, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(queue, scratch, 0, &(int){7}, 4);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, scratch, 0, output, 0, 4);
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
#include "sample"
  require(*(const int*)mapForReading(instance, output) == 7, "the commands did not run");
  wgpuDeviceRelease(device);
}
