// The ways in which commands use a resource, and ranges of a texture's subresources.

#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <string>

#include "base/math.h"

namespace skua {

// The specification's internal usages, and the two of copies. A set of them is a Usages.
enum Usage : uint16_t {
  kInput = 1 << 0,
  kConstant = 1 << 1,
  kStorageRead = 1 << 2,
  kAttachmentRead = 1 << 3,
  kCopySource = 1 << 4,
  kStorage = 1 << 5,
  kAttachment = 1 << 6,
  kCopyDestination = 1 << 7,
  // The specification counts a write-only storage texture as kStorage, but the conformance suite
  // requires that it not share a scope with a read-write one.
  kStorageWrite = 1 << 8,
};
using Usages = uint16_t;
inline constexpr uint32_t kUsageCount = std::bit_width(Usages{kStorageWrite});

inline constexpr Usages kWritableStorage = kStorage | kStorageWrite;
inline constexpr Usages kWritingUsages = kWritableStorage | kAttachment | kCopyDestination;

// Whether one subresource may have all of these in one usage scope.
constexpr bool areCompatible(Usages usages) {
  return !(usages & kWritingUsages) || (usages & (usages - 1)) == 0;
}

// For messages: "a writable storage binding and a vertex, index or indirect buffer".
std::string usagesText(Usages usages);

// A 3D texture has one layer, so that each of its mip levels is one subresource.
using Subresources = VkImageSubresourceRange;

constexpr bool overlap(const Subresources& a, const Subresources& b) {
  return (a.aspectMask & b.aspectMask) != 0 &&
         overlap(a.baseMipLevel, a.levelCount, b.baseMipLevel, b.levelCount) &&
         overlap(a.baseArrayLayer, a.layerCount, b.baseArrayLayer, b.layerCount);
}

constexpr bool equal(const Subresources& a, const Subresources& b) {
  return a.aspectMask == b.aspectMask && a.baseMipLevel == b.baseMipLevel &&
         a.levelCount == b.levelCount && a.baseArrayLayer == b.baseArrayLayer &&
         a.layerCount == b.layerCount;
}

}  // namespace skua
