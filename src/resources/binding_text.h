// How messages describe the entries of bind group layouts, and the ways in which they differ.

#pragma once

#include "resources/bind_group_layout.h"

namespace skua {

// "a sampler", or "a storage texture".
std::string_view toText(BindingKind kind);

// "a buffer (type Uniform, hasDynamicOffset false, minBindingSize 64, visibility Compute)".
std::string toText(const Binding& binding);

// A line for each binding that only one of the two sorted lists has, or in which they differ.
std::string differencesText(std::span<const Binding> ofGroup, std::span<const Binding> ofPipeline);

// The error for a bind group's entries that do not give each binding of the layout exactly once.
SKUA_COLD Error mismatchedEntries(const BindGroupLayout& layout,
                                  std::span<const WGPUBindGroupEntry> entries);

// Adds to the error of `entries[index]` what the entry gives, and what the layout has there.
SKUA_COLD Error inEntry(Error error, const BindGroupLayout& layout, const Binding& binding,
                        const WGPUBindGroupEntry& entry, size_t index);

}  // namespace skua
