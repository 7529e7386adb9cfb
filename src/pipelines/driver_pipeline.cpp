#include "pipelines/driver_pipeline.h"

#include <iterator>

#include "base/log.h"
#include "base/math.h"
#include "base/small_vector.h"
#include "pipelines/pipeline_layout.h"
#include "pipelines/stored_pipeline.h"
#include "vulkan/enums.h"
#include "wgsl/spirv/spirv.h"

namespace skua {

namespace {

// The VkShaderModules of one pipeline, which are needed only while it compiles.
class DriverStages {
 public:
  explicit DriverStages(const vk::Device& device) : device_(device) {}
  DriverStages(const DriverStages&) = delete;
  DriverStages& operator=(const DriverStages&) = delete;
  ~DriverStages() {
    for (const VkPipelineShaderStageCreateInfo& stage : stages_) {
      device_.fn.DestroyShaderModule(device_.handle, stage.module, nullptr);
    }
  }

  Result<> add(const wgsl::Shader& shader, VkShaderStageFlags stage, wgsl::spirv::Options options) {
    options.robustBufferAccess2 = device_.physical.capabilities.robustBufferAccess2;
    options.robustImageAccess2 = device_.physical.capabilities.robustImageAccess2;
    options.depthRangeOffset = depthRangeOffset(device_);
    const vk::Workarounds& workarounds = device_.workarounds;
    options.uniformBufferStandardLayout =
        device_.physical.capabilities.uniformBufferStandardLayout &&
        !workarounds.readUniformsByWord;
    options.fragCoordZIsPerSample = workarounds.centrePositionZ;
    options.deriveSubgroupIds = workarounds.deriveSubgroupIds;
    options.leaveLoopsAtTheirStart = workarounds.leaveLoopsAtTheirStart;
    options.deriveLevelSizes = workarounds.deriveLevelSizes;
    if (workarounds.flattenDeepControlFlow) options.maxNesting = vk::Workarounds::kMaxNesting;
    const wgsl::spirv::Binary binary = wgsl::spirv::emit(shader, options);
    if (!binary.error.empty()) return Error(ErrorKind::Internal, binary.error);
    if (!binary.warning.empty()) warnOnce("{}", binary.warning);
    return add(binary.words, stage, wgsl::spirv::kEntryPointName);
  }

  Result<> add(std::span<const uint32_t> words, VkShaderStageFlags stage, const char* entryPoint) {
    const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                           .codeSize = words.size_bytes(),
                                           .pCode = words.data()};
    VkShaderModule module = VK_NULL_HANDLE;
    TRY(vk::check(device_.fn.CreateShaderModule(device_.handle, &info, nullptr, &module),
                  "vkCreateShaderModule"));
    stages_.push_back({.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                       .stage = static_cast<VkShaderStageFlagBits>(stage),
                       .module = module,
                       .pName = entryPoint});
    appendToKey(key_,
                DiskCache::hash({reinterpret_cast<const char*>(words.data()), words.size_bytes()}));
    key_ += entryPoint;
    return {};
  }

  std::span<const VkPipelineShaderStageCreateInfo> infos() const {
    return {stages_.data(), stages_.size()};
  }

  // The same for the same code, in any process.
  const std::string& key() const { return key_; }

 private:
  const vk::Device& device_;
  SmallVector<VkPipelineShaderStageCreateInfo, 2> stages_;
  std::string key_;
};

Result<VkPipeline> compileCompute(const vk::Device& device, const DriverStages& stages,
                                  uint32_t subgroupSize, VkPipelineLayout layout,
                                  VkPipelineCache cache) {
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = stages.infos()[0],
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

constexpr VkDynamicState kDynamicStates[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR,
                                             VK_DYNAMIC_STATE_BLEND_CONSTANTS,
                                             VK_DYNAMIC_STATE_STENCIL_REFERENCE};
constexpr VkPipelineDynamicStateCreateInfo kDynamicState = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
    .dynamicStateCount = std::size(kDynamicStates),
    .pDynamicStates = kDynamicStates};
constexpr VkPipelineViewportStateCreateInfo kViewportState = {
    .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
    .viewportCount = 1,
    .scissorCount = 1};

VkPipelineRasterizationStateCreateInfo rasterizationOf(const RenderState& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
          .depthClampEnable = state.unclippedDepth,
          .polygonMode = state.polygonMode,
          .cullMode = state.cullMode,
          .frontFace = state.frontFace,
          .depthBiasEnable = state.depthBias != 0 || state.depthBiasSlopeScale != 0,
          .depthBiasConstantFactor = state.depthBias,
          .depthBiasClamp = state.depthBiasClamp,
          .depthBiasSlopeFactor = state.depthBiasSlopeScale,
          .lineWidth = 1};
}

VkPipelineDepthStencilStateCreateInfo depthStencilOf(const RenderState& state) {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
          .depthTestEnable = state.depthWrite || state.depthCompare != VK_COMPARE_OP_ALWAYS,
          .depthWriteEnable = state.depthWrite,
          .depthCompareOp = state.depthCompare,
          .stencilTestEnable = state.stencilTest,
          .front = state.stencilFront,
          .back = state.stencilBack};
}

Result<VkPipeline> compileRender(const vk::Device& device, const DriverStages& stages,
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
  const VkPipelineDepthStencilStateCreateInfo depthStencil = depthStencilOf(state);
  const VkPipelineColorBlendStateCreateInfo blend = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = state.colorCount,
      .pAttachments = state.blends.data()};
  const VkPipelineRenderingCreateInfo rendering = {
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
      .colorAttachmentCount = state.colorCount,
      .pColorAttachmentFormats = state.colorFormats.data(),
      .depthAttachmentFormat = state.depthFormat,
      .stencilAttachmentFormat = state.stencilFormat};
  const VkGraphicsPipelineCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .pNext = &rendering,
      .stageCount = static_cast<uint32_t>(stages.infos().size()),
      .pStages = stages.infos().data(),
      .pVertexInputState = &vertexInput,
      .pInputAssemblyState = &assembly,
      .pViewportState = &kViewportState,
      .pRasterizationState = &rasterization,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &depthStencil,
      .pColorBlendState = &blend,
      .pDynamicState = &kDynamicState,
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  TRY(vk::check(
      device.fn.CreateGraphicsPipelines(device.handle, cache, 1, &info, nullptr, &pipeline),
      "vkCreateGraphicsPipelines"));
  return pipeline;
}

// The words of a stage that came as SPIR-V. `bindings` has one entry for each of its resources.
std::vector<uint32_t> renumbered(const ShaderStage& stage,
                                 std::span<const wgsl::spirv::BindingRemap> bindings) {
  std::vector<uint32_t> words = stage.code->spirv.words;
  for (size_t i = 0; i < bindings.size(); ++i) {
    words[stage.code->spirv.extras[stage.index].bindingWords[i]] = bindings[i].vulkanBinding;
  }
  return words;
}

uint32_t colorTargetsOf(const RenderState& state) {
  uint32_t targets = 0;
  for (uint32_t i = 0; i < state.colorCount; ++i) {
    targets |= uint32_t{state.colorFormats[i] != VK_FORMAT_UNDEFINED} << i;
  }
  return targets;
}

Result<> addStages(DriverStages& stages, const Recipe& recipe, const PipelineLayout& layout) {
  for (const ShaderStage& stage : recipe.stages) {
    std::vector<wgsl::spirv::BindingRemap> bindings;
    for (const wgsl::Resource& resource : stage.entryPoint().resources) {
      const uint32_t index = *layout.group(resource.group)->indexOf(resource.binding);
      bindings.push_back({resource.group, resource.binding, index});
    }
    const VkShaderStageFlags flags = vk::toShaderStages(stage.visibility());
    if (stage.code->isSpirv()) {
      TRY(stages.add(renumbered(stage, bindings), flags, stage.entryPoint().name.data()));
      continue;
    }
    const bool drawsPoints =
        recipe.render && (recipe.render->topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST ||
                          recipe.render->polygonMode == VK_POLYGON_MODE_POINT);
    TRY(stages.add(
        stage.shader, flags,
        {.bindings = bindings,
         .colorTargets = recipe.render ? colorTargetsOf(*recipe.render) : 0,
         .pointSize = drawsPoints,
         .zeroWorkgroupMemory = !(stage.omittedChecks & WGPUSkuaShaderCheck_WorkgroupZeroing),
         .robustness = !(stage.omittedChecks & WGPUSkuaShaderCheck_Robustness)}));
  }
  return {};
}

// All but the stages, as part of a key.
std::string stateKey(const Recipe& recipe, const PipelineLayout& layout) {
  std::string key;
  appendToKey(key, recipe.render.has_value());
  if (recipe.render) appendToKey(key, *recipe.render);
  layout.appendShape(key);
  return key;
}

}  // namespace

Result<Ref<DriverPipeline>> DriverPipeline::findOrCompile(Device& device, const Recipe& recipe,
                                                          PipelineLayout& layout) {
  TRY(layout.prepareHandle());
  PipelineCache& cache = device.part<PipelineCache>();
  std::string key = stateKey(recipe, layout);
  for (const ShaderStage& stage : recipe.stages) key += stage.key;
  Ref<DriverPipeline> pipeline = cache.driverPipelines.find<DriverPipeline>(key);
  if (pipeline) return pipeline;

  pipeline = makeRef<DriverPipeline>(device.vulkan());
  TRY(pipeline->compile(recipe, layout, cache.disk));
  cache.driverPipelines.add(std::move(key), *pipeline);
  return pipeline;
}

Result<> DriverPipeline::compile(const Recipe& recipe, const PipelineLayout& layout,
                                 DiskCache& disk) {
  DriverStages stages(device_);
  TRY(addStages(stages, recipe, layout));
  StoredPipeline stored(device_, disk, stateKey(recipe, layout) + stages.key());
  if (recipe.render) {
    TRY_ASSIGN(handle_,
               compileRender(device_, stages, *recipe.render, layout.handle(), stored.handle()));
  } else {
    TRY_ASSIGN(handle_, compileCompute(device_, stages, recipe.stages[0].shader.subgroupSize,
                                       layout.handle(), stored.handle()));
  }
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

  DriverStages stages(device);
  TRY(stages.add(shader, VK_SHADER_STAGE_COMPUTE_BIT, {}));
  return compileCompute(device, stages, 0, layout, VK_NULL_HANDLE);
}

}  // namespace skua
