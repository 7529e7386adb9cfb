/* WebGPU in an event loop. The instance's descriptor is readable when a callback is ready, so the
 * program sleeps in poll(), beside its sockets and timers. epoll, libuv and asyncio work alike. */

#include <poll.h>
#include <skua/skua.h>

#include "setup.h"

static void onReadable(WGPUMapAsyncStatus status, WGPUStringView message, void* buffer,
                       void* value) {
  if (status != WGPUMapAsyncStatus_Success) fail(message);
  wgpuBufferReadMappedRange(buffer, 0, value, sizeof(uint32_t));
  wgpuBufferUnmap(buffer);
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  struct pollfd events = {.fd = wgpuInstanceSkuaGetEventFD(instance), .events = POLLIN};
  require(events.fd >= 0, "no event descriptor");

  const uint32_t sent = 42;
  uint32_t received = 0;
  WGPUBuffer buffer = createBuffer(device, "message", sizeof sent,
                                   WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  wgpuQueueWriteBuffer(queue, buffer, 0, &sent, sizeof sent);
  const WGPUBufferMapCallbackInfo readable = {NULL, WGPUCallbackMode_AllowProcessEvents, onReadable,
                                              buffer, &received};
  wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, sizeof sent, readable);

  while (received != sent) {
    require(poll(&events, 1, 10000) == 1, "nothing happened for ten seconds");
    wgpuInstanceProcessEvents(instance);
  }
  printf("Received %u\n", received);

  wgpuBufferRelease(buffer);
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
