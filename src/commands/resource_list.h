// The Tracker's part for lifetimes: which objects a recording keeps, and which resources it lists.
//
// The recording *keeps* an object by holding a reference to it until the commands have run. It
// *lists* a buffer, texture or query set by giving it a number. Submit fails if a listed resource
// is destroyed or mapped, and otherwise stamps it, whether or not a command uses it (WebGPU,
// "GPUQueue", submit()).
//
// - Every listed resource is kept, either itself or through the bind group or bundle that has it.
// - A texture or query set is listed once. A buffer may be listed more than once, which spares a
//   draw the search for it: each bind group and bundle brings a run of numbers of its own.
// - Every tracked buffer is listed.
// - The binding arrays of a group are listed once, as one thing, and their elements are not.
//
// A call that runs out of memory may leave the lists at odds with each other. The encoder is
// invalid from then on, and makes no further call but reset().

#pragma once

#include "base/pointer_map.h"
#include "commands/bundle_places.h"
#include "commands/references.h"
#include "pipelines/pipeline.h"
#include "resources/bind_group.h"
#include "resources/binding_arrays.h"
#include "resources/buffer.h"
#include "resources/query_set.h"
#include "resources/texture.h"

namespace skua {

class ResourceList {
 public:
  // The part of buffers() that a large bundle has brought.
  struct BundleRun {
    size_t first;
    size_t count;
    BundlePlaces* places;
  };

  void keep(const Pipeline& pipeline) {
    if (!references_.find(pipeline)) {
      addReference(pipeline);
    }
  }

  // Keeps a bind group and lists its buffers. The caller lists its textures, with track(). The
  // entry is good until the next object is kept.
  References::Entry& keep(const BindGroup& group) {
    References::Entry* known = references_.find(group);
    return known ? *known : addGroup(group);
  }

  // Keeps a bundle and lists its buffers, which are those of its own list. `places` may be null.
  References::Entry& keep(const Object& bundle, std::span<Buffer* const> buffers,
                          BundlePlaces* places);

  // Each of these keeps the object, and lists it or all the resources in it.
  BufferNumber list(Buffer& buffer) {
    if (const References::Entry* known = references_.find(buffer)) {
      SKUA_CHECK(&at(known->firstBuffer) == &buffer);
      return known->firstBuffer;
    }
    const BufferNumber number = addReference(buffer).firstBuffer;
    buffers_.push_back(&buffer);
    return number;
  }
  TextureNumber list(Texture& texture);
  QuerySetNumber list(QuerySet& querySet);
  void list(const BindGroup& group);

  // Finds or makes the record of a listed buffer. It is good until the next buffer is tracked.
  TrackedBuffer& track(Buffer& buffer) {
    const uint32_t position = positionIn(trackedBuffers_, buffer);
    return trackedBuffers_[position];
  }
  // Lists a texture that a kept object has.
  TextureNumber track(Texture& texture) { return TextureNumber{positionIn(textures_, texture)}; }
  // Lists the arrays of a kept bind group. The record is good until the next are tracked.
  TrackedArrays& track(BindingArrays& arrays) {
    const uint32_t position = positionIn(arrays_, arrays);
    return arrays_[position];
  }
  // Null if the buffer is not tracked.
  const TrackedBuffer* findTracked(const Buffer& buffer) const;
  // There is none if the texture is not listed.
  std::optional<TextureNumber> numberOf(const Texture& texture) const;

  Buffer& at(BufferNumber number) const {
    SKUA_CHECK(static_cast<uint32_t>(number) < buffers_.size());
    return *buffers_[static_cast<uint32_t>(number)];
  }
  TrackedTexture& at(TextureNumber number) { return textures_[number]; }
  const TrackedTexture& at(TextureNumber number) const { return textures_[number]; }
  TrackedQuerySet& at(QuerySetNumber number) { return querySets_[number]; }
  const TrackedQuerySet& at(QuerySetNumber number) const { return querySets_[number]; }

  // The listed resources, in the order of their numbers.
  std::span<Buffer* const> buffers() const { return {buffers_.data(), buffers_.size()}; }
  std::span<const TrackedTexture> textures() const { return textures_; }
  std::span<const TrackedQuerySet> querySets() const { return querySets_; }

  std::span<const TrackedArrays> arrays() const { return arrays_; }
  std::span<const BundleRun> bundleRuns() const { return bundleRuns_; }  // In order.
  std::span<const TrackedBuffer> trackedBuffers() const { return trackedBuffers_; }
  std::span<const References::Entry> keptObjects() const { return references_.entries(); }

  // Calls `function` with each listed resource, as often as it is listed.
  template <typename Function>
  void forEach(Function function) const {
    forEachPrefetched<16>(
        buffers(), [](const Buffer* buffer) { return buffer->addressOfStamp(); },
        [&](Buffer* buffer) { function(*buffer); });
    for (const TrackedTexture& texture : textures_) {
      function(*texture.resource);
    }
    for (const TrackedQuerySet& querySet : querySets_) {
      function(*querySet.resource);
    }
  }

  // For whatever lets the program use the recording again and again (device/held_object.h).
  void addHolds() const noexcept;
  void releaseHolds() const noexcept;

  void reset() noexcept;
  size_t bytes() const;
  void shrink_to_fit();

 private:
  // Keeps an object. The caller must list the object's buffers next, since the entry points there.
  References::Entry& addReference(const Object& object) {
    return references_.add(object, BufferNumber{buffers_.size()});
  }

  References::Entry& addGroup(const BindGroup& group) {
    References::Entry& entry = addReference(group);
    for (const BufferBinding& binding : group.buffers()) {
      buffers_.push_back(binding.buffer);
    }
    return entry;
  }

  // The position of a resource's record in `records`, where it is added if it is new.
  template <typename Records, typename Kind>
  uint32_t positionIn(Records& records, Kind& resource) {
    const auto [position, isNew] =
        positions_.insert(&resource, static_cast<uint32_t>(records.size()));
    if (isNew) {
      records.push_back({.resource = &resource});
    }
    return position;
  }

  References references_;
  SmallVector<Buffer*, 8> buffers_;
  std::vector<BundleRun> bundleRuns_;
  Numbered<TextureNumber, TrackedTexture> textures_;
  Numbered<QuerySetNumber, TrackedQuerySet> querySets_;
  std::vector<TrackedBuffer> trackedBuffers_;
  PointerMap positions_;  // Of each tracked thing, in whichever of these lists has it.
  std::vector<TrackedArrays> arrays_;
};

}  // namespace skua
