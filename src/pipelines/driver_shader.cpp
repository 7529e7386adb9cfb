#include "pipelines/driver_shader.h"

#include "base/log.h"
#include "pipelines/pipeline_layout.h"
#include "pipelines/spirv_input/point_size.h"
#include "vulkan/enums.h"

namespace skua {

namespace {

// One for each resource of the stage.
std::vector<wgsl::spirv::BindingRemap> remapsOf(const ShaderStage& stage,
                                                const PipelineLayout& layout) {
  std::vector<wgsl::spirv::BindingRemap> bindings;
  for (const wgsl::Resource& resource : stage.entryPoint().resources) {
    const SetLayout& group = *layout.group(resource.group);
    const uint32_t index = *group.indexOf(resource.binding);
    const uint32_t arraySize = resource.arraySize == 0 ? group.bindings()[index].arraySize : 0;
    bindings.push_back({resource.group, resource.binding, index, arraySize});
  }
  return bindings;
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

// A bit for each output of the fragment shader that has an effect.
uint32_t colorTargetsOf(const wgsl::EntryPoint& fragment, const RenderState& state) {
  uint32_t targets = state.alphaToCoverage ? 1 : 0;
  for (const wgsl::StageVariable& output : fragment.outputs) {
    targets |= uint32_t{state.blends[output.location].colorWriteMask != 0} << output.location;
  }
  return targets;
}

bool drawsPoints(const RenderState& state) {
  return state.topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST ||
         state.polygonMode == VK_POLYGON_MODE_POINT;
}

void addProbeOptions(const Device& device, const ShaderStage& stage,
                     wgsl::spirv::Options& options) {
  static_assert(wgsl::spirv::kProbeAddressAfterDepthRange == kDepthRangeSize);
  const WGPUSkuaShaderFault faults = device.settings().reports.faults;
  if (faults & WGPUSkuaShaderFault_Bounds) options.faults.add(wgsl::Fault::Bounds);
  if (faults & WGPUSkuaShaderFault_Division) options.faults.add(wgsl::Fault::Division);
  if (faults & WGPUSkuaShaderFault_Nan) options.faults.add(wgsl::Fault::Nan);
  if (faults & WGPUSkuaShaderFault_Race) options.faults.add(wgsl::Fault::Race);
  if (!wgsl::spirv::mayHaveProbes(stage.shader, options)) return;

  const vk::Capabilities& capabilities = device.vulkan().physical.capabilities;
  const wgsl::Stage kind = stage.entryPoint().stage;
  options.canReport = capabilities.bufferDeviceAddress &&
                      (kind != wgsl::Stage::Vertex || capabilities.vertexPipelineStoresAndAtomics);
  if (!options.canReport) {
    warnOnce("on this driver, {} shaders can neither report faults nor print", kind);
  }
}

}  // namespace

Result<Ref<DriverShader>> DriverShader::findOrCreate(Device& device, const ShaderStage& stage,
                                                     const PipelineLayout& layout,
                                                     const RenderState& state) {
  const bool isVertex = stage.entryPoint().stage == wgsl::Stage::Vertex;
  const std::vector<wgsl::spirv::BindingRemap> bindings = remapsOf(stage, layout);
  const wgsl::spirv::Options options = {
      .bindings = bindings,
      .colorTargets = isVertex ? 0 : colorTargetsOf(stage.entryPoint(), state),
      .pointSize = isVertex && drawsPoints(state),
      .mayTestEarly = !isVertex && !state.alphaToCoverage};
  std::string key = stage.key;
  for (const wgsl::spirv::BindingRemap& each : bindings) {
    appendToKey(key, each.vulkanBinding);
    appendToKey(key, each.arraySize);
  }
  appendToKey(key, *options.colorTargets);
  appendToKey(key, options.pointSize);
  appendToKey(key, options.mayTestEarly);

  CacheTable& table = device.part<PipelineCache>().driverShaders;
  Ref<DriverShader> shader = table.find<DriverShader>(key);
  if (shader) return shader;

  shader = makeRef<DriverShader>(device.vulkan(), stage.visibility());
  TRY(shader->translate(device, stage, options));
  table.add(std::move(key), *shader);
  return shader;
}

Result<Ref<DriverShader>> DriverShader::create(const Device& device, const ShaderStage& stage,
                                               const PipelineLayout& layout) {
  auto shader = makeRef<DriverShader>(device.vulkan(), stage.visibility());
  TRY(shader->translate(device, stage, {.bindings = remapsOf(stage, layout)}));
  return shader;
}

Result<Ref<DriverShader>> DriverShader::create(const vk::Device& device,
                                               const wgsl::Shader& kernel) {
  auto shader = makeRef<DriverShader>(device, WGPUShaderStage_Compute);
  TRY(shader->emit(kernel, {}));
  return shader;
}

DriverShader::~DriverShader() { device_.fn.DestroyShaderModule(device_.handle, handle_, nullptr); }

VkPipelineShaderStageCreateInfo DriverShader::info() const {
  return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          .stage = static_cast<VkShaderStageFlagBits>(vk::toShaderStages(stage_)),
          .module = handle_,
          .pName = entryPoint_.c_str()};
}

Result<> DriverShader::translate(const Device& device, const ShaderStage& stage,
                                 wgsl::spirv::Options options) {
  if (stage.code->isSpirv()) {
    if (device.settings().reports.faults != WGPUSkuaShaderFault_None) {
      warnOnce("faults are looked for only in WGSL, and this program has shaders in SPIR-V");
    }
    std::vector<uint32_t> words = renumbered(stage, options.bindings);
    if constexpr (SKUA_SPIRV_INPUT) {
      if (options.pointSize && device_.workarounds.addPointSize) {
        TRY_ASSIGN(words, withPointSize(words, stage.entryPoint().name));
      }
    }
    return createModule(words, stage.entryPoint().name);
  }
  options.zeroWorkgroupMemory = !(stage.omittedChecks & WGPUSkuaShaderCheck_WorkgroupZeroing);
  options.robustness = !(stage.omittedChecks & WGPUSkuaShaderCheck_Robustness);
  options.strictMath = stage.hasStrictMath;
  addProbeOptions(device, stage, options);
  TRY_ASSIGN(wgsl::ProbeList probes, emit(stage.shader, options));
  if (!probes.probes.empty()) probed_ = makeRef<ProbedShader>(stage.code, std::move(probes));
  return {};
}

Result<wgsl::ProbeList> DriverShader::emit(const wgsl::Shader& shader,
                                           wgsl::spirv::Options options) {
  const vk::Capabilities& capabilities = device_.physical.capabilities;
  const vk::Workarounds& workarounds = device_.workarounds;
  options.robustBufferAccess2 = capabilities.robustBufferAccess2;
  options.robustImageAccess2 = capabilities.robustImageAccess2;
  options.depthRangeOffset = depthRangeOffset(device_);
  options.uniformBufferStandardLayout =
      capabilities.uniformBufferStandardLayout && !workarounds.readUniformsByWord;
  options.uniformAndStorageBuffer16BitAccess =
      capabilities.uniformAndStorageBuffer16BitAccess && !workarounds.maskUniformHalves;
  options.storagePushConstant16 =
      capabilities.storagePushConstant16 && !workarounds.maskUniformHalves;
  const auto& properties = device_.physical.driverProperties.v12;
  options.keepsSpecialF32 = properties.shaderSignedZeroInfNanPreserveFloat32;
  options.keepsSpecialF16 = properties.shaderSignedZeroInfNanPreserveFloat16;
  options.keepsSpecialF64 = properties.shaderSignedZeroInfNanPreserveFloat64;
  options.subgroupMinSize = device_.physical.subgroupMinSize;
  options.maxWorkgroupBytes = device_.physical.properties.limits.maxComputeSharedMemorySize;
  options.fragCoordZIsPerSample = workarounds.centerPositionZ;
  options.deriveSubgroupIds = workarounds.deriveSubgroupIds;
  options.skipSubgroupBarriers = workarounds.skipSubgroupBarriers;
  options.leaveLoopsUnmarked = workarounds.leaveLoopsUnmarked;
  options.leaveLoopsAtTheirStart = workarounds.leaveLoopsAtTheirStart;
  options.deriveLevelSizes = workarounds.deriveLevelSizes;
  options.saturateByMinMax = workarounds.saturateByMinMax;
  options.changeSignsByBits = workarounds.changeSignsByBits;
  options.storeWorkgroupZeros = workarounds.storeWorkgroupZeros;
  options.acquireWorkgroupLoads = workarounds.acquireWorkgroupLoads;
  options.packBytesByArithmetic = workarounds.packBytesByArithmetic;
  options.askLengthsInTurn =
      workarounds.askLengthsInTurn &&
      (stage_ == WGPUShaderStage_Vertex ||
       device_.physical.driverProperties.v11.subgroupSupportedStages & vk::toShaderStages(stage_));
  if (workarounds.flattenDeepControlFlow) options.maxNesting = vk::Workarounds::kMaxNesting;
  wgsl::spirv::Binary binary = wgsl::spirv::emit(shader, options);
  if (!binary.error.empty()) return Error(ErrorKind::Internal, binary.error);
  if (!binary.warning.empty()) warnOnce("{}", binary.warning);
  TRY(createModule(binary.words, wgsl::spirv::kEntryPointName));
  return std::move(binary.probes);
}

Result<> DriverShader::createModule(std::span<const uint32_t> words, std::string_view entryPoint) {
  entryPoint_ = entryPoint;
  appendToKey(codeKey_, hashOf({reinterpret_cast<const char*>(words.data()), words.size_bytes()}));
  codeKey_ += entryPoint;

  const VkShaderModuleCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                         .codeSize = words.size_bytes(),
                                         .pCode = words.data()};
  VkShaderModule handle = VK_NULL_HANDLE;
  TRY(vk::check(device_.fn.CreateShaderModule(device_.handle, &info, nullptr, &handle),
                "vkCreateShaderModule"));
  handle_ = handle;
  return {};
}

}  // namespace skua
