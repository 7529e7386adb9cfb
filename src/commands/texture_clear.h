// Zeroing part of a texture, for contents that are needed before anything has written them.

#pragma once

#include <span>

#include "commands/barriers.h"
#include "resources/staging.h"

namespace skua {

// Records a scope of its own, which does not wait for earlier work unless a layout changes.
// `subresources` are of one aspect and one mip level. If the clear copies from a buffer of
// zeros, it sets `zeros`, which the caller keeps until the GPU is done.
Result<> recordClear(VkCommandBuffer commandBuffer, Barriers& barriers, const Texture& texture,
                     VkImage image, const Subresources& subresources, Ref<Staging>& zeros);

struct TextureClear {
  const Texture* texture;
  VkImage image;
  Subresources subresources;
};

// The same for many clears, in any order. Neighbouring layers merge, and the clears share scopes.
Result<> recordClears(VkCommandBuffer commandBuffer, Barriers& barriers,
                      std::span<TextureClear> clears, Ref<Staging>& zeros);

}  // namespace skua
