// The audit's part for order. It is told of every access, in the order in which the commands run,
// and compares that with the program's order byte by byte, with none of the short cuts of Hazards.

#pragma once

#include <memory_resource>
#include <vector>

#include "commands/tracker.h"

namespace skua {

class OrderAudit {
 public:
  struct Use {
    const Resource* resource;
    uint64_t begin;
    uint64_t end;
    ScopeNumber scope;
    Level level;
    Level heldUntil;  // It waits for the levels below this. Only in a render pass is that lower.
    bool writes;
    bool overwritesAll;  // It writes every byte of a buffer.
  };

  // What makes Hazards begin a level where there may be no hazard.
  enum Estimate : uint8_t {
    kHasPass = 1 << 0,  // A pass may count as reading every read-only buffer.
    kWritesReadOnlyBuffer = 1 << 1,
    kHasRenderPass = 1 << 2,  // It also uses the groups that are set and never drawn with.
    kHasArrays = 1 << 3,      // All binding arrays count as one resource.
  };

  OrderAudit(const Tracker& tracker, std::pmr::memory_resource* memory)
      : tracker_(tracker), memory_(memory), uses_(memory), estimates_(memory) {}

  void enterScope(const ScopeEntry& entry);
  void add(Estimate estimate) { estimates_.back() |= estimate; }
  void add(const Use& use) { uses_.push_back(use); }
  void finish();

 private:
  // Each of these takes the uses of one resource.
  void checkHazards(std::span<Use> uses) const;
  void checkFirstUse(const Use& use) const;
  void markNeededLevels(std::span<Use> uses, std::pmr::vector<bool>& isNeeded) const;

  void checkFootprint(const Footprint& footprint) const;

  const Tracker& tracker_;
  std::pmr::memory_resource* memory_;
  std::pmr::vector<Use> uses_;
  std::pmr::vector<uint8_t> estimates_;          // By level.
  ScopeNumber latestScope_ = ScopeNumber::None;  // In the program's order, of those that have run.
  ScopeNumber latestWithLateClears_ = ScopeNumber::None;
};

}  // namespace skua
