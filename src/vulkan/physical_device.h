// What one GPU can do, in WebGPU's terms. Everything here is read from the driver once and is
// then fixed. The Instance that found the device owns this description.

#pragma once

#include <skua/skua.h>

#include <string>
#include <vector>

#include "base/result.h"
#include "vulkan/driver_features.h"
#include "vulkan/features.h"
#include "vulkan/functions.h"
#include "vulkan/workarounds.h"

namespace skua::vk {

// The kinds of handle that the driver takes from elsewhere. But for addresses, it gives them too.
struct ExternalHandles {
  bool opaqueMemory = false;
  bool hostAddresses = false;
  bool opaqueSemaphores = false;  // Both timeline and binary ones.
  bool syncFiles = false;
};

// What the driver can do with a texture format.
struct DriverFormat {
  VkFormatFeatureFlags features = 0;
  VkSampleCountFlags sampleCounts = 0;  // Of an attachment that can be sampled and copied too.
};

// How many elements the binding arrays of a pipeline layout may have together.
struct BindingArrayLimits {
  uint32_t resources = 0;
  uint32_t samplers = 0;
};

struct PhysicalDevice {
  // Fails, saying what is missing, if the device cannot run WebGPU.
  static Result<PhysicalDevice> describe(const InstanceFunctions& fn, ExtensionNames ofInstance,
                                         VkPhysicalDevice handle);

  VkPhysicalDevice handle = VK_NULL_HANDLE;
  uint32_t queueFamily = 0;  // Has graphics and compute.

  // For WGPUAdapterInfo.
  std::string vendor;
  std::string name;
  std::string driverName;
  std::string driverInfo;  // Its version.
  std::string description() const { return driverName + " " + driverInfo; }
  WGPUAdapterType type = WGPUAdapterType_Unknown;
  uint32_t subgroupMinSize = 0;
  uint32_t subgroupMaxSize = 0;
  // Empty without the feature SkuaSubgroupMatrix.
  std::vector<WGPUSkuaSubgroupMatrixConfig> subgroupMatrixConfigs;

  FeatureSet features;
  WGPULimits limits = {};
  BindingArrayLimits bindingArrayLimits;  // Zero without the feature SkuaBindingArrays.
  Capabilities capabilities;
  ExternalHandles externalHandles;
  Workarounds workarounds;
  std::vector<const char*> extensions;  // Those that a Device enables.

  VkPhysicalDeviceProperties properties = {};  // `limits.timestampPeriod`, the ids, and so on.
  DriverProperties driverProperties;           // The structs that rows of the API table read.
  VkPhysicalDeviceMemoryProperties memory = {};
  uint64_t maxAllocationSize = 0;
  uint32_t maxComputeWorkgroupSubgroups = 0;
  uint32_t timestampValidBits = 0;
  // Under robustBufferAccess2, a shader may reach a binding's size rounded up to this.
  uint32_t robustAccessAlignment = 4;

  // The formats that stand for these three, which Vulkan does not guarantee.
  VkFormat depth24Plus = VK_FORMAT_UNDEFINED;
  VkFormat depth24PlusStencil8 = VK_FORMAT_UNDEFINED;
  VkFormat stencil8 = VK_FORMAT_UNDEFINED;
  // By indexOf(format). Those of compressed formats are empty.
  std::array<DriverFormat, kEveryTextureFormat.size()> driverFormats = {};
};

}  // namespace skua::vk
