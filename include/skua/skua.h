/* Skua's additions to webgpu.h. Every function here is safe to call from any thread, and is also
 * available through wgpuGetProcAddress.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SKUA_SKUA_H_
#define SKUA_SKUA_H_

#include <webgpu/webgpu.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Waiting ------------------------------------------------------------------------------- */

/* An instance feature. With it, one timed wgpuInstanceWaitAny may list futures of several queues
 * together with CPU futures. It implies WGPUInstanceFeatureName_TimedWaitAny. */
#define WGPUInstanceFeatureName_SkuaMixedWaitAny ((WGPUInstanceFeatureName)0x534B0001)

typedef enum WGPUSkuaUserFutureStatus {
  WGPUSkuaUserFutureStatus_Success = 0x00000001,
  WGPUSkuaUserFutureStatus_CallbackCancelled = 0x00000002,
  WGPUSkuaUserFutureStatus_Force32 = 0x7FFFFFFF
} WGPUSkuaUserFutureStatus;

typedef void (*WGPUSkuaUserFutureCallback)(WGPUSkuaUserFutureStatus status, WGPUStringView message,
                                           void* userdata1, void* userdata2);

typedef struct WGPUSkuaUserFutureCallbackInfo {
  WGPUChainedStruct* nextInChain;
  WGPUCallbackMode mode;
  WGPUSkuaUserFutureCallback callback; /* may be NULL */
  void* userdata1;
  void* userdata2;
} WGPUSkuaUserFutureCallbackInfo;

#define WGPU_SKUA_USER_FUTURE_CALLBACK_INFO_INIT \
  { NULL, WGPUCallbackMode_WaitAnyOnly, NULL, NULL, NULL }

/* Makes a future that completes when the program says so. Any timed wait may list it, whatever
 * else is in the list, so it can interrupt a wait for the GPU. */
WGPU_EXPORT WGPUFuture wgpuInstanceSkuaCreateUserFuture(
    WGPUInstance instance, WGPUSkuaUserFutureCallbackInfo callbackInfo);

/* Completes a user future and wakes its waiters. Returns WGPUStatus_Error if `future` is not a user
 * future of this instance that is still to be completed. */
WGPU_EXPORT WGPUStatus wgpuInstanceSkuaCompleteUserFuture(WGPUInstance instance, WGPUFuture future);

/* Returns a file descriptor that is readable whenever wgpuInstanceProcessEvents has a callback to
 * deliver, or -1 if the system has none to give. Watch it with poll, epoll, libuv or asyncio, but
 * do not read or close it. It is the same on every call, and valid until the instance is released.
 */
WGPU_EXPORT int wgpuInstanceSkuaGetEventDescriptor(WGPUInstance instance);

/* ---- Memory -------------------------------------------------------------------------------- */

typedef enum WGPUSkuaObjectType {
  WGPUSkuaObjectType_BindGroup = 0x00000001,
  WGPUSkuaObjectType_BindGroupLayout = 0x00000002,
  WGPUSkuaObjectType_Buffer = 0x00000003,
  WGPUSkuaObjectType_CommandBuffer = 0x00000004,
  WGPUSkuaObjectType_CommandEncoder = 0x00000005,
  WGPUSkuaObjectType_ComputePassEncoder = 0x00000006,
  WGPUSkuaObjectType_ComputePipeline = 0x00000007,
  WGPUSkuaObjectType_PipelineLayout = 0x00000008,
  WGPUSkuaObjectType_QuerySet = 0x00000009,
  WGPUSkuaObjectType_RenderBundle = 0x0000000A,
  WGPUSkuaObjectType_RenderBundleEncoder = 0x0000000B,
  WGPUSkuaObjectType_RenderPassEncoder = 0x0000000C,
  WGPUSkuaObjectType_RenderPipeline = 0x0000000D,
  WGPUSkuaObjectType_Sampler = 0x0000000E,
  WGPUSkuaObjectType_ShaderModule = 0x0000000F,
  WGPUSkuaObjectType_Texture = 0x00000010,
  WGPUSkuaObjectType_TextureView = 0x00000011,
  WGPUSkuaObjectType_Force32 = 0x7FFFFFFF
} WGPUSkuaObjectType;

/* How many objects of one type exist, whether the program holds them or another object does. */
typedef struct WGPUSkuaObjectTally {
  WGPUSkuaObjectType type;
  WGPUStringView typeName;
  uint64_t count;
} WGPUSkuaObjectTally;

/* A buffer, texture or query set that has not been destroyed. */
typedef struct WGPUSkuaResourceInfo {
  WGPUSkuaObjectType type;
  WGPUStringView label;
  uint64_t bytes;
} WGPUSkuaResourceInfo;

typedef struct WGPUSkuaMemoryReport {
  WGPUChainedStruct* nextInChain;
  /* Held by buffers, textures and query sets that have not been destroyed. */
  uint64_t liveBytes;
  /* Held by destroyed ones that the GPU, or a call on another thread, may still be using. */
  uint64_t awaitingGpuBytes;
  /* Taken from the driver: the two above, staging memory, and free room in blocks. */
  uint64_t reservedBytes;
  /* What the driver thinks this process can use of the GPU's memory. */
  uint64_t driverBudgetBytes;
  /* As set by wgpuDeviceSkuaSetMemoryBudget. */
  uint64_t budgetBytes;
  /* One entry for each object type. */
  size_t tallyCount;
  WGPUSkuaObjectTally const* tallies;
  /* The largest live resources, largest first. */
  size_t resourceCount;
  WGPUSkuaResourceInfo const* resources;
} WGPUSkuaMemoryReport;

#define WGPU_SKUA_MEMORY_REPORT_INIT \
  { NULL, 0, 0, 0, 0, 0, 0, NULL, 0, NULL }

#define WGPU_SKUA_NO_MEMORY_BUDGET (UINT64_MAX)

/* Fills in `report`, listing at most `maxResourceCount` resources. With 0 the call takes constant
 * time. It only looks: it frees nothing and waits for nothing. On success, free the report with
 * wgpuSkuaMemoryReportFreeMembers. */
WGPU_EXPORT WGPUStatus wgpuDeviceSkuaGetMemoryReport(WGPUDevice device, size_t maxResourceCount,
                                                     WGPUSkuaMemoryReport* report);

WGPU_EXPORT void wgpuSkuaMemoryReportFreeMembers(WGPUSkuaMemoryReport report);

/* Limits liveBytes + awaitingGpuBytes. Creating a resource that would pass the budget first waits,
 * for up to a second, for destroyed resources to give their memory back; if it still does not fit,
 * that is an out-of-memory error. Resources that exist are never affected. */
WGPU_EXPORT void wgpuDeviceSkuaSetMemoryBudget(WGPUDevice device, uint64_t bytes);

/* ---- The pipeline cache -------------------------------------------------------------------- */

#define WGPUSType_SkuaPipelineCacheOptions ((WGPUSType)0x534B0001)

/* Chain this to a WGPUDeviceDescriptor to keep compiled pipelines on disk, where later runs find
 * them. Without it the folder is the one that SKUA_CACHE_DIR names, if that is set. */
typedef struct WGPUSkuaPipelineCacheOptions {
  WGPUChainedStruct chain;
  /* Made if need be, and safe to share between processes. Empty means no cache. */
  WGPUStringView directory;
  /* The least recently used pipelines are deleted to keep within this. */
  uint64_t maxBytes;
} WGPUSkuaPipelineCacheOptions;

#define WGPU_SKUA_PIPELINE_CACHE_OPTIONS_INIT \
  { {NULL, WGPUSType_SkuaPipelineCacheOptions}, {NULL, WGPU_STRLEN}, UINT64_C(256) << 20 }

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* SKUA_SKUA_H_ */
