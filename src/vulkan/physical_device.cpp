#include "vulkan/physical_device.h"

#include <algorithm>
#include <vector>

#include "vulkan/describe.h"
#include "vulkan/portability.h"

namespace skua::vk {

namespace {

std::string vendorName(uint32_t id) {
  static constexpr std::pair<uint32_t, const char*> kVendors[] = {
      {0x1002, "amd"},    {0x1010, "img-tec"},   {0x106B, "apple"},   {0x10DE, "nvidia"},
      {0x13B5, "arm"},    {0x1414, "microsoft"}, {0x144D, "samsung"}, {0x14E4, "broadcom"},
      {0x1AE0, "google"}, {0x5143, "qualcomm"},  {0x8086, "intel"},   {VK_VENDOR_ID_MESA, "mesa"}};
  for (const auto& [known, name] : kVendors) {
    if (known == id) return name;
  }
  return "";
}

WGPUAdapterType adapterType(VkPhysicalDeviceType type) {
  switch (type) {
    case VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU: return WGPUAdapterType_DiscreteGPU;
    case VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU: return WGPUAdapterType_IntegratedGPU;
    case VK_PHYSICAL_DEVICE_TYPE_CPU: return WGPUAdapterType_CPU;
    default: return WGPUAdapterType_Unknown;
  }
}

void copyProperties(PhysicalDevice& device) {
  const DriverProperties& from = device.driverProperties;
  device.vendor = vendorName(device.properties.vendorID);
  device.name = device.properties.deviceName;
  device.driverName = from.v12.driverName;
  device.driverInfo = from.v12.driverInfo;
  device.type = adapterType(device.properties.deviceType);
  device.workarounds = Workarounds::of(
      {from.v12.driverID, device.properties.driverVersion, device.properties.deviceID});
  device.subgroupMinSize = from.v13.minSubgroupSize;
  device.subgroupMaxSize = from.v13.maxSubgroupSize;
  device.maxComputeWorkgroupSubgroups = from.v13.maxComputeWorkgroupSubgroups;
  device.maxAllocationSize = from.v11.maxMemoryAllocationSize;
  device.robustAccessAlignment = static_cast<uint32_t>(
      std::max({VkDeviceSize{4}, from.robustness2.robustStorageBufferAccessSizeAlignment,
                from.robustness2.robustUniformBufferAccessSizeAlignment}));
}

Result<> chooseQueueFamily(const InstanceFunctions& fn, PhysicalDevice& device) {
  uint32_t count = 0;
  fn.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, nullptr);
  std::vector<VkQueueFamilyProperties> families(count);
  fn.GetPhysicalDeviceQueueFamilyProperties(device.handle, &count, families.data());
  const auto found = std::find_if(families.begin(), families.end(), [](const auto& family) {
    return hasAll(family.queueFlags, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT);
  });
  REQUIRE(found != families.end(), "it has no queue for both graphics and compute");
  device.queueFamily = static_cast<uint32_t>(found - families.begin());
  device.timestampValidBits = found->timestampValidBits;
  return {};
}

}  // namespace

Result<PhysicalDevice> PhysicalDevice::describe(const InstanceFunctions& fn,
                                                ExtensionNames ofInstance,
                                                VkPhysicalDevice handle) {
  PhysicalDevice device = {.handle = handle};
  fn.GetPhysicalDeviceProperties(handle, &device.properties);
  const uint32_t version = device.properties.apiVersion;
  REQUIRE(version >= VK_API_VERSION_1_3, "its driver has only Vulkan {}.{}",
          VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version));

  TRY(queryDriver(fn, ofInstance, device));

  VkPhysicalDeviceMemoryProperties2 memory = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2};
  fn.GetPhysicalDeviceMemoryProperties2(handle, &memory);
  device.memory = memory.memoryProperties;

  copyProperties(device);
  TRY(chooseQueueFamily(fn, device));
  TRY(chooseDepthStencilFormats(fn, device));
  findDriverFormats(fn, device);
  TRY(findLimits(device));
  TRY_ASSIGN(device.subgroupMatrixConfigs, findSubgroupMatrixConfigs(fn, device));
  device.externalHandles = findExternalHandles(fn, device);
  device.features = findFeatures(fn, device);
  if (!device.features.has(WGPUFeatureName_SkuaSubgroupMatrix)) {
    device.subgroupMatrixConfigs.clear();
  }
  if (device.features.has(WGPUFeatureName_SkuaBindingArrays)) {
    device.bindingArrayLimits = findBindingArrayLimits(device);
  }
  TRY(keepToPortableSubset(fn, device));
  return device;
}

}  // namespace skua::vk
