// The Vulkan handles of the resources that a recording lists, by the numbers that its commands use.
//
// finish() reads them from the resources' Snatchables, or from a large bundle's BundlePlaces, under
// a guard. That guard ends with finish(), but submit needs the handles too, so it confirms under
// its own guard that no resource has been destroyed. A handle may be used only under the guard that
// read or confirmed it last.
//
// Each accessor takes that guard, and checks it by its epoch: a resource that was there at some
// epoch is not freed while a guard lasts that began in that epoch or before.
//
// The descriptor sets of the recording's bind groups refer to the listed resources, so the same
// rule holds for them.

#pragma once

#include "commands/resource_list.h"

namespace skua {

class ResourceHandles {
 public:
  // Finds the handle of every resource. Returns false if one is destroyed.
  bool read(const ResourceList& resources, const SnatchLock& lock, const SnatchGuard& guard);

  // Makes the handles usable under another guard, or returns the error for a destroyed resource.
  Result<> confirm(const ResourceList& resources, const SnatchLock& lock, const SnatchGuard& guard);

  const BufferPlace& at(BufferNumber number, const SnatchGuard& guard) const {
    SKUA_CHECK(areUsableUnder(guard));
    return buffers_[number];
  }
  const RawTexture& at(TextureNumber number, const SnatchGuard& guard) const {
    SKUA_CHECK(areUsableUnder(guard));
    return *textures_[number];
  }
  const RawQuerySet& at(QuerySetNumber number, const SnatchGuard& guard) const {
    SKUA_CHECK(areUsableUnder(guard));
    return *querySets_[number];
  }
  // `set` is that of a bind group which the recording keeps.
  const VkDescriptorSet& at(const BindGroup::Set& set, const SnatchGuard& guard) const {
    SKUA_CHECK(areUsableUnder(guard) && set.handle_);
    return set.handle_;
  }

  // The buffers that submit must check for a mapping, and perhaps zero: those that were not always
  // ready (Buffer::isAlwaysReady()) at read(). A buffer that is always ready stays so.
  std::span<Buffer* const> unreadyBuffers() const { return unreadyBuffers_; }

  void reset() noexcept;
  // How much memory the lists use, once they have the handles of `resources`.
  size_t bytesFor(const ResourceList& resources) const;

 private:
  // Each of these returns false if a buffer is destroyed.
  bool readBuffers(const ResourceList& resources, uint64_t bufferEpoch, const SnatchGuard& guard);
  bool readRun(std::span<Buffer* const> buffers, BufferPlace* place, const SnatchGuard& guard);
  bool areUsableUnder(const SnatchGuard& guard) const { return guard.firstEpoch() <= epoch_; }

  // The snatch lock's epoch just before every resource was last found to be there, or 0.
  SnatchLock::Ticket epoch_ = 0;
  Numbered<BufferNumber, BufferPlace> buffers_;  // It keeps its length through reset().
  Numbered<TextureNumber, const RawTexture*> textures_;
  Numbered<QuerySetNumber, const RawQuerySet*> querySets_;
  std::vector<Buffer*> unreadyBuffers_;
};

}  // namespace skua
