// The Tracker's part for hazards: it decides which usage scopes need a barrier before them.
//
// A scope has a *hazard* if it shares a resource with an earlier scope, one of the two writes the
// resource, and no barrier lies between them. Barriers are global, so one barrier before the scope
// orders it after every earlier scope. A resource counts as a whole: two scopes that write
// different ranges of a buffer have a hazard.
//
// A pass's uses of read-only buffers (Buffer::isReadOnlyInPasses()) are never reported here.
// Instead every pass counts as reading every such buffer, so a copy to one of them is in hazard
// with every pass.

#pragma once

#include <utility>

#include "commands/tracked.h"

namespace skua {

class Hazards {
 public:
  void beginScope(ScopeNumber scope) {
    SKUA_CHECK(scope > scope_);
    scope_ = scope;
    hasHazard_ = writes_ = false;
  }

  // The open scope is a dispatch or a render pass, so it counts as reading every read-only buffer.
  void readAllReadOnlyBuffers() {
    hasHazard_ |= isUnordered(lastReadOnlyWrite_);
    lastPass_ = scope_;
  }

  // The open scope copies to a read-only buffer. The caller reports that use with add() too.
  void writeReadOnlyBuffer() {
    hasHazard_ |= isUnordered(lastPass_);
    lastReadOnlyWrite_ = scope_;
  }

  bool hasSeenPass() const { return lastPass_ != ScopeNumber::None; }

  // The open scope uses the resource that has this record.
  void add(HazardRecord& record, Usages usages) {
    if (record.lastUse != scope_) {
      record.useBeforeLast = std::exchange(record.lastUse, scope_);
    }
    if (usages & kWritingUsages) {
      hasHazard_ |= isUnordered(record.useBeforeLast);
      record.lastWrite = scope_;
      writes_ = true;
    } else {
      hasHazard_ |= isUnordered(record.lastWrite) && record.lastWrite != scope_;
    }
  }

  // Opens the scope that has just ended again, for a dispatch with the very same uses. The two are
  // in hazard exactly if they write anything.
  void repeatScope() { hasHazard_ = writes_; }

  // Returns whether the scope gets a barrier, which it does for a hazard or if `isForced`.
  bool endScope(bool isForced) {
    const bool hasBarrier = hasHazard_ || isForced;
    if (hasBarrier) {
      firstUnordered_ = scope_;
    }
    return hasBarrier;
  }

  void reset() noexcept { *this = {}; }

 private:
  // Whether no barrier has come after a scope.
  bool isUnordered(ScopeNumber scope) const { return scope >= firstUnordered_; }

  ScopeNumber scope_ = ScopeNumber::None;
  ScopeNumber firstUnordered_{1};  // The scope that the latest barrier comes just before.
  ScopeNumber lastPass_ = ScopeNumber::None;
  ScopeNumber lastReadOnlyWrite_ = ScopeNumber::None;
  bool hasHazard_ = false;  // The open scope has a hazard.
  bool writes_ = false;     // The open scope writes a resource.
};

}  // namespace skua
