// What the runtime keeps of shaders that have probes (wgsl/probes.h), in order to give them memory
// and to read their reports. None of it changes, and none of it keeps a WebGPU object alive.

#pragma once

#include <array>

#include "pipelines/shader_module.h"
#include "resources/pipeline_name.h"
#include "wgsl/probes.h"

namespace skua {

struct ProbedShader final : RefCounted {
  ProbedShader(Ref<const ShaderCode> code, wgsl::ProbeList list);

  const Ref<const ShaderCode> code;
  const wgsl::ProbeList list;
  const size_t sourceHash;  // With a span, it names a place in any module that has this source.
};

// The memory in which workgroups look for races. Each takes a *shadow* there, which remembers the
// accesses to its workgroup memory. Pipelines with the same wgsl::ShadowLayout share it.
class ShadowMemory final : public Cached {
 public:
  static Result<Ref<ShadowMemory>> findOrCreate(Device& device, wgsl::ShadowLayout layout);

  ShadowMemory(Device& device, wgsl::ShadowLayout layout) : device_(device), layout_(layout) {}

  uint32_t lockCount() const { return layout_.count; }
  const vk::AddressedRange& memory() const { return memory_; }

 private:
  ~ShadowMemory() override { device_.free(memory_.range); }

  Device& device_;
  const wgsl::ShadowLayout layout_;
  vk::AddressedRange memory_;
};

// The stages of a pipeline, in the order of its name's. One with no probes is null.
using ProbedStages = std::array<Ref<const ProbedShader>, 2>;

struct ProbedPipeline final : RefCounted {
  // Null if no stage has probes.
  static Result<Ref<ProbedPipeline>> create(Device& device, const ProbedStages& stages,
                                            Ref<const PipelineName> name, VkPipelineLayout layout);

  ProbedStages stages;
  Ref<const PipelineName> name;
  VkPipelineLayout layout = VK_NULL_HANDLE;  // Good only while the pipeline exists.
  Ref<ShadowMemory> shadows;                 // Null unless it looks for races.
};

}  // namespace skua
