// The small recordings that a submit translates one after another into one VkCommandBuffer.
//
// A recording opens with a barrier, since it cannot know what ran before it. Here that is known, so
// the barrier is left out if the recording has no hazard with those since the last such barrier.

#pragma once

#include <array>

#include "commands/barriers.h"
#include "commands/hazards.h"

namespace skua {

class Recording;

class Neighbours {
 public:
  // Notes the next recording. Returns the activities that its opening barrier must hold back, which
  // are none if it needs no barrier.
  Activities add(const Recording& recording);

  // Other work comes before the next recording.
  void interrupt() { heldBack_ = 0; }

 private:
  // Each access is compared with all of these, so they are few. A barrier begins the list afresh.
  static constexpr uint32_t kMostAccesses = 4 * Hazards::kMostInFootprint;

  bool isIndependent(const Footprint& footprint) const;

  // What the last opening barrier holds back, or 0 if the work since then is not all noted here.
  Activities heldBack_ = 0;
  std::array<Access, kMostAccesses> accesses_;
  uint32_t accessCount_ = 0;
  bool readsAllReadOnlyBuffers_ = false;
  bool writesReadOnlyBuffer_ = false;
};

}  // namespace skua
