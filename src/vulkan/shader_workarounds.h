// The faults of drivers that the emitted shaders must avoid.

#pragma once

#include <cstdint>
#include <optional>

#include "vulkan/physical_device.h"

namespace skua::vk {

// Debian 12's lavapipe 22.3 and its like, which give their version as 0.0.1.
bool isOldLavapipe(const PhysicalDevice& device);

struct ShaderWorkarounds {
  explicit ShaderWorkarounds(const PhysicalDevice& device);

  // When shading per sample, lavapipe takes FragCoord's z at the sample too, like x and y.
  bool fragCoordZIsPerSample = false;
  // Lavapipe keeps the conditions of this many branches inside one another, and as many loops.
  // It ignores the condition of a deeper branch, and so runs both sides, with no error.
  std::optional<uint32_t> maxNesting;
  // Old lavapipe gives wrong values for SubgroupId and NumSubgroups, and starts a new subgroup for
  // each row of a workgroup.
  bool subgroupIdsAreWrong = false;
};

}  // namespace skua::vk
