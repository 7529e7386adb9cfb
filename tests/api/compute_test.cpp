// Compute passes: bindings, usage scopes, indirect dispatches, immediates and timestamps.

#include "observe.h"

namespace skua::test {
namespace {

constexpr std::string_view kCopyWord = R"(
  @group(0) @binding(0) var<storage, read_write> input: u32;
  @group(0) @binding(1) var<storage, read_write> output: u32;
  @compute @workgroup_size(1) fn main() { output = input + 1; })";

// Counts workgroups, and adds an immediate to a total for each.
constexpr std::string_view kCount = R"(
  var<immediate> amount: u32;
  @group(0) @binding(0) var<storage, read_write> totals: array<atomic<u32>, 5>;
  @compute @workgroup_size(1) fn main(@builtin(num_workgroups) size: vec3u) {
    atomicAdd(&totals[0], 1);
    atomicAdd(&totals[1], amount);
    for (var i = 0; i < 3; i++) { atomicMax(&totals[2 + i], size[i]); }
  })";

class Compute : public GpuTest {
 protected:
  CommandBuffer inPass(const ComputePipeline& pipeline,
                       const std::function<void(WGPUComputePassEncoder)>& encode) {
    const CommandEncoder encoder = createEncoder();
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    encode(pass);
    wgpuComputePassEncoderEnd(pass);
    return finish(encoder);
  }

  // A layout of two writable storage buffers with dynamic offsets, and kCopyWord in it.
  std::pair<BindGroupLayout, ComputePipeline> dynamicCopier() {
    const WGPUBufferBindingLayout buffer{nullptr, WGPUBufferBindingType_Storage, true};
    const WGPUBindGroupLayoutEntry entries[] = {
        {.binding = 1, .visibility = WGPUShaderStage_Compute, .buffer = buffer},
        {.binding = 0, .visibility = WGPUShaderStage_Compute, .buffer = buffer}};
    const WGPUBindGroupLayoutDescriptor groupDesc{.entryCount = 2, .entries = entries};
    WGPUBindGroupLayout group = wgpuDeviceCreateBindGroupLayout(device, &groupDesc);
    const WGPUPipelineLayoutDescriptor desc{.bindGroupLayoutCount = 1, .bindGroupLayouts = &group};
    const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &desc);
    return {group, computePipeline(kCopyWord, layout)};
  }
};

TEST_F(Compute, EachOfAThousandDispatchesSeesTheOneBefore) {
  const ComputePipeline pipeline = computePipeline(kIncrement);
  const Buffer buffer = createBuffer(8);
  const uint64_t binds = callCount("vkCmdBindDescriptorSets");
  const uint64_t barriers = callCount("vkCmdPipelineBarrier2");
  submit(inPass(pipeline, [&](auto pass) {
    const BindGroup group = bindGroup(pipeline, {buffer});
    for (uint32_t i = 0; i < 1000; ++i) {
      wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, 1 + i % 2, 1, 1);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 0, 1);
  }));
  EXPECT_EQ(callCount("vkCmdBindDescriptorSets") - binds, 1U);
  // The validation layer does not report one shader's write after another's.
  EXPECT_GE(callCount("vkCmdPipelineBarrier2") - barriers, 999U);
  EXPECT_EQ(read(buffer), (Words{1000, 500}));
}

TEST_F(Compute, IndependentDispatchesNeedNoBarriersBetweenThem) {
  const ComputePipeline pipeline = computePipeline(kIncrement);
  std::vector<Buffer> buffers(100);
  for (Buffer& buffer : buffers) buffer = bufferWith({1});
  const uint64_t barriers = callCount("vkCmdPipelineBarrier2");
  const CommandBuffer commands = inPass(pipeline, [&](auto pass) {
    for (const Buffer& buffer : buffers) {
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {buffer}), 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
  });
  EXPECT_LE(callCount("vkCmdPipelineBarrier2") - barriers, 2U);
  submit(commands);
  EXPECT_EQ(read(buffers.front()), Words{2});
  EXPECT_EQ(read(buffers.back()), Words{2});
}

TEST_F(Compute, DynamicOffsetsGoByBindingNumberAndCountWhenWritableBindingsOverlap) {
  const auto copier = dynamicCopier();
  const Buffer buffer = createBuffer(1024, kStorage, "words");
  const BindGroup group = bindGroup(copier.first, {{buffer, 0, 4}, {buffer, 256, 4}});
  const auto run = [&](const std::vector<Words>& offsets) {
    return inPass(copier.second, [&](auto pass) {
      for (const Words& each : offsets) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, group, each.size(), each.data());
        wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
      }
    });
  };
  submit(run({{0, 0}, {256, 512}, {768, 256}}));
  const Words words = read(buffer);
  EXPECT_EQ((Words{words[0], words[64], words[128], words[192]}), (Words{0, 1, 3, 2}));

  EXPECT_INVALID("words", run({{0, 0}, {256, 0}}));
  EXPECT_INVALID("words", run({{0, 768}}));
  EXPECT_INVALID("minStorageBufferOffsetAlignment", run({{4, 0}}));
  EXPECT_INVALID("dynamic", run({{0}}));
}

TEST_F(Compute, ADispatchIsOneUsageScope) {
  const ComputePipeline pipeline = computePipeline(kIncrement);
  const Buffer buffer = bufferWith({0, 1, 1}, kStorage | WGPUBufferUsage_Indirect);
  wgpuBufferSetLabel(buffer, view("arguments"));
  const Buffer counter = createBuffer(4);
  const auto run = [&](const Buffer& second) {
    return inPass(pipeline, [&](auto pass) {
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {buffer}), 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {second}), 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, 0);
    });
  };
  submit(run(counter));
  EXPECT_EQ(read(counter), Words{1});
  EXPECT_INVALID("arguments", run(buffer));
}

TEST_F(Compute, AStorageTextureIsNotWriteOnlyAndReadWriteInOneScope) {
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var a: texture_storage_2d<r32uint, write>;
    @group(0) @binding(1) var b: texture_storage_2d<r32uint, read_write>;
    @compute @workgroup_size(1) fn f() { textureStore(a, vec2(0), textureLoad(b, vec2(0))); })");
  const Texture texture =
      createTexture({1, 1, 1}, WGPUTextureFormat_R32Uint, WGPUTextureUsage_StorageBinding);
  const BindGroup group = bindGroup(pipeline, {viewOf(texture), viewOf(texture)});
  // A render pass's scope takes in a group that nothing uses.
  const CommandEncoder encoder = createEncoder();
  const RenderPassEncoder pass =
      beginRenderPass(encoder, {cleared(viewOf(createTexture({1, 1, 1})))});
  wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuRenderPassEncoderEnd(pass);
  EXPECT_INVALID("write-only storage texture", finish(encoder));
}

// The check of the arguments runs a shader of its own, and must put the pass's state back.
TEST_F(Compute, IndirectDispatchesPastTheLimitDoNothingAndDisturbNothing) {
  const ComputePipeline pipeline = computePipeline(kCount);
  const Buffer totals = createBuffer(20);
  const Words arguments = {2, 3, 4, 65536, 1, 1, 1, 65536, 1, 1, 1, UINT32_MAX, 0, 9, 9};
  const Buffer buffer = bufferWith(arguments, kStorage | WGPUBufferUsage_Indirect);
  submit(inPass(pipeline, [&](auto pass) {
    wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {totals}), 0, nullptr);
    wgpuComputePassEncoderSetImmediates(pass, 0, Words{10}.data(), 4);
    for (uint64_t offset = 0; offset < 4 * arguments.size(); offset += 12) {
      wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, buffer, offset);
    }
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    wgpuComputePassEncoderSetImmediates(pass, 0, Words{1000}.data(), 4);
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  }));
  EXPECT_EQ(read(totals), (Words{26, 1250, 2, 3, 4}));
  EXPECT_EQ(read(buffer), arguments);
}

TEST_F(Compute, ADispatchMayNotOverflowALinearIndex) {
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> count: atomic<u32>;
    @compute @workgroup_size(2, 2) fn f(@builtin(global_invocation_index) index: u32) {
      atomicMax(&count, index + 1);
    })");
  const Buffer count = createBuffer(4);
  const Buffer arguments = bufferWith(Words{1024, 1024, 1024, 2, 3, 4}, WGPUBufferUsage_Indirect);
  const auto run = [&](uint32_t x) {
    return inPass(pipeline, [&](auto pass) {
      wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {count}), 0, nullptr);
      wgpuComputePassEncoderDispatchWorkgroups(pass, x, 1024, 1024);
      wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 0);
      wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 12);
    });
  };
  EXPECT_INVALID("linear index", run(1024));
  run(1023);
  submit(run(0));
  EXPECT_EQ(read(count), Words{96});
}

TEST_F(Compute, APassThatBeganInsideAnotherCannotEndIt) {
  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder outer(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
  const ComputePassEncoder inner(wgpuCommandEncoderBeginComputePass(encoder, nullptr));
  EXPECT_INVALID("not the open pass", wgpuComputePassEncoderEnd(inner));
  wgpuComputePassEncoderEnd(outer);
  EXPECT_INVALID("wgpuCommandEncoderBeginComputePass", finish(encoder));
}

TEST_F(Compute, ADispatchNeedsItsBindingsAndImmediatesAndASizeWithinTheLimit) {
  const ComputePipeline pipeline = computePipeline(kCount);
  const auto run = [&](uint64_t bytes, size_t immediateBytes, uint32_t workgroups) {
    inPass(pipeline, [&](auto pass) {
      if (bytes > 0) {
        wgpuComputePassEncoderSetBindGroup(pass, 0, bindGroup(pipeline, {createBuffer(bytes)}), 0,
                                           nullptr);
      }
      wgpuComputePassEncoderSetImmediates(pass, 0, Words(64).data(), immediateBytes);
      wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups, 1, 1);
    });
  };
  run(20, 4, 65535);
  EXPECT_INVALID("bind group at index 0", run(0, 4, 1));
  EXPECT_INVALID("mmediate", run(20, 0, 1));
  EXPECT_INVALID("maxImmediateSize", run(20, 256, 1));
  EXPECT_INVALID("maxComputeWorkgroupsPerDimension", run(20, 4, 65536));
}

TEST_F(AllFeaturesTest, TimestampsRiseThroughPassesAndUnwrittenOnesAreZero) {
  ASSERT_TRUE(wgpuDeviceHasFeature(device, WGPUFeatureName_TimestampQuery));
  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Timestamp, .count = 5};
  const QuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  const Buffer buffer = bufferWith(Words(10, 9), kStorage | WGPUBufferUsage_QueryResolve);
  const TextureView target = viewOf(createTexture({64, 64, 1}));
  const auto measure = [&] {
    const WGPUPassTimestampWrites writes[] = {{nullptr, set, 0, 1}, {nullptr, set, 3, 4}};
    const WGPURenderPassColorAttachment attachment = cleared(target);
    const WGPUComputePassDescriptor compute{.timestampWrites = &writes[0]};
    const WGPURenderPassDescriptor render{
        .colorAttachmentCount = 1, .colorAttachments = &attachment, .timestampWrites = &writes[1]};
    const CommandEncoder encoder = createEncoder();
    for (int twice = 0; twice < 2; ++twice) {
      wgpuComputePassEncoderEnd(
          ComputePassEncoder(wgpuCommandEncoderBeginComputePass(encoder, &compute)));
      wgpuRenderPassEncoderEnd(
          RenderPassEncoder(wgpuCommandEncoderBeginRenderPass(encoder, &render)));
    }
    wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 5, buffer, 0);
    submit(encoder);
    return read<uint64_t>(buffer);
  };
  const std::vector<uint64_t> first = measure();
  EXPECT_GT(first[0], 0U);
  EXPECT_LE(first[0], first[1]);
  EXPECT_EQ(first[2], 0U);
  EXPECT_LE(first[3], first[4]);
  // A sleep lasts at least as long as it is asked to, so this bounds the unit from one side.
  sleepMilliseconds(50);
  EXPECT_GE(measure()[0] - first[4], 45 * kMillisecondNs);
}

}  // namespace
}  // namespace skua::test
