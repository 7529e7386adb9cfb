#include "pipelines/probed_shader.h"

#include "wgsl/tree.h"

namespace skua {

ProbedShader::ProbedShader(Ref<const ShaderCode> code, wgsl::ProbeList list)
    : code(std::move(code)),
      list(std::move(list)),
      sourceHash(std::hash<std::string_view>()(this->list.program->source)) {}

// Pipelines may run side by side, so every shadow is large enough for any of them.
wgsl::ShadowLayout ShadowMemory::layoutOf(const Device& device) {
  const uint32_t wordsEach = std::max(device.limits().maxComputeWorkgroupStorageSize, 1024U);
  return {kBytes / uint32_t{sizeof(uint32_t)} / wordsEach, wordsEach};
}

Result<Ref<ShadowMemory>> ShadowMemory::findOrCreate(Device& device) {
  CacheTable& table = device.part<PipelineCache>().shadowMemory;
  Ref<ShadowMemory> shadows = table.find<ShadowMemory>({});
  if (shadows) return shadows;

  shadows = makeRef<ShadowMemory>(device);
  TRY_ASSIGN(shadows->memory_,
             device.allocator().createAddressedBuffer(layoutOf(device).words() * sizeof(uint32_t)));
  table.add({}, *shadows);
  return shadows;
}

Result<Ref<ProbedPipeline>> ProbedPipeline::create(Device& device, const ProbedStages& stages,
                                                   Ref<const PipelineName> name,
                                                   VkPipelineLayout layout) {
  if (!stages[0] && !stages[1]) return Ref<ProbedPipeline>();
  auto pipeline = makeRef<ProbedPipeline>();
  pipeline->stages = stages;
  pipeline->name = std::move(name);
  pipeline->layout = layout;
  if (stages[0] && stages[0]->list.needsShadow) {
    TRY_ASSIGN(pipeline->shadows, ShadowMemory::findOrCreate(device));
  }
  return pipeline;
}

}  // namespace skua
