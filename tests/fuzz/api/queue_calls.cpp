// Calls of the queue, the device and the instance, and mapping.

#include <cstring>

#include "world.h"

namespace skua::fuzz {
namespace {

constexpr std::array<uint8_t, 16384> kData{};

// A size that is larger than the data goes with a null pointer.
const void* dataFor(Input& in, uint64_t size) {
  return size > kData.size() ? nullptr : in.pointer(kData.data());
}

void submit(World& w, Input& in) {
  const size_t first = in.below(w.commandBuffers.size());
  std::vector<WGPUCommandBuffer> list;
  for (size_t i = 0, count = in.below(5); i < count; ++i) {
    list.push_back(w.commandBuffers.argument(in, (first + i) % w.commandBuffers.size()));
  }
  WGPUQueue queue = w.queue(in);
  wgpuQueueSubmit(queue, list.size(), in.pointer(list.data()));
}

void writeBuffer(World& w, Input& in) {
  WGPUBuffer buffer = w.buffers.any(in);
  const uint64_t n[] = {in.u64(0), in.u64(in.oneOf({4, 16384})), in.u64(8)};
  const void* data = dataFor(in, n[1]);
  WGPUQueue queue = w.queue(in);
  // Many small writes go another way.
  for (uint32_t i = 0, count = in.oneOf({1, 1, 2, 40}); i < count; ++i) {
    wgpuQueueWriteBuffer(queue, buffer, n[0] + i * n[2], data, n[1]);
  }
}

void writeTexture(World& w, Input& in) {
  const TexelCopy copy(w, in, in.below(kTextureRoles));
  const uint64_t size = in.u64(kData.size());
  const void* data = dataFor(in, size);
  WGPUQueue queue = w.queue(in);
  wgpuQueueWriteTexture(queue, &copy.texture, data, size, in.pointer(&copy.layout), &copy.size);
}

// ---- Mapping ----

WGPUBuffer mappable(World& w, Input& in, bool reads) {
  return w.buffers.argument(in, reads ? kReadable : kWritable);
}

void waitFor(World& w, WGPUFuture future) {
  WGPUFutureWaitInfo info{future};
  if (future.id != 0 &&
      wgpuInstanceWaitAny(w.instance, 1, &info, UINT64_MAX) != WGPUWaitStatus_Success) {
    fail("a wait without a timeout has not succeeded");
  }
}

void map(World& w, Input& in) {
  const bool reads = in.flip();
  WGPUBuffer buffer = mappable(w, in, reads);
  const WGPUMapMode mode = in.flags(reads ? WGPUMapMode_Read : WGPUMapMode_Write);
  const uint64_t range[] = {in.u64(0), in.u64(WGPU_WHOLE_MAP_SIZE)};
  w.startFuture<WGPUBufferMapCallbackInfo>(in, [&](const auto& info) {
    return wgpuBufferMapAsync(buffer, mode, range[0], range[1], info);
  });
  if (in.flip()) waitFor(w, w.futures.back().future);
}

void useMappedRange(World& w, Input& in) {
  const bool reads = in.flip();
  WGPUBuffer buffer = mappable(w, in, reads);
  const uint64_t offset = in.u64(0);
  const uint64_t size = in.u64(64);
  std::array<uint8_t, kData.size()> copy;
  if (in.flip()) {
    reads ? wgpuBufferReadMappedRange(buffer, offset, size > copy.size() ? nullptr : &copy, size)
          : wgpuBufferWriteMappedRange(buffer, offset, dataFor(in, size), size);
    return;
  }
  const void* range = reads ? wgpuBufferGetConstMappedRange(buffer, offset, size)
                            : wgpuBufferGetMappedRange(buffer, offset, size);
  const uint64_t total = wgpuBufferGetSize(buffer);
  if (!range) return;
  if (offset > total || (size != WGPU_WHOLE_MAP_SIZE && size > total - offset)) {
    fail("a mapped range lies outside its buffer");
  }
  std::memcpy(copy.data(), range, std::min({size, total - offset, uint64_t{copy.size()}}));
}

void unmap(World& w, Input& in) {
  WGPUBuffer buffer = mappable(w, in, in.flip());
  wgpuBufferUnmap(buffer);
  if (buffer && !w.fault && wgpuBufferGetMapState(buffer) != WGPUBufferMapState_Unmapped) {
    fail("a buffer is not unmapped after wgpuBufferUnmap");
  }
}

// ---- Futures and errors ----

void onWorkDone(World& w, Input& in) {
  w.startFuture<WGPUQueueWorkDoneCallbackInfo>(
      in, [&](const auto& info) { return wgpuQueueOnSubmittedWorkDone(w.queue(in), info); });
}

void wait(World& w, Input& in) {
  if (in.flip()) return wgpuInstanceProcessEvents(in.pointer(w.instance));
  std::vector<WGPUFutureWaitInfo> list;
  for (uint32_t left = w.futures.empty() ? 0 : in.below(4); left > 0; --left) {
    list.push_back({w.futures[in.below(w.futures.size())].future});
  }
  // The ids of this instance include that of a device's lost future, which may never settle.
  if (in.flag(false)) list.push_back({{in.oneOf<uint64_t>({0, uint64_t{1} << 63, UINT64_MAX})}});
  const uint64_t timeout = in.u64(0);
  wgpuInstanceWaitAny(w.instance, list.size(), in.pointer(list.data()), timeout);
}

void useErrorScope(World& w, Input& in) {
  WGPUDevice device = w.device(in);
  if (in.flip()) {
    return wgpuDevicePushErrorScope(device,
                                    in.value(WGPUErrorFilter_Validation, WGPUErrorFilter_Internal));
  }
  w.startFuture<WGPUPopErrorScopeCallbackInfo>(
      in, [&](const auto& info) { return wgpuDevicePopErrorScope(device, info); });
}

void useUserFuture(World& w, Input& in) {
  w.startFuture<WGPUSkuaUserFutureCallbackInfo>(
      in, [&](const auto& info) { return wgpuInstanceSkuaCreateUserFuture(w.instance, info); });
  wgpuInstanceSkuaCompleteUserFuture(w.instance, w.futures[in.below(w.futures.size())].future);
  wgpuInstanceSkuaCompleteUserFuture(w.instance, w.futures.back().future);
}

// ---- Instances, surfaces, adapters and devices ----

void createOtherInstance(World&, Input& in) {
  const WGPUInstanceFeatureName feature = in.value(
      WGPUInstanceFeatureName_TimedWaitAny, WGPUInstanceFeatureName_MultipleDevicesPerAdapter);
  const WGPUInstanceLimits limits{in.chain(), in.u64(0)};
  const WGPUInstanceDescriptor desc{in.chain(), in.count(1, 1), in.pointer(&feature), &limits};
  Instance(wgpuCreateInstance(&desc));
}

// There is no window, so the surface is invalid.
void useSurface(World& w, Input& in) {
  WGPUSurfaceSourceXlibWindow source{{nullptr, in.value(WGPUSType_SurfaceSourceXlibWindow,
                                                        WGPUSType_TextureBindingViewDimension)}};
  const WGPUSurfaceDescriptor desc{in.pointer(&source.chain), in.label()};
  const Surface surface = wgpuInstanceCreateSurface(w.instance, in.pointer(&desc));
  const WGPUSurfaceConfiguration config{in.chain(), w.device(in)};
  wgpuSurfaceConfigure(surface, in.pointer(&config));
  WGPUSurfaceTexture current{in.chain()};
  wgpuSurfaceGetCurrentTexture(surface, in.pointer(&current));
  if (current.texture || wgpuSurfacePresent(surface) != WGPUStatus_Error) {
    fail("an invalid surface has a frame");
  }
}

void requestAdapter(World& w, Input& in) {
  const WGPURequestAdapterOptions options{in.chain(), in.value({}, WGPUFeatureLevel_Core),
                                          in.value({}, WGPUPowerPreference_HighPerformance),
                                          in.flag(false), in.value({}, WGPUBackendType_OpenGLES)};
  w.startFuture<WGPURequestAdapterCallbackInfo>(
      in, [&](const auto& info) { return wgpuInstanceRequestAdapter(w.instance, &options, info); });
}

void requestDevice(World& w, Input& in) {
  WGPULimits limits = WGPU_LIMITS_INIT;
  limits.nextInChain = in.chain();
  limits.maxBufferSize = in.u64(WGPU_LIMIT_U64_UNDEFINED);
  limits.minUniformBufferOffsetAlignment = in.u32(WGPU_LIMIT_U32_UNDEFINED);
  // Making a device is slow, so the request usually fails.
  limits.maxBindGroups = in.u32(100);
  const WGPUFeatureName feature =
      in.value(WGPUFeatureName_CoreFeaturesAndLimits, WGPUFeatureName_SubgroupSizeControl);
  const WGPUDeviceDescriptor desc{in.chain(),           in.label(), in.count(1, 1),
                                  in.pointer(&feature), &limits,    {in.chain(), in.label()}};
  const Adapter adapter = w.fault ? nullptr : test::requestAdapter(w.instance);
  w.startFuture<WGPURequestDeviceCallbackInfo>(
      in, [&](const auto& info) { return wgpuAdapterRequestDevice(adapter, &desc, info); });
}

void askDevice(World& w, Input& in) {
  WGPUDevice device = w.device(in);
  WGPULimits limits{in.chain()};
  wgpuDeviceGetLimits(device, in.pointer(&limits));
  wgpuDeviceHasFeature(device, in.value({}, WGPUFeatureName_SubgroupSizeControl));
  WGPUAdapterInfo info{in.chain()};
  wgpuDeviceGetAdapterInfo(device, in.pointer(&info));
  wgpuAdapterInfoFreeMembers(info);
  WGPUSkuaMemoryReport report{in.chain()};
  const uint64_t count = in.u64(3);
  wgpuDeviceSkuaGetMemoryReport(device, count, in.pointer(&report));
  wgpuSkuaMemoryReportFreeMembers(report);
  if (!w.fault) {
    WGPUSkuaFormatInfo abilities{in.chain()};
    const WGPUTextureFormat format = in.format(WGPUTextureFormat_RGBA8Unorm);
    wgpuAdapterSkuaGetFormatInfo(test::requestAdapter(w.instance), format, in.pointer(&abilities));
  }
}

// Each of these may cost the next input a new device, so they are rare.
void harmDevice(World& w, Input& in) {
  const uint32_t place = in.below(2);
  switch (in.byte()) {
    case 1: return wgpuDeviceDestroy(w.devices[place]);
    case 2: return w.devices[place].reset();
    case 3: w.fault.emplace("", in.below(16), VK_ERROR_DEVICE_LOST); return;
    case 4: w.fault.emplace("", in.below(16), VK_ERROR_OUT_OF_DEVICE_MEMORY); return;
  }
}

}  // namespace

std::span<const Call> queueCalls() {
  static constexpr Call kCalls[] = {
      submit,         writeBuffer,    writeTexture,        map,
      useMappedRange, unmap,          onWorkDone,          wait,
      useErrorScope,  requestAdapter, requestDevice,       askDevice,
      harmDevice,     useUserFuture,  createOtherInstance, useSurface};
  return kCalls;
}

}  // namespace skua::fuzz
