// What the API table says about each feature. The rows are written in api/features.api and
// api/skua.api, from which feature_table.cpp is generated.

#pragma once

#include <optional>
#include <span>

#include "vulkan/features.h"
#include "wgsl/language.h"

namespace skua::vk {

struct PhysicalDevice;

struct FeatureRow {
  WGPUFeatureName name;
  // Whether the driver has what the row needs. Null if the row needs nothing.
  bool (*isSupported)(const PhysicalDevice& device) = nullptr;
  // The features that a device gets with this one, directly or through others.
  FeatureSet implies;
  // What a shader may name in an `enable` directive if its device has the feature.
  std::optional<wgsl::Extension> wgslExtension;
};

std::span<const FeatureRow> featureRows();

}  // namespace skua::vk
