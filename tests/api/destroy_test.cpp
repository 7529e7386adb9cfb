// destroy() at every stage of every kind of use. Work that was submitted gives its result, a later
// submit is one error, and the memory comes back exactly when nothing can touch it any more.

#include "observe.h"

namespace skua::test {
namespace {

constexpr uint32_t kAnswer = 0xFF0000FF;  // Also opaque red.

// One way to use a resource. The commands leave kAnswer in the first word of the result, and the
// closures keep every handle alive: the resource's own, and its views, bind groups and bundles.
struct Use {
  std::function<void(WGPUCommandEncoder, WGPUBuffer result)> encode;
  std::function<void()> destroy;
};

std::function<void()> destroyer(const Buffer& buffer) {
  wgpuBufferSetLabel(buffer, view("victim"));
  return [=] { wgpuBufferDestroy(buffer); };
}

std::function<void()> destroyer(const Texture& texture) {
  wgpuTextureSetLabel(texture, view("victim"));
  return [=] { wgpuTextureDestroy(texture); };
}

void copyTexel(WGPUCommandEncoder encoder, WGPUTexture texture, WGPUBuffer buffer) {
  const WGPUTexelCopyTextureInfo source{texture};
  const WGPUTexelCopyBufferInfo destination{{0, 256, 1}, buffer};
  const WGPUExtent3D texel{1, 1, 1};
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &texel);
}

// After certain submits, finish() leaves a small recording for the submit to translate. It never
// does with one that uses a texture.
void forceTranslationAtFinish(const Gpu& gpu, WGPUCommandEncoder encoder) {
  wgpuRenderPassEncoderEnd(
      Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(gpu.createTexture({1, 1, 1})))}));
}

Use throughShader(const Gpu& gpu, const std::string& declaration, const std::string& value,
                  const Binding& binding, std::function<void()> destroy) {
  const ComputePipeline pipeline = gpu.computePipeline(
      "@group(0) @binding(0) var<storage, read_write> result: u32; @group(0) @binding(1) " +
      declaration + "; @compute @workgroup_size(1) fn main() { result = " + value + "; }");
  const Buffer output = gpu.createBuffer(4);
  const BindGroup group = gpu.bindGroup(pipeline, {output, binding});
  return {[=](WGPUCommandEncoder encoder, WGPUBuffer result) {
            Gpu::dispatch(encoder, pipeline, group);
            wgpuCommandEncoderCopyBufferToBuffer(encoder, output, 0, result, 0, 4);
          },
          std::move(destroy)};
}

Use copiedBuffer(const Gpu& gpu) {
  const Buffer buffer = gpu.bufferWith({kAnswer});
  return {[=](WGPUCommandEncoder encoder, WGPUBuffer result) {
            wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, result, 0, 4);
          },
          destroyer(buffer)};
}

Use boundBuffer(const Gpu& gpu) {
  const Buffer buffer = gpu.bufferWith({kAnswer}, WGPUBufferUsage_Uniform);
  return throughShader(gpu, "var<uniform> input: u32", "input", buffer, destroyer(buffer));
}

Use vertexBufferInBundle(const Gpu& gpu) {
  const Buffer buffer = gpu.bufferWith({kAnswer}, WGPUBufferUsage_Vertex);
  const WGPUVertexAttribute attribute{.format = WGPUVertexFormat_Unorm8x4};
  const RenderPipeline pipeline = gpu.renderPipeline(
      R"(struct Point { @builtin(position) at: vec4f, @location(0) color: vec4f }
         @vertex fn v(@location(0) color: vec4f) -> Point { return Point(vec4f(0, 0, 0, 1), color); }
         @fragment fn f(point: Point) -> @location(0) vec4f { return point.color; })",
      {.buffers = {{nullptr, WGPUVertexStepMode_Vertex, 4, 1, &attribute}},
       .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
  const WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm;
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
  const RenderBundleEncoder recorder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &desc);
  wgpuRenderBundleEncoderSetPipeline(recorder, pipeline);
  wgpuRenderBundleEncoderSetVertexBuffer(recorder, 0, buffer, 0, 4);
  wgpuRenderBundleEncoderDraw(recorder, 1, 1, 0, 0);
  const RenderBundle bundle = wgpuRenderBundleEncoderFinish(recorder, nullptr);
  const Texture target = gpu.createTexture({1, 1, 1});
  return {[=](WGPUCommandEncoder encoder, WGPUBuffer result) {
            const auto pass = Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target))});
            WGPURenderBundle raw = bundle;
            wgpuRenderPassEncoderExecuteBundles(pass, 1, &raw);
            wgpuRenderPassEncoderEnd(pass);
            copyTexel(encoder, target, result);
          },
          destroyer(buffer)};
}

Use sampledTexture(const Gpu& gpu) {
  const Texture texture = gpu.createTexture({1, 1, 1}, WGPUTextureFormat_R32Uint,
                                            Gpu::kCopyable | WGPUTextureUsage_TextureBinding);
  gpu.writeTexture(texture, &kAnswer);
  return throughShader(gpu, "var input: texture_2d<u32>", "textureLoad(input, vec2(0), 0).x",
                       Gpu::viewOf(texture), destroyer(texture));
}

Use attachment(const Gpu& gpu) {
  const Texture texture = gpu.createTexture({1, 1, 1});
  const TextureView view = Gpu::viewOf(texture);
  return {
      [=](WGPUCommandEncoder encoder, WGPUBuffer result) {
        wgpuRenderPassEncoderEnd(Gpu::beginRenderPass(encoder, {Gpu::cleared(view, {1, 0, 0, 1})}));
        copyTexel(encoder, texture, result);
      },
      destroyer(texture)};
}

// The query counts no samples, and so resolves to zero over the result's last two words.
Use querySet(const Gpu& gpu) {
  const WGPUQuerySetDescriptor desc{nullptr, view("victim"), WGPUQueryType_Occlusion, 1};
  const QuerySet set = wgpuDeviceCreateQuerySet(gpu.device, &desc);
  const Texture target = gpu.createTexture({1, 1, 1});
  const Buffer resolved = gpu.bufferWith({9, 9}, Gpu::kStorage | WGPUBufferUsage_QueryResolve);
  return {[=](WGPUCommandEncoder encoder, WGPUBuffer result) {
            const auto pass = Gpu::beginRenderPass(
                encoder, {Gpu::cleared(Gpu::viewOf(target), {1, 0, 0, 1})}, nullptr, set);
            wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
            wgpuRenderPassEncoderEndOcclusionQuery(pass);
            wgpuRenderPassEncoderEnd(pass);
            copyTexel(encoder, target, result);
            wgpuCommandEncoderResolveQuerySet(encoder, set, 0, 1, resolved, 0);
            wgpuCommandEncoderCopyBufferToBuffer(encoder, resolved, 0, result, 4, 8);
          },
          [=] { wgpuQuerySetDestroy(set); }};
}

struct Kind {
  const char* name;
  Use (*make)(const Gpu&);
};

void PrintTo(const Kind& kind, std::ostream* stream) { *stream << kind.name; }

class DestroyAt : public GpuTest, public testing::WithParamInterface<Kind> {
 protected:
  DestroyAt() {
    waitForQueue();
    EXPECT_TRUE(memoryReturns(device));
  }

  CommandEncoder encode() {
    CommandEncoder encoder = createEncoder();
    use.encode(encoder, result);
    return encoder;
  }

  // Destroys from another thread, which must not wait for anything.
  void destroy() {
    const uint64_t live = memoryOf(device).liveBytes;
    EXPECT_TRUE(Task(use.destroy).finishes());
    EXPECT_LT(memoryOf(device).liveBytes, live);
  }

  // If the memory were free, new resources would take it and overwrite it.
  void expectMemoryKept() {
    leaveTimeForMistakes();
    EXPECT_GT(memoryOf(device).awaitingGPUBytes, 0U);
    for (int i = 0; i < 4; ++i) {
      keptBuffers_.push_back(createBuffer(4));
      keptTextures_.push_back(createTexture({1, 1, 1}));
    }
  }

  void expectRejected(WGPUCommandBuffer commands) {
    EXPECT_TRUE(memoryReturns(device));
    EXPECT_INVALID("\"victim\" is destroyed", submit(commands));
    EXPECT_EQ(read(result), (Words{0, 0, 0}));
  }

  void expectDone() {
    EXPECT_TRUE(memoryReturns(device));
    EXPECT_EQ(read(result), (Words{kAnswer, 0, 0}));
  }

  const Use use = GetParam().make(*this);
  const Buffer result = createBuffer(12, kReadback);

 private:
  std::vector<Buffer> keptBuffers_;
  std::vector<Texture> keptTextures_;
};

TEST_P(DestroyAt, BeforeEncoding) {
  destroy();
  expectRejected(finish(encode()));
}

TEST_P(DestroyAt, WhileEncoding) {
  const CommandEncoder encoder = encode();
  destroy();
  EXPECT_TRUE(memoryReturns(device));
  use.encode(encoder, result);
  expectRejected(finish(encoder));
}

TEST_P(DestroyAt, DuringFinish) {
  const CommandEncoder encoder = encode();
  forceTranslationAtFinish(*this, encoder);
  CommandBuffer commands;
  Hold hold("vkEndCommandBuffer");
  const Task finisher([&] { commands = finish(encoder); });
  EXPECT_TRUE(hold.caught());
  destroy();
  expectMemoryKept();
  hold.release();
  ASSERT_TRUE(finisher.finishes());
  expectRejected(commands);
}

TEST_P(DestroyAt, BeforeSubmit) {
  const CommandBuffer commands = finish(encode());
  destroy();
  expectRejected(commands);
}

// The submit has made its checks but has not reached the driver. The guard keeps the memory until
// it returns, and from then on the serial does.
TEST_P(DestroyAt, DuringSubmit) {
  const CommandBuffer commands = finish(encode());
  GpuHold gpu(device);
  Hold hold("vkQueueSubmit2");
  const Task submitter([&] { submit(commands); });
  EXPECT_TRUE(hold.caught());
  destroy();
  expectMemoryKept();
  hold.release();
  EXPECT_TRUE(submitter.finishes());
  expectMemoryKept();
  gpu.release();
  expectDone();
}

TEST_P(DestroyAt, InFlightAndTwice) {
  const CommandBuffer unsubmitted = finish(encode());
  GpuHold gpu(device);
  submit(encode());
  destroy();
  use.destroy();
  expectMemoryKept();
  gpu.release();
  expectDone();
  use.destroy();
  EXPECT_INVALID("\"victim\" is destroyed", submit(unsubmitted));
}

TEST_P(DestroyAt, InFlightWithLaterWorkStillRunning) {
  GpuHold gpu(device);
  submit(encode());
  submit(encode());
  const uint64_t lastUse = gpu.submissions();
  const CommandEncoder unrelated = createEncoder();
  const Buffer other = createBuffer(4);
  wgpuCommandEncoderClearBuffer(unrelated, other, 0, 4);
  submit(unrelated);
  destroy();
  gpu.allow(lastUse - 1);
  expectMemoryKept();
  gpu.allow(lastUse);
  EXPECT_TRUE(memoryReturns(device));
  gpu.release();
  expectDone();
}

TEST_P(DestroyAt, AfterTheGpuHasFinished) {
  submit(encode());
  waitForQueue();
  destroy();
  expectDone();
}

TEST_P(DestroyAt, NeverBecauseEveryHandleIsReleasedInFlight) {
  const uint64_t live = memoryOf(device).liveBytes;
  GpuHold gpu(device);
  {
    const CommandEncoder encoder = createEncoder();
    GetParam().make(*this).encode(encoder, result);
    submit(encoder);
  }
  leaveTimeForMistakes();
  gpu.release();
  EXPECT_TRUE(eventually([&] { return memoryOf(device).liveBytes == live; }));
  expectDone();
}

INSTANTIATE_TEST_SUITE_P(Every, DestroyAt,
                         testing::Values(Kind{"CopiedBuffer", copiedBuffer},
                                         Kind{"BoundBuffer", boundBuffer},
                                         Kind{"VertexBufferInBundle", vertexBufferInBundle},
                                         Kind{"SampledTexture", sampledTexture},
                                         Kind{"Attachment", attachment},
                                         Kind{"QuerySet", querySet}),
                         testing::PrintToStringParamName());

using Destroy = GpuTest;

TEST_F(Destroy, GettersKeepWorking) {
  const Buffer buffer = createBuffer(24, kReadback);
  wgpuBufferDestroy(buffer);
  EXPECT_EQ(wgpuBufferGetSize(buffer), 24U);
  EXPECT_EQ(wgpuBufferGetUsage(buffer), kReadback);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);

  const Texture texture = createTexture({8, 4, 3}, WGPUTextureFormat_R8Uint, kTarget, 2);
  wgpuTextureDestroy(texture);
  EXPECT_EQ((Words{wgpuTextureGetWidth(texture), wgpuTextureGetHeight(texture),
                   wgpuTextureGetDepthOrArrayLayers(texture), wgpuTextureGetMipLevelCount(texture),
                   wgpuTextureGetSampleCount(texture)}),
            (Words{8, 4, 3, 2, 1}));
  EXPECT_EQ(wgpuTextureGetFormat(texture), WGPUTextureFormat_R8Uint);
  EXPECT_EQ(wgpuTextureGetUsage(texture), kTarget);
  EXPECT_TRUE(viewOf(texture));

  const WGPUQuerySetDescriptor desc{.type = WGPUQueryType_Occlusion, .count = 5};
  const QuerySet set = wgpuDeviceCreateQuerySet(device, &desc);
  wgpuQuerySetDestroy(set);
  EXPECT_EQ(wgpuQuerySetGetCount(set), 5U);
  EXPECT_EQ(wgpuQuerySetGetType(set), WGPUQueryType_Occlusion);
}

TEST_F(Destroy, ATexturesViewsGoWithIt) {
  waitForQueue();
  const int64_t images = liveVulkanObjects("Image");
  const int64_t views = liveVulkanObjects("ImageView");
  const Use use = sampledTexture(*this);
  EXPECT_GT(liveVulkanObjects("ImageView"), views);
  use.destroy();
  EXPECT_TRUE(eventually([&] {
    return liveVulkanObjects("Image") <= images && liveVulkanObjects("ImageView") <= views;
  }));
}

TEST_F(Destroy, DuringTheCreationOfABindGroup) {
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var input: texture_2d<f32>;
    @compute @workgroup_size(1) fn main() { _ = input; })");
  const Texture texture =
      createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_TextureBinding);
  BindGroup group;
  Hold hold("vkCreateImageView");
  const Task creator([&] { group = bindGroup(pipeline, {viewOf(texture)}); });
  EXPECT_TRUE(hold.caught());
  wgpuTextureDestroy(texture);
  leaveTimeForMistakes();
  EXPECT_GT(memoryOf(device).awaitingGPUBytes, 0U);
  hold.release();
  ASSERT_TRUE(creator.finishes());
  EXPECT_TRUE(memoryReturns(device));

  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, pipeline, group);
  const CommandBuffer commands = finish(encoder);
  EXPECT_INVALID("is destroyed", submit(commands));
}

TEST_F(Destroy, AYoungerGuardDoesNotKeepTheMemory) {
  GpuHold gpu(device);
  const Buffer buffer = createBuffer(4);
  const CommandEncoder used = createEncoder();
  wgpuCommandEncoderClearBuffer(used, buffer, 0, 4);
  submit(used);
  wgpuBufferDestroy(buffer);

  const CommandEncoder other = createEncoder();
  forceTranslationAtFinish(*this, other);
  Hold hold("vkEndCommandBuffer");
  const Task finisher([&] { finish(other); });
  EXPECT_TRUE(hold.caught());
  gpu.release();
  EXPECT_TRUE(memoryReturns(device));
  hold.release();
}

TEST_F(Destroy, APendingWriteIsFlushedSoThatTheMemoryReturns) {
  const Buffer buffer = createBuffer(4);
  const Buffer neighbour = createBuffer(4);
  const Texture texture = createTexture({1, 1, 1});
  GpuHold gpu(device);
  write(buffer, 0, {1});
  write(neighbour, 0, {2});
  writeTexture(texture, &kAnswer);
  wgpuBufferDestroy(buffer);
  wgpuTextureDestroy(texture);
  const Buffer successor = bufferWith({3});
  gpu.release();
  EXPECT_TRUE(memoryReturns(device));
  EXPECT_EQ(read(neighbour), Words{2});
  EXPECT_EQ(read(successor), Words{3});
  EXPECT_INVALID("is destroyed", write(buffer, 0, {1}));
  EXPECT_INVALID("is destroyed", writeTexture(texture, &kAnswer));
}

TEST_F(Destroy, APendingMapIsAbortedAtOnce) {
  GpuHold gpu(device);
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {1});
  Outcome outcome;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, outcome(kWaitAnyOnly));
  const Task waiter([&] { wait(future); });
  leaveTimeForMistakes();
  wgpuBufferDestroy(buffer);
  EXPECT_TRUE(waiter.finishes());
  EXPECT_EQ(outcome.status, WGPUMapAsyncStatus_Aborted);
  gpu.release();
  EXPECT_TRUE(memoryReturns(device));

  Outcome later;
  EXPECT_INVALID("is destroyed", mapWhole(buffer, WGPUMapMode_Read, later(kSpontaneous)));
  EXPECT_EQ(later.status, WGPUMapAsyncStatus_Error);
}

TEST_F(Destroy, AMappedBufferIsUnmapped) {
  for (const WGPUBufferUsage usage : {kStorage, kReadback}) {
    const WGPUBufferDescriptor desc{.usage = usage, .size = 16, .mappedAtCreation = true};
    const Buffer buffer = wgpuDeviceCreateBuffer(device, &desc);
    wgpuBufferDestroy(buffer);
    EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
    logOf([&] { EXPECT_FALSE(wgpuBufferGetConstMappedRange(buffer, 0, 16)); });
    wgpuBufferUnmap(buffer);
    EXPECT_TRUE(memoryReturns(device));
  }
}

// The completion thread is stopped just as it finds that the GPU has finished, or in the callback.
TEST_F(Destroy, RacingTheCompletionOfAMapGivesOneCallbackAndNoMapping) {
  for (const bool insideCallback : {false, true}) {
    GpuHold gpu(device);
    const Buffer buffer = createBuffer(4, kReadback);
    const auto destroyAndUnmap = [&] {
      wgpuBufferDestroy(buffer);
      wgpuBufferUnmap(buffer);
    };
    write(buffer, 0, {1});
    Outcome outcome([&] { EXPECT_TRUE(!insideCallback || Task(destroyAndUnmap).finishes()); });
    mapWhole(buffer, WGPUMapMode_Read, outcome(kSpontaneous));
    Hold hold("vkGetSemaphoreCounterValue");
    EXPECT_TRUE(hold.caught());
    gpu.release();
    if (!insideCallback) destroyAndUnmap();
    hold.release();
    ASSERT_TRUE(outcome.arrives());
    EXPECT_EQ(outcome.status,
              insideCallback ? WGPUMapAsyncStatus_Success : WGPUMapAsyncStatus_Aborted);
    EXPECT_TRUE(memoryReturns(device));
    EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
  }
}

TEST_F(Destroy, AResourceInABoundButUnusedGroupFailsTheSubmit) {
  const ComputePipeline pipeline = computePipeline(kIncrement);
  const Buffer buffer = createBuffer(4, kStorage, "unused");
  const CommandEncoder encoder = createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetBindGroup(pass, 2, bindGroup(pipeline, {buffer}), 0, nullptr);
  wgpuComputePassEncoderEnd(pass);
  const CommandBuffer commands = finish(encoder);
  wgpuBufferDestroy(buffer);
  EXPECT_INVALID("\"unused\" is destroyed", submit(commands));
}

TEST(DestroyedSubmit, IsOneErrorAndChangesNothing) {
  int errors = 0;
  const auto count = [](const WGPUDevice*, WGPUErrorType, WGPUStringView, void* errors, void*) {
    ++*static_cast<int*>(errors);
  };
  const Gpu gpu({.uncaptured = {nullptr, count, &errors}});
  const Buffer fresh = gpu.createBuffer(4);
  const Texture texture = gpu.createTexture({1, 1, 1});
  const CommandEncoder good = gpu.createEncoder();
  wgpuCommandEncoderCopyBufferToBuffer(good, gpu.bufferWith({5}), 0, fresh, 0, 4);
  wgpuRenderPassEncoderEnd(
      Gpu::beginRenderPass(good, {Gpu::cleared(Gpu::viewOf(texture), {1, 1, 1, 1})}));
  const CommandEncoder bad = gpu.createEncoder();
  for (const Use& use : {copiedBuffer(gpu), attachment(gpu)}) {
    use.encode(bad, fresh);
    use.destroy();
  }
  const CommandBuffer both[] = {Gpu::finish(good), Gpu::finish(bad)};
  const WGPUCommandBuffer raw[] = {both[0], both[1]};
  wgpuQueueSubmit(gpu.queue, 2, raw);
  EXPECT_EQ(gpu.read(fresh), Words{0});
  EXPECT_EQ(gpu.readTexture(texture), Bytes(4));
  EXPECT_EQ(errors, 1);
}

}  // namespace
}  // namespace skua::test
