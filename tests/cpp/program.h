// What the tests of the C++ header and of the drop-in libraries do with a device, written as an
// application would: with nothing but webgpu_cpp.h, and whichever library it is linked to.

#pragma once

#include <gtest/gtest.h>
#include <webgpu/webgpu_cpp.h>

#include <string>
#include <vector>

#define EXPECT_MENTIONS(message, part) EXPECT_PRED_FORMAT2(testing::IsSubstring, part, message)

namespace program {

using Words = std::vector<uint32_t>;

constexpr auto kAtOnce = wgpu::CallbackMode::AllowSpontaneous;
constexpr auto kCopies = wgpu::BufferUsage::CopySrc | wgpu::BufferUsage::CopyDst;
constexpr uint32_t kWhite = 0xFFFFFFFF;

inline std::string text(wgpu::StringView view) { return std::string(std::string_view(view)); }

class Program : public testing::Test {
 protected:
  Program() {
    const auto timed = wgpu::InstanceFeatureName::TimedWaitAny;
    wgpu::InstanceDescriptor desc;
    desc.requiredFeatureCount = 1;
    desc.requiredFeatures = &timed;
    instance = wgpu::CreateInstance(&desc);
    instance.RequestAdapter(nullptr, kAtOnce,
                            [this](auto, wgpu::Adapter found, auto) { adapter = found; });
  }

  // Returns the message of the failure, if it fails.
  std::string connect(std::vector<wgpu::FeatureName> features = {},
                      wgpu::DeviceDescriptor desc = {}) {
    desc.requiredFeatureCount = features.size();
    desc.requiredFeatures = features.data();
    desc.SetUncapturedErrorCallback([](const wgpu::Device&, wgpu::ErrorType, const char* message) {
      ADD_FAILURE() << message;
    });
    std::string failure = "there was no callback";
    adapter.RequestDevice(&desc, kAtOnce, [&](auto, wgpu::Device made, wgpu::StringView message) {
      device = std::move(made);
      failure = text(message);
    });
    return failure;
  }

  template <typename Action>
  std::string errorOf(Action action) const {
    device.PushErrorScope(wgpu::ErrorFilter::Validation);
    action();
    std::string error;
    device.PopErrorScope(kAtOnce,
                         [&](auto, auto, wgpu::StringView message) { error = text(message); });
    return error;
  }

  wgpu::Buffer bufferWith(const Words& words, wgpu::BufferUsage usage) const {
    wgpu::BufferDescriptor desc;
    desc.usage = usage | wgpu::BufferUsage::CopyDst;
    desc.size = 4 * words.size();
    wgpu::Buffer buffer = device.CreateBuffer(&desc);
    device.GetQueue().WriteBuffer(buffer, 0, words.data(), desc.size);
    return buffer;
  }

  template <typename Encode>
  void submit(Encode encode) const {
    const wgpu::CommandEncoder encoder = device.CreateCommandEncoder();
    encode(encoder);
    const wgpu::CommandBuffer commands = encoder.Finish();
    device.GetQueue().Submit(1, &commands);
  }

  Words read(const wgpu::Buffer& buffer) const {
    Words words(buffer.GetSize() / 4);
    const wgpu::Buffer copy = bufferWith(words, wgpu::BufferUsage::MapRead);
    submit(
        [&](auto& encoder) { encoder.CopyBufferToBuffer(buffer, 0, copy, 0, wgpu::kWholeSize); });
    instance.WaitAny(copy.MapAsync(wgpu::MapMode::Read, 0, wgpu::kWholeMapSize,
                                   wgpu::CallbackMode::WaitAnyOnly, [](auto, auto) {}),
                     UINT64_MAX);
    EXPECT_TRUE(copy.ReadMappedRange(0, words.data(), 4 * words.size()));
    return words;
  }

  wgpu::ShaderModule compile(const char* wgsl) const {
    const wgpu::ShaderSourceWGSL source{{nullptr, wgsl}};
    const wgpu::ShaderModuleDescriptor desc{&source, {}};
    return device.CreateShaderModule(&desc);
  }

  // Runs one workgroup on a storage buffer at binding 0. `around(pass, dispatch)` must dispatch.
  template <typename Around>
  Words compute(const wgpu::ShaderModule& module, const Words& input, Around around) const {
    wgpu::ComputePipelineDescriptor desc;
    desc.compute.module = module;
    const wgpu::ComputePipeline pipeline = device.CreateComputePipeline(&desc);
    wgpu::BindGroupEntry entry;
    entry.buffer = bufferWith(input, wgpu::BufferUsage::Storage | kCopies);
    const wgpu::BindGroupDescriptor group{nullptr, {}, pipeline.GetBindGroupLayout(0), 1, &entry};
    submit([&](auto& encoder) {
      const wgpu::ComputePassEncoder pass = encoder.BeginComputePass();
      pass.SetPipeline(pipeline);
      pass.SetBindGroup(0, device.CreateBindGroup(&group));
      around(pass, [&] { pass.DispatchWorkgroups(1); });
      pass.End();
    });
    return read(entry.buffer);
  }

  Words compute(const wgpu::ShaderModule& module, const Words& input) const {
    return compute(module, input, [](auto&, auto dispatch) { dispatch(); });
  }

  wgpu::Texture newRow(wgpu::TextureFormat format = wgpu::TextureFormat::RGBA8Unorm) const {
    wgpu::TextureDescriptor desc;
    desc.usage = wgpu::TextureUsage::RenderAttachment | wgpu::TextureUsage::CopySrc |
                 wgpu::TextureUsage::TextureBinding;
    desc.size = {4};
    desc.format = format;
    return device.CreateTexture(&desc);
  }

  Words read(const wgpu::Texture& row) const {
    wgpu::TexelCopyTextureInfo from;
    from.texture = row;
    const wgpu::TexelCopyBufferInfo to{{}, bufferWith(Words(4), kCopies)};
    const wgpu::Extent3D size{4};
    submit([&](auto& encoder) { encoder.CopyTextureToBuffer(&from, &to, &size); });
    return read(to.buffer);
  }

  // Calls draw(pass) with a pipeline that puts vertex n, in white, in pixel n of a row of four.
  template <typename Draw>
  wgpu::Texture paint(Draw draw, wgpu::PrimitiveState primitive = {
                                     nullptr, wgpu::PrimitiveTopology::PointList}) const {
    wgpu::RenderPipelineDescriptor desc;
    desc.vertex.module = compile(R"(
      @vertex fn place(@builtin(vertex_index) n: u32) -> @builtin(position) vec4f {
        return vec4f(f32(n) / 2 - 0.75, f32(n % 2) / 2, 0, 1);
      }
      @fragment fn white() -> @location(0) vec4f { return vec4f(1); })");
    wgpu::ColorTargetState target;
    target.format = wgpu::TextureFormat::RGBA8Unorm;
    const wgpu::FragmentState fragment{nullptr, desc.vertex.module, {}, 0, nullptr, 1, &target};
    desc.primitive = primitive;
    desc.fragment = &fragment;

    wgpu::Texture row = newRow();
    wgpu::RenderPassColorAttachment color;
    color.view = row.CreateView();
    color.loadOp = wgpu::LoadOp::Clear;
    color.storeOp = wgpu::StoreOp::Store;
    const wgpu::RenderPassDescriptor passDesc{nullptr, {}, 1, &color};
    submit([&](auto& encoder) {
      const wgpu::RenderPassEncoder pass = encoder.BeginRenderPass(&passDesc);
      pass.SetPipeline(device.CreateRenderPipeline(&desc));
      draw(pass);
      pass.End();
    });
    return row;
  }

  // As pairs of words, the low one first.
  Words resolve(const wgpu::QuerySet& set, size_t values) const {
    const wgpu::Buffer results =
        bufferWith(Words(2 * values), wgpu::BufferUsage::QueryResolve | kCopies);
    submit([&](auto& encoder) { encoder.ResolveQuerySet(set, 0, set.GetCount(), results, 0); });
    return read(results);
  }

  static constexpr const char* kDouble = R"(
    @group(0) @binding(0) var<storage, read_write> x: array<u32, 2>;
    @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { x[i] *= 2; })";

  wgpu::Instance instance;
  wgpu::Adapter adapter;
  wgpu::Device device;
};

}  // namespace program
