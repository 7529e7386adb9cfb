// Draws, which are the same in a render pass and in a bundle, and the making of bundles.

#pragma once

#include "model/world.h"

namespace skua::test::model {

// Each first sets what it needs. With `prefersKeeping`, that is as little as can be.
void draw(World& world, Drawing& drawing, bool prefersKeeping);
void drawIndexed(World& world, Drawing& drawing, bool prefersKeeping);
// A few draws in a row, whose arguments are neighbours.
void drawIndirect(World& world, Drawing& drawing, bool isIndexed);

// A bundle that conflicts with nothing in `scope`, most often an older one. A large one has enough
// draws that the library keeps its translation.
BundlePtr chooseBundle(World& world, const Targets& targets, const Scope& scope, bool isLarge);

}  // namespace skua::test::model
