// Choosing what a dispatch or a draw has in each bind group.

#pragma once

#include "model/world.h"

namespace skua::test::model {

// What the three kinds of encoder have in common.
struct GroupSetter {
  const std::string& encoderName;
  Bindings& bindings;
  Scope& scope;
  std::function<void(uint32_t index, WGPUBindGroup, size_t offsetCount, const uint32_t*)> call;
};

// Sees to it that group `index` is one for the port, and adds its use to the scope. That is the
// group which is set already, or that at another offset, or an older group, or a new one. With
// `prefersKeeping`, it is the first of these wherever that can be.
Cells bind(World& world, const GroupSetter& setter, uint32_t index, const Port& port,
           bool prefersKeeping);

}  // namespace skua::test::model
