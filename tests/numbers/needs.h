// For tests that need features which an adapter may lack.

#pragma once

#include "support/gpu.h"

// Skips the test unless `device` has the feature, whose name starts with Skua.
#define NEEDS_FEATURE(device, name)                              \
  if (!wgpuDeviceHasFeature(device, WGPUFeatureName_Skua##name)) \
  GTEST_SKIP() << "the adapter lacks Skua" #name

#define NEEDS_64_BITS(device)       \
  NEEDS_FEATURE(device, ShaderF64); \
  NEEDS_FEATURE(device, ShaderInt64)
