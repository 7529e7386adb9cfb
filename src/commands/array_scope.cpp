#include "commands/array_scope.h"

#include "base/lists.h"
#include "commands/array_conflicts.h"

namespace skua {

void ArrayScope::addSuspects(ResourceList& resources, UsageScope& scope,
                             std::span<const Access> accesses) {
  compareGroups(resources, scope);
  listSingles(resources, scope, accesses);
  for (const BindingArrays* arrays : arrays_) lookUpSingles(resources, scope, *arrays);
}

// The groups that are compared are those that can write the most members.
void ArrayScope::compareGroups(ResourceList& resources, UsageScope& scope) {
  const auto addIfInConflict = [&](const BindingArrays& a, const BindingArrays& b) {
    if (const Resource* resource = compareArrays(a, b).conflicting) {
      addToScope(resources, scope, *a.find(*resource));
      addToScope(resources, scope, *b.find(*resource));
    }
  };
  const auto writesFewer = [](const BindingArrays* a, const BindingArrays* b) {
    return a->writableMembers().size() < b->writableMembers().size();
  };

  SmallVector<const BindingArrays*, kMostCompared> compared;
  for (const BindingArrays* arrays : arrays_) {
    if (!arrays->hasWritable()) continue;
    addIfInConflict(*arrays, *arrays);
    if (!arrays->roster().mayShareMembers()) continue;
    if (compared.size() < kMostCompared) {
      compared.push_back(arrays);
      continue;
    }
    const BindingArrays*& least = *std::min_element(compared.begin(), compared.end(), writesFewer);
    const BindingArrays* leftOut =
        writesFewer(least, arrays) ? std::exchange(least, arrays) : arrays;
    for (const BindingArrays::Member* member : leftOut->writableMembers()) {
      addToScope(resources, scope, *member);
    }
  }
  for (uint32_t i = 0; i < compared.size(); ++i) {
    const std::span done(compared.data(), i + 1);
    for (const BindingArrays* other : arrays_) {
      if (std::find(done.begin(), done.end(), other) == done.end()) {
        addIfInConflict(*compared[i], *other);
      }
    }
  }
}

void ArrayScope::listSingles(const ResourceList& resources, const UsageScope& scope,
                             std::span<const Access> accesses) {
  singles_.clear();
  writtenCount_ = 0;
  usagesOfSingles_.clear();
  const auto list = [&](const Resource& resource, ScopeRecord record) {
    if (record.scope == scope.number() &&
        usagesOfSingles_.insert(&resource, record.usages).second) {
      singles_.push_back(&resource);
      if (record.usages & kWritingUsages) std::swap(singles_[writtenCount_++], singles_.back());
    }
  };
  const auto listBuffer = [&](const Buffer& buffer) {
    if (const TrackedBuffer* tracked = resources.findTracked(buffer)) list(buffer, tracked->scope);
  };

  for (const TextureUse& use : scope.textureUses()) {
    const TrackedTexture& texture = resources.at(use.texture);
    if (texture.resource->isInRoster()) list(*texture.resource, texture.scope);
  }
  for (const Access& access : accesses) {
    if (access.resource->isInRoster() && access.resource->type() == WGPUSkuaObjectType_Buffer) {
      listBuffer(static_cast<const Buffer&>(*access.resource));
    }
  }
  for (const Buffer* buffer : buffers_) listBuffer(*buffer);
}

void ArrayScope::lookUpSingles(ResourceList& resources, UsageScope& scope,
                               const BindingArrays& arrays) {
  const auto addIfSuspect = [&](const BindingArrays::Member& member) {
    const std::optional<uint32_t> usages = usagesOfSingles_.find(&member.resource());
    if (usages && !areCompatible(member.usages | *usages)) addToScope(resources, scope, member);
  };
  const size_t count = arrays.hasWritable() ? singles_.size() : writtenCount_;
  if (count > arrays.members().size()) {
    for (const BindingArrays::Member& member : arrays.members()) addIfSuspect(member);
    return;
  }
  for (const Resource* single : std::span(singles_).first(count)) {
    if (const BindingArrays::Member* member = arrays.find(*single)) addIfSuspect(*member);
  }
}

// Adds what the elements do with a member, as if they were single bindings.
void ArrayScope::addToScope(ResourceList& resources, UsageScope& scope,
                            const BindingArrays::Member& member) {
  if (member.resource().type() == WGPUSkuaObjectType_Buffer) {
    auto& buffer = static_cast<Buffer&>(member.resource());
    resources.list(buffer);
    scope.add(resources.track(buffer), member.usages);
    add(buffer);
    return;
  }
  const TextureNumber number = resources.track(static_cast<Texture&>(member.resource()));
  for (const BoundPart& part : member.parts) {
    scope.add(resources.at(number), {{number, part.subresources()}, part.usage});
  }
}

void ArrayScope::clear() noexcept {
  arrays_.clear();
  buffers_.clear();
}

size_t ArrayScope::bytes() const {
  return bytesOfLists(arrays_, buffers_, singles_) + singles_.size() * PointerMap::kBytesPerEntry;
}

void ArrayScope::shrink_to_fit() {
  shrinkLists(arrays_, buffers_, singles_);
  usagesOfSingles_ = {};
}

}  // namespace skua
