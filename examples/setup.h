/* What every example starts with: a device, and a way to wait. Standard webgpu.h only.
 * An example has no better answer to an error than to print it and stop. */

#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <webgpu/webgpu.h>

static inline WGPUStringView text(const char* string) {
  const WGPUStringView view = {string, WGPU_STRLEN};
  return view;
}

static inline void require(int ok, const char* what) {
  if (ok) return;
  fprintf(stderr, "error: %s\n", what);
  exit(1);
}

static inline void fail(WGPUStringView message) {
  fprintf(stderr, "error: %.*s\n", (int)message.length, message.data);
  exit(1);
}

/* Sleeps until the future is complete and its callback has run. */
static inline void await(WGPUInstance instance, WGPUFuture future) {
  WGPUFutureWaitInfo info = {future, WGPU_FALSE};
  require(wgpuInstanceWaitAny(instance, 1, &info, UINT64_MAX) == WGPUWaitStatus_Success,
          "the wait failed");
}

/* `waiting` is WGPUInstanceFeatureName_TimedWaitAny, or a feature that implies it. */
static inline WGPUInstance createInstance(WGPUInstanceFeatureName waiting) {
  WGPUInstanceDescriptor descriptor = WGPU_INSTANCE_DESCRIPTOR_INIT;
  descriptor.requiredFeatureCount = 1;
  descriptor.requiredFeatures = &waiting;
  WGPUInstance instance = wgpuCreateInstance(&descriptor);
  require(instance != NULL, "no instance");
  return instance;
}

static inline void onAdapter(WGPURequestAdapterStatus status, WGPUAdapter adapter,
                             WGPUStringView message, void* result, void* unused) {
  if (status != WGPURequestAdapterStatus_Success) fail(message);
  *(WGPUAdapter*)result = adapter;
}

static inline void onDevice(WGPURequestDeviceStatus status, WGPUDevice device,
                            WGPUStringView message, void* result, void* unused) {
  if (status != WGPURequestDeviceStatus_Success) fail(message);
  *(WGPUDevice*)result = device;
}

static inline void onError(const WGPUDevice* device, WGPUErrorType type, WGPUStringView message,
                           void* unused1, void* unused2) {
  fail(message);
}

static inline WGPUAdapter requestAdapter(WGPUInstance instance,
                                         const WGPURequestAdapterOptions* options) {
  WGPUAdapter adapter = NULL;
  const WGPURequestAdapterCallbackInfo gotAdapter = {NULL, WGPUCallbackMode_WaitAnyOnly, onAdapter,
                                                     &adapter, NULL};
  await(instance, wgpuInstanceRequestAdapter(instance, options, gotAdapter));
  return adapter;
}

static inline WGPUDevice requestDeviceWith(WGPUInstance instance, WGPUAdapter adapter,
                                           WGPUDeviceDescriptor descriptor) {
  descriptor.uncapturedErrorCallbackInfo.callback = onError;
  WGPUDevice device = NULL;
  const WGPURequestDeviceCallbackInfo gotDevice = {NULL, WGPUCallbackMode_WaitAnyOnly, onDevice,
                                                   &device, NULL};
  await(instance, wgpuAdapterRequestDevice(adapter, &descriptor, gotDevice));
  return device;
}

static inline WGPUDevice requestDevice(WGPUInstance instance, WGPUAdapter adapter) {
  const WGPUDeviceDescriptor descriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
  return requestDeviceWith(instance, adapter, descriptor);
}

static inline WGPUDevice createDevice(WGPUInstance instance) {
  WGPUAdapter adapter = requestAdapter(instance, NULL);
  WGPUDevice device = requestDevice(instance, adapter);
  wgpuAdapterRelease(adapter);
  return device;
}

static inline WGPUBuffer createBuffer(WGPUDevice device, const char* label, uint64_t size,
                                      WGPUBufferUsage usage) {
  WGPUBufferDescriptor descriptor = WGPU_BUFFER_DESCRIPTOR_INIT;
  descriptor.label = text(label);
  descriptor.size = size;
  descriptor.usage = usage;
  return wgpuDeviceCreateBuffer(device, &descriptor);
}

static inline WGPUShaderModule createShader(WGPUDevice device, const char* wgsl) {
  WGPUShaderSourceWGSL source = WGPU_SHADER_SOURCE_WGSL_INIT;
  source.code = text(wgsl);
  WGPUShaderModuleDescriptor descriptor = WGPU_SHADER_MODULE_DESCRIPTOR_INIT;
  descriptor.nextInChain = &source.chain;
  return wgpuDeviceCreateShaderModule(device, &descriptor);
}

/* Finishes, submits and releases the encoder. */
static inline void submit(WGPUQueue queue, WGPUCommandEncoder encoder) {
  WGPUCommandBuffer commands = wgpuCommandEncoderFinish(encoder, NULL);
  wgpuQueueSubmit(queue, 1, &commands);
  wgpuCommandBufferRelease(commands);
  wgpuCommandEncoderRelease(encoder);
}

static inline void onMapped(WGPUMapAsyncStatus status, WGPUStringView message, void* unused1,
                            void* unused2) {
  if (status != WGPUMapAsyncStatus_Success) fail(message);
}

/* Waits for the work that writes a MapRead buffer, and returns its contents. */
static inline const void* mapForReading(WGPUInstance instance, WGPUBuffer buffer) {
  const WGPUBufferMapCallbackInfo mapped = {NULL, WGPUCallbackMode_WaitAnyOnly, onMapped, NULL,
                                            NULL};
  await(instance, wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE, mapped));
  return wgpuBufferGetConstMappedRange(buffer, 0, WGPU_WHOLE_MAP_SIZE);
}

static inline void onWorkDone(WGPUQueueWorkDoneStatus status, WGPUStringView message, void* unused1,
                              void* unused2) {
  if (status != WGPUQueueWorkDoneStatus_Success) fail(message);
}

/* A future for everything submitted so far. */
static inline WGPUFuture workDone(WGPUQueue queue) {
  const WGPUQueueWorkDoneCallbackInfo done = {NULL, WGPUCallbackMode_WaitAnyOnly, onWorkDone, NULL,
                                              NULL};
  return wgpuQueueOnSubmittedWorkDone(queue, done);
}
