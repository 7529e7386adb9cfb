#include "commands/array_uses.h"

#include "base/lists.h"
#include "commands/array_conflicts.h"
#include "device/device.h"

namespace skua {
namespace {

// Adds what the elements do with a member to the usage scope, as if they were single bindings.
void addToScope(ArrayUses::Parts parts, const BindingArrays::Member& member) {
  Resource* resource = member.parts[0].resource;
  if (resource->type() == WGPUSkuaObjectType_Buffer) {
    auto& buffer = static_cast<Buffer&>(*resource);
    parts.resources.list(buffer);
    parts.scope.add(parts.resources.track(buffer), member.usages);
    return;
  }
  const TextureNumber number = parts.resources.track(static_cast<Texture&>(*resource));
  for (const BoundPart& part : member.parts) {
    parts.scope.add(parts.resources.at(number), {{number, part.subresources()}, part.usage});
  }
}

void addIfInConflict(ArrayUses::Parts parts, const BindingArrays& a, const BindingArrays& b) {
  if (const Resource* resource = compare(a, b).conflicting) {
    addToScope(parts, *a.find(*resource));
    addToScope(parts, *b.find(*resource));
  }
}

}  // namespace

void ArrayUses::NextLevels::note(Level level, Effect effect) {
  if (effect != Effect::None) write = std::max(write, level + 1);
  if (effect == Effect::Writes) read = std::max(read, level + 1);
}

Level ArrayUses::NextLevels::of(Effect effect) const {
  if (effect == Effect::None) return 0;
  return effect == Effect::Writes ? write : read;
}

void ArrayUses::openScope(const UsageScope& scope) {
  if (std::exchange(scope_, scope.number()) != scope.number()) {
    effect_ = Effect::None;
    readOnly_.clear();
    writable_.clear();
    beside_.clear();
  }
}

// Earlier scopes may have accessed the members of these arrays with nobody taking note, because the
// recording had no arrays yet, or the roster did not exist.
void ArrayUses::learnOf(Parts parts, const BindingArrays& arrays) {
  if (arrays.roster().number() > knownRosters_) {
    knownRosters_ = arrays.roster().members()[0].resource->device().ledger().rosters().count();
    if (parts.scope.number() != ScopeNumber{1}) {
      afterMembers_.note(parts.hazards.highestLevel(), Effect::Writes);
    }
  }
}

void ArrayUses::use(Parts parts, BindingArrays& arrays, Effect effect) {
  TrackedArrays& tracked = parts.resources.track(arrays);
  if (arrays.members().empty()) return;
  learnOf(parts, arrays);
  openScope(parts.scope);
  if (std::exchange(tracked.scope, scope_) != scope_) {
    (arrays.hasWritable() ? writable_ : readOnly_).push_back(&arrays);
  }
  clearDiscarded(parts, tracked);

  effect_ = effect_ == Effect::Writes || effect == Effect::None ? effect_ : effect;
  parts.hazards.addUnreported(effect == Effect::Writes);
  parts.hazards.keepFrom(std::max(afterArrays_.of(effect), afterMembers_.of(effect)));
}

void ArrayUses::useBeside(const UsageScope& scope, Buffer& buffer) {
  if (scope_ == scope.number() && buffer.isInRoster()) beside_.push_back(&buffer);
}

// ---- Contents ----

void ArrayUses::discard(TextureNumber texture) { discards_.push_back(texture); }

void ArrayUses::clearDiscarded(Parts parts, TrackedArrays& tracked) {
  for (; tracked.discardsSeen < discards_.size(); ++tracked.discardsSeen) {
    const TextureNumber number = discards_[tracked.discardsSeen];
    TrackedTexture& texture = parts.resources.at(number);
    if (const BindingArrays::Member* member = tracked.resource->find(*texture.resource)) {
      for (const BoundPart& part : member->parts) {
        parts.contents.use(texture, {number, part.subresources()}, Contents::Needed);
      }
    }
  }
}

// ---- Conflicts ----

void ArrayUses::lookUp(Parts parts, const Resource& resource, Usages usages) {
  const auto lookIn = [&](std::span<const BindingArrays* const> all) {
    for (const BindingArrays* arrays : all) {
      const BindingArrays::Member* member = arrays->find(resource);
      if (member && !areCompatible(member->usages | usages)) addToScope(parts, *member);
    }
  };
  lookIn(writable_);
  if (usages & kWritingUsages) lookIn(readOnly_);
}

void ArrayUses::addSuspects(Parts parts) {
  if (scope_ != parts.scope.number()) return;
  // lookUp() adds to the scope's uses, so those of textures are taken one at a time.
  const size_t textureUseCount = parts.scope.textureUses().size();
  for (size_t i = 0; i < textureUseCount; ++i) {
    const TextureUse use = parts.scope.textureUses()[i];
    const Texture& texture = *parts.resources.at(use.texture).resource;
    if (texture.isInRoster()) lookUp(parts, texture, use.usage);
  }
  const auto lookUpBuffer = [&](const Buffer& buffer) {
    const TrackedBuffer* tracked = parts.resources.findTracked(buffer);
    if (tracked && tracked->scope.scope == scope_) lookUp(parts, buffer, tracked->scope.usages);
  };
  for (const Access& access : parts.hazards.openAccesses()) {
    if (access.resource->isInRoster() && access.resource->type() == WGPUSkuaObjectType_Buffer) {
      lookUpBuffer(static_cast<const Buffer&>(*access.resource));
    }
  }
  for (const Buffer* buffer : beside_) lookUpBuffer(*buffer);

  for (size_t i = 0; i < writable_.size(); ++i) {
    const BindingArrays& arrays = *writable_[i];
    addIfInConflict(parts, arrays, arrays);
    if (!arrays.roster().mayShareMembers()) continue;
    for (size_t j = 0; j < i; ++j) addIfInConflict(parts, arrays, *writable_[j]);
    for (const BindingArrays* other : readOnly_) addIfInConflict(parts, arrays, *other);
  }
}

// ---- Hazards ----

Level ArrayUses::readFirst(const Resource& resource) {
  if (!resource.isInRoster()) return 0;
  readsMembers_ = true;
  return afterArrays_.read;
}

void ArrayUses::orderMembers(Hazards& hazards) {
  for (const Access& access : hazards.openAccesses()) {
    if (access.resource->isInRoster()) {
      (access.writes ? writesMembers_ : readsMembers_) = true;
      hazards.keepFrom(access.writes ? afterArrays_.write : afterArrays_.read);
    }
  }
}

void ArrayUses::repeatScope(const UsageScope& scope) {
  if (static_cast<uint32_t>(scope_) + 1 == static_cast<uint32_t>(scope.number())) {
    scope_ = scope.number();
  }
}

void ArrayUses::endScope(const UsageScope& scope, Level level) {
  if (scope_ == scope.number()) afterArrays_.note(level, effect_);
  if (std::exchange(readsMembers_, false)) afterMembers_.note(level, Effect::Reads);
  if (std::exchange(writesMembers_, false)) afterMembers_.note(level, Effect::Writes);
}

void ArrayUses::reset() noexcept {
  knownRosters_ = 0;
  afterArrays_ = afterMembers_ = {};
  discards_.clear();
  scope_ = ScopeNumber::None;
  readsMembers_ = writesMembers_ = false;
}

size_t ArrayUses::bytes() const { return bytesOfLists(discards_, readOnly_, writable_, beside_); }

void ArrayUses::shrink_to_fit() { shrinkLists(discards_, readOnly_, writable_, beside_); }

}  // namespace skua
