// Usage scope validation for one texture (WebGPU, "Synchronization"): no subresource may have two
// usages that are not compatible. It costs a sort of the uses, however they overlap.

#pragma once

#include <optional>
#include <span>

#include "resources/texture.h"

namespace skua {

struct SubresourceUse {
  Subresources subresources;
  Usage usage;
};

struct TextureConflict {
  Subresources place;  // One aspect of one mip level of one layer.
  Usages usages;
};

// `uses` are all that one usage scope has of the texture. It reorders them.
std::optional<TextureConflict> findTextureConflict(const Texture& texture,
                                                   std::span<SubresourceUse> uses);

}  // namespace skua
