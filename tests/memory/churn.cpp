#include "memory/churn.h"

#include <algorithm>

#include "api/objects.h"

namespace skua::test {
namespace {

constexpr uint32_t kLayerCount = 256;
constexpr uint32_t kTargetWidth = 64;
constexpr auto kTargetFormat = WGPUTextureFormat_RGBA8Unorm;

constexpr std::string_view kReadLayers = R"(
  @group(0) @binding(0) var layers: texture_2d_array<f32>;
  @compute @workgroup_size(1) fn main() { _ = layers; })";

}  // namespace

WGPUSkuaSpareMemory spareMemoryOf(WGPUDevice device) {
  WGPUSkuaSpareMemory spare = WGPU_SKUA_SPARE_MEMORY_INIT;
  WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
  report.nextInChain = &spare.chain;
  EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(device, 0, &report), WGPUStatus_Success);
  wgpuSkuaMemoryReportFreeMembers(report);
  return spare;
}

bool comesToRest(WGPUDevice device) {
  return eventually([&] { return spareMemoryOf(device).totalBytes == 0; });
}

Churn::Churn(const Gpu& gpu)
    : gpu_(gpu),
      words_(gpu.createBuffer(16, Gpu::kStorage | WGPUBufferUsage_Uniform)),
      layout_(createLayout(0)),
      counter_(gpu.computePipeline(kIncrement)),
      reader_(gpu.computePipeline(kReadLayers)),
      painter_(gpu.renderPipeline(kPaintWhite)),
      layers_(
          gpu.createTexture({1, 1, kLayerCount}, kTargetFormat, WGPUTextureUsage_TextureBinding)),
      target_(gpu.createTexture({kTargetWidth, 1, 1})) {
  const WGPURenderBundleEncoderDescriptor desc{
      .colorFormatCount = 1, .colorFormats = &kTargetFormat, .sampleCount = 1};
  const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(gpu.device, &desc);
  wgpuRenderBundleEncoderSetPipeline(encoder, painter_);
  for (int i = 0; i < 100; ++i) wgpuRenderBundleEncoderDraw(encoder, 3, i == 0, 0, 0);
  bundle_ = wgpuRenderBundleEncoderFinish(encoder, nullptr);
}

BindGroupLayout Churn::createLayout(uint32_t firstBinding) const {
  std::vector<WGPUBindGroupLayoutEntry> entries;
  for (uint32_t i = 0; i < kBindingsPerGroup; ++i) {
    entries.push_back({.binding = firstBinding + i,
                       .visibility = WGPUShaderStage_Compute,
                       .buffer = {.type = WGPUBufferBindingType_Uniform}});
  }
  const WGPUBindGroupLayoutDescriptor desc{.entryCount = entries.size(), .entries = entries.data()};
  return wgpuDeviceCreateBindGroupLayout(gpu_.device, &desc);
}

CommandBuffer Churn::draws(uint32_t count, uint32_t bundleCount) const {
  const CommandEncoder encoder = gpu_.createEncoder();
  const RenderPassEncoder pass =
      Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target_))});
  WGPURenderBundle handle = bundle_;
  for (uint32_t i = 0; i < bundleCount; ++i) wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
  wgpuRenderPassEncoderSetPipeline(pass, painter_);
  for (uint32_t i = 0; i < count; ++i) wgpuRenderPassEncoderDraw(pass, 3, 0, 0, 0);
  wgpuRenderPassEncoderEnd(pass);
  return Gpu::finish(encoder);
}

void Churn::commandBuffers(uint32_t count, uint32_t drawCount) {
  const uint32_t large = below(count);
  std::vector<CommandBuffer> commands;
  for (uint32_t i = 0; i < count; ++i) commands.push_back(draws(i == large ? drawCount : 1));
  const std::vector<WGPUCommandBuffer> handles(commands.begin(), commands.end());
  wgpuQueueSubmit(gpu_.queue, handles.size(), handles.data());
  gpu_.waitForQueue();
}

std::vector<BindGroup> Churn::bindGroups(uint32_t count) {
  const std::vector<Binding> bindings(kBindingsPerGroup, words_);
  std::vector<BindGroup> groups(count);
  for (BindGroup& group : groups) group = gpu_.bindGroup(layout_, bindings);
  std::shuffle(groups.begin(), groups.end(), random_);
  groups.resize(count / 100);
  return groups;
}

void Churn::imageViews(uint32_t count) {
  constexpr uint32_t kHalf = kLayerCount / 2;
  for (uint32_t i = 0; i < count; ++i, ++serial_) {
    const WGPUTextureViewDescriptor desc{.dimension = WGPUTextureViewDimension_2DArray,
                                         .mipLevelCount = 1,
                                         .baseArrayLayer = serial_ % kHalf,
                                         .arrayLayerCount = 1 + serial_ / kHalf % kHalf};
    gpu_.bindGroup(reader_, {TextureView(wgpuTextureCreateView(layers_, &desc))});
  }
}

void Churn::descriptors(uint32_t count) {
  for (uint32_t i = 0; i < count; ++i, ++serial_) {
    const Buffer result = gpu_.createBuffer(4);
    gpu_.runCompute(
        "@group(0) @binding(0) var<storage, read_write> result: u32;"
        "@compute @workgroup_size(1) fn main() { result = " +
            std::to_string(serial_) + "; }",
        {result});
    EXPECT_EQ(gpu_.read(result), Words{serial_});
    createLayout(serial_ % 900);
    WGPUSamplerDescriptor sampler = WGPU_SAMPLER_DESCRIPTOR_INIT;
    sampler.lodMaxClamp = static_cast<float>(serial_ % 1'000'000) / 65536;
    const Sampler made = wgpuDeviceCreateSampler(gpu_.device, &sampler);
  }
}

void Churn::bundle() {
  const uint32_t x = serial_++ % kTargetWidth;
  for (int run = 0; run < 3; ++run) {
    const CommandEncoder encoder = gpu_.createEncoder();
    const RenderPassEncoder pass =
        Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(target_))});
    wgpuRenderPassEncoderSetScissorRect(pass, x, 0, 1, 1);
    WGPURenderBundle handle = bundle_;
    wgpuRenderPassEncoderExecuteBundles(pass, 1, &handle);
    wgpuRenderPassEncoderEnd(pass);
    gpu_.submit(encoder);
  }
  Words expected(kTargetWidth);
  expected[x] = kWhite;
  EXPECT_EQ(as<uint32_t>(gpu_.readTexture(target_)), expected);
}

void Churn::resources(uint32_t count, uint32_t maxBytes) {
  std::vector<std::pair<Buffer, Texture>> resources(count);
  for (auto& [buffer, texture] : resources) {
    const uint32_t words = 1 + below(1 + (maxBytes / 4 >> below(16)));
    buffer = gpu_.createBuffer(uint64_t{4} * words);
    gpu_.write(buffer, 0, {words});
    texture = gpu_.createTexture({64, 1 + words / 64 % 4096, 1});
  }
  std::shuffle(resources.begin(), resources.end(), random_);
  resources.clear();
  gpu_.waitForQueue();
}

void Churn::write() { gpu_.write(words_, 0, {serial_}); }

void Churn::indirectDispatches(uint32_t count) {
  const Buffer arguments = gpu_.bufferWith({1, 1, 1}, WGPUBufferUsage_Indirect);
  const Buffer total = gpu_.createBuffer(4);
  const CommandEncoder encoder = gpu_.createEncoder();
  const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  wgpuComputePassEncoderSetPipeline(pass, counter_);
  wgpuComputePassEncoderSetBindGroup(pass, 0, gpu_.bindGroup(counter_, {total}), 0, nullptr);
  for (uint32_t i = 0; i < count; ++i) {
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 0);
  }
  wgpuComputePassEncoderEnd(pass);
  gpu_.submit(encoder);
  EXPECT_EQ(gpu_.read(total), Words{count});
}

}  // namespace skua::test
