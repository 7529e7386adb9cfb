// Which of a driver's cooperative matrix products WGSL can name. The rules are those of the WebGPU
// proposal subgroup-matrix, under "Mapping".

#include <optional>

#include "vulkan/describe.h"
#include "vulkan/enumerate.h"

namespace skua::vk {

namespace {

// Nothing if WGSL has no such type, or if the driver's shaders cannot declare it.
std::optional<WGPUSkuaSubgroupMatrixComponentType> matrixComponentOf(VkComponentTypeKHR type,
                                                                     const Capabilities& has) {
  const struct {
    VkComponentTypeKHR vulkan;
    WGPUSkuaSubgroupMatrixComponentType component;
    bool isUsable;
  } rows[] = {
      {VK_COMPONENT_TYPE_FLOAT32_KHR, WGPUSkuaSubgroupMatrixComponentType_F32, true},
      {VK_COMPONENT_TYPE_FLOAT16_KHR, WGPUSkuaSubgroupMatrixComponentType_F16,
       has.shaderFloat16 && has.storageBuffer16BitAccess},
      {VK_COMPONENT_TYPE_UINT32_KHR, WGPUSkuaSubgroupMatrixComponentType_U32, true},
      {VK_COMPONENT_TYPE_SINT32_KHR, WGPUSkuaSubgroupMatrixComponentType_I32, true},
      {VK_COMPONENT_TYPE_UINT8_KHR, WGPUSkuaSubgroupMatrixComponentType_U8, has.shaderInt8},
      {VK_COMPONENT_TYPE_SINT8_KHR, WGPUSkuaSubgroupMatrixComponentType_I8, has.shaderInt8},
  };
  for (const auto& row : rows) {
    if (row.vulkan == type && row.isUsable) return row.component;
  }
  return std::nullopt;
}

}  // namespace

Result<std::vector<WGPUSkuaSubgroupMatrixConfig>> findSubgroupMatrixConfigs(
    const InstanceFunctions& fn, const PhysicalDevice& device) {
  std::vector<WGPUSkuaSubgroupMatrixConfig> configs;
  if (!device.capabilities.cooperativeMatrix ||
      !fn.GetPhysicalDeviceCooperativeMatrixPropertiesKHR) {
    return configs;
  }
  const VkCooperativeMatrixPropertiesKHR blank = {
      VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
  TRY_ASSIGN(const auto products,
             enumerateFrom(blank, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
                           fn.GetPhysicalDeviceCooperativeMatrixPropertiesKHR, device.handle));
  for (const VkCooperativeMatrixPropertiesKHR& product : products) {
    const auto component = matrixComponentOf(product.AType, device.capabilities);
    const auto result = matrixComponentOf(product.ResultType, device.capabilities);
    if (component && result && product.BType == product.AType &&
        product.CType == product.ResultType && !product.saturatingAccumulation &&
        product.scope == VK_SCOPE_SUBGROUP_KHR) {
      configs.push_back({*component, *result, product.MSize, product.NSize, product.KSize});
    }
  }
  return configs;
}

}  // namespace skua::vk
