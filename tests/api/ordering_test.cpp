// Independent dispatches and copies share their barriers, and dependent ones keep their order.

#include <algorithm>
#include <numeric>
#include <random>

#include "device/device.h"
#include "drivers/forced.h"
#include "support/driver.h"
#include "support/layer.h"

namespace skua::test {
namespace {

constexpr uint32_t kSlot = 256;  // The distance between the ranges of a buffer.
constexpr WGPUBufferUsage kArguments = Gpu::kStorage | WGPUBufferUsage_Indirect;

// The commands that this thread gives the driver while it exists: 'b' for a barrier, 'p' for a
// pipeline, 's' for a set, 'd' and 'i' for a direct and an indirect dispatch, and 'c' for a copy.
class Script {
 public:
  Script() { text_.clear(); }
  const std::string& text() const { return text_; }

 private:
#define NOTE(name, letter)                 \
  const Replacement name##_ {              \
#name, PFN_##name([](auto... values) { \
      text_ += letter;                     \
      DRIVER_ENTRY(name)(values...);       \
    })                                     \
  }
  NOTE(vkCmdPipelineBarrier2, 'b');
  NOTE(vkCmdBindPipeline, 'p');
  NOTE(vkCmdBindDescriptorSets, 's');
  NOTE(vkCmdDispatch, 'd');
  NOTE(vkCmdDispatchIndirect, 'i');
  NOTE(vkCmdCopyBuffer, 'c');
#undef NOTE

  static inline thread_local std::string text_;
};

class Ordering : public GpuTest {
 protected:
  explicit Ordering(const Gpu& gpu = shared()) : GpuTest(gpu) {}

  // What finish() records for the encoder, which is then submitted and replaced.
  std::string run() {
    const Script script;
    const CommandBuffer commands = finish(std::exchange(encoder, createEncoder()));
    std::string text = script.text();
    submit(commands);
    return text;
  }
  // The opening barrier counts.
  size_t barriersOfRun() {
    const std::string text = run();
    return std::count(text.begin(), text.end(), 'b');
  }

  ComputePassEncoder beginPass() const {
    return wgpuCommandEncoderBeginComputePass(encoder, nullptr);
  }
  static void dispatchIn(WGPUComputePassEncoder pass, WGPUComputePipeline pipeline,
                         WGPUBindGroup group, const Words& offsets = {}) {
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, offsets.size(), offsets.data());
    wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  }
  void dispatchIndirect(WGPUComputePipeline pipeline, WGPUBindGroup group, WGPUBuffer arguments,
                        uint64_t offset) const {
    const ComputePassEncoder pass = beginPass();
    wgpuComputePassEncoderSetPipeline(pass, pipeline);
    wgpuComputePassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
    wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, offset);
    wgpuComputePassEncoderEnd(pass);
  }
  // Each is a pass of its own.
  void step(const Binding& state) const { dispatch(encoder, stepper, bindGroup(stepper, {state})); }
  void add(const Binding& from, const Binding& to) const {
    dispatch(encoder, adder, bindGroup(adder, {from, to}));
  }
  void copy(WGPUBuffer from, uint64_t start, WGPUBuffer to, uint64_t place, uint64_t size) const {
    wgpuCommandEncoderCopyBufferToBuffer(encoder, from, start, to, place, size);
  }

  static Binding slot(const Buffer& buffer, uint32_t index) { return {buffer, index * kSlot, 4}; }
  Words readSlots(const Buffer& buffer) const {
    const Words words = read(buffer);
    Words firsts;
    for (size_t i = 0; i < words.size(); i += kSlot / 4) firsts.push_back(words[i]);
    return firsts;
  }

  PipelineLayout layoutOf(const std::vector<WGPUBindGroupLayoutEntry>& entries) const {
    const WGPUBindGroupLayoutDescriptor desc{.entryCount = entries.size(),
                                             .entries = entries.data()};
    const BindGroupLayout group = wgpuDeviceCreateBindGroupLayout(device, &desc);
    WGPUBindGroupLayout groups[] = {group};
    const WGPUPipelineLayoutDescriptor layout{.bindGroupLayoutCount = 1,
                                              .bindGroupLayouts = groups};
    return wgpuDeviceCreatePipelineLayout(device, &layout);
  }
  static WGPUBindGroupLayoutEntry storageEntry(uint32_t binding, bool hasDynamicOffset = false) {
    return {.binding = binding,
            .visibility = WGPUShaderStage_Compute,
            .buffer = {nullptr, WGPUBufferBindingType_Storage, hasDynamicOffset}};
  }

  // After n steps from 0, the state is 2^n - 1.
  static constexpr std::string_view kStep = R"(
    @group(0) @binding(0) var<storage, read_write> state: u32;
    @compute @workgroup_size(1) fn main() { state = 2 * state + 1; })";
  const ComputePipeline stepper = computePipeline(kStep);
  const ComputePipeline adder = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> input: u32;
    @group(0) @binding(1) var<storage, read_write> output: u32;
    @compute @workgroup_size(1) fn main() { output += input; })");
  CommandEncoder encoder = createEncoder();
};

// ---- Levels ----

TEST_F(Ordering, ChainsThatAreRecordedOneByOneRunSideBySide) {
  const Buffer states[] = {createBuffer(4), createBuffer(4)};
  for (const Buffer& state : states) {
    for (int i = 0; i < 3; ++i) step(state);
  }
  EXPECT_EQ(run(), "bpsdsdsbdsdsbdsd");
  for (const Buffer& state : states) EXPECT_EQ(read(state), Words{7});
}

TEST_F(Ordering, ASortedWindowBindsOnlyWhatChanges) {
  const Buffer states = createBuffer(2 * kSlot);
  const BindGroup group = bindGroup(stepper, {slot(states, 0)});
  for (int i = 0; i < 3; ++i) dispatch(encoder, stepper, group);
  step(slot(states, 1));
  EXPECT_EQ(run(), "bpsdsdsbdbd");
  EXPECT_EQ(readSlots(states), (Words{7, 1}));
}

TEST_F(Ordering, EachDispatchKeepsItsPipelineAndItsImmediates) {
  const auto pipelineFor = [&](const char* operation) {
    return computePipeline(format(R"(
      @group(0) @binding(0) var<storage, read_write> state: u32;
      var<immediate> operand: u32;
      @compute @workgroup_size(1) fn main() {{ state {}= operand; }})",
                                  operation));
  };
  const ComputePipeline plus = pipelineFor("+");
  const ComputePipeline times = pipelineFor("*");
  const Buffer states = createBuffer(3 * kSlot);
  const ComputePassEncoder pass = beginPass();
  for (uint32_t chain = 0; chain < 3; ++chain) {
    const uint32_t operand = chain + 2;
    wgpuComputePassEncoderSetImmediates(pass, 0, &operand, 4);
    for (const ComputePipeline& each : {plus, times, plus}) {
      dispatchIn(pass, each, bindGroup(each, {slot(states, chain)}));
    }
  }
  wgpuComputePassEncoderEnd(pass);
  EXPECT_EQ(barriersOfRun(), 3U);
  EXPECT_EQ(readSlots(states), (Words{6, 12, 20}));
}

TEST_F(Ordering, CopiesAndClearsShareTheLevelsOfDispatches) {
  const Buffer ones = bufferWith({1});
  const Buffer states = createBuffer(8 * kSlot);
  const Buffer results = createBuffer(8 * kSlot);
  for (uint32_t i = 0; i < 8; ++i) {
    copy(ones, 0, states, i * kSlot, 4);
    step(slot(states, i));
    copy(states, i * kSlot, results, i * kSlot, 4);
    wgpuCommandEncoderClearBuffer(encoder, states, i * kSlot, 4);
  }
  EXPECT_EQ(barriersOfRun(), 4U);
  EXPECT_EQ(readSlots(results), Words(8, 3));
  EXPECT_EQ(readSlots(states), Words(8, 0));
}

class SmallCopies : public Ordering, public testing::WithParamInterface<bool> {
 protected:
  SmallCopies() : Ordering(gpuForcing("scatter_small_copies", GetParam())) {}
};

// The dispatches on either side of the copies have the same pipeline and group.
TEST_P(SmallCopies, OfOneLevelMayBeOneDispatch) {
  constexpr uint32_t kCount = 20;
  for (const WGPUBufferUsage usage : {kStorage, kReadback}) {
    const Buffer state = createBuffer(4);
    const Buffer target = bufferWith(Words(2 * kCount, 9), usage);
    const BindGroup group = bindGroup(stepper, {state});
    const Buffer other = createBuffer(4);
    const BindGroup ofOther = bindGroup(stepper, {other});
    dispatch(encoder, stepper, group);
    for (int i = 0; i < 2; ++i) dispatch(encoder, stepper, ofOther);
    Words expected;
    for (uint32_t i = 0; i < kCount; ++i) {
      copy(state, 0, target, 8 * i, 4);
      expected.insert(expected.end(), {1, 9});
    }
    const std::string secondLevel = GetParam() ? "psdpsbd" : std::string(kCount, 'c') + "d";
    EXPECT_EQ(run(), "bpsdsdb" + secondLevel + (usage == kStorage ? "" : "b"));
    EXPECT_EQ(read(target), expected);
    EXPECT_EQ(read(other), Words{3});
  }
}

INSTANTIATE_TEST_SUITE_P(WithTheWorkaround, SmallCopies, testing::Bool());

// Vertex buffers have VkBuffers of their own.
class OrderingOfSeparateBuffers : public Ordering {
 protected:
  OrderingOfSeparateBuffers()
      : Ordering(gpuForcing("separate_fetched_buffers,scatter_small_copies", true)) {}
};

TEST_F(OrderingOfSeparateBuffers, SmallCopiesAreGatheredByTheirBuffers) {
  Words values(1024);
  std::iota(values.begin(), values.end(), 1);
  const Buffer source = bufferWith(values, WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc);
  std::vector<Buffer> targets;
  for (int i = 0; i < 3; ++i)
    targets.push_back(createBuffer(4096, kStorage | WGPUBufferUsage_Vertex));
  for (uint32_t i = 0; i < 16; ++i) {
    for (int n = 0; n < 2; ++n) copy(source, i * kSlot, targets[n], i * kSlot, kSlot);
    if (i % 8 == 0) copy(source, i * kSlot, targets[2], i * kSlot, 8 * kSlot);
  }
  const std::string text = run();
  EXPECT_EQ(std::count(text.begin(), text.end(), 'd'), 2);
  EXPECT_EQ(std::count(text.begin(), text.end(), 'c'), 1);
  for (const Buffer& target : targets) EXPECT_EQ(read(target), values);
}

TEST_F(Ordering, LargeWorkKeepsItsPlace) {
  const ComputePipeline wide = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> state: u32;
    @compute @workgroup_size(256) fn main(@builtin(global_invocation_id) id: vec3u) {
      if id.x == 0 { state = 2 * state + 1; }
    })");
  for (const uint32_t workgroups : {4096, 4097}) {
    const Buffer states = createBuffer(2 * kSlot);
    for (uint32_t i = 0; i < 4; ++i) {
      dispatch(encoder, wide, bindGroup(wide, {slot(states, i / 2)}), {workgroups, 1, 1});
    }
    EXPECT_EQ(barriersOfRun(), workgroups == 4096 ? 2U : 3U);
    EXPECT_EQ(readSlots(states), Words(2, 3));
  }
}

TEST_F(Ordering, DispatchesWaitOnlyForTheCopiesIntoTheirOwnUniforms) {
  const ComputePipeline copier = computePipeline(R"(
    @group(0) @binding(0) var<uniform> input: u32;
    @group(0) @binding(1) var<storage, read_write> output: u32;
    @compute @workgroup_size(1) fn main() { output = input; })");
  const Buffer values = bufferWith({5, 6, 7, 8});
  const Buffer uniforms =
      createBuffer(2 * kSlot, WGPUBufferUsage_Uniform | WGPUBufferUsage_CopyDst);
  const Buffer results = createBuffer(4 * kSlot);
  for (uint32_t i = 0; i < 4; ++i) {
    copy(values, 4 * i, uniforms, i % 2 * kSlot, 4);
    dispatch(encoder, copier, bindGroup(copier, {slot(uniforms, i % 2), slot(results, i)}));
  }
  EXPECT_EQ(barriersOfRun(), 4U);
  EXPECT_EQ(readSlots(results), (Words{5, 6, 7, 8}));
}

TEST_F(Ordering, NothingPassesARenderPassOrADebugMarkerThatAToolSees) {
  const Buffer states = createBuffer(3 * kSlot);
  for (int i = 0; i < 2; ++i) step(slot(states, 0));
  const Texture target =
      createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment);
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(target))}));
  const ComputePassEncoder pass = beginPass();
  for (int i = 0; i < 2; ++i) dispatchIn(pass, stepper, bindGroup(stepper, {slot(states, 1)}));
  wgpuComputePassEncoderInsertDebugMarker(pass, view("here"));
  dispatchIn(pass, stepper, bindGroup(stepper, {slot(states, 2)}));
  wgpuComputePassEncoderEnd(pass);
  std::string text = run();
  std::erase_if(text, [](char letter) { return letter == 'p' || letter == 's'; });
  const bool hasTool = fromApi(device.get())->vulkan().wantsLabels;
  EXPECT_EQ(text, hasTool ? "bdbdbdbdd" : "bdbdbddbd");
  EXPECT_EQ(readSlots(states), (Words{3, 3, 1}));
}

// The second chain crosses the end of the first window, in the middle of a pass.
TEST_F(Ordering, AWindowThatIsFullIsFollowedByAnother) {
  constexpr uint32_t kLength = 8300;
  const Buffer sums = createBuffer(2 * kSlot);
  const Buffer one = bufferWith({1});
  const ComputePassEncoder pass = beginPass();
  for (uint32_t chain = 0; chain < 2; ++chain) {
    dispatchIn(pass, adder, bindGroup(adder, {one, slot(sums, chain)}));
    for (uint32_t i = 1; i < kLength; ++i) wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
  }
  wgpuComputePassEncoderEnd(pass);
  const size_t barriers = barriersOfRun();
  EXPECT_GT(barriers, kLength);
  EXPECT_LT(barriers, kLength + 300);
  EXPECT_EQ(readSlots(sums), Words(2, kLength));
}

// ---- Ranges ----

TEST_F(Ordering, RangesThatTouchAreIndependentAndThoseThatShareAWordAreNot) {
  const Buffer source = bufferWith({1, 2, 3, 4});
  const Buffer target = createBuffer(16);
  copy(source, 8, target, 0, 8);
  copy(source, 0, target, 8, 8);
  EXPECT_EQ(barriersOfRun(), 1U);
  EXPECT_EQ(read(target), (Words{3, 4, 1, 2}));

  copy(source, 0, target, 4, 8);
  copy(source, 8, target, 8, 8);
  copy(source, 8, target, 0, 8);
  EXPECT_EQ(barriersOfRun(), 2U);
  EXPECT_EQ(read(target), (Words{3, 4, 3, 4}));
}

// There are more ranges than a history has spans.
TEST_P(SmallCopies, ToThousandsOfRangesInAnyOrderNeedFewBarriers) {
  constexpr uint32_t kCount = 2000;
  Words values(2 * kCount);
  std::iota(values.begin(), values.end(), 1);
  const Buffer source = bufferWith(values);
  const Buffer between = createBuffer(8 * kCount);
  const Buffer target = createBuffer(4 * kCount);
  Words places(kCount);
  std::iota(places.begin(), places.end(), 0);
  for (const bool isShuffled : {false, true}) {
    if (isShuffled) std::shuffle(places.begin(), places.end(), std::mt19937(1));
    const uint32_t first = isShuffled * kCount;
    for (const uint32_t i : places) {
      copy(source, 4 * (first + i), between, 8 * i, 4);
      copy(between, 8 * i, target, 4 * i, 4);
    }
    EXPECT_LE(barriersOfRun(), isShuffled ? 60U : 2U);
    EXPECT_EQ(read(target), Words(values.begin() + first, values.begin() + first + kCount));
  }
}

TEST_F(Ordering, LayersAndMipLevelsAreIndependent) {
  const ComputePipeline pipeline = computePipeline(R"(
    @group(0) @binding(0) var image: texture_storage_2d<r32uint, read_write>;
    @compute @workgroup_size(1) fn main() {
      textureStore(image, vec2u(), 2 * textureLoad(image, vec2u()) + 1);
    })");
  const Texture texture = createTexture({2, 1, 2}, WGPUTextureFormat_R32Uint,
                                        kCopyable | WGPUTextureUsage_StorageBinding, 2);
  for (uint32_t i = 0; i < 4; ++i) {
    const WGPUTextureViewDescriptor desc{.dimension = WGPUTextureViewDimension_2D,
                                         .baseMipLevel = i / 2,
                                         .mipLevelCount = 1,
                                         .baseArrayLayer = i % 2,
                                         .arrayLayerCount = 1};
    const BindGroup group =
        bindGroup(pipeline, {TextureView(wgpuTextureCreateView(texture, &desc))});
    for (uint32_t n = 0; n <= i; ++n) dispatch(encoder, pipeline, group);
  }
  EXPECT_EQ(barriersOfRun(), 4U);
  EXPECT_EQ(as<uint32_t>(readTexture(texture)), (Words{1, 0, 3, 0}));
  EXPECT_EQ(as<uint32_t>(readTexture(texture, {1})), (Words{7, 15}));
}

TEST_F(Ordering, TilesOfATextureAreIndependentUnlessTheyShareATexel) {
  Words values(64 * 4);
  std::iota(values.begin(), values.end(), 1);
  const Buffer source = bufferWith(values);
  const Texture atlas = createTexture({4, 4, 1}, WGPUTextureFormat_R32Uint, kCopyable);
  const auto copyTile = [&](uint32_t firstWord, uint32_t x, uint32_t y) {
    const WGPUTexelCopyBufferInfo from{{4 * firstWord, 256, 2}, source};
    const WGPUTexelCopyTextureInfo to{atlas, 0, {x, y, 0}, WGPUTextureAspect_All};
    const WGPUExtent3D size{2, 2, 1};
    wgpuCommandEncoderCopyBufferToTexture(encoder, &from, &to, &size);
  };
  for (uint32_t i = 0; i < 4; ++i) copyTile(2 * i, i % 2 * 2, i / 2 * 2);
  EXPECT_EQ(barriersOfRun(), 1U);
  EXPECT_EQ(as<uint32_t>(readTexture(atlas)),
            (Words{1, 2, 3, 4, 65, 66, 67, 68, 5, 6, 7, 8, 69, 70, 71, 72}));

  copyTile(10, 0, 0);
  copyTile(20, 1, 1);
  copyTile(30, 2, 2);
  EXPECT_EQ(barriersOfRun(), 3U);
  EXPECT_EQ(as<uint32_t>(readTexture(atlas)),
            (Words{11, 12, 3, 4, 75, 21, 22, 68, 5, 85, 31, 32, 69, 70, 95, 96}));
}

class DynamicOffsets : public Ordering, public testing::WithParamInterface<bool> {
 protected:
  DynamicOffsets() : Ordering(gpuForcing("order_unmoved_bindings", GetParam())) {}
};

TEST_P(DynamicOffsets, MoveTheRangeThatIsOrdered) {
  const ComputePipeline pipeline = computePipeline(kStep, layoutOf({storageEntry(0, true)}));
  const Buffer states = createBuffer(4 * kSlot);
  const BindGroup group = bindGroup(pipeline, {slot(states, 1)});
  std::optional<LayerMessages> falseHazards;
  if (!GetParam() && layerVersion() < kCurrentLayerVersion) falseHazards.emplace();
  const ComputePassEncoder pass = beginPass();
  for (const uint32_t index : {0, 0, 1, 1, 2}) dispatchIn(pass, pipeline, group, {index * kSlot});
  wgpuComputePassEncoderEnd(pass);
  step(slot(states, 2));
  EXPECT_EQ(barriersOfRun(), GetParam() ? 5U : 3U);
  EXPECT_EQ(readSlots(states), (Words{0, 3, 7, 1}));
}

INSTANTIATE_TEST_SUITE_P(WithTheWorkaround, DynamicOffsets, testing::Bool());

// ---- What a shader really does ----

TEST_F(Ordering, AWritableBindingThatIsOnlyReadIsARead) {
  const Buffer tensors = createBuffer(4 * kSlot);
  step(slot(tensors, 0));
  for (uint32_t i = 1; i < 4; ++i) add(slot(tensors, 0), slot(tensors, i));
  step(slot(tensors, 0));
  EXPECT_EQ(barriersOfRun(), 3U);
  EXPECT_EQ(readSlots(tensors), (Words{3, 1, 1, 1}));
}

TEST_F(Ordering, EveryWayOfStoringIsAWrite) {
  constexpr std::pair<const char*, const char*> kWays[] = {
      {"u32", "state++;"},
      {"u32", "let pointer = &state; *pointer += 1;"},
      {"u32", "outer(&state);"},
      {"u32", "byName();"},
      {"array<vec2u>", "state[0].x = state[0].x + 1;"},
      {"atomic<u32>", "atomicAdd(&state, 1);"}};
  for (const auto& [type, statement] : kWays) {
    const ComputePipeline pipeline = computePipeline(format(
        R"(
      @group(0) @binding(0) var<storage, read_write> state: {};
      fn inner(pointer: ptr<storage, u32, read_write>) {{ *pointer += 1; }}
      fn outer(pointer: ptr<storage, u32, read_write>) {{ inner(pointer); }}
      fn byName() {{ {} }}
      @compute @workgroup_size(1) fn main() {{ {} }})",
        type, std::string_view(type) == "u32" ? "state += 1;" : "", statement));
    const Buffer state = createBuffer(8);
    for (int i = 0; i < 3; ++i) dispatch(encoder, pipeline, bindGroup(pipeline, {state}));
    EXPECT_EQ(barriersOfRun(), 3U) << statement;
    EXPECT_EQ(read(state), (Words{3, 0})) << statement;
  }
}

TEST_F(Ordering, ABindingThatTheShaderDoesNotUseOrdersNothingAndIsStillValidated) {
  const ComputePipeline pipeline =
      computePipeline(kStep, layoutOf({storageEntry(0), storageEntry(1)}));
  const Buffer states = createBuffer(3 * kSlot);
  const Buffer unused = createBuffer(12, kArguments);
  for (uint32_t i = 0; i < 3; ++i) {
    dispatch(encoder, pipeline, bindGroup(pipeline, {slot(states, i), unused}));
  }
  EXPECT_EQ(barriersOfRun(), 1U);
  EXPECT_EQ(readSlots(states), Words(3, 1));

  dispatchIndirect(pipeline, bindGroup(pipeline, {states, unused}), unused, 0);
  EXPECT_INVALID("writable storage", finish(encoder));
}

// ---- Indirect dispatches ----

class IndirectOrdering : public Ordering {
 protected:
  // Counts its workgroups, and asks for one more than it had.
  const ComputePipeline relay = computePipeline(R"(
    @group(0) @binding(0) var<storage, read_write> total: atomic<u32>;
    @group(0) @binding(1) var<storage, read_write> next: array<u32, 3>;
    @compute @workgroup_size(1)
    fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) size: vec3u) {
      atomicAdd(&total, 1);
      if id.x == 0 { next = array(size.x + 1, 1, 1); }
    })");
};

TEST_F(IndirectOrdering, ArgumentsThatNothingWritesAreCheckedTogether) {
  const Buffer arguments = bufferWith({1, 1, 1, 70000, 1, 1, 1, 1, 1, 1, 0, 1}, kArguments);
  const Buffer state = createBuffer(4);
  const BindGroup group = bindGroup(stepper, {state});
  for (uint32_t i = 0; i < 4; ++i) dispatchIndirect(stepper, group, arguments, 12 * i);
  EXPECT_EQ(run(), "bpsdbpsibibibi");
  EXPECT_EQ(read(state), Words{3});
}

TEST_F(IndirectOrdering, ChainsShareTheirChecks) {
  constexpr uint32_t kChains = 3;
  const Buffer totals = createBuffer(kChains * kSlot);
  const Buffer first = bufferWith({1, 1, 1});
  const Buffer arguments[] = {createBuffer(kChains * kSlot, kArguments),
                              createBuffer(kChains * kSlot, kArguments)};
  for (uint32_t chain = 0; chain < kChains; ++chain) {
    copy(first, 0, arguments[0], chain * kSlot, 12);
    for (uint32_t i = 0; i < 4; ++i) {
      const BindGroup group =
          bindGroup(relay, {slot(totals, chain), {arguments[(i + 1) % 2], chain * kSlot, 12}});
      dispatchIndirect(relay, group, arguments[i % 2], chain * kSlot);
    }
  }
  const std::string text = run();
  EXPECT_EQ(std::count(text.begin(), text.end(), 'd'), 4);
  EXPECT_EQ(std::count(text.begin(), text.end(), 'b'), 9);
  EXPECT_EQ(readSlots(totals), Words(kChains, 1 + 2 + 3 + 4));
}

// The checked arguments fill more than one of the pieces of memory that they share.
TEST_F(IndirectOrdering, ALongChainSharesDescriptorSetsAmongItsChecks) {
  constexpr uint32_t kLength = 400;
  const Buffer total = createBuffer(4);
  const Buffer arguments[] = {bufferWith({1, 1, 1}, kArguments), createBuffer(12, kArguments)};
  const BindGroup groups[] = {bindGroup(relay, {total, arguments[1]}),
                              bindGroup(relay, {total, arguments[0]})};
  for (uint32_t i = 0; i < kLength; ++i)
    dispatchIndirect(relay, groups[i % 2], arguments[i % 2], 0);
  const uint64_t updates = callCount("vkUpdateDescriptorSetWithTemplate");
  EXPECT_EQ(barriersOfRun(), 2 * kLength);
  EXPECT_EQ(callCount("vkUpdateDescriptorSetWithTemplate") - updates, 4U);
  EXPECT_EQ(read(total), Words{kLength * (kLength + 1) / 2});
}

TEST_F(IndirectOrdering, OnlyTheBarriersJustBeforeThemHoldBackArgumentsAndRendering) {
  const Buffer state = createBuffer(4);
  const BindGroup group = bindGroup(stepper, {state});
  const Buffer arguments = bufferWith({1, 1, 1}, kArguments);
  for (int i = 0; i < 3; ++i) dispatchIndirect(stepper, group, arguments, 0);
  const Texture target =
      createTexture({1, 1, 1}, WGPUTextureFormat_RGBA8Unorm, WGPUTextureUsage_RenderAttachment);
  wgpuRenderPassEncoderEnd(beginRenderPass(encoder, {cleared(viewOf(target))}));
  step(state);

  static thread_local std::string heldBack;
  heldBack.clear();
  const Replacement watch(
      "vkCmdPipelineBarrier2", +[](VkCommandBuffer commands, const VkDependencyInfo* info) {
        const auto stages = info->memoryBarrierCount ? info->pMemoryBarriers->dstStageMask : 0;
        heldBack += stages & VK_PIPELINE_STAGE_2_DRAW_INDIRECT_BIT     ? 'i'
                    : stages & VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT ? 'r'
                                                                       : '-';
        DRIVER_ENTRY(vkCmdPipelineBarrier2)(commands, info);
      });
  const CommandBuffer commands = finish(encoder);
  EXPECT_EQ(heldBack, "ri--r-");
  submit(commands);
  EXPECT_EQ(read(state), Words{15});
}

// ---- Small command buffers ----

TEST_F(Ordering, IndependentNeighboursInASubmitHaveNoBarrierBetweenThem) {
  const Buffer states = createBuffer(8 * kSlot);
  EXPECT_EQ(readSlots(states), Words(8, 0));
  std::vector<CommandBuffer> finished;
  for (const uint32_t index : {0, 0, 0, 0, 1, 2, 3, 4, 2, 5, 6}) {
    step(slot(states, index));
    finished.push_back(finish(std::exchange(encoder, createEncoder())));
  }
  const std::vector<WGPUCommandBuffer> handles(finished.begin(), finished.end());
  const Script script;  // finish() may have translated the first four, as earlier submits decide.
  wgpuQueueSubmit(queue, handles.size(), handles.data());
  std::string text = script.text();
  std::erase_if(text, [](char letter) { return letter == 'p' || letter == 's'; });
  EXPECT_TRUE(text == "bddddbddd" || text == "bdbdbdbdddddbddd") << text;
  EXPECT_EQ(readSlots(states), (Words{15, 1, 3, 1, 1, 1, 1, 0}));
}

}  // namespace
}  // namespace skua::test
