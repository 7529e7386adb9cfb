// A fixture that runs WGSL statements on the GPU and returns the numbers that they report.

#pragma once

#include <string>
#include <vector>

#include "support/gpu.h"

namespace skua::test {

class ShaderTest : public AllFeaturesTest {
 protected:
  static constexpr uint32_t kZeroCount = 5;

  bool has(WGPUFeatureName feature) const { return wgpuDeviceHasFeature(device, feature); }

  // Runs `body` in one invocation of a compute shader, which is also validated. It has:
  // - putI, putU, putF and putB, which add an i32, u32, f32 or bool to the result;
  // - i, u, f and b, which return their argument in a way that no compiler can see through;
  // - `zeros`, a runtime-sized storage array of kZeroCount u32.
  // `bindings` start at @group(0) @binding(2).
  std::vector<double> run(const std::string& declarations, const std::string& body,
                          const std::vector<Binding>& bindings = {}) const;
};

}  // namespace skua::test
