#include "resources/binding_arrays.h"

#include <algorithm>

#include "device/device.h"
#include "resources/buffer.h"
#include "resources/texture.h"

namespace skua {

BoundPart BoundPart::of(const BufferBinding& binding, uint32_t dynamicOffset) {
  const uint64_t begin = binding.offset + dynamicOffset;
  return {binding.buffer,  begin,         begin + binding.size,
          binding.binding, binding.usage, binding.stages};
}

BoundPart BoundPart::of(const TextureBinding& binding) {
  const auto [aspects, mipLevel, mipLevelCount, layer, layerCount] = binding.subresources;
  return {binding.texture,
          layer,
          uint64_t{layer} + layerCount,
          binding.binding,
          binding.usage,
          binding.stages,
          static_cast<uint8_t>(aspects),
          static_cast<uint8_t>(mipLevel),
          static_cast<uint8_t>(mipLevelCount)};
}

Subresources BoundPart::subresources() const {
  return {aspects, mipLevel, mipLevelCount, static_cast<uint32_t>(begin),
          static_cast<uint32_t>(end - begin)};
}

// The roster's references outlast this body, so the textures outlast their views.
BindingArrays::~BindingArrays() {
  for (const TextureBinding& element : textures_) {
    device_.imageViews().release(element.imageView);
  }
  releaseElementHolds();
}

void BindingArrays::releaseElementHolds() noexcept {
  if (std::exchange(holdsElements_, false)) {
    for (const BufferBinding& element : buffers_) element.buffer->releaseHold();
    for (const TextureBinding& element : textures_) element.texture->releaseHold();
  }
}

void BindingArrays::summariseArrays() {
  std::unordered_map<uint32_t, size_t> places;
  const auto arrayOf = [&](uint32_t binding, Usage usage) -> Array& {
    const auto [place, isNew] = places.emplace(binding, arrays_.size());
    return isNew ? arrays_.emplace_back(Array{binding, usage}) : arrays_[place->second];
  };
  for (const BufferBinding& element : buffers_) {
    Array& array = arrayOf(element.binding, element.usage);
    array.leastSize = std::min(array.leastSize, element.size);
    array.bufferUsages |= element.buffer->usage();
    array.isSeenByHost |= element.buffer->isSeenByHost();
    hasMappable_ |= element.buffer->isMappable();
  }
  for (const TextureBinding& element : textures_) arrayOf(element.binding, element.usage);
}

// Leaves the parts sorted by resource.
void BindingArrays::joinParts() {
  std::vector<BoundPart> all;
  all.reserve(buffers_.size() + textures_.size());
  for (const BufferBinding& element : buffers_) all.push_back(BoundPart::of(element));
  for (const TextureBinding& element : textures_) all.push_back(BoundPart::of(element));
  const auto kindOf = [](const BoundPart& part) {
    return std::pair(reinterpret_cast<uintptr_t>(part.resource),
                     uint64_t{part.binding} << 24 | part.aspects << 16 | part.mipLevel << 8 |
                         part.mipLevelCount);
  };
  std::sort(all.begin(), all.end(), [&](const BoundPart& a, const BoundPart& b) {
    return std::pair(kindOf(a), a.begin) < std::pair(kindOf(b), b.begin);
  });
  for (const BoundPart& part : all) {
    BoundPart* last = parts_.empty() ? nullptr : &parts_.back();
    if (last && kindOf(*last) == kindOf(part) &&
        (part.usage & kWritableStorage ? part.begin == last->end : part.begin <= last->end)) {
      last->end = std::max(last->end, part.end);
    } else {
      parts_.push_back(part);
    }
  }
}

void BindingArrays::finish(const SnatchGuard& guard) {
  summariseArrays();
  joinParts();
  std::vector<Resource*> resources;
  for (const BoundPart& part : parts_) {
    if (resources.empty() || resources.back() != part.resource) {
      positions_.insert(part.resource, static_cast<uint32_t>(resources.size()));
      resources.push_back(part.resource);
      members_.push_back({{&part, 0}});
    }
    Member& member = members_.back();
    member.parts = {member.parts.data(), member.parts.size() + 1};
    member.usages |= part.usage;
    if (part.usage & kWritableStorage && part.stages != 0) visiblyWritable_ = part.resource;
  }
  for (const Member& member : members_) {
    if (member.usages & kWritableStorage) writableMembers_.push_back(&member);
  }
  roster_.enrol(resources);
  releaseElementHolds();

  // From here on a destroy() marks the roster itself.
  for (size_t i = 0; i < resources.size(); ++i) {
    Member& member = members_[i];
    if (resources[i]->type() == WGPUSkuaObjectType_Buffer) {
      member.range = static_cast<const Buffer*>(resources[i])->raw(guard);
    } else if (const RawTexture* raw = static_cast<const Texture*>(resources[i])->raw(guard)) {
      member.image = raw->image();
    }
    if (!member.range && !member.image) {
      roster_.markDestroyed(*resources[i]);
    }
  }
}

std::optional<BindingArrays::Comparison> BindingArrays::recall(const BindingArrays& other) const {
  const Lock lock(mutex_);
  const auto found = comparisons_.find(other.roster_.number());
  return found == comparisons_.end() ? std::nullopt : std::optional(found->second);
}

void BindingArrays::remember(const BindingArrays& other, Comparison comparison) const {
  SKUA_CHECK(other.roster_.number() <= roster_.number());
  const Lock lock(mutex_);
  comparisons_.emplace(other.roster_.number(), comparison);
}

}  // namespace skua
