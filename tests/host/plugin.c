/* A plug-in that uses a device and releases it, in one of several ways. */

#include <unistd.h>

#include "scene.h"

static Scene scene;
static int isReleased;

/* The callback stays in this library's code after it has told the other thread to go on. */
static void releaseDevice(void) {
  releaseSceneDevice(&scene);
  __atomic_store_n(&isReleased, 1, __ATOMIC_SEQ_CST);
  usleep(2000);
}

static void releaseWhenDone(WGPUQueueWorkDoneStatus status, WGPUStringView text, void* a, void* b) {
  releaseDevice();
}

static void releaseWhenCompiled(WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                                WGPUStringView message, void* a, void* b) {
  wgpuComputePipelineRelease(pipeline);
  releaseDevice();
}

void runPlugin(int way) {
  isReleased = 0;
  scene = createScene();
  wgpuBufferRelease(startCounting(&scene, 1000));
  startCompiling(&scene, 2, WGPUCallbackMode_AllowSpontaneous, NULL);
  if (way == 0) releaseDevice();
  if (way == 1) callWhenDone(&scene, releaseWhenDone);
  if (way == 2) startCompiling(&scene, 3, WGPUCallbackMode_AllowSpontaneous, releaseWhenCompiled);
  while (!__atomic_load_n(&isReleased, __ATOMIC_SEQ_CST)) {
    wgpuInstanceProcessEvents(scene.instance);
    usleep(100);
  }
  wgpuInstanceRelease(scene.instance);
}

/* The loader holds its lock here, so Skua must not wait for a thread that needs that lock. */
__attribute__((constructor)) static void runWhileLoading(void) {
  if (getenv("RUN_WHILE_LOADING")) {
    const Scene early = createScene();
    releaseSceneDevice(&early);
    wgpuInstanceRelease(early.instance);
  }
}

#ifdef _WIN32
static int isLeftBusy;

void leavePluginBusy(void) {
  scene = createScene();
  wgpuBufferRelease(startCounting(&scene, 20000));
  startCompiling(&scene, 2, WGPUCallbackMode_WaitAnyOnly, NULL);
  isLeftBusy = 1;
}

/* At exit, Windows has ended Skua's threads before this runs. */
__attribute__((destructor)) static void releaseAtExit(void) {
  if (!isLeftBusy) return;
  const WGPUQueueWorkDoneCallbackInfo info = {.mode = WGPUCallbackMode_WaitAnyOnly};
  WGPUFutureWaitInfo wait = {wgpuQueueOnSubmittedWorkDone(scene.queue, info)};
  const WGPUWaitStatus status = wgpuInstanceWaitAny(scene.instance, 1, &wait, UINT64_MAX);
  wgpuDeviceDestroy(scene.device);
  releaseSceneDevice(&scene);
  wgpuInstanceRelease(scene.instance);
  puts(status == WGPUWaitStatus_Error ? "refused to wait, and released" : "waited");
  fflush(stdout);
}
#endif
