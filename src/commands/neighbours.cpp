#include "commands/neighbours.h"

#include "commands/recording.h"

namespace skua {

Activities Neighbours::add(const Recording& recording) {
  const Activities activities = recording.activities & ~(kWritesMappable | kWritesUniforms);
  if (activities == 0) {
    return 0;
  }
  // A timestamp of the program's is to measure the work of its own command buffer alone.
  const std::optional<Footprint> footprint = recording.tracker.footprint();
  if (!footprint || !recording.tracker.resources().querySets().empty()) {
    interrupt();
    return activities;
  }

  const bool needsBarrier = (activities & ~heldBack_) != 0 || !isIndependent(*footprint);
  if (needsBarrier) {
    heldBack_ |= activities;
    accessCount_ = 0;
    readsAllReadOnlyBuffers_ = writesReadOnlyBuffer_ = false;
  }
  for (const Access& access : footprint->accesses) {
    accesses_[accessCount_++] = access;
  }
  readsAllReadOnlyBuffers_ |= footprint->readsAllReadOnlyBuffers;
  writesReadOnlyBuffer_ |= footprint->writesReadOnlyBuffer;
  return needsBarrier ? heldBack_ : 0;
}

bool Neighbours::isIndependent(const Footprint& footprint) const {
  if (accessCount_ + footprint.accesses.size() > kMostAccesses ||
      (footprint.readsAllReadOnlyBuffers && writesReadOnlyBuffer_) ||
      (footprint.writesReadOnlyBuffer && readsAllReadOnlyBuffers_)) {
    return false;
  }
  for (const Access& access : footprint.accesses) {
    for (const Access& earlier : std::span(accesses_.data(), accessCount_)) {
      if (access.conflictsWith(earlier)) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace skua
