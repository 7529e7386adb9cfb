#include "pipelines/compute_pipeline.h"

#include "device/requirements.h"
#include "pipelines/async.h"
#include "pipelines/recipe.h"

namespace skua {

namespace {

wgsl::MatrixComponent toWgsl(WGPUSkuaSubgroupMatrixComponentType type) {
  switch (type) {
    case WGPUSkuaSubgroupMatrixComponentType_F16: return wgsl::MatrixComponent::F16;
    case WGPUSkuaSubgroupMatrixComponentType_U32: return wgsl::MatrixComponent::U32;
    case WGPUSkuaSubgroupMatrixComponentType_I32: return wgsl::MatrixComponent::I32;
    case WGPUSkuaSubgroupMatrixComponentType_U8: return wgsl::MatrixComponent::U8;
    case WGPUSkuaSubgroupMatrixComponentType_I8: return wgsl::MatrixComponent::I8;
    default: return wgsl::MatrixComponent::F32;
  }
}

Result<> validateSubgroupMatrices(const vk::PhysicalDevice& physical, const wgsl::Shader& shader) {
  if (!shader.entryPoint->usesSubgroupMatrices) return {};
  std::vector<wgsl::MatrixConfig> configs;
  for (const WGPUSkuaSubgroupMatrixConfig& each : physical.subgroupMatrixConfigs) {
    configs.push_back({toWgsl(each.componentType), toWgsl(each.resultComponentType), each.sizeM,
                       each.sizeN, each.sizeK});
  }
  const std::string error = wgsl::checkSubgroupMatrices(shader, configs, physical.subgroupMaxSize);
  REQUIRE(error.empty(), "{}", error);
  return {};
}

// WebGPU, "Compute Pipeline Creation".
Result<> validateWorkgroup(const Device& device, const wgsl::Shader& shader) {
  const WGPULimits& limits = device.limits();
  REQUIRE(shader.workgroupStorageSize <= limits.maxComputeWorkgroupStorageSize,
          "the workgroup variables take {} bytes, which exceeds {}", shader.workgroupStorageSize,
          NamedLimit(device, &WGPULimits::maxComputeWorkgroupStorageSize));

  static constexpr uint32_t WGPULimits::*kMaxSizes[] = {&WGPULimits::maxComputeWorkgroupSizeX,
                                                        &WGPULimits::maxComputeWorkgroupSizeY,
                                                        &WGPULimits::maxComputeWorkgroupSizeZ};
  const auto [x, y, z] = shader.workgroupSize;
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    REQUIRE(shader.workgroupSize[axis] <= limits.*kMaxSizes[axis],
            "@workgroup_size({}, {}, {}): the size {} exceeds {}", x, y, z,
            shader.workgroupSize[axis], NamedLimit(device, kMaxSizes[axis]));
    invocations *= shader.workgroupSize[axis];
  }
  REQUIRE(invocations <= limits.maxComputeInvocationsPerWorkgroup,
          "@workgroup_size({}, {}, {}) has {} invocations, which exceeds {}", x, y, z, invocations,
          NamedLimit(device, &WGPULimits::maxComputeInvocationsPerWorkgroup));

  const vk::PhysicalDevice& physical = device.vulkan().physical;
  TRY(validateSubgroupMatrices(physical, shader));
  if (shader.subgroupSize == 0) return {};
  REQUIRE(shader.subgroupSize >= physical.subgroupMinSize &&
              shader.subgroupSize <= physical.subgroupMaxSize,
          "@subgroup_size({}) is outside the adapter's range of {} to {}", shader.subgroupSize,
          physical.subgroupMinSize, physical.subgroupMaxSize);
  if (invocations / shader.subgroupSize > physical.maxComputeWorkgroupSubgroups) {
    return makeError(ErrorKind::Internal, "a workgroup has {} subgroups, and the driver allows {}",
                     invocations / shader.subgroupSize, physical.maxComputeWorkgroupSubgroups);
  }
  return {};
}

uint32_t mostWorkgroupsOf(const wgsl::Shader& shader) {
  const auto& inputs = shader.entryPoint->builtinInputs;
  if (inputs.has(wgsl::BuiltinValue::GlobalInvocationIndex)) {
    return UINT32_MAX / shader.workgroupSize[0] / shader.workgroupSize[1] / shader.workgroupSize[2];
  }
  return inputs.has(wgsl::BuiltinValue::WorkgroupIndex) ? UINT32_MAX : 0;
}

}  // namespace

Result<Ref<ComputePipeline>> ComputePipeline::prepare(Device& device,
                                                      const WGPUComputePipelineDescriptor& desc) {
  TRY(validateChain(desc));
  auto recipe = std::make_unique<Recipe>();
  TRY(recipe->addStage(device, wgsl::Stage::Compute, StageDescriptor(desc.compute)));
  if (Result<> fits = validateWorkgroup(device, recipe->stages[0].shader); !fits) {
    return namingStages(fits.takeError().within("compute"), recipe->stages);
  }

  Ref<ComputePipeline> pipeline = makeRef<ComputePipeline>(device, desc);
  pipeline->mostWorkgroups_ = mostWorkgroupsOf(recipe->stages[0].shader);
  const auto [x, y, z] = recipe->stages[0].shader.workgroupSize;
  pipeline->workgroupSize_ = x * y * z;
  const wgsl::EntryPoint& entryPoint = recipe->stages[0].entryPoint();
  TRY(pipeline->adopt(std::move(recipe), desc.layout));
  for (const wgsl::Resource& resource : entryPoint.resources) {
    pipeline->accessedBindings_[resource.group].add(resource.binding, resource.mayBeWritten());
  }
  return pipeline;
}

Result<Ref<ComputePipeline>> ComputePipeline::create(Device& device,
                                                     const WGPUComputePipelineDescriptor& desc) {
  return createPipeline<ComputePipeline>(device, desc);
}

WGPUFuture ComputePipeline::createAsync(Device& device, const WGPUComputePipelineDescriptor& desc,
                                        const WGPUCreateComputePipelineAsyncCallbackInfo& info) {
  return PipelineFuture<ComputePipeline, WGPUCreateComputePipelineAsyncCallbackInfo>::start(
      device, desc, info);
}

ComputePipeline::ComputePipeline(Device& device, const WGPUComputePipelineDescriptor& desc)
    : Pipeline(device, WGPUSkuaObjectType_ComputePipeline, desc.label) {}

}  // namespace skua
