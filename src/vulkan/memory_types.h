// Which of the driver's memory types suits each use of memory.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>

namespace skua::vk {

enum class MemoryUse : uint8_t {
  Device,    // Fastest for the GPU.
  Upload,    // The CPU writes it.
  Readback,  // The CPU reads it, and may write it. It is cached, even at the cost of coherence.
  // The CPU writes it through its cache, which suits small writes, and may read it back.
  CachedUpload,
  // The CPU writes much of it, and never reads it. If the CPU can reach all of the GPU's memory, it
  // lies there: the data then crosses the bus as it is written, and the driver has no pages to pin.
  BulkUpload,
  // An attachment whose contents never leave a render pass. A GPU that renders in tiles may give it
  // no memory at all.
  Transient,
};

constexpr bool isForMapping(MemoryUse use) {
  return use != MemoryUse::Device && use != MemoryUse::Transient;
}

// Where an allocation may go. Memory in any but the best heap for its use is slower.
enum class Heaps : uint8_t { Best, Any };

inline constexpr MemoryUse kBufferUses[] = {MemoryUse::Device, MemoryUse::Upload,
                                            MemoryUse::Readback, MemoryUse::CachedUpload,
                                            MemoryUse::BulkUpload};

// The best of the types that have a bit in `allowed`. Vulkan promises every buffer and image a
// device-local type, and every buffer a host-visible one.
uint32_t chooseType(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                    MemoryUse use);

// Those of the `allowed` types that would serve, and are not in the heap of `type`.
uint32_t typesInOtherHeaps(const VkPhysicalDeviceMemoryProperties& memory, uint32_t allowed,
                           MemoryUse use, uint32_t type);

// Whether some type gets its memory only when the GPU turns out to need it.
bool hasLazyType(const VkPhysicalDeviceMemoryProperties& memory);

}  // namespace skua::vk
