#include "support/gpu.h"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <stdexcept>

#include "base/clock.h"
#include "base/format.h"
#include "support/driver.h"
#include "support/layer.h"
#include "support/odd_drivers.h"

namespace skua::test {
namespace {

// A test that takes longer has hung. The process then ends, just after the test's name.
constexpr unsigned kTestSeconds = 600;

std::recursive_mutex sharedMutex;
Instance sharedInstance;
std::optional<Gpu> sharedGpus[2];

Instance processInstance() {
  const std::lock_guard lock(sharedMutex);
  if (!sharedInstance) sharedInstance = createInstance();
  return sharedInstance;
}

class Environment final : public testing::Environment {
  void SetUp() override {
    setenv("SKUA_FILL_MEMORY", "1", 1);
    // Tests count and fail the driver's compiles, so none may run unasked.
    const char* given = getenv("SKUA_WORKAROUNDS");
    setenv("SKUA_WORKAROUNDS", format("-compile_kernels_early,{}", given ? given : "").c_str(), 1);
    setenv("VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC", "1", 1);
    setenv("VK_LAYER_DUPLICATE_MESSAGE_LIMIT", "0", 1);
    if (layerVersion() != 0 && layerVersion() < kCurrentLayerVersion) {
      const char* forced = getenv("SKUA_WORKAROUNDS");
      setenv("SKUA_WORKAROUNDS", format("order_unmoved_bindings,{}", forced ? forced : "").c_str(),
             1);
    }
    interceptDriver();
    const char* name = getenv("SKUA_TEST_DRIVER");
    const std::string_view driver = name ? name : "";
    if (driver == "bare") {
      bare_.emplace();
    } else if (driver == "discrete" || driver == "unified") {
      memory_.emplace(OddMemory::Options{.isUnified = driver == "unified"});
    } else {
      ASSERT_EQ(driver, "") << "SKUA_TEST_DRIVER must be discrete, unified or bare";
    }
  }

  void TearDown() override {
    for (std::optional<Gpu>& gpu : sharedGpus) gpu.reset();
    sharedInstance.reset();
    // A device that was released inside a callback finishes on its own thread.
    EXPECT_TRUE(eventually([] { return liveVulkanObjects() == 0; }))
        << liveVulkanObjects() << " Vulkan objects are left";
    bare_.reset();
    memory_.reset();
  }

  std::optional<BareDriver> bare_;
  std::optional<OddMemory> memory_;
};

class Watchdog final : public testing::EmptyTestEventListener {
  void OnTestStart(const testing::TestInfo&) override { setDeadline(kTestSeconds); }
};

[[maybe_unused]] const bool kRegistered = [] {
  testing::AddGlobalTestEnvironment(new Environment);
  testing::UnitTest::GetInstance()->listeners().Append(new Watchdog);
  return true;
}();

// Skua has these requests' results at once, and so a spontaneous callback runs inside the call.
template <typename Object>
struct Request {
  static void store(auto, auto object, WGPUStringView message, void* self, void*) {
    *static_cast<Request*>(self) = {object, std::string(text(message))};
  }

  Object take() {
    if (!object) throw std::runtime_error("the request failed: " + message);
    return std::move(object);
  }

  Object object;
  std::string message;
};

void failOnError(const WGPUDevice*, WGPUErrorType, WGPUStringView message, void*, void*) {
  ADD_FAILURE() << "unexpected device error: " << text(message);
}

void failOnLoss(const WGPUDevice*, WGPUDeviceLostReason reason, WGPUStringView message, void*,
                void*) {
  EXPECT_NE(reason, WGPUDeviceLostReason_Unknown) << "the device is lost: " << text(message);
}

// One mip level, counted in texel blocks.
struct Footprint {
  Footprint(WGPUTexture texture, const Level& level) : where{texture, level.mip, {}, level.aspect} {
    const auto atLevel = [&](uint32_t size) { return std::max(size >> level.mip, 1U); };
    const auto blocks = [&](uint32_t size) {
      return (atLevel(size) + level.blockSize - 1) / level.blockSize;
    };
    const uint32_t columns = blocks(wgpuTextureGetWidth(texture));
    const uint32_t depth = wgpuTextureGetDepthOrArrayLayers(texture);
    rows = blocks(wgpuTextureGetHeight(texture));
    rowBytes = columns * level.blockBytes;
    extent = {columns * level.blockSize, rows * level.blockSize,
              wgpuTextureGetDimension(texture) == WGPUTextureDimension_3D ? atLevel(depth) : depth};
  }

  size_t totalRows() const { return size_t{rows} * extent.depthOrArrayLayers; }

  WGPUTexelCopyTextureInfo where;
  WGPUExtent3D extent;
  uint32_t rows;
  uint32_t rowBytes;
};

}  // namespace

void sleepMilliseconds(uint64_t count) { sleepFor(count * kMillisecond); }

testing::AssertionResult hasError(const std::string& message, std::string_view part) {
  if (message.empty()) return testing::AssertionFailure() << "there was no error";
  if (message.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the error lacks \"" << part << "\": " << message;
}

Instance createInstance(const std::vector<WGPUInstanceFeatureName>& features,
                        size_t timedWaitAnyMaxCount, WGPUChainedStruct* chain) {
  const WGPUInstanceLimits limits{.timedWaitAnyMaxCount = timedWaitAnyMaxCount};
  const WGPUInstanceDescriptor desc{chain, features.size(), features.data(), &limits};
  return wgpuCreateInstance(&desc);
}

Adapter requestAdapter(WGPUInstance instance) {
  Request<Adapter> request;
  wgpuInstanceRequestAdapter(
      instance, nullptr,
      {nullptr, WGPUCallbackMode_AllowSpontaneous, Request<Adapter>::store, &request});
  static std::once_flag once;
  std::call_once(once, keepLibrariesLoaded);
  return request.take();
}

Device requestDevice(WGPUAdapter adapter, const WGPUDeviceDescriptor& desc) {
  Request<Device> request;
  wgpuAdapterRequestDevice(
      adapter, &desc,
      {nullptr, WGPUCallbackMode_AllowSpontaneous, Request<Device>::store, &request});
  return request.take();
}

Gpu::Gpu(const GpuOptions& options) {
  if (options.instance) wgpuInstanceAddRef(options.instance);
  instance = options.instance ? Instance(options.instance) : processInstance();
  adapter = requestAdapter(instance);

  WGPUDeviceDescriptor desc{
      .nextInChain = options.chain,
      .deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, failOnLoss},
      .uncapturedErrorCallbackInfo = {nullptr, failOnError}};
  if (options.lost.callback) desc.deviceLostCallbackInfo = options.lost;
  if (options.uncaptured.callback) desc.uncapturedErrorCallbackInfo = options.uncaptured;

  WGPUSupportedFeatures features = WGPU_SUPPORTED_FEATURES_INIT;
  WGPULimits limits = WGPU_LIMITS_INIT;
  wgpuAdapterGetFeatures(adapter, &features);
  wgpuAdapterGetLimits(adapter, &limits);
  if (options.allFeatures) {
    desc.requiredFeatureCount = features.featureCount;
    desc.requiredFeatures = features.features;
    desc.requiredLimits = &limits;
  }
  device = requestDevice(adapter, desc);
  queue = wgpuDeviceGetQueue(device);
  wgpuSupportedFeaturesFreeMembers(features);
}

const Gpu& Gpu::shared(bool allFeatures) {
  const std::lock_guard lock(sharedMutex);
  std::optional<Gpu>& gpu = sharedGpus[allFeatures];
  if (!gpu) gpu.emplace(GpuOptions{.allFeatures = allFeatures});
  return *gpu;
}

// ---- Waiting ----

bool Gpu::isNvidia() const {
  WGPUAdapterInfo info = WGPU_ADAPTER_INFO_INIT;
  wgpuAdapterGetInfo(adapter, &info);
  wgpuAdapterInfoFreeMembers(info);
  return info.vendorID == 0x10DE;
}

void Gpu::wait(WGPUFuture future) const {
  WGPUFutureWaitInfo info{future};
  EXPECT_EQ(wgpuInstanceWaitAny(instance, 1, &info, kPatienceNs), WGPUWaitStatus_Success);
}

void Gpu::waitForQueue() const {
  wait(wgpuQueueOnSubmittedWorkDone(queue, {nullptr, WGPUCallbackMode_WaitAnyOnly}));
}

std::string Gpu::popError() const {
  const auto store = [](WGPUPopErrorScopeStatus status, WGPUErrorType, WGPUStringView message,
                        void* result, void*) {
    EXPECT_EQ(status, WGPUPopErrorScopeStatus_Success) << text(message);
    *static_cast<std::string*>(result) = text(message);
  };
  std::string message;
  wgpuDevicePopErrorScope(device, {nullptr, WGPUCallbackMode_AllowSpontaneous, store, &message});
  return message;
}

// ---- Buffers and textures ----

Buffer Gpu::createBuffer(uint64_t size, WGPUBufferUsage usage, std::string_view label) const {
  const WGPUBufferDescriptor desc{.label = view(label), .usage = usage, .size = size};
  return wgpuDeviceCreateBuffer(device, &desc);
}

Buffer Gpu::bufferWithBytes(const void* data, size_t size, WGPUBufferUsage usage) const {
  const WGPUBufferDescriptor desc{
      .usage = usage, .size = (size + 3) / 4 * 4, .mappedAtCreation = true};
  Buffer buffer = wgpuDeviceCreateBuffer(device, &desc);
  void* range = buffer ? wgpuBufferGetMappedRange(buffer, 0, desc.size) : nullptr;
  if (!range) throw std::runtime_error("a buffer that is mapped at creation has no range");
  if (size > 0) std::memcpy(range, data, size);
  wgpuBufferUnmap(buffer);
  return buffer;
}

void Gpu::map(WGPUBuffer buffer, WGPUMapMode mode) const {
  const auto check = [](WGPUMapAsyncStatus status, WGPUStringView message, void*, void*) {
    EXPECT_EQ(status, WGPUMapAsyncStatus_Success) << text(message);
  };
  wait(wgpuBufferMapAsync(buffer, mode, 0, WGPU_WHOLE_MAP_SIZE,
                          {nullptr, WGPUCallbackMode_WaitAnyOnly, check}));
}

Bytes Gpu::readBytes(WGPUBuffer buffer) const {
  Bytes bytes(wgpuBufferGetSize(buffer));
  if (!(wgpuBufferGetUsage(buffer) & WGPUBufferUsage_MapRead)) {
    const Buffer readback = createBuffer(bytes.size(), kReadback);
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, buffer, 0, readback, 0, bytes.size());
    submit(encoder);
    return readBytes(readback);
  }
  map(buffer, WGPUMapMode_Read);
  if (!bytes.empty()) {
    EXPECT_EQ(wgpuBufferReadMappedRange(buffer, 0, bytes.data(), bytes.size()), WGPUStatus_Success);
  }
  wgpuBufferUnmap(buffer);
  return bytes;
}

Texture Gpu::createTexture(WGPUExtent3D size, WGPUTextureFormat format, WGPUTextureUsage usage,
                           uint32_t mipLevelCount, uint32_t sampleCount) const {
  const WGPUTextureDescriptor desc{.usage = usage,
                                   .size = size,
                                   .format = format,
                                   .mipLevelCount = mipLevelCount,
                                   .sampleCount = sampleCount};
  return wgpuDeviceCreateTexture(device, &desc);
}

void Gpu::writeTexture(WGPUTexture texture, const void* data, const Level& level) const {
  const Footprint area(texture, level);
  const WGPUTexelCopyBufferLayout layout{0, area.rowBytes, area.rows};
  wgpuQueueWriteTexture(queue, &area.where, data, area.totalRows() * area.rowBytes, &layout,
                        &area.extent);
}

Bytes Gpu::readTexture(WGPUTexture texture, const Level& level) const {
  const Footprint area(texture, level);
  const uint32_t stride = (area.rowBytes + 255) / 256 * 256;
  const Buffer readback = createBuffer(area.totalRows() * stride, kReadback);
  const WGPUTexelCopyBufferInfo destination{{0, stride, area.rows}, readback};
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderCopyTextureToBuffer(encoder, &area.where, &destination, &area.extent);
  submit(encoder);

  Bytes bytes = readBytes(readback);
  for (size_t row = 0; row < area.totalRows(); ++row) {
    std::memmove(&bytes[row * area.rowBytes], &bytes[row * stride], area.rowBytes);
  }
  bytes.resize(area.totalRows() * area.rowBytes);
  return bytes;
}

// ---- Pipelines and passes ----

ShaderModule Gpu::createShader(std::string_view wgsl) const {
  WGPUShaderSourceWGSL source{{nullptr, WGPUSType_ShaderSourceWGSL}, view(wgsl)};
  const WGPUShaderModuleDescriptor desc{&source.chain};
  return wgpuDeviceCreateShaderModule(device, &desc);
}

ComputePipeline Gpu::computePipeline(std::string_view wgsl, WGPUPipelineLayout layout,
                                     const std::vector<WGPUConstantEntry>& constants) const {
  const ShaderModule module = createShader(wgsl);
  WGPUComputePipelineDescriptor desc = WGPU_COMPUTE_PIPELINE_DESCRIPTOR_INIT;
  desc.layout = layout;
  desc.compute.module = module;
  desc.compute.constantCount = constants.size();
  desc.compute.constants = constants.data();
  return wgpuDeviceCreateComputePipeline(device, &desc);
}

RenderPipeline Gpu::renderPipeline(std::string_view wgsl, const RenderState& state) const {
  const ShaderModule module = createShader(wgsl);
  WGPUFragmentState fragment = WGPU_FRAGMENT_STATE_INIT;
  fragment.module = module;
  fragment.targetCount = state.targets.size();
  fragment.targets = state.targets.data();

  WGPURenderPipelineDescriptor desc = WGPU_RENDER_PIPELINE_DESCRIPTOR_INIT;
  desc.layout = state.layout;
  desc.vertex.module = module;
  desc.vertex.bufferCount = state.buffers.size();
  desc.vertex.buffers = state.buffers.data();
  desc.primitive = state.primitive;
  desc.depthStencil = state.depthStencil;
  desc.multisample = state.multisample;
  desc.fragment = wgsl.find("@fragment") != std::string_view::npos ? &fragment : nullptr;
  return wgpuDeviceCreateRenderPipeline(device, &desc);
}

BindGroup Gpu::bindGroup(const BindGroupLayout& layout,
                         const std::vector<Binding>& bindings) const {
  std::vector<WGPUBindGroupEntry> entries;
  for (const Binding& binding : bindings) {
    entries.push_back(binding.entry);
    entries.back().binding = static_cast<uint32_t>(entries.size() - 1);
  }
  const WGPUBindGroupDescriptor desc{
      .layout = layout, .entryCount = entries.size(), .entries = entries.data()};
  return wgpuDeviceCreateBindGroup(device, &desc);
}

BindGroup Gpu::bindGroup(const ComputePipeline& pipeline,
                         const std::vector<Binding>& bindings) const {
  return bindGroup(wgpuComputePipelineGetBindGroupLayout(pipeline, 0), bindings);
}

BindGroup Gpu::bindGroup(const RenderPipeline& pipeline,
                         const std::vector<Binding>& bindings) const {
  return bindGroup(wgpuRenderPipelineGetBindGroupLayout(pipeline, 0), bindings);
}

void Gpu::dispatch(WGPUCommandEncoder encoder, WGPUComputePipeline pipeline, WGPUBindGroup group,
                   WGPUExtent3D workgroups) {
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, pipeline);
  wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  wgpuComputePassEncoderDispatchWorkgroups(pass, workgroups.width, workgroups.height,
                                           workgroups.depthOrArrayLayers);
  wgpuComputePassEncoderEnd(pass);
}

void Gpu::runCompute(std::string_view wgsl, const std::vector<Binding>& bindings,
                     WGPUExtent3D workgroups) const {
  const ComputePipeline pipeline = computePipeline(wgsl);
  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, pipeline, bindGroup(pipeline, bindings), workgroups);
  submit(encoder);
}

WGPURenderPassColorAttachment Gpu::cleared(WGPUTextureView view, WGPUColor color) {
  return {.view = view,
          .depthSlice = WGPU_DEPTH_SLICE_UNDEFINED,
          .loadOp = WGPULoadOp_Clear,
          .storeOp = WGPUStoreOp_Store,
          .clearValue = color};
}

RenderPassEncoder Gpu::beginRenderPass(WGPUCommandEncoder encoder,
                                       const std::vector<WGPURenderPassColorAttachment>& colors,
                                       const WGPURenderPassDepthStencilAttachment* depthStencil,
                                       WGPUQuerySet occlusionQueries) {
  const WGPURenderPassDescriptor desc{.colorAttachmentCount = colors.size(),
                                      .colorAttachments = colors.data(),
                                      .depthStencilAttachment = depthStencil,
                                      .occlusionQuerySet = occlusionQueries};
  return wgpuCommandEncoderBeginRenderPass(encoder, &desc);
}

}  // namespace skua::test
