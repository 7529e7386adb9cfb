// Whatever was never written reads as zero. The tests run with new memory full of other bytes.

#include "observe.h"

namespace skua::test {
namespace {

constexpr WGPUTextureUsage kSampled = WGPUTextureUsage_TextureBinding;

class Zeroing : public GpuTest {
 protected:
  // Evaluates a u32 expression over `input`, in a shader.
  uint32_t evaluate(const std::string& declaration, const std::string& value,
                    const Binding& input) {
    const Buffer result = bufferWith({99});
    runCompute(
        "@group(0) @binding(0) var<storage, read_write> result: u32; @group(0) @binding(1) " +
            declaration + "; @compute @workgroup_size(1) fn main() { result = " + value + "; }",
        {result, input});
    return read(result)[0];
  }

  void runPass(const std::vector<WGPURenderPassColorAttachment>& colors,
               const WGPURenderPassDepthStencilAttachment* depthStencil = nullptr) {
    const CommandEncoder encoder = createEncoder();
    wgpuRenderPassEncoderEnd(beginRenderPass(encoder, colors, depthStencil));
    submit(encoder);
  }

  static WGPURenderPassColorAttachment loaded(WGPUTextureView view) {
    WGPURenderPassColorAttachment attachment = cleared(view);
    attachment.loadOp = WGPULoadOp_Load;
    return attachment;
  }

  static WGPURenderPassColorAttachment discarded(WGPUTextureView view) {
    WGPURenderPassColorAttachment attachment = cleared(view, {1, 1, 1, 1});
    attachment.storeOp = WGPUStoreOp_Discard;
    return attachment;
  }

  static TextureView viewOfPart(WGPUTexture texture, uint32_t layer,
                                WGPUTextureAspect aspect = WGPUTextureAspect_All) {
    const WGPUTextureViewDescriptor desc{.dimension = WGPUTextureViewDimension_2D,
                                         .mipLevelCount = 1,
                                         .baseArrayLayer = layer,
                                         .arrayLayerCount = 1,
                                         .aspect = aspect};
    return wgpuTextureCreateView(texture, &desc);
  }
};

// ---- Buffers ----

// Without this, the other tests here might pass by luck.
TEST_F(OwnDeviceTest, ABufferIsNotZeroIfItsClearIsDropped) {
  const Fault dropped("vkCmdFillBuffer");
  const Words words = read(createBuffer(64));
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  wgpuAdapterGetInfo(adapter, &info);
  EXPECT_TRUE(dropped.struck());
  // Only memory that the CPU can reach is filled.
  EXPECT_TRUE(words != Words(16) || info.adapterType != WGPUAdapterType_CPU);
  wgpuAdapterInfoFreeMembers(info);
}

TEST_F(Zeroing, ANewOrRecycledBufferIsZeroHoweverItIsRead) {
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(read(createBuffer(64)), Words(16));
    EXPECT_EQ(read(createBuffer(64, kReadback)), Words(16));
    EXPECT_EQ(
        evaluate("var<uniform> input: vec4u", "input.w", createBuffer(16, WGPUBufferUsage_Uniform)),
        0U);
    EXPECT_EQ(evaluate("var<storage, read_write> input: vec4u", "input.w", createBuffer(16)), 0U);

    const Buffer upload = createBuffer(64, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
    map(upload, WGPUMapMode_Write);
    const WGPUBufferDescriptor desc{.usage = kStorage, .size = 64, .mappedAtCreation = true};
    for (const Buffer& buffer : {upload, Buffer(wgpuDeviceCreateBuffer(device, &desc))}) {
      auto* words = static_cast<uint32_t*>(wgpuBufferGetMappedRange(buffer, 0, 64));
      ASSERT_TRUE(words);
      EXPECT_EQ(Words(words, words + 16), Words(16));
      std::fill_n(words, 16, 0xDEAD);
      wgpuBufferUnmap(buffer);
      wgpuBufferDestroy(buffer);
    }
    EXPECT_TRUE(memoryReturns(device));
  }
}

TEST_F(Zeroing, APartialWriteToABufferLeavesZeroAroundIt) {
  const Buffer written = createBuffer(12);
  const Buffer copied = createBuffer(12);
  const Buffer mappable = createBuffer(12, kReadback);
  const Buffer upload = createBuffer(24, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  const uint32_t seven = 7;
  write(written, 4, {seven});
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, written, 4, copied, 4, 4);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, written, 4, mappable, 4, 4);
  submit(encoder);
  wait(wgpuBufferMapAsync(upload, WGPUMapMode_Write, 8, 4, {nullptr, kWaitAnyOnly}));
  wgpuBufferWriteMappedRange(upload, 8, &seven, 4);
  wgpuBufferUnmap(upload);
  for (const Buffer& buffer : {written, copied, mappable}) {
    EXPECT_EQ(read(buffer), (Words{0, 7, 0}));
  }
  EXPECT_EQ(read(upload), (Words{0, 0, 7, 0, 0, 0}));
}

TEST_F(Zeroing, ThePaddingBetweenCopiedRowsIsZero) {
  const Texture texture = createTexture({1, 2, 1});
  writeTexture(texture, sequence(2, 1).data());
  const Buffer buffer = createBuffer(260);
  const WGPUTexelCopyTextureInfo source{texture};
  const WGPUTexelCopyBufferInfo destination{{0, 256, 2}, buffer};
  const WGPUExtent3D size{1, 2, 1};
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &size);
  submit(encoder);
  Words expected(65);
  expected.front() = 1;
  expected.back() = 2;
  EXPECT_EQ(read(buffer), expected);
}

// The driver's buffer is longer than WebGPU's, so fetches past the end find its padding.
TEST_F(Zeroing, VertexFetchesPastAFullyWrittenBufferFindNoStaleBytes) {
  const Buffer vertices = createBuffer(4, WGPUBufferUsage_Vertex | WGPUBufferUsage_CopyDst);
  write(vertices, 0, {0});
  const Buffer indices = bufferWith(sequence(256), WGPUBufferUsage_Index);
  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Uint32};
  const RenderPipeline pipeline = renderPipeline(
      R"(@vertex fn v(@location(0) word: u32) -> @builtin(position) vec4f {
           return vec4f(select(0.0, 9.0, word == 0), 0, 0, 1);
         }
         @fragment fn f() -> @location(0) vec4f { return vec4f(1); })",
      {.buffers = {{nullptr, WGPUVertexStepMode_Vertex, 4, 1, &attribute}},
       .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const Texture target = createTexture({1, 1, 1});
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(target))});
  wgpuRenderPassEncoderSetPipeline(pass, pipeline);
  wgpuRenderPassEncoderSetVertexBuffer(pass, 0, vertices, 0, 4);
  wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
  wgpuRenderPassEncoderDrawIndexed(pass, 256, 1, 0, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  submit(encoder);
  EXPECT_EQ(readTexture(target), Bytes(4)) << "a vertex that is not zero was drawn";
}

// ---- Textures ----

TEST_F(Zeroing, EveryLevelAndLayerOfANewTextureIsZero) {
  const struct {
    WGPUTextureDimension dimension;
    WGPUExtent3D size;
    uint32_t levels;
    WGPUTextureFormat format;
    WGPUTextureUsage usage;
    uint32_t blockBytes;
  } cases[] = {
      {WGPUTextureDimension_1D, {5, 1, 1}, 1, WGPUTextureFormat_R8Snorm, kCopyable, 1},
      {WGPUTextureDimension_2D, {5, 4, 3}, 3, WGPUTextureFormat_RGBA32Sint, kTarget, 16},
      {WGPUTextureDimension_2D, {5, 4, 3}, 3, WGPUTextureFormat_RGB9E5Ufloat, kCopyable, 4},
      {WGPUTextureDimension_2D, {5, 4, 3}, 3, WGPUTextureFormat_Depth32Float, kTarget, 4},
      {WGPUTextureDimension_2D, {5, 4, 3}, 3, WGPUTextureFormat_Stencil8, kCopyable, 1},
      {WGPUTextureDimension_3D, {5, 4, 6}, 3, WGPUTextureFormat_RGBA8Unorm, kTarget | kSampled, 4}};
  for (const auto& each : cases) {
    const WGPUTextureDescriptor desc{nullptr,   {},          each.usage,  each.dimension,
                                     each.size, each.format, each.levels, 1};
    const Texture texture = wgpuDeviceCreateTexture(device, &desc);
    for (uint32_t mip = 0; mip < each.levels; ++mip) {
      const Bytes bytes = readTexture(texture, {mip, each.blockBytes});
      EXPECT_EQ(bytes, Bytes(bytes.size())) << "format " << each.format << ", level " << mip;
    }
  }
}

TEST_F(AllFeaturesTest, CompressedTexturesAreZeroed) {
  ASSERT_TRUE(wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC));
  const Texture texture = createTexture({12, 20, 2}, WGPUTextureFormat_BC3RGBAUnorm, kCopyable, 4);
  const WGPUTexelCopyTextureInfo corner{texture, 1, {4, 8, 1}};
  const WGPUTexelCopyBufferLayout layout{0, 16, 1};
  const WGPUExtent3D block{4, 4, 1};
  wgpuQueueWriteTexture(queue, &corner, Bytes(16, 7).data(), 16, &layout, &block);
  for (uint32_t mip = 0; mip < 4; ++mip) {
    const Bytes bytes = readTexture(texture, {mip, 16, 4});
    Bytes expected(bytes.size());
    if (mip == 1) std::fill_n(expected.rbegin(), 16, 7);
    EXPECT_EQ(bytes, expected) << "level " << mip;
  }
  const Texture large = createTexture({4096, 2048, 1}, WGPUTextureFormat_BC3RGBAUnorm, kCopyable);
  EXPECT_TRUE(readTexture(large, {0, 16, 4}) == Bytes(8 * kMiB));
}

TEST_F(Zeroing, ShadersAndLoadsSeeZeroInANewTexture) {
  const auto fresh = [&](WGPUTextureUsage usage, uint32_t samples = 1) {
    return createTexture({2, 2, 1}, WGPUTextureFormat_RGBA8Unorm, usage, 1, samples);
  };
  const std::string load = "pack4x8unorm(textureLoad(input, vec2(1), 0))";
  EXPECT_EQ(evaluate("var input: texture_2d<f32>", load, viewOf(fresh(kSampled))), 0U);
  EXPECT_EQ(evaluate("var input: texture_multisampled_2d<f32>", load,
                     viewOf(fresh(kTarget | kSampled, 4))),
            0U);
  EXPECT_EQ(evaluate("var input: texture_storage_2d<rgba8unorm, read>",
                     "pack4x8unorm(textureLoad(input, vec2(1)))",
                     viewOf(fresh(WGPUTextureUsage_StorageBinding))),
            0U);

  const Texture target = fresh(kTarget);
  runPass({loaded(viewOf(target))});
  EXPECT_EQ(readTexture(target), Bytes(16));
}

TEST_F(Zeroing, APartialWriteToATextureLeavesZeroAroundIt) {
  const auto fresh = [&] {
    return createTexture({2, 1, 2}, WGPUTextureFormat_R32Uint,
                         kTarget | WGPUTextureUsage_StorageBinding);
  };
  const Texture textures[] = {fresh(), fresh(), fresh(), fresh()};
  const auto corner = [&](int i) { return WGPUTexelCopyTextureInfo{textures[i], 0, {1, 0, 1}}; };
  const WGPUTexelCopyTextureInfo corners[] = {corner(0), corner(1), corner(2)};
  const Buffer seven = bufferWith({7});
  const WGPUTexelCopyBufferInfo buffer{{0, 256, 1}, seven};
  const WGPUExtent3D texel{1, 1, 1};
  wgpuQueueWriteTexture(queue, &corners[0], Words{7}.data(), 4, &buffer.layout, &texel);
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToTexture(encoder, &buffer, &corners[1], &texel);
  wgpuCommandEncoderCopyTextureToTexture(encoder, &corners[1], &corners[2], &texel);
  submit(encoder);
  runCompute(R"(@group(0) @binding(0) var output: texture_storage_2d<r32uint, write>;
                @compute @workgroup_size(1) fn f() { textureStore(output, vec2(1, 0), vec4(7)); })",
             {viewOfPart(textures[3], 1)});
  for (const Texture& texture : textures) {
    EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{0, 0, 0, 7}));
  }
}

TEST_F(Zeroing, RenderingToOneSliceOfAVolumeLeavesTheOthersAsTheyWere) {
  const WGPUTextureDescriptor desc{
      nullptr, {}, kTarget, WGPUTextureDimension_3D, {1, 1, 3}, WGPUTextureFormat_RGBA8Unorm, 1, 1};
  const Texture volume = wgpuDeviceCreateTexture(device, &desc);
  const TextureView view = viewOf(volume);
  WGPURenderPassColorAttachment attachment = cleared(view, {1, 0, 0, 0});
  attachment.depthSlice = 1;
  runPass({attachment});
  EXPECT_EQ(as<uint32_t>(readTexture(volume)), (Words{0, 0xFF, 0}));
  attachment = discarded(view);
  attachment.depthSlice = 2;
  runPass({attachment});
  EXPECT_EQ(as<uint32_t>(readTexture(volume)), (Words{0, 0xFF, 0}));
}

TEST_F(Zeroing, ADiscardedAttachmentIsZeroInLaterSubmitsAndOnlyThere) {
  const Texture texture = createTexture({1, 1, 2});
  writeTexture(texture, sequence(2, 1).data());
  runPass({discarded(viewOfPart(texture, 0))});
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{0, 2}));

  runPass({discarded(viewOfPart(texture, 1))});
  runPass({loaded(viewOfPart(texture, 1))});
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{0, 0}));

  runPass({discarded(viewOfPart(texture, 0))});
  writeTexture(texture, sequence(2, 3).data());
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{3, 4}));
}

TEST_F(Zeroing, ADiscardedAttachmentIsZeroLaterInTheSameSubmit) {
  const ComputePipeline sampler = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> result: u32;
    @group(0) @binding(1) var input: texture_2d<f32>;
    @compute @workgroup_size(1) fn f() { result = pack4x8unorm(textureLoad(input, vec2(0), 0)); })");
  enum Reader { kCopy, kShader, kLoad };
  for (const bool oneEncoder : {true, false}) {
    for (const Reader reader : {kCopy, kShader, kLoad}) {
      const Texture texture =
          createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, kTarget | kSampled);
      const TextureView view = viewOf(texture);
      const Buffer result = bufferWith({99});
      const CommandEncoder encoders[] = {createEncoder(), createEncoder()};
      wgpuRenderPassEncoderEnd(beginRenderPass(encoders[0], {discarded(view)}));

      const CommandEncoder& encoder = encoders[oneEncoder ? 0 : 1];
      if (reader == kLoad) wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {loaded(view)}));
      if (reader == kShader) {
        dispatch(encoder, sampler, bindGroup(sampler, {result, view}));
      } else {
        const WGPUTexelCopyTextureInfo source{texture};
        const WGPUTexelCopyBufferInfo destination{{0, 256, 1}, result};
        const WGPUExtent3D texel{1, 1, 1};
        wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &texel);
      }
      const CommandBuffer both[] = {finish(encoders[0]), finish(encoders[1])};
      const WGPUCommandBuffer raw[] = {both[0], both[1]};
      wgpuQueueSubmit(queue, 2, raw);
      EXPECT_EQ(read(result), Words{0}) << "one encoder: " << oneEncoder << ", reader " << reader;
    }
  }
}

TEST_F(Zeroing, EachAspectIsZeroedByItself) {
  const Level stencil{.blockBytes = 1, .aspect = WGPUTextureAspect_StencilOnly};
  const auto fresh = [&] {
    return createTexture({1, 1, 1}, WGPUTextureFormat_Depth24PlusStencil8, kTarget | kSampled);
  };
  const auto depthOf = [&](WGPUTexture texture) {
    return evaluate("var input: texture_depth_2d", "u32(textureLoad(input, vec2(0), 0) * 100)",
                    viewOfPart(texture, 0, WGPUTextureAspect_DepthOnly));
  };
  const Texture written = fresh();
  writeTexture(written, Bytes{7}.data(), stencil);
  EXPECT_EQ(depthOf(written), 0U);
  EXPECT_EQ(readTexture(written, stencil), Bytes{7});

  for (const bool keepsDepth : {true, false}) {
    const Texture texture = fresh();
    const TextureView view = viewOf(texture);
    const WGPURenderPassDepthStencilAttachment attachment{
        .view = view,
        .depthLoadOp = WGPULoadOp_Clear,
        .depthStoreOp = keepsDepth ? WGPUStoreOp_Store : WGPUStoreOp_Discard,
        .depthClearValue = 1,
        .stencilLoadOp = WGPULoadOp_Clear,
        .stencilStoreOp = keepsDepth ? WGPUStoreOp_Discard : WGPUStoreOp_Store,
        .stencilClearValue = 7};
    runPass({}, &attachment);
    EXPECT_EQ(depthOf(texture), keepsDepth ? 100U : 0U);
    EXPECT_EQ(readTexture(texture, stencil)[0], keepsDepth ? 0 : 7);
  }
}

TEST_F(Zeroing, ACommandBufferThatIsNeverSubmittedInitialisesNothing) {
  const Buffer buffer = createBuffer(4);
  const Texture texture = createTexture({1, 1, 1});
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(texture))}));
  const CommandBuffer unsubmitted = finish(encoder);
  EXPECT_EQ(read(buffer), Words{0});
  EXPECT_EQ(readTexture(texture), Bytes(4));
}

}  // namespace
}  // namespace skua::test
