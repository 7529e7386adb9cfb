// The elements of one bind group's binding arrays, and the summaries that let encoders and submits
// treat them as one thing. The elements and the summaries are fixed once the group exists. What
// happens to the resources afterwards is the business of the roster (device/roster.h).

#pragma once

#include <unordered_map>
#include <vector>

#include "base/pointer_map.h"
#include "device/roster.h"
#include "resources/bind_group.h"

namespace skua {

// Some bytes of a buffer, or some subresources of a texture, that a binding uses.
struct BoundPart {
  static BoundPart of(const BufferBinding& binding, uint32_t dynamicOffset = 0);
  static BoundPart of(const TextureBinding& binding);

  Subresources subresources() const;

  Resource* resource;
  uint64_t begin;  // Bytes, or array layers.
  uint64_t end;
  uint32_t binding;
  Usage usage;
  uint8_t stages;
  // These three are zero for a buffer.
  uint8_t aspects = 0;
  uint8_t mipLevel = 0;
  uint8_t mipLevelCount = 0;
};

class BindingArrays {
 public:
  // One array of textures or buffers that has a bound element.
  struct Array {
    uint32_t binding;
    Usage usage;
    uint64_t leastSize = UINT64_MAX;  // Of its elements, if they are buffers.
    WGPUBufferUsage bufferUsages = 0;
    bool isSeenByHost = false;
  };

  // What is known of a member of the roster. Its handle may be used only under a guard that has
  // found the roster unmarked.
  struct Member {
    Resource& resource() const { return *parts[0].resource; }

    // What its elements use. Those of one binding that adjoin or repeat are joined, unless that
    // would hide two writable ones that overlap.
    std::span<const BoundPart> parts;
    Usages usages = 0;
    const vk::BufferRange* range = nullptr;
    VkImage image = VK_NULL_HANDLE;
  };

  // What commands/array_conflicts.h has found out about this and one other, or this alone.
  struct Comparison {
    const Resource* conflicting = nullptr;
    const Resource* aliased = nullptr;
  };

  explicit BindingArrays(Device& device) : device_(device) {}
  ~BindingArrays();

  // For making the group. Each add() takes over a hold on the resource and any image view, unless
  // it runs out of memory. finish() follows the last.
  void add(const BufferBinding& element) { buffers_.push_back(element); }
  void add(const TextureBinding& element) { textures_.push_back(element); }
  void finish(const SnatchGuard& guard);

  // Every bound element, for the audit and for messages.
  std::span<const BufferBinding> buffers() const { return buffers_; }
  std::span<const TextureBinding> textures() const { return textures_; }

  Roster& roster() { return roster_; }
  const Roster& roster() const { return roster_; }
  std::span<const Array> arrays() const { return arrays_; }
  bool hasWritable() const { return !writableMembers_.empty(); }
  std::span<const Member* const> writableMembers() const { return writableMembers_; }
  // A writable member whose binding is visible to some stage, or null.
  const Resource* visiblyWritable() const { return visiblyWritable_; }
  bool hasMappable() const { return hasMappable_; }

  // In the order of the roster's.
  std::span<const Member> members() const { return members_; }
  const Member& at(const Roster::Member& member) const {
    return members_[&member - roster_.members().data()];
  }
  // Null if no element has the resource.
  const Member* find(const Resource& resource) const {
    const std::optional<uint32_t> position = positions_.find(&resource);
    return position ? &members_[*position] : nullptr;
  }

  // `other` is this or an older one, so that what a long-lived group remembers cannot keep growing.
  std::optional<Comparison> recall(const BindingArrays& other) const;
  void remember(const BindingArrays& other, Comparison comparison) const;

 private:
  void summariseArrays();
  void joinParts();
  void releaseElementHolds() noexcept;

  Device& device_;
  std::vector<BufferBinding> buffers_;
  std::vector<TextureBinding> textures_;
  bool holdsElements_ = true;  // Until the roster does.
  bool hasMappable_ = false;
  const Resource* visiblyWritable_ = nullptr;

  Roster roster_;
  std::vector<Array> arrays_;
  std::vector<BoundPart> parts_;
  std::vector<Member> members_;
  std::vector<const Member*> writableMembers_;
  PointerMap positions_;

  mutable Mutex mutex_{LockRank::Leaf};
  mutable std::unordered_map<uint64_t, Comparison> comparisons_;  // By the other roster's number.
};

}  // namespace skua
