// The exported functions of buffers, textures, samplers, query sets and bind groups.

#include "capi/entry.h"
#include "resources/bind_group.h"
#include "resources/buffer.h"
#include "resources/query_set.h"
#include "resources/sampler.h"
#include "resources/texture_view.h"

using namespace skua;
using namespace skua::capi;

namespace {

// What the program lends to a resource that is not made, it gets back at once.
template <typename Kind, typename Descriptor>
auto createResource(WGPUDevice device, const char* call, const Descriptor* desc) {
  const auto made = create<Kind>(device, call, desc);
  if (desc && desc->nextInChain && !(made && fromApi(made)->isValid())) {
    const DefaultFloatScope floats;
    SharedMemory::disposeRefused(desc->nextInChain);
  }
  return made;
}

template <typename Handle>
void destroy(Handle handle, const char* call) {
  query(handle, call, [](Resource& self) { self.destroy(); });
}

template <typename Handle, typename Getter>
auto get(Handle handle, const char* call, Getter getter) {
  return query(handle, call, [&](auto& self) { return (self.*getter)(); });
}

}  // namespace

// ---- Buffer ----

SKUA_OBJECT_FUNCTIONS(Buffer)

WGPUBuffer wgpuDeviceCreateBuffer(WGPUDevice device, const WGPUBufferDescriptor* descriptor) {
  return createResource<Buffer>(device, __func__, descriptor);
}

void wgpuBufferDestroy(WGPUBuffer buffer) { destroy(buffer, __func__); }

uint64_t wgpuBufferGetSize(WGPUBuffer buffer) { return get(buffer, __func__, &Buffer::size); }

WGPUBufferUsage wgpuBufferGetUsage(WGPUBuffer buffer) {
  return get(buffer, __func__, &Buffer::usage);
}

WGPUBufferMapState wgpuBufferGetMapState(WGPUBuffer buffer) {
  return query(buffer, __func__, mapState);
}

WGPUFuture wgpuBufferMapAsync(WGPUBuffer buffer, WGPUMapMode mode, size_t offset, size_t size,
                              WGPUBufferMapCallbackInfo info) {
  return startFuture(
      buffer, __func__, info,
      [&](Buffer& self) { return mapAsync(self, mode, offset, size, info); },
      [](auto callback, auto message) { callback(WGPUMapAsyncStatus_Error, message); });
}

void* wgpuBufferGetMappedRange(WGPUBuffer buffer, size_t offset, size_t size) {
  return *loggingOnHost(buffer, __func__,
                        [&](Buffer& self) { return getMappedRange(self, offset, size, false); });
}

const void* wgpuBufferGetConstMappedRange(WGPUBuffer buffer, size_t offset, size_t size) {
  return *loggingOnHost(buffer, __func__,
                        [&](Buffer& self) { return getMappedRange(self, offset, size, true); });
}

WGPUStatus wgpuBufferReadMappedRange(WGPUBuffer buffer, size_t offset, void* data, size_t size) {
  return toStatus(loggingOnHost(
      buffer, __func__, [&](Buffer& self) { return readMappedRange(self, offset, data, size); }));
}

WGPUStatus wgpuBufferWriteMappedRange(WGPUBuffer buffer, size_t offset, const void* data,
                                      size_t size) {
  return toStatus(loggingOnHost(
      buffer, __func__, [&](Buffer& self) { return writeMappedRange(self, offset, data, size); }));
}

void wgpuBufferUnmap(WGPUBuffer buffer) { run(buffer, __func__, unmap); }

// ---- Texture ----

SKUA_OBJECT_FUNCTIONS(Texture)
SKUA_OBJECT_FUNCTIONS(TextureView)

WGPUTexture wgpuDeviceCreateTexture(WGPUDevice device, const WGPUTextureDescriptor* descriptor) {
  return createResource<Texture>(device, __func__, descriptor);
}

WGPUTextureView wgpuTextureCreateView(WGPUTexture texture,
                                      const WGPUTextureViewDescriptor* descriptor) {
  return produce(
      texture, __func__,
      [&](Texture& self) {
        return descriptor ? TextureView::create(self, *descriptor) : TextureView::createWhole(self);
      },
      [&](std::string_view reason, Texture& self) {
        return makeInvalid<TextureView>(reason, self, orDefaults(descriptor, {}).label);
      });
}

void wgpuTextureDestroy(WGPUTexture texture) { destroy(texture, __func__); }

uint32_t wgpuTextureGetWidth(WGPUTexture texture) {
  return get(texture, __func__, &Texture::size).width;
}

uint32_t wgpuTextureGetHeight(WGPUTexture texture) {
  return get(texture, __func__, &Texture::size).height;
}

uint32_t wgpuTextureGetDepthOrArrayLayers(WGPUTexture texture) {
  return get(texture, __func__, &Texture::size).depthOrArrayLayers;
}

WGPUTextureDimension wgpuTextureGetDimension(WGPUTexture texture) {
  return get(texture, __func__, &Texture::dimension);
}

WGPUTextureFormat wgpuTextureGetFormat(WGPUTexture texture) {
  return get(texture, __func__, &Texture::formatName);
}

uint32_t wgpuTextureGetMipLevelCount(WGPUTexture texture) {
  return get(texture, __func__, &Texture::mipLevelCount);
}

uint32_t wgpuTextureGetSampleCount(WGPUTexture texture) {
  return get(texture, __func__, &Texture::sampleCount);
}

WGPUTextureUsage wgpuTextureGetUsage(WGPUTexture texture) {
  return get(texture, __func__, &Texture::usage);
}

// Only a compatibility-mode device has one, and every device here is a core one.
WGPUTextureViewDimension wgpuTextureGetTextureBindingViewDimension(WGPUTexture) {
  return WGPUTextureViewDimension_Undefined;
}

// webgpu.h has no way to make an external texture, so there is never one to call these on.
void wgpuExternalTextureAddRef(WGPUExternalTexture) {}
void wgpuExternalTextureRelease(WGPUExternalTexture) {}
void wgpuExternalTextureSetLabel(WGPUExternalTexture, WGPUStringView) {}

// ---- Sampler ----

SKUA_OBJECT_FUNCTIONS(Sampler)

WGPUSampler wgpuDeviceCreateSampler(WGPUDevice device, const WGPUSamplerDescriptor* descriptor) {
  const WGPUSamplerDescriptor defaults = WGPU_SAMPLER_DESCRIPTOR_INIT;
  return create<Sampler>(device, __func__, descriptor, &defaults);
}

// ---- Query set ----

SKUA_OBJECT_FUNCTIONS(QuerySet)

WGPUQuerySet wgpuDeviceCreateQuerySet(WGPUDevice device, const WGPUQuerySetDescriptor* descriptor) {
  return create<QuerySet>(device, __func__, descriptor);
}

void wgpuQuerySetDestroy(WGPUQuerySet querySet) { destroy(querySet, __func__); }

uint32_t wgpuQuerySetGetCount(WGPUQuerySet querySet) {
  return get(querySet, __func__, &QuerySet::count);
}

WGPUQueryType wgpuQuerySetGetType(WGPUQuerySet querySet) {
  return get(querySet, __func__, &QuerySet::queryType);
}

// ---- Bind groups ----

SKUA_OBJECT_FUNCTIONS(BindGroup)
SKUA_OBJECT_FUNCTIONS(BindGroupLayout)

WGPUBindGroup wgpuDeviceCreateBindGroup(WGPUDevice device,
                                        const WGPUBindGroupDescriptor* descriptor) {
  return create<BindGroup>(device, __func__, descriptor);
}

WGPUBindGroupLayout wgpuDeviceCreateBindGroupLayout(
    WGPUDevice device, const WGPUBindGroupLayoutDescriptor* descriptor) {
  return create<BindGroupLayout>(device, __func__, descriptor);
}
