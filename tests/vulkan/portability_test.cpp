// A driver like MoltenVK, imitated through the function table: it is listed only on request, has a
// subset of Vulkan, and presents to a CAMetalLayer. The structs are those of Vulkan's own headers.

#define VK_ENABLE_BETA_EXTENSIONS
#include <gtest/gtest.h>
#include <vulkan/vulkan_core.h>
// They need the header above.
#include <vulkan/vulkan_beta.h>
#include <vulkan/vulkan_metal.h>

#include <algorithm>
#include <cstring>
#include <optional>

#include "surface/window.h"
#include "vulkan/device.h"
#include "vulkan/enumerate.h"

namespace skua::vk {
namespace {

using Subset = VkPhysicalDevicePortabilitySubsetFeaturesKHR;

struct Imitation {
  Subset offered = {.imageViewFormatSwizzle = true,
                    .imageView2DOn3DImage = true,
                    .mutableComparisonSamplers = true,
                    .pointPolygons = true,
                    .vertexAttributeAccessBeyondStride = true};
  uint32_t strideAlignment = 4;

  std::optional<Subset> enabled;
  const void* layer = nullptr;
} imitation;

template <typename Function>
Function real;

template <typename Struct>
Struct* findLink(const void* chain, VkStructureType type) {
  auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link && link->sType != type) link = link->pNext;
  return reinterpret_cast<Struct*>(const_cast<VkBaseInStructure*>(link));
}

VkResult listWith(Result<std::vector<VkExtensionProperties>> all,
                  std::initializer_list<const char*> added, uint32_t* count,
                  VkExtensionProperties* out) {
  for (const char* name : added) std::strcpy(all->emplace_back().extensionName, name);
  *count = static_cast<uint32_t>(all->size());
  if (out) std::copy(all->begin(), all->end(), out);
  return VK_SUCCESS;
}

// Takes a name out of the list, since the real driver lacks it. Returns whether it was there.
bool take(std::vector<const char*>& names, std::string_view name) {
  return std::erase_if(names, [&](const char* each) { return each == name; }) != 0;
}

VkResult listInstanceExtensions(const char*, uint32_t* count, VkExtensionProperties* out) {
  return listWith(
      enumerate<VkExtensionProperties>("", real<PFN_vkEnumerateInstanceExtensionProperties>,
                                       nullptr),
      {VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME, VK_EXT_METAL_SURFACE_EXTENSION_NAME}, count,
      out);
}

VkResult createInstance(const VkInstanceCreateInfo* given, const VkAllocationCallbacks* allocator,
                        VkInstance* instance) {
  std::vector names(given->ppEnabledExtensionNames,
                    given->ppEnabledExtensionNames + given->enabledExtensionCount);
  EXPECT_TRUE(take(names, VK_EXT_METAL_SURFACE_EXTENSION_NAME));
  if (!take(names, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME) ||
      given->flags != VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR) {
    return VK_ERROR_INCOMPATIBLE_DRIVER;
  }
  VkInstanceCreateInfo info = *given;
  info.flags = 0;
  info.enabledExtensionCount = static_cast<uint32_t>(names.size());
  info.ppEnabledExtensionNames = names.data();
  return real<PFN_vkCreateInstance>(&info, allocator, instance);
}

VkResult listDeviceExtensions(VkPhysicalDevice device, const char*, uint32_t* count,
                              VkExtensionProperties* out) {
  return listWith(enumerate<VkExtensionProperties>(
                      "", real<PFN_vkEnumerateDeviceExtensionProperties>, device, nullptr),
                  {VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME}, count, out);
}

void getFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* features) {
  real<PFN_vkGetPhysicalDeviceFeatures2>(device, features);
  if (auto* subset = findLink<Subset>(
          features->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR)) {
    imitation.offered.sType = subset->sType;
    imitation.offered.pNext = subset->pNext;
    *subset = imitation.offered;
  }
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* properties) {
  real<PFN_vkGetPhysicalDeviceProperties2>(device, properties);
  if (auto* subset = findLink<VkPhysicalDevicePortabilitySubsetPropertiesKHR>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_PROPERTIES_KHR)) {
    subset->minVertexInputBindingStrideAlignment = imitation.strideAlignment;
  }
}

VkResult createDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* given,
                      const VkAllocationCallbacks* allocator, VkDevice* device) {
  std::vector names(given->ppEnabledExtensionNames,
                    given->ppEnabledExtensionNames + given->enabledExtensionCount);
  EXPECT_TRUE(take(names, VK_KHR_PORTABILITY_SUBSET_EXTENSION_NAME));
  if (const auto* subset = findLink<Subset>(
          given->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PORTABILITY_SUBSET_FEATURES_KHR)) {
    imitation.enabled = *subset;
  }
  EXPECT_TRUE(findLink<void>(given->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2));
  VkDeviceCreateInfo info = *given;
  info.enabledExtensionCount = static_cast<uint32_t>(names.size());
  info.ppEnabledExtensionNames = names.data();
  return real<PFN_vkCreateDevice>(physical, &info, allocator, device);
}

// It makes no surface, since the real driver could do nothing with one.
VkResult createMetalSurface(VkInstance, const VkMetalSurfaceCreateInfoEXT* info,
                            const VkAllocationCallbacks*, VkSurfaceKHR*) {
  EXPECT_EQ(info->sType, VK_STRUCTURE_TYPE_METAL_SURFACE_CREATE_INFO_EXT);
  imitation.layer = info->pLayer;
  return VK_ERROR_NATIVE_WINDOW_IN_USE_KHR;
}

PFN_vkVoidFunction findEntry(VkInstance instance, const char* name) {
  return name == std::string_view("vkCreateMetalSurfaceEXT")
             ? reinterpret_cast<PFN_vkVoidFunction>(createMetalSurface)
             : real<PFN_vkGetInstanceProcAddr>(instance, name);
}

PFN_vkVoidFunction imitate(const char* name, PFN_vkVoidFunction entry) {
  const auto replace = [&]<typename Function>(std::string_view wanted, Function replacement) {
    if (name == wanted) {
      real<Function> = reinterpret_cast<Function>(
          std::exchange(entry, reinterpret_cast<PFN_vkVoidFunction>(replacement)));
    }
  };
  replace("vkGetInstanceProcAddr", findEntry);
  replace("vkEnumerateInstanceExtensionProperties", listInstanceExtensions);
  replace("vkCreateInstance", createInstance);
  replace("vkEnumerateDeviceExtensionProperties", listDeviceExtensions);
  replace("vkGetPhysicalDeviceFeatures2", getFeatures);
  replace("vkGetPhysicalDeviceProperties2", getProperties);
  replace("vkCreateDevice", createDevice);
  return entry;
}

class Portability : public testing::Test {
 protected:
  Portability() {
    imitation = {};
    setInterceptor(imitate);
  }
  ~Portability() override { setInterceptor(nullptr); }

  static FeatureSet features() {
    Result<Ref<Instance>> instance = Instance::create();
    EXPECT_TRUE(instance) << instance.error().message();
    return instance ? (*instance)->physicalDevices[0].features : FeatureSet();
  }

  static std::string refusal() {
    Result<Ref<Instance>> instance = Instance::create();
    return instance ? "" : std::string(instance.error().message());
  }
};

TEST_F(Portability, TheDriverIsListedAndItsDeviceHasJustTheSubset) {
  Result<Ref<Instance>> instance = Instance::create();
  ASSERT_TRUE(instance) << instance.error().message();
  ASSERT_TRUE(Device::create(*instance, (*instance)->physicalDevices[0]));
  ASSERT_TRUE(imitation.enabled);
  EXPECT_TRUE(imitation.enabled->mutableComparisonSamplers);
  EXPECT_TRUE(imitation.enabled->vertexAttributeAccessBeyondStride);
  EXPECT_FALSE(imitation.enabled->triangleFans);
}

TEST_F(Portability, FeaturesOutsideTheSubsetAreWithheld) {
  const FeatureSet all = features();
  for (const auto& [bit, feature] :
       {std::pair(&Subset::imageViewFormatSwizzle, WGPUFeatureName_TextureComponentSwizzle),
        std::pair(&Subset::pointPolygons, WGPUFeatureName_SkuaPolygonModes)}) {
    imitation = {};
    imitation.offered.*bit = false;
    const FeatureSet fewer = features();
    EXPECT_FALSE(fewer.has(feature));
    EXPECT_TRUE((fewer | FeatureSet{feature}) == all);
  }
}

TEST_F(Portability, ASubsetThatIsTooSmallForWebGpuIsRefusedByName) {
  for (const auto& [bit, name] :
       {std::pair(&Subset::imageView2DOn3DImage, "lacks imageView2DOn3DImage"),
        std::pair(&Subset::mutableComparisonSamplers, "lacks mutableComparisonSamplers"),
        std::pair(&Subset::vertexAttributeAccessBeyondStride, "lacks vertexAttributeAccess")}) {
    imitation = {};
    imitation.offered.*bit = false;
    EXPECT_PRED_FORMAT2(testing::IsSubstring, name, refusal());
  }
  imitation = {.strideAlignment = 16};
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "strides must be multiples of 16", refusal());
}

TEST_F(Portability, AMetalLayerReachesTheDriver) {
  Result<Ref<Instance>> instance = Instance::create();
  ASSERT_TRUE(instance) << instance.error().message();
  WGPUSurfaceSourceMetalLayer source = WGPU_SURFACE_SOURCE_METAL_LAYER_INIT;
  const auto error = [&] {
    return std::string(Window::create(*instance, {&source.chain}).error().message());
  };
  EXPECT_EQ(error(), "the CAMetalLayer is null");
  source.layer = &imitation;
  EXPECT_EQ(error(), "vkCreateMetalSurfaceEXT failed with VK_ERROR_NATIVE_WINDOW_IN_USE_KHR");
  EXPECT_EQ(imitation.layer, &imitation);
}

}  // namespace
}  // namespace skua::vk
