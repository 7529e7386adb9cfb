// SPIR-V as a shader source: validated, and described in the same terms as WGSL, so that pipelines
// check both alike. The code reaches the driver as it is, but for its binding numbers and
// the size of points (point_size.h).
// This folder is built only with SKUA_SPIRV_INPUT.

#pragma once

#include <array>
#include <vector>

#include "base/result.h"
#include "vulkan/driver_table.h"
#include "vulkan/features.h"
#include "wgsl/wgsl.h"

namespace skua {

struct SpirvInput {
  // What a wgsl::EntryPoint cannot say.
  struct Extras {
    std::array<uint32_t, 3> workgroupSize = {1, 1, 1};
    uint64_t workgroupStorageSize = 0;
    std::vector<size_t> bindingWords;  // For each resource, where its binding number is.
  };

  std::vector<uint32_t> words;
  std::vector<wgsl::EntryPoint> entryPoints;  // Their names point into `words`.
  std::vector<Extras> extras;                 // One for each entry point.
  std::vector<wgsl::Diagnostic> diagnostics;  // Why the words cannot be used, if they cannot.
};

// Fills in the entry points of `input` and their extras, from its words.
Result<> reflect(SpirvInput& input, vk::FeatureSet features, const vk::Capabilities& driver);

}  // namespace skua
