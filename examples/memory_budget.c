/* Gives a device a budget, runs into it, asks where the memory went, and makes room. */

#include <inttypes.h>
#include <skua/skua.h>

#include "setup.h"

static const uint64_t kMiB = 1 << 20;

static void onScope(WGPUPopErrorScopeStatus status, WGPUErrorType type, WGPUStringView message,
                    void* failed, void* unused) {
  *(int*)failed = type != WGPUErrorType_NoError;
  if (*(int*)failed) printf("Refused: %.*s\n", (int)message.length, message.data);
}

/* Returns NULL if there is no room. */
static WGPUBuffer tryCreateBuffer(WGPUInstance instance, WGPUDevice device, const char* label,
                                  uint64_t size) {
  int failed = 0;
  wgpuDevicePushErrorScope(device, WGPUErrorFilter_OutOfMemory);
  WGPUBuffer buffer = createBuffer(device, label, size, WGPUBufferUsage_Storage);
  const WGPUPopErrorScopeCallbackInfo popped = {NULL, WGPUCallbackMode_WaitAnyOnly, onScope,
                                                &failed, NULL};
  await(instance, wgpuDevicePopErrorScope(device, popped));
  if (!failed) return buffer;
  if (buffer) wgpuBufferRelease(buffer);
  return NULL;
}

static void printReport(WGPUDevice device) {
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  require(wgpuDeviceSkuaGetMemoryReport(device, 5, &report) == WGPUStatus_Success, "no report");
  printf("%" PRIu64 " MiB live, of a budget of %" PRIu64 " MiB\n", report.liveBytes / kMiB,
         report.budgetBytes / kMiB);
  for (size_t i = 0; i < report.resourceCount; ++i) {
    const WGPUSkuaResourceInfo* resource = &report.resources[i];
    printf("%6" PRIu64 " MiB  %.*s\n", resource->bytes / kMiB, (int)resource->label.length,
           resource->label.data);
  }
  wgpuSkuaMemoryReportFreeMembers(report);
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUDevice device = createDevice(instance);
  wgpuDeviceSkuaSetMemoryBudget(device, 100 * kMiB);

  WGPUBuffer terrain = tryCreateBuffer(instance, device, "terrain", 64 * kMiB);
  WGPUBuffer trees = tryCreateBuffer(instance, device, "trees", 16 * kMiB);
  require(terrain && trees, "80 MiB should fit");
  require(!tryCreateBuffer(instance, device, "city", 48 * kMiB), "128 MiB should not fit");
  printReport(device);

  wgpuBufferDestroy(terrain);
  WGPUBuffer city = tryCreateBuffer(instance, device, "city", 48 * kMiB);
  require(city != NULL, "destroying the terrain should have made room");
  printReport(device);

  wgpuBufferRelease(city);
  wgpuBufferRelease(trees);
  wgpuBufferRelease(terrain);
  wgpuDeviceRelease(device);
  wgpuInstanceRelease(instance);
  return 0;
}
