#include "surface/colors.h"

#include <algorithm>

#include "device/device.h"
#include "queue/presentation.h"

namespace skua {
namespace {

// The transfer function is that of IEC 61966-2-1, mirrored for negative values. The matrix takes
// linear Display P3 to linear sRGB, which have the same white.
constexpr char kColorKernel[] = R"(
@group(0) @binding(0) var frame: texture_storage_2d<rgba16float, read_write>;
struct Job { steps: u32, isPremultiplied: u32 }
var<immediate> job: Job;

@compute @workgroup_size(16, 16) fn main(@builtin(global_invocation_id) id: vec3u) {
  if any(id.xy >= textureDimensions(frame)) { return; }
  let texel = textureLoad(frame, id.xy);
  let weight = select(1, texel.a, job.isPremultiplied != 0 && texel.a > 0);
  var c = texel.rgb / weight;
  if (job.steps & 1) != 0 { c = saturate(c); }
  if (job.steps & 2) != 0 {
    let a = abs(c);
    c = sign(c) * select(pow((a + 0.055) / 1.055, vec3(2.4)), a / 12.92, a <= vec3(0.04045));
  }
  if (job.steps & 4) != 0 {
    c = mat3x3(1.2249402, -0.0420570, -0.0196376,
               -0.2249402, 1.0420570, -0.0786360,
               0, 0, 1.0982736) * c;
  }
  textureStore(frame, id.xy, vec4(clamp(c * weight, vec3(-65504), vec3(65504)), texel.a));
}
)";
static_assert(Presentation::kTileSide == 16);

struct ColorKernel final : DevicePart {
  static constexpr Kind kKind = Presenting;
  explicit ColorKernel(Device& device)
      : kernel(device, kColorKernel, 1, BindingKind::StorageTexture) {}

  OwnKernel kernel;
};

struct DirectRoute {
  WGPUPredefinedColorSpace colorSpace;
  WGPUToneMappingMode toneMappingMode;
  VkColorSpaceKHR space;
};

constexpr VkColorSpaceKHR kExtendedLinear = VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT;

constexpr DirectRoute kDirectRoutes[] = {
    {WGPUPredefinedColorSpace_SRGB, WGPUToneMappingMode_Standard,
     VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    {WGPUPredefinedColorSpace_SRGB, WGPUToneMappingMode_Extended,
     VK_COLOR_SPACE_EXTENDED_SRGB_NONLINEAR_EXT},
    {WGPUPredefinedColorSpace_DisplayP3, WGPUToneMappingMode_Standard,
     VK_COLOR_SPACE_DISPLAY_P3_NONLINEAR_EXT},
    {WGPUPredefinedColorSpace_SkuaSRGBLinear, WGPUToneMappingMode_Extended, kExtendedLinear}};

}  // namespace

std::optional<ColorRoute> ColorRoute::find(std::span<const VkSurfaceFormatKHR> offered,
                                           VkFormat format, const WGPUSkuaSurfaceColorMode& mode) {
  const auto isOffered = [&](VkColorSpaceKHR space) {
    return std::any_of(offered.begin(), offered.end(), [&](const VkSurfaceFormatKHR& each) {
      return each.format == format && each.colorSpace == space;
    });
  };
  const bool isFloat = mode.format == WGPUTextureFormat_RGBA16Float;
  const bool isExtended = mode.toneMappingMode == WGPUToneMappingMode_Extended;
  if (!isKnown(mode.colorSpace) || !isKnown(mode.toneMappingMode) || (isExtended && !isFloat)) {
    return std::nullopt;
  }
  for (const DirectRoute& route : kDirectRoutes) {
    if (route.colorSpace == mode.colorSpace && route.toneMappingMode == mode.toneMappingMode &&
        isOffered(route.space)) {
      return ColorRoute{route.space};
    }
  }
  if (!isFloat || !isOffered(kExtendedLinear)) return std::nullopt;

  ColorRoute route{kExtendedLinear};
  if (!isExtended) route.steps |= Clamp;
  if (mode.colorSpace != WGPUPredefinedColorSpace_SkuaSRGBLinear) route.steps |= Decode;
  if (mode.colorSpace == WGPUPredefinedColorSpace_DisplayP3) route.steps |= FromDisplayP3;
  return route;
}

OwnKernel& colorKernelOf(Device& device) { return device.part<ColorKernel>().kernel; }

}  // namespace skua
