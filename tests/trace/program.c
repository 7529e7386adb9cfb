/* For file_test.py: runs a pass for each argument that is a number, and does what the others say.
 */

#include <string.h>

#include "setup.h"

static void runPasses(WGPUInstance instance, WGPUDevice device, int count) {
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  for (int i = 0; i < count; ++i) {
    WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
    WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(
        encoder, &(WGPUComputePassDescriptor){.label = text("work")});
    wgpuComputePassEncoderEnd(pass);
    wgpuComputePassEncoderRelease(pass);
    submit(queue, encoder);
    await(instance, workDone(queue));
  }
  wgpuQueueRelease(queue);
}

static void makeCalls(WGPUDevice device, int count) {
  for (int i = 0; i < count; ++i) wgpuDeviceHasFeature(device, WGPUFeatureName_ShaderF16);
}

#ifdef _WIN32

#include <process.h>
#include <windows.h>
/* It needs the header above. */
#include <psapi.h>

static long peakKibibytes(void) {
  PROCESS_MEMORY_COUNTERS usage;
  GetProcessMemoryInfo(GetCurrentProcess(), &usage, sizeof usage);
  return (long)(usage.PeakWorkingSetSize >> 10);
}

static void takeSystemStep(const char* step, const char* self, WGPUDevice device) {
  if (strcmp(step, "kill") == 0) TerminateProcess(GetCurrentProcess(), 9);
  if (strcmp(step, "spawn") == 0) _spawnl(_P_WAIT, self, "child", "5", NULL);
}

#else

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static long peakKibibytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

static void takeSystemStep(const char* step, const char* self, WGPUDevice device) {
  if (strcmp(step, "kill") == 0) raise(SIGKILL);
  if (strcmp(step, "fork") == 0 && fork() == 0) {
    makeCalls(device, 2000);
    _exit(0);
  }
  if (strcmp(step, "spawn") == 0 && fork() == 0) execl(self, self, "5", NULL);
  wait(NULL);
}

#endif

int main(int argc, char** argv) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  for (int i = 1; i < argc; ++i) {
    const char* step = argv[i];
    runPasses(instance, device, atoi(step));
    if (strcmp(step, "call") == 0) makeCalls(device, 1);
    if (strcmp(step, "calls") == 0) makeCalls(device, 200000);
    if (strcmp(step, "memory") == 0) printf("%ld\n", peakKibibytes());
    if (strcmp(step, "exit") == 0) exit(0);
    takeSystemStep(step, argv[0], device);
  }
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
