// What follows from the rows of features: the questions to the driver, what an adapter offers, and
// what a device enables. The driver is the real one, with a part hidden.

#include <gtest/gtest.h>

#include <cctype>
#include <cstring>
#include <set>

#include "base/enums.h"
#include "vulkan/device.h"
#include "vulkan/feature_rows.h"

namespace skua::vk {
namespace {

// What the stand-ins hide, and what they have seen.
struct Driver {
  std::string hiddenExtension;
  std::string layerVersion;  // If set, a validation layer of this version seems to listen.
  void (*changeFeatures)(VkPhysicalDeviceFeatures2&) = nullptr;

  std::set<VkStructureType> queried;
  std::set<VkStructureType> chainedAtCreation;
  std::set<std::string> enabledExtensions;
  VkPhysicalDeviceFeatures enabledBits = {};
} driver;

void addChain(const void* chain, std::set<VkStructureType>& types) {
  for (auto* link = static_cast<const VkBaseInStructure*>(chain); link; link = link->pNext) {
    types.insert(link->sType);
  }
}

PFN_vkEnumerateDeviceExtensionProperties realEnumerate;
PFN_vkGetPhysicalDeviceFeatures2 realGetFeatures;
PFN_vkGetPhysicalDeviceProperties2 realGetProperties;
PFN_vkCreateDevice realCreateDevice;
PFN_vkGetPhysicalDeviceToolPropertiesEXT realGetTools;

VkResult enumerate(VkPhysicalDevice device, const char* layer, uint32_t* count,
                   VkExtensionProperties* out) {
  const VkResult result = realEnumerate(device, layer, count, out);
  for (uint32_t i = 0; out && i < *count; ++i) {
    if (out[i].extensionName == driver.hiddenExtension) out[i].extensionName[0] = '_';
  }
  return result;
}

void getFeatures(VkPhysicalDevice device, VkPhysicalDeviceFeatures2* out) {
  addChain(out, driver.queried);
  realGetFeatures(device, out);
  if (driver.changeFeatures) driver.changeFeatures(*out);
}

void getProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties2* out) {
  addChain(out, driver.queried);
  realGetProperties(device, out);
}

VkResult createDevice(VkPhysicalDevice device, const VkDeviceCreateInfo* info,
                      const VkAllocationCallbacks* allocator, VkDevice* out) {
  addChain(info->pNext, driver.chainedAtCreation);
  driver.enabledExtensions = {info->ppEnabledExtensionNames,
                              info->ppEnabledExtensionNames + info->enabledExtensionCount};
  driver.enabledBits = static_cast<const VkPhysicalDeviceFeatures2*>(info->pNext)->features;
  return realCreateDevice(device, info, allocator, out);
}

VkResult getTools(VkPhysicalDevice device, uint32_t* count, VkPhysicalDeviceToolProperties* out) {
  if (driver.layerVersion.empty()) return realGetTools(device, count, out);
  *count = 1;
  if (out) {
    std::string_view("VK_LAYER_KHRONOS_validation").copy(out->layer, sizeof out->layer);
    driver.layerVersion.copy(out->version, sizeof out->version);
  }
  return VK_SUCCESS;
}

PFN_vkVoidFunction intercept(const char* name, PFN_vkVoidFunction real) {
  PFN_vkVoidFunction entry = real;
  const auto standIn = [&]<typename Function>(const char* wanted, Function& keep, Function with) {
    if (std::strcmp(name, wanted) != 0) return;
    keep = reinterpret_cast<Function>(real);
    entry = reinterpret_cast<PFN_vkVoidFunction>(with);
  };
  standIn("vkEnumerateDeviceExtensionProperties", realEnumerate, &enumerate);
  standIn("vkGetPhysicalDeviceFeatures2", realGetFeatures, &getFeatures);
  standIn("vkGetPhysicalDeviceProperties2", realGetProperties, &getProperties);
  standIn("vkCreateDevice", realCreateDevice, &createDevice);
  standIn("vkGetPhysicalDeviceToolPropertiesEXT", realGetTools, &getTools);
  return entry;
}

class FeatureRows : public testing::Test {
 protected:
  FeatureRows() {
    driver = {};
    setInterceptor(intercept);
  }
  ~FeatureRows() override { setInterceptor(nullptr); }

  // Describes the first physical device, and makes a device of it.
  static PhysicalDevice open() {
    Result<Ref<Instance>> instance = Instance::create();
    if (!instance) throw std::runtime_error(std::string(instance.error().message()));
    const PhysicalDevice& physical = (*instance)->physicalDevices.front();
    EXPECT_TRUE(Device::create(*instance, physical));
    return physical;
  }
};

TEST_F(FeatureRows, AFeatureIsOfferedAndItsBitEnabledOnlyIfTheDriverHasTheBit) {
  const FeatureSet all = open().features;
  EXPECT_TRUE(all.has(WGPUFeatureName_SkuaPolygonModes));
  EXPECT_TRUE(driver.enabledBits.fillModeNonSolid);
  EXPECT_FALSE(driver.enabledBits.logicOp) << "no row names it";

  driver.changeFeatures = [](auto& offered) { offered.features.fillModeNonSolid = VK_FALSE; };
  FeatureSet fewer = open().features;
  EXPECT_FALSE(fewer.has(WGPUFeatureName_SkuaPolygonModes));
  EXPECT_FALSE(driver.enabledBits.fillModeNonSolid);
  fewer.add(WGPUFeatureName_SkuaPolygonModes);
  EXPECT_EQ(fewer.list(), all.list());
}

TEST_F(FeatureRows, AFeatureGoesWithTheOneThatItImplies) {
  EXPECT_TRUE(open().features.has(WGPUFeatureName_TextureCompressionBCSliced3D));
  driver.changeFeatures = [](auto& offered) { offered.features.textureCompressionBC = VK_FALSE; };
  const FeatureSet features = open().features;
  EXPECT_FALSE(features.has(WGPUFeatureName_TextureCompressionBC));
  EXPECT_FALSE(features.has(WGPUFeatureName_TextureCompressionBCSliced3D));
}

TEST_F(FeatureRows, ADriverWithoutARequiredBitIsRefusedByItsName) {
  driver.changeFeatures = [](auto& offered) { offered.features.imageCubeArray = VK_FALSE; };
  const auto instance = Instance::create();
  ASSERT_FALSE(instance);
  EXPECT_PRED_FORMAT2(testing::IsSubstring, "it lacks the Vulkan feature imageCubeArray",
                      std::string(instance.error().message()));
}

TEST_F(FeatureRows, TheStructsOfAnExtensionAreChainedOnlyIfTheDriverHasIt) {
  constexpr auto kBits = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT;
  constexpr auto kProperties = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT;
  for (const std::string hidden : {"", "VK_EXT_robustness2"}) {
    driver = {.hiddenExtension = hidden};
    const PhysicalDevice physical = open();
    const bool has = hidden.empty();
    EXPECT_EQ(driver.queried.contains(kBits), has);
    EXPECT_EQ(driver.queried.contains(kProperties), has);
    EXPECT_EQ(driver.chainedAtCreation.contains(kBits), has);
    EXPECT_EQ(driver.enabledExtensions.contains("VK_EXT_robustness2"), has);
    EXPECT_EQ(physical.capabilities.robustBufferAccess2, has);
  }
}

TEST_F(FeatureRows, AnExtensionIsEnabledOnlyWithTheOneThatItDependsOn) {
  EXPECT_TRUE(open().capabilities.swapchain);
  EXPECT_TRUE(driver.enabledExtensions.contains("VK_KHR_swapchain_mutable_format"));
  driver.hiddenExtension = "VK_KHR_swapchain";
  EXPECT_FALSE(open().capabilities.swapchainMutableFormat);
  EXPECT_FALSE(driver.enabledExtensions.contains("VK_KHR_swapchain_mutable_format"));
}

TEST_F(FeatureRows, SixtyFourBitAtomicsNeedSixtyFourBitIntegers) {
  if (!open().features.has(WGPUFeatureName_SkuaAtomicVec2uMinMax)) {
    GTEST_SKIP() << "the driver has no 64-bit atomics";
  }
  EXPECT_TRUE(driver.enabledBits.shaderInt64);
  driver.changeFeatures = [](auto& offered) { offered.features.shaderInt64 = VK_FALSE; };
  EXPECT_FALSE(open().features.has(WGPUFeatureName_SkuaAtomicVec2uMinMax));
}

TEST_F(FeatureRows, MatrixProductsAreListedOnlyWithTheirFeature) {
  if (!open().features.has(WGPUFeatureName_SkuaSubgroupMatrix)) {
    GTEST_SKIP() << "the driver has no cooperative matrices";
  }
  EXPECT_TRUE(driver.enabledExtensions.contains("VK_KHR_cooperative_matrix"));
  EXPECT_TRUE(driver.chainedAtCreation.contains(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR));
  driver.changeFeatures = [](auto& offered) {
    for (auto* link = static_cast<VkBaseOutStructure*>(offered.pNext); link; link = link->pNext) {
      if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
        reinterpret_cast<VkPhysicalDeviceVulkan13Features*>(link)->computeFullSubgroups = VK_FALSE;
      }
    }
  };
  const PhysicalDevice physical = open();
  EXPECT_FALSE(physical.features.has(WGPUFeatureName_SkuaSubgroupMatrix));
  EXPECT_TRUE(physical.subgroupMatrixConfigs.empty());
}

TEST_F(FeatureRows, CooperativeMatricesAreNotUsedUnderALayerThatIsOlder) {
  if (!open().features.has(WGPUFeatureName_SkuaSubgroupMatrix)) {
    GTEST_SKIP() << "the driver has no cooperative matrices";
  }
  for (const std::string version : {"239", "255", "1.4.341"}) {
    driver = {.layerVersion = version};
    const bool isUsed = version != "239";
    EXPECT_EQ(open().features.has(WGPUFeatureName_SkuaSubgroupMatrix), isUsed) << version;
    EXPECT_EQ(driver.enabledExtensions.contains("VK_KHR_cooperative_matrix"), isUsed) << version;
  }
}

TEST(WgslExtensions, EachHasOneFeatureWhichItsDiagnosticsName) {
  const auto letters = [](std::string_view name) {
    std::string found;
    for (const char each : name) {
      if (each != '-') found += static_cast<char>(std::tolower(each));
    }
    // A standard feature that webgpu.h lacks has Skua's prefix in C alone.
    return found.starts_with("skua") ? found.substr(4) : found;
  };
  for (const wgsl::Extension extension : wgsl::kAll<wgsl::Extension>) {
    if (extension == wgsl::Extension::Print) continue;  // It needs no feature.
    std::vector<std::string> features;
    for (const FeatureRow& row : featureRows()) {
      if (row.wgslExtension == extension) features.push_back(letters(::toText(row.name)));
    }
    EXPECT_EQ(features, std::vector{letters(rowOf(extension).feature)});
  }
}

TEST(FeatureSets, HoldEachFeatureApartAndNoOtherValue) {
  FeatureSet all;
  for (const WGPUFeatureName feature : kEveryFeatureName) {
    EXPECT_EQ(FeatureSet{feature}.list(), std::vector{feature});
    all.add(feature);
  }
  for (const uint32_t block : {0U, 0x50000U, 0x534B0000U, 0x7FFFFF00U}) {
    for (uint32_t value = block; value < block + 256; ++value) {
      const auto feature = static_cast<WGPUFeatureName>(value);
      EXPECT_EQ(all.has(feature), isKnown(feature)) << value;
    }
  }
}

}  // namespace
}  // namespace skua::vk
