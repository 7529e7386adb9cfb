// The layer over Vulkan, tested directly: what the public API cannot easily show.

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <random>
#include <thread>

#include "vulkan/descriptors.h"
#include "vulkan/formats.h"
#include "vulkan/limits.h"
#include "vulkan/memory.h"

namespace skua::vk {
namespace {

using testing::IsSubstring;

constexpr uint64_t kMiB = 1 << 20;

TEST(Tlsf, RandomUseNeverOverlapsAndEndsWhollyFree) {
  constexpr uint32_t kSize = 1 << 16;
  for (uint32_t seed = 0; seed < 20; ++seed) {
    std::mt19937 random(seed);
    Tlsf tlsf;
    std::map<uint32_t, std::pair<uint32_t, Tlsf::Id>> live;  // By offset: the end, and the id.
    live[0] = {1, tlsf.addRegion(&tlsf, kSize, 1).id};
    const auto freeOne = [&] {
      const auto victim = std::next(live.begin(), random() % live.size());
      const bool whole = tlsf.free(victim->second.second).has_value();
      live.erase(victim);
      EXPECT_EQ(whole, live.empty());
    };

    for (int step = 0; step < 5000; ++step) {
      if (!live.empty() && random() % 5 < 2) {
        freeOne();
        continue;
      }
      const uint32_t size = 1 + random() % (1U << random() % 12);
      const uint32_t alignment = 1U << random() % 8;
      const auto range = tlsf.allocate(size, alignment);
      if (!range) {
        // It may refuse only if no gap is comfortably large enough.
        uint32_t start = 0;
        uint32_t largest = 0;
        for (const auto& [offset, rest] : live) {
          largest = std::max(largest, offset - start);
          start = rest.first;
        }
        ASSERT_LT(std::max(largest, kSize - start), (size + alignment) * 17 / 16 + 1);
        continue;
      }
      ASSERT_EQ(range->offset % alignment, 0U);
      const auto next = live.lower_bound(range->offset);
      ASSERT_LE(range->offset + size, next == live.end() ? kSize : next->first);
      ASSERT_GE(range->offset, next == live.begin() ? 0 : std::prev(next)->second.first);
      live[range->offset] = {range->offset + size, range->id};
    }
    while (!live.empty()) freeOne();
    EXPECT_TRUE(tlsf.allocate(kSize, 1));
  }
}

TEST(Tlsf, RemovedRegionIsNotUsedAgain) {
  constexpr uint32_t kLargest = 1U << 30;
  Tlsf tlsf;
  int first = 0;
  int second = 0;
  const Tlsf::Range range = tlsf.addRegion(&first, 100, 10);
  tlsf.addRegion(&second, kLargest, kLargest - 50);
  tlsf.removeRegion(tlsf.free(range.id).value());
  EXPECT_FALSE(tlsf.allocate(51, 1));
  EXPECT_FALSE(tlsf.allocate(kLargest, 1U << 20));
  EXPECT_EQ(tlsf.allocate(50, 1).value().region, &second);
}

TEST(Limits, RequiredLimitsImproveOnTheDefaultsWithinTheAdapters) {
  WGPULimits supported = defaultLimits();
  supported.maxBindGroups = 8;
  supported.maxStorageBuffersPerShaderStage = 16;
  supported.minUniformBufferOffsetAlignment = 64;

  WGPUCompatibilityModeLimits perStage = WGPU_COMPATIBILITY_MODE_LIMITS_INIT;
  perStage.maxStorageBuffersInVertexStage = 12;
  WGPULimits required = WGPU_LIMITS_INIT;
  required.nextInChain = &perStage.chain;
  required.maxBindGroups = 6;
  required.maxBufferSize = 1;
  required.minUniformBufferOffsetAlignment = 128;
  auto limits = resolveLimits(&required, supported);
  ASSERT_TRUE(limits);
  EXPECT_EQ(limits->maxBindGroups, 6U);
  EXPECT_EQ(limits->maxBufferSize, 256 * kMiB);
  EXPECT_EQ(limits->minUniformBufferOffsetAlignment, 128U);
  EXPECT_EQ(limits->maxStorageBuffersPerShaderStage, 12U);

  const auto refusal = [&] {
    return std::string(resolveLimits(&required, supported).error().message());
  };
  perStage.maxStorageBuffersInVertexStage = 17;
  EXPECT_PRED_FORMAT2(IsSubstring, "maxStorageBuffersInVertexStage of 17", refusal());
  required.minUniformBufferOffsetAlignment = 96;
  EXPECT_PRED_FORMAT2(IsSubstring, "not a power of two", refusal());
  required.maxBindGroups = 9;
  EXPECT_PRED_FORMAT2(IsSubstring, "maxBindGroups of 9 is beyond the adapter's 8", refusal());
}

TEST(Formats, AbilitiesFollowTheFeatures) {
  const PhysicalDevice physical = {.stencil8 = VK_FORMAT_D24_UNORM_S8_UINT};
  const FormatTable core(physical, {});
  const FormatTable tier2(physical, {WGPUFeatureName_TextureFormatsTier2});
  for (const Format& format : core) {
    EXPECT_EQ(core.find(format.format), &format);
    EXPECT_EQ(format.srgbPair ? core[format.srgbPair].srgbPair : format.format, format.format);
  }
  EXPECT_FALSE(core.find(WGPUTextureFormat_Undefined));
  EXPECT_FALSE(core.find(static_cast<WGPUTextureFormat>(WGPUTextureFormat_ASTC12x12UnormSrgb + 1)));
  EXPECT_FALSE(core[WGPUTextureFormat_R16Unorm].enabled);
  EXPECT_TRUE(tier2[WGPUTextureFormat_R16Unorm].enabled);
  EXPECT_FALSE(core[WGPUTextureFormat_RG11B10Ufloat].renderable);
  EXPECT_TRUE(tier2[WGPUTextureFormat_RG11B10Ufloat].resolve);
  EXPECT_FALSE(core[WGPUTextureFormat_R8Unorm].storageWrite);
  EXPECT_TRUE(tier2[WGPUTextureFormat_R8Unorm].storageReadWrite);
  EXPECT_EQ(core[WGPUTextureFormat_ASTC12x12UnormSrgb].vkFormat, VK_FORMAT_ASTC_12x12_SRGB_BLOCK);
  EXPECT_FALSE(core[WGPUTextureFormat_Stencil8].hasDepth());
  EXPECT_TRUE(core[WGPUTextureFormat_Stencil8].vkAspects & VK_IMAGE_ASPECT_DEPTH_BIT);
}

// Stands in for one entry of every table that is loaded while it lives.
class Replacement {
 public:
  template <typename Function>
  Replacement(const char* name, Function* function) {
    name_ = name;
    function_ = reinterpret_cast<PFN_vkVoidFunction>(function);
    setInterceptor([](const char* entry, PFN_vkVoidFunction original) {
      if (std::strcmp(entry, name_) != 0) return original;
      real = original;
      return function_;
    });
  }
  ~Replacement() { setInterceptor(nullptr); }

  static inline PFN_vkVoidFunction real;

 private:
  static inline const char* name_;
  static inline PFN_vkVoidFunction function_;
};

TEST(Instance, OldDriverIsRefusedWithAdvice) {
  const Replacement old(
      "vkGetPhysicalDeviceProperties",
      +[](VkPhysicalDevice device, VkPhysicalDeviceProperties* out) {
        reinterpret_cast<PFN_vkGetPhysicalDeviceProperties>(Replacement::real)(device, out);
        out->apiVersion = VK_API_VERSION_1_2;
      });
  const auto instance = Instance::create();
  ASSERT_FALSE(instance);
  const std::string message(instance.error().message());
  EXPECT_PRED_FORMAT2(IsSubstring, "only Vulkan 1.2", message);
  EXPECT_PRED_FORMAT2(IsSubstring, "install a Vulkan 1.3 driver", message);
}

class OnDevice : public testing::Test, private Spares::Sweeper {
 protected:
  void scheduleSweep() noexcept override {}

  void SetUp() override {
    auto instance = Instance::create();
    ASSERT_TRUE(instance) << instance.error().message();
    auto created = Device::create(*instance, (*instance)->physicalDevices.front());
    ASSERT_TRUE(created) << created.error().message();
    device = std::move(*created);
  }

  std::unique_ptr<Device> device;
  Spares spares{*this};
};

TEST(MemoryTypes, BulkUploadsLieInTheGpuOnlyIfTheCpuCanReachAllOfIt) {
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags kHost =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkPhysicalDeviceMemoryProperties memory{
      .memoryTypeCount = 4,
      .memoryTypes = {{kLocal, 0},
                      {kHost, 1},
                      {kHost | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, 1},
                      {kLocal | kHost, 2}},
      .memoryHeapCount = 3,
      .memoryHeaps = {{8192 * kMiB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
                      {16'384 * kMiB},
                      {256 * kMiB, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
  EXPECT_EQ(chooseType(memory, 0xF, MemoryUse::BulkUpload), 1U);
  memory.memoryTypes[3].heapIndex = 0;
  EXPECT_EQ(chooseType(memory, 0xF, MemoryUse::BulkUpload), 3U);
  EXPECT_EQ(chooseType(memory, 0xF, MemoryUse::CachedUpload), 2U);
  EXPECT_EQ(chooseType(memory, 0xF, MemoryUse::Device), 0U);
}

TEST_F(OnDevice, SmallBuffersShareABlockAndKeepTheirBytes) {
  MemoryAllocator allocator(*device, spares, true);
  std::vector<BufferRange> ranges;
  for (int i = 0; i < 200; ++i) {
    auto range = allocator.createBuffer(i * 37, MemoryUse::Upload,
                                        i % 2 ? Sharing::Shared : Sharing::OwnBuffer);
    ASSERT_TRUE(range);
    ASSERT_GE(range->size, i * 37U);
    EXPECT_NE(range->mapped[range->size - 1], std::byte{0});
    std::memset(range->mapped, i, range->size);
    ranges.push_back(*range);
  }
  EXPECT_EQ(ranges[1].buffer, ranges[3].buffer);
  EXPECT_NE(ranges[0].buffer, ranges[2].buffer);
  EXPECT_EQ(allocator.statistics().reservedBytes, 4 * kMiB);
  for (int i = 0; i < 200; ++i) {
    EXPECT_EQ(ranges[i].mapped[0], std::byte(i));
    EXPECT_EQ(ranges[i].mapped[ranges[i].size - 1], std::byte(i));
    EXPECT_FALSE(allocator.free(ranges[i])) << "the only block is the reserve";
  }
  EXPECT_EQ(allocator.statistics().allocatedBytes, 0U);
}

TEST_F(OnDevice, TrimGivesBackAllButOneBlockAndTwoSweepsThatToo) {
  MemoryAllocator allocator(*device, spares);
  std::vector<BufferRange> ranges;
  for (int i = 0; i < 40; ++i) {
    auto range = allocator.createBuffer((i ? 3 : 50) * kMiB, MemoryUse::Device, Sharing::Shared);
    ASSERT_TRUE(range);
    ranges.push_back(*range);
  }
  const uint64_t reserved = allocator.statistics().reservedBytes;
  EXPECT_TRUE(allocator.free(ranges.front())) << "nothing has asked for the like again";
  for (size_t i = ranges.size() - 1; i > 0; --i) allocator.free(ranges[i]);
  EXPECT_EQ(allocator.statistics().reservedBytes, reserved);
  allocator.trim();
  EXPECT_EQ(allocator.statistics().reservedBytes, 8 * kMiB);
  EXPECT_EQ(spares.bytes(SpareKind::Blocks), 8 * kMiB);

  spares.sweep();
  EXPECT_EQ(allocator.statistics().reservedBytes, 8 * kMiB) << "it may have been used just now";
  spares.sweep();
  EXPECT_EQ(allocator.statistics().reservedBytes + spares.bytes(SpareKind::Blocks), 0U);
}

TEST_F(OnDevice, ABlockThatIsAskedForAgainOutlastsATrimButNotTwoSweeps) {
  MemoryAllocator allocator(*device, spares);
  // Returns whether the block is kept. That takes a second step soon after the first.
  const auto step = [&] {
    auto range = allocator.createBuffer(20 * kMiB, MemoryUse::Device, Sharing::Shared);
    const bool isKept = range && !allocator.free(*range);
    allocator.trim();
    EXPECT_EQ(allocator.statistics().reservedBytes, isKept ? 20 * kMiB : 0);
    return isKept;
  };
  EXPECT_FALSE(step());
  for (int attempt = 0; attempt < 100 && !step(); ++attempt) {
  }
  spares.sweep();
  EXPECT_EQ(spares.bytes(SpareKind::Blocks), 20 * kMiB);
  spares.sweep();
  EXPECT_EQ(allocator.statistics().reservedBytes + spares.bytes(SpareKind::Blocks), 0U);
}

TEST_F(OnDevice, WhenTheDriverRefusesABlockASmallerOneIsTried) {
  static PFN_vkAllocateMemory real;
  real = device->fn.AllocateMemory.function;
  device->fn.AllocateMemory.function = [](VkDevice handle, const VkMemoryAllocateInfo* info,
                                          const VkAllocationCallbacks*, VkDeviceMemory* out) {
    return info->allocationSize > kMiB ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                       : real(handle, info, nullptr, out);
  };
  MemoryAllocator allocator(*device, spares);
  const auto tooLarge = allocator.createBuffer(2 * kMiB, MemoryUse::Device, Sharing::OwnBuffer);
  ASSERT_FALSE(tooLarge);
  EXPECT_EQ(tooLarge.error().kind(), ErrorKind::OutOfMemory);
  auto small = allocator.createBuffer(4096, MemoryUse::Device, Sharing::Shared);
  ASSERT_TRUE(small);
  EXPECT_EQ(allocator.statistics().reservedBytes, 4096U);
  allocator.free(*small);
}

TEST_F(OnDevice, ThreadsAllocateFreeAndTrimAtOnce) {
  MemoryAllocator allocator(*device, spares);
  std::vector<std::thread> threads;
  for (int id = 1; id <= 4; ++id) {
    threads.emplace_back([&allocator, id] {
      for (int i = 0; i < 300; ++i) {
        auto range =
            allocator.createBuffer((1 + i % 9) * kMiB, MemoryUse::Readback, Sharing::Shared);
        ASSERT_TRUE(range);
        range->mapped[0] = std::byte(id);
        std::this_thread::yield();
        EXPECT_EQ(range->mapped[0], std::byte(id));
        if (allocator.free(*range)) allocator.trim();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(allocator.statistics().allocatedBytes, 0U);
  allocator.setFrugal(true);
  EXPECT_LE(allocator.statistics().reservedBytes, 32 * kMiB);
}

TEST_F(OnDevice, DescriptorSetsAreDistinctAndRecycled) {
  const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                VK_SHADER_STAGE_COMPUTE_BIT};
  const VkDescriptorSetLayoutCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = 1,
      .pBindings = &binding};
  VkDescriptorSetLayout layout = VK_NULL_HANDLE;
  ASSERT_EQ(device->fn.CreateDescriptorSetLayout(device->handle, &info, nullptr, &layout),
            VK_SUCCESS);
  {
    DescriptorAllocator allocator(*device, spares, nullptr, layout, {&binding, 1});
    constexpr size_t kCount = 128;  // It fills the pools.
    std::map<VkDescriptorSet, DescriptorSet> sets;
    for (size_t i = 0; i < kCount; ++i) {
      const DescriptorSet set = *allocator.allocate();
      sets[set.handle] = set;
    }
    EXPECT_EQ(sets.size(), kCount);
    for (const auto& [handle, set] : sets) allocator.free(set);
    EXPECT_GT(spares.bytes(SpareKind::Descriptors), 0U);
    for (size_t i = 0; i < kCount; ++i) EXPECT_EQ(sets.erase(allocator.allocate()->handle), 1U);
    EXPECT_EQ(spares.bytes(SpareKind::Descriptors), 0U);
  }
  device->fn.DestroyDescriptorSetLayout(device->handle, layout, nullptr);
}

}  // namespace
}  // namespace skua::vk
