// Many indirect draws in one pass. Their arguments are checked together, and neighbours become one
// multi-draw. Each draw must still get its own arguments and its own verdict, in its own turn.

#include <algorithm>
#include <random>

#include "objects.h"

namespace skua::test {
namespace {

constexpr uint32_t kWidth = 256;
constexpr WGPUBufferUsage kArguments = WGPUBufferUsage_Indirect | WGPUBufferUsage_CopyDst;

// Vertex n is a point in pixel n % 256. It adds one to red, and replaces alpha with n / 256.
constexpr std::string_view kMarkPixels = R"(
  struct Point { @builtin(position) position: vec4f, @location(0) @interpolate(flat) layer: u32 }
  @vertex fn place(@builtin(vertex_index) n: u32) -> Point {
    return Point(vec4f((f32(n % 256) + 0.5) / 128 - 1, 0, 0, 1), n / 256);
  }
  @fragment fn mark(point: Point) -> @location(0) vec4f {
    return vec4f(1, 0, 0, f32(point.layer)) / 255;
  })";
constexpr WGPUBlendState kCountAndReplace{
    {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_One},
    {WGPUBlendOperation_Add, WGPUBlendFactor_One, WGPUBlendFactor_Zero}};

// The parameter says whether the device has every feature, and so indirect-first-instance.
class IndirectDraws : public ObjectTest, public testing::WithParamInterface<bool> {
 protected:
  IndirectDraws() : ObjectTest(shared(GetParam())) {}

  // Record i draws index i. One in three instead reaches past the indices, and must do nothing.
  static bool isAllowed(uint32_t i) { return i % 3 != 1; }
  static Words record(uint32_t i) { return {isAllowed(i) ? 1 : 4 * kWidth + 1 - i, 1, i, 0, 0}; }
  static Words records(uint32_t count, uint32_t wordsApart = 5) {
    Words words(size_t{count} * wordsApart);
    for (uint32_t i = 0; i < count; ++i) {
      std::copy_n(record(i).begin(), 5, &words[size_t{i} * wordsApart]);
    }
    return words;
  }

  // What the records leave if they are drawn in this order.
  static Words picture(const Words& order) {
    Words marks(kWidth);
    for (const uint32_t i : order) {
      if (isAllowed(i)) marks[i % kWidth] = (i / kWidth << 24) + (marks[i % kWidth] & 255) + 1;
    }
    return marks;
  }

  static Words shuffled(uint32_t count) {
    Words order = sequence(count);
    std::shuffle(order.begin(), order.end(), std::minstd_rand(count));
    return order;
  }

  void beginMarks() {
    begin({cleared(viewOf(wide))});
    wgpuRenderPassEncoderSetPipeline(pass, marker);
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 0, WGPU_WHOLE_SIZE);
  }
  void draw(WGPUBuffer buffer, uint64_t offset) const {
    wgpuRenderPassEncoderDrawIndexedIndirect(pass, buffer, offset);
  }
  Words endMarks() {
    end();
    return as<uint32_t>(readTexture(wide));
  }

  RenderBundle bundleOf(WGPUBuffer buffer, const Words& order) const {
    const RenderBundleEncoder recorder = newBundleEncoder();
    wgpuRenderBundleEncoderSetPipeline(recorder, marker);
    wgpuRenderBundleEncoderSetIndexBuffer(recorder, indices, WGPUIndexFormat_Uint32, 0,
                                          WGPU_WHOLE_SIZE);
    for (const uint32_t i : order) {
      wgpuRenderBundleEncoderDrawIndexedIndirect(recorder, buffer, uint64_t{20} * i);
    }
    return finishBundle(recorder);
  }
  void execute(const std::vector<WGPURenderBundle>& bundles) const {
    wgpuRenderPassEncoderExecuteBundles(pass, bundles.size(), bundles.data());
  }

  bool canMerge() const {
    return wgpuAdapterHasFeature(adapter, WGPUFeatureName_SkuaMultiDrawIndirect);
  }

  const Texture wide = createTexture({kWidth, 1, 1});
  const Buffer indices = bufferWith(sequence(4 * kWidth), WGPUBufferUsage_Index);
  const RenderPipeline marker = renderPipeline(
      std::string(kMarkPixels), {.targets = {{nullptr, WGPUTextureFormat_RGBA8Unorm,
                                              &kCountAndReplace, WGPUColorWriteMask_All}},
                                 .primitive = {.topology = WGPUPrimitiveTopology_PointList}});
};

INSTANTIATE_TEST_SUITE_P(Features, IndirectDraws, testing::Bool());

TEST_P(IndirectDraws, InAnyOrderAndAtAnyDistanceAreOneCheckAndOneMultiDraw) {
  for (const uint32_t wordsApart : {5, 8, 133, 134}) {
    const Buffer arguments = bufferWith(records(1000, wordsApart), kArguments);
    for (const Words& order : {sequence(1000), shuffled(1000)}) {
      const uint64_t draws = callCount("vkCmdDrawIndexedIndirect");
      const uint64_t dispatches = callCount("vkCmdDispatch");
      beginMarks();
      for (const uint32_t i : order) draw(arguments, uint64_t{4} * wordsApart * i);
      EXPECT_EQ(endMarks(), picture(order));
      EXPECT_EQ(callCount("vkCmdDispatch") - dispatches, 1U);
      EXPECT_LE(callCount("vkCmdDrawIndexedIndirect") - draws, canMerge() ? 1U : 1000U);
    }
  }
}

// Under the validation layer a buffer with a label has a VkBuffer of its own. The others share one.
TEST_P(IndirectDraws, MayComeFromManyBuffers) {
  for (const std::string_view label : {"", "arguments"}) {
    for (const uint32_t bufferCount : {2, 6, 7, 40}) {
      std::vector<Buffer> buffers;
      for (uint32_t each = 0; each < bufferCount; ++each) {
        Words own;
        for (uint32_t i = each; i < 400; i += bufferCount) {
          const Words next = record(i);
          own.insert(own.end(), next.begin(), next.end());
        }
        write(buffers.emplace_back(createBuffer(4 * own.size(), kArguments, label)), 0, own);
      }
      const Words order = shuffled(400);
      beginMarks();
      for (const uint32_t i : order) {
        draw(buffers[i % bufferCount], uint64_t{20} * (i / bufferCount));
      }
      EXPECT_EQ(endMarks(), picture(order)) << bufferCount << " buffers";
    }
  }
}

TEST_P(IndirectDraws, MayLieFartherApartThanOneBindingReaches) {
  const Buffer arguments = createBuffer(132 * kMiB, kArguments);
  const uint64_t offsets[] = {0, 0, 64 * kMiB - 8, 132 * kMiB - 20};
  const Words order = {3, 0, 2};
  beginMarks();
  for (const uint32_t i : order) {
    write(arguments, offsets[i], record(i));
    draw(arguments, offsets[i]);
  }
  EXPECT_EQ(endMarks(), picture(order));
}

TEST_P(IndirectDraws, MayBeMoreThanOneDispatchChecks) {
  const Buffer arguments = bufferWith(records(3), kArguments);
  beginMarks();
  draw(arguments, 0);
  for (uint32_t i = 0; i < 66'000; ++i) draw(arguments, 20);
  draw(arguments, 40);
  EXPECT_EQ(endMarks(), picture({0, 2}));
}

TEST_P(IndirectDraws, NeighboursKeepTheirOwnRangesOfTheIndexBuffer) {
  const Buffer arguments = bufferWith({2, 1, 0, 0, 0, 2, 1, 0, 0, 0, 2, 1, 0, 0, 0}, kArguments);
  beginMarks();
  for (const uint64_t i : {0, 1, 2}) {
    wgpuRenderPassEncoderSetIndexBuffer(pass, indices, WGPUIndexFormat_Uint32, 40 * i,
                                        i == 1 ? 4 : 8);
    draw(arguments, 20 * i);
  }
  Words expected(kWidth);
  expected[0] = expected[1] = expected[20] = expected[21] = 1;
  EXPECT_EQ(endMarks(), expected);
}

TEST_P(IndirectDraws, KeepTheirPlaceAmongOtherCommands) {
  const Buffer arguments = bufferWith(records(1000), kArguments);
  const Buffer plain = bufferWith({1, 1, 512, 0}, kArguments);
  beginMarks();
  draw(arguments, 0);
  wgpuRenderPassEncoderDrawIndirect(pass, plain, 0);
  draw(arguments, uint64_t{20} * 2);
  wgpuRenderPassEncoderDraw(pass, 1, 1, 258, 0);
  draw(arguments, uint64_t{20} * 770);
  wgpuRenderPassEncoderSetScissorRect(pass, 0, 0, 4, 1);
  draw(arguments, uint64_t{20} * 3);
  draw(arguments, uint64_t{20} * 5);
  EXPECT_EQ(endMarks(), picture({0, 512, 2, 258, 770, 3}));
}

// With indirect-first-instance these need no check, and merge only while they are evenly spaced.
TEST_P(IndirectDraws, WithoutIndicesMayBeAtAnyOffsets) {
  Words words;
  for (uint32_t i = 0; i < 5000; ++i) words.insert(words.end(), {1, 1, 3 * (i % 300), i == 7});
  const Buffer arguments = bufferWith(words, kArguments);
  const bool allowsFirstInstance =
      wgpuDeviceHasFeature(device, WGPUFeatureName_IndirectFirstInstance);
  beginMarks();
  Words drawn;
  for (const uint32_t i : {0, 1, 2, 4, 6, 8, 7, 7, 9, 4200, 4201, 30, 20, 10}) {
    wgpuRenderPassEncoderDrawIndirect(pass, arguments, uint64_t{16} * i);
    if (i != 7 || allowsFirstInstance) drawn.push_back(3 * (i % 300));
  }
  EXPECT_EQ(endMarks(), picture(drawn));
}

TEST_P(IndirectDraws, OfLargeAndSmallBundlesAndOfThePassItselfGoTogether) {
  const Buffer arguments = bufferWith(records(1000), kArguments);
  const Words first = shuffled(600);
  const Words second = sequence(100, 900);
  const Words few = {512, 3};
  const RenderBundle a = bundleOf(arguments, first);
  const RenderBundle b = bundleOf(arguments, second);
  const RenderBundle small = bundleOf(arguments, few);
  Words all = {768};
  for (const Words& part : {first, few, second, first}) {
    all.insert(all.end(), part.begin(), part.end());
  }
  for (int run = 0; run < 3; ++run) {
    beginMarks();
    draw(arguments, uint64_t{20} * 768);
    execute({a, small, b, a});
    EXPECT_EQ(endMarks(), picture(all)) << "run " << run;
  }
}

// The bundle's checked arguments have one place, which each pass fills anew.
TEST_P(IndirectDraws, OfABundleAreCheckedAgainForEachPass) {
  const Buffer arguments = bufferWith(records(64), kArguments);
  const Buffer later = bufferWith(record(99));
  const RenderBundle bundle = bundleOf(arguments, sequence(64));
  const Texture earlier = createTexture({kWidth, 1, 1});
  for (int run = 0; run < 3; ++run) {
    write(arguments, 0, record(0));
    begin({cleared(viewOf(earlier))});
    execute({bundle});
    wgpuRenderPassEncoderEnd(pass);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, later, 0, arguments, 0, 20);
    pass = beginRenderPass(encoder, {cleared(viewOf(wide))});
    execute({bundle});

    Words changed = sequence(64);
    changed[0] = 99;
    const uint64_t draws = callCount("vkCmdDrawIndexedIndirect");
    EXPECT_EQ(endMarks(), picture(changed)) << "run " << run;
    EXPECT_EQ(as<uint32_t>(readTexture(earlier)), picture(sequence(64))) << "run " << run;
    EXPECT_EQ(callCount("vkCmdDrawIndexedIndirect") == draws, run != 0);
  }
}

// The command buffers share the bundle's checked arguments, and some of them its secondary.
TEST_P(IndirectDraws, OfAReleasedBundleAreCheckedForEachCommandBufferInFlight) {
  constexpr uint32_t kCount = 6;
  const Buffer arguments = bufferWith(records(64), kArguments);
  RenderBundle bundle = bundleOf(arguments, sequence(64));
  std::vector<Texture> targets(kCount);
  std::vector<CommandBuffer> commands(kCount);
  for (uint32_t i = 0; i < kCount; ++i) {
    targets[i] = createTexture({kWidth, 1, 1});
    begin({cleared(viewOf(targets[i]))});
    execute({bundle});
    wgpuRenderPassEncoderEnd(pass);
    commands[i] = finish(encoder);
  }
  bundle = {};

  for (uint32_t i = kCount; i-- > 0;) {
    write(arguments, 0, record(100 + i));
    submit(commands[i]);
  }
  commands.clear();
  for (uint32_t i = 0; i < kCount; ++i) {
    Words order = sequence(64);
    order[0] = 100 + i;
    EXPECT_EQ(as<uint32_t>(readTexture(targets[i])), picture(order)) << "command buffer " << i;
  }
}

TEST_P(IndirectDraws, OfABundleWhoseBufferIsDestroyedFailAtSubmit) {
  const Buffer arguments = bufferWith(records(64), kArguments);
  const RenderBundle before = bundleOf(arguments, sequence(64));
  wgpuBufferDestroy(arguments);
  const RenderBundle after = bundleOf(arguments, sequence(64));
  EXPECT_INVALID_IN_PASS("is destroyed", execute({before}));
  EXPECT_INVALID_IN_PASS("is destroyed", execute({after}));
}

}  // namespace
}  // namespace skua::test
