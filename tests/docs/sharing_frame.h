/* What the frames of the page on sharing have in common. */

#pragma once

#include <skua/skua.h>

#include "setup.h"

static inline WGPUDevice createDeviceWith(WGPUInstance instance, WGPUFeatureName feature) {
  WGPUDeviceDescriptor descriptor = WGPU_DEVICE_DESCRIPTOR_INIT;
  descriptor.requiredFeatureCount = 1;
  descriptor.requiredFeatures = &feature;
  return requestDeviceWith(instance, requestAdapter(instance, NULL), descriptor);
}

/* The first 16 bytes of the buffer. */
static inline const char* readStart(WGPUInstance instance, WGPUDevice device, WGPUBuffer buffer) {
  WGPUBuffer copy = createBuffer(device, "", 16, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  WGPUCommandEncoder encoder = wgpuDeviceCreateCommandEncoder(device, NULL);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, copy, 0, 16);
  submit(wgpuDeviceGetQueue(device), encoder);
  return mapForReading(instance, copy);
}
