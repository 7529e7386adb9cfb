#include "replay/texels.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/enums.h"
#include "base/format.h"
#include "capture/words.h"

namespace skua::replay {
namespace {

double fromHalf(uint16_t bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  const double size = exponent == 0   ? std::ldexp(fraction, -24)
                      : exponent < 31 ? std::ldexp(fraction + 1024, exponent - 25)
                      : fraction      ? NAN
                                      : INFINITY;
  return bits >> 15 ? -size : size;
}

// From 0 to 1, for a texel that is to be shown.
double channelOf(const TexelType& type, const char* texel, uint32_t channel) {
  if (type.isRgb10A2) {
    const uint32_t largest = channel == 3 ? 3 : 1023;
    return ((capture::load<uint32_t>(texel) >> (10 * channel)) & largest) / double(largest);
  }
  if (channel >= type.channelCount) return 0;
  const size_t place = type.isBgra && channel < 3 ? 2 - channel : channel;
  const double value = type.channel->read(texel + place * type.channel->size);
  return value > 0 ? std::min(value / type.channel->fullScale(), 1.0) : 0;
}

}  // namespace

double NumberType::read(const char* bytes) const {
  uint32_t bits = 0;
  std::memcpy(&bits, bytes, size);
  if (kind == Kind::Float) {
    return size == 4 ? capture::load<float>(bytes) : fromHalf(static_cast<uint16_t>(bits));
  }
  const int spare = 32 - 8 * size;
  const bool isSigned = kind == Kind::Signed || kind == Kind::Snorm;
  return isSigned ? double(static_cast<int32_t>(bits << spare) >> spare) : double(bits);
}

double NumberType::fullScale() const {
  return kind == Kind::Unorm   ? (1 << (8 * size)) - 1
         : kind == Kind::Snorm ? (1 << (8 * size - 1)) - 1
                               : 1;
}

const NumberType* findNumberType(std::string_view name) {
  for (const NumberType& type : kNumberTypes) {
    if (type.name == name) return &type;
  }
  return nullptr;
}

// The name of a plain format says it all: channels, bits and kind, as in RGBA16Float.
TexelType TexelType::of(WGPUTextureFormat textureFormat, WGPUTextureAspect aspect) {
  if (textureFormat == WGPUTextureFormat_RGB10A2Unorm) {
    return {.channelCount = 4, .size = 4, .isRgb10A2 = true};
  }
  const bool isStencil =
      aspect == WGPUTextureAspect_StencilOnly || textureFormat == WGPUTextureFormat_Stencil8;
  const std::string_view name = isStencil ? "R8Uint" : toText(textureFormat);
  static constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"Float", "f"}, {"Unorm", "unorm"}, {"Snorm", "snorm"}, {"Uint", "u"}, {"Sint", "i"}};
  for (const std::string_view channels : {"R", "RG", "RGBA", "BGRA", "Depth"}) {
    if (!name.starts_with(channels)) continue;
    for (const auto& [kind, prefix] : kKinds) {
      for (const int bits : {8, 16, 32}) {
        if (!name.starts_with(format("{}{}{}", channels, bits, kind))) continue;
        const auto count = static_cast<uint32_t>(channels == "Depth" ? 1 : channels.size());
        return {findNumberType(format("{}{}", prefix, bits)), count, count * bits / 8,
                channels == "BGRA"};
      }
    }
  }
  return {};
}

uint64_t ImageLayout::size() const {
  return height == 0 ? 0 : uint64_t{bytesPerRow} * (height - 1) + uint64_t{width} * texel.size;
}

std::optional<Picture> toPicture(const ImageLayout& image, const char* data, bool keepsAlpha) {
  const TexelType& type = image.texel;
  const bool isInteger = type.channel && (type.channel->kind == NumberType::Kind::Unsigned ||
                                          type.channel->kind == NumberType::Kind::Signed);
  const uint64_t rowSize = uint64_t{image.width} * type.size;
  if (rowSize == 0 || image.height == 0 || rowSize > image.bytesPerRow || isInteger) {
    return std::nullopt;
  }
  const uint32_t count = type.channelCount == 1 ? 1 : type.channelCount == 4 && keepsAlpha ? 4 : 3;
  Picture picture{image.width, image.height, count};
  picture.bytes.reserve(size_t{image.width} * image.height * count);
  for (size_t y = 0; y < image.height; ++y) {
    for (size_t x = 0; x < image.width; ++x) {
      const char* texel = data + y * image.bytesPerRow + x * type.size;
      for (uint32_t channel = 0; channel < count; ++channel) {
        picture.bytes.push_back(
            static_cast<uint8_t>(std::lround(255 * channelOf(type, texel, channel))));
      }
    }
  }
  return picture;
}

}  // namespace skua::replay
