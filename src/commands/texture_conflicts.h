// The specification's usage scope validation for one texture: no subresource may have two usages
// that are not compatible. It costs a sort of the uses, however they overlap.

#pragma once

#include <span>

#include "resources/texture.h"

namespace skua {

struct SubresourceUse {
  Subresources subresources;
  Usage usage;
};

// `uses` are all that one usage scope has of the texture. It reorders them.
Result<> validateNoConflict(const Texture& texture, std::span<SubresourceUse> uses);

}  // namespace skua
