// How a surface's colours reach the display: which Vulkan colour space its swapchain has, and the
// kernel that converts a frame where the driver lacks the program's own.
//
// WebGPU's colour spaces have sRGB's transfer function, even past 1. For high dynamic range most
// drivers offer only linear sRGB in 16-bit floats, which can hold any of them.

#pragma once

#include <optional>
#include <span>

#include "pipelines/own_kernel.h"

namespace skua {

struct ColorRoute {
  // What the kernel does, in this order.
  enum Step : uint32_t { Clamp = 1, Decode = 2, FromDisplayP3 = 4 };

  // Nothing if a driver that offers these pairs cannot show `mode`, whose format is `format`.
  static std::optional<ColorRoute> find(std::span<const VkSurfaceFormatKHR> offered,
                                        VkFormat format, const WGPUSkuaSurfaceColorMode& mode);

  VkColorSpaceKHR space = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR;
  uint32_t steps = 0;  // If there are none, the program's colours are shown as they are.
};

// It converts an RGBA16Float storage image in place, with a workgroup for each tile of
// Presentation::kTileSide. Its immediate data is the steps, and whether alpha is premultiplied.
OwnKernel& colorKernelOf(Device& device);

}  // namespace skua
