#include "pipelines/probed_shader.h"

#include "wgsl/tree.h"

namespace skua {

ProbedShader::ProbedShader(Ref<const ShaderCode> code, wgsl::ProbeList list)
    : code(std::move(code)),
      list(std::move(list)),
      sourceHash(std::hash<std::string_view>()(this->list.program->source)) {}

Result<Ref<ShadowMemory>> ShadowMemory::findOrCreate(Device& device, wgsl::ShadowLayout layout) {
  std::string key;
  appendToKey(key, layout);
  CacheTable& table = device.part<PipelineCache>().shadowMemory;
  Ref<ShadowMemory> shadows = table.find<ShadowMemory>(key);
  if (shadows) return shadows;

  shadows = makeRef<ShadowMemory>(device, layout);
  TRY_ASSIGN(shadows->memory_,
             device.allocator().createAddressedBuffer(layout.words() * sizeof(uint32_t)));
  table.add(std::move(key), *shadows);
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
  if (stages[0] && stages[0]->list.shadows.count != 0) {
    TRY_ASSIGN(pipeline->shadows, ShadowMemory::findOrCreate(device, stages[0]->list.shadows));
  }
  return pipeline;
}

}  // namespace skua
