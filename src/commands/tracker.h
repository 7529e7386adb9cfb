// What one encoder uses. As commands are recorded, the tracker
//  - keeps the objects alive, with one reference each, and gives each resource a slot;
//  - checks each usage scope;
//  - decides which scopes need a barrier before them;
//  - notes which texture contents are needed and which are left, for submit to act on.
// All of its state is in its own slots, never on the objects, so encoders share nothing.

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/pointer_map.h"
#include "device/resource.h"
#include "resources/usage.h"

namespace skua {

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
    Usages usages = 0;
    uint8_t type;  // An ObjectType, here so that loops need not look at the resource.
    bool holdsReference = false;
    bool overwritten = false;  // A buffer whose first use writes all of it.
    bool hasDiscards = false;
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
  ~Tracker() { reset(); }

  void reset() noexcept;

  // Keeps an object that is no resource alive.
  void retain(const Object& object) { retained(object); }

  // Makes a submit depend on the resource's not being destroyed, with no use in any scope.
  Slot mention(Resource& resource) { return slotOf(resource, resource.type(), true); }

  void beginScope() {
    ++scope_;
    hazard_ = writes_ = conflict_ = false;
    conflictingBuffer_.reset();
    scopeTextures_.clear();
  }

  // For a buffer or a query set.
  Slot use(Resource& resource, Usage usage) {
    const Slot slot = mention(resource);
    access(slot, usage);
    return slot;
  }
  Slot overwrite(Buffer& buffer, uint64_t size);
  Slot use(Texture& texture, const Subresources& subresources, Usage usage, Contents contents);
  void use(const BindGroup& group);

  // Uses all that a finished bundle does. Returns where slotMap() finds this tracker's slot for
  // each of the bundle's.
  uint32_t use(const Object& bundle, const Tracker& ofBundle);

  // At the end of the pass whose attachment it was.
  void discard(Slot texture, const Subresources& subresources);

  // The specification's usage scope validation.
  Result<> validateScope() const { return conflict_ ? findConflict() : Result<>(); }

  ScopeEntry endScope();
  // Stands for a new scope with just the uses of the one that has ended.
  ScopeEntry repeatScope();

  // Call once, after the last command.
  void finish();

  std::span<const Tracked> resources() const { return resources_; }
  std::span<const ContentEvent> contentEvents() const { return events_; }
  // Subresources that were discarded and then needed again, in the order of their scopes.
  std::span<const TexturePart> lateClears() const { return lateClears_; }
  const Slot* slotMap(uint32_t start) const { return slotMaps_.data() + start; }

 private:
  struct Retained {
    const Object* object;
    uint32_t scope = 0;             // The latest that it was used in.
    uint32_t slotMap = UINT32_MAX;  // Of a bundle.
  };

  Retained& retained(const Object& object);
  Slot slotOf(Resource& resource, ObjectType type, bool needsReference);
  void access(Slot slot, Usages usages);
  void accessTexture(Slot slot, const Subresources& subresources, Usage usage, Contents contents);
  void settleDiscards(Slot slot, const Subresources& subresources, Contents contents);
  void note(Slot slot, const Subresources& subresources, Contents contents);
  Result<> findConflict() const;

  PointerMap indices_;  // Into `resources_` or `retained_`.
  std::vector<Tracked> resources_;
  std::vector<Retained> retained_;
  std::vector<Slot> slotMaps_;

  uint32_t scope_ = 0;
  uint32_t scopeAfterBarrier_ = 1;  // This scope and later ones have no barrier between them.
  bool hazard_ = false;
  bool writes_ = false;
  bool conflict_ = false;  // Of a buffer, or perhaps of a texture's subresources.
  std::optional<Slot> conflictingBuffer_;
  std::vector<TextureUse> scopeTextures_;

  std::vector<ContentEvent> events_;
  std::vector<TexturePart> discarded_;  // Single subresources.
  std::vector<TexturePart> lateClears_;
  size_t lateClearsDone_ = 0;
};

}  // namespace skua
