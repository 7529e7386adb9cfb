#include "commands/resource_list.h"

namespace skua {

References::Entry& ResourceList::keep(const Object& bundle, std::span<Buffer* const> buffers,
                                      BundlePlaces* places) {
  References::Entry* entry = references_.find(bundle);
  if (!entry) {
    entry = &addReference(bundle);
    if (places) {
      bundleRuns_.push_back({buffers_.size(), buffers.size(), places});
    }
    buffers_.append(buffers.data(), buffers.size());
  }
  return *entry;
}

TextureNumber ResourceList::list(Texture& texture) {
  if (!references_.find(texture)) {
    addReference(texture);
  }
  return track(texture);
}

QuerySetNumber ResourceList::list(QuerySet& querySet) {
  if (!references_.find(querySet)) {
    addReference(querySet);
  }
  return QuerySetNumber{positionIn(querySets_, querySet)};
}

void ResourceList::list(const BindGroup& group) {
  if (!references_.find(group)) {
    addGroup(group);
    for (const TextureBinding& binding : group.textures()) {
      track(*binding.texture);
    }
    if (BindingArrays* arrays = group.arrays()) [[unlikely]] {
      track(*arrays);
    }
  }
}

void ResourceList::addHolds() const noexcept {
  forEach([](Resource& each) { each.addHold(); });
  for (const TrackedArrays& each : arrays_) each.resource->roster().addHold();
}

void ResourceList::releaseHolds() const noexcept {
  forEach([](Resource& each) { each.releaseHold(); });
  for (const TrackedArrays& each : arrays_) each.resource->roster().releaseHold();
}

const TrackedBuffer* ResourceList::findTracked(const Buffer& buffer) const {
  const std::optional<uint32_t> position = positions_.find(&buffer);
  return position ? &trackedBuffers_[*position] : nullptr;
}

std::optional<TextureNumber> ResourceList::numberOf(const Texture& texture) const {
  const std::optional<uint32_t> position = positions_.find(&texture);
  return position ? std::optional(TextureNumber{*position}) : std::nullopt;
}

void ResourceList::reset() noexcept {
  references_.clear();
  buffers_.clear();
  bundleRuns_.clear();
  textures_.clear();
  querySets_.clear();
  trackedBuffers_.clear();
  arrays_.clear();
  positions_.clear();
}

size_t ResourceList::bytes() const {
  const size_t trackedCount =
      textures_.size() + querySets_.size() + trackedBuffers_.size() + arrays_.size();
  return keptObjects().size_bytes() + buffers().size_bytes() + bundleRuns().size_bytes() +
         textures_.bytes() + querySets_.bytes() + trackedBuffers().size_bytes() +
         arrays().size_bytes() + trackedCount * PointerMap::kBytesPerEntry;
}

void ResourceList::shrink_to_fit() {
  references_.shrink_to_fit();
  buffers_.shrink_to_fit();
  bundleRuns_.shrink_to_fit();
  positions_ = {};
  const auto shrink = [&](auto& records) {
    records.shrink_to_fit();
    uint32_t position = 0;
    for (const auto& record : records) {
      positions_.insert(record.resource, position++);
    }
  };
  shrink(textures_);
  shrink(querySets_);
  shrink(trackedBuffers_);
  shrink(arrays_);
}

}  // namespace skua
