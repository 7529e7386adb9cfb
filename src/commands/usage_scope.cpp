#include "commands/usage_scope.h"

#include "commands/texture_conflicts.h"

namespace skua {

std::vector<const BindGroup*> UsageScope::groups(const ResourceList& resources) const {
  std::vector<const BindGroup*> groups;
  for (const References::Entry& entry : resources.keptObjects()) {
    if (entry.scope == number_ && entry.object->type() == WGPUSkuaObjectType_BindGroup) {
      groups.push_back(static_cast<const BindGroup*>(entry.object));
    }
  }
  return groups;
}

std::optional<ScopeConflict> UsageScope::searchForConflict(const ResourceList& resources) const {
  SmallVector<const TextureUse*, 16> suspects;
  for (const TextureUse& use : textureUses_) {
    if (!areCompatible(resources.at(use.texture).scope.usages)) {
      suspects.push_back(&use);
    }
  }
  std::sort(suspects.begin(), suspects.end(),
            [](auto a, auto b) { return a->texture < b->texture; });

  SmallVector<SubresourceUse, 16> uses;  // Of one texture.
  for (uint32_t i = 0; i < suspects.size(); ++i) {
    const TextureNumber number = suspects[i]->texture;
    uses.push_back({suspects[i]->subresources, suspects[i]->usage});
    if (i + 1 == suspects.size() || suspects[i + 1]->texture != number) {
      const Texture* texture = resources.at(number).resource;
      if (const auto conflict = findTextureConflict(*texture, {uses.data(), uses.size()})) {
        return ScopeConflict{texture, conflict->place, conflict->usages};
      }
      uses.clear();
    }
  }
  return bufferConflict_;
}

}  // namespace skua
