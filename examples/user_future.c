/* A thread sleeps until its device is lost, or until the program tells it to stop by completing a
 * future of its own. */

#include <pthread.h>
#include <skua/skua.h>

#include "setup.h"

typedef struct {
  WGPUInstance instance;
  WGPUFutureWaitInfo waits[2];
} Watch;

enum { kLost, kStop };

static void* watch(void* argument) {
  Watch* w = argument;
  require(wgpuInstanceWaitAny(w->instance, 2, w->waits, UINT64_MAX) == WGPUWaitStatus_Success,
          "the wait failed");
  puts(w->waits[kLost].completed ? "The device was lost" : "Asked to stop");
  return NULL;
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);

  const WGPUSkuaUserFutureCallbackInfo noCallback = WGPU_SKUA_USER_FUTURE_CALLBACK_INFO_INIT;
  const WGPUFuture stop = wgpuInstanceSkuaCreateUserFuture(instance, noCallback);
  Watch w = {instance, {[kLost].future = wgpuDeviceGetLostFuture(device), [kStop].future = stop}};
  pthread_t watcher;
  require(pthread_create(&watcher, NULL, watch, &w) == 0, "no thread");

  /* The program would do its work here. */

  wgpuInstanceSkuaCompleteUserFuture(instance, stop);
  pthread_join(watcher, NULL);
  require(w.waits[kStop].completed && !w.waits[kLost].completed, "the wrong future ended the wait");

  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
