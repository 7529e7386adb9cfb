// A device for tests, and short ways to do what nearly every test does with one.
//
// Linking this puts the process under the validation layer (layer.h) and the driver's stand-ins
// (driver.h), and fills new GPU memory with non-zero bytes. An uncaptured error or an unexpected
// loss fails the running test, and a Vulkan object that outlives the tests fails the run.

#pragma once

#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "support/handles.h"
#include "support/system.h"
#include "support/waiting.h"

// Runs the statement, inside a member of Gpu, and expects an error whose message contains `part`.
#define EXPECT_ERROR(filter, part, ...)                                    \
  do {                                                                     \
    wgpuDevicePushErrorScope(device, filter);                              \
    __VA_ARGS__;                                                           \
    EXPECT_TRUE(::skua::test::hasError(popError(), part)) << #__VA_ARGS__; \
  } while (false)

#define EXPECT_INVALID(part, ...) EXPECT_ERROR(WGPUErrorFilter_Validation, part, __VA_ARGS__)

namespace skua::test {

using Bytes = std::vector<uint8_t>;
using Words = std::vector<uint32_t>;

testing::AssertionResult hasError(const std::string& message, std::string_view part);

template <typename T>
std::vector<T> as(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
  return values;
}

Instance createInstance(
    const std::vector<WGPUInstanceFeatureName>& features = {WGPUInstanceFeatureName_TimedWaitAny},
    size_t timedWaitAnyMaxCount = 0, WGPUChainedStruct* chain = nullptr);
// These two throw, which fails the test, when the request does.
Adapter requestAdapter(WGPUInstance instance);
Device requestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor& desc);

// An entry of a bind group. Its number is its place in the list.
struct Binding {
  // NOLINTBEGIN(google-explicit-constructor)
  Binding(const Buffer& buffer, uint64_t offset = 0, uint64_t size = WGPU_WHOLE_SIZE)
      : entry{.buffer = buffer, .offset = offset, .size = size} {}
  Binding(const TextureView& view) : entry{.textureView = view} {}
  Binding(const Sampler& sampler) : entry{.sampler = sampler} {}
  // NOLINTEND(google-explicit-constructor)

  WGPUBindGroupEntry entry;
};

// Which part of a texture to read or write: all of one mip level, in rows of texel blocks.
struct Level {
  uint32_t mip = 0;
  uint32_t blockBytes = 4;
  uint32_t blockSize = 1;  // Texels along each side.
  WGPUTextureAspect aspect = WGPUTextureAspect_All;
};

// What a test may vary in a render pipeline. Its module has one vertex and one fragment shader.
struct RenderState {
  std::vector<WGPUColorTargetState> targets = {
      {.format = WGPUTextureFormat_RGBA8Unorm, .writeMask = WGPUColorWriteMask_All}};
  std::vector<WGPUVertexBufferLayout> buffers;
  WGPUPrimitiveState primitive = WGPU_PRIMITIVE_STATE_INIT;
  const WGPUDepthStencilState* depthStencil = nullptr;
  WGPUMultisampleState multisample = WGPU_MULTISAMPLE_STATE_INIT;
  WGPUPipelineLayout layout = nullptr;
};

struct GpuOptions {
  bool allFeatures = false;            // Every feature and the best limits of the adapter.
  WGPUInstance instance = nullptr;     // By default the process's, which has TimedWaitAny.
  WGPUChainedStruct* chain = nullptr;  // Of the device's descriptor.
  // In place of the callbacks that fail the test.
  WGPUDeviceLostCallbackInfo lost = {};
  WGPUUncapturedErrorCallbackInfo uncaptured = {};
};

class Gpu {
 public:
  static constexpr WGPUBufferUsage kStorage =
      WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst;
  static constexpr WGPUBufferUsage kReadback = WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst;
  static constexpr WGPUTextureUsage kCopyable = WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst;
  static constexpr WGPUTextureUsage kTarget = kCopyable | WGPUTextureUsage_RenderAttachment;

  // A new device, and the two that the tests of a process share because making one is slow.
  explicit Gpu(const GpuOptions& options = {});
  static const Gpu& shared(bool allFeatures = false);

  // For the few tests that can fault that GPU (docs/workarounds.md, "Faults with no workaround").
  bool isNvidia() const;

  // Waits for one future and fails the test if it does not complete.
  void wait(WGPUFuture future) const;
  void waitForQueue() const;
  // Pops an error scope, and returns the message of its error or nothing.
  std::string popError() const;

  Buffer createBuffer(uint64_t size, WGPUBufferUsage usage = kStorage,
                      std::string_view label = {}) const;
  Buffer bufferWithBytes(const void* data, size_t size, WGPUBufferUsage usage = kStorage) const;
  template <typename T = uint32_t>
  Buffer bufferWith(const std::vector<T>& values, WGPUBufferUsage usage = kStorage) const {
    return bufferWithBytes(values.data(), values.size() * sizeof(T), usage);
  }

  template <typename T = uint32_t>
  void write(WGPUBuffer buffer, uint64_t offset, const std::vector<T>& values) const {
    wgpuQueueWriteBuffer(queue, buffer, offset, values.data(), values.size() * sizeof(T));
  }

  // Maps the whole buffer and waits.
  void map(WGPUBuffer buffer, WGPUMapMode mode) const;
  // The buffer needs MapRead or CopySrc.
  Bytes readBytes(WGPUBuffer buffer) const;
  template <typename T = uint32_t>
  std::vector<T> read(WGPUBuffer buffer) const {
    return as<T>(readBytes(buffer));
  }

  Texture createTexture(WGPUExtent3D size, WGPUTextureFormat format = WGPUTextureFormat_RGBA8Unorm,
                        WGPUTextureUsage usage = kTarget, uint32_t mipLevelCount = 1,
                        uint32_t sampleCount = 1) const;
  static TextureView viewOf(WGPUTexture texture) { return wgpuTextureCreateView(texture, nullptr); }
  // Rows have no padding. For RGBA8, as<uint32_t>() gives pixels as 0xAABBGGRR.
  void writeTexture(WGPUTexture texture, const void* data, const Level& level = {}) const;
  Bytes readTexture(WGPUTexture texture, const Level& level = {}) const;

  ShaderModule createShader(std::string_view wgsl) const;
  ComputePipeline computePipeline(std::string_view wgsl, WGPUPipelineLayout layout = nullptr,
                                  const std::vector<WGPUConstantEntry>& constants = {}) const;
  RenderPipeline renderPipeline(std::string_view wgsl, const RenderState& state = {}) const;
  BindGroup bindGroup(const BindGroupLayout& layout, const std::vector<Binding>& bindings) const;
  // For group 0 of the pipeline.
  BindGroup bindGroup(const ComputePipeline& pipeline, const std::vector<Binding>& bindings) const;
  BindGroup bindGroup(const RenderPipeline& pipeline, const std::vector<Binding>& bindings) const;

  CommandEncoder createEncoder() const { return wgpuDeviceCreateCommandEncoder(device, nullptr); }
  static CommandBuffer finish(WGPUCommandEncoder encoder) {
    return wgpuCommandEncoderFinish(encoder, nullptr);
  }
  static CommandBuffer finishReusable(WGPUCommandEncoder encoder) {
    WGPUSkuaCommandBufferReuse reuse{{nullptr, WGPUSType_SkuaCommandBufferReuse}, true};
    const WGPUCommandBufferDescriptor desc{&reuse.chain};
    return wgpuCommandEncoderFinish(encoder, &desc);
  }
  void submit(WGPUCommandBuffer commands) const { wgpuQueueSubmit(queue, 1, &commands); }
  void submit(WGPUCommandEncoder encoder) const { submit(finish(encoder)); }

  // Encodes a compute pass with one dispatch.
  static void dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline,
                       WGPUBindGroup group, WGPUExtent3D workgroups = {1, 1, 1});
  // Compiles a shader with one entry point, binds group 0, dispatches and submits.
  void runCompute(std::string_view wgsl, const std::vector<Binding>& bindings,
                  WGPUExtent3D workgroups = {1, 1, 1}) const;

  // An attachment that is cleared and stored, and a pass over such attachments.
  static WGPURenderPassColorAttachment cleared(WGPUTextureView view, WGPUColor color = {});
  static RenderPassEncoder beginRenderPass(
      WGPUCommandEncoder encoder, const std::vector<WGPURenderPassColorAttachment>& colors,
      const WGPURenderPassDepthStencilAttachment* depthStencil = nullptr,
      WGPUQuerySet occlusionQueries = nullptr);

  Instance instance;
  Adapter adapter;
  Device device;
  Queue queue;
};

// Fixtures: on the shared device with default features and limits, on the shared one with all that
// the adapter has, and on a device of the test's own.
class GpuTest : public testing::Test, public Gpu {
 protected:
  GpuTest() : Gpu(shared()) {}
  explicit GpuTest(const Gpu& gpu) : Gpu(gpu) {}
};

class AllFeaturesTest : public GpuTest {
 protected:
  AllFeaturesTest() : GpuTest(shared(true)) {}
};

class OwnDeviceTest : public GpuTest {
 protected:
  explicit OwnDeviceTest(const GpuOptions& options = {}) : GpuTest(Gpu(options)) {}
};

}  // namespace skua::test
