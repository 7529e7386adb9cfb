// The SPIR-V image format of each texel format.

#pragma once

#include <spirv/unified1/spirv.hpp>

#include "wgsl/language.h"

namespace skua::wgsl::spirv {

struct ImageFormat {
  spv::ImageFormat format = spv::ImageFormatUnknown;
  bool isExtended = false;  // It needs the capability StorageImageExtendedFormats.
};

constexpr ImageFormat imageFormatOf(TexelFormat format) {
  constexpr bool kExtended = true;
  switch (format) {
    case TexelFormat::R8Unorm: return {spv::ImageFormatR8, kExtended};
    case TexelFormat::R8Snorm: return {spv::ImageFormatR8Snorm, kExtended};
    case TexelFormat::R8Uint: return {spv::ImageFormatR8ui, kExtended};
    case TexelFormat::R8Sint: return {spv::ImageFormatR8i, kExtended};
    case TexelFormat::RG8Unorm: return {spv::ImageFormatRg8, kExtended};
    case TexelFormat::RG8Snorm: return {spv::ImageFormatRg8Snorm, kExtended};
    case TexelFormat::RG8Uint: return {spv::ImageFormatRg8ui, kExtended};
    case TexelFormat::RG8Sint: return {spv::ImageFormatRg8i, kExtended};
    case TexelFormat::RGBA8Unorm: return {spv::ImageFormatRgba8};
    case TexelFormat::RGBA8Snorm: return {spv::ImageFormatRgba8Snorm};
    case TexelFormat::RGBA8Uint: return {spv::ImageFormatRgba8ui};
    case TexelFormat::RGBA8Sint: return {spv::ImageFormatRgba8i};
    case TexelFormat::R16Unorm: return {spv::ImageFormatR16, kExtended};
    case TexelFormat::R16Snorm: return {spv::ImageFormatR16Snorm, kExtended};
    case TexelFormat::R16Uint: return {spv::ImageFormatR16ui, kExtended};
    case TexelFormat::R16Sint: return {spv::ImageFormatR16i, kExtended};
    case TexelFormat::R16Float: return {spv::ImageFormatR16f, kExtended};
    case TexelFormat::RG16Unorm: return {spv::ImageFormatRg16, kExtended};
    case TexelFormat::RG16Snorm: return {spv::ImageFormatRg16Snorm, kExtended};
    case TexelFormat::RG16Uint: return {spv::ImageFormatRg16ui, kExtended};
    case TexelFormat::RG16Sint: return {spv::ImageFormatRg16i, kExtended};
    case TexelFormat::RG16Float: return {spv::ImageFormatRg16f, kExtended};
    case TexelFormat::RGBA16Unorm: return {spv::ImageFormatRgba16, kExtended};
    case TexelFormat::RGBA16Snorm: return {spv::ImageFormatRgba16Snorm, kExtended};
    case TexelFormat::RGBA16Uint: return {spv::ImageFormatRgba16ui};
    case TexelFormat::RGBA16Sint: return {spv::ImageFormatRgba16i};
    case TexelFormat::RGBA16Float: return {spv::ImageFormatRgba16f};
    case TexelFormat::R32Uint: return {spv::ImageFormatR32ui};
    case TexelFormat::R32Sint: return {spv::ImageFormatR32i};
    case TexelFormat::R32Float: return {spv::ImageFormatR32f};
    case TexelFormat::RG32Uint: return {spv::ImageFormatRg32ui, kExtended};
    case TexelFormat::RG32Sint: return {spv::ImageFormatRg32i, kExtended};
    case TexelFormat::RG32Float: return {spv::ImageFormatRg32f, kExtended};
    case TexelFormat::RGBA32Uint: return {spv::ImageFormatRgba32ui};
    case TexelFormat::RGBA32Sint: return {spv::ImageFormatRgba32i};
    case TexelFormat::RGBA32Float: return {spv::ImageFormatRgba32f};
    case TexelFormat::RGB10A2Unorm: return {spv::ImageFormatRgb10A2, kExtended};
    case TexelFormat::RGB10A2Uint: return {spv::ImageFormatRgb10a2ui, kExtended};
    case TexelFormat::RG11B10Ufloat: return {spv::ImageFormatR11fG11fB10f, kExtended};
    case TexelFormat::BGRA8Unorm: break;  // SPIR-V has no name for it.
  }
  return {};
}

}  // namespace skua::wgsl::spirv
