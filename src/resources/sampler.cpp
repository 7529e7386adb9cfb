#include "resources/sampler.h"

#include <algorithm>
#include <cmath>

#include "device/cache.h"
#include "device/device.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

int linearFilterCount(const WGPUSamplerDescriptor& desc) {
  return (desc.magFilter == WGPUFilterMode_Linear) + (desc.minFilter == WGPUFilterMode_Linear) +
         (desc.mipmapFilter == WGPUMipmapFilterMode_Linear);
}

// WebGPU, "Sampler Creation".
Result<> validate(const WGPUSamplerDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_KNOWN(desc.addressModeU);
  REQUIRE_KNOWN(desc.addressModeV);
  REQUIRE_KNOWN(desc.addressModeW);
  REQUIRE_KNOWN(desc.magFilter);
  REQUIRE_KNOWN(desc.minFilter);
  REQUIRE_KNOWN(desc.mipmapFilter);
  REQUIRE_KNOWN(desc.compare);
  REQUIRE(std::isfinite(desc.lodMinClamp) && desc.lodMinClamp >= 0,
          "lodMinClamp is {}, but must be finite and at least 0", desc.lodMinClamp);
  REQUIRE(std::isfinite(desc.lodMaxClamp) && desc.lodMaxClamp >= desc.lodMinClamp,
          "lodMaxClamp is {}, but must be finite and at least lodMinClamp {}", desc.lodMaxClamp,
          desc.lodMinClamp);
  REQUIRE(desc.maxAnisotropy >= 1, "maxAnisotropy is 0, but must be at least 1");
  REQUIRE(desc.maxAnisotropy == 1 || linearFilterCount(desc) == 3,
          "maxAnisotropy is {}, so magFilter, minFilter and mipmapFilter must all be {}, but "
          "they are {}, {} and {}",
          desc.maxAnisotropy, WGPUFilterMode_Linear,
          orDefault(desc.magFilter, WGPUFilterMode_Nearest),
          orDefault(desc.minFilter, WGPUFilterMode_Nearest),
          orDefault(desc.mipmapFilter, WGPUMipmapFilterMode_Nearest));
  return {};
}

Result<VkBorderColor> borderColorOf(const WGPUSamplerDescriptor& desc) {
  const auto* border = findInChain<WGPUSkuaSamplerBorder>(desc);
  switch (border ? border->color : WGPUSkuaBorderColor_TransparentBlack) {
    case WGPUSkuaBorderColor_TransparentBlack: return VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK;
    case WGPUSkuaBorderColor_OpaqueBlack: return VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK;
    case WGPUSkuaBorderColor_OpaqueWhite: return VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE;
    default:
      return makeError(ErrorKind::Validation, "the border's color has the unknown value {:#x}",
                       static_cast<uint32_t>(border->color));
  }
}

struct SamplerTable final : DevicePart {
  static constexpr Kind kKind = Samplers;
  explicit SamplerTable(Device& device) : samplers(device.spares(), {.fixedBytes = 1024}) {}

  std::atomic<uint32_t> count{0};
  CacheTable samplers;
};

class SharedSampler final : public Cached {
 public:
  static Result<Ref<SharedSampler>> findOrCreate(Device& device, const VkSamplerCreateInfo& info) {
    // From `flags` on, the struct has only 32-bit values.
    const std::string_view key = std::string_view(reinterpret_cast<const char*>(&info), sizeof info)
                                     .substr(offsetof(VkSamplerCreateInfo, flags));
    SamplerTable& table = device.part<SamplerTable>();
    Ref<SharedSampler> sampler = table.samplers.find<SharedSampler>(key);
    if (sampler) {
      return sampler;
    }

    const vk::Device& vulkan = device.vulkan();
    sampler = makeRef<SharedSampler>(vulkan, table.count);
    const uint32_t limit = vulkan.physical.properties.limits.maxSamplerAllocationCount;
    if (table.count > limit) {
      return makeError(ErrorKind::OutOfMemory,
                       "the driver allows only {} different samplers at once", limit);
    }
    VkSampler handle = VK_NULL_HANDLE;
    TRY(vk::check(vulkan.fn.CreateSampler(vulkan.handle, &info, nullptr, &handle),
                  "vkCreateSampler"));
    sampler->handle = handle;
    table.samplers.add(std::string(key), *sampler);
    return sampler;
  }

  SharedSampler(const vk::Device& device, std::atomic<uint32_t>& count)
      : device_(device), count_(count) {
    ++count_;
  }

  VkSampler handle = VK_NULL_HANDLE;

 private:
  ~SharedSampler() override {
    device_.fn.DestroySampler(device_.handle, handle, nullptr);
    --count_;
  }

  const vk::Device& device_;
  std::atomic<uint32_t>& count_;
};

}  // namespace

Result<Ref<Sampler>> Sampler::create(Device& device, const WGPUSamplerDescriptor& desc) {
  TRY(validate(desc));
  TRY_ASSIGN(const VkBorderColor borderColor, borderColorOf(desc));
  auto sampler = makeRef<Sampler>(device, desc);
  const vk::Device& vulkan = device.vulkan();
  const VkSamplerCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
      .magFilter = vk::toVulkan(desc.magFilter),
      .minFilter = vk::toVulkan(desc.minFilter),
      .mipmapMode = vk::toVulkan(desc.mipmapFilter),
      .addressModeU = vk::toVulkan(desc.addressModeU),
      .addressModeV = vk::toVulkan(desc.addressModeV),
      .addressModeW = vk::toVulkan(desc.addressModeW),
      .anisotropyEnable = desc.maxAnisotropy > 1 && vulkan.physical.capabilities.samplerAnisotropy,
      .maxAnisotropy = std::min(static_cast<float>(desc.maxAnisotropy),
                                vulkan.physical.properties.limits.maxSamplerAnisotropy),
      .compareEnable = sampler->isComparison_,
      .compareOp = vk::toVulkan(desc.compare),
      .minLod = desc.lodMinClamp,
      .maxLod = desc.lodMaxClamp,
      .borderColor = borderColor};
  TRY_ASSIGN(Ref<SharedSampler> shared, SharedSampler::findOrCreate(device, info));
  sampler->handle_ = shared->handle;
  sampler->shared_ = std::move(shared);
  sampler->passOnLabel();
  return sampler;
}

Sampler::Sampler(Device& device, const WGPUSamplerDescriptor& desc)
    : Object(device, WGPUSkuaObjectType_Sampler, desc.label),
      isComparison_(desc.compare != WGPUCompareFunction_Undefined),
      isFiltering_(linearFilterCount(desc) > 0) {}

}  // namespace skua
