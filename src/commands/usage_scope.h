// The Tracker's part for usage scopes: it finds a resource that one scope uses in two ways that are
// not compatible (WebGPU, "Resource Usages" and "Synchronization").
//
// A *usage scope* is a dispatch, a render pass or a render bundle. Skua makes each copy and each
// query outside a render pass a scope too, so that all the work of a command buffer lies in scopes.
// One scope is open at a time.
//
// Each resource's ScopeRecord gathers its usages in the open scope. For a buffer that decides the
// matter. A texture's subresources are compared only if its usages are incompatible taken together,
// which is rare.

#pragma once

#include <optional>

#include "commands/resource_list.h"

namespace skua {

struct ScopeConflict {
  const Resource* resource;
  Subresources place;  // Of a texture: one aspect of one mip level of one layer.
  Usages usages;
};

class UsageScope {
 public:
  ScopeNumber number() const { return number_; }

  // Closes the open scope, if there is one, and opens the next.
  void begin() {
    number_ = ScopeNumber{static_cast<uint32_t>(number_) + 1};
    mayConflict_ = false;
    bufferConflict_.reset();
    textureUses_.clear();
  }

  void add(TrackedBuffer& buffer, Usages usages) {
    if (!gather(buffer.scope, usages)) [[unlikely]] {
      bufferConflict_ = {buffer.resource, {}, buffer.scope.usages};
    }
  }

  void add(TrackedTexture& texture, const TextureUse& use) {
    gather(texture.scope, use.usage);
    textureUses_.push_back(use);
  }

  // Notes that a bind group or a bundle is in the open scope. Returns false if it was already, in
  // which case its uses need not be added again.
  bool addOnce(References::Entry& entry) { return std::exchange(entry.scope, number_) != number_; }

  // The bind groups that addOnce() has noted in the open scope.
  std::vector<const BindGroup*> groups(const ResourceList& resources) const;
  std::span<const TextureUse> textureUses() const { return textureUses_; }

  // The specification's "usage scope validation", of the open scope.
  std::optional<ScopeConflict> findConflict(const ResourceList& resources) const {
    return mayConflict_ ? searchForConflict(resources) : std::nullopt;
  }

  void reset() noexcept { number_ = ScopeNumber::None; }
  size_t bytes() const { return textureUses().size_bytes(); }
  void shrink_to_fit() { textureUses_.shrink_to_fit(); }

 private:
  // Adds usages to a resource's record. Returns whether all that it has are compatible.
  bool gather(ScopeRecord& record, Usages usages) {
    SKUA_CHECK(number_ != ScopeNumber::None);
    record = {number_, record.scope == number_ ? Usages(record.usages | usages) : usages};
    if (!areCompatible(record.usages)) [[unlikely]] {
      mayConflict_ = true;
      return false;
    }
    return true;
  }

  std::optional<ScopeConflict> searchForConflict(const ResourceList& resources) const;

  ScopeNumber number_ = ScopeNumber::None;
  bool mayConflict_ = false;  // Some resource has usages that are incompatible taken together.
  std::optional<ScopeConflict> bufferConflict_;
  std::vector<TextureUse> textureUses_;
};

}  // namespace skua
