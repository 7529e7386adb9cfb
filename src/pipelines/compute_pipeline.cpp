#include "pipelines/compute_pipeline.h"

#include "pipelines/async.h"
#include "pipelines/recipe.h"

namespace skua {

namespace {

Result<> validateWorkgroup(const Device& device, const wgsl::Shader& shader) {
  const WGPULimits& limits = device.limits();
  REQUIRE(shader.workgroupStorageSize <= limits.maxComputeWorkgroupStorageSize,
          "the workgroup variables take {} bytes, which exceeds maxComputeWorkgroupStorageSize {}",
          shader.workgroupStorageSize, limits.maxComputeWorkgroupStorageSize);

  const uint32_t maxSize[] = {limits.maxComputeWorkgroupSizeX, limits.maxComputeWorkgroupSizeY,
                              limits.maxComputeWorkgroupSizeZ};
  uint64_t invocations = 1;
  for (size_t axis = 0; axis < 3; ++axis) {
    REQUIRE(shader.workgroupSize[axis] <= maxSize[axis],
            "the workgroup size {} exceeds maxComputeWorkgroupSize{} {}",
            shader.workgroupSize[axis], "XYZ"[axis], maxSize[axis]);
    invocations *= shader.workgroupSize[axis];
  }
  REQUIRE(invocations <= limits.maxComputeInvocationsPerWorkgroup,
          "a workgroup has {} invocations, which exceeds maxComputeInvocationsPerWorkgroup {}",
          invocations, limits.maxComputeInvocationsPerWorkgroup);
  if (shader.subgroupSize == 0) return {};

  const vk::PhysicalDevice& physical = device.vulkan().physical;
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
  TRY(validateChain(desc.nextInChain));
  auto recipe = std::make_unique<Recipe>();
  TRY(recipe->addStage(device, wgsl::Stage::Compute, StageDescriptor(desc.compute)));
  TRY_WITHIN(validateWorkgroup(device, recipe->stages[0].shader), "compute");

  Ref<ComputePipeline> pipeline = makeRef<ComputePipeline>(device, desc);
  pipeline->mostWorkgroups_ = mostWorkgroupsOf(recipe->stages[0].shader);
  TRY(pipeline->adopt(std::move(recipe), desc.layout));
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
