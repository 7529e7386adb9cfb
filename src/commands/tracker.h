// What one encoder uses. As commands are recorded, the tracker
//  - keeps the objects alive, and gives each resource a slot;
//  - checks each usage scope;
//  - decides which scopes need a barrier before them;
//  - notes which texture contents are needed and which are left, for submit to act on.
// All of its state is in its own slots, never on the objects, so encoders share nothing.
//
// Most buffers in a pass are plain inputs, which no pass can write, so they are in conflict with
// nothing. Their uses there are not followed one by one. Every pass counts as reading all of them.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/pointer_map.h"
#include "commands/references.h"
#include "resources/bind_group.h"
#include "resources/buffer.h"
#include "resources/subresource_set.h"

namespace skua {

// Buffers are numbered apart from textures and query sets.
using BufferSlot = uint32_t;
using Slot = uint32_t;

// What a use does to the contents of a texture's subresources.
enum class Contents : uint8_t { Needed, Overwritten, Discarded };

// What must happen just before a usage scope.
struct ScopeEntry {
  uint32_t barrier : 1;
  uint32_t clearCount : 31;  // How many more of the tracker's late clears are due.
};

class Tracker {
 public:
  struct Tracked {
    Resource* resource;
    uint32_t scope = 0;       // The latest that uses it, with `usages`.
    uint32_t lastAccess = 0;  // Among the scopes before that.
    uint32_t lastWrite = 0;
    uint32_t lastEvent = UINT32_MAX;
    uint32_t discards = UINT32_MAX;  // A texture's place in `discarded_`, once it has one.
    Usages usages = 0;
    uint8_t type;              // An ObjectType, here so that loops need not look at the resource.
    bool overwritten = false;  // A buffer whose first use writes all of it.
  };

  struct TexturePart {
    Slot slot;
    Subresources subresources;
  };

  struct TextureUse : TexturePart {
    Usage usage;
  };

  struct ContentEvent : TexturePart {
    Contents contents;
  };

  Tracker() = default;
  Tracker(const Tracker&) = delete;
  Tracker& operator=(const Tracker&) = delete;

  void reset() noexcept;

  // Keeps an object alive.
  void retain(const Object& object) {
    if (!references_.find(object)) {
      references_.add(object);
    }
  }

  // These also make a submit depend on the resources' being whole, with no use in any scope.
  BufferSlot mention(Buffer& buffer) {
    if (const References::Entry* known = references_.find(buffer)) {
      return known->firstBuffer;
    }
    const BufferSlot slot = buffers_.size();
    references_.add(buffer, slot);
    buffers_.push_back(&buffer);
    return slot;
  }
  Slot mention(Resource& resource);
  void mention(const BindGroup& group);

  // The scope of a copy or a query, and that of a dispatch, a render pass or a bundle.
  void beginScope() {
    ++scope_;
    hazard_ = writes_ = conflict_ = false;
    conflictingBuffer_.reset();
    scopeTextures_.clear();
  }
  void beginPassScope() {
    beginScope();
    hazard_ = lastInputWrite_ >= scopeAfterBarrier_;
    lastPass_ = scope_;
  }

  // These three are for what has been mentioned.
  void copyFrom(Buffer& buffer) { accessBuffer(buffer, kCopySource); }
  void copyTo(Buffer& buffer, uint64_t overwrittenSize);
  void use(const BindGroup& group);

  // As a vertex, index or indirect buffer.
  BufferSlot useAsInput(Buffer& buffer) {
    if (!buffer.isPlainInput()) {
      accessBuffer(buffer, kInput);
    }
    return mention(buffer);
  }
  Slot use(QuerySet& querySet, Usage usage);
  Slot use(Texture& texture, const Subresources& subresources, Usage usage, Contents contents);

  // Both mentions and uses the group, as a render pass does.
  void bind(const BindGroup& group) {
    References::Entry* known = references_.find(group);
    References::Entry& entry = known ? *known : add(group);
    if (!group.hasOnlyPlainInputs() && std::exchange(entry.scope, scope_) != scope_) {
      use(group);
    }
  }

  // Uses all that a finished bundle does. Returns this tracker's slot for its first buffer, which
  // the others follow.
  BufferSlot use(const Object& bundle, const Tracker& ofBundle);

  // Leaves subresources undefined, as the end of a pass does with an attachment that it discards.
  void discard(Slot texture, const Subresources& subresources);

  // The specification's usage scope validation. An error says which bind groups hold the resource,
  // of those that were given to bind() and those of `groups` that have a bit in `groupMask`.
  Result<> validateScope(std::span<const BindGroup* const> groups = {},
                         uint32_t groupMask = 0) const {
    return conflict_ ? findConflict(groups, groupMask) : Result<>();
  }

  ScopeEntry endScope();
  // Stands for a new scope with just the uses of the one that has ended.
  ScopeEntry repeatScope();

  // By slot. A buffer may be there more than once.
  std::span<Buffer* const> buffers() const { return {buffers_.data(), buffers_.size()}; }
  // By slot: every texture and query set, and the buffers whose uses are followed.
  std::span<const Tracked> resources() const { return resources_; }
  // Whether the buffer's first use is known to write all of it.
  bool overwrites(const Buffer& buffer) const;
  std::span<const ContentEvent> contentEvents() const { return events_; }
  // Subresources that were discarded and then needed again, in the order of their scopes.
  std::span<const TexturePart> lateClears() const { return lateClears_; }

  // How much memory the lists use.
  size_t bytes() const;
  void shrink_to_fit();

 private:
  // The resources of a bind group or a bundle need no references: that has them.
  References::Entry& add(const BindGroup& group) {
    for (const BufferBinding& binding : group.buffers()) {
      buffers_.push_back(binding.buffer);
    }
    return references_.add(group);
  }

  Slot slotOf(Resource& resource, ObjectType type);
  void access(Slot slot, Usages usages);
  void accessBuffer(Buffer& buffer, Usages usages);
  void accessTexture(Slot slot, const Subresources& subresources, Usage usage, Contents contents);
  void settleDiscards(Slot slot, const Subresources& subresources, Contents contents);
  void note(Slot slot, const Subresources& subresources, Contents contents);
  Result<> findConflict(std::span<const BindGroup* const> groups, uint32_t groupMask) const;
  std::vector<const BindGroup*> groupsOfScope(std::span<const BindGroup* const> groups,
                                              uint32_t groupMask) const;

  References references_;
  SmallVector<Buffer*, 8> buffers_;
  PointerMap slots_;
  std::vector<Tracked> resources_;

  uint32_t scope_ = 0;
  uint32_t scopeAfterBarrier_ = 1;  // This scope and later ones have no barrier between them.
  uint32_t lastPass_ = 0;           // The latest scope that may have read plain inputs,
  uint32_t lastInputWrite_ = 0;     // and the latest that wrote one.
  bool hazard_ = false;
  bool writes_ = false;
  bool conflict_ = false;  // Of a buffer, or perhaps of a texture's subresources.
  std::optional<Slot> conflictingBuffer_;
  std::vector<TextureUse> scopeTextures_;

  std::vector<ContentEvent> events_;
  std::vector<SubresourceSet> discarded_;  // What has been discarded, and not used since.
  std::vector<TexturePart> lateClears_;
  size_t lateClearsDone_ = 0;
};

}  // namespace skua
