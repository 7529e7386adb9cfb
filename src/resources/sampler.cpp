#include "resources/sampler.h"

#include <algorithm>
#include <cmath>

#include "device/device.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

int linearFilterCount(const WGPUSamplerDescriptor& desc) {
  return (desc.magFilter == WGPUFilterMode_Linear) + (desc.minFilter == WGPUFilterMode_Linear) +
         (desc.mipmapFilter == WGPUMipmapFilterMode_Linear);
}

Result<> validate(const WGPUSamplerDescriptor& desc) {
  TRY(validateChain(desc.nextInChain));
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
          "maxAnisotropy is {}, so magFilter, minFilter and mipmapFilter must all be Linear",
          desc.maxAnisotropy);
  return {};
}

}  // namespace

Result<Ref<Sampler>> Sampler::create(Device& device, const WGPUSamplerDescriptor& desc) {
  TRY(validate(desc));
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
      .maxLod = desc.lodMaxClamp};
  VkSampler handle = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateSampler(vulkan.handle, &info, nullptr, &handle),
                "vkCreateSampler"));
  sampler->handle_ = handle;
  vulkan.setName(VK_OBJECT_TYPE_SAMPLER, handle, fromApi(desc.label));
  return sampler;
}

Sampler::Sampler(Device& device, const WGPUSamplerDescriptor& desc)
    : Object(device, WGPUSkuaObjectType_Sampler, desc.label),
      isComparison_(desc.compare != WGPUCompareFunction_Undefined),
      isFiltering_(linearFilterCount(desc) > 0) {}

Sampler::~Sampler() {
  device().vulkan().fn.DestroySampler(device().vulkan().handle, handle_, nullptr);
}

}  // namespace skua
