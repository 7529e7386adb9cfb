#include "commands/resource_handles.h"

#include <algorithm>

namespace skua {
namespace {

// Appends the handle of each tracked resource to `handles`. Returns false if one is destroyed.
template <typename Tracked, typename Handles>
bool readEach(std::span<const Tracked> list, Handles& handles, const SnatchGuard& guard) {
  for (const Tracked& tracked : list) {
    const auto* raw = tracked.resource->raw(guard);
    if (!raw) {
      return false;
    }
    handles.push_back(raw);
  }
  return true;
}

template <typename Kind>
Result<> validateNotDestroyed(const Kind& resource, const SnatchGuard& guard) {
  return resource.raw(guard) ? Result<>() : destroyedError(resource);
}

// Null unless an element of a listed binding array is destroyed.
const Resource* destroyedElement(const ResourceList& resources, const SnatchGuard& guard) {
  for (const TrackedArrays& arrays : resources.arrays()) {
    if (const Resource* destroyed = arrays.resource->roster().destroyed(guard)) {
      return destroyed;
    }
  }
  return nullptr;
}

// A buffer without a handle proves nothing, since its destroy() may still be under way.
[[maybe_unused]] bool areReadyAt(std::span<Buffer* const> buffers, const BufferPlace* place,
                                 const SnatchGuard& guard) {
  return std::all_of(buffers.begin(), buffers.end(), [&](const Buffer* buffer) {
    const vk::BufferRange* raw = buffer->raw(guard);
    const auto [handle, offset] = *place++;
    return buffer->isAlwaysReady() && (!raw || (raw->buffer == handle && raw->offset == offset));
  });
}

}  // namespace

bool ResourceHandles::read(const ResourceList& resources, const SnatchLock& lock,
                           const SnatchGuard& guard) {
  SKUA_CHECK(epoch_ == 0);
  const SnatchLock::Ticket epoch = lock.epoch(guard);
  if (!readBuffers(resources, lock.bufferEpoch(guard), guard) ||
      !readEach(resources.textures(), textures_, guard) ||
      !readEach(resources.querySets(), querySets_, guard) || destroyedElement(resources, guard)) {
    return false;
  }
  epoch_ = epoch;
  return true;
}

bool ResourceHandles::readBuffers(const ResourceList& resources, uint64_t bufferEpoch,
                                  const SnatchGuard& guard) {
  const std::span<Buffer* const> all = resources.buffers();
  buffers_.resize(std::max(buffers_.size(), all.size()));
  BufferPlace* const places = buffers_.data();
  size_t done = 0;
  for (const auto& [first, count, kept] : resources.bundleRuns()) {
    if (!readRun(all.subspan(done, first - done), places + done, guard)) {
      return false;
    }
    done = first + count;
    const std::span<Buffer* const> run = all.subspan(first, count);
    if (kept->copyTo(places + first, bufferEpoch)) {
      SKUA_CHECK(areReadyAt(run, places + first, guard));
      continue;
    }
    const size_t unreadyBefore = unreadyBuffers_.size();
    if (!readRun(run, places + first, guard)) {
      return false;
    }
    if (unreadyBuffers_.size() == unreadyBefore) {
      kept->remember({places + first, count}, bufferEpoch);
    }
  }
  return readRun(all.subspan(done), places + done, guard);
}

bool ResourceHandles::readRun(std::span<Buffer* const> buffers, BufferPlace* place,
                              const SnatchGuard& guard) {
  bool isAnyDestroyed = false;
  const auto readBuffer = [&](Buffer* buffer) {
    const vk::BufferRange* raw = buffer->raw(guard);
    isAnyDestroyed |= !raw;
    *place++ = raw ? BufferPlace{raw->buffer, raw->offset} : BufferPlace{};
    if (raw && !buffer->isAlwaysReady()) {
      unreadyBuffers_.push_back(buffer);
    }
  };
  forEachPrefetched<32>(
      buffers, [](const Buffer* buffer) { return buffer->addressOfState(); }, readBuffer);
  return !isAnyDestroyed;
}

// A resource's handle never changes, so one that is still there is the one that read() found.
Result<> ResourceHandles::confirm(const ResourceList& resources, const SnatchLock& lock,
                                  const SnatchGuard& guard) {
  // The epoch changes before any destroy() returns. While it stays the same, the buffers, of which
  // there may be several for each draw, need no second look.
  const SnatchLock::Ticket epoch = lock.epoch(guard);
  if (epoch != epoch_) {
    for (const Buffer* buffer : resources.buffers()) {
      TRY(validateNotDestroyed(*buffer, guard));
    }
  }
  for (const TrackedTexture& texture : resources.textures()) {
    TRY(validateNotDestroyed(*texture.resource, guard));
  }
  for (const TrackedQuerySet& querySet : resources.querySets()) {
    TRY(validateNotDestroyed(*querySet.resource, guard));
  }
  if (const Resource* element = destroyedElement(resources, guard)) {
    return destroyedError(*element);
  }
  SKUA_CHECK(epoch_ != 0);  // If read() met a destroyed resource, so have the loops above.
  epoch_ = epoch;
  return {};
}

void ResourceHandles::reset() noexcept {
  epoch_ = 0;
  textures_.clear();
  querySets_.clear();
  unreadyBuffers_.clear();
}

size_t ResourceHandles::bytesFor(const ResourceList& resources) const {
  return resources.buffers().size() * sizeof(BufferPlace) + textures_.bytes() + querySets_.bytes() +
         unreadyBuffers().size_bytes();
}

}  // namespace skua
