#include "commands/tracker.h"

#include "device/device.h"

namespace skua {

void Tracker::use(Buffer& buffer, Usages usages) {
  TrackedBuffer& tracked = resources_.track(buffer);
  scope_.add(tracked, usages);
  hazards_.add(buffer, tracked.hazards, 0, UINT64_MAX, usages & kWritingUsages);
}

void Tracker::copyFrom(Buffer& buffer, uint64_t offset, uint64_t size) {
  TrackedBuffer& tracked = resources_.track(buffer);
  scope_.add(tracked, kCopySource);
  hazards_.add(buffer, tracked.hazards, offset, offset + size, false);
}

void Tracker::copyTo(Buffer& buffer, uint64_t offset, uint64_t size, bool writesAll) {
  TrackedBuffer& tracked = resources_.track(buffer);
  bool mayHaveBeenUsed = tracked.scope.scope != ScopeNumber::None;
  if (buffer.isReadOnlyInPasses()) {
    mayHaveBeenUsed |= hazards_.hasReadAllReadOnlyBuffers();
    hazards_.writeReadOnlyBuffer();
  }
  tracked.isOverwritten |= !mayHaveBeenUsed && writesAll && size == buffer.size();
  scope_.add(tracked, kCopyDestination);
  hazards_.add(buffer, tracked.hazards, offset, offset + size, true);
}

void Tracker::useInDispatch(const BindGroup& group, const uint32_t* dynamicOffsets,
                            AccessedBindings accessed) {
  const bool tracksAll = hazards_.hasWrittenReadOnlyBuffer();
  for (const BufferBinding& binding : group.buffers()) {
    const uint64_t offset = binding.offset + (binding.hasDynamicOffset ? *dynamicOffsets++ : 0);
    if (binding.isReadOnlyInPasses && !tracksAll) {
      continue;
    }
    TrackedBuffer& tracked = resources_.track(*binding.buffer);
    scope_.add(tracked, binding.usage);
    if (accessed.has(binding.binding)) {
      const bool writes = accessed.writes(binding.binding, binding.usage);
      hazards_.add(*binding.buffer, tracked.hazards, offset, offset + binding.size, writes);
      if (offset != binding.offset && group.device().vulkan().workarounds.orderUnmovedBindings) {
        hazards_.add(*binding.buffer, tracked.hazards, binding.offset,
                     binding.offset + binding.size, writes);
      }
    }
  }
  for (const TextureBinding& binding : group.textures()) {
    const TextureUse use{{resources_.track(*binding.texture), binding.subresources}, binding.usage};
    TrackedTexture& tracked = resources_.at(use.texture);
    scope_.add(tracked, use);
    contents_.use(tracked, use, Contents::Needed);
    if (accessed.has(binding.binding)) {
      addAccess(tracked, use.subresources, accessed.writes(binding.binding, binding.usage));
    }
  }
}

// Subresources are numbered by mip level and then by layer, whatever their aspect. So the range is
// exact for one mip level, and for several it also has the other layers that lie between.
void Tracker::addAccess(TrackedTexture& texture, const Subresources& subresources, bool writes) {
  const auto [aspects, firstMip, mipCount, firstLayer, layerCount] = subresources;
  hazards_.add(*texture.resource, texture.hazards, uint64_t{firstMip} << 32 | firstLayer,
               uint64_t{firstMip + mipCount - 1} << 32 | (firstLayer + layerCount), writes);
}

void Tracker::use(const BindGroup& group) {
  for (const BufferBinding& binding : group.buffers()) {
    if (!binding.isReadOnlyInPasses) {
      use(*binding.buffer, binding.usage);
    }
  }
  for (const TextureBinding& binding : group.textures()) {
    use({{resources_.track(*binding.texture), binding.subresources}, binding.usage},
        Contents::Needed);
  }
}

void Tracker::use(const TextureUse& use, Contents contents) {
  TrackedTexture& texture = resources_.at(use.texture);
  scope_.add(texture, use);
  addAccess(texture, use.subresources, use.usage & kWritingUsages);
  contents_.use(texture, use, contents);
}

void Tracker::use(QuerySetNumber querySet, Usage usage) {
  TrackedQuerySet& tracked = resources_.at(querySet);
  hazards_.add(*tracked.resource, tracked.hazards, 0, UINT64_MAX, usage & kWritingUsages);
}

// A bundle is one scope, which its tracker still has open. So that scope has all of its uses.
BufferNumber Tracker::listAndUse(const Object& bundle, const Tracker& ofBundle) {
  SKUA_CHECK(ofBundle.scope_.number() == ScopeNumber{1});
  References::Entry& entry = resources_.keep(bundle, ofBundle.resources_);
  if (scope_.addOnce(entry)) {
    for (const TrackedBuffer& buffer : ofBundle.resources_.trackedBuffers()) {
      use(*buffer.resource, buffer.scope.usages);
    }
    for (TextureUse each : ofBundle.scope_.textureUses()) {
      each.texture = resources_.track(*ofBundle.resources_.at(each.texture).resource);
      use(each, Contents::Needed);
    }
  }
  return entry.firstBuffer;
}

bool Tracker::overwrites(const Buffer& buffer) const {
  const TrackedBuffer* tracked = resources_.findTracked(buffer);
  return tracked && tracked->isOverwritten;
}

void Tracker::reset() noexcept {
  resources_.reset();
  scope_.reset();
  hazards_.reset();
  contents_.reset();
}

void Tracker::shrink_to_fit() {
  resources_.shrink_to_fit();
  scope_.shrink_to_fit();
  hazards_.shrink_to_fit();
  contents_.shrink_to_fit();
}

}  // namespace skua
