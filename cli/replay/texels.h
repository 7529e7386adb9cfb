// The types of number that buffers and textures hold, and pictures made of them.

#pragma once

#include <webgpu/webgpu.h>

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace skua::replay {

struct NumberType {
  enum class Kind : uint8_t { Float, Unsigned, Signed, Unorm, Snorm };

  std::string_view name;
  Kind kind;
  uint8_t size;

  // A normalised number is read as its integer.
  double read(const char* bytes) const;
  // The integer of a normalised number that stands for 1.
  double fullScale() const;
};

inline constexpr NumberType kNumberTypes[] = {
    {"f32", NumberType::Kind::Float, 4},     {"f16", NumberType::Kind::Float, 2},
    {"unorm8", NumberType::Kind::Unorm, 1},  {"snorm8", NumberType::Kind::Snorm, 1},
    {"unorm16", NumberType::Kind::Unorm, 2}, {"snorm16", NumberType::Kind::Snorm, 2},
    {"u8", NumberType::Kind::Unsigned, 1},   {"i8", NumberType::Kind::Signed, 1},
    {"u16", NumberType::Kind::Unsigned, 2},  {"i16", NumberType::Kind::Signed, 2},
    {"u32", NumberType::Kind::Unsigned, 4},  {"i32", NumberType::Kind::Signed, 4},
};

// Null if there is none of that name.
const NumberType* findNumberType(std::string_view name);

// The texels of a format, as a copy leaves them in a buffer.
struct TexelType {
  const NumberType* channel = nullptr;  // Null if they are packed or compressed.
  uint32_t channelCount = 0;
  uint32_t size = 0;  // 0 if it is not known.
  bool isBgra = false;
  bool isRgb10A2 = false;

  static TexelType of(WGPUTextureFormat format, WGPUTextureAspect aspect);
};

// Where the first layer of a texture's copy lies in a buffer.
struct ImageLayout {
  TexelType texel;
  uint64_t offset = 0;
  uint32_t width = 0, height = 0, bytesPerRow = 0;

  uint64_t size() const;
};

struct Picture {
  uint32_t width, height, channelCount;
  std::vector<uint8_t> bytes;
};

// `data` has all of the image, and starts with it. There is no picture of integers or of most
// packed formats. Floats are clamped, and keep their encoding, as they do on a screen.
std::optional<Picture> toPicture(const ImageLayout& image, const char* data, bool keepsAlpha);

}  // namespace skua::replay
