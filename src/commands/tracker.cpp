#include "commands/tracker.h"

#include "commands/binding_errors.h"
#include "commands/texture_conflicts.h"
#include "resources/query_set.h"
#include "resources/texture.h"

namespace skua {

void Tracker::reset() noexcept {
  references_.clear();
  buffers_.clear();
  slots_.clear();
  resources_.clear();
  events_.clear();
  discarded_.clear();
  lateClears_.clear();
  lateClearsDone_ = 0;
  scope_ = lastPass_ = lastInputWrite_ = 0;
  scopeAfterBarrier_ = 1;
}

size_t Tracker::bytes() const {
  constexpr size_t kSlotEntryBytes = 32;  // `slots_` is at most half full.
  return references_.size() * sizeof(References::Entry) + buffers().size_bytes() +
         resources_.size() * (sizeof(Tracked) + kSlotEntryBytes) +
         std::span(scopeTextures_).size_bytes() + contentEvents().size_bytes() +
         std::span(discarded_).size_bytes() + lateClears().size_bytes();
}

void Tracker::shrink_to_fit() {
  const auto shrink = [](auto&... lists) { (lists.shrink_to_fit(), ...); };
  shrink(references_, buffers_, resources_, scopeTextures_, events_, discarded_, lateClears_);
  slots_ = {};
  for (Slot slot = 0; slot < resources_.size(); ++slot) {
    slots_.insert(resources_[slot].resource, slot);
  }
}

// If this runs out of memory halfway, the encoder becomes invalid and never asks again.
Slot Tracker::slotOf(Resource& resource, ObjectType type) {
  const auto [slot, isNew] = slots_.insert(&resource, static_cast<Slot>(resources_.size()));
  if (isNew) {
    resources_.push_back({.resource = &resource, .type = static_cast<uint8_t>(type)});
  }
  return slot;
}

Slot Tracker::mention(Resource& resource) {
  retain(resource);
  return slotOf(resource, resource.type());
}

void Tracker::mention(const BindGroup& group) {
  if (!references_.find(group)) {
    add(group);
    for (const TextureBinding& binding : group.textures()) {
      slotOf(*binding.texture, WGPUSkuaObjectType_Texture);
    }
  }
}

void Tracker::access(Slot slot, Usages usages) {
  Tracked& tracked = resources_[slot];
  if (tracked.scope != scope_) {
    tracked.lastAccess = tracked.scope;
    if (tracked.usages & kWritingUsages) {
      tracked.lastWrite = tracked.scope;
    }
    tracked.scope = scope_;
    tracked.usages = 0;
  }
  tracked.usages |= usages;

  const bool writes = usages & kWritingUsages;
  writes_ |= writes;
  hazard_ |= (writes ? tracked.lastAccess : tracked.lastWrite) >= scopeAfterBarrier_;
  if (!areCompatible(tracked.usages)) [[unlikely]] {
    conflict_ = true;
    if (tracked.type == WGPUSkuaObjectType_Buffer) {
      conflictingBuffer_ = slot;
    }
  }
}

void Tracker::accessBuffer(Buffer& buffer, Usages usages) {
  access(slotOf(buffer, WGPUSkuaObjectType_Buffer), usages);
}

void Tracker::copyTo(Buffer& buffer, uint64_t overwrittenSize) {
  const Slot slot = slotOf(buffer, WGPUSkuaObjectType_Buffer);
  bool mayHaveBeenUsed = resources_[slot].scope != 0;
  if (buffer.isPlainInput()) {
    mayHaveBeenUsed |= lastPass_ != 0;
    hazard_ |= lastPass_ >= scopeAfterBarrier_;
    lastInputWrite_ = scope_;
  }
  resources_[slot].overwritten |= !mayHaveBeenUsed && overwrittenSize == buffer.size();
  access(slot, kCopyDestination);
}

bool Tracker::overwrites(const Buffer& buffer) const {
  const std::optional<Slot> slot = slots_.find(static_cast<const Resource*>(&buffer));
  return slot && resources_[*slot].overwritten;
}

Slot Tracker::use(QuerySet& querySet, Usage usage) {
  const Slot slot = mention(querySet);
  access(slot, usage);
  return slot;
}

Slot Tracker::use(Texture& texture, const Subresources& subresources, Usage usage,
                  Contents contents) {
  const Slot slot = mention(texture);
  accessTexture(slot, subresources, usage, contents);
  return slot;
}

void Tracker::use(const BindGroup& group) {
  for (const BufferBinding& binding : group.buffers()) {
    if (!binding.isPlainInput) {
      accessBuffer(*binding.buffer, binding.usage);
    }
  }
  for (const TextureBinding& binding : group.textures()) {
    accessTexture(slotOf(*binding.texture, WGPUSkuaObjectType_Texture), binding.subresources,
                  binding.usage, Contents::Needed);
  }
}

BufferSlot Tracker::use(const Object& bundle, const Tracker& ofBundle) {
  References::Entry* entry = references_.find(bundle);
  if (!entry) {
    entry = &references_.add(bundle, buffers_.size());
    buffers_.append(ofBundle.buffers_.data(), ofBundle.buffers_.size());
  }
  if (std::exchange(entry->scope, scope_) != scope_) {
    for (const Tracked& tracked : ofBundle.resources_) {
      if (tracked.type == WGPUSkuaObjectType_Buffer) {
        accessBuffer(static_cast<Buffer&>(*tracked.resource), tracked.usages);
      }
    }
    for (const TextureUse& use : ofBundle.scopeTextures_) {
      accessTexture(slotOf(*ofBundle.resources_[use.slot].resource, WGPUSkuaObjectType_Texture),
                    use.subresources, use.usage, Contents::Needed);
    }
  }
  return entry->firstBuffer;
}

void Tracker::accessTexture(Slot slot, const Subresources& subresources, Usage usage,
                            Contents contents) {
  access(slot, usage);
  scopeTextures_.push_back({{slot, subresources}, usage});
  if (resources_[slot].discards != UINT32_MAX) {
    settleDiscards(slot, subresources, contents);
  }
  note(slot, subresources, contents);
}

// Submit can clear only before a command buffer, so what this one discards and then needs, it must
// clear itself.
void Tracker::settleDiscards(Slot slot, const Subresources& subresources, Contents contents) {
  SubresourceSet& discarded = discarded_[resources_[slot].discards];
  if (contents == Contents::Needed) {
    std::vector<Subresources> parts;
    discarded.list(subresources, parts);
    for (const Subresources& part : parts) {
      lateClears_.push_back({slot, part});
      note(slot, part, Contents::Overwritten);
    }
  }
  discarded.erase(subresources);
}

void Tracker::discard(Slot texture, const Subresources& subresources) {
  Tracked& tracked = resources_[texture];
  if (tracked.discards == UINT32_MAX) {
    discarded_.emplace_back(static_cast<const Texture&>(*tracked.resource).whole());
    tracked.discards = static_cast<uint32_t>(discarded_.size() - 1);
  }
  discarded_[tracked.discards].insert(subresources);
  note(texture, subresources, Contents::Discarded);
}

void Tracker::note(Slot slot, const Subresources& subresources, Contents contents) {
  uint32_t& last = resources_[slot].lastEvent;
  const bool isDefinedAlready = last != UINT32_MAX &&
                                events_[last].contents != Contents::Discarded &&
                                equal(events_[last].subresources, subresources);
  if (contents == Contents::Discarded || !isDefinedAlready) {
    events_.push_back({{slot, subresources}, contents});
    last = static_cast<uint32_t>(events_.size() - 1);
  }
}

std::vector<const BindGroup*> Tracker::groupsOfScope(std::span<const BindGroup* const> groups,
                                                     uint32_t groupMask) const {
  std::vector<const BindGroup*> all;
  for (const uint32_t index : SetBits(groupMask)) {
    all.push_back(groups[index]);
  }
  for (const References::Entry& entry : references_.entries()) {
    if (entry.scope == scope_ && entry.object->type() == WGPUSkuaObjectType_BindGroup) {
      all.push_back(static_cast<const BindGroup*>(entry.object));
    }
  }
  return all;
}

Result<> Tracker::findConflict(std::span<const BindGroup* const> groups, uint32_t groupMask) const {
  const auto withBindings = [&](Error error, const Resource& resource, const Subresources& part) {
    return std::move(error).withNotes(
        [&] { return bindingsOf(resource, part, groupsOfScope(groups, groupMask)); });
  };

  // A texture can be in conflict only if its usages would be as a whole, which is true of few.
  SmallVector<const TextureUse*, 16> suspects;
  for (const TextureUse& use : scopeTextures_) {
    if (!areCompatible(resources_[use.slot].usages)) {
      suspects.push_back(&use);
    }
  }
  std::sort(suspects.begin(), suspects.end(), [](auto a, auto b) { return a->slot < b->slot; });
  SmallVector<SubresourceUse, 16> uses;
  for (uint32_t i = 0; i < suspects.size(); ++i) {
    const Slot slot = suspects[i]->slot;
    uses.push_back({suspects[i]->subresources, suspects[i]->usage});
    if (i + 1 == suspects.size() || suspects[i + 1]->slot != slot) {
      const auto& texture = static_cast<const Texture&>(*resources_[slot].resource);
      if (const auto conflict = findTextureConflict(texture, {uses.data(), uses.size()})) {
        return withBindings(conflictError(texture, *conflict), texture, conflict->place);
      }
      uses.clear();
    }
  }
  if (conflictingBuffer_) {
    const Tracked& buffer = resources_[*conflictingBuffer_];
    return withBindings(makeError(ErrorKind::Validation, "{} is used as {} in one usage scope",
                                  *buffer.resource, usagesText(buffer.usages)),
                        *buffer.resource, {});
  }
  return {};
}

ScopeEntry Tracker::endScope() {
  const auto clearCount = static_cast<uint32_t>(lateClears_.size() - lateClearsDone_);
  lateClearsDone_ = lateClears_.size();
  const bool barrier = hazard_ || clearCount != 0;
  if (barrier) {
    scopeAfterBarrier_ = scope_;
  }
  return {barrier, clearCount};
}

ScopeEntry Tracker::repeatScope() {
  hazard_ = writes_;
  return endScope();
}

}  // namespace skua
