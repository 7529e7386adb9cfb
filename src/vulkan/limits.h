// WebGPU's limits: the table of their defaults, and the ceilings that Skua puts on any driver's.

#pragma once

#include <webgpu/webgpu.h>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/result.h"

namespace skua {

// No adapter reports more than these, so they can size arrays and bit masks.
inline constexpr uint32_t kMaxBindGroups = 8;
inline constexpr uint32_t kMaxVertexBuffers = 16;
inline constexpr uint32_t kMaxVertexAttributes = 32;
inline constexpr uint32_t kMaxColorAttachments = 8;
inline constexpr uint32_t kMaxImmediateSize = 128;
// These two share the push constants with the immediates.
inline constexpr uint32_t kDepthRangeSize = 8;
inline constexpr uint32_t kProbeAddressSize = 8;
inline constexpr uint32_t kMaxMultiDrawCount = 1 << 20;
inline constexpr uint32_t kMaxDynamicBuffers = 16;  // Of each kind, uniform and storage.

}  // namespace skua

namespace skua::vk {

// One member of WGPULimits.
struct Limit {
  std::string_view name;
  size_t offset;
  size_t size;
  uint64_t defaultValue;
  bool isAlignment = false;  // Lower is better.

  bool isBetter(uint64_t a, uint64_t b) const { return isAlignment ? a < b : a > b; }
  uint64_t get(const WGPULimits& limits) const;
  void set(WGPULimits& limits, uint64_t value) const;
};

// Every limit, in the order of the struct.
std::span<const Limit> limitTable();

WGPULimits defaultLimits();

// The limits of a device whose descriptor asks for `required`, which may be null: the defaults,
// improved where asked. Fails if `supported` falls short. It reads a chained
// WGPUCompatibilityModeLimits, and leaves other chained structs for the caller to judge.
// With `mayWorsen`, a limit that is asked to be worse than its default is so too.
Result<WGPULimits> resolveLimits(const WGPULimits* required, const WGPULimits& supported,
                                 bool mayWorsen = false);

}  // namespace skua::vk
