#include "vulkan/portability.h"

#include <algorithm>

#include "vulkan/enumerate.h"
#include "vulkan/physical_device.h"

namespace skua::vk {

namespace {

constexpr std::string_view kSubsetExtension = "VK_KHR_portability_subset";

// WebGPU allows any stride that is a multiple of this.
constexpr uint32_t kVertexStrideAlignment = 4;

PortableFeatures portableFeaturesOf(const InstanceFunctions& fn, VkPhysicalDevice device) {
  PortableFeatures subset;
  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &subset};
  fn.GetPhysicalDeviceFeatures2(device, &features);
  return subset;
}

uint32_t strideAlignmentOf(const InstanceFunctions& fn, VkPhysicalDevice device) {
  struct {  // VkPhysicalDevicePortabilitySubsetPropertiesKHR
    VkStructureType sType = static_cast<VkStructureType>(1000163001);
    void* pNext = nullptr;
    uint32_t minVertexInputBindingStrideAlignment = 1;
  } subset;
  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                            &subset};
  fn.GetPhysicalDeviceProperties2(device, &properties);
  return subset.minVertexInputBindingStrideAlignment;
}

// The bits that neither this nor validate() reads are for things that Skua never asks of Vulkan.
bool liesInside(const PortableFeatures& subset, WGPUFeatureName feature) {
  return (feature != WGPUFeatureName_TextureComponentSwizzle || subset.imageViewFormatSwizzle) &&
         (feature != WGPUFeatureName_SkuaPolygonModes || subset.pointPolygons) &&
         (feature != WGPUFeatureName_SkuaMultisampleArrays || subset.multisampleArrayImage);
}

Result<> validate(const PortableFeatures& subset, uint32_t strideAlignment) {
  REQUIRE(subset.imageView2DOn3DImage,
          "its portability subset lacks imageView2DOn3DImage, to render to 3D textures");
  REQUIRE(subset.mutableComparisonSamplers,
          "its portability subset lacks mutableComparisonSamplers, to bind comparison samplers");
  REQUIRE(
      subset.vertexAttributeAccessBeyondStride,
      "its portability subset lacks vertexAttributeAccessBeyondStride, for an arrayStride of 0");
  REQUIRE(strideAlignment <= kVertexStrideAlignment,
          "its vertex strides must be multiples of {}, and WebGPU allows those of {}",
          strideAlignment, kVertexStrideAlignment);
  return {};
}

}  // namespace

Result<> keepToPortableSubset(const InstanceFunctions& fn, PhysicalDevice& device) {
  TRY_ASSIGN(const auto offered, enumerateExtensions(fn, device.handle));
  if (!hasExtension(offered, kSubsetExtension)) return {};

  const PortableFeatures subset = portableFeaturesOf(fn, device.handle);
  TRY(validate(subset, strideAlignmentOf(fn, device.handle)));
  device.extensions.push_back(kSubsetExtension.data());
  FeatureSet inside;
  for (const WGPUFeatureName feature : device.features.list()) {
    if (liesInside(subset, feature)) inside.add(feature);
  }
  device.features = inside;
  return {};
}

const void* enablePortableSubset(const InstanceFunctions& fn, const PhysicalDevice& device,
                                 PortableFeatures& features, const void* chain) {
  if (std::ranges::count(device.extensions, kSubsetExtension) == 0) return chain;
  features = portableFeaturesOf(fn, device.handle);
  features.pNext = const_cast<void*>(chain);
  return &features;
}

}  // namespace skua::vk
