#include <semaphore.h>
#include <skua/skua.h>

#include "setup.h"

static int quit = 0;

static void signalLoop(void* loop, void* unused) { sem_post(loop); }
static void sleepUntilSignalled(sem_t* loop) { sem_wait(loop); }

static void onResult(WGPUMapAsyncStatus status, WGPUStringView message, void* unused1,
                     void* unused2) {
  quit = status == WGPUMapAsyncStatus_Success;
  require(quit, "the map failed");
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  sem_t loop;
  sem_init(&loop, 0, 0);
  wgpuBufferMapAsync(
      createBuffer(device, "word", 4, WGPUBufferUsage_MapRead), WGPUMapMode_Read, 0, 4,
      (WGPUBufferMapCallbackInfo){NULL, WGPUCallbackMode_AllowProcessEvents, onResult});
#include "sample"
  wgpuDeviceRelease(device);
}
