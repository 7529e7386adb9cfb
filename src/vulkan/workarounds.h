// The faults of particular drivers that Skua avoids, in the commands that it records and in the
// shaders that it emits. Each workaround is right on any driver, so a test can force it on.

#pragma once

#include <optional>

#include "vulkan/physical_device.h"

namespace skua::vk {

// Debian 12's lavapipe 22.3 and its like, which give their version as 0.0.1.
bool isOldLavapipe(const PhysicalDevice& physical);

struct Workarounds {
  static Workarounds of(const PhysicalDevice& physical);

  // The driver ignores the layer of a pass's resolve target, and overwrites layer 0. So a pass
  // resolves into an image that stands in for the target, which is then copied to the layer.
  bool resolveLayersByCopy = false;

  // A pass that discards its attachments and draws nothing can hang the GPU. So the driver is told
  // to store them, in every pass, since it may also drop a draw that has no vertices.
  bool storeDiscardedAttachments = false;

  // When shading per sample, the driver takes FragCoord's z at the sample too, like x and y.
  bool fragCoordZIsPerSample = false;

  // The driver gives wrong values for SubgroupId and NumSubgroups, and starts a new subgroup for
  // each row of a workgroup. So shaders work both out for themselves.
  bool deriveSubgroupIds = false;

  // In a loop that ends by a condition on its back edge, as with `break if`, the driver may give a
  // local array its value from before the loop. So such a loop ends at the next iteration's start.
  bool leaveLoopsAtTheirStart = false;

  // The driver crashes if it is called after its own exit handler, as from the destructor of a
  // global object. So such calls are left out: see EntryKind.
  bool isFragileAtExit = false;

  // The driver keeps the conditions of this many branches inside one another, and as many loops.
  // It ignores the condition of a deeper branch, and so runs both sides, with no error.
  std::optional<uint32_t> maxNesting;
};

}  // namespace skua::vk
