// What one encoder uses. The encoder tells its Tracker of each object and each use, and the Tracker
// passes that on to four parts, whose headers define their words:
//
//   ResourceList  keeps objects alive, and lists the resources that submit must check;
//   UsageScope    finds uses that conflict within one usage scope;
//   Hazards       decides which scopes need a barrier before them;
//   ContentLog    notes which texture contents are needed and which are left undefined.
//
// Most buffers in a pass are read-only (Buffer::isReadOnlyInPasses()), and so in conflict with
// nothing. A pass lists them and does no more, which is most of what makes a draw cheap. In a build
// with SKUA_CHECKS, audit.h checks the outcome against every use that the commands really have.

#pragma once

#include "commands/content_log.h"
#include "commands/hazards.h"
#include "commands/resource_list.h"
#include "commands/usage_scope.h"

namespace skua {

// What must happen just before a usage scope.
struct ScopeEntry {
  uint32_t barrier : 1;
  uint32_t clearCount : 31;  // How many late clears (content_log.h) come before the scope.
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
  void discard(const TexturePart& part) { contents_.discard(resources_.at(part.texture), part); }

  // ---- Usage scopes ----

  // Opens the scope of a copy or a query.
  void beginTransferScope() {
    scope_.begin();
    hazards_.beginScope(scope_.number());
  }

  // Opens the scope of a dispatch, a render pass or a bundle.
  void beginPassScope() {
    beginTransferScope();
    hazards_.readAllReadOnlyBuffers();
  }

  std::optional<ScopeConflict> findConflict() const { return scope_.findConflict(resources_); }
  // For the message of a conflict: the groups that listAndUse() has added to the open scope.
  std::vector<const BindGroup*> groupsOfScope() const { return scope_.groups(resources_); }

  ScopeEntry endScope();
  // Begins and ends a scope that has the very same uses as the scope that has just ended.
  ScopeEntry repeatScope();

  // ---- Uses in the open scope, of what is listed already ----

  void copyFrom(Buffer& buffer) { use(buffer, kCopySource); }
  // The copy writes every byte of a range of `overwrittenSize` bytes.
  void copyTo(Buffer& buffer, uint64_t overwrittenSize);
  void use(const BindGroup& group);
  void use(const TextureUse& use, Contents contents);
  void use(QuerySetNumber querySet, Usage usage);

  // ---- Uses in the open scope, which list what they use ----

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

  // Uses all that a finished bundle does, whose own tracker is `ofBundle`. Returns the number that
  // the bundle's first buffer has here: see numberInPass().
  BufferNumber listAndUse(const Object& bundle, const Tracker& ofBundle);

  // ---- The outcome ----

  const ResourceList& resources() const { return resources_; }
  const ContentLog& contents() const { return contents_; }
  // Whether the buffer's first use is known to write all of it.
  bool overwrites(const Buffer& buffer) const;

  void reset() noexcept;
  // How much memory the lists use.
  size_t bytes() const { return resources_.bytes() + scope_.bytes() + contents_.bytes(); }
  void shrink_to_fit();

 private:
  void use(Buffer& buffer, Usages usages);
  void use(TrackedBuffer& buffer, Usages usages);

  ResourceList resources_;
  UsageScope scope_;
  Hazards hazards_;
  ContentLog contents_;
};

}  // namespace skua
