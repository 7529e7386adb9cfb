// The ways in which large and numerous queue writes travel: in pieces, shared by workers, in rounds
// and in patches. Each is compared with a copy that the CPU keeps.

#include <algorithm>
#include <optional>
#include <random>

#include "drivers/forced.h"
#include "observe.h"

namespace skua::test {
namespace {

struct Kind {
  WGPUTextureFormat format;
  uint32_t blockBytes;
  uint32_t blockSize = 1;
};

constexpr Kind kOneByte{WGPUTextureFormat_R8Uint, 1};
constexpr Kind kTwoBytes{WGPUTextureFormat_RG8Snorm, 2};
constexpr Kind kFourBytes{WGPUTextureFormat_RGBA8UnormSrgb, 4};
constexpr Kind kSixteenBytes{WGPUTextureFormat_RGBA32Float, 16};
constexpr Kind kCompressed{WGPUTextureFormat_BC1RGBAUnorm, 8, 4};

Bytes noise(size_t size) {
  static std::mt19937_64 random;
  Bytes bytes(size + 8);
  for (size_t i = 0; i < size; i += 8) {
    const uint64_t value = random();
    std::memcpy(&bytes[i], &value, 8);
  }
  bytes.resize(size);
  return bytes;
}

// One mip level of a new texture, and what it should hold. Positions and sizes are in texel blocks.
class Mirror {
 public:
  Mirror(const Gpu& gpu, Kind kind, WGPUExtent3D texels, bool is3D = false, uint32_t mip = 0)
      : gpu_(gpu), kind_(kind), mip_(mip) {
    const WGPUTextureDescriptor desc{
        .usage = Gpu::kCopyable | WGPUTextureUsage_TextureBinding,
        .dimension = is3D ? WGPUTextureDimension_3D : WGPUTextureDimension_2D,
        .size = texels,
        .format = kind.format,
        .mipLevelCount = mip + 1,
        .sampleCount = 1};
    texture_ = wgpuDeviceCreateTexture(gpu.device, &desc);
    const auto blocks = [&](uint32_t side) { return ((side >> mip) - 1) / kind.blockSize + 1; };
    size = {blocks(texels.width), blocks(texels.height),
            texels.depthOrArrayLayers >> (is3D ? mip : 0)};
    expected_.resize(offsetOf(0, 0, size.depthOrArrayLayers));
  }

  // With `gap`, the data has that many bytes after each row, and that many rows after each image.
  void write(WGPUOrigin3D at, WGPUExtent3D box, uint32_t gap = 0) {
    const uint32_t rowBytes = box.width * kind_.blockBytes;
    const WGPUTexelCopyBufferLayout layout{gap, rowBytes + gap, box.height + gap};
    const auto rowAt = [&](size_t y, size_t z) {
      return gap + (z * layout.rowsPerImage + y) * layout.bytesPerRow;
    };
    const Bytes data = noise(rowAt(box.height - 1, box.depthOrArrayLayers - 1) + rowBytes);
    for (uint32_t z = 0; z < box.depthOrArrayLayers; ++z) {
      for (uint32_t y = 0; y < box.height; ++y) {
        std::memcpy(&expected_[offsetOf(at.x, at.y + y, at.z + z)], &data[rowAt(y, z)], rowBytes);
      }
    }
    const uint32_t side = kind_.blockSize;
    const WGPUTexelCopyTextureInfo to{texture_, mip_, {at.x * side, at.y * side, at.z}};
    const WGPUExtent3D texels{box.width * side, box.height * side, box.depthOrArrayLayers};
    wgpuQueueWriteTexture(gpu_.queue, &to, data.data(), data.size(), &layout, &texels);
  }

  void writeAnywhere(std::mt19937& random, uint32_t longestSide) {
    const auto pick = [&](uint32_t total, uint32_t longest) {
      const uint32_t length = 1 + random() % std::min(total, longest);
      return std::pair(static_cast<uint32_t>(random() % (total - length + 1)), length);
    };
    const auto [x, width] = pick(size.width, longestSide);
    const auto [y, height] = pick(size.height, longestSide);
    const auto [z, depth] = pick(size.depthOrArrayLayers, 2);
    write({x, y, z}, {width, height, depth}, random() % 3);
  }

  bool isRight() const {
    const Bytes found = gpu_.readTexture(texture_, {mip_, kind_.blockBytes, kind_.blockSize});
    return found.size() == expected_.size() &&
           std::memcmp(found.data(), expected_.data(), found.size()) == 0;
  }

  WGPUExtent3D size;

 private:
  size_t offsetOf(size_t x, size_t y, size_t z) const {
    return ((z * size.height + y) * size.width + x) * kind_.blockBytes;
  }

  const Gpu& gpu_;
  const Kind kind_;
  const uint32_t mip_;
  Texture texture_;
  Bytes expected_;
};

class Uploads : public GpuTest {
 protected:
  explicit Uploads(const Gpu& gpu = shared(true)) : GpuTest(gpu) {}

  // Whether the writes, once flushed, have called `entry` from `least` to `most` times. They may be
  // split between two flushes or two blocks of staging memory, so this tries again.
  bool causes(std::string_view entry, uint64_t least, uint64_t most,
              const std::function<void()>& writes) const {
    for (int attempt = 0; attempt < 10; ++attempt) {
      wgpuQueueSubmit(queue, 0, nullptr);
      const uint64_t before = callCount(entry);
      writes();
      wgpuQueueSubmit(queue, 0, nullptr);
      if (const uint64_t calls = callCount(entry) - before; least <= calls && calls <= most)
        return true;
    }
    return false;
  }

  // One of the imitated drivers has no compressed formats.
  std::vector<Kind> withCompressed(std::vector<Kind> kinds) const {
    if (wgpuDeviceHasFeature(device, WGPUFeatureName_TextureCompressionBC)) {
      kinds.push_back(kCompressed);
    }
    return kinds;
  }

  std::mt19937 random{1};
};

class Patches : public Uploads {
 protected:
  Patches() : Uploads(gpuForcing("patch_textures", true, {.allFeatures = true})) {}
};

// ---- Large writes ----

TEST_F(Uploads, ALargeImageGoesInBandsAndLeavesTheRestZero) {
  Mirror image(*this, kFourBytes, {2050, 1300, 2});
  const uint64_t submits = callCount("vkQueueSubmit2");
  image.write({1, 2, 1}, {2047, 1297, 1}, 3);
  EXPECT_GE(callCount("vkQueueSubmit2") - submits, 1U);
  EXPECT_TRUE(image.isRight());
}

TEST_F(Uploads, LayersAndSlicesGoAFewAtATime) {
  for (const bool is3D : {false, true}) {
    Mirror whole(*this, kSixteenBytes, {129, 131, 50}, is3D);
    whole.write({}, whole.size, is3D ? 0 : 1);
    EXPECT_TRUE(whole.isRight());
    Mirror part(*this, kOneByte, {1001, 703, 20}, is3D);
    part.write({0, 0, 2}, {1001, 703, 17});
    EXPECT_TRUE(part.isRight());
  }
}

// The level is 4102 x 4102 texels, so its last row and column of blocks are cut short.
TEST_F(Uploads, ALargeCompressedLevelArrivesWholeOrInBands) {
  Mirror level(*this, kCompressed, {8204, 8204, 1}, false, 1);
  level.write({}, level.size);
  EXPECT_TRUE(level.isRight());
  level.write({1, 0, 0}, {1025, 1026, 1}, 1);
  EXPECT_TRUE(level.isRight());
}

TEST_F(Uploads, LargeDepthLayersArriveWhole) {
  const Texture texture = createTexture({2048, 1100, 2}, WGPUTextureFormat_Depth16Unorm);
  const Bytes depths = noise(size_t{2048} * 1100 * 2 * 2);
  writeTexture(texture, depths.data(), {.blockBytes = 2});
  EXPECT_TRUE(readTexture(texture, {.blockBytes = 2}) == depths);
}

TEST_F(Uploads, ThreadsThatWriteAtOnceEachGetTheirOwnData) {
  std::vector<std::unique_ptr<Task>> writers;
  for (uint32_t i = 0; i < 4; ++i) {
    writers.push_back(std::make_unique<Task>([this, i] {
      const Words words = sequence((3 * i + 1) * kMiB / 4 + i, i << 24);
      const Buffer buffer = createBuffer(4 * words.size());
      write(buffer, 0, words);
      EXPECT_TRUE(read(buffer) == words);
    }));
  }
}

TEST_F(OwnDeviceTest, WritesOfAMebibyteNeverStartMoreThanOneWorker) {
  const size_t before = threadsNamed("skua-worker");
  const Words words = sequence(kMiB / 4);
  const Buffer buffer = createBuffer(kMiB);
  for (int i = 0; i < 100; ++i) write(buffer, 0, words);
  EXPECT_TRUE(read(buffer) == words);
  EXPECT_LE(threadsNamed("skua-worker"), before + 1);
}

TEST_F(Uploads, ALargeMappingStartsAsZeroAndIsCopiedInAndOut) {
  const Bytes data = noise(5 * kMiB + 4);
  const WGPUBufferDescriptor desc{
      .usage = kReadback, .size = data.size() + 8, .mappedAtCreation = true};
  const Buffer buffer = wgpuDeviceCreateBuffer(device, &desc);
  Bytes found(desc.size, 1);
  Bytes expected(desc.size);
  ASSERT_EQ(wgpuBufferReadMappedRange(buffer, 0, found.data(), desc.size), WGPUStatus_Success);
  EXPECT_TRUE(found == expected);
  ASSERT_EQ(wgpuBufferWriteMappedRange(buffer, 8, data.data(), data.size()), WGPUStatus_Success);
  wgpuBufferUnmap(buffer);
  std::copy(data.begin(), data.end(), expected.begin() + 8);
  EXPECT_TRUE(readBytes(buffer) == expected);
}

TEST_F(Uploads, ALargeWriteDoesNotWaitForAGpuThatIsBusy) {
  const Bytes data = noise(30 * kMiB);
  const Buffer buffer = createBuffer(data.size());
  GpuHold gpu(device);
  write(buffer, 0, data);
  gpu.release();
  EXPECT_TRUE(readBytes(buffer) == data);
}

// ---- Small writes to buffers ----

// They are in the command buffer itself if the CPU reads staging memory quickly, and else copied.
TEST_F(Uploads, SmallAndMediumWritesToManyBuffersKeepTheirOrder) {
  std::vector<Buffer> buffers(40);
  std::vector<Words> expected(buffers.size(), Words(5000));
  for (Buffer& buffer : buffers) buffer = createBuffer(20'000, kStorage | WGPUBufferUsage_Vertex);
  for (uint32_t i = 0; i < 600; ++i) {
    const size_t which = random() % buffers.size();
    const Words data = sequence(1 + random() % (4000 >> i % 8), i << 16);
    const size_t first = random() % (5000 - data.size());
    write(buffers[which], 4 * first, data);
    std::copy(data.begin(), data.end(), &expected[which][first]);
  }
  for (size_t i = 0; i < buffers.size(); ++i) EXPECT_TRUE(read(buffers[i]) == expected[i]);
}

// ---- Many writes to textures ----

TEST_F(Patches, TheTilesOfAnAtlasAreOnePatchInEveryFormat) {
  for (const Kind kind : withCompressed({kOneByte, kTwoBytes, kFourBytes, kSixteenBytes})) {
    // The compressed level is 150 x 150 texels, so its last blocks are cut short.
    Mirror atlas(*this, kind, {300, 300, 1}, false, 1);
    atlas.write({}, atlas.size);
    EXPECT_TRUE(causes("vkCmdDispatch", 1, 1, [&] {
      for (uint32_t i = 0; i < 70; ++i) {
        atlas.write({atlas.size.width - 3 - i % 10 * 3, atlas.size.height - 4 - i / 10 * 5, 0},
                    {i % 4 == 1 ? 2U : 3U, 4, 1}, i % 2);
      }
    }));
    EXPECT_TRUE(atlas.isRight()) << kind.format;
  }
}

TEST_F(Uploads, OfWritesThatOverlapTheLastWins) {
  for (const Kind kind : withCompressed({kOneByte, kTwoBytes, kSixteenBytes})) {
    for (const uint32_t longestSide : {1, 5, 40}) {
      Mirror textures[] = {Mirror(*this, kind, {204, 180, 1}), Mirror(*this, kind, {64, 60, 9}),
                           Mirror(*this, kOneByte, {90, 50, 12}, true, 1)};
      for (int i = 0; i < 900; ++i) {
        textures[random() % 3].writeAnywhere(random, i % 100 == 99 ? 200 : longestSide);
      }
      for (const Mirror& texture : textures) {
        EXPECT_TRUE(texture.isRight()) << kind.format << ", sides up to " << longestSide;
      }
    }
  }
}

TEST_F(Patches, APatchKeepsTheOrderOfItsRounds) {
  Mirror atlas(*this, kOneByte, {128, 128, 1});
  EXPECT_TRUE(causes("vkCmdDispatch", 3, 3, [&] {
    for (uint32_t shift = 0; shift < 3; ++shift) {
      for (uint32_t i = 0; i < 100; ++i)
        atlas.write({i % 10 * 9 + shift, i / 10 * 9, 0}, {7, 7, 1});
    }
  }));
  EXPECT_TRUE(atlas.isRight());
}

TEST_F(Uploads, WritesThatLaterOnesCoverAreLeftOut) {
  Mirror image(*this, kFourBytes, {16, 16, 1});
  EXPECT_TRUE(causes("vkCmdCopyBufferToImage", 1, 12, [&] {
    for (int i = 0; i < 320; ++i) image.write({4, 4, 0}, {8, 8, 1});
  }));
  EXPECT_TRUE(image.isRight());
}

TEST_F(Uploads, TheLevelsOfManyTexturesShareTheirBarriers) {
  std::vector<Texture> textures(40);
  const Words texels = sequence(256 + 40 + 5);
  EXPECT_TRUE(causes("vkCmdPipelineBarrier2", 1, 20, [&] {
    for (uint32_t i = 0; i < textures.size(); ++i) {
      textures[i] = createTexture({16, 16, 1}, WGPUTextureFormat_R32Uint,
                                  kCopyable | WGPUTextureUsage_TextureBinding, 5);
      for (uint32_t mip = 0; mip < 5; ++mip) writeTexture(textures[i], &texels[i + mip], {mip});
    }
  }));
  for (uint32_t i = 0; i < textures.size(); ++i) {
    const uint32_t mip = i % 5;
    EXPECT_EQ(as<uint32_t>(readTexture(textures[i], {mip})), sequence(256 >> 2 * mip, i + mip));
  }
}

// Each write covers part of a new layer, so the rest of that must be cleared first.
TEST_F(Uploads, NewLayersAreClearedTogetherAndWrittenOnesAreSpared) {
  std::optional<Mirror> layers;
  EXPECT_TRUE(causes("vkCmdClearColorImage", 2, 2, [&] {
    layers.emplace(*this, kFourBytes, WGPUExtent3D{4, 4, 30});
    layers->write({0, 0, 11}, {4, 4, 1});
    for (uint32_t i = 0; i < 30; ++i) layers->write({1, 1, i * 7 % 30}, {2, 2, 1});
  }));
  EXPECT_TRUE(layers->isRight());
}

TEST_F(Patches, TilesAreCopiedWhenTheirKernelCannotBeCompiled) {
  const Fault noCompiler("vkCreateComputePipelines", VK_ERROR_OUT_OF_HOST_MEMORY);
  Mirror atlas(*this, kFourBytes, {64, 64, 1});
  EXPECT_TRUE(eventually([&] {
    for (uint32_t i = 0; i < 64; ++i) atlas.write({i % 8 * 8, i / 8 * 8, 0}, {7, 7, 1});
    EXPECT_TRUE(atlas.isRight());
    return noCompiler.struck();
  }));
}

// Each patch would have a box of 16 MiB.
TEST_F(Patches, ThoseThatWaitForABusyGpuTakeLimitedMemory) {
  Mirror atlas(*this, kSixteenBytes, {1024, 1024, 1});
  const auto writeDiagonal = [&] {
    for (uint32_t i = 0; i < 256; ++i) atlas.write({4 * i, 4 * i, 0}, {4, 4, 1});
  };
  GpuHold gpu(device);
  for (int i = 0; i < 30; ++i) {
    writeDiagonal();
    wgpuQueueSubmit(queue, 0, nullptr);
  }
  EXPECT_LT(memoryOf(device).reservedBytes, 400 * kMiB);
  gpu.release();
  EXPECT_TRUE(atlas.isRight());
  EXPECT_TRUE(causes("vkCmdDispatch", 1, 1, [&] {
    waitForQueue();
    writeDiagonal();
  }));
}

// Such a texture can be read only by a shader.
TEST_F(Patches, APatchNeedsNoCopySrcUsage) {
  const Texture texture = createTexture({64, 1, 1}, WGPUTextureFormat_R32Uint,
                                        WGPUTextureUsage_CopyDst | WGPUTextureUsage_TextureBinding);
  const WGPUTexelCopyBufferLayout layout{0, 4, 1};
  const WGPUExtent3D texel{1, 1, 1};
  for (uint32_t x = 0; x < 64; ++x) {
    const WGPUTexelCopyTextureInfo to{texture, 0, {x, 0, 0}};
    wgpuQueueWriteTexture(queue, &to, &x, 4, &layout, &texel);
  }
  const Buffer result = createBuffer(256);
  runCompute(R"(
    @group(0) @binding(0) var input: texture_2d<u32>;
    @group(0) @binding(1) var<storage, read_write> result: array<u32>;
    @compute @workgroup_size(64) fn main(@builtin(local_invocation_index) x: u32) {
      result[x] = textureLoad(input, vec2(x, 0), 0).x;
    })",
             {viewOf(texture), result});
  EXPECT_EQ(read(result), sequence(64));
}

}  // namespace
}  // namespace skua::test
