#include "vulkan/limits.h"

#include <algorithm>
#include <bit>

#include "base/chain.h"

namespace skua::vk {

namespace {

#define LIMIT(name, ...) \
  Limit { #name, offsetof(WGPULimits, name), sizeof(WGPULimits::name), __VA_ARGS__ }

constexpr bool kAlignment = true;

constexpr Limit kLimits[] = {
    LIMIT(maxTextureDimension1D, 8192),
    LIMIT(maxTextureDimension2D, 8192),
    LIMIT(maxTextureDimension3D, 2048),
    LIMIT(maxTextureArrayLayers, 256),
    LIMIT(maxBindGroups, 4),
    LIMIT(maxBindGroupsPlusVertexBuffers, 24),
    LIMIT(maxBindingsPerBindGroup, 1000),
    LIMIT(maxDynamicUniformBuffersPerPipelineLayout, 8),
    LIMIT(maxDynamicStorageBuffersPerPipelineLayout, 4),
    LIMIT(maxSampledTexturesPerShaderStage, 16),
    LIMIT(maxSamplersPerShaderStage, 16),
    LIMIT(maxStorageBuffersPerShaderStage, 8),
    LIMIT(maxStorageTexturesPerShaderStage, 4),
    LIMIT(maxUniformBuffersPerShaderStage, 12),
    LIMIT(maxUniformBufferBindingSize, 64 << 10),
    LIMIT(maxStorageBufferBindingSize, 128 << 20),
    LIMIT(minUniformBufferOffsetAlignment, 256, kAlignment),
    LIMIT(minStorageBufferOffsetAlignment, 256, kAlignment),
    LIMIT(maxVertexBuffers, 8),
    LIMIT(maxBufferSize, 256 << 20),
    LIMIT(maxVertexAttributes, 16),
    LIMIT(maxVertexBufferArrayStride, 2048),
    LIMIT(maxInterStageShaderVariables, 16),
    LIMIT(maxColorAttachments, 8),
    LIMIT(maxColorAttachmentBytesPerSample, 32),
    LIMIT(maxComputeWorkgroupStorageSize, 16384),
    LIMIT(maxComputeInvocationsPerWorkgroup, 256),
    LIMIT(maxComputeWorkgroupSizeX, 256),
    LIMIT(maxComputeWorkgroupSizeY, 256),
    LIMIT(maxComputeWorkgroupSizeZ, 64),
    LIMIT(maxComputeWorkgroupsPerDimension, 65535),
    LIMIT(maxImmediateSize, 64),
};

#undef LIMIT

Result<> apply(const Limit& limit, uint64_t asked, uint64_t supported, bool mayWorsen,
               WGPULimits& limits) {
  if (asked == (limit.size == 8 ? WGPU_LIMIT_U64_UNDEFINED : WGPU_LIMIT_U32_UNDEFINED)) return {};
  if (limit.isAlignment) {
    REQUIRE(std::has_single_bit(asked), "the required {} of {} is not a power of two", limit.name,
            asked);
  }
  REQUIRE(!limit.isBetter(asked, supported), "the required {} of {} is beyond the adapter's {}",
          limit.name, asked, supported);
  if (mayWorsen || limit.isBetter(asked, limit.defaultValue)) limit.set(limits, asked);
  return {};
}

// On a core device, each limit for one stage is the same as the limit for every stage.
Result<> applyPerStage(const WGPUCompatibilityModeLimits& asked, const WGPULimits& supported,
                       WGPULimits& limits) {
  const struct {
    std::string_view name;
    uint32_t value;
    uint32_t WGPULimits::*everyStage;
  } entries[] = {
      {"maxStorageBuffersInVertexStage", asked.maxStorageBuffersInVertexStage,
       &WGPULimits::maxStorageBuffersPerShaderStage},
      {"maxStorageBuffersInFragmentStage", asked.maxStorageBuffersInFragmentStage,
       &WGPULimits::maxStorageBuffersPerShaderStage},
      {"maxStorageTexturesInVertexStage", asked.maxStorageTexturesInVertexStage,
       &WGPULimits::maxStorageTexturesPerShaderStage},
      {"maxStorageTexturesInFragmentStage", asked.maxStorageTexturesInFragmentStage,
       &WGPULimits::maxStorageTexturesPerShaderStage},
  };
  for (const auto& entry : entries) {
    if (entry.value == WGPU_LIMIT_U32_UNDEFINED) continue;
    REQUIRE(entry.value <= supported.*entry.everyStage,
            "the required {} of {} is beyond the adapter's {}", entry.name, entry.value,
            supported.*entry.everyStage);
    limits.*entry.everyStage = std::max(limits.*entry.everyStage, entry.value);
  }
  return {};
}

}  // namespace

uint64_t Limit::get(const WGPULimits& limits) const {
  const std::byte* member = reinterpret_cast<const std::byte*>(&limits) + offset;
  return size == 8 ? *reinterpret_cast<const uint64_t*>(member)
                   : *reinterpret_cast<const uint32_t*>(member);
}

void Limit::set(WGPULimits& limits, uint64_t value) const {
  std::byte* member = reinterpret_cast<std::byte*>(&limits) + offset;
  if (size == 8) {
    *reinterpret_cast<uint64_t*>(member) = value;
  } else {
    *reinterpret_cast<uint32_t*>(member) = static_cast<uint32_t>(value);
  }
}

std::span<const Limit> limitTable() { return kLimits; }

WGPULimits defaultLimits() {
  WGPULimits limits = {};
  for (const Limit& limit : kLimits) limit.set(limits, limit.defaultValue);
  return limits;
}

Result<WGPULimits> resolveLimits(const WGPULimits* required, const WGPULimits& supported,
                                 bool mayWorsen) {
  WGPULimits limits = defaultLimits();
  if (!required) return limits;

  for (const Limit& limit : kLimits) {
    TRY(apply(limit, limit.get(*required), limit.get(supported), mayWorsen, limits));
  }
  if (const auto* perStage = findInChain<WGPUCompatibilityModeLimits>(*required)) {
    TRY(applyPerStage(*perStage, supported, limits));
  }
  return limits;
}

}  // namespace skua::vk
