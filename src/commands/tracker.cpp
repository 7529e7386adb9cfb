#include "commands/tracker.h"

#include "resources/bind_group.h"
#include "resources/buffer.h"
#include "resources/texture.h"

namespace skua {

void Tracker::reset() noexcept {
  for (const Tracked& tracked : resources_) {
    if (tracked.holdsReference) {
      tracked.resource->release();
    }
  }
  for (const Retained& each : retained_) {
    each.object->release();
  }
  indices_.clear();
  resources_.clear();
  retained_.clear();
  slotMaps_.clear();
  events_.clear();
  discarded_.clear();
  lateClears_.clear();
  lateClearsDone_ = 0;
  scope_ = 0;
  scopeAfterBarrier_ = 1;
}

// If these two run out of memory halfway, the encoder becomes invalid and never asks again.
Tracker::Retained& Tracker::retained(const Object& object) {
  const auto [index, isNew] = indices_.insert(&object, static_cast<uint32_t>(retained_.size()));
  if (isNew) {
    retained_.push_back({&object});
    object.addRef();
  }
  return retained_[index];
}

// A resource that comes from a bind group or a bundle needs no reference: that has one.
Slot Tracker::slotOf(Resource& resource, ObjectType type, bool needsReference) {
  const auto [slot, isNew] = indices_.insert(&resource, static_cast<Slot>(resources_.size()));
  if (isNew) {
    resources_.push_back({.resource = &resource,
                          .type = static_cast<uint8_t>(type),
                          .holdsReference = needsReference});
    if (needsReference) {
      resource.addRef();
    }
  }
  return slot;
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

Slot Tracker::overwrite(Buffer& buffer, uint64_t size) {
  const Slot slot = mention(buffer);
  resources_[slot].overwritten |= resources_[slot].scope == 0 && size == buffer.size();
  access(slot, kCopyDestination);
  return slot;
}

Slot Tracker::use(Texture& texture, const Subresources& subresources, Usage usage,
                  Contents contents) {
  const Slot slot = mention(texture);
  accessTexture(slot, subresources, usage, contents);
  return slot;
}

void Tracker::use(const BindGroup& group) {
  if (std::exchange(retained(group).scope, scope_) == scope_) {
    return;
  }
  for (const BufferBinding& binding : group.buffers()) {
    access(slotOf(*binding.buffer, WGPUSkuaObjectType_Buffer, false), binding.usage);
  }
  for (const TextureBinding& binding : group.textures()) {
    accessTexture(slotOf(*binding.texture, WGPUSkuaObjectType_Texture, false), binding.subresources,
                  binding.usage, Contents::Needed);
  }
}

uint32_t Tracker::use(const Object& bundle, const Tracker& ofBundle) {
  Retained& entry = retained(bundle);
  if (entry.slotMap == UINT32_MAX) {
    entry.slotMap = static_cast<uint32_t>(slotMaps_.size());
    for (const Tracked& tracked : ofBundle.resources_) {
      slotMaps_.push_back(slotOf(*tracked.resource, static_cast<ObjectType>(tracked.type), false));
    }
  }
  if (std::exchange(entry.scope, scope_) != scope_) {
    const Slot* slots = slotMap(entry.slotMap);
    for (size_t i = 0; i < ofBundle.resources_.size(); ++i) {
      if (ofBundle.resources_[i].type == WGPUSkuaObjectType_Buffer) {
        access(slots[i], ofBundle.resources_[i].usages);
      }
    }
    for (const TextureUse& use : ofBundle.scopeTextures_) {
      accessTexture(slots[use.slot], use.subresources, use.usage, Contents::Needed);
    }
  }
  return entry.slotMap;
}

void Tracker::accessTexture(Slot slot, const Subresources& subresources, Usage usage,
                            Contents contents) {
  access(slot, usage);
  scopeTextures_.push_back({{slot, subresources}, usage});
  if (resources_[slot].hasDiscards) {
    settleDiscards(slot, subresources, contents);
  }
  note(slot, subresources, contents);
}

// Submit can clear only before a command buffer, so what this one discards and then needs, it must
// clear itself.
void Tracker::settleDiscards(Slot slot, const Subresources& subresources, Contents contents) {
  resources_[slot].hasDiscards = false;
  std::erase_if(discarded_, [&](const TexturePart& part) {
    if (part.slot != slot) {
      return false;
    }
    if (!overlap(part.subresources, subresources)) {
      resources_[slot].hasDiscards = true;
      return false;
    }
    if (contents == Contents::Needed) {
      lateClears_.push_back(part);
      note(slot, part.subresources, Contents::Overwritten);
    }
    return true;
  });
}

void Tracker::discard(Slot texture, const Subresources& subresources) {
  resources_[texture].hasDiscards = true;
  discarded_.push_back({texture, subresources});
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

Result<> Tracker::findConflict() const {
  // Only a texture that is written can be in conflict, and few are.
  for (const TextureUse& write : scopeTextures_) {
    if (!(write.usage & kWritingUsages) || areCompatible(resources_[write.slot].usages)) {
      continue;
    }
    for (const TextureUse& other : scopeTextures_) {
      REQUIRE(other.slot != write.slot || other.usage == write.usage ||
                  !overlap(other.subresources, write.subresources),
              "a subresource of {} is used as {} in one usage scope",
              *resources_[write.slot].resource, usagesText(write.usage | other.usage));
    }
  }
  if (conflictingBuffer_) {
    return makeError(ErrorKind::Validation, "{} is used as {} in one usage scope",
                     *resources_[*conflictingBuffer_].resource,
                     usagesText(resources_[*conflictingBuffer_].usages));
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

void Tracker::finish() {
  // A group that was bound but never used must still be whole at submit.
  for (const Retained& each : retained_) {
    if (each.scope == 0 && each.object->type() == WGPUSkuaObjectType_BindGroup) {
      const auto& group = static_cast<const BindGroup&>(*each.object);
      for (const BufferBinding& binding : group.buffers()) {
        slotOf(*binding.buffer, WGPUSkuaObjectType_Buffer, false);
      }
      for (const TextureBinding& binding : group.textures()) {
        slotOf(*binding.texture, WGPUSkuaObjectType_Texture, false);
      }
    }
  }
}

}  // namespace skua
