// The parts that Skua uses of Vulkan extensions that are newer than the oldest headers it builds
// with, which are Debian 12's. Each is declared only if Vulkan's headers lack it.

#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>

namespace skua::vk {

// A validation layer reports each use of an extension that its own headers lack as an error. So
// under a layer that is older than one of these, that extension is not used.
struct NewerExtension {
  std::string_view name;
  uint32_t firstHeaderVersion;  // The VK_HEADER_VERSION that brought it.
};

inline constexpr NewerExtension kNewerExtensions[] = {{"VK_KHR_cooperative_matrix", 255}};

}  // namespace skua::vk

#ifndef VK_KHR_cooperative_matrix
#define VK_KHR_cooperative_matrix 1

#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_FEATURES_KHR \
  static_cast<VkStructureType>(1000506000)
#define VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR static_cast<VkStructureType>(1000506001)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_MATRIX_PROPERTIES_KHR \
  static_cast<VkStructureType>(1000506002)

// These two are numbers, since a driver also reports values that are not named here.
using VkComponentTypeKHR = uint32_t;
#define VK_COMPONENT_TYPE_FLOAT16_KHR 0U
#define VK_COMPONENT_TYPE_FLOAT32_KHR 1U
#define VK_COMPONENT_TYPE_SINT8_KHR 3U
#define VK_COMPONENT_TYPE_SINT32_KHR 5U
#define VK_COMPONENT_TYPE_UINT8_KHR 7U
#define VK_COMPONENT_TYPE_UINT32_KHR 9U

using VkScopeKHR = uint32_t;
#define VK_SCOPE_SUBGROUP_KHR 3U

struct VkPhysicalDeviceCooperativeMatrixFeaturesKHR {
  VkStructureType sType;
  void* pNext;
  VkBool32 cooperativeMatrix;
  VkBool32 cooperativeMatrixRobustBufferAccess;
};

struct VkPhysicalDeviceCooperativeMatrixPropertiesKHR {
  VkStructureType sType;
  void* pNext;
  VkShaderStageFlags cooperativeMatrixSupportedStages;
};

struct VkCooperativeMatrixPropertiesKHR {
  VkStructureType sType;
  void* pNext;
  uint32_t MSize;
  uint32_t NSize;
  uint32_t KSize;
  VkComponentTypeKHR AType;
  VkComponentTypeKHR BType;
  VkComponentTypeKHR CType;
  VkComponentTypeKHR ResultType;
  VkBool32 saturatingAccumulation;
  VkScopeKHR scope;
};

using PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR =
    VkResult(VKAPI_PTR*)(VkPhysicalDevice, uint32_t*, VkCooperativeMatrixPropertiesKHR*);
#endif
