// Which indirect draws must do nothing, as WGSL that both ArgumentKernel and MultiDrawKernel put
// before their own source.

#pragma once

#include <string_view>

namespace skua {

// firstInstance must be 0 unless the device has the feature indirect-first-instance, which
// `anyInstance` says (WebGPU, "Drawing"). An indexed draw must also stay within the `boundIndices`
// indices that are bound (WebGPU, "Index Resolution").
inline constexpr std::string_view kIndirectDrawRules = R"(
fn isDrawAllowed(firstInstance: u32, anyInstance: bool) -> bool {
  return anyInstance || firstInstance == 0;
}

fn isIndexedDrawAllowed(indexCount: u32, firstIndex: u32, firstInstance: u32, boundIndices: u32,
                        anyInstance: bool) -> bool {
  return firstIndex <= boundIndices && indexCount <= boundIndices - firstIndex &&
         isDrawAllowed(firstInstance, anyInstance);
}
)";

}  // namespace skua
