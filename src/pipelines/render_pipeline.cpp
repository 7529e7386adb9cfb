#include "pipelines/render_pipeline.h"

#include <algorithm>

#include "pipelines/async.h"
#include "pipelines/recipe.h"

namespace skua {

Result<Ref<RenderPipeline>> RenderPipeline::prepare(Device& device,
                                                    const WGPURenderPipelineDescriptor& desc) {
  TRY(validateChain(desc));
  auto recipe = std::make_unique<Recipe>();
  TRY(recipe->addStage(device, wgsl::Stage::Vertex, StageDescriptor(desc.vertex)));
  if (desc.fragment) {
    TRY(recipe->addStage(device, wgsl::Stage::Fragment, StageDescriptor(*desc.fragment)));
  }
  Result<RenderState> state =
      describeRenderState(device, desc, recipe->stages[0].entryPoint(),
                          desc.fragment ? &recipe->stages[1].entryPoint() : nullptr);
  if (!state) return namingStages(state.takeError(), recipe->stages);
  recipe->render = VariantState::commonPartOf(device.vulkan(), *state);

  // No pipeline can exceed maxBindGroupsPlusVertexBuffers.
  static_assert(kMaxBindGroups + kMaxVertexBuffers <= 24);

  Ref<RenderPipeline> pipeline = makeRef<RenderPipeline>(device, desc);
  pipeline->summarize(desc, *state, recipe->stages);
  TRY(validateSampleCounts(device, pipeline->attachments_));
  pipeline->variantState_ = VariantState::findOrCreate(device, *state);
  TRY(pipeline->adopt(std::move(recipe), desc.layout));
  return pipeline;
}

Result<Ref<RenderPipeline>> RenderPipeline::create(Device& device,
                                                   const WGPURenderPipelineDescriptor& desc) {
  return createPipeline<RenderPipeline>(device, desc);
}

WGPUFuture RenderPipeline::createAsync(Device& device, const WGPURenderPipelineDescriptor& desc,
                                       const WGPUCreateRenderPipelineAsyncCallbackInfo& info) {
  return PipelineFuture<RenderPipeline, WGPUCreateRenderPipelineAsyncCallbackInfo>::start(
      device, desc, info);
}

RenderPipeline::RenderPipeline(Device& device, const WGPURenderPipelineDescriptor& desc)
    : Pipeline(device, WGPUSkuaObjectType_RenderPipeline, desc.label) {}

void RenderPipeline::summarize(const WGPURenderPipelineDescriptor& desc, const RenderState& state,
                               std::span<const ShaderStage> stages) {
  for (uint32_t slot = 0; slot < desc.vertex.bufferCount; ++slot) {
    const WGPUVertexBufferLayout& layout = desc.vertex.buffers[slot];
    if (isHole(layout)) continue;
    vertexSlotMask_ |= 1U << slot;
    if (layout.stepMode == WGPUVertexStepMode_Instance) instanceSlotMask_ |= 1U << slot;
    uint64_t lastStride = 0;
    for (const WGPUVertexAttribute& attribute :
         std::span(layout.attributes, layout.attributeCount)) {
      lastStride =
          std::max(lastStride, attribute.offset + vk::findVertexFormat(attribute.format)->bytes);
    }
    vertexSlots_[slot] = {static_cast<uint32_t>(layout.arrayStride),
                          static_cast<uint32_t>(lastStride)};
  }

  for (uint32_t i = 0; i < state.colorCount; ++i) {
    attachments_.colorFormats[i] = desc.fragment->targets[i].format;
  }
  if (desc.depthStencil) attachments_.depthStencilFormat = desc.depthStencil->format;
  attachments_.sampleCount = desc.multisample.count;
  attachments_.viewMask = state.viewMask;

  stripIndexFormat_ = desc.primitive.stripIndexFormat;
  topology_ = desc.primitive.topology;
  isStrip_ = state.primitiveRestart;
  writesDepth_ = state.depthWrite;
  writesStencil_ = state.stencilFront.writeMask != 0;
  readsDepthRange_ = stages.back().entryPoint().builtinOutputs.has(wgsl::BuiltinValue::FragDepth);
  readsDrawIndex_ = stages.front().entryPoint().builtinInputs.has(wgsl::BuiltinValue::DrawIndex);
}

}  // namespace skua
