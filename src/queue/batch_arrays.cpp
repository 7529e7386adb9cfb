// The part of Batch for binding arrays. It looks only at the members that are unsettled
// (device/roster.h), of which there are none while nothing happens to them.

#include "queue/batch.h"

namespace skua {
namespace {

Buffer* asBuffer(Resource* resource) {
  return resource->type() == WGPUSkuaObjectType_Buffer ? static_cast<Buffer*>(resource) : nullptr;
}

// What the roster's silence stands for. A destroy() that is under way unmaps, and nothing more.
[[maybe_unused]] bool isReady(const BindingArrays::Member& member, const QueueStateLock& lock) {
  Resource* resource = &member.resource();
  if (!resource->hasAccess()) return false;
  if (const Buffer* buffer = asBuffer(resource)) {
    return buffer->isInitialised(lock) && buffer->mapState(lock) == WGPUBufferMapState_Unmapped;
  }
  const TextureContents& contents = static_cast<Texture*>(resource)->contents(lock);
  std::vector<Subresources> undefined;
  for (const BoundPart& part : member.parts) {
    contents.undefined.list(part.subresources(), undefined);
  }
  return contents.hasLayout && undefined.empty();
}

}  // namespace

Result<> Batch::checkArrays(const SnatchGuard& guard, const QueueStateLock& lock) const {
  PointerMap checked;  // Many of the command buffers may have one roster.
  for (const Entry& entry : entries_) {
    for (const TrackedArrays& arrays : entry.recording->tracker.resources().arrays()) {
      const Roster::Member* member = arrays.resource->roster().firstUnsettled(lock);
      if (member && entries_.size() > 1 && !checked.insert(arrays.resource, 0).second) continue;
      for (; member; member = member->nextUnsettled) {
        TRY_WITHIN(validateAccess(*member->resource), "{}", *entry.commandBuffer);
        if (const Buffer* buffer = asBuffer(member->resource)) {
          TRY_WITHIN(availableRange(*buffer, guard, lock), "{}", *entry.commandBuffer);
        }
      }
    }
  }
  return {};
}

// The submit's guard has found every roster unmarked, so the handles of the members are good.
void Batch::commitArrays(const Recording& recording, const QueueStateLock& lock) {
  Transfers& pending = queue_.state(lock).pending;
  for (const TrackedArrays& tracked : recording.tracker.resources().arrays()) {
    BindingArrays& arrays = *tracked.resource;
    Roster& roster = arrays.roster();
    roster.stampSubmit(serial_, lock);
    usesMappable_ |= arrays.hasMappable();
    for (const Roster::Member* each = roster.firstUnsettled(lock); each;
         each = each->nextUnsettled) {
      const BindingArrays::Member& member = arrays.at(*each);
      if (Buffer* buffer = asBuffer(each->resource)) {
        pending.initialise(*buffer, *member.range, 0, lock);
        continue;
      }
      for (const BoundPart& part : member.parts) {
        pending.prepare(static_cast<Texture&>(*each->resource), member.image, part.subresources(),
                        Contents::Needed, lock);
      }
    }
    roster.settleAll(lock);

    if constexpr (SKUA_CHECKS) {
      for (const BindingArrays::Member& member : arrays.members()) {
        SKUA_CHECK(isReady(member, lock) && member.resource().lastUse() >= serial_);
      }
    }
  }
}

}  // namespace skua
