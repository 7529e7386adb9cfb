#include "gpu.h"

#include <array>
#include <cstring>
#include <map>

namespace bench {
namespace {

std::string toString(WGPUStringView text) {
  if (!text.data) return {};
  return text.length == WGPU_STRLEN ? text.data : std::string(text.data, text.length);
}

// The peers' own features, which no other implementation offers.
const auto kDawnSynchronization = static_cast<WGPUFeatureName>(0x50004);
const auto kDawnMatrices = static_cast<WGPUFeatureName>(0x50034);
const auto kWgpuPushConstants = static_cast<WGPUFeatureName>(0x30001);
const auto kWgpuEncoderTimestamps = static_cast<WGPUFeatureName>(0x30024);

std::vector<WGPUFeatureName> featuresFor(Needs needs) {
  if (needs == Needs::Threads) return {kDawnSynchronization};
  if (needs == Needs::Timestamps) return {WGPUFeatureName_TimestampQuery, kWgpuEncoderTimestamps};
  if (needs == Needs::Immediates) return {kWgpuPushConstants};
  if (needs == Needs::Halves) return {WGPUFeatureName_ShaderF16};
#ifndef BENCH_WGPU_NATIVE
  if (needs == Needs::Arrays) return {WGPUFeatureName_SkuaBindingArrays};
  if (needs == Needs::Matrices) {
    return {WGPUFeatureName_ShaderF16, WGPUFeatureName_Subgroups,
            WGPUFeatureName_SkuaSubgroupMatrix, kDawnMatrices};
  }
#endif
  return {};
}

// The toggles without which Dawn has no timestamps on a command encoder, no f16 on NVIDIA, and no
// subgroup matrices.
std::vector<const char*> dawnTogglesFor(Needs needs) {
  if (needs == Needs::Timestamps) return {"allow_unsafe_apis"};
  if (needs == Needs::Halves) return {"vulkan_enable_f16_on_nvidia"};
  if (needs == Needs::Matrices) {
    return {"allow_unsafe_apis", "vulkan_enable_f16_on_nvidia", "use_vulkan_memory_model"};
  }
  return {};
}

// Dawn's WGPUDawnTogglesDescriptor.
struct DawnToggles {
  WGPUChainedStruct chain{nullptr, static_cast<WGPUSType>(0x5000A)};
  size_t enabledCount = 0;
  const char* const* enabled = nullptr;
  size_t disabledCount = 0;
  const char* const* disabled = nullptr;
};

#ifdef BENCH_WGPU_NATIVE

WGPUInstance createInstance() {
  const WGPUInstanceExtras extras{
      .chain = {.sType = static_cast<WGPUSType>(WGPUSType_InstanceExtras)},
      .backends = WGPUInstanceBackend_Vulkan};
  const WGPUInstanceDescriptor descriptor{.nextInChain = &extras.chain};
  return wgpuCreateInstance(&descriptor);
}

#else

WGPUInstance createInstance() {
  const WGPUInstanceFeatureName feature = WGPUInstanceFeatureName_TimedWaitAny;
  const WGPUInstanceDescriptor descriptor{.requiredFeatureCount = 1, .requiredFeatures = &feature};
  return wgpuCreateInstance(&descriptor);
}

#endif

}  // namespace

const Gpu& Gpu::open(Needs needs) {
  static std::map<Needs, const Gpu*> opened;
  const Gpu*& gpu = opened[needs];
  if (gpu) gpu->flush();
  return *(gpu = gpu ? gpu : new Gpu(needs));
}

Gpu::Gpu(Needs needs) {
  loadApi(options().library);
  instance_ = createInstance();
  check(instance_, "no instance");
  requestAdapter(nullptr);
  // Some toggles change what an adapter offers. Its devices inherit them all.
  if (const std::vector<const char*> names = dawnTogglesFor(needs); isDawn() && !names.empty()) {
    DawnToggles toggles{.enabledCount = names.size(), .enabled = names.data()};
    requestAdapter(&toggles.chain);
  }
  requestDevice(needs);
  queue_ = wgpuDeviceGetQueue(device_);
}

bool Gpu::isDawn() const { return offers(kDawnSynchronization); }

void Gpu::requestAdapter(WGPUChainedStruct* chain) {
  const WGPURequestAdapterOptions wanted{.nextInChain = chain,
                                         .powerPreference = WGPUPowerPreference_HighPerformance,
                                         .backendType = WGPUBackendType_Vulkan};
  const auto callback = [](WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView message,
                           void* self, void* done) {
    static_cast<Gpu*>(self)->adapter_ = adapter;
    if (!adapter) static_cast<Gpu*>(self)->noteError(message);
    *static_cast<std::atomic<bool>*>(done) = true;
  };
  std::atomic<bool> done = false;
  wait(wgpuInstanceRequestAdapter(instance_, &wanted,
                                  {nullptr, WGPUCallbackMode_WaitAnyOnly, callback, this, &done}),
       done);
  checkErrors();

  WGPUAdapterInfo info{};
  wgpuAdapterGetInfo(adapter_, &info);
  isSoftware_ = info.adapterType == WGPUAdapterType_CPU;
  reportAdapter(toString(info.device));
  wgpuAdapterInfoFreeMembers(info);
}

void Gpu::requestDevice(Needs needs) {
  std::vector<WGPUFeatureName> features = featuresFor(needs);
  std::erase_if(features, [&](WGPUFeatureName feature) { return !offers(feature); });
  const bool needsLimits =
      needs == Needs::AdapterLimits || needs == Needs::Immediates || needs == Needs::Matrices;
  WGPULimits limits{};
#ifdef BENCH_WGPU_NATIVE
  WGPUNativeLimits nativeLimits{.chain = {.sType = static_cast<WGPUSType>(WGPUSType_NativeLimits)}};
  if (needs == Needs::Immediates) limits.nextInChain = &nativeLimits.chain;
#endif
  if (needsLimits) wgpuAdapterGetLimits(adapter_, &limits);
  const auto onError = [](const WGPUDevice*, WGPUErrorType, WGPUStringView message, void* self,
                          void*) { static_cast<Gpu*>(self)->noteError(message); };
  const auto onLost = [](const WGPUDevice*, WGPUDeviceLostReason reason, WGPUStringView message,
                         void* self, void*) {
    if (reason == WGPUDeviceLostReason_Unknown) static_cast<Gpu*>(self)->noteError(message);
  };
  const WGPUDeviceDescriptor descriptor{
      .requiredFeatureCount = features.size(),
      .requiredFeatures = features.data(),
      .requiredLimits = needsLimits ? &limits : nullptr,
      .deviceLostCallbackInfo = {nullptr, WGPUCallbackMode_AllowSpontaneous, onLost, this},
      .uncapturedErrorCallbackInfo = {nullptr, onError, this}};
  const auto callback = [](WGPURequestDeviceStatus, WGPUDevice device, WGPUStringView message,
                           void* self, void* done) {
    static_cast<Gpu*>(self)->device_ = device;
    if (!device) static_cast<Gpu*>(self)->noteError(message);
    *static_cast<std::atomic<bool>*>(done) = true;
  };
  std::atomic<bool> done = false;
  wait(wgpuAdapterRequestDevice(adapter_, &descriptor,
                                {nullptr, WGPUCallbackMode_WaitAnyOnly, callback, this, &done}),
       done);
  checkErrors();
}

#ifdef BENCH_WGPU_NATIVE

std::vector<matmul::Hardware> Gpu::matrixHardware() const { return {}; }

#else

std::vector<matmul::Hardware> Gpu::matrixHardware() const {
  const bool isSkua = offers(WGPUFeatureName_SkuaSubgroupMatrix);
  if (!isSkua && !offers(kDawnMatrices)) return {};
  // The list of Dawn's npm package differs from Skua's only in two more words after each entry.
  WGPUSkuaSubgroupMatrixConfigs list = WGPU_SKUA_SUBGROUP_MATRIX_CONFIGS_INIT;
  if (!isSkua) list.chain.sType = static_cast<WGPUSType>(0x5003B);
  const size_t stride =
      sizeof(WGPUSkuaSubgroupMatrixConfig) + (isDawnAddon() ? 2 * sizeof(uint32_t) : 0);
  WGPUAdapterInfo info{.nextInChain = &list.chain};
  check(wgpuAdapterGetInfo(adapter_, &info) == WGPUStatus_Success, "the adapter lists no shapes");
  WGPULimits limits{};
  wgpuAdapterGetLimits(adapter_, &limits);

  std::vector<matmul::Hardware> found;
  for (size_t i = 0; i < list.configCount; ++i) {
    WGPUSkuaSubgroupMatrixConfig config;
    std::memcpy(&config, reinterpret_cast<const char*>(list.configs) + i * stride, sizeof config);
    check(config.componentType >= WGPUSkuaSubgroupMatrixComponentType_F32 &&
              config.componentType <= WGPUSkuaSubgroupMatrixComponentType_I8,
          "the list of shapes has an unknown layout");
    if (config.componentType == WGPUSkuaSubgroupMatrixComponentType_F16 &&
        config.resultComponentType == WGPUSkuaSubgroupMatrixComponentType_F32) {
      found.push_back(
          {{config.sizeM, config.sizeN, config.sizeK},
           info.subgroupMinSize,
           info.subgroupMaxSize,
           std::min(limits.maxComputeWorkgroupSizeX, limits.maxComputeInvocationsPerWorkgroup),
           limits.maxComputeWorkgroupStorageSize});
    }
  }
  wgpuAdapterInfoFreeMembers(info);
  return found;
}

#endif

Buffer Gpu::buffer(uint64_t size, WGPUBufferUsage usage) const {
  const WGPUBufferDescriptor descriptor{.usage = usage, .size = size};
  return wgpuDeviceCreateBuffer(device_, &descriptor);
}

Buffer Gpu::storage(uint64_t size) const {
  return buffer(size, WGPUBufferUsage_Storage | WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst);
}

Buffer Gpu::mappedAtCreation(uint64_t size, WGPUBufferUsage usage) const {
  const WGPUBufferDescriptor descriptor{
      .usage = WGPUBufferUsage_CopySrc | usage, .size = size, .mappedAtCreation = true};
  return wgpuDeviceCreateBuffer(device_, &descriptor);
}

Texture Gpu::texture(WGPUExtent3D size, WGPUTextureFormat format, WGPUTextureUsage usage,
                     uint32_t mipLevels, uint32_t samples) const {
  const WGPUTextureDescriptor descriptor{.usage = usage,
                                         .dimension = WGPUTextureDimension_2D,
                                         .size = size,
                                         .format = format,
                                         .mipLevelCount = mipLevels,
                                         .sampleCount = samples};
  return wgpuDeviceCreateTexture(device_, &descriptor);
}

ShaderModule Gpu::shader(std::string_view wgsl) const {
  WGPUShaderSourceWGSL source{.chain = {.sType = WGPUSType_ShaderSourceWGSL},
                              .code = {wgsl.data(), wgsl.size()}};
  const WGPUShaderModuleDescriptor descriptor{.nextInChain = &source.chain};
  return wgpuDeviceCreateShaderModule(device_, &descriptor);
}

ComputePipeline Gpu::computePipeline(std::string_view wgsl, WGPUPipelineLayout layout) const {
  const ShaderModule module = shader(wgsl);
  const WGPUComputePipelineDescriptor descriptor{
      .layout = layout, .compute = {.module = module, .entryPoint = {"main", WGPU_STRLEN}}};
  ComputePipeline pipeline = wgpuDeviceCreateComputePipeline(device_, &descriptor);
  checkErrors();
  return pipeline;
}

BindGroupLayout Gpu::bindGroupLayout(
    std::initializer_list<WGPUBindGroupLayoutEntry> entries) const {
  const WGPUBindGroupLayoutDescriptor descriptor{.entryCount = entries.size(),
                                                 .entries = entries.begin()};
  return wgpuDeviceCreateBindGroupLayout(device_, &descriptor);
}

PipelineLayout Gpu::pipelineLayout(WGPUBindGroupLayout group, WGPUShaderStage immediates) const {
  WGPUPipelineLayoutDescriptor descriptor{.bindGroupLayoutCount = group ? 1u : 0u,
                                          .bindGroupLayouts = &group};
#ifdef BENCH_WGPU_NATIVE
  const WGPUPushConstantRange range{immediates, 0, sizeof(uint32_t)};
  const WGPUPipelineLayoutExtras extras{
      {.sType = static_cast<WGPUSType>(WGPUSType_PipelineLayoutExtras)}, 1, &range};
  if (immediates) descriptor.nextInChain = &extras.chain;
#else
  if (immediates) descriptor.immediateSize = sizeof(uint32_t);
#endif
  return wgpuDeviceCreatePipelineLayout(device_, &descriptor);
}

BindGroup Gpu::bindGroup(WGPUBindGroupLayout layout,
                         std::initializer_list<WGPUBuffer> buffers) const {
  std::array<WGPUBindGroupEntry, 8> entries;
  uint32_t count = 0;
  for (WGPUBuffer buffer : buffers) {
    entries.at(count) = {.binding = count, .buffer = buffer, .size = WGPU_WHOLE_SIZE};
    ++count;
  }
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout, .entryCount = count, .entries = entries.data()};
  return wgpuDeviceCreateBindGroup(device_, &descriptor);
}

BindGroup Gpu::bindGroupOf(WGPUBindGroupLayout layout,
                           std::initializer_list<WGPUBindGroupEntry> entries) const {
  const WGPUBindGroupDescriptor descriptor{
      .layout = layout, .entryCount = entries.size(), .entries = entries.begin()};
  return wgpuDeviceCreateBindGroup(device_, &descriptor);
}

void Gpu::submit(std::span<const CommandBuffer> commands) const {
  const std::vector<WGPUCommandBuffer> handles(commands.begin(), commands.end());
  wgpuQueueSubmit(queue_, handles.size(), handles.data());
}

void Gpu::onWorkDone(WorkDone& work, WGPUCallbackMode mode) const {
  const auto callback = [](WGPUQueueWorkDoneStatus status,
#ifndef BENCH_WGPU_NATIVE
                           WGPUStringView,
#endif
                           void* userdata, void*) {
    auto& finished = *static_cast<WorkDone*>(userdata);
    finished.succeeded = status == WGPUQueueWorkDoneStatus_Success;
    finished.done.store(true, std::memory_order_release);
  };
  work.done.store(false, std::memory_order_relaxed);
  work.future = wgpuQueueOnSubmittedWorkDone(queue_, {nullptr, mode, callback, &work});
}

void Gpu::wait(const WorkDone& work) const {
  wait(work.future, work.done);
  if (!work.succeeded) noteError({"waiting for the queue failed", WGPU_STRLEN});
}

void Gpu::waitIdle() const {
  WorkDone work;
  onWorkDone(work);
  wait(work);
}

void Gpu::flush() const {
  wgpuQueueSubmit(queue_, 0, nullptr);
  waitIdle();
}

#ifdef BENCH_WGPU_NATIVE

// Its wgpuInstanceWaitAny aborts. Adapter and device requests end inside the call.
void Gpu::wait(WGPUFuture, const std::atomic<bool>& done) const {
  while (!done) wgpuDevicePoll(device_, true, nullptr);
}

void Gpu::processEvents() const { wgpuDevicePoll(device_, false, nullptr); }

#else

void Gpu::wait(WGPUFuture future, const std::atomic<bool>& done) const {
  WGPUFutureWaitInfo info{.future = future};
  while (!done) {
    check(wgpuInstanceWaitAny(instance_, 1, &info, UINT64_MAX) != WGPUWaitStatus_Error,
          "wgpuInstanceWaitAny failed");
  }
}

void Gpu::processEvents() const { wgpuInstanceProcessEvents(instance_); }

#endif

void Gpu::map(WGPUBuffer buffer, WGPUMapMode mode, size_t size) const {
  const auto callback = [](WGPUMapAsyncStatus status, WGPUStringView message, void* self,
                           void* done) {
    if (status != WGPUMapAsyncStatus_Success) static_cast<Gpu*>(self)->noteError(message);
    *static_cast<std::atomic<bool>*>(done) = true;
  };
  std::atomic<bool> done = false;
  const WGPUBufferMapCallbackInfo info{nullptr, WGPUCallbackMode_WaitAnyOnly, callback,
                                       const_cast<Gpu*>(this), &done};
  wait(wgpuBufferMapAsync(buffer, mode, 0, size, info), done);
  checkErrors();
}

void Gpu::readMapped(WGPUBuffer buffer, std::span<uint32_t> words) const {
  map(buffer, WGPUMapMode_Read, words.size_bytes());
  const void* mapped = wgpuBufferGetConstMappedRange(buffer, 0, words.size_bytes());
  check(mapped, "a mapped buffer has no range");
  std::memcpy(words.data(), mapped, words.size_bytes());
  wgpuBufferUnmap(buffer);
}

std::vector<uint32_t> Gpu::read(std::span<const Buffer> buffers, uint64_t count) const {
  std::vector<uint32_t> words(buffers.size() * count);
  const uint64_t bytes = count * sizeof(uint32_t);
  const Buffer staging =
      buffer(buffers.size() * bytes, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  submit(record([&](WGPUCommandEncoder encoder) {
    for (size_t i = 0; i < buffers.size(); ++i) {
      wgpuCommandEncoderCopyBufferToBuffer(encoder, buffers[i], 0, staging, i * bytes, bytes);
    }
  }));
  readMapped(staging, words);
  return words;
}

std::vector<uint32_t> Gpu::read(const Texture& texture, WGPUExtent3D size,
                                uint32_t mipLevel) const {
  const uint32_t pitch = (size.width + 63) / 64 * 64;
  std::vector<uint32_t> words(size_t{pitch} * size.height);
  const Buffer copy = buffer(words.size() * 4, WGPUBufferUsage_MapRead | WGPUBufferUsage_CopyDst);
  run([&](WGPUCommandEncoder encoder) {
    const WGPUTexelCopyTextureInfo from = texelsOf(texture, {}, mipLevel);
    const WGPUTexelCopyBufferInfo to{.layout = {0, pitch * 4, size.height}, .buffer = copy};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &from, &to, &size);
  });
  readMapped(copy, words);
  for (size_t row = 1; pitch != size.width && row < size.height; ++row) {
    std::memmove(&words[row * size.width], &words[row * pitch], size_t{size.width} * 4);
  }
  words.resize(size_t{size.width} * size.height);
  return words;
}

void Gpu::noteError(WGPUStringView message) const {
  const std::lock_guard lock(errorMutex_);
  if (firstError_.empty()) firstError_ = "the device reports: " + toString(message);
}

void Gpu::checkErrors() const {
  const std::lock_guard lock(errorMutex_);
  check(firstError_.empty(), firstError_);
}

double medianUntilDone(const Gpu& gpu, const std::function<void()>& work) {
  return medianOf([&] {
    return timed([&] {
      work();
      gpu.waitIdle();
    });
  });
}

double medianUntilRun(const Gpu& gpu, const std::function<void(WGPUCommandEncoder)>& encode) {
  return medianUntilDone(gpu, [&] { gpu.run(encode); });
}

double timeDispatch(const Gpu& gpu, WGPUComputePipeline pipeline,
                    std::initializer_list<WGPUBuffer> buffers, std::array<uint32_t, 3> workgroups,
                    int count) {
  const BindGroupLayout layout = wgpuComputePipelineGetBindGroupLayout(pipeline, 0);
  const BindGroup group = gpu.bindGroup(layout, buffers);
  if (gpu.isSoftware()) count = 1;
  const double seconds = medianUntilRun(gpu, [&](WGPUCommandEncoder encoder) {
    const ComputePass pass(encoder, pipeline);
    for (int i = 0; i < count; ++i) {
      pass.dispatch(group, workgroups[0], workgroups[1], workgroups[2]);
    }
  });
  return seconds / count;
}

TextureView viewOfLevel(WGPUTexture texture, uint32_t mipLevel) {
  const WGPUTextureViewDescriptor descriptor{.baseMipLevel = mipLevel,
                                             .mipLevelCount = 1,
                                             .arrayLayerCount = 1,
                                             .aspect = WGPUTextureAspect_All};
  return wgpuTextureCreateView(texture, &descriptor);
}

RenderPassEncoder beginRenderPass(WGPUCommandEncoder encoder, WGPURenderPassColorAttachment target,
                                  WGPUQuerySet occlusionQueries) {
  target.depthSlice = WGPU_DEPTH_SLICE_UNDEFINED;
  const WGPURenderPassDescriptor descriptor{.colorAttachmentCount = 1,
                                            .colorAttachments = &target,
                                            .occlusionQuerySet = occlusionQueries};
  return wgpuCommandEncoderBeginRenderPass(encoder, &descriptor);
}

}  // namespace bench
