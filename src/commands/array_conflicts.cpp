#include "commands/array_conflicts.h"

#include <algorithm>

#include "commands/texture_conflicts.h"

namespace skua {
namespace {

using Member = BindingArrays::Member;

// `b` may have no parts.
bool areInConflict(const Member& a, const Member& b) {
  if (areCompatible(a.usages | b.usages)) return false;
  const Resource& resource = a.resource();
  if (resource.type() == WGPUSkuaObjectType_Buffer) return true;
  std::vector<SubresourceUse> uses;
  for (const Member* member : {&a, &b}) {
    for (const BoundPart& part : member->parts) uses.push_back({part.subresources(), part.usage});
  }
  return findTextureConflict(static_cast<const Texture&>(resource), uses).has_value();
}

BindingArrays::Comparison compareMembers(const BindingArrays& fewer, const BindingArrays& more) {
  const Member none;
  BindingArrays::Comparison found;
  for (const Member& member : fewer.members()) {
    const Resource* resource = &member.resource();
    const Member* other = &fewer == &more ? &none : more.find(*resource);
    if (!other || !((member.usages | other->usages) & kWritableStorage)) continue;
    if (!found.conflicting && areInConflict(member, *other)) found.conflicting = resource;
    if (!found.aliased && haveAlias(member.parts, other->parts)) found.aliased = resource;
  }
  return found;
}

}  // namespace

BindingArrays::Comparison compareArrays(const BindingArrays& a, const BindingArrays& b) {
  const bool isNewer = a.roster().number() > b.roster().number();
  const BindingArrays& newer = isNewer ? a : b;
  const BindingArrays& older = isNewer ? b : a;
  if (&a != &b && !(a.roster().mayShareMembers() && b.roster().mayShareMembers())) return {};
  if (const auto known = newer.recall(older)) return *known;
  const auto found =
      a.members().size() < b.members().size() ? compareMembers(a, b) : compareMembers(b, a);
  newer.remember(older, found);
  return found;
}

// A writable view has one aspect and one mip level. In the order of their starts, a part overlaps
// an earlier one exactly when that ends after its start.
bool haveAlias(std::span<const BoundPart> some, std::span<const BoundPart> others) {
  SmallVector<const BoundPart*, 8> writable;
  for (const std::span<const BoundPart> parts : {some, others}) {
    for (const BoundPart& part : parts) {
      if (part.usage & kWritableStorage) writable.push_back(&part);
    }
  }
  std::sort(writable.begin(), writable.end(), [](const BoundPart* a, const BoundPart* b) {
    return std::pair(a->mipLevel, a->begin) < std::pair(b->mipLevel, b->begin);
  });
  std::array<uint64_t, 3> ends{};  // By stage.
  for (uint32_t i = 0; i < writable.size(); ++i) {
    const BoundPart& part = *writable[i];
    if (i != 0 && part.mipLevel != writable[i - 1]->mipLevel) ends = {};
    for (const uint32_t stage : SetBits(uint32_t{part.stages})) {
      if (ends[stage] > part.begin) return true;
      ends[stage] = part.end;
    }
  }
  return false;
}

}  // namespace skua
