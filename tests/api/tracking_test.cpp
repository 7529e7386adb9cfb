// The encoder's short cuts: buffers that passes only read, a bind group that takes the place of
// another, and more objects than its cache of references holds.

#include "objects.h"

namespace skua::test {
namespace {

constexpr WGPUBufferUsage kUniform =
    WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst | WGPUBufferUsage_CopySrc;

class Tracking : public ObjectTest {
 protected:
  // Draws pixel `x` in the colour of the group's uniform.
  void paint(uint32_t x, WGPUBindGroup group) const {
    wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuRenderPassEncoderDraw(pass, 3, 1, 0, 0);
  }

  void beginAndPaint(WGPUBindGroup group) {
    begin();
    wgpuRenderPassEncoderSetPipeline(pass, painter);
    paint(0, group);
  }

  BindGroup colorGroup(uint32_t value) const {
    return bindGroup(layout, {bufferWith({0, value}, kUniform)});
  }

  const WGPUBindGroupLayoutEntry entry{.visibility = WGPUShaderStage_Fragment,
                                       .buffer = {.type = WGPUBufferBindingType_Uniform}};
  const BindGroupLayout layout = newGroupLayout({entry});
  const RenderPipeline painter = renderPipeline(kCoverTarget + R"(
    @group(0) @binding(0) var<uniform> color: vec2u;
    @fragment fn paint() -> @location(0) vec4f { return unpack4x8unorm(color.y); })",
                                                {.layout = newLayout({layout})});
  const ComputePipeline copier = computePipeline(R"(
    @group(0) @binding(0) var<uniform> input: u32;
    @group(0) @binding(1) var<storage, read_write> output: u32;
    @compute @workgroup_size(1) fn main() { output = input; })");
};

TEST_F(Tracking, CopiesIntoAUniformAndPassesThatReadItKeepTheirOrder) {
  const Buffer values = bufferWith(sequence(4, 1));
  const Buffer input = createBuffer(4, kUniform);
  std::vector<Buffer> outputs;
  encoder = createEncoder();
  for (uint32_t i = 0; i < 4; ++i) {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, values, 4 * i, input, 0, 4);
    dispatch(encoder, copier, bindGroup(copier, {input, outputs.emplace_back(createBuffer(4))}));
  }
  const uint64_t barriers = callCount("vkCmdPipelineBarrier2");
  const CommandBuffer commands = finish(encoder);
  EXPECT_GE(callCount("vkCmdPipelineBarrier2") - barriers, 7U);
  submit(commands);
  for (uint32_t i = 0; i < 4; ++i) EXPECT_EQ(read(outputs[i]), Words{i + 1});
}

// Each step copies the last one's result into a uniform, and from there to a new buffer.
TEST_F(Tracking, ManySmallCommandBuffersShareOneOfVulkansAndKeepTheirOrder) {
  std::vector<Buffer> results{bufferWith({7})};
  const Buffer input = createBuffer(4, kUniform);
  waitForQueue();
  const uint64_t begun = callCount("vkBeginCommandBuffer");
  std::vector<CommandBuffer> finished;
  for (int i = 0; i < 50; ++i) {
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, results.back(), 0, input, 0, 4);
    const BindGroup group = bindGroup(copier, {input, results.emplace_back(createBuffer(4))});
    for (int repeat = 0; repeat < (i == 25 ? 30 : 1); ++repeat) dispatch(encoder, copier, group);
    finished.push_back(finish(encoder));
  }
  const std::vector<WGPUCommandBuffer> handles(finished.begin(), finished.end());
  wgpuQueueSubmit(queue, handles.size(), handles.data());
  EXPECT_LT(callCount("vkBeginCommandBuffer") - begun, 15U);
  EXPECT_EQ(read(results.back()), Words{7});
}

// Whether finish() translates a command buffer shows in whether it gives the driver a copy or a
// dispatch.
class SmallCommandBuffers : public Tracking {
 protected:
  // The queue's own copies must be over before a test starts to count.
  SmallCommandBuffers() { waitForQueue(); }

  CommandBuffer copy() {
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, destination, 0, 4);
    return finish(encoder);
  }

  // Keeps the command buffer that `make` returns.
  bool isTranslatedAtFinish(const std::function<CommandBuffer()>& make) {
    const auto work = [] { return callCount("vkCmdCopyBuffer") + callCount("vkCmdDispatch"); };
    const uint64_t before = work();
    kept.push_back(make());
    return work() != before;
  }
  bool isCopyTranslatedAtFinish() {
    return isTranslatedAtFinish([&] { return copy(); });
  }

  const Buffer source = bufferWith({7, 1, 1}, kUniform | WGPUBufferUsage_Indirect);
  const Buffer destination = createBuffer(4);
  std::vector<CommandBuffer> kept;
};

TEST_F(SmallCommandBuffers, WaitForTheSubmitOnlyWhileFourOthersDo) {
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(isCopyTranslatedAtFinish());
  EXPECT_FALSE(isCopyTranslatedAtFinish());

  // The program still has the handles of these.
  for (const CommandBuffer& commands : kept) submit(commands);
  for (int i = 0; i < 4; ++i) EXPECT_TRUE(isCopyTranslatedAtFinish());
  EXPECT_FALSE(isCopyTranslatedAtFinish());

  kept.clear();
  EXPECT_TRUE(isCopyTranslatedAtFinish());
  EXPECT_EQ(read(destination), Words{7});
}

TEST_F(SmallCommandBuffers, DoNotWaitForTheSubmitIfTranslatingThemNeedsMemory) {
  for (int i = 0; i < 4; ++i) kept.push_back(copy());
  EXPECT_TRUE(isTranslatedAtFinish([&] {
    encoder = createEncoder();
    const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(compute, copier);
    wgpuComputePassEncoderSetBindGroup(compute, 0, bindGroup(copier, {source, destination}), 0,
                                       nullptr);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(compute, source, 0);
    wgpuComputePassEncoderEnd(compute);
    return finish(encoder);
  }));
  submit(kept.back());
  EXPECT_EQ(read(destination), Words{7});
  EXPECT_FALSE(isCopyTranslatedAtFinish());
}

TEST_F(Tracking, ASmallCommandBufferThatAwaitsTranslationNoticesADestroy) {
  const Buffer source = bufferWith({7});
  const Buffer destination = createBuffer(4);
  std::vector<CommandBuffer> finished;
  for (int i = 0; i < 10; ++i) {
    encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, destination, 0, 4);
    finished.push_back(finish(encoder));
  }
  submit(finished[8]);
  wgpuBufferDestroy(source);
  EXPECT_INVALID("is destroyed", submit(finished[9]));
  EXPECT_EQ(read(destination), Words{7});
}

TEST_F(Tracking, AUniformThatIsReadAndThenOverwrittenIsZeroedFirst) {
  const Buffer input = createBuffer(4, kUniform);
  const Buffer output = bufferWith({1});
  encoder = createEncoder();
  dispatch(encoder, copier, bindGroup(copier, {input, output}));
  wgpuCommandEncoderCopyBufferToBuffer(encoder, bufferWith({5}), 0, input, 0, 4);
  submit(encoder);
  EXPECT_EQ(read(output), Words{0});
  EXPECT_EQ(read(input), Words{5});
}

TEST_F(Tracking, GroupsThatReplaceEachOtherAreAllDrawnWith) {
  const BindGroup first = colorGroup(1);
  beginAndPaint(first);
  paint(1, colorGroup(2));
  paint(2, first);
  paint(3, first);
  end();
  EXPECT_EQ(pixels(), (Words{1, 2, 1, 1}));
}

TEST_F(Tracking, AGroupThatReplacesACheckedOneIsCheckedToo) {
  const Buffer buffer = createBuffer(8, kUniform);
  const auto replaceWith = [&](WGPUBindGroup second) {
    beginAndPaint(colorGroup(1));
    paint(1, second);
    end();
  };
  EXPECT_INVALID("has 4 bytes", replaceWith(bindGroup(layout, {{buffer, 0, 4}})));
  EXPECT_INVALID("needs a bind group at index 0", replaceWith(nullptr));

  WGPUBindGroupLayoutEntry wider = entry;
  wider.visibility |= WGPUShaderStage_Vertex;
  EXPECT_INVALID("at index 0", replaceWith(bindGroup(newGroupLayout({wider}), {buffer})));

  BindGroup invalid;
  EXPECT_INVALID("is empty", invalid = bindGroup(layout, {{buffer, 8}}));
  EXPECT_INVALID("is invalid", replaceWith(invalid));

  const Gpu other;
  const WGPUBindGroupLayoutDescriptor desc{.entryCount = 1, .entries = &entry};
  const BindGroupLayout twin = wgpuDeviceCreateBindGroupLayout(other.device, &desc);
  EXPECT_INVALID("another device",
                 replaceWith(other.bindGroup(twin, {other.createBuffer(8, kUniform)})));
}

TEST_F(Tracking, AnUnsuitableGroupIsNoErrorIfItIsReplacedBeforeTheDraw) {
  beginAndPaint(colorGroup(1));
  wgpuRenderPassEncoderSetBindGroup(pass, 0, bindGroup(layout, {createBuffer(4, kUniform)}), 0,
                                    nullptr);
  paint(1, colorGroup(2));
  end();
  EXPECT_EQ(pixels(), (Words{1, 2, 0, 0}));
}

TEST_F(Tracking, ThousandsOfObjectsAreKeptCheckedAndLetGo) {
  constexpr uint32_t kCount = 5000;
  const uint64_t before = objectCount(device, WGPUSkuaObjectType_BindGroup);
  const auto encode = [&](const Buffer& buffer) {
    std::vector<BindGroup> groups(kCount);
    for (BindGroup& group : groups) group = bindGroup(layout, {buffer});
    beginAndPaint(colorGroup(1));
    for (int round = 0; round < 2; ++round) {
      for (const BindGroup& group : groups) {
        wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
      }
    }
    paint(1, groups[0]);
  };
  const Buffer buffer = bufferWith({0, 3}, kUniform);
  encode(buffer);
  EXPECT_GT(objectCount(device, WGPUSkuaObjectType_BindGroup), kCount);
  end();
  EXPECT_EQ(pixels(), (Words{1, 3, 0, 0}));

  encode(buffer);
  wgpuBufferDestroy(buffer);
  EXPECT_INVALID("is destroyed", end());
  EXPECT_TRUE(
      eventually([&] { return objectCount(device, WGPUSkuaObjectType_BindGroup) <= before; }));
}

}  // namespace
}  // namespace skua::test
