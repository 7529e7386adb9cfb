/* The standard webgpu.h, and those of Dawn's additions that Skua's libwebgpu_dawn has.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0
 */

#ifndef SKUA_DAWN_WEBGPU_H_
#define SKUA_DAWN_WEBGPU_H_

#include <dawn/webgpu_standard.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Features ------------------------------------------------------------------------------ */

#define WGPUFeatureName_ChromiumExperimentalTimestampQueryInsidePasses ((WGPUFeatureName)0x00050003)
/* Every device is safe from any thread, with or without this. */
#define WGPUFeatureName_ImplicitDeviceSynchronization ((WGPUFeatureName)0x00050004)
#define WGPUFeatureName_Unorm16TextureFormats ((WGPUFeatureName)0x0005000C)
#define WGPUFeatureName_MultiDrawIndirect ((WGPUFeatureName)0x00050031)
#define WGPUFeatureName_AtomicVec2uMinMax ((WGPUFeatureName)0x0005003B)

#define WGPUWGSLLanguageFeatureName_BufferView ((WGPUWGSLLanguageFeatureName)0x0000000C)
#define WGPUWGSLLanguageFeatureName_SwizzleAssignment ((WGPUWGSLLanguageFeatureName)0x0000000D)
#define WGPUWGSLLanguageFeatureName_FragmentDepth ((WGPUWGSLLanguageFeatureName)0x0000000E)

/* ---- Toggles ------------------------------------------------------------------------------- */

#define WGPUSType_DawnTogglesDescriptor ((WGPUSType)0x0005000A)

/* For the descriptor of an instance or a device, or the options of an adapter. On a device,
 * disable_robustness and disable_workgroup_init take effect. All others are ignored. */
typedef struct WGPUDawnTogglesDescriptor {
  WGPUChainedStruct chain;
  size_t enabledToggleCount;
  const char* const* enabledToggles;
  size_t disabledToggleCount;
  const char* const* disabledToggles;
} WGPUDawnTogglesDescriptor;

#define WGPU_DAWN_TOGGLES_DESCRIPTOR_INIT \
  { {NULL, WGPUSType_DawnTogglesDescriptor}, 0, NULL, 0, NULL }

/* ---- Subgroup matrices --------------------------------------------------------------------- */

#define WGPUFeatureName_ChromiumExperimentalSubgroupMatrix ((WGPUFeatureName)0x00050034)
#define WGPUSType_AdapterPropertiesSubgroupMatrixConfigs ((WGPUSType)0x0005003B)

typedef enum WGPUSubgroupMatrixComponentType {
  WGPUSubgroupMatrixComponentType_F32 = 1,
  WGPUSubgroupMatrixComponentType_F16 = 2,
  WGPUSubgroupMatrixComponentType_U32 = 3,
  WGPUSubgroupMatrixComponentType_I32 = 4,
  WGPUSubgroupMatrixComponentType_U8 = 5,
  WGPUSubgroupMatrixComponentType_I8 = 6,
  WGPUSubgroupMatrixComponentType_Force32 = 0x7FFFFFFF
} WGPUSubgroupMatrixComponentType;

typedef struct WGPUSubgroupMatrixConfig {
  WGPUSubgroupMatrixComponentType componentType;
  WGPUSubgroupMatrixComponentType resultComponentType;
  uint32_t M;
  uint32_t N;
  uint32_t K;
} WGPUSubgroupMatrixConfig;

#define WGPU_SUBGROUP_MATRIX_CONFIG_INIT \
  { (WGPUSubgroupMatrixComponentType)0, (WGPUSubgroupMatrixComponentType)0, 0, 0, 0 }

/* For the info of an adapter or a device. The list is empty if the adapter lacks the feature. */
typedef struct WGPUAdapterPropertiesSubgroupMatrixConfigs {
  WGPUChainedStruct chain;
  size_t configCount;
  const WGPUSubgroupMatrixConfig* configs;
} WGPUAdapterPropertiesSubgroupMatrixConfigs;

#define WGPU_ADAPTER_PROPERTIES_SUBGROUP_MATRIX_CONFIGS_INIT \
  { {NULL, WGPUSType_AdapterPropertiesSubgroupMatrixConfigs}, 0, NULL }

/* Dawn needs this call. Here it does nothing, since the library keeps one copy of each list. */
WGPU_EXPORT void wgpuAdapterPropertiesSubgroupMatrixConfigsFreeMembers(
    WGPUAdapterPropertiesSubgroupMatrixConfigs configs);

/* ---- Logging ------------------------------------------------------------------------------- */

typedef enum WGPULoggingType {
  WGPULoggingType_Verbose = 1,
  WGPULoggingType_Info = 2,
  WGPULoggingType_Warning = 3,
  WGPULoggingType_Error = 4,
  WGPULoggingType_Force32 = 0x7FFFFFFF
} WGPULoggingType;

typedef void (*WGPULoggingCallback)(WGPULoggingType type, WGPUStringView message, void* userdata1,
                                    void* userdata2);

typedef struct WGPULoggingCallbackInfo {
  WGPUChainedStruct* nextInChain;
  WGPULoggingCallback callback;
  void* userdata1;
  void* userdata2;
} WGPULoggingCallbackInfo;

#define WGPU_LOGGING_CALLBACK_INFO_INIT \
  { NULL, NULL, NULL, NULL }

/* The log is the process's. It goes to the latest callback, until that one's device is released. */
WGPU_EXPORT void wgpuDeviceSetLoggingCallback(WGPUDevice device,
                                              WGPULoggingCallbackInfo callbackInfo);

/* ---- Functions ----------------------------------------------------------------------------- */

/* These two return a new reference. */
WGPU_EXPORT WGPUInstance wgpuAdapterGetInstance(WGPUAdapter adapter);
WGPU_EXPORT WGPUAdapter wgpuDeviceGetAdapter(WGPUDevice device);

/* The same as wgpuInstanceProcessEvents on the device's instance. */
WGPU_EXPORT void wgpuDeviceTick(WGPUDevice device);

WGPU_EXPORT void wgpuComputePassEncoderWriteTimestamp(WGPUComputePassEncoder pass,
                                                      WGPUQuerySet querySet, uint32_t queryIndex);
WGPU_EXPORT void wgpuRenderPassEncoderWriteTimestamp(WGPURenderPassEncoder pass,
                                                     WGPUQuerySet querySet, uint32_t queryIndex);

WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndirect(WGPURenderPassEncoder pass,
                                                        WGPUBuffer indirectBuffer,
                                                        uint64_t indirectOffset,
                                                        uint32_t maxDrawCount,
                                                        WGPU_NULLABLE WGPUBuffer drawCountBuffer,
                                                        uint64_t drawCountBufferOffset);
WGPU_EXPORT void wgpuRenderPassEncoderMultiDrawIndexedIndirect(
    WGPURenderPassEncoder pass, WGPUBuffer indirectBuffer, uint64_t indirectOffset,
    uint32_t maxDrawCount, WGPU_NULLABLE WGPUBuffer drawCountBuffer,
    uint64_t drawCountBufferOffset);

#ifdef __cplusplus
} /* extern "C" */
#endif

#endif /* SKUA_DAWN_WEBGPU_H_ */
