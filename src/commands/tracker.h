// What one encoder uses. The encoder tells its Tracker of each object and each use, and the Tracker
// passes that on to five parts, whose headers define their words:
//
//   ResourceList  keeps objects alive, and lists the resources that submit must check;
//   UsageScope    finds uses that conflict within one usage scope;
//   Hazards       gives each scope a level, which decides the order and the barriers;
//   ContentLog    notes which texture contents are needed and which are left undefined;
//   ArrayUses     does for binding arrays what the last three do for single resources.
//
// Most buffers in a pass are read-only (Buffer::isReadOnlyInPasses()), and so in conflict with
// nothing. A pass lists them and does no more, which is most of what makes a draw cheap. In a build
// with SKUA_CHECKS, audit.h checks the outcome against every use that the commands really have.

#pragma once

#include "commands/array_uses.h"
#include "commands/content_log.h"
#include "commands/hazards.h"
#include "commands/resource_list.h"
#include "commands/usage_scope.h"
#include "pipelines/compute_pipeline.h"

namespace skua {

// Where a usage scope runs, and what must happen just before it.
struct ScopeEntry {
  Level level;
  ScopeNumber number;
  uint32_t clearCount;  // How many late clears (content_log.h) come before the scope.
};

class Tracker;

// What a pass needs to know of a bundle's tracker, which it need not even look at for most.
struct BundleUses {
  std::span<Buffer* const> buffers;
  const Tracker* tracker = nullptr;  // Null if the bundle tracks nothing.
  BundlePlaces* places = nullptr;    // Null unless the bundle is large.
};

class Tracker {
 public:
  // ---- In or out of a usage scope ----

  void keep(const Pipeline& pipeline) { resources_.keep(pipeline); }

  BufferNumber list(Buffer& buffer) { return resources_.list(buffer); }
  TextureNumber list(Texture& texture) { return resources_.list(texture); }
  QuerySetNumber list(QuerySet& querySet) { return resources_.list(querySet); }
  void list(const BindGroup& group) { resources_.list(group); }

  // Leaves subresources undefined, as the end of a pass does with an attachment that it discards.
  void discard(const TexturePart& part) {
    TrackedTexture& texture = resources_.at(part.texture);
    contents_.discard(texture, part);
    arrays_.discard(*texture.resource);
  }

  // ---- Usage scopes ----

  // Opens the scope of a copy or a query.
  void beginTransferScope() {
    scope_.begin();
    hazards_.beginScope();
  }

  // Opens the scope of a render pass or a bundle.
  void beginPassScope() {
    beginTransferScope();
    hazards_.readAllReadOnlyBuffers();
  }

  void beginDispatchScope() {
    beginTransferScope();
    if (!hazards_.hasWrittenReadOnlyBuffer()) {
      hazards_.readAllReadOnlyBuffers();
    }
  }

  // Opens a scope that has the very same uses as the scope that has just ended.
  void repeatScope() {
    scope_.begin();
    hazards_.repeatScope();
    if (arrays_.isActive()) [[unlikely]] {
      arrays_.repeatScope(scope_);
    }
  }

  std::optional<ScopeConflict> findConflict() {
    if (arrays_.isActive()) [[unlikely]] {
      arrays_.addSuspects(othersThanArrays());
    }
    return scope_.findConflict(resources_);
  }
  // For the message of a conflict: the groups that listAndUse() has added to the open scope.
  std::vector<const BindGroup*> groupsOfScope() const { return scope_.groups(resources_); }

  Level shaderLevel() {
    if (arrays_.isActive()) [[unlikely]] {
      arrays_.orderMembers(hazards_);
    }
    return hazards_.shaderLevel();
  }
  // The open scope is not to run before any earlier one.
  void keepInOrder() { hazards_.keepFrom(hazards_.highestLevel()); }
  // These two are for the Schedule, except that a scope in no window is ended by its encoder.
  Level fence() { return hazards_.fence(); }
  ScopeEntry endScope() {
    const Level level = arrays_.isActive() ? endScopeWithArrays() : hazards_.endScope();
    return {level, scope_.number(), contents_.takeNewClearCount()};
  }

  // ---- Uses in the open scope, of what is listed already ----

  void copyFrom(Buffer& buffer, uint64_t offset, uint64_t size);
  // `writesAll` says whether the copy writes every byte of the range.
  void copyTo(Buffer& buffer, uint64_t offset, uint64_t size, bool writesAll = true);
  // The whole group is in the usage scope, but only what the shader accesses can be in hazard.
  void useInDispatch(const BindGroup& group, const uint32_t* dynamicOffsets,
                     AccessedBindings accessed);
  // After useInDispatch(), a dispatch that has binding arrays calls useArraysInDispatch() for each
  // group that has some, and only then useBesideArrays() for every group.
  void useArraysInDispatch(BindingArrays& arrays, AccessedBindings accessed) {
    use(arrays, &accessed);
  }
  void useBesideArrays(const BindGroup& group);
  // The open scope's arguments are read by an argument check. Returns the level of that check.
  Level checkFirst(Buffer& buffer, uint64_t offset, uint64_t size) {
    const Level lowest = arrays_.isActive() ? arrays_.readFirst(buffer) : 0;
    return hazards_.readFirst(buffer, resources_.track(buffer).hazards, offset, offset + size,
                              lowest);
  }
  // Uses a buffer in a way that can conflict with other uses, but is no access of the scope's own.
  void useWithoutAccess(Buffer& buffer, Usages usages) {
    scope_.add(resources_.track(buffer), usages);
    if (arrays_.isActive()) [[unlikely]] {
      arrays_.useBeside(scope_, buffer);
    }
  }
  void use(const TextureUse& use, Contents contents);
  // For a copy, which accesses only the texels in `area` of each subresource.
  void use(const TextureUse& use, Contents contents, const VkRect2D& area);
  void use(QuerySetNumber querySet, Usage usage);

  // ---- Uses in the open scope, which list what they use ----

  // These are for draws. They count as accessing the whole of each buffer.

  // Uses a buffer as a vertex, index or indirect buffer.
  BufferNumber listAndUseAsInput(Buffer& buffer) {
    if (!buffer.isReadOnlyInPasses()) {
      use(buffer, kInput);
    }
    return list(buffer);
  }

  void listAndUse(const BindGroup& group) {
    References::Entry& entry = resources_.keep(group);
    if (group.hasTrackedResources() && scope_.addOnce(entry)) {
      use(group);
    }
  }

  // Uses all that a finished bundle does. Returns the number that the bundle's first buffer has
  // here: see numberInPass().
  BufferNumber listAndUse(const Object& bundle, const BundleUses& uses);
  // For the tracker of a finished bundle.
  BundleUses bundleUses() const;

  // ---- The outcome ----

  const ResourceList& resources() const { return resources_; }
  const ContentLog& contents() const { return contents_; }
  std::optional<Footprint> footprint() const { return hazards_.footprint(); }
  // Whether the buffer's first use is known to write all of it.
  bool overwrites(const Buffer& buffer) const;
  // Whether a command writes a buffer that has the usage Uniform.
  bool writesUniforms() const { return writtenUsages_ & WGPUBufferUsage_Uniform; }
  // Whether one writes a buffer that the host may read (Buffer::isSeenByHost()).
  bool writesHostMemory() const {
    return writesHostMemory_ ||
           (writtenUsages_ & (WGPUBufferUsage_MapRead | WGPUBufferUsage_MapWrite));
  }

  void reset() noexcept;
  // How much memory the lists use.
  size_t bytes() const {
    return resources_.bytes() + scope_.bytes() + hazards_.bytes() + contents_.bytes() +
           arrays_.bytes();
  }
  void shrink_to_fit();

 private:
  void use(Buffer& buffer, Usages usages);
  void use(const BindGroup& group);
  // `accessed` is null for draws, which may do all that the layout allows.
  void use(BindingArrays& arrays, const AccessedBindings* accessed);
  ArrayUses::Others othersThanArrays() { return {resources_, scope_, hazards_, contents_}; }
  Level endScopeWithArrays();
  void addAccess(Buffer& buffer, TrackedBuffer& tracked, uint64_t begin, uint64_t end, bool writes);
  void addAccess(TrackedTexture& texture, const TextureUse& use, bool writes, const VkRect2D& area);

  ResourceList resources_;
  UsageScope scope_;
  Hazards hazards_;
  ContentLog contents_;
  WGPUBufferUsage writtenUsages_ = 0;  // Those of all the buffers that are written.
  bool writesHostMemory_ = false;
  ArrayUses arrays_;
};

}  // namespace skua
