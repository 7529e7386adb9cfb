// Dawn's shared texture memory, shared fences and host-mapped pointers, in libwebgpu_dawn. The
// memory comes from a second device, which exports it through skua.h.

#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include <atomic>

#include "program.h"
// It must follow the drop-in's headers.
#include <skua/skua.h>

namespace program {
namespace {

using Feature = wgpu::FeatureName;

// ---- Host-mapped pointers ----

class HostPointer : public Program {
 protected:
  void SetUp() override {
    if (!adapter.HasFeature(Feature::HostMappedPointer)) GTEST_SKIP() << "the driver has none";
    given.pointer = page->words;
    given.userdata = &disposals;
    given.disposeCallback = [](void* count) { ++*static_cast<std::atomic<int>*>(count); };
  }

  struct alignas(65536) Page {
    uint32_t words[16384];
  };
  const std::unique_ptr<Page> page = std::make_unique<Page>();
  std::atomic<int> disposals{0};
  wgpu::BufferHostMappedPointer given;
  wgpu::BufferDescriptor desc{&given, {}, kCopies, sizeof(Page)};
};

TEST_F(HostPointer, TheBufferIsTheProgramsMemoryUntilThatIsDisposedOf) {
  wgpu::DawnHostMappedPointerLimits pointers;
  wgpu::Limits limits{&pointers};
  ASSERT_TRUE(adapter.GetLimits(&limits));
  EXPECT_LE(pointers.hostMappedPointerAlignment, sizeof(Page));
  ASSERT_EQ(connect({Feature::HostMappedPointer}, {.requiredLimits = &limits}), "");

  const wgpu::Buffer buffer = device.CreateBuffer(&desc);
  page->words[0] = 41;
  submit([&](auto& encoder) {
    encoder.CopyBufferToBuffer(bufferWith({42}, kCopies), 0, buffer, 4, 4);
  });
  EXPECT_EQ(read(buffer)[0], 41U);
  EXPECT_EQ(page->words[1], 42U);
  EXPECT_EQ(disposals, 0);
  buffer.Destroy();
  device = nullptr;
  EXPECT_EQ(disposals, 1);
}

TEST_F(HostPointer, MemoryThatIsRefusedStaysThePrograms) {
  ASSERT_EQ(connect(), "");
  EXPECT_MENTIONS(errorOf([&] { device.CreateBuffer(&desc); }),
                  "lacks the feature HostMappedPointer");
  instance.RequestAdapter(nullptr, kAtOnce,
                          [&](auto, wgpu::Adapter found, auto) { adapter = found; });
  ASSERT_EQ(connect({Feature::HostMappedPointer}), "");
  given.pointer = page->words + 1;
  EXPECT_MENTIONS(errorOf([&] { device.CreateBuffer(&desc); }), "must start at a multiple");
  EXPECT_EQ(disposals, 0);
}

// ---- Shared texture memory ----

// It stands for the Vulkan code of a program's own, and has a row of four texels.
class Exporter : public Program {
 public:
  void TestBody() override {}

  void exportRow(const Words& texels) {
    ASSERT_EQ(connect({static_cast<Feature>(WGPUFeatureName_SkuaSharedMemoryOpaqueFD)}), "");
    WGPUSkuaExportableMemory exportable = WGPU_SKUA_EXPORTABLE_MEMORY_INIT;
    wgpu::TextureDescriptor desc;
    desc.nextInChain = reinterpret_cast<wgpu::ChainedStruct*>(&exportable);
    desc.usage = wgpu::TextureUsage::CopySrc | wgpu::TextureUsage::CopyDst;
    desc.size = {4};
    desc.format = wgpu::TextureFormat::RGBA8Unorm;
    row = device.CreateTexture(&desc);
    wgpuTextureSkuaBeginAccess(row.Get(), nullptr);
    const wgpu::TexelCopyTextureInfo all{row};
    const wgpu::TexelCopyBufferLayout layout;
    device.GetQueue().WriteTexture(&all, texels.data(), 16, &layout, &desc.size);
    wgpuTextureSkuaEndAccess(row.Get(), nullptr);
    read(bufferWith({0}, kCopies));  // This waits for the queue.
    wgpuTextureSkuaExportMemory(row.Get(), &handle);
  }

  Words readRow() const {
    wgpuTextureSkuaBeginAccess(row.Get(), nullptr);
    return read(row);
  }

  wgpu::Texture row;
  WGPUSkuaMemoryHandle handle = WGPU_SKUA_MEMORY_HANDLE_INIT;
};

// The parameter is the feature for fences, or else one that stands for none.
class TextureMemory : public Program, public testing::WithParamInterface<Feature> {
 protected:
  void SetUp() override {
    if (!adapter.HasFeature(Feature::SharedTextureMemoryOpaqueFD) ||
        !adapter.HasFeature(GetParam())) {
      GTEST_SKIP() << "the driver lacks this kind of handle";
    }
    ASSERT_EQ(connect({Feature::SharedTextureMemoryOpaqueFD, GetParam()}), "");
    exporter.exportRow({1, 2, 3, 4});
    image.flags = exporter.handle.imageFlags;
    image.usage = exporter.handle.imageUsage;
    opaque.vkImageCreateInfo = &image;
    opaque.memoryFD = exporter.handle.fd;
    opaque.memoryTypeIndex = exporter.handle.memoryTypeIndex;
    opaque.allocationSize = exporter.handle.size;
    opaque.dedicatedAllocation = exporter.handle.dedicated != 0;
    memory = device.ImportSharedTextureMemory(&memoryDesc);
    close(exporter.handle.fd);
    beginLayouts.oldLayout = beginLayouts.newLayout = VK_IMAGE_LAYOUT_GENERAL;
    begin.nextInChain = &beginLayouts;
    begin.initialized = true;
    end.nextInChain = &endLayouts;
  }

  // Exports the fence and imports that again, as the two sides of a real program would.
  wgpu::SharedFence passedOn(const wgpu::SharedFence& fence) const {
    wgpu::SharedFenceExportInfo info;
    fence.ExportInfo(&info);
    return info.type == wgpu::SharedFenceType::SyncFD
               ? passedOn<wgpu::SharedFenceSyncFDExportInfo, wgpu::SharedFenceSyncFDDescriptor>(
                     fence)
               : passedOn<wgpu::SharedFenceVkSemaphoreOpaqueFDExportInfo,
                          wgpu::SharedFenceVkSemaphoreOpaqueFDDescriptor>(fence);
  }

  template <typename Exported, typename Imported>
  wgpu::SharedFence passedOn(const wgpu::SharedFence& fence) const {
    Exported exported;
    wgpu::SharedFenceExportInfo info{&exported};
    fence.ExportInfo(&info);
    Imported imported;
    imported.handle = exported.handle;
    const wgpu::SharedFenceDescriptor desc{&imported};
    return device.ImportSharedFence(&desc);
  }

  Exporter exporter;
  VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                          .imageType = VK_IMAGE_TYPE_2D,
                          .format = VK_FORMAT_R8G8B8A8_UNORM,
                          .extent = {4, 1, 1},
                          .mipLevels = 1,
                          .arrayLayers = 1,
                          .samples = VK_SAMPLE_COUNT_1_BIT};
  wgpu::SharedTextureMemoryOpaqueFDDescriptor opaque;
  wgpu::SharedTextureMemoryDescriptor memoryDesc{&opaque};
  wgpu::SharedTextureMemory memory;
  wgpu::SharedTextureMemoryVkImageLayoutBeginState beginLayouts;
  wgpu::SharedTextureMemoryBeginAccessDescriptor begin;
  wgpu::SharedTextureMemoryVkImageLayoutEndState endLayouts;
  wgpu::SharedTextureMemoryEndAccessState end;
};

constexpr const char* kFenceNames[] = {"NoFences", "SyncFD", "OpaqueFD"};

INSTANTIATE_TEST_SUITE_P(With, TextureMemory,
                         testing::Values(Feature::DawnNative, Feature::SharedFenceSyncFD,
                                         Feature::SharedFenceVkSemaphoreOpaqueFD),
                         [](const auto& info) { return kFenceNames[info.index]; });

TEST_P(TextureMemory, ItsTexturesTakeTurnsAndShareTheExportersTexels) {
  wgpu::SharedTextureMemoryProperties properties;
  ASSERT_TRUE(memory.GetProperties(&properties));
  EXPECT_EQ(properties.usage, wgpu::TextureUsage::CopySrc | wgpu::TextureUsage::CopyDst);
  EXPECT_EQ(properties.format, wgpu::TextureFormat::RGBA8Unorm);
  EXPECT_EQ(properties.size.width, 4U);

  const wgpu::Texture first = memory.CreateTexture();
  const wgpu::Texture second = memory.CreateTexture();
  ASSERT_TRUE(memory.BeginAccess(first, &begin));
  EXPECT_MENTIONS(errorOf([&] { memory.BeginAccess(second, &begin); }), "already has access");
  EXPECT_MENTIONS(errorOf([&] { read(second); }), "is without access");
  EXPECT_EQ(read(first), (Words{1, 2, 3, 4}));
  const wgpu::TexelCopyTextureInfo corner{first};
  const wgpu::TexelCopyBufferLayout layout;
  const wgpu::Extent3D texel{1};
  device.GetQueue().WriteTexture(&corner, &kWhite, 4, &layout, &texel);
  ASSERT_TRUE(memory.EndAccess(first, &end));
  EXPECT_TRUE(end.initialized);
  EXPECT_EQ(endLayouts.newLayout, VK_IMAGE_LAYOUT_GENERAL);
  ASSERT_EQ(end.fenceCount, GetParam() == Feature::DawnNative ? 0U : 1U);

  const wgpu::SharedFence fence = end.fenceCount != 0 ? passedOn(end.fences[0]) : nullptr;
  begin.fenceCount = begin.signaledValueCount = end.fenceCount;
  begin.fences = &fence;
  begin.signaledValues = end.signaledValues;
  ASSERT_TRUE(memory.BeginAccess(second, &begin));
  ASSERT_TRUE(memory.EndAccess(second, &end));
  read(bufferWith({0}, kCopies));
  EXPECT_EQ(exporter.readRow(), (Words{kWhite, 2, 3, 4}));
}

TEST_P(TextureMemory, WhatIsNotInitializedIsZeroEvenIfTheTextureIsDestroyedBeforeTheEnd) {
  const wgpu::Texture texture = memory.CreateTexture();
  begin.initialized = false;
  ASSERT_TRUE(memory.BeginAccess(texture, &begin));
  texture.Destroy();
  EXPECT_TRUE(memory.EndAccess(texture, &end));
  EXPECT_TRUE(end.initialized);
  read(bufferWith({0}, kCopies));
  EXPECT_EQ(exporter.readRow(), Words(4));
  EXPECT_TRUE(memory.BeginAccess(memory.CreateTexture(), &begin));
  EXPECT_FALSE(memory.IsDeviceLost());
  device = nullptr;
  EXPECT_TRUE(memory.IsDeviceLost());
}

TEST_P(TextureMemory, WorkArrivesEvenIfTheDeviceIsDestroyedBeforeTheEnd) {
  const wgpu::Texture texture = memory.CreateTexture();
  ASSERT_TRUE(memory.BeginAccess(texture, &begin));
  const wgpu::TexelCopyTextureInfo corner{texture};
  const wgpu::TexelCopyBufferLayout layout;
  const wgpu::Extent3D texel{1};
  device.GetQueue().WriteTexture(&corner, &kWhite, 4, &layout, &texel);
  device.Destroy();
  ASSERT_TRUE(memory.EndAccess(texture, &end));
  EXPECT_TRUE(end.initialized && end.fenceCount == 0);
  EXPECT_EQ(exporter.readRow(), (Words{kWhite, 2, 3, 4}));
}

TEST_P(TextureMemory, MisuseIsNamed) {
  const wgpu::Texture texture = memory.CreateTexture();
  EXPECT_MENTIONS(errorOf([&] { memory.BeginAccess(newRow(), &begin); }), "not created from");
  EXPECT_MENTIONS(errorOf([&] { memory.EndAccess(texture, &end); }), "has no access");
  begin.nextInChain = nullptr;
  EXPECT_MENTIONS(errorOf([&] { memory.BeginAccess(texture, &begin); }), "VkImageLayoutBeginState");
  wgpu::TextureDescriptor desc;
  desc.usage = wgpu::TextureUsage::RenderAttachment;
  desc.format = wgpu::TextureFormat::RGBA8Unorm;
  desc.size = {2};
  EXPECT_MENTIONS(errorOf([&] { memory.CreateTexture(&desc); }), "size differs");
  desc.size = {4};
  EXPECT_MENTIONS(errorOf([&] { memory.CreateTexture(&desc); }), "needs the VkImageUsageFlags");

  const auto import = [&] { memory = device.ImportSharedTextureMemory(&memoryDesc); };
  opaque.memoryFD = -1;
  EXPECT_MENTIONS(errorOf(import), "no open file descriptor");
  EXPECT_MENTIONS(errorOf([&] { memory.CreateTexture(); }), "is invalid");
  image.mipLevels = 2;
  EXPECT_MENTIONS(errorOf(import), "one mip level");
  wgpu::SharedTextureMemoryDmaBufDescriptor dmaBuf;
  memoryDesc.nextInChain = &dmaBuf;
  EXPECT_MENTIONS(errorOf(import), "DmaBufDescriptor [Skua lacks");
}

TEST_F(Program, AFenceNeedsItsFeature) {
  ASSERT_EQ(connect(), "");
  const wgpu::SharedFenceSyncFDDescriptor syncFile;
  const wgpu::SharedFenceDescriptor desc{&syncFile};
  wgpu::SharedFence fence;
  EXPECT_MENTIONS(errorOf([&] { fence = device.ImportSharedFence(&desc); }), "SharedFenceSyncFD");
  wgpu::SharedFenceSyncFDExportInfo exported;
  wgpu::SharedFenceExportInfo info{&exported};
  EXPECT_MENTIONS(errorOf([&] { fence.ExportInfo(&info); }), "is invalid");
}

}  // namespace
}  // namespace program
