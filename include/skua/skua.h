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
WGPU_EXPORT int wgpuInstanceSkuaGetEventFD(WGPUInstance instance);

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

/* A buffer, texture or query set that counts in liveBytes. */
typedef struct WGPUSkuaResourceInfo {
  WGPUSkuaObjectType type;
  WGPUStringView label;
  uint64_t bytes;
} WGPUSkuaResourceInfo;

typedef struct WGPUSkuaMemoryReport {
  WGPUChainedStruct* nextInChain;
  /* Held by buffers, textures and query sets, other than those that count in the next field. */
  uint64_t liveBytes;
  /* Held by destroyed ones that the GPU, or a call on another thread, may still be using; and by
   * released ones that work on the queue uses. A resource is released once the program has no
   * handle to it, nor to a view, bind group or bundle of it. */
  uint64_t awaitingGPUBytes;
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

#define WGPUSType_SkuaSpareMemory ((WGPUSType)0x534B0007)

/* Chain this to a WGPUSkuaMemoryReport to learn what the device keeps only so that the next use is
 * quick. Each kind has a bound, and is freed when it has been unused for a while. The first two are
 * part of reservedBytes. The others are on the host or in the driver, and are estimates. */
typedef struct WGPUSkuaSpareMemory {
  WGPUChainedStruct chain;
  /* All kinds together, with any that a later release adds. */
  uint64_t totalBytes;
  /* Empty blocks of GPU memory. */
  uint64_t blockBytes;
  /* GPU memory for small writes, for clearing and for checking indirect arguments. */
  uint64_t stagingBytes;
  /* The memory of finished command buffers, for the next encoders. */
  uint64_t commandBytes;
  /* The commands of render bundles, as translated for the driver. */
  uint64_t bundleBytes;
  /* Descriptor pools that no bind group uses. */
  uint64_t descriptorBytes;
  /* Image views that no bind group or command buffer uses. */
  uint64_t imageViewBytes;
  /* The shader modules, pipelines and samplers that were asked for last. */
  uint64_t compiledBytes;
  /* The memory of released objects, which all devices of the process share. */
  uint64_t objectBytes;
} WGPUSkuaSpareMemory;

#define WGPU_SKUA_SPARE_MEMORY_INIT \
  { {NULL, WGPUSType_SkuaSpareMemory}, 0, 0, 0, 0, 0, 0, 0, 0, 0 }

#define WGPU_SKUA_NO_MEMORY_BUDGET (UINT64_MAX)

/* Fills in `report`, listing at most `maxResourceCount` resources. With 0 the call takes constant
 * time. It only looks: it frees nothing and waits for nothing. On success, free the report with
 * wgpuSkuaMemoryReportFreeMembers. */
WGPU_EXPORT WGPUStatus wgpuDeviceSkuaGetMemoryReport(WGPUDevice device, size_t maxResourceCount,
                                                     WGPUSkuaMemoryReport* report);

WGPU_EXPORT void wgpuSkuaMemoryReportFreeMembers(WGPUSkuaMemoryReport report);

/* Limits liveBytes + awaitingGPUBytes. Creating a resource that would pass the budget first waits,
 * for up to a second, for destroyed and released resources to give their memory back; if it still
 * does not fit, that is an out-of-memory error. Resources that exist are never affected. */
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

/* ---- Logging ------------------------------------------------------------------------------- */

typedef enum WGPUSkuaLogLevel {
  WGPUSkuaLogLevel_Off = 0x00000000,
  WGPUSkuaLogLevel_Error = 0x00000001,
  WGPUSkuaLogLevel_Warning = 0x00000002,
  WGPUSkuaLogLevel_Info = 0x00000003,
  WGPUSkuaLogLevel_Debug = 0x00000004,
  WGPUSkuaLogLevel_Force32 = 0x7FFFFFFF
} WGPUSkuaLogLevel;

/* It may run on any thread, on several at once, and must not call WebGPU. */
typedef void (*WGPUSkuaLogCallback)(WGPUSkuaLogLevel level, WGPUStringView message, void* userdata1,
                                    void* userdata2);

/* Sends the process's log to `callback`, or with NULL to standard error again. A line that another
 * thread is writing at the time may still reach the old callback. */
WGPU_EXPORT void wgpuSkuaSetLogCallback(WGPUSkuaLogCallback callback, void* userdata1,
                                        void* userdata2);

/* Sets the least severe level that is logged, in place of SKUA_LOG's. */
WGPU_EXPORT void wgpuSkuaSetLogLevel(WGPUSkuaLogLevel level);

/* ---- Leniences and checks ------------------------------------------------------------------ */

/* Things that the standard forbids and other implementations allow. */
typedef WGPUFlags WGPUSkuaLenience;
static const WGPUSkuaLenience WGPUSkuaLenience_None = 0x0;
/* Integer stage variables with no @interpolate, operators mixed without parentheses, derivatives in
 * non-uniform control flow, constants that are infinite or NaN, and arrays in immediate data. The
 * module gets a warning. */
static const WGPUSkuaLenience WGPUSkuaLenience_WGSL = 0x1;
/* wgpuBufferGetMappedRange on a mapping for reading, and mapped ranges that overlap. */
static const WGPUSkuaLenience WGPUSkuaLenience_MappedRanges = 0x2;
/* Render bundle encoders with no attachments. No pass can execute their bundles. */
static const WGPUSkuaLenience WGPUSkuaLenience_BundlesWithoutAttachments = 0x4;
/* Releasing the instance cancels no future while one of its adapters or devices is alive. */
static const WGPUSkuaLenience WGPUSkuaLenience_EarlyInstanceRelease = 0x8;
/* A device gets exactly the limits that it requires, also those that are worse than the default. */
static const WGPUSkuaLenience WGPUSkuaLenience_LimitsBelowDefaults = 0x10;

#define WGPUSType_SkuaLenienceOptions ((WGPUSType)0x534B0002)

/* Chain this to a WGPUInstanceDescriptor. It holds for all of the instance's devices. */
typedef struct WGPUSkuaLenienceOptions {
  WGPUChainedStruct chain;
  WGPUSkuaLenience allowed;
} WGPUSkuaLenienceOptions;

#define WGPU_SKUA_LENIENCE_OPTIONS_INIT \
  { {NULL, WGPUSType_SkuaLenienceOptions}, 0 }

/* What Skua adds to the code of a WGSL shader to make it safe. */
typedef WGPUFlags WGPUSkuaShaderCheck;
static const WGPUSkuaShaderCheck WGPUSkuaShaderCheck_None = 0x0;
/* Clamping indices and texel coordinates, and bounding loops. */
static const WGPUSkuaShaderCheck WGPUSkuaShaderCheck_Robustness = 0x1;
static const WGPUSkuaShaderCheck WGPUSkuaShaderCheck_WorkgroupZeroing = 0x2;

#define WGPUSType_SkuaShaderCheckOptions ((WGPUSType)0x534B0003)

/* Chain this to a WGPUDeviceDescriptor or a WGPUShaderModuleDescriptor, for shaders that you trust:
 * without a check, a faulty one can read memory that is not its own, or hang the GPU. */
typedef struct WGPUSkuaShaderCheckOptions {
  WGPUChainedStruct chain;
  WGPUSkuaShaderCheck omitted;
} WGPUSkuaShaderCheckOptions;

#define WGPU_SKUA_SHADER_CHECK_OPTIONS_INIT \
  { {NULL, WGPUSType_SkuaShaderCheckOptions}, 0 }

/* ---- Drawing ------------------------------------------------------------------------------- */

#define WGPUFeatureName_SkuaMultiDrawIndirect ((WGPUFeatureName)0x534B0001)

/* These do `maxDrawCount` indirect draws, whose arguments follow one another from `indirectOffset`.
 * With a `countBuffer`, the uint32_t at `countOffset` in it can lower that number. Each draw is
 * checked as a single one is. `maxDrawCount` is at most 1,048,576. */
WGPU_EXPORT void wgpuRenderPassEncoderSkuaMultiDrawIndirect(
    WGPURenderPassEncoder pass, WGPUBuffer indirectBuffer, uint64_t indirectOffset,
    uint32_t maxDrawCount, WGPU_NULLABLE WGPUBuffer countBuffer, uint64_t countOffset);
WGPU_EXPORT void wgpuRenderPassEncoderSkuaMultiDrawIndexedIndirect(
    WGPURenderPassEncoder pass, WGPUBuffer indirectBuffer, uint64_t indirectOffset,
    uint32_t maxDrawCount, WGPU_NULLABLE WGPUBuffer countBuffer, uint64_t countOffset);

#define WGPUFeatureName_SkuaPolygonModes ((WGPUFeatureName)0x534B0002)

typedef enum WGPUSkuaPolygonMode {
  WGPUSkuaPolygonMode_Fill = 0x00000001,
  WGPUSkuaPolygonMode_Line = 0x00000002,
  WGPUSkuaPolygonMode_Point = 0x00000003,
  WGPUSkuaPolygonMode_Force32 = 0x7FFFFFFF
} WGPUSkuaPolygonMode;

#define WGPUSType_SkuaPolygonState ((WGPUSType)0x534B0004)

/* Chain this to a WGPUPrimitiveState. Modes other than Fill need the feature. */
typedef struct WGPUSkuaPolygonState {
  WGPUChainedStruct chain;
  WGPUSkuaPolygonMode mode;
} WGPUSkuaPolygonState;

#define WGPU_SKUA_POLYGON_STATE_INIT \
  { {NULL, WGPUSType_SkuaPolygonState}, WGPUSkuaPolygonMode_Fill }

/* ---- Textures and samplers ----------------------------------------------------------------- */

/* With this feature the six 16-bit unorm and snorm formats exist, can be filtered and stored to,
 * and the unorm ones can be rendered to. */
#define WGPUFeatureName_SkuaNorm16TextureFormats ((WGPUFeatureName)0x534B0003)

/* Coordinates outside the texture give the sampler's border colour. */
#define WGPUAddressMode_SkuaClampToBorder ((WGPUAddressMode)0x534B0001)

typedef enum WGPUSkuaBorderColor {
  WGPUSkuaBorderColor_TransparentBlack = 0x00000001,
  WGPUSkuaBorderColor_OpaqueBlack = 0x00000002,
  WGPUSkuaBorderColor_OpaqueWhite = 0x00000003,
  WGPUSkuaBorderColor_Force32 = 0x7FFFFFFF
} WGPUSkuaBorderColor;

#define WGPUSType_SkuaSamplerBorder ((WGPUSType)0x534B0005)

/* Chain this to a WGPUSamplerDescriptor, for a border that is not transparent black. */
typedef struct WGPUSkuaSamplerBorder {
  WGPUChainedStruct chain;
  WGPUSkuaBorderColor color;
} WGPUSkuaSamplerBorder;

#define WGPU_SKUA_SAMPLER_BORDER_INIT \
  { {NULL, WGPUSType_SkuaSamplerBorder}, WGPUSkuaBorderColor_TransparentBlack }

/* A count that is undefined means the rest. A 3D texture has one array layer. */
typedef struct WGPUSkuaSubresourceRange {
  WGPUTextureAspect aspect;
  uint32_t baseMipLevel;
  uint32_t mipLevelCount;
  uint32_t baseArrayLayer;
  uint32_t arrayLayerCount;
} WGPUSkuaSubresourceRange;

#define WGPU_SKUA_SUBRESOURCE_RANGE_INIT \
  { WGPUTextureAspect_All, 0, WGPU_MIP_LEVEL_COUNT_UNDEFINED, 0, WGPU_ARRAY_LAYER_COUNT_UNDEFINED }

/* Zeroes part of a texture of any usage, or with a null `range` all of it. */
WGPU_EXPORT void wgpuCommandEncoderSkuaClearTexture(
    WGPUCommandEncoder encoder, WGPUTexture texture,
    WGPU_NULLABLE WGPUSkuaSubresourceRange const* range);

/* ---- Queries ------------------------------------------------------------------------------- */

/* A timestamp in the middle of a pass. A render pass may write each query once. */
WGPU_EXPORT void wgpuComputePassEncoderSkuaWriteTimestamp(WGPUComputePassEncoder pass,
                                                          WGPUQuerySet querySet,
                                                          uint32_t queryIndex);
WGPU_EXPORT void wgpuRenderPassEncoderSkuaWriteTimestamp(WGPURenderPassEncoder pass,
                                                         WGPUQuerySet querySet,
                                                         uint32_t queryIndex);

#define WGPUFeatureName_SkuaPipelineStatistics ((WGPUFeatureName)0x534B0004)
#define WGPUQueryType_SkuaPipelineStatistics ((WGPUQueryType)0x534B0001)

/* A query resolves to one uint64_t for each of its set's statistics, in this order. */
typedef WGPUFlags WGPUSkuaStatistic;
static const WGPUSkuaStatistic WGPUSkuaStatistic_None = 0x0;
static const WGPUSkuaStatistic WGPUSkuaStatistic_VertexShaderInvocations = 0x1;
static const WGPUSkuaStatistic WGPUSkuaStatistic_ClipperInvocations = 0x2;
static const WGPUSkuaStatistic WGPUSkuaStatistic_ClipperPrimitivesOut = 0x4;
static const WGPUSkuaStatistic WGPUSkuaStatistic_FragmentShaderInvocations = 0x8;
/* Checking the arguments of an indirect dispatch adds 64. */
static const WGPUSkuaStatistic WGPUSkuaStatistic_ComputeShaderInvocations = 0x10;

#define WGPUSType_SkuaQuerySetStatistics ((WGPUSType)0x534B0006)

/* A WGPUQuerySetDescriptor of that type must have this chained to it. */
typedef struct WGPUSkuaQuerySetStatistics {
  WGPUChainedStruct chain;
  WGPUSkuaStatistic statistics;
} WGPUSkuaQuerySetStatistics;

#define WGPU_SKUA_QUERY_SET_STATISTICS_INIT \
  { {NULL, WGPUSType_SkuaQuerySetStatistics}, 0 }

/* A pass has at most one such query open, and must end it. */
WGPU_EXPORT void wgpuComputePassEncoderSkuaBeginStatisticsQuery(WGPUComputePassEncoder pass,
                                                                WGPUQuerySet querySet,
                                                                uint32_t queryIndex);
WGPU_EXPORT void wgpuComputePassEncoderSkuaEndStatisticsQuery(WGPUComputePassEncoder pass);
WGPU_EXPORT void wgpuRenderPassEncoderSkuaBeginStatisticsQuery(WGPURenderPassEncoder pass,
                                                               WGPUQuerySet querySet,
                                                               uint32_t queryIndex);
WGPU_EXPORT void wgpuRenderPassEncoderSkuaEndStatisticsQuery(WGPURenderPassEncoder pass);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* SKUA_SKUA_H_ */
