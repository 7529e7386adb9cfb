// Copies, queue writes and the barriers between them. Lavapipe runs commands in order whatever the
// barriers say, so there the validation layer is the judge, and the canaries show that it looks.

#include <random>

#include "observe.h"
#include "support/layer.h"

namespace skua::test {
namespace {

using testing::IsSubstring;

uint64_t barrierCount() { return callCount("vkCmdPipelineBarrier2"); }

// ---- Buffers ----

using Copies = GpuTest;

TEST_F(Copies, BufferRangesAreCopiedAndCleared) {
  const Buffer source = bufferWith(sequence(8, 10));
  const Buffer destination = bufferWith(sequence(8, 100));
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 8, destination, 4, 12);
  wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 32, destination, 32, 0);
  wgpuCommandEncoderClearBuffer(encoder, destination, 8, 4);
  wgpuCommandEncoderClearBuffer(encoder, destination, 0, 0);
  wgpuCommandEncoderClearBuffer(encoder, destination, 24, WGPU_WHOLE_SIZE);
  submit(encoder);
  EXPECT_EQ(read(destination), (Words{100, 12, 0, 14, 104, 105, 0, 0}));
}

// NVIDIA's driver has slid such clears down to a multiple of 16: see split_unaligned_fills.
TEST_F(Copies, LongClearsAtAnyOffsetZeroTheirOwnBytesAlone) {
  for (const uint32_t size : {4096U, 4100U, 4112U, 8192U, 65540U, 1U << 20}) {
    for (const uint32_t offset : {4U, 8U, 12U, 16U, 260U}) {
      Words expected = sequence((offset + size) / 4 + 8, 1);
      const Buffer buffer = bufferWith(expected);
      const CommandEncoder encoder = createEncoder();
      wgpuCommandEncoderClearBuffer(encoder, buffer, offset, size);
      submit(encoder);
      std::fill_n(expected.begin() + offset / 4, size / 4, 0);
      EXPECT_TRUE(read(buffer) == expected) << size << " bytes at " << offset;
    }
  }
}

TEST_F(Copies, BadBufferCopiesAreRefused) {
  const Buffer a = createBuffer(16, kStorage, "a");
  const Buffer b = createBuffer(16, WGPUBufferUsage_CopyDst, "b");
  const auto copy = [&](WGPUBuffer from, uint64_t fromOffset, WGPUBuffer to, uint64_t size) {
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from, fromOffset, to, 0, size);
    finish(encoder);
  };
  EXPECT_INVALID("CopySrc", copy(b, 0, a, 4));
  EXPECT_INVALID("\"a\"", copy(a, 8, a, 4));
  EXPECT_INVALID("4", copy(a, 2, b, 4));
  EXPECT_INVALID("do not fit", copy(a, 8, b, 12));
  EXPECT_INVALID("do not fit", copy(a, UINT64_MAX - 3, b, 8));
}

// ---- Queue writes ----

using Writes = GpuTest;

TEST_F(Writes, TakeEffectBetweenTheSubmitsAroundThem) {
  const Buffer source = createBuffer(4);
  const Buffer history = createBuffer(12);
  std::vector<CommandBuffer> copies;
  for (uint64_t i = 0; i < 3; ++i) {
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, history, 4 * i, 4);
    copies.push_back(finish(encoder));
  }
  GpuHold gpu(device);
  for (uint32_t i = 0; i < 3; ++i) {
    write(source, 0, {i + 1});
    submit(copies[i]);
  }
  write(source, 0, {4});
  gpu.release();
  EXPECT_EQ(read(history), (Words{1, 2, 3}));
  EXPECT_EQ(read(source), Words{4});
}

TEST_F(Writes, OfAThousandThatOverlapTheLastWinsWithAFewBarriers) {
  constexpr uint32_t kWords = 256;
  std::mt19937 random(1);
  const Buffer buffers[] = {createBuffer(kWords * sizeof(uint32_t)), bufferWith(Words(kWords, 0))};
  Words expected[] = {Words(kWords), Words(kWords)};
  wgpuQueueSubmit(queue, 0, nullptr);
  const uint64_t before = barrierCount();
  for (uint32_t i = 0; i < 1000; ++i) {
    const size_t which = random() % 2;
    const Words data = sequence(random() % 17, i << 8);
    const uint64_t first = random() % (kWords - data.size());
    write(buffers[which], 4 * first, data);
    std::copy(data.begin(), data.end(), &expected[which][first]);
  }
  waitForQueue();
  EXPECT_LE(barrierCount() - before, 8U);
  EXPECT_EQ(read(buffers[0]), expected[0]);
  EXPECT_EQ(read(buffers[1]), expected[1]);
}

TEST_F(Writes, ManySmallOnesWithGapsBetweenThemGoInAFewDispatches) {
  for (const WGPUBufferUsage usage : {kStorage, kReadback, kStorage | WGPUBufferUsage_Vertex}) {
    Words expected(160'000);
    const Buffer buffer = createBuffer(4 * expected.size(), usage);
    const auto writeAt = [&](uint32_t word, const Words& values) {
      write(buffer, 4 * word, values);
      std::copy(values.begin(), values.end(), expected.begin() + word);
    };
    const uint64_t dispatches = callCount("vkCmdDispatch");
    for (uint32_t i = 0; i < 70'000; ++i) writeAt(2 * i + 101, {i + 1});
    writeAt(140'200, sequence(1024, 5));
    writeAt(150'000, sequence(1500, 9));
    writeAt(159'999, {3});
    waitForQueue();
    EXPECT_GE(callCount("vkCmdDispatch") - dispatches, 1U);
    EXPECT_LE(callCount("vkCmdDispatch") - dispatches, 4U);
    EXPECT_EQ(read(buffer), expected);
  }
}

TEST_F(OwnDeviceTest, SmallWritesAreCopiedWhenTheirKernelCannotBeCompiled) {
  const Fault noCompiler("vkCreateComputePipelines", VK_ERROR_OUT_OF_HOST_MEMORY);
  Words expected(200);
  const Buffer buffer = createBuffer(4 * expected.size());
  for (uint32_t i = 0; i < expected.size(); i += 2) write(buffer, 4 * i, {expected[i] = i + 1});
  EXPECT_EQ(read(buffer), expected);
  EXPECT_TRUE(noCompiler.struck());
}

TEST_F(Writes, ALargeOneKeepsItsPlaceAmongSmallOnes) {
  Words expected = sequence(20 * kMiB + 3);
  const Buffer buffer = createBuffer(4 * expected.size() + 8);
  write(buffer, 4000, {7});
  write(buffer, 4, expected);
  write(buffer, 60 * kMiB, {8});
  expected.insert(expected.begin(), 0);
  expected.push_back(0);
  expected[15 * kMiB] = 8;
  EXPECT_TRUE(read(buffer) == expected);
}

TEST_F(OwnDeviceTest, WritesThatAreNeverSubmittedDoNotPileUp) {
  const Buffer buffer = createBuffer(kMiB);
  Words data(kMiB / 4);
  uint64_t peak = 0;
  for (uint32_t i = 1; i <= 1024; ++i) {
    data.back() = i;
    write(buffer, 0, data);
    peak = std::max(peak, memoryOf(device).reservedBytes);
  }
  EXPECT_LT(peak, 512 * kMiB);
  EXPECT_EQ(read(buffer).back(), 1024U);
}

TEST_F(Writes, BadOnesAreRefusedAndWriteNothing) {
  const Buffer buffer = bufferWith({1, 2});
  EXPECT_INVALID("do not fit", write(buffer, 4, {3, 4}));
  EXPECT_INVALID("4", write(buffer, 2, {3}));
  EXPECT_INVALID("4", write<uint8_t>(buffer, 0, {3}));
  EXPECT_INVALID("CopyDst", write(createBuffer(4, WGPUBufferUsage_Storage), 0, {3}));
  write(buffer, 8, Words{});
  EXPECT_EQ(read(buffer), (Words{1, 2}));
}

TEST_F(Writes, ToATextureTakeAnyLayoutAndTheLastWins) {
  const Texture texture = createTexture({4, 3, 2}, WGPUTextureFormat_R8Uint);
  Bytes data(64);
  for (size_t i = 0; i < data.size(); ++i) data[i] = static_cast<uint8_t>(i);
  const auto writeBox = [&](WGPUOrigin3D origin, WGPUExtent3D size,
                            WGPUTexelCopyBufferLayout from) {
    const WGPUTexelCopyTextureInfo to{texture, 0, origin};
    wgpuQueueWriteTexture(queue, &to, data.data(), data.size(), &from, &size);
  };
  writeBox({1, 1, 0}, {3, 2, 2}, {1, 5, 3});
  writeBox({2, 2, 1}, {1, 1, 1}, {63, WGPU_COPY_STRIDE_UNDEFINED, WGPU_COPY_STRIDE_UNDEFINED});
  writeBox({4, 3, 2}, {0, 0, 0}, {0, 0, 0});
  EXPECT_INVALID("wgpuQueueWriteTexture", writeBox({}, {4, 3, 2}, {41, 4, 3}));
  EXPECT_EQ(readTexture(texture, {.blockBytes = 1}),
            (Bytes{0, 0, 0, 0, 0, 1, 2, 3, 0, 6, 7, 8, 0, 0, 0, 0, 0, 16, 17, 18, 0, 21, 63, 23}));
}

TEST_F(Writes, ALargeTextureArrivesWhole) {
  const Texture texture = createTexture({2047, 1025, 3});
  const Words texels = sequence(size_t{2047} * 1025 * 3);
  writeTexture(texture, texels.data());
  EXPECT_TRUE(as<uint32_t>(readTexture(texture)) == texels);
}

// ---- Textures ----

TEST_F(Copies, ABoxTravelsThroughBuffersLayersSlicesAndMipLevels) {
  const Buffer source = bufferWith(sequence(1024));
  const Texture array = createTexture({8, 8, 3}, WGPUTextureFormat_R32Uint, kCopyable, 2);
  const WGPUTextureDescriptor desc{.usage = kCopyable | WGPUTextureUsage_TextureBinding,
                                   .dimension = WGPUTextureDimension_3D,
                                   .size = {3, 2, 3},
                                   .format = WGPUTextureFormat_R32Uint,
                                   .mipLevelCount = 1,
                                   .sampleCount = 1};
  const Texture volume = wgpuDeviceCreateTexture(device, &desc);
  const WGPUTexelCopyBufferInfo inBuffer{{8, 256, 3}, source};
  const WGPUTexelCopyTextureInfo inArray{array, 1, {1, 2, 1}};
  const WGPUTexelCopyTextureInfo inVolume{volume, 0, {1, 0, 0}};
  const WGPUExtent3D box{2, 2, 2};
  const WGPUExtent3D nothing{2, 0, 2};
  const CommandEncoder encoder = createEncoder();
  for (const WGPUExtent3D* size : {&box, &nothing}) {
    wgpuCommandEncoderCopyBufferToTexture(encoder, &inBuffer, &inArray, size);
    wgpuCommandEncoderCopyTextureToTexture(encoder, &inArray, &inVolume, size);
  }
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &inArray, &inBuffer, &nothing);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(volume)),
            (Words{0, 2, 3, 0, 66, 67, 0, 194, 195, 0, 258, 259, 0, 0, 0, 0, 0, 0}));
}

TEST_F(Copies, ATextureIsCopiedBetweenItsOwnLayers) {
  const Texture texture = createTexture({1, 1, 3});
  writeTexture(texture, sequence(3, 1).data());
  const CommandEncoder encoder = createEncoder();
  for (const auto& [from, to] : {std::pair{1U, 2U}, {0U, 1U}, {2U, 0U}}) {
    const WGPUTexelCopyTextureInfo source{texture, 0, {0, 0, from}};
    const WGPUTexelCopyTextureInfo destination{texture, 0, {0, 0, to}};
    const WGPUExtent3D texel{1, 1, 1};
    wgpuCommandEncoderCopyTextureToTexture(encoder, &source, &destination, &texel);
  }
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{2, 1, 2}));
}

TEST_F(Copies, EachAspectIsCopiedByItself) {
  const Texture both = createTexture({4, 1, 1}, WGPUTextureFormat_Depth24PlusStencil8);
  const Texture stencil = createTexture({4, 1, 1}, WGPUTextureFormat_Stencil8);
  const Bytes values = {1, 2, 3, 4};
  const Level stencilLevel{.blockBytes = 1, .aspect = WGPUTextureAspect_StencilOnly};
  for (const Texture& texture : {both, stencil}) {
    writeTexture(texture, values.data(), stencilLevel);
    const Texture copy = createTexture({4, 1, 1}, wgpuTextureGetFormat(texture));
    const WGPUTexelCopyTextureInfo source{texture};
    const WGPUTexelCopyTextureInfo destination{copy};
    const WGPUExtent3D size{4, 1, 1};
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyTextureToTexture(encoder, &source, &destination, &size);
    submit(encoder);
    EXPECT_EQ(readTexture(copy, stencilLevel), values);
  }
  const Texture depth = createTexture({2, 1, 1}, WGPUTextureFormat_Depth16Unorm);
  writeTexture(depth, values.data(), {.blockBytes = 2});
  EXPECT_EQ(readTexture(depth, {.blockBytes = 2}), values);
}

// Level 1 has 6x6 texels in 2x2 blocks. The other texture's level 0 has the full 8x8.
TEST_F(AllFeaturesTest, CompressedCopiesUseSizesRoundedToBlocks) {
  ASSERT_TRUE(wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC));
  const auto format = WGPUTextureFormat_BC1RGBAUnorm;
  const Texture ragged = createTexture({12, 12, 1}, format, kCopyable, 3);
  const Texture even = createTexture({8, 8, 1}, format, kCopyable);
  const Texture back = createTexture({12, 12, 1}, format, kCopyable, 3);
  const Level level{.mip = 1, .blockBytes = 8, .blockSize = 4};
  const Words blocks = sequence(8, 1);
  writeTexture(ragged, blocks.data(), level);
  EXPECT_EQ(as<uint32_t>(readTexture(ragged, level)), blocks);

  const WGPUTexelCopyTextureInfo stops[] = {{ragged, 1}, {even, 0}, {back, 1}};
  const WGPUExtent3D size{8, 8, 1};
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToTexture(encoder, &stops[0], &stops[1], &size);
  wgpuCommandEncoderCopyTextureToTexture(encoder, &stops[1], &stops[2], &size);
  submit(encoder);
  EXPECT_EQ(as<uint32_t>(readTexture(even, {.blockBytes = 8, .blockSize = 4})), blocks);
  EXPECT_EQ(as<uint32_t>(readTexture(back, level)), blocks);
}

// ---- Barriers ----

// Random commands over a few resources, against a model on the CPU. Each resource holds one word.
class Hazards : public GpuTest {
 protected:
  static constexpr size_t kCount = 3;

  Hazards() {
    for (uint32_t i = 0; i < kCount; ++i) {
      buffers[i] = createBuffer(4, kStorage | WGPUBufferUsage_Uniform | WGPUBufferUsage_Vertex);
      // The last one rests in another layout.
      const WGPUTextureUsage storage = i + 1 == kCount ? WGPUTextureUsage_StorageBinding : 0;
      textures[i] = createTexture({1, 1, 1}, WGPUTextureFormat_R32Uint,
                                  kTarget | WGPUTextureUsage_TextureBinding | storage);
    }
  }

  // `from` and `to` differ.
  void encode(WGPUCommandEncoder encoder, uint32_t kind, size_t from, size_t to) {
    const WGPUExtent3D texel{1, 1, 1};
    const WGPUTexelCopyTextureInfo fromTexture{textures[from]};
    const WGPUTexelCopyTextureInfo toTexture{textures[to]};
    const WGPUTexelCopyBufferInfo fromBuffer{{0, 256, 1}, buffers[from]};
    const WGPUTexelCopyBufferInfo toBuffer{{0, 256, 1}, buffers[to]};
    switch (kind) {
      case 0:
        wgpuCommandEncoderCopyBufferToBuffer(encoder, buffers[from], 0, buffers[to], 0, 4);
        words[to] = words[from];
        break;
      case 1:
        wgpuCommandEncoderCopyBufferToTexture(encoder, &fromBuffer, &toTexture, &texel);
        texels[to] = words[from];
        break;
      case 2:
        wgpuCommandEncoderCopyTextureToBuffer(encoder, &fromTexture, &toBuffer, &texel);
        words[to] = texels[from];
        break;
      case 3:
        wgpuCommandEncoderCopyTextureToTexture(encoder, &fromTexture, &toTexture, &texel);
        texels[to] = texels[from];
        break;
      case 4:
        dispatch(encoder, gather,
                 bindGroup(gather, {buffers[from], viewOf(textures[from]), buffers[to]}));
        words[to] += words[from] * 3 + texels[from] + 1;
        break;
      case 5:
        dispatch(encoder, scatter, bindGroup(scatter, {buffers[from], viewOf(textures.back())}));
        texels.back() = words[from] + 5;
        break;
      default: draw(encoder, from, to);
    }
  }

  void draw(WGPUCommandEncoder encoder, size_t from, size_t to) {
    const RenderPassEncoder pass = beginRenderPass(encoder, {cleared(viewOf(textures[to]))});
    wgpuRenderPassEncoderSetPipeline(pass, render);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(render, {viewOf(textures[from])}), 0,
                                      nullptr);
    wgpuRenderPassEncoderSetVertexBuffer(pass, 0, buffers[from], 0, 4);
    wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    wgpuRenderPassEncoderEnd(pass);
    texels[to] = words[from] * 7 + texels[from];
  }

  std::array<Buffer, kCount> buffers;
  std::array<Texture, kCount> textures;
  std::array<uint32_t, kCount> words{};
  std::array<uint32_t, kCount> texels{};

  const ComputePipeline gather = computePipeline(R"(
    @group(0) @binding(0) var<uniform> word: u32;
    @group(0) @binding(1) var texel: texture_2d<u32>;
    @group(0) @binding(2) var<storage, read_write> sum: u32;
    @compute @workgroup_size(1) fn main() {
      sum += word * 3 + textureLoad(texel, vec2(0), 0).x + 1;
    })");
  const ComputePipeline scatter = computePipeline(R"(
    @group(0) @binding(0) var<storage> word: u32;
    @group(0) @binding(1) var texel: texture_storage_2d<r32uint, write>;
    @compute @workgroup_size(1) fn main() { textureStore(texel, vec2(0), vec4(word + 5)); })");
  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Uint32};
  const RenderPipeline render = renderPipeline(
      R"(
    struct Point { @builtin(position) at: vec4f, @location(0) @interpolate(flat) word: u32 }
    @group(0) @binding(0) var texel: texture_2d<u32>;
    @vertex fn v(@location(0) word: u32) -> Point { return Point(vec4f(0, 0, 0, 1), word); }
    @fragment fn f(point: Point) -> @location(0) u32 {
      return point.word * 7 + textureLoad(texel, vec2(0), 0).x;
    })",
      {.targets = {{.format = WGPUTextureFormat_R32Uint, .writeMask = WGPUColorWriteMask_All}},
       .buffers = {{nullptr, WGPUVertexStepMode_Vertex, 4, 1, &attribute}},
       .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
};

TEST_F(Hazards, RandomDependenciesWithinAndBetweenCommandBuffersHold) {
  std::mt19937 random(1);
  for (int submission = 0; submission < 60; ++submission) {
    const size_t written = random() % kCount;
    if (random() % 2 == 0) write(buffers[written], 0, {words[written] += 11});
    if (random() % 3 == 0) writeTexture(textures[written], &(texels[written] += 13));

    std::vector<CommandBuffer> batch(1 + random() % 3);
    for (CommandBuffer& commands : batch) {
      const CommandEncoder encoder = createEncoder();
      for (auto count = random() % 8; count > 0; --count) {
        const size_t from = random() % kCount;
        encode(encoder, random() % 7, from, (from + 1 + random() % (kCount - 1)) % kCount);
      }
      commands = finish(encoder);
    }
    const std::vector<WGPUCommandBuffer> raw(batch.begin(), batch.end());
    wgpuQueueSubmit(queue, raw.size(), raw.data());
    for (size_t i = 0; submission % 10 == 9 && i < kCount; ++i) {
      ASSERT_EQ(read(buffers[i]), Words{words[i]}) << "after submission " << submission;
      ASSERT_EQ(as<uint32_t>(readTexture(textures[i])), Words{texels[i]});
    }
  }
}

TEST_F(Copies, CommandBuffersRunInTheOrderOfSubmissionNotOfEncoding) {
  const Texture texture = createTexture({1, 1, 1});
  const Buffer result = createBuffer(4);
  const CommandEncoder reader = createEncoder();
  const WGPUTexelCopyTextureInfo source{texture};
  const WGPUTexelCopyBufferInfo destination{{0, 256, 1}, result};
  const WGPUExtent3D texel{1, 1, 1};
  wgpuCommandEncoderCopyTextureToBuffer(reader, &source, &destination, &texel);
  const CommandBuffer reads = finish(reader);
  const CommandEncoder writer = createEncoder();
  wgpuRenderPassEncoderEnd(beginRenderPass(writer, {cleared(viewOf(texture), {1, 0, 0, 1})}));
  const CommandBuffer writes = finish(writer);
  const WGPUCommandBuffer both[] = {writes, reads};
  wgpuQueueSubmit(queue, 2, both);
  EXPECT_EQ(read(result), Words{0xFF0000FF});
}

// What the layer says about a dispatch and a copy of its result, whose barriers never reach it.
std::string complaintWithoutBarriers(bool inOneCommandBuffer) {
  const LayerMessages messages;
  const Gpu gpu;
  const Buffer buffer = gpu.bufferWith({0});
  const Buffer copy = gpu.bufferWith({0});
  const ComputePipeline pipeline = gpu.computePipeline(kIncrement);
  const BindGroup group = gpu.bindGroup(pipeline, {buffer});
  gpu.waitForQueue();
  EXPECT_EQ(messages.text(), "");

  const Fault dropped("vkCmdPipelineBarrier2");
  const CommandEncoder first = gpu.createEncoder();
  const CommandEncoder second = gpu.createEncoder();
  Gpu::dispatch(first, pipeline, group);
  wgpuCommandEncoderCopyBufferToBuffer(inOneCommandBuffer ? first : second, buffer, 0, copy, 0, 4);
  const CommandBuffer both[] = {Gpu::finish(first), Gpu::finish(second)};
  const WGPUCommandBuffer raw[] = {both[0], both[1]};
  wgpuQueueSubmit(gpu.queue, 2, raw);
  EXPECT_TRUE(dropped.struck());
  return messages.text();
}

TEST(Canary, TheLayerReportsAMissingBarrier) {
  if (layerVersion() == 0) GTEST_SKIP() << "SKUA_TEST_LAYER is off";
  EXPECT_PRED_FORMAT2(IsSubstring, "SYNC-HAZARD", complaintWithoutBarriers(true));
  if (layerVersion() >= kCurrentLayerVersion) {
    EXPECT_PRED_FORMAT2(IsSubstring, "SYNC-HAZARD", complaintWithoutBarriers(false));
  }
}

}  // namespace
}  // namespace skua::test
