// Zeroing part of a buffer with the GPU.

#pragma once

#include "vulkan/memory.h"

namespace skua::vk {

// The offset and the size are multiples of 4, and the size is not zero.
inline void recordZeros(const Device& device, VkCommandBuffer commands, BufferPlace place,
                        uint64_t size) {
  constexpr uint64_t kAlignment = 16;
  constexpr uint64_t kLongestSafeFill = 4096;
  if (device.workarounds.splitUnalignedFills && size > kLongestSafeFill &&
      place.offset % kAlignment != 0) {
    const uint64_t head = kAlignment - place.offset % kAlignment;
    device.fn.CmdFillBuffer(commands, place.buffer, place.offset, head, 0);
    place.offset += head;
    size -= head;
  }
  device.fn.CmdFillBuffer(commands, place.buffer, place.offset, size, 0);
}

}  // namespace skua::vk
