// The error for two things that disagree names the item that differs, and both of its values.

#include "messages.h"

namespace skua::test {
namespace {

using Mismatches = MessageTest;

TEST_F(Mismatches, AnEntryThatTheShaderDoesNotUse) {
  const ComputePipeline pipeline =
      computePipeline(std::string(kIncrement) + "@group(0) @binding(1) var<storage> spare: u32;");
  const Buffer buffer = createBuffer(4);
  EXPECT_TRUE(
      says(errorOf([&] {
             bindGroup(pipeline, {buffer, buffer});
           }),
           {"entries[1] is extra", "no binding 1", "the shader does not use @group(0) @binding(1)",
            "binding 0: a buffer (type Storage"}));

  const BindGroupLayout ownLayout = newGroupLayout({bufferEntry(0)});
  const std::string message = errorOf([&] { bindGroup(ownLayout, {buffer, buffer}); });
  EXPECT_TRUE(says(message, {"no binding 1"}));
  EXPECT_TRUE(omits(message, "shader"));
}

TEST_F(Mismatches, EveryExtraAndMissingBindingIsListed) {
  const BindGroupLayout layout =
      labelledLayout("material", {bufferEntry(0), bufferEntry(2), bufferEntry(5)});
  const Buffer buffer = createBuffer(4);
  const std::string message = errorOf([&] { bindGroup(layout, {buffer, buffer}); });
  EXPECT_TRUE(says(message, {"no binding 1; binding 2 is missing; binding 5 is missing",
                             "bind group layout \"material\" has 3"}));
  EXPECT_TRUE(omits(message, "binding 0 is missing"));
}

TEST_F(Mismatches, AnEntryOfTheWrongKindOrSize) {
  WGPUBindGroupLayoutEntry entry = bufferEntry(0);
  entry.buffer.minBindingSize = 64;
  const BindGroupLayout layout = labelledLayout("frame", {entry});
  EXPECT_TRUE(says(
      errorOf([&] { bindGroup(layout, {newSampler()}); }),
      {"entries[0] gives unlabelled sampler", "layout \"frame\" takes a buffer (type Storage"}));
  EXPECT_TRUE(says(errorOf([&] { bindGroup(layout, {createBuffer(16, kStorage, "camera")}); }),
                   {"binding 0: size 16", "minBindingSize 64", "buffer \"camera\" is too small"}));
}

TEST_F(Mismatches, TwoLayoutsAreComparedEntryByEntry) {
  WGPUBindGroupLayoutEntry wider = bufferEntry(1, WGPUBufferBindingType_ReadOnlyStorage);
  wider.visibility |= WGPUShaderStage_Fragment;
  const BindGroupLayout wanted =
      labelledLayout("wanted", {bufferEntry(0), bufferEntry(1), bufferEntry(3)});
  const BindGroupLayout given = labelledLayout("given", {bufferEntry(0), wider, bufferEntry(2)});
  const std::string message =
      errorOfDispatch(computePipeline(kIncrement, newLayout({wanted})),
                      bindGroup(given, {createBuffer(4), createBuffer(4), createBuffer(4)}));
  EXPECT_TRUE(says(
      message,
      {"at index 0", "the group's layout is bind group layout \"given\"",
       "the pipeline's is bind group layout \"wanted\"",
       "binding 1 has type ReadOnlyStorage in the group's layout, but Storage in the pipeline's",
       "visibility Fragment|Compute in the group's layout, but Compute in the pipeline's",
       ") in the group's layout, but missing in the pipeline's",
       "binding 3 is missing in the group's layout"}));
  EXPECT_TRUE(omits(message, "binding 0"));
  EXPECT_TRUE(omits(message, "automatic"));
}

TEST_F(Mismatches, AnAutomaticLayoutFitsOnlyItsOwnPipeline) {
  const BindGroup group = bindGroup(labelledPipeline("first"), {createBuffer(4)});
  EXPECT_TRUE(
      says(errorOfDispatch(labelledPipeline("second"), group),
           {"only its own pipeline", "automatic layout of group 0 of compute pipeline \"first\"",
            "automatic layout of compute pipeline \"second\"", "getBindGroupLayout(0)"}));
}

TEST_F(Mismatches, AShaderAndItsLayout) {
  const auto errorWith = [&](const std::vector<WGPUBindGroupLayoutEntry>& entries) {
    return errorOf(
        [&] { computePipeline(kIncrement, newLayout({labelledLayout("data", entries)})); });
  };
  EXPECT_TRUE(says(errorWith({bufferEntry(0, WGPUBufferBindingType_Uniform)}),
                   {"'words' at @group(0) @binding(0)", "type Storage, but the layout has Uniform",
                    "bind group layout \"data\"", "the compute stage is 'main'"}));
  EXPECT_TRUE(says(errorWith({bufferEntry(1), bufferEntry(4)}), {"has only the bindings 1, 4"}));
  EXPECT_TRUE(says(errorWith({}), {"no bind group layout with entries at index 0"}));
}

TEST_F(Mismatches, WritableBindingsThatOverlapGiveBothRanges) {
  const BindGroupLayout layout = newGroupLayout({bufferEntry(0), bufferEntry(1)});
  const Buffer buffer = createBuffer(512);
  EXPECT_TRUE(says(errorOfDispatch(computePipeline(kIncrement, newLayout({layout})),
                                   bindGroup(layout, {buffer, {buffer, 256, 8}})),
                   {"512 bytes at offset 0", "8 bytes at offset 256"}));
}

TEST_F(Mismatches, AConflictSaysWhichGroupsHoldTheResource) {
  const Buffer buffer = createBuffer(256, WGPUBufferUsage_Storage | WGPUBufferUsage_Uniform);
  const BindGroupLayout both =
      newGroupLayout({bufferEntry(0), bufferEntry(1, WGPUBufferBindingType_Uniform)});
  const BindGroup group = bindGroup(both, {buffer, buffer});
  wgpuBindGroupSetLabel(group, view("both"));
  const Facts facts = {"bind group \"both\" has it at binding 0, as a writable storage binding",
                       "bind group \"both\" has it at binding 1, as a uniform"};
  EXPECT_TRUE(says(errorOfDispatch(computePipeline(kIncrement, newLayout({both})), group), facts));
  EXPECT_TRUE(says(
      errorInPass([&] { wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr); }), facts));
}

TEST_F(Mismatches, AConflictLeavesOutGroupsThatHoldAnotherMipLevel) {
  const Texture texture = createTexture({2, 2, 1}, WGPUTextureFormat_RGBA8Unorm,
                                        kTarget | WGPUTextureUsage_TextureBinding, 2);
  const auto viewOfLevel = [&](uint32_t level) {
    const WGPUTextureViewDescriptor desc{
        .baseMipLevel = level, .mipLevelCount = 1, .arrayLayerCount = 1};
    return TextureView(wgpuTextureCreateView(texture, &desc));
  };
  const BindGroupLayout layout =
      newGroupLayout({{.visibility = WGPUShaderStage_Fragment,
                       .texture = {.sampleType = WGPUTextureSampleType_Float}}});
  const CommandEncoder commands = createEncoder();
  const RenderPassEncoder drawing = beginRenderPass(commands, {cleared(viewOfLevel(1))});
  for (const uint32_t level : {0, 1}) {
    const BindGroup group = bindGroup(layout, {viewOfLevel(level)});
    wgpuBindGroupSetLabel(group, view(level == 0 ? "innocent" : "guilty"));
    wgpuRenderPassEncoderSetBindGroup(drawing, level, group, 0, nullptr);
  }
  wgpuRenderPassEncoderEnd(drawing);
  const std::string message = errorOf([&] { finish(commands); });
  EXPECT_TRUE(says(message, {"mip level 1, layer 0", "bind group \"guilty\" has it"}));
  EXPECT_TRUE(omits(message, "innocent"));
}

TEST_F(Mismatches, AConflictLeavesOutGroupsThatThePipelineDoesNotUse) {
  const Buffer buffer = createBuffer(256, WGPUBufferUsage_Storage | WGPUBufferUsage_Indirect);
  const BindGroupLayout layout = newGroupLayout({bufferEntry(0)});
  const CommandEncoder commands = createEncoder();
  const ComputePassEncoder computing = beginComputePass(commands, "");
  wgpuComputePassEncoderSetPipeline(
      computing, computePipeline("@group(1) @binding(0) var<storage, read_write> word: u32;"
                                 "@compute @workgroup_size(1) fn main() { word++; }",
                                 newLayout({nullptr, layout})));
  for (const uint32_t index : {0, 1}) {
    const BindGroup group = bindGroup(layout, {buffer});
    wgpuBindGroupSetLabel(group, view(index == 0 ? "innocent" : "guilty"));
    wgpuComputePassEncoderSetBindGroup(computing, index, group, 0, nullptr);
  }
  wgpuComputePassEncoderDispatchWorkgroupsIndirect(computing, buffer, 0);
  wgpuComputePassEncoderEnd(computing);
  const std::string message = errorOf([&] { finish(commands); });
  EXPECT_TRUE(says(message, {"bind group \"guilty\" has it"}));
  EXPECT_TRUE(omits(message, "innocent"));
}

TEST_F(Mismatches, OnlyTheAttachmentsThatDifferAreSingledOut) {
  const RenderPipeline pipeline =
      renderPipeline(kPaintWhite, {.targets = {{.format = WGPUTextureFormat_RGBA8Unorm},
                                               {.format = WGPUTextureFormat_R8Unorm}}});
  const std::string message =
      errorInPass([&] { wgpuRenderPassEncoderSetPipeline(pass, pipeline); });
  EXPECT_TRUE(
      says(message,
           {"colour attachment 1 is R8Unorm in the render pipeline, but none in the render pass"}));
  EXPECT_TRUE(omits(message, "attachment 0"));

  const RenderBundle bundle = finishBundle(
      newBundleEncoder({.depthStencilFormat = WGPUTextureFormat_Depth16Unorm, .sampleCount = 4}));
  WGPURenderBundle raw = bundle;
  EXPECT_TRUE(says(errorInPass([&] { wgpuRenderPassEncoderExecuteBundles(pass, 1, &raw); }),
                   {"bundles[0]", "format is Depth16Unorm in the render bundle, but none",
                    "sample count is 4 in the render bundle, but 1"}));
}

TEST_F(Mismatches, AVertexOrIndexBufferThatIsTooSmall) {
  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Float32x2};
  const WGPUVertexBufferLayout instances{.stepMode = WGPUVertexStepMode_Instance,
                                         .arrayStride = 12,
                                         .attributeCount = 1,
                                         .attributes = &attribute};
  const RenderPipeline pipeline = renderPipeline(kPaintWhite, {.buffers = {{}, instances}});
  const Buffer buffer = createBuffer(40, WGPUBufferUsage_Vertex | WGPUBufferUsage_Index, "mesh");
  const auto errorOfDraw = [&](uint32_t indexCount, uint32_t instanceCount) {
    return errorInPass([&] {
      wgpuRenderPassEncoderSetPipeline(pass, pipeline);
      wgpuRenderPassEncoderSetVertexBuffer(pass, 1, buffer, 8, WGPU_WHOLE_SIZE);
      wgpuRenderPassEncoderSetIndexBuffer(pass, buffer, WGPUIndexFormat_Uint32, 0, 24);
      wgpuRenderPassEncoderDrawIndexed(pass, indexCount, instanceCount, 1, -2, 0);
    });
  };
  EXPECT_EQ(errorOfDraw(5, 3), "");
  EXPECT_TRUE(says(
      errorOfDraw(5, 4),
      {"44 bytes of vertex buffer slot 1, which has 32 bytes of buffer \"mesh\", from offset 8",
       "instance 3", "arrayStride 12", "baseVertex = -2"}));
  EXPECT_TRUE(says(errorOfDraw(6, 3),
                   {"buffer \"mesh\"", "as Uint32 they need 28 bytes, and 24 are bound"}));
}

TEST_F(Mismatches, ADrawAfterBundlesIsToldThatTheyUnsetThePipeline) {
  EXPECT_INVALID_IN_PASS("executeBundles unsets the pipeline",
                         wgpuRenderPassEncoderSetPipeline(pass, renderPipeline(kPaintWhite));
                         wgpuRenderPassEncoderExecuteBundles(pass, 0, nullptr);
                         wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0));
}

}  // namespace
}  // namespace skua::test
