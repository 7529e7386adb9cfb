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

#ifdef IS_WGPU_NATIVE
WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait, const uint64_t* index);
uint64_t wgpuQueueSubmitForIndex(WGPUQueue queue, size_t count, const WGPUCommandBuffer* commands);
#endif

static WGPUBuffer leftBuffer;

static void expect(int condition, const char* what) {
  if (!condition) printf("FAILED: %s\n", what);
}

/* Nothing here may reach the driver, or be an error of the device's. */
static void workAtExit(void) {
  /* Were this write not left out, it would be an error, since the buffer has 4 bytes. */
  const uint64_t tooLong = 0;
  wgpuQueueWriteBuffer(scene.queue, leftBuffer, 0, &tooLong, sizeof tooLong);
  wgpuBufferRelease(startCounting(&scene, 1));

  const WGPUBufferDescriptor mapped = {
      .usage = WGPUBufferUsage_CopySrc, .size = 4, .mappedAtCreation = 1};
  WGPUBuffer buffer = wgpuDeviceCreateBuffer(scene.device, &mapped);
  expect(wgpuBufferGetMappedRange(buffer, 0, 4) != NULL, "a new buffer has its mapped range");
  wgpuBufferUnmap(buffer);

#ifdef IS_WGPU_NATIVE
  const uint64_t last = wgpuQueueSubmitForIndex(scene.queue, 0, NULL);
  wgpuBufferRelease(startCounting(&scene, 1));
  expect(wgpuQueueSubmitForIndex(scene.queue, 0, NULL) == last, "nothing is submitted");
  expect(wgpuDevicePoll(scene.device, 1, NULL) != 0, "a poll finds the queue idle");
#endif
}

void leavePluginBusy(void) {
  scene = createScene();
  leftBuffer = startCounting(&scene, 20000);
  startCompiling(&scene, 2, WGPUCallbackMode_WaitAnyOnly, NULL);
  isLeftBusy = 1;
}

/* At exit, Windows has ended Skua's threads before this runs. */
__attribute__((destructor)) static void releaseAtExit(void) {
  if (!isLeftBusy) return;
  workAtExit();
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
