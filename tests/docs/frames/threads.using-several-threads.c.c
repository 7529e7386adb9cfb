#include <pthread.h>

#include "setup.h"

enum { kParts = 4 };
static WGPUDevice device;
static WGPUBuffer input, output;
static WGPUCommandBuffer commands[kParts];

static void encodePart(WGPUCommandEncoder encoder, size_t part) {
  wgpuCommandEncoderCopyBufferToBuffer(encoder, input, 0, output, 4 * part, 4);
}

static void* work(void* argument) {
  const size_t part = *(const size_t*)argument;
#include "sample"
  return NULL;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  device = createDevice(instance);
  input = createBuffer(device, "", 4, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
  output = createBuffer(device, "", 4 * kParts, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(wgpuDeviceGetQueue(device), input, 0, &(int){7}, 4);

  pthread_t threads[kParts];
  size_t parts[kParts] = {0, 1, 2, 3};
  for (int i = 0; i < kParts; ++i) pthread_create(&threads[i], NULL, work, &parts[i]);
  for (int i = 0; i < kParts; ++i) pthread_join(threads[i], NULL);
  wgpuQueueSubmit(wgpuDeviceGetQueue(device), kParts, commands);

  const int* values = mapForReading(instance, output);
  for (int i = 0; i < kParts; ++i) require(values[i] == 7, "a part did not run");
  wgpuDeviceRelease(device);
}
