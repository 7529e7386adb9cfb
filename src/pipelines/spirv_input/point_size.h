// WebGPU's points are one pixel wide, but Vulkan takes their size from the vertex shader.

#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace skua {

// A valid module, changed so that its vertex shader of that name starts by writing the size 1.
Result<std::vector<uint32_t>> withPointSize(std::span<const uint32_t> words,
                                            std::string_view entryPoint);

}  // namespace skua
