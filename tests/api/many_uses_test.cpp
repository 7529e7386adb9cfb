// One texture or mapping with very many uses, in an unfriendly order. The benchmarks show what each
// use costs; these tests show that the structures which keep that cost down give the right answers.

#include <algorithm>
#include <random>

#include "objects.h"

namespace skua::test {
namespace {

constexpr uint32_t kLayers = 200;  // Not a multiple of 64, and more than three times that.
constexpr uint32_t kLevels = 3;

class ManyUses : public ObjectTest {
 protected:
  struct Range {
    uint32_t level, levelCount, layer, layerCount;

    bool has(uint32_t otherLevel, uint32_t otherLayer) const {
      return otherLevel - level < levelCount && otherLayer - layer < layerCount;
    }
  };

  uint32_t below(uint32_t count) { return random() % count; }

  Range randomRange(uint32_t mostLayers) {
    const uint32_t level = below(kLevels);
    const uint32_t layer = below(kLayers);
    return {level, 1 + below(kLevels - level), layer,
            1 + below(std::min(mostLayers, kLayers - layer))};
  }

  TextureView viewOfRange(const Range& range, WGPUTextureViewDimension dimension) const {
    return newView(texture, {.dimension = dimension,
                             .baseMipLevel = range.level,
                             .mipLevelCount = range.levelCount,
                             .baseArrayLayer = range.layer,
                             .arrayLayerCount = range.layerCount});
  }

  void bind(const Range& range, const BindGroupLayout& layout) const {
    const BindGroup group = bindGroup(layout, {viewOfRange(range, kArray)});
    wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
  }

  static constexpr auto kArray = WGPUTextureViewDimension_2DArray;
  static constexpr auto kFormat = WGPUTextureFormat_R32Uint;

  std::mt19937 random;
  const Texture texture = newTexture({.label = "atlas",
                                      .usage = kTarget | kSampled | WGPUTextureUsage_StorageBinding,
                                      .size = {4, 4, kLayers},
                                      .format = kFormat,
                                      .mipLevelCount = kLevels});
  const BindGroupLayout reading =
      newGroupLayout({{.visibility = WGPUShaderStage_Fragment,
                       .texture = {nullptr, WGPUTextureSampleType_Uint, kArray}}});
  const BindGroupLayout writing = newGroupLayout(
      {{.visibility = WGPUShaderStage_Fragment,
        .storageTexture = {nullptr, WGPUStorageTextureAccess_WriteOnly, kFormat, kArray}}});
};

TEST_F(ManyUses, APassIsInvalidExactlyIfAReadAndAWriteShareASubresource) {
  int conflictCount = 0;
  constexpr int kPassCount = 60;
  for (int i = 0; i < kPassCount; ++i) {
    std::vector<Range> reads;
    std::vector<Range> writes;
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    begin();
    for (int use = 0; use < 4; ++use) {
      bind(reads.emplace_back(randomRange(24)), reading);
      writes.push_back(randomRange(8));
      writes.back().levelCount = 1;
      bind(writes.back(), writing);
    }
    end();
    bool conflicts = false;
    for (uint32_t cell = 0; cell < kLevels * kLayers; ++cell) {
      const auto hasCell = [&](const Range& range) {
        return range.has(cell / kLayers, cell % kLayers);
      };
      conflicts |= std::any_of(reads.begin(), reads.end(), hasCell) &&
                   std::any_of(writes.begin(), writes.end(), hasCell);
    }
    EXPECT_EQ(popError().empty(), !conflicts) << "pass " << i;
    conflictCount += conflicts;
  }
  EXPECT_GT(conflictCount, 10);
  EXPECT_LT(conflictCount, kPassCount - 10);
}

TEST_F(ManyUses, TheOneConflictAmongThousandsOfUsesIsFoundAndNamed) {
  const auto bindThousands = [&] {
    for (int use = 0; use < 1000; ++use) {
      bind({below(kLevels), 1, 2 * below(kLayers / 2), 1}, reading);
      bind({below(kLevels), 1, 2 * below(kLayers / 2) + 1, 1}, writing);
    }
  };
  begin();
  bindThousands();
  end();
  EXPECT_INVALID_IN_PASS("mip level 2, layer 131 of texture \"atlas\"", bindThousands();
                         bind({2, 1, 131, 1}, writing); bind({2, 1, 131, 1}, reading));
}

// Passes store or discard single subresources, and copies read ranges of them in between.
TEST_F(ManyUses, DiscardedSubresourcesReadAsZeroAndStoredOnesDoNot) {
  constexpr uint32_t kRowWords = 64;
  std::vector<uint32_t> model(size_t{kLevels} * kLayers);
  std::vector<std::pair<Buffer, Words>> copies;
  encoder = createEncoder();
  for (uint32_t step = 1; step <= 1500; ++step) {
    const Range range = randomRange(kLayers);
    uint32_t* cells = &model[range.level * kLayers + range.layer];
    if (step % 50 != 0) {
      const TextureView cell =
          viewOfRange({range.level, 1, range.layer, 1}, WGPUTextureViewDimension_2D);
      WGPURenderPassColorAttachment color = cleared(cell, {static_cast<double>(step)});
      color.storeOp = below(2) == 0 ? WGPUStoreOp_Store : WGPUStoreOp_Discard;
      wgpuRenderPassEncoderEnd(RenderPassEncoder(beginRenderPass(encoder, {color})));
      *cells = color.storeOp == WGPUStoreOp_Store ? step : 0;
      continue;
    }
    const Buffer buffer = createBuffer(uint64_t{4} * kRowWords * range.layerCount);
    const WGPUTexelCopyTextureInfo source{texture, range.level, {0, 0, range.layer}};
    const WGPUTexelCopyBufferInfo destination{{0, 4 * kRowWords, 1}, buffer};
    const WGPUExtent3D size{1, 1, range.layerCount};
    wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &size);
    copies.emplace_back(buffer, Words(cells, cells + range.layerCount));
    if (step % 500 == 0) submit(std::exchange(encoder, createEncoder()));
  }
  for (const auto& [buffer, expected] : copies) {
    const Words rows = read(buffer);
    Words found;
    for (size_t i = 0; i < rows.size(); i += kRowWords) found.push_back(rows[i]);
    EXPECT_EQ(found, expected);
  }
}

TEST_F(ManyUses, EachOfManyMappedRangesIsHandedOutOnce) {
  constexpr uint32_t kCount = 20'000;
  const WGPUBufferDescriptor desc{.usage = kStorage, .size = 8 * kCount, .mappedAtCreation = true};
  const Buffer buffer = wgpuDeviceCreateBuffer(device, &desc);
  Words order = sequence(kCount);
  std::shuffle(order.begin(), order.end(), random);
  for (const uint32_t i : order) {
    auto* words = static_cast<uint32_t*>(wgpuBufferGetMappedRange(buffer, size_t{8} * i, 8));
    ASSERT_TRUE(words) << i;
    words[0] = 2 * i;
    words[1] = 2 * i + 1;
  }
  for (const size_t i : {0U, kCount / 2, kCount - 1}) {
    const std::string log =
        logOf([&] { EXPECT_FALSE(wgpuBufferGetMappedRange(buffer, 8 * i, 4)); });
    EXPECT_TRUE(hasError(log, "overlap"));
  }
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(read(buffer), sequence(size_t{2} * kCount));
}

// The ranges are few at first and many later, and some are empty, const or at the buffer's end.
TEST_F(ManyUses, ARangeIsRefusedExactlyIfItOverlapsOneThatWasHandedOut) {
  struct Range {
    size_t offset, end;
    bool isConst;
  };
  for (const size_t size : {252, 256, 4096, 65540}) {
    const WGPUBufferDescriptor desc{.usage = kStorage, .size = size, .mappedAtCreation = true};
    const Buffer buffer = wgpuDeviceCreateBuffer(device, &desc);
    std::vector<Range> given;
    logOf([&] {
      for (int i = 0; i < 2000; ++i) {
        const size_t offset = 8 * (random() % (size / 8 + 1));
        const size_t length =
            std::min<uint64_t>(size - offset, 4 * (random() % (i % 16 == 15 ? 200 : 5)));
        const Range range{offset, offset + length, random() % 4 == 0};
        const bool isFree = std::none_of(given.begin(), given.end(), [&](const Range& other) {
          return range.offset < other.end && other.offset < range.end &&
                 !(range.isConst && other.isConst);
        });
        const void* data = range.isConst ? wgpuBufferGetConstMappedRange(buffer, offset, length)
                                         : wgpuBufferGetMappedRange(buffer, offset, length);
        ASSERT_EQ(data != nullptr, isFree) << length << " bytes at " << offset << " of " << size;
        if (isFree) given.push_back(range);
      }
    });
  }
}

}  // namespace
}  // namespace skua::test
