#include "commands/array_uses.h"

#include "base/lists.h"
#include "device/device.h"

namespace skua {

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
    conflicts_.clear();
  }
}

// Earlier scopes may have accessed the members of these arrays with nobody taking note, because the
// recording had no arrays yet, or the roster did not exist.
void ArrayUses::learnOf(Others others, const BindingArrays& arrays) {
  if (arrays.roster().number() > knownRosters_) {
    knownRosters_ = arrays.members()[0].resource().device().ledger().rosters().count();
    if (others.scope.number() != ScopeNumber{1}) {
      afterMembers_.note(others.hazards.highestLevel(), Effect::Writes);
    }
  }
}

void ArrayUses::use(Others others, BindingArrays& arrays, Effect effect) {
  TrackedArrays& tracked = others.resources.track(arrays);
  if (arrays.members().empty()) return;
  learnOf(others, arrays);
  openScope(others.scope);
  clearDiscarded(others, tracked);
  if (std::exchange(tracked.scope, scope_) != scope_) conflicts_.add(arrays);

  effect_ = effect_ == Effect::Writes || effect == Effect::None ? effect_ : effect;
  others.hazards.addUnreported(effect == Effect::Writes);
  others.hazards.keepFrom(std::max(afterArrays_.of(effect), afterMembers_.of(effect)));
}

void ArrayUses::useBeside(const UsageScope& scope, Buffer& buffer) {
  if (scope_ == scope.number() && buffer.isInRoster()) conflicts_.add(buffer);
}

void ArrayUses::addSuspects(Others others) {
  if (scope_ == others.scope.number()) {
    conflicts_.addSuspects(others.resources, others.scope, others.hazards.openAccesses());
  }
}

// ---- Contents ----

void ArrayUses::discard(const Texture& texture) {
  if (!rostersAtDiscard_) rostersAtDiscard_ = texture.device().ledger().rosters().count();
  if (texture.isInRoster()) discards_.push_back(&texture);
}

void ArrayUses::clearDiscarded(Others others, TrackedArrays& tracked) {
  if (!rostersAtDiscard_) return;
  const auto need = [&](const BindingArrays::Member& member) {
    if (member.resource().type() != WGPUSkuaObjectType_Texture) return;
    const auto number = others.resources.numberOf(static_cast<const Texture&>(member.resource()));
    TrackedTexture* texture = number ? &others.resources.at(*number) : nullptr;
    if (!texture || texture->contents.discardedSet == ContentRecord::kNone) return;
    for (const BoundPart& part : member.parts) {
      others.contents.use(*texture, {*number, part.subresources()}, Contents::Needed);
    }
  };

  const BindingArrays& arrays = *tracked.resource;
  const auto unseen = std::span(discards_).subspan(tracked.discardsSeen);
  tracked.discardsSeen = static_cast<uint32_t>(discards_.size());
  const bool mayBeUnlisted =
      tracked.scope == ScopeNumber::None && arrays.roster().number() > *rostersAtDiscard_;
  if (mayBeUnlisted || unseen.size() > arrays.members().size()) {
    for (const BindingArrays::Member& member : arrays.members()) need(member);
    return;
  }
  for (const Texture* texture : unseen) {
    if (const BindingArrays::Member* member = arrays.find(*texture)) need(*member);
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
  rostersAtDiscard_.reset();
  discards_.clear();
  scope_ = ScopeNumber::None;
  readsMembers_ = writesMembers_ = false;
}

size_t ArrayUses::bytes() const { return bytesOfLists(discards_) + conflicts_.bytes(); }

void ArrayUses::shrink_to_fit() { shrinkLists(discards_, conflicts_); }

}  // namespace skua
