// An object with no label is named by where it came from, or by what it is like.

#include "messages.h"

namespace skua::test {
namespace {

using Origins = MessageTest;

TEST_F(Origins, BuffersAndTexturesGoByTheirSizeAndFormat) {
  EXPECT_INVALID("unlabelled 12-byte buffer", write(createBuffer(12), 12, {1}));
  EXPECT_INVALID("unlabelled 4x4x1 RGBA8Unorm texture", newTexture({.mipLevelCount = 9}));
}

TEST_F(Origins, AViewGoesByItsTexture) {
  const BindGroupLayout layout = newGroupLayout({bufferEntry(0)});
  const TextureView sky = newView({.label = "sky"});
  EXPECT_INVALID("unlabelled texture view of texture \"sky\"", bindGroup(layout, {sky}));
  wgpuTextureViewSetLabel(sky, view("face"));
  EXPECT_INVALID(R"(texture view "face" of texture "sky")", bindGroup(layout, {sky}));
}

TEST_F(Origins, ACommandBufferGoesByItsEncoderAndDoesNotKeepIt) {
  const uint64_t encoders = objectCount(device, WGPUSkuaObjectType_CommandEncoder);
  const CommandBuffer commands = finish(labelledEncoder("frame"));
  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_CommandEncoder), encoders);
  submit(commands);
  EXPECT_INVALID("command buffer of command encoder \"frame\" has been submitted",
                 submit(commands));
}

TEST_F(Origins, ASubmitSaysWhichCommandBufferUsesAMappedBuffer) {
  const Buffer mapped = createBuffer(4, kReadback, "results");
  const auto clear = [&](std::string_view label, WGPUBuffer buffer) {
    const CommandEncoder clearing = labelledEncoder(label);
    wgpuCommandEncoderClearBuffer(clearing, buffer, 0, 4);
    return finish(clearing);
  };
  const CommandBuffer before = clear("before", createBuffer(4));
  const CommandBuffer guilty = clear("guilty", mapped);
  const CommandBuffer after = clear("after", createBuffer(4));
  map(mapped, WGPUMapMode_Read);
  const WGPUCommandBuffer all[] = {before, guilty, after};
  EXPECT_INVALID(R"("guilty": buffer "results" is mapped)", wgpuQueueSubmit(queue, 3, all));
}

TEST_F(Origins, APassAndABundleGoByTheirEncoders) {
  const RenderBundleEncoder props = newBundleEncoder({.sampleCount = 4});
  wgpuRenderBundleEncoderSetLabel(props, view("props"));
  const RenderBundle bundle = finishBundle(props);
  WGPURenderBundle raw = bundle;
  EXPECT_INVALID_IN_PASS("render bundle of render bundle encoder \"props\"",
                         wgpuRenderPassEncoderExecuteBundles(pass, 1, &raw));

  wgpuCommandEncoderSetLabel(encoder, view("frame"));
  EXPECT_INVALID("render pass of command encoder \"frame\" has ended",
                 wgpuRenderPassEncoderEnd(pass));
}

TEST_F(Origins, AnAutomaticLayoutGoesByItsPipelineAndDoesNotKeepIt) {
  const uint64_t pipelines = objectCount(device, WGPUSkuaObjectType_ComputePipeline);
  ComputePipeline pipeline = computePipeline(kIncrement);
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  EXPECT_INVALID("group 0 of unlabelled compute pipeline ('main' of", newLayout({layout}));

  wgpuComputePipelineSetLabel(pipeline, view("blur"));
  pipeline.reset();
  EXPECT_EQ(objectCount(device, WGPUSkuaObjectType_ComputePipeline), pipelines);
  EXPECT_INVALID("the automatic layout of group 0 of compute pipeline \"blur\"",
                 newLayout({layout}));
}

TEST_F(Origins, APipelineGoesByItsEntryPointsAndModule) {
  const ShaderModule module = createShader(kIncrement);
  wgpuShaderModuleSetLabel(module, view("kernels"));
  WGPUComputePipelineDescriptor desc{.compute = {.module = module, .entryPoint = view("main")}};
  EXPECT_TRUE(says(
      errorOfDispatch(ComputePipeline(wgpuDeviceCreateComputePipeline(device, &desc)), nullptr),
      {"compute pipeline ('main' of shader module \"kernels\") needs a bind group"}));
  EXPECT_INVALID_IN_PASS(
      "render pipeline ('cover' and 'white' of",
      wgpuRenderPassEncoderSetPipeline(
          pass, renderPipeline(kPaintWhite, {.multisample = {.count = 4, .mask = 1}})));

  desc.label = view("blur");
  desc.compute.entryPoint = view("mian");
  Outcome outcome;
  wait(wgpuDeviceCreateComputePipelineAsync(device, &desc, outcome(kWaitAnyOnly)));
  EXPECT_TRUE(says(outcome.message, {"compute pipeline \"blur\"",
                                     "no entry point 'mian'; it has 'main' (compute)"}));
}

TEST_F(Origins, AnObjectOfAnotherDeviceNamesBothDevices) {
  const Gpu other;
  wgpuDeviceSetLabel(other.device, view("loader"));
  EXPECT_INVALID("another device, \"loader\"; this call is on an unlabelled one",
                 write(other.createBuffer(4), 0, {1}));
}

TEST_F(Origins, AnOriginMayBeRelabelledWhileItIsBeingNamed) {
  const std::string names[] = {std::string(100, 'a'), std::string(200, 'b')};
  const ComputePipeline pipeline = labelledPipeline(names[0]);
  const BindGroupLayout layout = labelledLayout(names[0], {bufferEntry(1)});
  const Task relabel([&] {
    for (int i = 0; i < 2000; ++i) {
      wgpuComputePipelineSetLabel(pipeline, view(names[i % 2]));
      wgpuBindGroupLayoutSetLabel(layout, view(names[i % 2]));
    }
  });
  const auto hasWholeName = [&](const std::string& message) {
    return says(message, {'"' + names[0] + '"'}) || says(message, {'"' + names[1] + '"'});
  };
  for (int i = 0; i < 50; ++i) {
    EXPECT_TRUE(hasWholeName(errorOf([&] { bindGroup(pipeline, {}); })));
    EXPECT_TRUE(hasWholeName(errorOf([&] { computePipeline(kIncrement, newLayout({layout})); })));
  }
}

}  // namespace
}  // namespace skua::test
