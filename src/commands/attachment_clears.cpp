#include "commands/attachment_clears.h"

#include <bit>
#include <cmath>
#include <map>

#include "device/device.h"

namespace skua {
namespace {

constexpr uint32_t kClearTileSide = 16;

std::string_view scalarNameOf(vk::ScalarKind kind) {
  switch (kind) {
    case vk::ScalarKind::Sint: return "i32";
    case vk::ScalarKind::Uint: return "u32";
    case vk::ScalarKind::Float: break;
  }
  return "f32";
}

// WGSL's name for a format is that of the C API in lower case.
std::string clearKernelSource(const vk::Format& stored) {
  std::string name = format("{}", stored.format);
  for (char& letterOrDigit : name) {
    letterOrDigit |= 'a' - 'A';
  }
  return format(R"(
@group(0) @binding(0) var attachment: texture_storage_2d<{}, write>;
var<immediate> color: vec4<{}>;

@compute @workgroup_size({}, {})
fn main(@builtin(global_invocation_id) id: vec3u) {{
  if all(id.xy < textureDimensions(attachment)) {{ textureStore(attachment, id.xy, color); }}
}}
)",
                name, scalarNameOf(stored.kind), kClearTileSide, kClearTileSide);
}

struct ClearKernels final : DevicePart {
  static constexpr Kind kKind = Clearing;

  explicit ClearKernels(Device& device) {
    for (const vk::Format& each : device.formats()) {
      if (each.driverStores) {
        kernels.try_emplace(each.format, device, clearKernelSource(each), 1,
                            BindingKind::StorageTexture);
      }
    }
  }

  std::map<WGPUTextureFormat, OwnKernel> kernels;
};

// IEC 61966-2-1.
float toSrgb(float linear) {
  linear = std::clamp(linear, 0.0F, 1.0F);
  return linear <= 0.0031308F ? 12.92F * linear : 1.055F * std::pow(linear, 1 / 2.4F) - 0.055F;
}

}  // namespace

bool AttachmentClears::suits(const Texture& texture, VkExtent2D size) {
  return texture.canBeClearedByDispatch() &&
         uint64_t{size.width} * size.height * texture.format().blockBytes >=
             Texture::kFewestBytesClearedByDispatch;
}

ImageViewKey AttachmentClears::storageKey(const Texture& texture,
                                          const command::Attachment& attachment) {
  ImageViewKey key = attachment.view;
  key.format = texture.device().formats().withoutSrgb(texture.format()).vkFormat;
  key.usage = VK_IMAGE_USAGE_STORAGE_BIT;
  return key;
}

Result<> AttachmentClears::record(VkCommandBuffer commands, const Texture& texture,
                                  const command::Attachment& attachment, VkImageView storageView,
                                  VkExtent2D size) {
  const vk::Format& stored = device_.formats().withoutSrgb(texture.format());
  auto words = std::bit_cast<std::array<uint32_t, 4>>(attachment.clearValue);
  const bool isViewSrgb = attachment.view.format != stored.vkFormat;
  for (uint32_t& word : std::span(words).first(isViewSrgb ? 3 : 0)) {
    word = std::bit_cast<uint32_t>(toSrgb(std::bit_cast<float>(word)));
  }

  OwnKernel& kernel = device_.part<ClearKernels>().kernels.at(stored.format);
  const Descriptor image{.image = {VK_NULL_HANDLE, storageView, VK_IMAGE_LAYOUT_GENERAL}};
  Set& added = sets_.emplace_back(Set{&kernel});
  TRY_ASSIGN(added.set, kernel.createSet(&image));
  kernel.dispatch(
      commands, added.set,
      {divideRoundingUp(size.width, kClearTileSide), divideRoundingUp(size.height, kClearTileSide)},
      words);
  return {};
}

void AttachmentClears::reset() noexcept {
  for (const Set& each : sets_) {
    if (each.set.handle) {
      each.kernel->freeSet(each.set);
    }
  }
  sets_.clear();
}

}  // namespace skua
