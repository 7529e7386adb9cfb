#include "pipelines/driver_pipeline.h"

#include "pipelines/pipeline_layout.h"
#include "pipelines/stored_pipeline.h"
#include "pipelines/variant_state.h"

namespace skua {

namespace {

Result<VkPipeline> createCompute(const vk::Device& device, const DriverShader& shader,
                                 uint32_t subgroupSize, VkPipelineLayout layout,
                                 VkPipelineCache cache) {
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = shader.info(),
                                      .layout = layout};
  const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo required = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
      .requiredSubgroupSize = subgroupSize};
  if (subgroupSize != 0) {
    info.stage.pNext = &required;
    info.stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;
  }
  VkPipeline pipeline = VK_NULL_HANDLE;
  TRY(vk::check(
      device.fn.CreateComputePipelines(device.handle, cache, 1, &info, nullptr, &pipeline),
      "vkCreateComputePipelines"));
  return pipeline;
}

constexpr VkPipelineViewportStateCreateInfo kViewportState = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
    .viewportCount = 1,
    .scissorCount = 1};
// The tests are variant state.
constexpr VkPipelineDepthStencilStateCreateInfo kDepthStencilState = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};

constexpr VkPipelineRasterizationConservativeStateCreateInfoEXT kConservativeState = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT,
    .conservativeRasterizationMode = VK_CONSERVATIVE_RASTERIZATION_MODE_OVERESTIMATE_EXT};

VkPipelineRasterizationStateCreateInfo rasterizationOf(const RenderState& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .pNext = state.conservative ? &kConservativeState : nullptr,
          .depthClampEnable = state.unclippedDepth,
          .polygonMode = state.polygonMode,
          .depthBiasEnable = state.depthBias != 0 || state.depthBiasSlopeScale != 0,
          .depthBiasConstantFactor = state.depthBias,
          .depthBiasClamp = state.depthBiasClamp,
          .depthBiasSlopeFactor = state.depthBiasSlopeScale,
          .lineWidth = 1};
}

Result<VkPipeline> createRender(const vk::Device& device,
                                std::span<const VkPipelineShaderStageCreateInfo> stages,
                                const RenderState& state, VkPipelineLayout layout,
                                VkPipelineCache cache) {
  const VkPipelineVertexInputStateCreateInfo vertexInput = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
      .vertexBindingDescriptionCount = state.bindingCount,
      .pVertexBindingDescriptions = state.bindings.data(),
      .vertexAttributeDescriptionCount = state.attributeCount,
      .pVertexAttributeDescriptions = state.attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = state.topology,
      .primitiveRestartEnable = state.primitiveRestart};
  const VkPipelineRasterizationStateCreateInfo rasterization = rasterizationOf(state);
  const VkPipelineMultisampleStateCreateInfo multisample = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = state.samples,
      .pSampleMask = &state.sampleMask,
      .alphaToCoverageEnable = state.alphaToCoverage};
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = state.colorCount,
      .pAttachments = state.blends.data()};
  const auto dynamicStates = VariantState::dynamicStatesOf(device, state);
  const VkPipelineDynamicStateCreateInfo dynamic = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
      .dynamicStateCount = dynamicStates.size(),
      .pDynamicStates = dynamicStates.data()};
  const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .viewMask = state.viewMask,
      .colorAttachmentCount = state.colorCount,
      .pColorAttachmentFormats = state.colorFormats.data(),
      .depthAttachmentFormat = state.depthFormat,
      .stencilAttachmentFormat = state.stencilFormat};
  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering,
      .stageCount = static_cast<uint32_t>(stages.size()),
      .pStages = stages.data(),
      .pVertexInputState = &vertexInput,
      .pInputAssemblyState = &assembly,
      .pViewportState = &kViewportState,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &kDepthStencilState,
      .pColorBlendState = &blend,
      .pDynamicState = &dynamic,
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  TRY(vk::check(
      device.fn.CreateGraphicsPipelines(device.handle, cache, 1, &info, nullptr, &pipeline),
      "vkCreateGraphicsPipelines"));
  return pipeline;
}

// All but the stages, as part of a key.
std::string stateKey(const Recipe& recipe, const PipelineLayout& layout) {
  std::string key;
  appendStateToKey(key, recipe.render);
  layout.appendShape(key);
  return key;
}

}  // namespace

Result<Ref<DriverPipeline>> DriverPipeline::findOrCompile(Device& device, const Recipe& recipe,
                                                          PipelineLayout& layout) {
  TRY(layout.prepareHandle());
  PipelineCache& cache = device.part<PipelineCache>();
  std::string key = keyOf(recipe, layout);
  Ref<DriverPipeline> pipeline = cache.driverPipelines.find<DriverPipeline>(key);
  if (pipeline) return pipeline;

  pipeline = makeRef<DriverPipeline>(device.vulkan());
  TRY(recipe.render ? pipeline->compileRender(device, recipe, layout)
                    : pipeline->compileCompute(device, recipe, layout));
  cache.driverPipelines.add(std::move(key), *pipeline);
  return pipeline;
}

std::string DriverPipeline::keyOf(const Recipe& recipe, const PipelineLayout& layout) {
  std::string key = stateKey(recipe, layout);
  for (const ShaderStage& stage : recipe.stages) key += stage.key;
  return key;
}

Result<> DriverPipeline::compileCompute(Device& device, const Recipe& recipe,
                                        const PipelineLayout& layout) {
  const ShaderStage& stage = recipe.stages[0];
  TRY_ASSIGN(const Ref<DriverShader> shader, DriverShader::create(device, stage, layout));
  probed_[0] = shader->probed();
  StoredPipeline stored(device, stateKey(recipe, layout) + shader->codeKey());
  TRY_ASSIGN(handle_, createCompute(device_, *shader, stage.shader.subgroupSize, layout.handle(),
                                    stored.handle()));
  stored.save();
  return {};
}

Result<> DriverPipeline::compileRender(Device& device, const Recipe& recipe,
                                       const PipelineLayout& layout) {
  std::vector<VkPipelineShaderStageCreateInfo> stages;
  std::string key = stateKey(recipe, layout);
  for (const ShaderStage& stage : recipe.stages) {
    TRY_ASSIGN(Ref<DriverShader> shader,
               DriverShader::findOrCreate(device, stage, layout, *recipe.render));
    probed_[stages.size()] = shader->probed();
    stages.push_back(shader->info());
    key += shader->codeKey();
    shaders_.push_back(std::move(shader));
  }
  StoredPipeline stored(device, std::move(key));
  TRY_ASSIGN(handle_,
             createRender(device_, stages, *recipe.render, layout.handle(), stored.handle()));
  stored.save();
  return {};
}

DriverPipeline::~DriverPipeline() { device_.fn.DestroyPipeline(device_.handle, handle_, nullptr); }

Result<VkPipeline> compileKernel(const vk::Device& device, std::string_view source,
                                 VkPipelineLayout layout) {
  const trace::Span span(trace::Category::Compile, "internal kernel");
  const std::unique_ptr<const wgsl::Module> module = wgsl::compile(source, {.name = "kernel"});
  if (!module->valid()) return Error(ErrorKind::Internal, module->diagnostics.front().text);
  const wgsl::Shader shader = wgsl::specialize(*module, module->entryPoints.front());
  if (!shader.error.empty()) return Error(ErrorKind::Internal, shader.error);

  TRY_ASSIGN(const Ref<DriverShader> stage, DriverShader::create(device, shader));
  return createCompute(device, *stage, 0, layout, VK_NULL_HANDLE);
}

}  // namespace skua
