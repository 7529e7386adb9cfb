// Which of the driver's memory types suits each use of memory.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace skua::vk {

enum class MemoryUse : uint8_t {
  Device,    // Fastest for the GPU.
  Upload,    // The CPU writes it.
  Readback,  // The CPU reads it, and may write it.
  // The CPU writes it through its cache, which suits small writes, and may read it back.
  CachedUpload,
  // The CPU writes much of it, and never reads it. If the CPU can reach all of the GPU's memory, it
  // lies there: the data then crosses the bus as it is written, and the driver has no pages to pin.
  BulkUpload,
};
inline constexpr MemoryUse kMemoryUses[] = {MemoryUse::Device, MemoryUse::Upload,
                                            MemoryUse::Readback, MemoryUse::CachedUpload,
                                            MemoryUse::BulkUpload};

// The best of the types that have a bit in `allowed`. Vulkan promises every buffer and image a
// device-local type, and every buffer a host-visible one.
uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                    MemoryUse use);

}  // namespace skua::vk
