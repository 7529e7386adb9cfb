// Faults of particular drivers that Skua avoids while it records commands.

#pragma once

#include "vulkan/physical_device.h"

namespace skua::vk {

struct Workarounds {
  static Workarounds of(const PhysicalDevice& physical);

  // The driver ignores the layer of a pass's resolve target, and overwrites layer 0. So a pass
  // resolves into a spare image, which is then copied to the layer.
  bool resolveLayersByCopy = false;
};

}  // namespace skua::vk
