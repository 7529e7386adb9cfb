// Dawn's shared texture memory. The object keeps a file descriptor, which each of its textures
// imports for itself. One of them at a time has access.

#include <algorithm>

#include "accesses.h"
#include "common/chain.h"
#include "shared_fence.h"

using namespace skua;
using namespace skua::compat;

namespace {

constexpr int32_t kUndefinedLayout = 0;  // VK_IMAGE_LAYOUT_UNDEFINED
constexpr int32_t kGeneralLayout = 1;    // VK_IMAGE_LAYOUT_GENERAL

std::atomic<uint64_t> lastMemoryTag{0};

// What the end of an access gives to the application, in one allocation.
struct EndingFence {
  WGPUSharedFence fence;
  uint64_t value = 1;

  ~EndingFence() { wgpuSharedFenceRelease(fence); }
};

}  // namespace

struct WGPUSharedTextureMemoryImpl final : LayerObject {
 public:
  using LayerObject::LayerObject;
  ~WGPUSharedTextureMemoryImpl() override;

  void import(const char* call, const WGPUSharedTextureMemoryDescriptor& desc);
  WGPUStatus getProperties(const char* call, WGPUSharedTextureMemoryProperties* properties) const;
  WGPUTexture createTexture(const char* call, const WGPUTextureDescriptor* given) const;
  WGPUStatus beginAccess(const char* call, WGPUTexture texture,
                         const WGPUSharedTextureMemoryBeginAccessDescriptor* desc);
  WGPUStatus endAccess(const char* call, WGPUTexture texture,
                       WGPUSharedTextureMemoryEndAccessState* state);

 private:
  WGPUTextureDescriptor wholeTexture() const;
  const char* whyNotAllowed(const WGPUTextureDescriptor& desc) const;
  WGPUTexture importTexture(WGPUTextureDescriptor desc) const;
  const char* whyNoAccess(WGPUTexture texture,
                          const WGPUSharedTextureMemoryBeginAccessDescriptor* desc) const;
  WGPUStatus handIn(WGPUTexture texture, const WGPUSharedTextureMemoryBeginAccessDescriptor& desc,
                    const WGPUSharedTextureMemoryVkImageLayoutBeginState& layouts) const;
  WGPUStatus handOut(const char* call, WGPUTexture texture, WGPUSkuaSharedFence fence) const;

  const uint64_t tag_ = ++lastMemoryTag;
  bool isValid_ = false;
  FileDescriptor descriptor_;
  WGPUSkuaMemoryHandle handle_ = WGPU_SKUA_MEMORY_HANDLE_INIT;
  core::SharedImage image_{};
};

WGPUSharedTextureMemoryImpl::~WGPUSharedTextureMemoryImpl() { Accesses::remove(tag_, nullptr); }

// ---- The memory and its textures ----

void WGPUSharedTextureMemoryImpl::import(const char* call,
                                         const WGPUSharedTextureMemoryDescriptor& desc) {
  const auto* given = onlyLink<WGPUSharedTextureMemoryOpaqueFDDescriptor>(
      *this, call, desc.nextInChain, WGPUSType_SharedTextureMemoryOpaqueFDDescriptor,
      "SharedTextureMemoryOpaqueFDDescriptor");
  if (!given) {
    return;
  }
  if (!wgpuDeviceHasFeature(device(), WGPUFeatureName_SharedTextureMemoryOpaqueFD)) {
    refuse(call, {"the device lacks the feature SharedTextureMemoryOpaqueFD"});
    return;
  }
  if (!core::describeImage(device(), call, given->vkImageCreateInfo, image_) ||
      !core::duplicate(device(), call, given->memoryFD, descriptor_)) {
    return;
  }
  handle_.fd = descriptor_.get();
  handle_.size = given->allocationSize;
  handle_.memoryTypeIndex = given->memoryTypeIndex;
  handle_.dedicated = given->dedicatedAllocation;
  handle_.imageUsage = image_.imageUsage;
  handle_.imageFlags = image_.imageFlags;
  handle_.imageHasFormatList = image_.hasFormatList;

  // Only an import tells whether the driver takes the memory.
  WGPUTextureDescriptor trial = wholeTexture();
  trial.label = desc.label;
  if (WGPUTexture texture = importTexture(trial)) {
    isValid_ = core::isValid(texture);
    wgpuTextureRelease(texture);
  }
}

WGPUStatus WGPUSharedTextureMemoryImpl::getProperties(
    const char* call, WGPUSharedTextureMemoryProperties* properties) const {
  if (!properties || properties->nextInChain) {
    return refuse(call, {properties ? "nothing can be chained to the properties of an opaque file "
                                      "descriptor"
                                    : "properties is null"});
  }
  const core::SharedImage image = isValid_ ? image_ : core::SharedImage{};
  *properties = {nullptr, image.usage, image.size, image.format};
  return WGPUStatus_Success;
}

WGPUTextureDescriptor WGPUSharedTextureMemoryImpl::wholeTexture() const {
  WGPUTextureDescriptor desc = WGPU_TEXTURE_DESCRIPTOR_INIT;
  desc.usage = image_.usage;
  desc.size = image_.size;
  desc.format = image_.format;
  return desc;
}

// The core checks the usage against the image's.
const char* WGPUSharedTextureMemoryImpl::whyNotAllowed(const WGPUTextureDescriptor& desc) const {
  if (!isValid_) {
    return "the shared texture memory is invalid";
  }
  if (desc.dimension == WGPUTextureDimension_1D || desc.dimension == WGPUTextureDimension_3D ||
      desc.mipLevelCount != 1 || desc.sampleCount != 1) {
    return "a texture in shared memory must be 2D, with one mip level and one sample";
  }
  if (desc.size.width != image_.size.width || desc.size.height != image_.size.height ||
      desc.size.depthOrArrayLayers != image_.size.depthOrArrayLayers) {
    return "size differs from that of the shared texture memory";
  }
  return desc.format == image_.format ? nullptr
                                      : "format differs from that of the shared texture memory";
}

WGPUTexture WGPUSharedTextureMemoryImpl::importTexture(WGPUTextureDescriptor desc) const {
  Chain chain(desc.nextInChain, {});
  chain.add(WGPUSkuaImportedMemory{{nullptr, WGPUSType_SkuaImportedMemory}, &handle_, 0});
  desc.nextInChain = chain.head();
  WGPUTexture texture = wgpuDeviceCreateTexture(device(), &desc);
  if (texture) {
    core::setLayerTag(texture, tag_);
  }
  return texture;
}

WGPUTexture WGPUSharedTextureMemoryImpl::createTexture(const char* call,
                                                       const WGPUTextureDescriptor* given) const {
  const WGPUTextureDescriptor desc = copyOr(given, wholeTexture());
  if (const char* reason = whyNotAllowed(desc)) {
    refuse(call, {reason});
    return core::makeInvalid<WGPUTexture>(device(), call, desc);
  }
  return importTexture(desc);
}

// ---- Beginning access ----

const char* WGPUSharedTextureMemoryImpl::whyNoAccess(
    WGPUTexture texture, const WGPUSharedTextureMemoryBeginAccessDescriptor* desc) const {
  if (!texture || !desc) {
    return texture ? "descriptor is null" : "texture is null";
  }
  if (core::layerTagOf(texture) != tag_) {
    return "the texture is invalid or destroyed, or was not created from this memory";
  }
  if (desc->concurrentRead) {
    return "concurrentRead is true, but only one texture at a time can have access";
  }
  if (desc->fenceCount != 0 && (!desc->fences || !desc->signaledValues)) {
    return "fenceCount is not 0, but fences or signaledValues is null";
  }
  const auto isValid = [](WGPUSharedFence fence) { return fence && fence->inCore(); };
  return std::all_of(desc->fences, desc->fences + desc->fenceCount, isValid)
             ? nullptr
             : "one of the fences is null or invalid";
}

WGPUStatus WGPUSharedTextureMemoryImpl::handIn(
    WGPUTexture texture, const WGPUSharedTextureMemoryBeginAccessDescriptor& desc,
    const WGPUSharedTextureMemoryVkImageLayoutBeginState& layouts) const {
  for (size_t i = 0; i < desc.fenceCount; ++i) {
    if (wgpuQueueSkuaWaitForFence(core::queueOf(device()), desc.fences[i]->inCore(),
                                  desc.signaledValues[i]) != WGPUStatus_Success) {
      return WGPUStatus_Error;
    }
  }
  WGPUSkuaBeginAccessDescriptor begin = WGPU_SKUA_BEGIN_ACCESS_DESCRIPTOR_INIT;
  begin.discardContents = !desc.initialized || layouts.newLayout == kUndefinedLayout;
  if (!begin.discardContents) {
    begin.layout = static_cast<uint32_t>(layouts.newLayout);
    begin.previousLayout = static_cast<uint32_t>(layouts.oldLayout);
  }
  return wgpuTextureSkuaBeginAccess(texture, &begin);
}

WGPUStatus WGPUSharedTextureMemoryImpl::beginAccess(
    const char* call, WGPUTexture texture,
    const WGPUSharedTextureMemoryBeginAccessDescriptor* desc) {
  if (const char* reason = whyNoAccess(texture, desc)) {
    return refuse(call, {reason});
  }
  const auto* layouts = onlyLink<WGPUSharedTextureMemoryVkImageLayoutBeginState>(
      *this, call, desc->nextInChain, WGPUSType_SharedTextureMemoryVkImageLayoutBeginState,
      "SharedTextureMemoryVkImageLayoutBeginState");
  if (!layouts) {
    return WGPUStatus_Error;
  }
  bool isAdded = false;
  if (!core::attempt([&] { isAdded = Accesses::add(tag_, device(), texture); })) {
    core::raise(device(), call, WGPUErrorType_OutOfMemory, {"out of host memory"});
    return WGPUStatus_Error;
  }
  if (!isAdded) {
    return refuse(call, {"a texture of this memory already has access"});
  }
  const WGPUStatus status = handIn(texture, *desc, *layouts);
  if (status != WGPUStatus_Success) {
    Accesses::remove(tag_, texture);
  }
  return status;
}

// ---- Ending access ----

// `texture` is null if its access has ended early. With no fence to give, the call waits instead.
WGPUStatus WGPUSharedTextureMemoryImpl::handOut(const char* call, WGPUTexture texture,
                                                WGPUSkuaSharedFence fence) const {
  const WGPUSkuaEndAccessDescriptor end{nullptr, fence, 1, kGeneralLayout};
  const WGPUStatus status = texture ? wgpuTextureSkuaEndAccess(texture, &end)
                            : fence ? wgpuQueueSkuaSignalFence(core::queueOf(device()), fence, 1)
                                    : WGPUStatus_Success;
  return status != WGPUStatus_Success || fence ? status : core::awaitQueue(device(), call);
}

WGPUStatus WGPUSharedTextureMemoryImpl::endAccess(const char* call, WGPUTexture texture,
                                                  WGPUSharedTextureMemoryEndAccessState* state) {
  if (!state) {
    return refuse(call, {"descriptor is null"});
  }
  auto* layouts = onlyLink<WGPUSharedTextureMemoryVkImageLayoutEndState>(
      *this, call, state->nextInChain, WGPUSType_SharedTextureMemoryVkImageLayoutEndState,
      "SharedTextureMemoryVkImageLayoutEndState");
  if (!layouts) {
    return WGPUStatus_Error;
  }
  const Accesses::Found access = texture ? Accesses::remove(tag_, texture) : Accesses::Found::None;
  if (access == Accesses::Found::None) {
    return refuse(call, {"the texture has no access to this memory"});
  }

  // Without memory for a fence, the call waits as it does on a device that has no fences.
  std::unique_ptr<EndingFence> ending;
  if (const WGPUSharedFenceType type = WGPUSharedFenceImpl::signalledTypeOf(device())) {
    ending.reset(new (std::nothrow) EndingFence{});
    if (ending && (ending->fence = new (std::nothrow) WGPUSharedFenceImpl(device()))) {
      ending->fence->create(type);
    }
  }
  WGPUSkuaSharedFence fence = ending && ending->fence ? ending->fence->inCore() : nullptr;
  const bool hasEnded = access == Accesses::Found::EndedEarly;
  const WGPUStatus status = handOut(call, hasEnded ? nullptr : texture, fence);

  const bool hasContents = status == WGPUStatus_Success && (hasEnded || !core::isLost(device()));
  layouts->oldLayout = layouts->newLayout = hasContents ? kGeneralLayout : kUndefinedLayout;
  *state = {state->nextInChain, hasContents};
  if (fence && status == WGPUStatus_Success) {
    const EndingFence* given = ending.release();
    *state = {state->nextInChain, hasContents, 1, &given->fence, 1, &given->value};
  }
  return status;
}

// ---- The exported functions ----

WGPUSharedTextureMemory wgpuDeviceImportSharedTextureMemory(
    WGPUDevice device, const WGPUSharedTextureMemoryDescriptor* descriptor) {
  return importObject<WGPUSharedTextureMemoryImpl>(device, __func__, descriptor);
}

WGPUStatus wgpuSharedTextureMemoryGetProperties(WGPUSharedTextureMemory sharedTextureMemory,
                                                WGPUSharedTextureMemoryProperties* properties) {
  const char* call = __func__;
  return callMethod(sharedTextureMemory, call, WGPUStatus_Error,
                    [&](auto& self) { return self.getProperties(call, properties); });
}

WGPUTexture wgpuSharedTextureMemoryCreateTexture(WGPUSharedTextureMemory sharedTextureMemory,
                                                 const WGPUTextureDescriptor* descriptor) {
  const char* call = __func__;
  return callMethod(sharedTextureMemory, call, WGPUTexture{},
                    [&](auto& self) { return self.createTexture(call, descriptor); });
}

WGPUStatus wgpuSharedTextureMemoryBeginAccess(
    WGPUSharedTextureMemory sharedTextureMemory, WGPUTexture texture,
    const WGPUSharedTextureMemoryBeginAccessDescriptor* descriptor) {
  const char* call = __func__;
  return callMethod(sharedTextureMemory, call, WGPUStatus_Error,
                    [&](auto& self) { return self.beginAccess(call, texture, descriptor); });
}

WGPUStatus wgpuSharedTextureMemoryEndAccess(WGPUSharedTextureMemory sharedTextureMemory,
                                            WGPUTexture texture,
                                            WGPUSharedTextureMemoryEndAccessState* descriptor) {
  const char* call = __func__;
  return callMethod(sharedTextureMemory, call, WGPUStatus_Error,
                    [&](auto& self) { return self.endAccess(call, texture, descriptor); });
}

void wgpuSharedTextureMemoryEndAccessStateFreeMembers(WGPUSharedTextureMemoryEndAccessState state) {
  delete reinterpret_cast<const EndingFence*>(state.fences);
}

WGPUBool wgpuSharedTextureMemoryIsDeviceLost(WGPUSharedTextureMemory sharedTextureMemory) {
  return callMethod(sharedTextureMemory, __func__, true,
                    [](auto& self) { return core::isLost(self.device()); });
}

// No message names the memory itself, so it needs no label.
void wgpuSharedTextureMemorySetLabel(WGPUSharedTextureMemory, WGPUStringView) {}

void wgpuSharedTextureMemoryAddRef(WGPUSharedTextureMemory sharedTextureMemory) {
  LayerObject::addRef(sharedTextureMemory);
}

void wgpuSharedTextureMemoryRelease(WGPUSharedTextureMemory sharedTextureMemory) {
  LayerObject::release(sharedTextureMemory);
}
