// Beginning a render pass: the choice of its attachments, and of what it does with each.

#pragma once

#include "model/world.h"

namespace skua::test::model {

// Makes the render pass of World::encoder. Its attachments conflict with nothing in `avoided`, and
// have the size of `like`, if that has one. A stencil plane in `avoided` must be read-only here.
void beginRenderPass(World& world, const Targets& targets, const Scope& avoided = {},
                     const Framebuffer& like = {});

}  // namespace skua::test::model
