/* CUDA and WGSL take turns on one buffer, with no copy and no wait on the CPU between the turns.
 * It uses CUDA's driver API, so any C compiler builds it: cc cuda.c -lskua -lcuda */

#include <cuda.h>
#include <skua/skua.h>
#include <string.h>

#include "setup.h"

enum { kCount = 1 << 20, kBytes = 4 * kCount, kTurns = 1000 };

/* CUDA writes the first half of the buffer, and this adds that to the second half. */
static const char* const kShader =
    "@group(0) @binding(0) var<storage, read_write> words: array<u32>;\n"
    "@compute @workgroup_size(256) fn add(@builtin(global_invocation_id) id: vec3u) {\n"
    "  words[arrayLength(&words) / 2 + id.x] += words[id.x];\n"
    "}\n";

static void check(CUresult result) {
  const char* what = "an unknown error of CUDA's";
  cuGetErrorString(result, &what);
  require(result == CUDA_SUCCESS, what);
}

/* Makes the GPU that the adapter stands for the current one in CUDA. */
static CUdevice chooseCudaDevice(WGPUAdapter adapter) {
  WGPUSkuaSharingInfo sharing = WGPU_SKUA_SHARING_INFO_INIT;
  WGPUAdapterInfo info = {.nextInChain = &sharing.chain};
  wgpuAdapterGetInfo(adapter, &info);
  wgpuAdapterInfoFreeMembers(info);

  check(cuInit(0));
  for (int i = 0;; ++i) {
    CUdevice gpu = 0;
    require(cuDeviceGet(&gpu, i) == CUDA_SUCCESS, "CUDA does not have the adapter's GPU");
    CUuuid uuid;
    check(cuDeviceGetUuid(&uuid, gpu));
    if (memcmp(uuid.bytes, sharing.deviceUUID.bytes, sizeof uuid.bytes) == 0) {
      CUcontext context = NULL;
      check(cuDevicePrimaryCtxRetain(&context, gpu));
      check(cuCtxSetCurrent(context));
      return gpu;
    }
  }
}

static WGPUDevice requestSharingDevice(WGPUInstance instance, WGPUAdapter adapter) {
  const WGPUFeatureName features[] = {WGPUFeatureName_SkuaSharedMemoryOpaqueFD,
                                      WGPUFeatureName_SkuaSharedFenceOpaqueFD};
  WGPUDeviceDescriptor descriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
  descriptor.requiredFeatureCount = 2;
  descriptor.requiredFeatures = features;
  return requestDeviceWith(instance, adapter, descriptor);
}

/* Each of these is one thing under its two names. An import gives CUDA the file descriptor. */

typedef struct {
  WGPUBuffer buffer;
  CUexternalMemory memory;
  CUdeviceptr words;
} SharedBuffer;

typedef struct {
  WGPUSkuaSharedFence fence;
  CUexternalSemaphore semaphore;
} SharedFence;

static SharedBuffer createSharedBuffer(WGPUDevice device) {
  WGPUSkuaExportableMemory exportable = WGPU_SKUA_EXPORTABLE_MEMORY_INIT;
  const WGPUBufferDescriptor descriptor = {&exportable.chain, text("words"),
                                           WGPUBufferUsage_Storage, kBytes, WGPU_FALSE};
  SharedBuffer shared = {.buffer = wgpuDeviceCreateBuffer(device, &descriptor)};
  WGPUSkuaMemoryHandle handle = WGPU_SKUA_MEMORY_HANDLE_INIT;
  wgpuBufferSkuaExportMemory(shared.buffer, &handle);

  const CUDA_EXTERNAL_MEMORY_HANDLE_DESC imported = {
      .type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD,
      .handle.fd = handle.fd,
      .size = handle.size,
      .flags = handle.dedicated ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0};
  check(cuImportExternalMemory(&shared.memory, &imported));
  const CUDA_EXTERNAL_MEMORY_BUFFER_DESC range = {.size = kBytes};
  check(cuExternalMemoryGetMappedBuffer(&shared.words, shared.memory, &range));
  return shared;
}

static SharedFence createSharedFence(WGPUDevice device, const char* label) {
  const WGPUSkuaSharedFenceDescriptor descriptor = {NULL, text(label),
                                                    WGPUSkuaSharedFenceType_TimelineFD};
  SharedFence shared = {.fence = wgpuDeviceSkuaCreateSharedFence(device, &descriptor)};
  CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC imported = {
      .type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD};
  wgpuSkuaSharedFenceExportFD(shared.fence, &imported.handle.fd);
  check(cuImportExternalSemaphore(&shared.semaphore, &imported));
  return shared;
}

static void releaseSharedFence(SharedFence shared) {
  check(cuDestroyExternalSemaphore(shared.semaphore));
  wgpuSkuaSharedFenceRelease(shared.fence);
}

static void signalInCuda(SharedFence shared, uint64_t value, CUstream stream) {
  const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS parameters = {.params.fence.value = value};
  check(cuSignalExternalSemaphoresAsync(&shared.semaphore, &parameters, 1, stream));
}

static void waitInCuda(SharedFence shared, uint64_t value, CUstream stream) {
  const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS parameters = {.params.fence.value = value};
  check(cuWaitExternalSemaphoresAsync(&shared.semaphore, &parameters, 1, stream));
}

/* The shader's dispatch, as a command buffer that can be submitted again and again. */
static WGPUCommandBuffer encodeAddition(WGPUDevice device, WGPUBuffer buffer) {
  WGPUComputePipelineDescriptor descriptor = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  descriptor.compute.module = createShader(device, kShader);
  WGPUComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device, &descriptor);
  WGPUBindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const WGPUBindGroupEntry entry = {.binding = 0, .buffer = buffer, .size = kBytes};
  WGPUBindGroup group = wgpuDeviceCreateBindGroup(
      device, &(WGPUBindGroupDescriptor){.layout = layout, .entryCount = 1, .entries = &entry});

  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  WGPUComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, NULL);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, NULL);
  wgpuComputePassEncoderDispatchWorkgroups(pass, kCount / 2 / 256, 1, 1);
  wgpuComputePassEncoderEnd(pass);
  WGPUSkuaCommandBufferReuse reuse = {{NULL, WGPUSType_SkuaCommandBufferReuse}, WGPU_TRUE};
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(
      encoder, &(WGPUCommandBufferDescriptor){.nextInChain = &reuse.chain});

  wgpuComputePassEncoderRelease(pass);
  wgpuCommandEncoderRelease(encoder);
  wgpuBindGroupRelease(group);
  wgpuBindGroupLayoutRelease(layout);
  wgpuComputePipelineRelease(pipeline);
  wgpuShaderModuleRelease(descriptor.compute.module);
  return commands;
}

static void onReached(WGPUSkuaFenceReachedStatus status, WGPUStringView message, void* unused1,
                      void* unused2) {
  if (status != WGPUSkuaFenceReachedStatus_Success) fail(message);
}

int main(void) {
  WGPUInstance instance = createInstance(WGPUInstanceFeatureName_TimedWaitAny);
  WGPUAdapter adapter = requestAdapter(instance, NULL);
  const CUdevice gpu = chooseCudaDevice(adapter);
  WGPUDevice device = requestSharingDevice(instance, adapter);
  WGPUQueue queue = wgpuDeviceGetQueue(device);
  CUstream stream = NULL;
  check(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  uint32_t* sums = NULL;
  check(cuMemAllocHost((void**)&sums, kBytes / 2));

  const SharedBuffer shared = createSharedBuffer(device);
  const SharedFence fromCuda = createSharedFence(device, "from CUDA");
  const SharedFence toCuda = createSharedFence(device, "to CUDA");
  WGPUCommandBuffer addition = encodeAddition(device, shared.buffer);

  for (uint32_t turn = 1; turn <= kTurns; ++turn) {
    check(cuMemsetD32Async(shared.words, turn, kCount / 2, stream));
    signalInCuda(fromCuda, turn, stream);

    wgpuBufferSkuaBeginAccess(
        shared.buffer, &(WGPUSkuaBeginAccessDescriptor){.fence = fromCuda.fence, .value = turn});
    wgpuQueueSubmit(queue, 1, &addition);
    wgpuBufferSkuaEndAccess(shared.buffer,
                            &(WGPUSkuaEndAccessDescriptor){.fence = toCuda.fence, .value = turn});

    waitInCuda(toCuda, turn, stream);
  }

  /* A fence makes a future of CUDA's work too. */
  check(cuMemcpyDtoHAsync(sums, shared.words + kBytes / 2, kBytes / 2, stream));
  signalInCuda(fromCuda, kTurns + 1, stream);
  const WGPUSkuaFenceReachedCallbackInfo reached = {NULL, WGPUCallbackMode_WaitAnyOnly, onReached,
                                                    NULL, NULL};
  await(instance, wgpuSkuaSharedFenceOnReached(fromCuda.fence, kTurns + 1, reached));
  for (int i = 0; i < kCount / 2; ++i) {
    require(sums[i] == kTurns * (kTurns + 1) / 2, "a sum is wrong");
  }
  printf("After %d turns each, all %d sums are %u\n", kTurns, kCount / 2, sums[0]);

  check(cuStreamSynchronize(stream));
  wgpuCommandBufferRelease(addition);
  releaseSharedFence(toCuda);
  releaseSharedFence(fromCuda);
  check(cuMemFree(shared.words));
  check(cuDestroyExternalMemory(shared.memory));
  wgpuBufferRelease(shared.buffer);
  check(cuMemFreeHost(sums));
  check(cuStreamDestroy(stream));
  check(cuDevicePrimaryCtxRelease(gpu));
  wgpuQueueRelease(queue);
  wgpuDeviceRelease(device);
  wgpuAdapterRelease(adapter);
  wgpuInstanceRelease(instance);
  return 0;
}
