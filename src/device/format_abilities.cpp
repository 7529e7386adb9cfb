#include "device/format_abilities.h"

#include <bit>

#include "device/requirements.h"

namespace skua {

Result<> validateSampleCount(const Device& device, uint32_t count, const char* name) {
  if (count == 1 || count == 4) {
    return {};
  }
  constexpr WGPUFeatureName kFeature = WGPUFeatureName_SkuaAdapterFormatAbilities;
  const bool mayExist = std::has_single_bit(count) && count <= vk::kMaxSampleCount;
  REQUIRE(device.has(kFeature), "{} is {}, not 1 or 4{}", name, count,
          mayExist ? format("; other counts need {}", NamedFeature{device, kFeature}) : "");
  REQUIRE(mayExist, "{} is {}, not a power of two up to {}", name, count, vk::kMaxSampleCount);
  return {};
}

Result<> validateSampleCount(const vk::Format& format, uint32_t count) {
  const auto countsText = [&] {
    std::string text = "1";
    for (uint32_t each = 2; each <= vk::kMaxSampleCount; each *= 2) {
      text += (format.sampleCounts & each) ? skua::format(", {}", each) : "";
    }
    return text;
  };
  REQUIRE(count == 4 || (format.sampleCounts & count),
          "the format {} cannot have {} samples on this adapter, but only {}", format.format, count,
          countsText());
  return {};
}

Result<> getFormatInfo(Adapter& adapter, WGPUTextureFormat format, WGPUSkuaFormatInfo& info) {
  const vk::FormatTable table(adapter.physical(), adapter.features());
  const vk::Format* found = table.find(format);
  REQUIRE(found, "format is {}", format);
  const std::pair<bool, WGPUSkuaFormatAbility> abilities[] = {
      {found->filterable, WGPUSkuaFormatAbility_Filter},
      {found->renderable, WGPUSkuaFormatAbility_Render},
      {found->blendable, WGPUSkuaFormatAbility_Blend},
      {found->resolve, WGPUSkuaFormatAbility_Resolve},
      {found->storageRead, WGPUSkuaFormatAbility_StorageRead},
      {found->storageWrite, WGPUSkuaFormatAbility_StorageWrite},
      {found->storageReadWrite, WGPUSkuaFormatAbility_StorageReadWrite}};
  info.abilities = WGPUSkuaFormatAbility_None;
  for (const auto& [hasIt, flag] : abilities) {
    info.abilities |= found->enabled && hasIt ? flag : 0;
  }
  info.sampleCounts = found->enabled ? found->sampleCounts : 0;
  return {};
}

}  // namespace skua
