/* The additions that wgpu-native 29 makes to webgpu.h, as Skua's libwgpu_native has them. Every
 * name is here, so that programs compile; docs/switching.md says which features an adapter can
 * have.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef WGPU_H_
#define WGPU_H_

#include "webgpu.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Values that extend the standard enums --------------------------------------------------- */

typedef enum WGPUNativeSType {
  WGPUSType_DeviceExtras = 0x30001,
  WGPUSType_NativeLimits = 0x30002,
  WGPUSType_ShaderSourceGLSL = 0x30003,
  WGPUSType_InstanceExtras = 0x30004,
  WGPUSType_BindGroupEntryExtras = 0x30005,
  WGPUSType_BindGroupLayoutEntryExtras = 0x30006,
  WGPUSType_QuerySetDescriptorExtras = 0x30007,
  WGPUSType_SurfaceConfigurationExtras = 0x30008,
  WGPUSType_SurfaceSourceSwapChainPanel = 0x30009,
  WGPUSType_PrimitiveStateExtras = 0x3000a,
  WGPUSType_SamplerDescriptorExtras = 0x3000b,
  WGPUNativeSType_Force32 = 0x7FFFFFFF
} WGPUNativeSType;

typedef enum WGPUNativeFeature {
  WGPUNativeFeature_Immediates = 0x30001,
  WGPUNativeFeature_TextureAdapterSpecificFormatFeatures = 0x30002,
  WGPUNativeFeature_MultiDrawIndirectCount = 0x30004,
  WGPUNativeFeature_VertexWritableStorage = 0x30005,
  WGPUNativeFeature_TextureBindingArray = 0x30006,
  WGPUNativeFeature_SampledTextureAndStorageBufferArrayNonUniformIndexing = 0x30007,
  WGPUNativeFeature_PipelineStatisticsQuery = 0x30008,
  WGPUNativeFeature_StorageResourceBindingArray = 0x30009,
  WGPUNativeFeature_PartiallyBoundBindingArray = 0x3000a,
  WGPUNativeFeature_TextureFormat16bitNorm = 0x3000b,
  WGPUNativeFeature_TextureCompressionAstcHdr = 0x3000c,
  WGPUNativeFeature_MappablePrimaryBuffers = 0x3000e,
  WGPUNativeFeature_BufferBindingArray = 0x3000f,
  WGPUNativeFeature_StorageTextureArrayNonUniformIndexing = 0x30010,
  WGPUNativeFeature_AddressModeClampToZero = 0x30011,
  WGPUNativeFeature_AddressModeClampToBorder = 0x30012,
  WGPUNativeFeature_PolygonModeLine = 0x30013,
  WGPUNativeFeature_PolygonModePoint = 0x30014,
  WGPUNativeFeature_ConservativeRasterization = 0x30015,
  WGPUNativeFeature_ClearTexture = 0x30016,
  WGPUNativeFeature_Multiview = 0x30018,
  WGPUNativeFeature_VertexAttribute64bit = 0x30019,
  WGPUNativeFeature_TextureFormatNv12 = 0x3001a,
  WGPUNativeFeature_RayQuery = 0x3001c,
  WGPUNativeFeature_ShaderF64 = 0x3001d,
  WGPUNativeFeature_ShaderI16 = 0x3001e,
  WGPUNativeFeature_ShaderEarlyDepthTest = 0x30020,
  WGPUNativeFeature_Subgroup = 0x30021,
  WGPUNativeFeature_SubgroupVertex = 0x30022,
  WGPUNativeFeature_SubgroupBarrier = 0x30023,
  WGPUNativeFeature_TimestampQueryInsideEncoders = 0x30024,
  WGPUNativeFeature_TimestampQueryInsidePasses = 0x30025,
  WGPUNativeFeature_ShaderInt64 = 0x30026,
  WGPUNativeFeature_ShaderFloat32Atomic = 0x30027,
  WGPUNativeFeature_TextureAtomic = 0x30028,
  WGPUNativeFeature_TextureFormatP010 = 0x30029,
  WGPUNativeFeature_PipelineCache = 0x3002b,
  WGPUNativeFeature_ShaderInt64AtomicMinMax = 0x3002c,
  WGPUNativeFeature_ShaderInt64AtomicAllOps = 0x3002d,
  WGPUNativeFeature_TextureInt64Atomic = 0x30030,
  WGPUNativeFeature_ShaderBarycentrics = 0x30037,
  WGPUNativeFeature_SelectiveMultiview = 0x30038,
  WGPUNativeFeature_MultisampleArray = 0x3003a,
  WGPUNativeFeature_CooperativeMatrix = 0x3003b,
  WGPUNativeFeature_ShaderPerVertex = 0x3003c,
  WGPUNativeFeature_ShaderDrawIndex = 0x3003d,
  WGPUNativeFeature_AccelerationStructureBindingArray = 0x3003e,
  WGPUNativeFeature_MemoryDecorationCoherent = 0x3003f,
  WGPUNativeFeature_MemoryDecorationVolatile = 0x30040,
  WGPUNativeFeature_Force32 = 0x7FFFFFFF
} WGPUNativeFeature;

typedef enum WGPUNativeAddressMode {
  WGPUNativeAddressMode_ClampToBorder = 4,
  WGPUNativeAddressMode_Force32 = 0x7FFFFFFF
} WGPUNativeAddressMode;

typedef enum WGPUNativeQueryType {
  WGPUNativeQueryType_PipelineStatistics = 0x30000,
  WGPUNativeQueryType_Force32 = 0x7FFFFFFF
} WGPUNativeQueryType;

typedef enum WGPUNativeSurfaceGetCurrentTextureStatus {
  WGPUSurfaceGetCurrentTextureStatus_Occluded = 0x30001,
  WGPUNativeSurfaceGetCurrentTextureStatus_Force32 = 0x7FFFFFFF
} WGPUNativeSurfaceGetCurrentTextureStatus;

typedef enum WGPUNativeTextureFormat {
  WGPUNativeTextureFormat_NV12 = 0x30007,
  WGPUNativeTextureFormat_P010 = 0x30008,
  WGPUNativeTextureFormat_Force32 = 0x7FFFFFFF
} WGPUNativeTextureFormat;

/* ---- The library ----------------------------------------------------------------------------- */

/* One byte for each of four numbers: 29.0.1.1. */
WGPU_EXPORT uint32_t wgpuGetVersion(void);

typedef enum WGPULogLevel {
  WGPULogLevel_Off = 0,
  WGPULogLevel_Error = 1,
  WGPULogLevel_Warn = 2,
  WGPULogLevel_Info = 3,
  WGPULogLevel_Debug = 4,
  WGPULogLevel_Trace = 5,
  WGPULogLevel_Force32 = 0x7FFFFFFF
} WGPULogLevel;

typedef void (*WGPULogCallback)(WGPULogLevel level, WGPUStringView message, void* userdata);
WGPU_EXPORT void wgpuSetLogCallback(WGPULogCallback callback, void* userdata);
WGPU_EXPORT void wgpuSetLogLevel(WGPULogLevel level);

/* The first two are both how many references to objects of one type the process holds. */
typedef struct WGPURegistryReport {
  size_t numAllocated;
  size_t numKeptFromUser;
  size_t numReleasedFromUser;
  size_t elementSize;
} WGPURegistryReport;

typedef struct WGPUHubReport {
  WGPURegistryReport adapters;
  WGPURegistryReport devices;
  WGPURegistryReport queues;
  WGPURegistryReport pipelineLayouts;
  WGPURegistryReport shaderModules;
  WGPURegistryReport bindGroupLayouts;
  WGPURegistryReport bindGroups;
  WGPURegistryReport commandBuffers;
  WGPURegistryReport renderBundles;
  WGPURegistryReport renderPipelines;
  WGPURegistryReport computePipelines;
  WGPURegistryReport pipelineCaches;
  WGPURegistryReport querySets;
  WGPURegistryReport buffers;
  WGPURegistryReport textures;
  WGPURegistryReport textureViews;
  WGPURegistryReport samplers;
} WGPUHubReport;

typedef struct WGPUGlobalReport {
  WGPURegistryReport surfaces;
  WGPUHubReport hub;
} WGPUGlobalReport;

WGPU_EXPORT void wgpuGenerateReport(WGPUInstance instance, WGPUGlobalReport* report);

/* ---- Instances ------------------------------------------------------------------------------- */

typedef WGPUFlags WGPUInstanceBackend;
static const WGPUInstanceBackend WGPUInstanceBackend_All = 0x0;
static const WGPUInstanceBackend WGPUInstanceBackend_Vulkan = 0x1;
static const WGPUInstanceBackend WGPUInstanceBackend_GL = 0x2;
static const WGPUInstanceBackend WGPUInstanceBackend_Metal = 0x4;
static const WGPUInstanceBackend WGPUInstanceBackend_DX12 = 0x8;
static const WGPUInstanceBackend WGPUInstanceBackend_BrowserWebGPU = 0x20;
static const WGPUInstanceBackend WGPUInstanceBackend_Primary = 0x2D;
static const WGPUInstanceBackend WGPUInstanceBackend_Secondary = 0x2;
static const WGPUInstanceBackend WGPUInstanceBackend_Force32 = 0x7FFFFFFF;

typedef WGPUFlags WGPUInstanceFlag;
static const WGPUInstanceFlag WGPUInstanceFlag_Empty = 0x0;
static const WGPUInstanceFlag WGPUInstanceFlag_Debug = 0x1;
static const WGPUInstanceFlag WGPUInstanceFlag_Validation = 0x2;
static const WGPUInstanceFlag WGPUInstanceFlag_DiscardHalLabels = 0x4;
static const WGPUInstanceFlag WGPUInstanceFlag_AllowUnderlyingNoncompliantAdapter = 0x8;
static const WGPUInstanceFlag WGPUInstanceFlag_GPUBasedValidation = 0x10;
static const WGPUInstanceFlag WGPUInstanceFlag_ValidationIndirectCall = 0x20;
static const WGPUInstanceFlag WGPUInstanceFlag_AutomaticTimestampNormalization = 0x40;
static const WGPUInstanceFlag WGPUInstanceFlag_Default = 0x1000000;
static const WGPUInstanceFlag WGPUInstanceFlag_Debugging = 0x2000000;
static const WGPUInstanceFlag WGPUInstanceFlag_AdvancedDebugging = 0x4000000;
static const WGPUInstanceFlag WGPUInstanceFlag_WithEnv = 0x8000000;
static const WGPUInstanceFlag WGPUInstanceFlag_Force32 = 0x7FFFFFFF;

typedef enum WGPUDx12Compiler {
  WGPUDx12Compiler_Undefined = 0,
  WGPUDx12Compiler_Fxc = 1,
  WGPUDx12Compiler_Dxc = 2,
  WGPUDx12Compiler_Force32 = 0x7FFFFFFF
} WGPUDx12Compiler;

typedef enum WGPUDx12SwapchainKind {
  WGPUDx12SwapchainKind_Undefined = 0,
  WGPUDx12SwapchainKind_DxgiFromHwnd = 1,
  WGPUDx12SwapchainKind_DxgiFromVisual = 2,
  WGPUDx12SwapchainKind_Force32 = 0x7FFFFFFF
} WGPUDx12SwapchainKind;

typedef enum WGPUDxcMaxShaderModel {
  WGPUDxcMaxShaderModel_V6_0 = 0,
  WGPUDxcMaxShaderModel_V6_1 = 1,
  WGPUDxcMaxShaderModel_V6_2 = 2,
  WGPUDxcMaxShaderModel_V6_3 = 3,
  WGPUDxcMaxShaderModel_V6_4 = 4,
  WGPUDxcMaxShaderModel_V6_5 = 5,
  WGPUDxcMaxShaderModel_V6_6 = 6,
  WGPUDxcMaxShaderModel_V6_7 = 7,
  WGPUDxcMaxShaderModel_Force32 = 0x7FFFFFFF
} WGPUDxcMaxShaderModel;

typedef enum WGPUGles3MinorVersion {
  WGPUGles3MinorVersion_Automatic = 0,
  WGPUGles3MinorVersion_Version0 = 1,
  WGPUGles3MinorVersion_Version1 = 2,
  WGPUGles3MinorVersion_Version2 = 3,
  WGPUGles3MinorVersion_Force32 = 0x7FFFFFFF
} WGPUGles3MinorVersion;

typedef enum WGPUGLFenceBehaviour {
  WGPUGLFenceBehaviour_Normal = 0,
  WGPUGLFenceBehaviour_AutoFinish = 1,
  WGPUGLFenceBehaviour_Force32 = 0x7FFFFFFF
} WGPUGLFenceBehaviour;

typedef enum WGPUNativeDisplayHandleType {
  WGPUNativeDisplayHandleType_None = 0,
  WGPUNativeDisplayHandleType_Xlib = 1,
  WGPUNativeDisplayHandleType_Xcb = 2,
  WGPUNativeDisplayHandleType_Wayland = 3,
  WGPUNativeDisplayHandleType_Force32 = 0x7FFFFFFF
} WGPUNativeDisplayHandleType;

typedef struct WGPUXlibDisplayHandle {
  void* display;
  int screen;
} WGPUXlibDisplayHandle;

typedef struct WGPUXcbDisplayHandle {
  void* connection;
  int screen;
} WGPUXcbDisplayHandle;

typedef struct WGPUWaylandDisplayHandle {
  void* display;
} WGPUWaylandDisplayHandle;

typedef struct WGPUNativeDisplayHandle {
  WGPUNativeDisplayHandleType type;
  union {
    WGPUXlibDisplayHandle xlib;
    WGPUXcbDisplayHandle xcb;
    WGPUWaylandDisplayHandle wayland;
  } data;
} WGPUNativeDisplayHandle;

/* Accepted and ignored. The back end is Vulkan, and validation is always on. */
typedef struct WGPUInstanceExtras {
  WGPUChainedStruct chain;
  WGPUInstanceBackend backends;
  WGPUInstanceFlag flags;
  WGPUDx12Compiler dx12ShaderCompiler;
  WGPUGles3MinorVersion gles3MinorVersion;
  WGPUGLFenceBehaviour glFenceBehaviour;
  WGPUStringView dxcPath;
  WGPUDxcMaxShaderModel dxcMaxShaderModel;
  WGPUDx12SwapchainKind dx12PresentationSystem;
  const uint8_t* budgetForDeviceCreation;
  const uint8_t* budgetForDeviceLoss;
  WGPUNativeDisplayHandle displayHandle;
} WGPUInstanceExtras;

typedef struct WGPUInstanceEnumerateAdapterOptions {
  const WGPUChainedStruct* nextInChain;
  WGPUInstanceBackend backends;
} WGPUInstanceEnumerateAdapterOptions;

/* Returns how many adapters there are and, unless `adapters` is null, a reference to each. */
WGPU_EXPORT size_t wgpuInstanceEnumerateAdapters(WGPUInstance instance,
                                                 const WGPUInstanceEnumerateAdapterOptions* options,
                                                 WGPUAdapter* adapters);

/* ---- Devices and queues ---------------------------------------------------------------------- */

/* No trace is written. */
typedef struct WGPUDeviceExtras {
  WGPUChainedStruct chain;
  WGPUStringView tracePath;
} WGPUDeviceExtras;

typedef struct WGPUNativeLimits {
  WGPUChainedStruct chain;
  uint32_t maxNonSamplerBindings;
  uint32_t maxBindingArrayElementsPerShaderStage;
  uint32_t maxBindingArraySamplerElementsPerShaderStage;
  uint32_t maxMultiviewViewCount;
} WGPUNativeLimits;

#define WGPU_NATIVE_LIMITS_INIT                                                                  \
  WGPU_DETAIL_INIT(WGPUNativeLimits,                                                             \
                   WGPU_DETAIL_INIT(WGPUChainedStruct, NULL, (WGPUSType)WGPUSType_NativeLimits), \
                   WGPU_LIMIT_U32_UNDEFINED, WGPU_LIMIT_U32_UNDEFINED, WGPU_LIMIT_U32_UNDEFINED, \
                   WGPU_LIMIT_U32_UNDEFINED)

typedef uint64_t WGPUSubmissionIndex;
WGPU_EXPORT WGPUSubmissionIndex wgpuQueueSubmitForIndex(WGPUQueue queue, size_t commandCount,
                                                        const WGPUCommandBuffer* commands);

/* Delivers the callbacks that are ready, and returns whether the queue is empty. With `wait` it
 * first sleeps until the GPU has finished that submission, or with none all of them. */
WGPU_EXPORT WGPUBool wgpuDevicePoll(WGPUDevice device, WGPUBool wait,
                                    const WGPUSubmissionIndex* submissionIndex);

/* Always 1, since timestamps are resolved to nanoseconds. */
WGPU_EXPORT float wgpuQueueGetTimestampPeriod(WGPUQueue queue);

/* These do nothing, and return false or null. */
WGPU_EXPORT WGPUBool wgpuDeviceStartGraphicsDebuggerCapture(WGPUDevice device);
WGPU_EXPORT void wgpuDeviceStopGraphicsDebuggerCapture(WGPUDevice device);
WGPU_EXPORT void* wgpuDeviceGetNativeMetalDevice(WGPUDevice device);
WGPU_EXPORT void* wgpuQueueGetNativeMetalCommandQueue(WGPUQueue queue);
WGPU_EXPORT void* wgpuTextureGetNativeMetalTexture(WGPUTexture texture);

/* ---- Shaders --------------------------------------------------------------------------------- */

typedef struct WGPUShaderDefine {
  WGPUStringView name;
  WGPUStringView value;
} WGPUShaderDefine;

/* GLSL for Vulkan, for one stage. Its entry point is "main". */
typedef struct WGPUShaderSourceGLSL {
  WGPUChainedStruct chain;
  WGPUShaderStage stage;
  WGPUStringView code;
  uint32_t defineCount;
  const WGPUShaderDefine* defines;
} WGPUShaderSourceGLSL;

/* The size counts words. */
typedef struct WGPUShaderModuleDescriptorSpirV {
  WGPUStringView label;
  uint32_t sourceSize;
  const uint32_t* source;
} WGPUShaderModuleDescriptorSpirV;

WGPU_EXPORT WGPUShaderModule wgpuDeviceCreateShaderModuleSpirV(
    WGPUDevice device, const WGPUShaderModuleDescriptorSpirV* descriptor);

typedef WGPUFlags WGPUShaderRuntimeChecks;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_None = 0x0;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_BoundsChecks = 0x1;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_ForceLoopBounding = 0x2;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_RayQueryInitializationTracking = 0x4;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_TaskShaderDispatchTracking = 0x8;
static const WGPUShaderRuntimeChecks WGPUShaderRuntimeChecks_MeshShaderPrimitiveIndicesClamp = 0x10;

/* Bounds checks and loop bounding are left out together, when neither is asked for. */
WGPU_EXPORT WGPUShaderModule
wgpuDeviceCreateShaderModuleTrusted(WGPUDevice device, const WGPUShaderModuleDescriptor* descriptor,
                                    WGPUShaderRuntimeChecks runtimeChecks);

/* ---- Extensions of other descriptors --------------------------------------------------------- */

typedef enum WGPUPolygonMode {
  WGPUPolygonMode_Fill = 0,
  WGPUPolygonMode_Line = 1,
  WGPUPolygonMode_Point = 2,
  WGPUPolygonMode_Force32 = 0x7FFFFFFF
} WGPUPolygonMode;

typedef struct WGPUPrimitiveStateExtras {
  WGPUChainedStruct chain;
  WGPUPolygonMode polygonMode;
  WGPUBool conservative;
} WGPUPrimitiveStateExtras;

typedef enum WGPUSamplerBorderColor {
  WGPUSamplerBorderColor_Undefined = 0,
  WGPUSamplerBorderColor_TransparentBlack = 1,
  WGPUSamplerBorderColor_OpaqueBlack = 2,
  WGPUSamplerBorderColor_OpaqueWhite = 3,
  WGPUSamplerBorderColor_Zero = 4,
  WGPUSamplerBorderColor_Force32 = 0x7FFFFFFF
} WGPUSamplerBorderColor;

typedef struct WGPUSamplerDescriptorExtras {
  WGPUChainedStruct chain;
  WGPUSamplerBorderColor samplerBorderColor;
} WGPUSamplerDescriptorExtras;

typedef enum WGPUPipelineStatisticName {
  WGPUPipelineStatisticName_VertexShaderInvocations = 0,
  WGPUPipelineStatisticName_ClipperInvocations = 1,
  WGPUPipelineStatisticName_ClipperPrimitivesOut = 2,
  WGPUPipelineStatisticName_FragmentShaderInvocations = 3,
  WGPUPipelineStatisticName_ComputeShaderInvocations = 4,
  WGPUPipelineStatisticName_Force32 = 0x7FFFFFFF
} WGPUPipelineStatisticName;

/* Results come in the order of the enum, not of this list. */
typedef struct WGPUQuerySetDescriptorExtras {
  WGPUChainedStruct chain;
  const WGPUPipelineStatisticName* pipelineStatistics;
  size_t pipelineStatisticCount;
} WGPUQuerySetDescriptorExtras;

typedef struct WGPUSurfaceConfigurationExtras {
  WGPUChainedStruct chain;
  uint32_t desiredMaximumFrameLatency;
} WGPUSurfaceConfigurationExtras;

/* It is an error. */
typedef struct WGPUSurfaceSourceSwapChainPanel {
  WGPUChainedStruct chain;
  void* panelNative;
} WGPUSurfaceSourceSwapChainPanel;

/* `count` takes the place of bindingArraySize. */
typedef struct WGPUBindGroupLayoutEntryExtras {
  WGPUChainedStruct chain;
  uint32_t count;
} WGPUBindGroupLayoutEntryExtras;

/* Each buffer is bound with the entry's offset and size, where a size of 0 means the rest. */
typedef struct WGPUBindGroupEntryExtras {
  WGPUChainedStruct chain;
  const WGPUBuffer* buffers;
  size_t bufferCount;
  const WGPUSampler* samplers;
  size_t samplerCount;
  const WGPUTextureView* textureViews;
  size_t textureViewCount;
} WGPUBindGroupEntryExtras;

/* ---- Commands -------------------------------------------------------------------------------- */

typedef struct WGPUImageSubresourceRange {
  WGPUTextureAspect aspect;
  uint32_t baseMipLevel;
  uint32_t mipLevelCount;
  uint32_t baseArrayLayer;
  uint32_t arrayLayerCount;
} WGPUImageSubresourceRange;

WGPU_EXPORT void wgpuCommandEncoderClearTexture(WGPUCommandEncoder encoder, WGPUTexture texture,
                                                const WGPUImageSubresourceRange* range);

WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndirect(WGPURenderPassEncoder pass,
                                                        WGPUBuffer buffer, uint64_t offset,
                                                        uint32_t count);
WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndirectCount(WGPURenderPassEncoder pass,
                                                             WGPUBuffer buffer, uint64_t offset,
                                                             WGPUBuffer countBuffer,
                                                             uint64_t countOffset,
                                                             uint32_t maxCount);
WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndexedIndirect(WGPURenderPassEncoder pass,
                                                               WGPUBuffer buffer, uint64_t offset,
                                                               uint32_t count);
WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndexedIndirectCount(
    WGPURenderPassEncoder pass, WGPUBuffer buffer, uint64_t offset, WGPUBuffer countBuffer,
    uint64_t countOffset, uint32_t maxCount);

WGPU_EXPORT void wgpuComputePassEncoderWriteTimestamp(WGPUComputePassEncoder pass,
                                                      WGPUQuerySet querySet, uint32_t queryIndex);
WGPU_EXPORT void wgpuComputePassEncoderBeginPipelineStatisticsQuery(WGPUComputePassEncoder pass,
                                                                    WGPUQuerySet querySet,
                                                                    uint32_t queryIndex);
WGPU_EXPORT void wgpuComputePassEncoderEndPipelineStatisticsQuery(WGPUComputePassEncoder pass);

WGPU_EXPORT void wgpuRenderPassEncoderWriteTimestamp(WGPURenderPassEncoder pass,
                                                     WGPUQuerySet querySet, uint32_t queryIndex);
WGPU_EXPORT void wgpuRenderPassEncoderBeginPipelineStatisticsQuery(WGPURenderPassEncoder pass,
                                                                   WGPUQuerySet querySet,
                                                                   uint32_t queryIndex);
WGPU_EXPORT void wgpuRenderPassEncoderEndPipelineStatisticsQuery(WGPURenderPassEncoder pass);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* WGPU_H_ */
