// skua_stress [--seconds N] [--seed N]: eight threads create, encode, submit, map, wait, destroy
// and release objects that they all share, and check every result. The seed fixes each thread's
// choices; the interleaving is left to the machine. Build it with a sanitizer to find what does not
// show. With an even seed the device has every feature.
//
// Each shared resource holds one known word, over and over. So work on it either is refused because
// some thread has destroyed it, and leaves its result zero, or yields exactly that word.

#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <random>
#include <thread>

#include "api/observe.h"
#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

constexpr uint32_t kThreads = 8;
constexpr uint32_t kSlots = 6;
constexpr unsigned kStallSeconds = 300;  // With no step by some thread, SIGALRM ends the process.
constexpr WGPUExtent3D kTexel = {1, 1, 1};

uint64_t seconds = 5;
uint64_t seed = 1;

// A buffer and a texture that hold `word`, and what refers to them.
struct Shared {
  uint32_t word = 0;
  Buffer buffer;
  Texture texture;
  BindGroup group;
  RenderBundle bundle;
  QuerySet queries;
};

template <typename T>
class Slot {
 public:
  T get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  // The old value is released outside the lock.
  void set(T value) {
    const std::lock_guard lock(mutex_);
    std::swap(value_, value);
  }

 private:
  mutable std::mutex mutex_;
  T value_;
};

// The tallies are relaxed, so that they hide no race from ThreadSanitizer.
struct Tally {
  void operator++() { count.fetch_add(1, std::memory_order_relaxed); }
  unsigned long long get() const { return count.load(std::memory_order_relaxed); }

  std::atomic<uint64_t> count{0};
};

struct Tallies {
  Tally checked;
  Tally refused;
  Tally destroys;
  Tally started;
  Tally delivered;
  Tally devices;
} tallies;

// One device and all that the threads share on it.
struct World : Gpu {
  explicit World(WGPUInstance instance)
      : Gpu({.allFeatures = seed % 2 == 0, .instance = instance}) {}

  // Both shaders yield the sum of the buffer's and the texture's word.
  const ShaderModule module = createShader(R"(
    @group(0) @binding(0) var<uniform> word: u32;
    @group(0) @binding(1) var texel: texture_2d<u32>;
    @group(1) @binding(0) var<storage, read_write> result: u32;
    fn sum() -> u32 { return word + textureLoad(texel, vec2(0), 0).x; }
    @compute @workgroup_size(1) fn add() { result = sum(); })");
  BindGroupLayout inputs;
  PipelineLayout computeLayout;
  ComputePipeline compute;
  RenderPipeline render;
  Slot<Shared> slots[kSlots];
  Slot<Buffer> mappable;  // Holds its own size as its first word. Every thread maps and unmaps it.
};

void buildPipelines(World& world) {
  const auto stages = WGPUShaderStage_Compute | WGPUShaderStage_Fragment;
  // Where the device has binding arrays, the buffer and the texture are each the first of one.
  const uint32_t size =
      wgpuDeviceHasFeature(world.device, WGPUFeatureName_SkuaUniformBufferBindingArrays) ? 2 : 0;
  const WGPUBindGroupLayoutEntry entries[] = {
      {.binding = 0,
       .visibility = stages,
       .bindingArraySize = size,
       .buffer = {.type = WGPUBufferBindingType_Uniform}},
      {.binding = 1,
       .visibility = stages,
       .bindingArraySize = size,
       .texture = {.sampleType = WGPUTextureSampleType_Uint}},
      {.binding = 0, .visibility = stages, .buffer = {.type = WGPUBufferBindingType_Storage}}};
  const WGPUBindGroupLayoutDescriptor inputs{.entryCount = 2, .entries = entries};
  const WGPUBindGroupLayoutDescriptor output{.entryCount = 1, .entries = &entries[2]};
  world.inputs = wgpuDeviceCreateBindGroupLayout(world.device, &inputs);
  const BindGroupLayout outputLayout = wgpuDeviceCreateBindGroupLayout(world.device, &output);
  const WGPUBindGroupLayout groups[] = {world.inputs, outputLayout};

  WGPUPipelineLayoutDescriptor layout{.bindGroupLayoutCount = 2, .bindGroupLayouts = groups};
  world.computeLayout = wgpuDeviceCreatePipelineLayout(world.device, &layout);
  const WGPUComputePipelineDescriptor desc{.layout = world.computeLayout,
                                           .compute = {nullptr, world.module, view("add")}};
  world.compute = wgpuDeviceCreateComputePipeline(world.device, &desc);

  layout.bindGroupLayoutCount = 1;
  const PipelineLayout renderLayout = wgpuDeviceCreatePipelineLayout(world.device, &layout);
  world.render = world.renderPipeline(
      R"(@group(0) @binding(0) var<uniform> word: u32;
         @group(0) @binding(1) var texel: texture_2d<u32>;
         @vertex fn v() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
         @fragment fn f() -> @location(0) u32 { return word + textureLoad(texel, vec2(0), 0).x; })",
      {.targets = {{.format = WGPUTextureFormat_R32Uint, .writeMask = WGPUColorWriteMask_All}},
       .primitive = {.topology = WGPUPrimitiveTopology_PointList},
       .layout = renderLayout});
}

class Worker {
 public:
  Worker(World& world, uint64_t stream) : world_(world), random_(seed * 1000 + stream) {}

  void step() {
    const uint32_t choice = below(100);
    if (choice < 14) return replace(world_.slots[below(kSlots)]);
    if (choice < 20) return destroy();
    if (choice < 58) return useAndCheck();
    if (choice < 60) return submitInBurst();
    if (choice < 62) return below(8) == 0 ? writeMuch() : writeTiles();
    if (choice < 72) return rewrite();
    if (choice < 86) return contendForMapping();
    if (choice < 99) return startAndForget();
    if (below(20) == 0) return useDeviceBriefly();
    compileAsync();
  }

  void replace(Slot<Shared>& slot) {
    Shared shared{.word = 1 + below(1 << 20)};
    const auto usage = Gpu::kStorage | WGPUBufferUsage_Uniform;
    // Now and then one is large enough for a block of its own.
    const uint64_t size = below(200) == 0 ? 17 << 20 : uint64_t{16} << below(12);
    shared.buffer =
        below(2) == 0 ? world_.bufferWith({shared.word}, usage) : world_.createBuffer(size, usage);
    shared.texture = world_.createTexture({1 + below(64), 1, 1}, WGPUTextureFormat_R32Uint,
                                          Gpu::kCopyable | WGPUTextureUsage_TextureBinding);
    writeWords(shared);
    shared.group =
        world_.bindGroup(world_.inputs, {{shared.buffer, 0, 4}, Gpu::viewOf(shared.texture)});

    const WGPUTextureFormat format = WGPUTextureFormat_R32Uint;
    const WGPURenderBundleEncoderDescriptor desc{
        .colorFormatCount = 1, .colorFormats = &format, .sampleCount = 1};
    const RenderBundleEncoder encoder = wgpuDeviceCreateRenderBundleEncoder(world_.device, &desc);
    wgpuRenderBundleEncoderSetPipeline(encoder, world_.render);
    wgpuRenderBundleEncoderSetBindGroup(encoder, 0, shared.group, 0, nullptr);
    // Half of the bundles are large, and so keep the places of their buffers.
    for (int draws = below(2) == 0 ? 1 : 32; draws > 0; --draws) {
      wgpuRenderBundleEncoderDraw(encoder, 1, 1, 0, 0);
    }
    shared.bundle = wgpuRenderBundleEncoderFinish(encoder, nullptr);
    const WGPUQuerySetDescriptor queries{.type = WGPUQueryType_Occlusion, .count = 1};
    shared.queries = wgpuDeviceCreateQuerySet(world_.device, &queries);
    slot.set(std::move(shared));
  }

  void replaceMappable() {
    Words words(1 + below(256));
    words[0] = static_cast<uint32_t>(4 * words.size());
    world_.mappable.set(world_.bufferWith(words, Gpu::kReadback));
  }

 private:
  uint32_t below(uint32_t limit) { return static_cast<uint32_t>(random_() % limit); }
  Shared pick() { return world_.slots[below(kSlots)].get(); }
  WGPUCallbackMode anyMode() { return static_cast<WGPUCallbackMode>(1 + below(3)); }

  // Returns whether `call` was accepted. Only a destroyed resource may be the reason if not.
  template <typename Call>
  bool attempt(Call call) {
    wgpuDevicePushErrorScope(world_.device, WGPUErrorFilter_Validation);
    call();
    const std::string error = world_.popError();
    EXPECT_TRUE(error.empty() || hasError(error, "is destroyed")) << error;
    return error.empty();
  }

  void writeWords(const Shared& shared) {
    const WGPUTexelCopyTextureInfo texel{shared.texture};
    const WGPUTexelCopyBufferLayout layout{0, 4, 1};
    world_.write(shared.buffer, 0, {shared.word});
    wgpuQueueWriteTexture(world_.queue, &texel, &shared.word, 4, &layout, &kTexel);
  }

  void rewrite() {
    attempt([&] { writeWords(pick()); });
  }

  void destroy() {
    const Shared shared = pick();
    switch (below(3)) {
      case 0: wgpuBufferDestroy(shared.buffer); break;
      case 1: wgpuTextureDestroy(shared.texture); break;
      default: wgpuQuerySetDestroy(shared.queries);
    }
    ++tallies.destroys;
  }

  // Encodes one use, which leaves a word in `result` at `offset`, and returns that word. What it
  // makes for itself goes into `scratch`.
  uint32_t encodeUse(WGPUCommandEncoder encoder, WGPUBuffer result, uint64_t offset,
                     std::vector<Shared>& scratch) {
    const Shared shared = pick();
    const WGPUTexelCopyBufferInfo destination{{offset, 256, 1}, result};
    const auto copyTexel = [&](WGPUTexture texture) {
      const WGPUTexelCopyTextureInfo source{texture};
      wgpuCommandEncoderCopyTextureToBuffer(encoder, &source, &destination, &kTexel);
    };
    switch (below(4)) {
      case 0:
        wgpuCommandEncoderCopyBufferToBuffer(encoder, shared.buffer, 0, result, offset, 4);
        return shared.word;
      case 1: copyTexel(shared.texture); return shared.word;
      case 2: {
        const Buffer sum = scratch.emplace_back().buffer = world_.createBuffer(4);
        encodeDispatch(encoder, shared, sum);
        wgpuCommandEncoderCopyBufferToBuffer(encoder, sum, 0, result, offset, 4);
        return 2 * shared.word;
      }
      default: {
        const Texture sum = scratch.emplace_back().texture =
            world_.createTexture(kTexel, WGPUTextureFormat_R32Uint);
        encodeDraw(encoder, shared, sum);
        copyTexel(sum);
        return 2 * shared.word;
      }
    }
  }

  void encodeDispatch(WGPUCommandEncoder encoder, const Shared& shared, const Buffer& sum) {
    const BindGroup output =
        world_.bindGroup(wgpuComputePipelineGetBindGroupLayout(world_.compute, 1), {sum});
    const ComputePassEncoder pass = wgpuCommandEncoderBeginComputePass(encoder, nullptr);
    wgpuComputePassEncoderSetPipeline(pass, world_.compute);
    wgpuComputePassEncoderSetBindGroup(pass, 0, shared.group, 0, nullptr);
    wgpuComputePassEncoderSetBindGroup(pass, 1, output, 0, nullptr);
    if (below(4) == 0) {
      const Buffer arguments = world_.bufferWith({1, 1, 1}, WGPUBufferUsage_Indirect);
      wgpuComputePassEncoderDispatchWorkgroupsIndirect(pass, arguments, 0);
    } else {
      wgpuComputePassEncoderDispatchWorkgroups(pass, 1, 1, 1);
    }
    wgpuComputePassEncoderEnd(pass);
  }

  void encodeDraw(WGPUCommandEncoder encoder, const Shared& shared, const Texture& sum) {
    const RenderPassEncoder pass =
        Gpu::beginRenderPass(encoder, {Gpu::cleared(Gpu::viewOf(sum))}, nullptr, shared.queries);
    wgpuRenderPassEncoderBeginOcclusionQuery(pass, 0);
    if (below(2) == 0) {
      WGPURenderBundle bundle = shared.bundle;
      wgpuRenderPassEncoderExecuteBundles(pass, 1, &bundle);
    } else {
      // A new view and bind group, made while others may be destroying the texture.
      const BindGroup group =
          world_.bindGroup(world_.inputs, {{shared.buffer, 0, 4}, Gpu::viewOf(shared.texture)});
      wgpuRenderPassEncoderSetPipeline(pass, world_.render);
      wgpuRenderPassEncoderSetBindGroup(pass, 0, group, 0, nullptr);
      wgpuRenderPassEncoderDraw(pass, 1, 1, 0, 0);
    }
    wgpuRenderPassEncoderEndOcclusionQuery(pass);
    wgpuRenderPassEncoderEnd(pass);
  }

  void useAndCheck() {
    Words expected(1 + below(3));
    const Buffer result = world_.createBuffer(4 * expected.size(), Gpu::kReadback);
    std::vector<Shared> scratch;
    CommandEncoder encoder = world_.createEncoder();
    for (size_t i = 0; i < expected.size(); ++i) {
      expected[i] = encodeUse(encoder, result, 4 * i, scratch);
    }
    if (below(20) == 0) return;
    CommandBuffer commands = Gpu::finish(encoder);
    encoder.reset();
    if (below(20) == 0) return;

    const bool accepted = attempt([&] { world_.submit(commands); });
    commands.reset();
    for (const Shared& own : scratch) {
      own.buffer ? wgpuBufferDestroy(own.buffer) : wgpuTextureDestroy(own.texture);
    }
    EXPECT_EQ(mapAndWait(result), WGPUMapAsyncStatus_Success);
    Words found(expected.size());
    wgpuBufferReadMappedRange(result, 0, found.data(), 4 * found.size());
    EXPECT_EQ(found, accepted ? expected : Words(expected.size()));
    ++(accepted ? tallies.checked : tallies.refused);
  }

  // With the workaround gather_submits, some of these submits wait in the queue for later ones.
  void submitInBurst() {
    const Words expected = sequence(24, below(1 << 20));
    const Buffer source = world_.createBuffer(4);
    const Buffer history = world_.createBuffer(4 * expected.size());
    std::vector<CommandBuffer> steps;
    for (size_t i = 0; i < expected.size(); ++i) {
      const CommandEncoder encoder = world_.createEncoder();
      wgpuCommandEncoderCopyBufferToBuffer(encoder, source, 0, history, 4 * i, 4);
      steps.push_back(Gpu::finish(encoder));
    }
    for (size_t i = 0; i < expected.size(); ++i) {
      world_.write(source, 0, {expected[i]});
      world_.submit(steps[i]);
    }
    wgpuBufferDestroy(source);
    EXPECT_EQ(world_.read(history), expected);
  }

  // With the workaround patch_textures these are a patch, unless other threads' submits part them.
  void writeTiles() {
    const Words expected = sequence(64, below(1 << 20));
    const Texture texture = world_.createTexture({8, 8, 1}, WGPUTextureFormat_R32Uint);
    const WGPUTexelCopyBufferLayout layout{0, 4, 1};
    for (uint32_t i = 0; i < expected.size(); ++i) {
      const WGPUTexelCopyTextureInfo texel{texture, 0, {i % 8, i / 8, 0}};
      wgpuQueueWriteTexture(world_.queue, &texel, &expected[i], 4, &layout, &kTexel);
    }
    EXPECT_EQ(as<uint32_t>(world_.readTexture(texture)), expected);
  }

  // Workers help to copy this much, and the largest go in two pieces.
  void writeMuch() {
    const Words expected = sequence((1 + below(5)) << 18, below(1 << 20));
    const Buffer buffer = world_.createBuffer(4 * expected.size());
    world_.write(buffer, 0, expected);
    EXPECT_TRUE(world_.read(buffer) == expected);
  }

  // Another thread may deliver this one's future, so the wait is short. The count is not atomic,
  // for a sanitizer to see if calls overlap or outlast the removal.
  void processEventsOnceWoken() {
    std::atomic<bool> isWoken = false;
    int calls = 0;
    const auto wake = [](void* isWoken, void* calls) {
      *static_cast<std::atomic<bool>*>(isWoken) = true;
      ++*static_cast<int*>(calls);
    };
    const uint64_t id = wgpuInstanceSkuaAddWakeCallback(world_.instance, wake, &isWoken, &calls);
    for (int naps = 0; naps < 20 && !isWoken; ++naps) usleep(50);
    wgpuInstanceProcessEvents(world_.instance);
    EXPECT_EQ(wgpuInstanceSkuaRemoveWakeCallback(world_.instance, id), WGPUStatus_Success);
    EXPECT_EQ(calls != 0, isWoken);
  }

  // Maps a buffer and waits in one of the ways that its callback mode allows.
  WGPUMapAsyncStatus mapAndWait(WGPUBuffer buffer) {
    std::atomic<uint32_t> status = 0;
    const auto store = [](WGPUMapAsyncStatus result, WGPUStringView, void* status, void*) {
      EXPECT_EQ(static_cast<std::atomic<uint32_t>*>(status)->exchange(result), 0U);
    };
    const WGPUCallbackMode mode = anyMode();
    WGPUFutureWaitInfo info{wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, WGPU_WHOLE_MAP_SIZE,
                                               {nullptr, mode, store, &status})};
    const uint64_t timeouts[] = {0, kMillisecondNs / 10, UINT64_MAX};
    const uint32_t way = below(mode == WGPUCallbackMode_WaitAnyOnly ? 3 : 4);
    while (status == 0) {
      if (way < 3) {
        EXPECT_NE(wgpuInstanceWaitAny(world_.instance, 1, &info, timeouts[way]),
                  WGPUWaitStatus_Error);
        EXPECT_TRUE(!info.completed || status != 0);
      } else if (mode == WGPUCallbackMode_AllowProcessEvents && below(2) == 0) {
        processEventsOnceWoken();
      } else if (mode == WGPUCallbackMode_AllowProcessEvents) {
        pollfd events{wgpuInstanceSkuaGetEventFD(world_.instance), POLLIN};
        poll(&events, 1, 1);
        wgpuInstanceProcessEvents(world_.instance);
      }
      if (status == 0) usleep(50);
    }
    return static_cast<WGPUMapAsyncStatus>(status.load());
  }

  // Any outcome is legal here but a wrong word or a second callback.
  void contendForMapping() {
    const Buffer buffer = world_.mappable.get();
    const auto size = static_cast<uint32_t>(wgpuBufferGetSize(buffer));
    wgpuDevicePushErrorScope(world_.device, WGPUErrorFilter_Validation);
    uint32_t word = 0;
    if (below(2) == 0) world_.write(buffer, 0, {size});
    if (mapAndWait(buffer) == WGPUMapAsyncStatus_Success &&
        wgpuBufferReadMappedRange(buffer, 0, &word, 4) == WGPUStatus_Success) {
      EXPECT_EQ(word, size);
      ++tallies.checked;
    }
    wgpuBufferUnmap(buffer);
    world_.popError();
    if (below(8) == 0) {
      replaceMappable();
      wgpuBufferDestroy(buffer);
      EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
    }
  }

  void startAndForget() {
    const auto count = [](WGPUQueueWorkDoneStatus status, WGPUStringView, void*, void*) {
      EXPECT_EQ(status, WGPUQueueWorkDoneStatus_Success);
      ++tallies.delivered;
    };
    ++tallies.started;
    const auto mode =
        below(2) == 0 ? WGPUCallbackMode_AllowSpontaneous : WGPUCallbackMode_AllowProcessEvents;
    wgpuQueueOnSubmittedWorkDone(world_.queue, {nullptr, mode, count});
    wgpuInstanceProcessEvents(world_.instance);

    wgpuBufferSetLabel(pick().buffer, view(std::string(below(40), 'x')));
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    EXPECT_EQ(wgpuDeviceSkuaGetMemoryReport(world_.device, 3, &report), WGPUStatus_Success);
    wgpuSkuaMemoryReportFreeMembers(report);
  }

  void compileAsync() {
    const auto release = [](WGPUCreatePipelineAsyncStatus status, WGPUComputePipeline pipeline,
                            WGPUStringView message, void*, void*) {
      EXPECT_EQ(status, WGPUCreatePipelineAsyncStatus_Success) << text(message);
      const ComputePipeline owned = pipeline;
      ++tallies.delivered;
    };
    const ShaderModule module = world_.createShader("@compute @workgroup_size(" +
                                                    std::to_string(1 + below(4)) + ") fn f() {}");
    const WGPUComputePipelineDescriptor desc{.compute = {nullptr, module, view("f")}};
    ++tallies.started;
    wgpuDeviceCreateComputePipelineAsync(world_.device, &desc,
                                         {nullptr, WGPUCallbackMode_AllowSpontaneous, release});
  }

  // A second device of the same instance, which two threads use while one of them destroys it.
  void useDeviceBriefly() {
    Gpu gpu({.instance = world_.instance});
    const auto work = [](const Gpu& gpu) {
      const auto count = [](WGPUMapAsyncStatus, WGPUStringView, void*, void*) {
        ++tallies.delivered;
      };
      for (int i = 0; i < 8; ++i) {
        const Buffer buffer = gpu.createBuffer(16, Gpu::kReadback);
        gpu.write(buffer, 0, {1});
        const CommandEncoder encoder = gpu.createEncoder();
        wgpuCommandEncoderClearBuffer(encoder, buffer, 4, 4);
        gpu.submit(encoder);
        ++tallies.started;
        wgpuBufferMapAsync(buffer, WGPUMapMode_Read, 0, 16,
                           {nullptr, WGPUCallbackMode_AllowSpontaneous, count});
      }
    };
    const std::jthread other(work, gpu);
    work(gpu);
    if (below(2) == 0) wgpuDeviceDestroy(gpu.device);
    gpu.device.reset();
    ++tallies.devices;
  }

  World& world_;
  std::mt19937_64 random_;
};

void runThreads(World& world) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(seconds);
  Tally steps[kThreads];
  std::atomic<uint32_t> running = kThreads;
  std::vector<std::jthread> threads;
  for (uint32_t i = 0; i < kThreads; ++i) {
    threads.emplace_back([&, i] {
      Worker worker(world, 1 + i);
      // On a slow machine, enough steps for every kind of outcome count for more than the time.
      while ((std::chrono::steady_clock::now() < end || steps[i].get() < 100) &&
             !testing::Test::HasFailure()) {
        worker.step();
        ++steps[i];
      }
      --running;
    });
  }
  for (std::vector<uint64_t> seen(kThreads); running > 0; sleepMilliseconds(100)) {
    bool allMoved = true;
    for (uint32_t i = 0; i < kThreads; ++i) allMoved &= steps[i].get() > seen[i];
    for (uint32_t i = 0; allMoved && i < kThreads; ++i) seen[i] = steps[i].get();
    if (allMoved) alarm(kStallSeconds);
  }
}

TEST(Stress, EightThreadsShareEverything) {
  World world(createInstance());
  buildPipelines(world);
  Worker founder(world, 0);
  for (Slot<Shared>& slot : world.slots) founder.replace(slot);
  founder.replaceMappable();
  runThreads(world);

  for (Slot<Shared>& slot : world.slots) slot.set({});
  world.mappable.set({});
  world.waitForQueue();
  EXPECT_TRUE(eventually([&] {
    wgpuInstanceProcessEvents(world.instance);
    WGPUSkuaMemoryReport report = WGPU_SKUA_MEMORY_REPORT_INIT;
    wgpuDeviceSkuaGetMemoryReport(world.device, 0, &report);
    wgpuSkuaMemoryReportFreeMembers(report);
    return report.liveBytes + report.awaitingGPUBytes == 0 &&
           tallies.delivered.get() == tallies.started.get();
  })) << "memory or callbacks are outstanding";
  EXPECT_GT(tallies.checked.get(), 0U);
  EXPECT_GT(tallies.refused.get(), 0U);
  std::printf(
      "seed %llu: %llu results checked, %llu submits refused, %llu destroys, %llu unawaited "
      "futures, %llu brief devices\n",
      static_cast<unsigned long long>(seed), tallies.checked.get(), tallies.refused.get(),
      tallies.destroys.get(), tallies.started.get(), tallies.devices.get());
}

bool parseArguments(int argc, char** argv) {
  for (int i = 1; i < argc; i += 2) {
    const std::string_view name = argv[i];
    if (i + 1 == argc || (name != "--seconds" && name != "--seed")) return false;
    char* end = nullptr;
    (name == "--seed" ? seed : seconds) = std::strtoull(argv[i + 1], &end, 10);
    if (end == argv[i + 1] || *end != '\0') return false;
  }
  return true;
}

}  // namespace
}  // namespace skua::test

// Lavapipe is not instrumented, so ThreadSanitizer misses the atomic counts that guard its fences.
extern "C" [[gnu::visibility("default")]] const char* __tsan_default_suppressions() {
  return "race:libvulkan_lvp.so";
}

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  if (!skua::test::parseArguments(argc, argv)) {
    std::fputs("usage: skua_stress [--seconds N] [--seed N]\n", stderr);
    return 2;
  }
  // Threads race for one mapping on purpose, and each refusal of a range is a line in the log.
  setenv("SKUA_LOG", "off", 0);
  return RUN_ALL_TESTS();
}
