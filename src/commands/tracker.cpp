#include "commands/tracker.h"

#include "device/device.h"

namespace skua {
namespace {

// A texture's texels are numbered by mip level, then by layer, and then in Z-order, whatever their
// aspect and slice. The numbers of a box lie between those of its first and last corner. Few others
// do, and none if it is whole layers of one mip level, or an aligned square of a power of two.
constexpr VkRect2D kAllTexels{{0, 0}, {1 << 20, 1 << 20}};

constexpr uint64_t withBitsSpread(uint64_t bits) {
  bits = (bits | bits << 16) & 0x0000ffff0000ffff;
  bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
  bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
  bits = (bits | bits << 2) & 0x3333333333333333;
  return (bits | bits << 1) & 0x5555555555555555;
}

constexpr uint64_t texelNumber(uint64_t mip, uint64_t layer, uint32_t x, uint32_t y) {
  return mip << 57 | layer << 40 | withBitsSpread(y) << 1 | withBitsSpread(x);
}

}  // namespace

SKUA_INLINE void Tracker::addAccess(Buffer& buffer, TrackedBuffer& tracked, uint64_t begin,
                                    uint64_t end, bool writes) {
  writtenUsages_ |= writes ? buffer.usage() : 0;
  writesHostMemory_ |= writes && buffer.isInHostMemory();
  hazards_.add(buffer, tracked.hazards, begin, end, writes);
}

SKUA_INLINE void Tracker::addAccess(TrackedTexture& texture, const TextureUse& use, bool writes,
                                    const VkRect2D& area) {
  const auto [aspects, mip, mipCount, layer, layerCount] = use.subresources;
  const auto [x, y] = area.offset;
  const uint64_t last = texelNumber(mip + mipCount - 1, layer + layerCount - 1,
                                    x + area.extent.width - 1, y + area.extent.height - 1);
  const uint64_t first = texelNumber(mip, layer, x, y);
  if (use.usage == kAttachment) {
    hazards_.addAttachment(*texture.resource, texture.hazards, first, last + 1);
  } else {
    hazards_.add(*texture.resource, texture.hazards, first, last + 1, writes);
  }
}

void Tracker::use(Buffer& buffer, Usages usages) {
  TrackedBuffer& tracked = resources_.track(buffer);
  scope_.add(tracked, usages);
  addAccess(buffer, tracked, 0, UINT64_MAX, usages & kWritingUsages);
}

void Tracker::copyFrom(Buffer& buffer, uint64_t offset, uint64_t size) {
  TrackedBuffer& tracked = resources_.track(buffer);
  scope_.add(tracked, kCopySource);
  addAccess(buffer, tracked, offset, offset + size, false);
}

void Tracker::copyTo(Buffer& buffer, uint64_t offset, uint64_t size, bool writesAll) {
  TrackedBuffer& tracked = resources_.track(buffer);
  bool mayHaveBeenUsed = tracked.scope.scope != ScopeNumber::None;
  if (buffer.isReadOnlyInPasses()) {
    mayHaveBeenUsed |= hazards_.hasReadAllReadOnlyBuffers();
    hazards_.writeReadOnlyBuffer();
  }
  mayHaveBeenUsed |= arrays_.isActive() && buffer.isInRoster();
  tracked.isOverwritten |= !mayHaveBeenUsed && writesAll && size == buffer.size();
  scope_.add(tracked, kCopyDestination);
  addAccess(buffer, tracked, offset, offset + size, true);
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
      addAccess(*binding.buffer, tracked, offset, offset + binding.size, writes);
      if (offset != binding.offset && group.device().vulkan().workarounds.orderUnmovedBindings) {
        addAccess(*binding.buffer, tracked, binding.offset, binding.offset + binding.size, writes);
      }
    }
  }
  for (const TextureBinding& binding : group.textures()) {
    const TextureUse use{{resources_.track(*binding.texture), binding.subresources}, binding.usage};
    TrackedTexture& tracked = resources_.at(use.texture);
    scope_.add(tracked, use);
    contents_.use(tracked, use, Contents::Needed);
    if (accessed.has(binding.binding)) {
      addAccess(tracked, use, accessed.writes(binding.binding, binding.usage), kAllTexels);
    }
  }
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
  if (BindingArrays* arrays = group.arrays()) [[unlikely]] {
    use(*arrays, nullptr);
  }
}

void Tracker::use(BindingArrays& arrays, const AccessedBindings* accessed) {
  bool reads = false;
  bool writes = false;
  for (const BindingArrays::Array& array : arrays.arrays()) {
    if (accessed && !accessed->has(array.binding)) continue;
    reads = true;
    if (accessed ? accessed->writes(array.binding, array.usage) : array.usage & kWritingUsages) {
      writes = true;
      writtenUsages_ |= array.bufferUsages;
      writesHostMemory_ |= array.isSeenByHost;
    }
  }
  using enum ArrayUses::Effect;
  arrays_.use(othersThanArrays(), arrays, writes ? Writes : reads ? Reads : None);
}

void Tracker::useBesideArrays(const BindGroup& group) {
  for (const BufferBinding& binding : group.buffers()) {
    arrays_.useBeside(scope_, *binding.buffer);
  }
}

Level Tracker::endScopeWithArrays() {
  arrays_.orderMembers(hazards_);
  const Level level = hazards_.endScope();
  arrays_.endScope(scope_, level);
  return level;
}

void Tracker::use(const TextureUse& use, Contents contents) {
  this->use(use, contents, kAllTexels);
}

void Tracker::use(const TextureUse& use, Contents contents, const VkRect2D& area) {
  TrackedTexture& texture = resources_.at(use.texture);
  scope_.add(texture, use);
  addAccess(texture, use, use.usage & kWritingUsages, area);
  contents_.use(texture, use, contents);
}

void Tracker::use(QuerySetNumber querySet, Usage usage) {
  TrackedQuerySet& tracked = resources_.at(querySet);
  hazards_.add(*tracked.resource, tracked.hazards, 0, UINT64_MAX, usage & kWritingUsages);
}

// A bundle is one scope, which its tracker still has open. So that scope has all of its uses.
BundleUses Tracker::bundleUses() const {
  SKUA_CHECK(scope_.number() == ScopeNumber{1});
  const bool tracksAny = !resources_.trackedBuffers().empty() || !scope_.textureUses().empty() ||
                         !resources_.arrays().empty();
  return {resources_.buffers(), tracksAny ? this : nullptr};
}

BufferNumber Tracker::listAndUse(const Object& bundle, const BundleUses& uses) {
  References::Entry& entry = resources_.keep(bundle, uses.buffers, uses.places);
  if (uses.tracker && scope_.addOnce(entry)) {
    const Tracker& ofBundle = *uses.tracker;
    for (const TrackedBuffer& buffer : ofBundle.resources_.trackedBuffers()) {
      use(*buffer.resource, buffer.scope.usages);
    }
    for (TextureUse each : ofBundle.scope_.textureUses()) {
      each.texture = resources_.track(*ofBundle.resources_.at(each.texture).resource);
      use(each, Contents::Needed);
    }
    for (const TrackedArrays& arrays : ofBundle.resources_.arrays()) {
      use(*arrays.resource, nullptr);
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
  arrays_.reset();
  writtenUsages_ = 0;
  writesHostMemory_ = false;
}

void Tracker::shrink_to_fit() {
  resources_.shrink_to_fit();
  scope_.shrink_to_fit();
  hazards_.shrink_to_fit();
  contents_.shrink_to_fit();
  arrays_.shrink_to_fit();
}

}  // namespace skua
