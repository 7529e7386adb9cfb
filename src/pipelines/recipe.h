// All that compiling a pipeline takes, besides its layout. It refers to nothing of the descriptor.

#pragma once

#include <optional>
#include <vector>

#include "pipelines/render_state.h"
#include "pipelines/stage.h"

namespace skua {

struct Recipe {
  Result<> addStage(const Device& device, wgsl::Stage stage, const StageDescriptor& desc) {
    Result<ShaderStage> resolved = ShaderStage::resolve(device, stage, desc);
    if (!resolved) return resolved.takeError().within(toText(stage));
    stages.push_back(std::move(*resolved));
    return {};
  }

  std::vector<ShaderStage> stages;
  std::optional<RenderState> render;  // The part that is common to the variants of a pipeline.
};

}  // namespace skua
