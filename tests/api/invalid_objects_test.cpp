// Invalid objects and null arguments: whatever uses one fails, and the message says why.

#include "objects.h"

namespace skua::test {
namespace {

class InvalidObjects : public ObjectTest {
 protected:
  // The tests make their invalid objects inside this scope.
  InvalidObjects() { wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation); }
  ~InvalidObjects() override { popError(); }

  void execute(WGPURenderBundle bundle) { wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle); }
};

// Expects the error to name the invalid object, and after that the first cause.
#define EXPECT_BECAUSE(object, cause, ...)                                                       \
  do {                                                                                           \
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);                                \
    __VA_ARGS__;                                                                                 \
    const std::string message = popError();                                                      \
    const size_t named = message.find(") is invalid, because: ", message.find(object));          \
    EXPECT_TRUE(named != message.npos && message.find(cause, named) != message.npos) << message; \
  } while (false)

TEST_F(InvalidObjects, EachKindSaysWhyItIsInvalidUnderItsLatestLabel) {
  const WGPUStringView label = view("it");
  const Buffer buffer = createBuffer(4, 0);
  wgpuBufferSetLabel(buffer, label);
  EXPECT_BECAUSE("buffer \"it\"", "usage is empty", write(buffer, 0, {1}));

  const Texture texture = newTexture({.sampleCount = 3});
  wgpuTextureSetLabel(texture, label);
  EXPECT_BECAUSE("texture \"it\"", "sampleCount is 3", viewOf(texture));

  const TextureView textureView = newView(target, {.baseMipLevel = 5});
  wgpuTextureViewSetLabel(textureView, label);
  EXPECT_BECAUSE("texture view \"it\"", "mip levels from 5", begin({cleared(textureView)}); end());

  const Sampler sampler = newSampler({});
  const BindGroupLayout oneSampler =
      newGroupLayout({{.sampler = {.type = WGPUSamplerBindingType_Filtering}}});
  wgpuSamplerSetLabel(sampler, label);
  EXPECT_BECAUSE("sampler \"it\"", "maxAnisotropy is 0", bindGroup(oneSampler, {sampler}));

  const QuerySet set = newQuerySet(WGPUQueryType_Occlusion, 5000);
  wgpuQuerySetSetLabel(set, label);
  EXPECT_BECAUSE("query set \"it\"", "count 5000", begin({cleared(targetView)}, nullptr, set);
                 end());

  const BindGroupLayout groupLayout = newGroupLayout({{}});
  wgpuBindGroupLayoutSetLabel(groupLayout, label);
  EXPECT_BECAUSE("bind group layout \"it\"", "exactly one of", bindGroup(groupLayout, {}));

  const BindGroup group = bindGroup(oneSampler, {});
  wgpuBindGroupSetLabel(group, label);
  EXPECT_BECAUSE("bind group \"it\"", "entryCount is 0", begin();
                 wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr); end());

  const PipelineLayout layout = newLayout({}, 3);
  wgpuPipelineLayoutSetLabel(layout, label);
  EXPECT_BECAUSE("pipeline layout \"it\"", "immediateSize 3", computePipeline(kIncrement, layout));

  const ShaderModule module = createShader("const x = missing;");
  const WGPUComputePipelineDescriptor desc{.compute = {.module = module}};
  wgpuShaderModuleSetLabel(module, label);
  EXPECT_BECAUSE("shader module \"it\"", "missing",
                 ComputePipeline(wgpuDeviceCreateComputePipeline(device, &desc)));

  const ComputePipeline compute = computePipeline("@compute @workgroup_size(999) fn f() {}");
  wgpuComputePipelineSetLabel(compute, label);
  EXPECT_BECAUSE("compute pipeline \"it\"", "999",
                 BindGroupLayout(wgpuComputePipelineGetBindGroupLayout(compute, 0)));

  const RenderPipeline render = renderPipeline(kPaintWhite, {.multisample = {.count = 3}});
  wgpuRenderPipelineSetLabel(render, label);
  EXPECT_BECAUSE("render pipeline \"it\"", "count", begin();
                 wgpuRenderPassEncoderSetPipeline(pass, render); end());

  const RenderBundleEncoder recorder = newBundleEncoder({.sampleCount = 3});
  wgpuRenderBundleEncoderSetLabel(recorder, label);
  wgpuRenderBundleEncoderDraw(recorder, 3, 1, 0, 0);
  RenderBundle bundle;
  EXPECT_BECAUSE("bundle encoder \"it\"", "sampleCount is 3", bundle = finishBundle(recorder));
  wgpuRenderBundleSetLabel(bundle, label);
  EXPECT_BECAUSE("render bundle \"it\"", "sampleCount is 3", begin(); execute(bundle); end());

  WGPUChainedStruct stranger{nullptr, WGPUSType_ShaderSourceWGSL};
  const WGPUCommandEncoderDescriptor encoderDesc{&stranger};
  encoder = wgpuDeviceCreateCommandEncoder(device, &encoderDesc);
  wgpuCommandEncoderSetLabel(encoder, label);
  dispatch(encoder, compute, nullptr);
  CommandBuffer commands;
  EXPECT_BECAUSE("command encoder \"it\"", "does not belong", commands = finish(encoder));
  wgpuCommandBufferSetLabel(commands, label);
  EXPECT_BECAUSE("command buffer \"it\"", "does not belong", submit(commands));
}

TEST_F(InvalidObjects, TheFirstCauseSurvivesAChainOfThemInOrder) {
  const TextureView textureView = newView({.label = "atlas", .size = {9000, 1, 1}});
  const BindGroup group = bindGroup(
      newGroupLayout({{.texture = {.sampleType = WGPUTextureSampleType_Float}}}), {textureView});
  const RenderBundleEncoder recorder = newBundleEncoder();
  wgpuRenderBundleEncoderSetBindGroup(recorder, 0, group, 0, nullptr);
  begin();
  wgpuRenderPassEncoderSetLabel(pass, view("shadows"));
  execute(finishBundle(recorder));
  wgpuRenderPassEncoderEnd(pass);
  const CommandBuffer commands = finish(encoder);

  wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
  submit(commands);
  const std::string message = popError();
  size_t position = 0;
  for (const char* part :
       {"wgpuQueueSubmit", "ExecuteBundles", "SetBindGroup", "wgpuDeviceCreateBindGroup",
        "wgpuTextureCreateView", "texture \"atlas\"", "9000x1x1 exceeds maxTextureDimension2D 8192",
        "render pass \"shadows\""}) {
    position = message.find(part, position);
    ASSERT_NE(position, message.npos) << part << " in: " << message;
  }
}

TEST_F(InvalidObjects, ANullDescriptorOrArrayIsAValidationError) {
  const char* null = "descriptor is null";
  EXPECT_INVALID(null, Buffer(wgpuDeviceCreateBuffer(device, nullptr)));
  EXPECT_INVALID(null, Texture(wgpuDeviceCreateTexture(device, nullptr)));
  EXPECT_INVALID(null, QuerySet(wgpuDeviceCreateQuerySet(device, nullptr)));
  EXPECT_INVALID(null, BindGroup(wgpuDeviceCreateBindGroup(device, nullptr)));
  EXPECT_INVALID(null, BindGroupLayout(wgpuDeviceCreateBindGroupLayout(device, nullptr)));
  EXPECT_INVALID(null, PipelineLayout(wgpuDeviceCreatePipelineLayout(device, nullptr)));
  EXPECT_INVALID(null, ComputePipeline(wgpuDeviceCreateComputePipeline(device, nullptr)));
  EXPECT_INVALID(null, RenderPipeline(wgpuDeviceCreateRenderPipeline(device, nullptr)));
  EXPECT_INVALID(null, RenderBundleEncoder(wgpuDeviceCreateRenderBundleEncoder(device, nullptr)));
  EXPECT_INVALID("has no source", ShaderModule(wgpuDeviceCreateShaderModule(device, nullptr)));
  EXPECT_INVALID("commands is null", wgpuQueueSubmit(queue, 1, nullptr));
  EXPECT_INVALID("is null", wgpuQueueWriteTexture(queue, nullptr, nullptr, 0, nullptr, nullptr));
  EXPECT_INVALID("colorAttachments is null",
                 begin(WGPURenderPassDescriptor{.colorAttachmentCount = 1});
                 end());
  EXPECT_INVALID_IN_PASS("bundles is null", wgpuRenderPassEncoderExecuteBundles(pass, 1, nullptr));
  encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, nullptr, nullptr, nullptr);
  EXPECT_INVALID("copySize is null", finish(encoder));
}

TEST(NullHandles, AreLoggedAndGiveNothing) {
  const std::string log = logOf([] {
    EXPECT_EQ(wgpuBufferGetSize(nullptr), 0U);
    EXPECT_EQ(wgpuDeviceCreateSampler(nullptr, nullptr), nullptr);
    EXPECT_EQ(wgpuCommandEncoderBeginComputePass(nullptr, nullptr), nullptr);
    EXPECT_EQ(wgpuDeviceGetLimits(nullptr, nullptr), WGPUStatus_Error);
    EXPECT_EQ(wgpuInstanceSkuaGetEventFD(nullptr), -1);
    wgpuRenderPassEncoderDraw(nullptr, 3, 1, 0, 0);
    wgpuTextureRelease(nullptr);
  });
  for (const std::string call : {"GetSize", "CreateSampler", "BeginComputePass", "GetLimits",
                                 "GetEventFD", "Draw", "Release"}) {
    EXPECT_TRUE(hasError(log, call + ": the handle is null"));
  }
}

TEST(NullHandles, FailAnAsynchronousCallAtOnce) {
  Outcome outcomes[8];
  logOf([&] {
    wgpuInstanceRequestAdapter(nullptr, nullptr, outcomes[0](kWaitAnyOnly));
    wgpuAdapterRequestDevice(nullptr, nullptr, outcomes[1](kWaitAnyOnly));
    wgpuDevicePopErrorScope(nullptr, outcomes[2](kWaitAnyOnly));
    wgpuBufferMapAsync(nullptr, WGPUMapMode_Read, 0, 0, outcomes[3](kWaitAnyOnly));
    wgpuQueueOnSubmittedWorkDone(nullptr, outcomes[4](kWaitAnyOnly));
    wgpuDeviceCreateComputePipelineAsync(nullptr, nullptr, outcomes[5](kWaitAnyOnly));
    wgpuDeviceCreateRenderPipelineAsync(nullptr, nullptr, outcomes[6](kWaitAnyOnly));
    wgpuInstanceSkuaCreateUserFuture(nullptr, outcomes[7](kWaitAnyOnly));
  });
  for (const Outcome& outcome : outcomes) {
    EXPECT_NE(outcome.status, WGPUStatus_Success);
    EXPECT_EQ(outcome.message, "the handle is null");
  }
}

}  // namespace
}  // namespace skua::test
