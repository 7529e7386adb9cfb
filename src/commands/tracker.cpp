#include "commands/tracker.h"

namespace skua {

ScopeEntry Tracker::endScope() {
  const uint32_t clearCount = contents_.takeNewClearCount();
  return {hazards_.endScope(clearCount != 0), clearCount};
}

ScopeEntry Tracker::repeatScope() {
  hazards_.repeatScope();
  return endScope();
}

SKUA_INLINE void Tracker::use(TrackedBuffer& buffer, Usages usages) {
  scope_.add(buffer, usages);
  hazards_.add(buffer.hazards, usages);
}

void Tracker::use(Buffer& buffer, Usages usages) { use(resources_.track(buffer), usages); }

void Tracker::copyTo(Buffer& buffer, uint64_t overwrittenSize) {
  TrackedBuffer& tracked = resources_.track(buffer);
  bool mayHaveBeenUsed = tracked.hazards.lastUse != ScopeNumber::None;
  if (buffer.isReadOnlyInPasses()) {
    mayHaveBeenUsed |= hazards_.hasSeenPass();
    hazards_.writeReadOnlyBuffer();
  }
  tracked.isOverwritten |= !mayHaveBeenUsed && overwrittenSize == buffer.size();
  use(tracked, kCopyDestination);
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
  hazards_.add(texture.hazards, use.usage);
  contents_.use(texture, use, contents);
}

void Tracker::use(QuerySetNumber querySet, Usage usage) {
  hazards_.add(resources_.at(querySet).hazards, usage);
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
  contents_.shrink_to_fit();
}

}  // namespace skua
