// The inputs and outputs of a render pipeline's stages, and the rules by which the vertex stage
// feeds the fragment stage.

#pragma once

#include <span>
#include <string>

#include "base/result.h"
#include "wgsl/wgsl.h"

namespace skua {

class Device;

// The variable at `location`, or null. With dual-source blending, location 0 has two variables, and
// this finds the first source.
const wgsl::StageVariable* findLocation(std::span<const wgsl::StageVariable> variables,
                                        uint32_t location);

// For messages: "vec4<f32>".
std::string typeText(const wgsl::StageVariable& variable);

// WebGPU, "Render Pipeline Creation", "validating inter-stage interfaces". `fragment` may be null.
Result<> validateInterStage(const Device& device, const wgsl::EntryPoint& vertex,
                            const wgsl::EntryPoint* fragment, bool drawsPoints);

}  // namespace skua
