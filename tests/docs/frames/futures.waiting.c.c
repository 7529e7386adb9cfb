#include "setup.h"

static WGPUDevice device;

static WGPUQueue submitSomeWork(WGPUInstance instance) {
  device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  submit(queue, wgpuDeviceCreateCommandEncoder(device, NULL));
  return queue;
}

int main(void) {
#include "sample"
  require(wait.completed, "the wait ended early");
  wgpuDeviceRelease(device);
}
