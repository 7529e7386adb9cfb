// Which of the driver's memory types suits each use of memory.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace skua::vk {

enum class MemoryUse : uint8_t {
  Device,    // Fastest for the GPU.
  Upload,    // The CPU writes it.
  Readback,  // The CPU reads it, and may write it.
};

// The best of the types that have a bit in `allowed`. Vulkan promises every buffer and image a
// device-local type, and every buffer a host-visible one.
uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                    MemoryUse use);

}  // namespace skua::vk
