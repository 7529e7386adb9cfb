// What a device remembers of the shaders and pipelines that it has compiled.

#pragma once

#include "device/cache.h"
#include "device/device.h"
#include "pipelines/compile_jobs.h"
#include "pipelines/disk_cache.h"

namespace skua {

struct PipelineCache final : DevicePart {
  static constexpr Kind kKind = DevicePart::PipelineCache;
  explicit PipelineCache(Device& device)
      : shaderCode(device.spares(), {.bytesPerKeyByte = 32}),
        driverShaders(device.spares(), {.fixedBytes = 32 << 10}),
        variantStates(device.spares(), {.bytesPerKeyByte = 3}),
        driverPipelines(device.spares(), {.fixedBytes = 256 << 10}),
        shadowMemory(device.spares(), {.fixedBytes = 32 << 20}),
        disk(device.settings().cache.directory, device.settings().cache.maxBytes),
        jobs(device.workers()) {}

  CacheTable shaderCode;  // By source text.
  CacheTable driverShaders;
  CacheTable variantStates;
  CacheTable driverPipelines;
  CacheTable shadowMemory;  // By its wgsl::ShadowLayout.
  DiskCache disk;
  CompileJobs jobs;
};

}  // namespace skua
