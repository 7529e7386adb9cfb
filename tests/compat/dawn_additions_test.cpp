// Dawn's additions to webgpu.h, in libwebgpu_dawn: those that work, and those that say they do not.

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "program.h"

namespace program {
namespace {

using Feature = wgpu::FeatureName;

// ---- Adapters and devices ----

TEST_F(Program, ADeviceCanBeMadeAtOnceEvenInsideACallback) {
  const wgpu::DeviceDescriptor desc{{.label = "main"}};
  instance.RequestAdapter(nullptr, kAtOnce, [&](auto, const wgpu::Adapter& found, auto) {
    device = found.CreateDevice(&desc);
  });
  ASSERT_TRUE(device);
  EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));
}

TEST_F(Program, ADeviceThatCannotBeMadeIsNullAndLost) {
  const Feature absent = Feature::DawnMultiPlanarFormats;
  wgpu::DeviceDescriptor desc{{.requiredFeatureCount = 1, .requiredFeatures = &absent}};
  std::string why;
  desc.SetDeviceLostCallback(kAtOnce,
                             [&](auto&, wgpu::DeviceLostReason reason, const char* message) {
                               EXPECT_EQ(reason, wgpu::DeviceLostReason::FailedCreation);
                               why = message;
                             });
  EXPECT_FALSE(adapter.CreateDevice(&desc));
  EXPECT_MENTIONS(why, "lacks the feature DawnMultiPlanarFormats");
}

class ReusableAdapter : public Program {
 protected:
  ReusableAdapter() {
    const auto several = wgpu::InstanceFeatureName::MultipleDevicesPerAdapter;
    const wgpu::InstanceDescriptor instanceDesc{nullptr, 1, &several};
    instance = wgpu::CreateInstance(&instanceDesc);
    instance.RequestAdapter(nullptr, kAtOnce,
                            [this](auto, wgpu::Adapter found, auto) { adapter = found; });
  }

  wgpu::DawnConsumeAdapterDescriptor consume{{.consumeAdapter = true}};
  wgpu::DeviceDescriptor desc{.nextInChain = &consume};
};

TEST_F(ReusableAdapter, IsConsumedOnlyByARequestThatSaysSoAndSucceeds) {
  const Feature absent = Feature::StaticSamplers;
  const wgpu::DeviceDescriptor invalid{&consume, {}, 1, &absent};
  EXPECT_FALSE(adapter.CreateDevice(&invalid));
  consume.consumeAdapter = false;
  EXPECT_TRUE(adapter.CreateDevice(&desc));
  consume.consumeAdapter = true;
  EXPECT_TRUE(adapter.CreateDevice(&desc));
  EXPECT_FALSE(adapter.CreateDevice());
}

TEST_F(ReusableAdapter, IsConsumedBeforeASpontaneousCallback) {
  adapter.RequestDevice(&desc, kAtOnce, [&](auto, wgpu::Device made, auto) {
    device = std::move(made);
    EXPECT_FALSE(adapter.CreateDevice());
  });
  EXPECT_TRUE(device);
}

TEST_F(ReusableAdapter, IsConsumedThoughTheCallbackIsStillToCome) {
  adapter.RequestDevice(&desc, wgpu::CallbackMode::AllowProcessEvents,
                        [&](auto, wgpu::Device made, auto) { device = std::move(made); });
  EXPECT_FALSE(adapter.CreateDevice());
  instance.ProcessEvents();
  EXPECT_TRUE(device);
}

TEST_F(Program, DawnsOwnFeaturesCanBeAskedForByName) {
  std::vector features = {Feature::DawnNative, Feature::DawnFormatCapabilities};
  ASSERT_EQ(adapter.HasFeature(Feature::Unorm16Filterable),
            adapter.HasFeature(Feature::Unorm16TextureFormats));
  if (adapter.HasFeature(Feature::Unorm16Filterable)) {
    features.push_back(Feature::Unorm16Filterable);
  }
  ASSERT_EQ(connect(features), "");
  for (const Feature feature : features) {
    EXPECT_TRUE(device.HasFeature(feature));
  }
  EXPECT_FALSE(device.HasFeature(Feature::TransientAttachments));
}

TEST_F(Program, Unorm16FilterableLetsSuchATextureBeBoundAsFloat) {
  if (!adapter.HasFeature(Feature::Unorm16Filterable)) GTEST_SKIP() << "the driver lacks it";
  ASSERT_EQ(connect({Feature::Unorm16Filterable}), "");
  const wgpu::BindGroupLayoutEntry slot{.visibility = wgpu::ShaderStage::Fragment,
                                        .texture = {.sampleType = wgpu::TextureSampleType::Float}};
  const wgpu::BindGroupLayoutDescriptor layout{.entryCount = 1, .entries = &slot};
  const wgpu::BindGroupEntry entry{.textureView =
                                       newRow(wgpu::TextureFormat::R16Unorm).CreateView()};
  const wgpu::BindGroupDescriptor group{
      .layout = device.CreateBindGroupLayout(&layout), .entryCount = 1, .entries = &entry};
  EXPECT_EQ(errorOf([&] { device.CreateBindGroup(&group); }), "");
}

TEST_F(Program, AnAdapterGivesAllItsPropertiesInOneCall) {
  const wgpu::RequestAdapterOptions options{.powerPreference = wgpu::PowerPreference::LowPower};
  instance.RequestAdapter(&options, kAtOnce,
                          [&](auto, wgpu::Adapter found, auto) { adapter = found; });
  ASSERT_EQ(connect({Feature::AdapterPropertiesMemoryHeaps, Feature::AdapterPropertiesVk}), "");
  wgpu::DawnAdapterPropertiesPowerPreference power;
  wgpu::AdapterPropertiesVk vulkan{{.nextInChain = &power}};
  wgpu::AdapterPropertiesMemoryHeaps heaps{{.nextInChain = &vulkan}};
  wgpu::AdapterInfo info;
  info.nextInChain = &heaps;
  ASSERT_TRUE(device.GetAdapterInfo(&info));
  EXPECT_TRUE(info.nextInChain == &heaps && heaps.nextInChain == &vulkan &&
              vulkan.nextInChain == &power);
  EXPECT_EQ(power.powerPreference, wgpu::PowerPreference::LowPower);
  EXPECT_NE(vulkan.driverVersion, 0U);

  // Vulkan promises memory of both kinds.
  const wgpu::AdapterPropertiesMemoryHeaps moved = std::move(heaps);
  auto all = wgpu::HeapProperty::None;
  for (const wgpu::MemoryHeapInfo& heap : std::span(moved.heapInfo, moved.heapCount)) {
    EXPECT_GE(heap.size, 1U << 20);
    all |= heap.properties;
  }
  EXPECT_TRUE((all & wgpu::HeapProperty::DeviceLocal) && (all & wgpu::HeapProperty::HostCoherent));

  wgpu::AdapterPropertiesD3D absent;
  info.nextInChain = &absent;
  EXPECT_FALSE(adapter.GetInfo(&info));
}

TEST_F(Program, TheLimitsOfAbsentFeaturesAreUndefinedAndCannotBeRequired) {
  wgpu::CompatibilityModeLimits standard;
  wgpu::DawnTexelCopyBufferRowAlignmentLimits rows{{&standard, 1}};
  wgpu::Limits limits{&rows};
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_EQ(rows.minTexelCopyBufferRowAlignment, wgpu::kLimitU32Undefined);
  EXPECT_EQ(standard.maxStorageBuffersInVertexStage, limits.maxStorageBuffersPerShaderStage);

  rows.minTexelCopyBufferRowAlignment = 4;
  EXPECT_MENTIONS(connect({}, {.requiredLimits = &limits}), "RowAlignmentLimits");
  rows.minTexelCopyBufferRowAlignment = wgpu::kLimitU32Undefined;
  EXPECT_EQ(connect({}, {.requiredLimits = &limits}), "");
}

TEST_F(Program, FormatCapabilitiesHaveNothingButDrmPropertiesWhichAreAbsent) {
  wgpu::DawnDrmFormatCapabilities drm;
  wgpu::DawnFormatCapabilities capabilities;
  EXPECT_TRUE(adapter.GetFormatCapabilities(wgpu::TextureFormat::R8Unorm, &capabilities));
  for (const auto none : {wgpu::TextureFormat::Undefined, static_cast<wgpu::TextureFormat>(9999),
                          wgpu::TextureFormat::R8BG8Biplanar420Unorm}) {
    EXPECT_FALSE(adapter.GetFormatCapabilities(none, &capabilities));
  }
  capabilities.nextInChain = &drm;
  EXPECT_FALSE(adapter.GetFormatCapabilities(wgpu::TextureFormat::R8Unorm, &capabilities));
}

TEST_F(Program, HintsAreAccepted) {
  const wgpu::DawnWireWGSLControl wire;
  const wgpu::DawnWGSLBlocklist blocklist{{.nextInChain = &wire}};
  const wgpu::InstanceDescriptor desc{&blocklist};
  EXPECT_TRUE(wgpu::CreateInstance(&desc));
  const wgpu::DawnDeviceAllocatorControl allocator{{.allocatorHeapBlockSize = 1 << 20}};
  ASSERT_EQ(connect({}, {&allocator}), "");
  EXPECT_EQ(errorOf([&] { newRow().SetOwnershipForMemoryDump(7); }), "");
}

// ---- The cache ----

struct Store {
  using Bytes = std::vector<std::byte>;

  std::mutex mutex;
  std::map<Bytes, Bytes> entries;
  int hits = 0;
  int stores = 0;
};

size_t load(std::span<const std::byte> key, std::span<std::byte> value, Store* store) {
  const std::lock_guard lock(store->mutex);
  const auto found = store->entries.find({key.begin(), key.end()});
  if (found == store->entries.end()) return 0;
  if (value.size() >= found->second.size()) {
    std::copy(found->second.begin(), found->second.end(), value.begin());
    ++store->hits;
  }
  return found->second.size();
}

TEST_F(Program, PipelinesGoThroughTheCacheCallbacks) {
  Store store;
  const auto runOnNewDevice = [&](const char* isolationKey) {
    wgpu::DawnCacheDeviceDescriptor cache{{.isolationKey = isolationKey}};
    cache.SetDawnLoadCacheDataCallback(load, &store);
    cache.SetDawnStoreCacheDataCallback(
        [](std::span<const std::byte> key, std::span<const std::byte> value, Store* into) {
          const std::lock_guard lock(into->mutex);
          into->entries[{key.begin(), key.end()}].assign(value.begin(), value.end());
          ++into->stores;
        },
        &store);
    instance.RequestAdapter(nullptr, kAtOnce,
                            [&](auto, wgpu::Adapter found, auto) { adapter = found; });
    ASSERT_EQ(connect({}, {&cache}), "");
    EXPECT_EQ(compute(compile(kDouble), {3, 4}), (Words{6, 8}));
    device = nullptr;
  };
  runOnNewDevice("one");
  runOnNewDevice("one");
  EXPECT_EQ(std::pair(store.hits, store.stores), std::pair(1, 1));

  store.entries.begin()->second.back() ^= std::byte{1};
  runOnNewDevice("one");
  EXPECT_EQ(std::pair(store.hits, store.stores), std::pair(2, 2));
  runOnNewDevice("another");
  EXPECT_EQ(std::pair(store.hits, store.entries.size()), std::pair(2, size_t{2}));
}

// ---- Shaders and commands ----

// Without strict math, a driver may simplify this to 1.
TEST_F(Program, StrictMathIsDoneAsWritten) {
  ASSERT_EQ(connect({Feature::ShaderModuleCompilationOptions}), "");
  const wgpu::ShaderModuleCompilationOptions strict{{.strictMath = true}};
  const wgpu::ShaderSourceWGSL source{{&strict, R"(
    @group(0) @binding(0) var<storage, read_write> v: vec2f;
    @compute @workgroup_size(1) fn main() { v.x = (v.x + v.y) - v.y; })"}};
  const wgpu::ShaderModuleDescriptor desc{&source};
  const Words input = {std::bit_cast<uint32_t>(1.0F), std::bit_cast<uint32_t>(1e30F)};
  EXPECT_EQ(compute(device.CreateShaderModule(&desc), input)[0], 0U);
}

TEST_F(Program, DawnsSourceOfSpirvIsTheStandardOne) {
  ASSERT_EQ(connect(), "");
  const uint32_t word = 0;
  const wgpu::DawnShaderModuleSPIRVOptionsDescriptor options;
  const wgpu::DawnShaderSourceSPIRV source{{&options, 1, &word}};
  const wgpu::ShaderModuleDescriptor desc{&source};
  EXPECT_MENTIONS(errorOf([&] { device.CreateShaderModule(&desc); }), "feature ShaderSourceSPIRV");
}

TEST_F(Program, AnEncodersWritesHappenInOrderWithTheDataOfTheirTime) {
  ASSERT_EQ(connect(), "");
  const wgpu::Buffer buffer = bufferWith({1, 2, 3, 4}, kCopies);
  const wgpu::Buffer before = bufferWith(Words(4), kCopies);
  submit([&](auto& encoder) {
    Words data = {5, 6};
    encoder.WriteBuffer(buffer, 4, data.data(), 8);
    encoder.CopyBufferToBuffer(buffer, 0, before, 0, 16);
    data = {7, 8};
    encoder.WriteBuffer(buffer, 8, data.data(), 8);
    encoder.WriteBuffer(buffer, 16, nullptr, 0);
    data = {0, 0};
  });
  EXPECT_EQ(read(before), (Words{1, 5, 6, 4}));
  EXPECT_EQ(read(buffer), (Words{1, 5, 7, 8}));

  const auto errorOfWrite = [&](uint64_t offset, const void* data, size_t size) {
    return errorOf([&] { submit([&](auto& it) { it.WriteBuffer(buffer, offset, data, size); }); });
  };
  EXPECT_MENTIONS(errorOfWrite(2, "abc", 4), "multiples of 4");
  EXPECT_MENTIONS(errorOfWrite(0, "abc", SIZE_MAX - 3), "wgpuCommandEncoderWriteBuffer");
  EXPECT_MENTIONS(errorOfWrite(0, nullptr, 4), "data is null");
}

TEST_F(Program, ATransientAttachmentIsResolved) {
  ASSERT_EQ(connect({Feature::TransientAttachments}), "");
  const wgpu::TextureDescriptor desc{
      .usage = wgpu::TextureUsage::RenderAttachment | wgpu::TextureUsage::TransientAttachment,
      .size = {4},
      .format = wgpu::TextureFormat::RGBA8Unorm,
      .sampleCount = 4};
  const wgpu::Texture row = newRow();
  const wgpu::RenderPassColorAttachment color{.view = device.CreateTexture(&desc).CreateView(),
                                              .resolveTarget = row.CreateView(),
                                              .loadOp = wgpu::LoadOp::Clear,
                                              .storeOp = wgpu::StoreOp::Discard,
                                              .clearValue = {1, 1, 1, 1}};
  const wgpu::RenderPassDescriptor pass{.colorAttachmentCount = 1, .colorAttachments = &color};
  submit([&](auto& encoder) { encoder.BeginRenderPass(&pass).End(); });
  EXPECT_EQ(read(row), Words(4, kWhite));
}

// ---- Errors on request ----

TEST_F(Program, InjectedErrorsReachTheirScopes) {
  ASSERT_EQ(connect(), "");
  EXPECT_MENTIONS(errorOf([&] { device.InjectError(wgpu::ErrorType::Validation, "a {} b"); }),
                  "a {} b");
  EXPECT_MENTIONS(errorOf([&] { device.InjectError(wgpu::ErrorType::NoError, ""); }), "NoError");
  EXPECT_MENTIONS(errorOf([&] { submit([](auto& it) { it.InjectValidationError("mine"); }); }),
                  "mine");

  device.PushErrorScope(wgpu::ErrorFilter::OutOfMemory);
  device.InjectError(wgpu::ErrorType::OutOfMemory, "full");
  wgpu::ErrorType caught{};
  device.PopErrorScope(kAtOnce, [&](auto, wgpu::ErrorType type, auto) { caught = type; });
  EXPECT_EQ(caught, wgpu::ErrorType::OutOfMemory);
}

TEST_F(Program, AForcedLossHasItsReasonAndMessage) {
  std::string told;
  wgpu::DeviceDescriptor desc;
  desc.SetDeviceLostCallback(kAtOnce,
                             [&](auto&, wgpu::DeviceLostReason reason, const char* message) {
                               EXPECT_EQ(reason, wgpu::DeviceLostReason::Unknown);
                               told += message;
                             });
  ASSERT_EQ(connect({}, desc), "");
  device.ForceLoss(wgpu::DeviceLostReason::Unknown, "on purpose");
  device.ForceLoss(wgpu::DeviceLostReason::Destroyed, "again");
  EXPECT_EQ(told, "on purpose");
  EXPECT_EQ(errorOf([&] { compile("nonsense"); }), "");
}

TEST_F(Program, ErrorObjectsAreMadeInSilenceAndFailWhenUsed) {
  ASSERT_EQ(connect(), "");
  const wgpu::BufferDescriptor bufferDesc{nullptr, "bad", kCopies, 8, true};
  const wgpu::Buffer buffer = device.CreateErrorBuffer(&bufferDesc);
  EXPECT_NE(buffer.GetMappedRange(), nullptr);
  EXPECT_MENTIONS(errorOf([&] { submit([&](auto& it) { it.ClearBuffer(buffer); }); }), "\"bad\"");

  const wgpu::TextureDescriptor textureDesc{.size = {5}};
  const wgpu::Texture texture = device.CreateErrorTexture(&textureDesc);
  EXPECT_EQ(texture.GetWidth(), 5U);
  EXPECT_MENTIONS(errorOf([&] { texture.CreateView(); }), "wgpuDeviceCreateErrorTexture");
  EXPECT_NE(errorOf([&] { device.ValidateTextureDescriptor(&textureDesc); }), "");

  const wgpu::RenderPassColorAttachment color{.view = newRow().CreateErrorView()};
  const wgpu::RenderPassDescriptor pass{.colorAttachmentCount = 1, .colorAttachments = &color};
  EXPECT_MENTIONS(errorOf([&] { submit([&](auto& it) { it.BeginRenderPass(&pass).End(); }); }),
                  "wgpuTextureCreateErrorView");

  const wgpu::ComputePipeline computes = device.CreateErrorComputePipeline("sum");
  const wgpu::RenderPipeline draws = device.CreateErrorRenderPipeline("sky");
  EXPECT_MENTIONS(errorOf([&] { computes.GetBindGroupLayout(0); }), "\"sum\"");
  EXPECT_MENTIONS(errorOf([&] { draws.GetBindGroupLayout(0); }), "\"sky\"");
}

TEST_F(Program, AnErrorBuffersDescriptorIsValidated) {
  ASSERT_EQ(connect(), "");
  wgpu::DawnBufferDescriptorErrorInfoFromWireClient info{{.outOfMemory = true}};
  wgpu::BufferDescriptor desc{.nextInChain = &info, .size = 4};
  EXPECT_MENTIONS(errorOf([&] { EXPECT_TRUE(device.CreateErrorBuffer(&desc)); }), "usage is empty");
  EXPECT_MENTIONS(errorOf([&] { device.CreateErrorBuffer(nullptr); }), "descriptor is null");

  desc.usage = kCopies;
  device.PushErrorScope(wgpu::ErrorFilter::OutOfMemory);
  device.CreateErrorBuffer(&desc);
  wgpu::ErrorType caught{};
  device.PopErrorScope(kAtOnce, [&](auto, wgpu::ErrorType type, auto) { caught = type; });
  EXPECT_EQ(caught, wgpu::ErrorType::OutOfMemory);
}

TEST_F(Program, AnErrorModuleHasItsMessageAsAnErrorAndInItsCompilationInfo) {
  ASSERT_EQ(connect(), "");
  const wgpu::ShaderModuleDescriptor desc;
  wgpu::ShaderModule module;
  EXPECT_MENTIONS(errorOf([&] { module = device.CreateErrorShaderModule(&desc, "mine"); }), "mine");
  std::vector<std::string> messages;
  module.GetCompilationInfo(kAtOnce, [&](auto, const wgpu::CompilationInfo* info) {
    for (const auto& message : std::span(info->messages, info->messageCount)) {
      EXPECT_EQ(message.type, wgpu::CompilationMessageType::Error);
      messages.push_back(text(message.message));
    }
  });
  EXPECT_EQ(messages, std::vector<std::string>{"mine"});
}

TEST_F(ReusableAdapter, TheCallbackOfAnErrorOnRequestMayReleaseTheDevice) {
  const wgpu::DawnBufferDescriptorErrorInfoFromWireClient info{{.outOfMemory = true}};
  const wgpu::BufferDescriptor valid{&info, "late", kCopies, 4};
  const wgpu::BufferDescriptor invalid;
  const wgpu::TextureDescriptor texture;
  const wgpu::ShaderModuleDescriptor module;
  const std::function<void()> calls[] = {
      [&] { EXPECT_EQ(device.CreateErrorBuffer(&valid).GetSize(), 4U); },
      [&] { EXPECT_TRUE(device.CreateErrorBuffer(&invalid)); },
      [&] { EXPECT_TRUE(device.CreateErrorShaderModule(&module, "mine")); },
      [&] { EXPECT_TRUE(device.CreateResourceTable(nullptr)); },
      [&] { device.ValidateTextureDescriptor(&texture); },
      [&] { device.InjectError(wgpu::ErrorType::Validation, "mine"); }};
  consume.consumeAdapter = false;
  desc.SetUncapturedErrorCallback([this](auto&, auto, auto) { device = nullptr; });
  for (const auto& call : calls) {
    device = adapter.CreateDevice(&desc);
    ASSERT_TRUE(device);
    call();
    EXPECT_FALSE(device);
  }
}

// ---- What is absent ----

TEST_F(Program, AnAbsentValueOrStructIsNamedInItsError) {
  ASSERT_EQ(connect(), "");
  EXPECT_MENTIONS(errorOf([&] { newRow(wgpu::TextureFormat::R8BG8Biplanar420Unorm); }),
                  "R8BG8Biplanar420Unorm [Skua lacks Dawn's multi-planar");
  const wgpu::TextureViewDescriptor plane{.aspect = wgpu::TextureAspect::Plane0Only};
  EXPECT_MENTIONS(errorOf([&] { newRow().CreateView(&plane); }), "Plane0Only [Skua lacks");
  EXPECT_MENTIONS(errorOf([&] { bufferWith({}, wgpu::BufferUsage::TexelBuffer); }),
                  "texel buffers");
  const wgpu::YCbCrVkDescriptor conversion;
  const wgpu::SamplerDescriptor desc{&conversion};
  EXPECT_MENTIONS(errorOf([&] { device.CreateSampler(&desc); }), "YCbCrVkDescriptor [Skua lacks");
}

TEST_F(Program, AnAbsentFeatureThatRelaxesARuleIsNamedWhenItIsAskedFor) {
  EXPECT_MENTIONS(connect({Feature::FlexibleTextureViews}), "FlexibleTextureViews");
}

TEST_F(Program, MapWriteAloneHasExtendedUsagesWithTheLesserFeature) {
  ASSERT_EQ(connect({Feature::BufferMapWriteExtendedUsages}), "");
  EXPECT_FALSE(device.HasFeature(Feature::BufferMapExtendedUsages));
  EXPECT_EQ(
      read(bufferWith({5}, wgpu::BufferUsage::MapWrite | wgpu::BufferUsage::Uniform | kCopies)),
      Words{5});
  const auto usage = wgpu::BufferUsage::MapRead | wgpu::BufferUsage::Storage;
  EXPECT_MENTIONS(errorOf([&] { bufferWith({}, usage); }), "MapRead goes only with CopyDst");
}

TEST_F(Program, ExtendedMapUsagesIncludeThoseForWriting) {
  ASSERT_EQ(connect({Feature::BufferMapExtendedUsages}), "");
  EXPECT_TRUE(device.HasFeature(Feature::BufferMapWriteExtendedUsages));
  const wgpu::Buffer buffer = bufferWith(
      {5}, wgpu::BufferUsage::MapRead | wgpu::BufferUsage::MapWrite | wgpu::BufferUsage::Storage);
  instance.WaitAny(buffer.MapAsync(wgpu::MapMode::Read, 0, 4, wgpu::CallbackMode::WaitAnyOnly,
                                   [](auto, auto) {}),
                   UINT64_MAX);
  EXPECT_EQ(*static_cast<const uint32_t*>(buffer.GetConstMappedRange()), 5U);
}

TEST(AbsentStructs, HaveDawnsDefaults) {
  EXPECT_EQ(wgpu::TexelBufferBindingLayout().access, wgpu::TexelBufferAccess::Undefined);
  EXPECT_EQ(wgpu::YCbCrVkDescriptor().vkChromaFilter, wgpu::FilterMode::Undefined);
}

TEST_F(Program, AnAbsentFunctionFailsAndItsObjectCanBeUsedAndOutliveTheDevice) {
  ASSERT_EQ(connect(), "");
  wgpu::SharedBufferMemory memory;
  wgpu::Buffer buffer;
  const wgpu::SharedBufferMemoryDescriptor desc;
  EXPECT_MENTIONS(errorOf([&] { memory = device.ImportSharedBufferMemory(&desc); }),
                  "wgpuDeviceImportSharedBufferMemory: Skua lacks Dawn's shared buffer memory");
  EXPECT_NE(errorOf([&] { buffer = wgpu::SharedBufferMemory(memory).CreateBuffer(); }), "");
  EXPECT_MENTIONS(errorOf([&] { device.GetQueue().WriteBuffer(buffer, 0, &kWhite, 4); }),
                  "invalid");
  EXPECT_MENTIONS(errorOf([&] { paint([](auto& pass) { pass.PixelLocalStorageBarrier(); }); }),
                  "pixel local storage");
  EXPECT_MENTIONS(errorOf([&] { device.CreateErrorExternalTexture().Refresh(); }), "external");
  EXPECT_NE(errorOf([&] {
              EXPECT_EQ(device.CreateResourceTable(nullptr).Insert(nullptr), wgpu::kInvalidBinding);
            }),
            "");

  device = nullptr;
  wgpu::SharedBufferMemoryEndAccessState state;
  EXPECT_FALSE(memory.EndAccess(buffer, &state));
  EXPECT_FALSE(wgpu::SharedBufferMemory().CreateBuffer());
}

}  // namespace
}  // namespace program
