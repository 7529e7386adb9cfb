// skua_soak [SECONDS]: renders, computes and streams resources on one device, in bursts and with
// ever-new descriptors, while another thread makes and drops other devices.
//
// Between rounds it notes what the process holds. Nothing may be higher in the last third of the
// run than in the first two, beyond what the device may keep spare. And once the device has been
// left alone, nothing may be higher than it was before the first burst.

#include <malloc.h>
#include <skua/skua.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

#include "api/observe.h"
#include "memory/churn.h"
#include "reliability/host.h"
#include "reliability/workload.h"

namespace skua::test {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kFramesPerRound = 20;
// More than a device remembers, so that pipelines come and go.
constexpr uint32_t kVariants = 24;

uint64_t seconds = 15;

int64_t entriesIn(const char* folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

int64_t residentKiB() {
  malloc_trim(0);  // Freed memory stays resident for as long as the C library likes.
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * (getpagesize() / 1024);
}

struct Gauge {
  const char* name;
  int64_t slackAtRest;
  int64_t slackWhileBusy;  // What is spare at a given moment depends on when the last sweep was.
  std::function<int64_t()> read;
  int64_t before = 0;
  std::array<int64_t, 3> peaks{};  // In each third.
};

std::vector<Gauge> gaugesOf(WGPUDevice device) {
  const auto objects = [](std::string_view kind) {
    return [=] { return liveVulkanObjects(kind); };
  };
  // The first two include the driver's own, and the validation layer's if it is on. A driver keeps
  // some of what its busiest moment needed: lavapipe up to tens of MiB, by chance.
  return {
      {"resident memory, KiB", 48 << 10, 48 << 10, residentKiB},
      {"heap, KiB", 32 << 10, 48 << 10, [] { return heapBytes() / 1024; }},
      {"Skua's heap, KiB", 64, 8 << 10, [] { return liveBytes() / 1024; }},
      {"Skua's allocations", 100, 8000, liveAllocations},
      {"device memory, KiB", 0, 64 << 10, [=] { return memoryOf(device).reservedBytes / 1024; }},
      {"Vulkan objects", 4, 1000, objects({})},
      {"descriptor pools", 0, 8, objects("DescriptorPool")},
      {"file descriptors", 2, 2, [] { return entriesIn("/proc/self/fd"); }},
      {"Skua's threads", 2, 2, liveThreads}};
}

// Textures and buffers of all sizes arrive, are used, and are destroyed or dropped some time later.
class Stream {
 public:
  explicit Stream(const Gpu& gpu) : gpu_(gpu), pipeline_(gpu.computePipeline(kIncrement)) {}

  void step() {
    const uint32_t side = 1U << below(10);
    Asset& asset = assets_.emplace_back();
    asset.texture = gpu_.createTexture({side, side, 1});
    gpu_.writeTexture(asset.texture, zeros_.data());
    asset.buffer = gpu_.createBuffer(4 * (1 + below(1U << below(21))));
    const uint32_t word = below(1000);
    gpu_.write(asset.buffer, 0, {word});
    asset.group = gpu_.bindGroup(pipeline_, {{asset.buffer, 0, 4}});
    const Buffer result = gpu_.createBuffer(4, Gpu::kReadback);
    const CommandEncoder encoder = gpu_.createEncoder();
    Gpu::dispatch(encoder, pipeline_, asset.group);
    wgpuCommandEncoderCopyBufferToBuffer(encoder, asset.buffer, 0, result, 0, 4);
    gpu_.submit(encoder);
    if (const Asset& old = assets_[below(assets_.size())]; below(2) == 0) {
      wgpuTextureDestroy(old.texture);
      wgpuBufferDestroy(old.buffer);
    }
    if (assets_.size() > 16) assets_.pop_front();
    EXPECT_EQ(gpu_.read(result), Words{word + 1});
  }

  void dropAssets() { assets_.clear(); }

 private:
  struct Asset {
    Texture texture;
    Buffer buffer;
    BindGroup group;
  };

  uint32_t below(size_t count) { return random_() % count; }

  const Gpu& gpu_;
  const ComputePipeline pipeline_;
  const Bytes zeros_ = Bytes(size_t{4} << 18);
  std::mt19937 random_;
  std::deque<Asset> assets_;
};

void runOnce(const Connection* kept, uint32_t variant) {
  Witness witness;
  EXPECT_TRUE(runWorkload(witness, kept ? *kept : Connection(witness), variant));
  EXPECT_EQ(witness.complaints(), 0) << witness.firstComplaint();
}

// With a `scale` of 1 it is as little as touches everything.
void burst(Churn& churn, uint32_t scale) {
  churn.commandBuffers(1 + scale, 300 * scale);
  churn.bindGroups(20 * scale);
  churn.imageViews(50 * scale);
  churn.descriptors(2);
  churn.bundle();
  churn.resources(scale / 2, 4 << 20);
  churn.indirectDispatches(scale);
  churn.write();
}

class Soak : public testing::Test {
 protected:
  static Gpu gpuOf(const Connection& connection) {
    Gpu gpu;
    gpu.instance = connection.instance;
    gpu.device = connection.device;
    gpu.queue = connection.queue;
    return gpu;
  }

  void runRound(uint32_t burstScale) {
    alarm(600);
    {
      const std::jthread devices([&] { runAsProgram([&] { runOnce(nullptr, 0); }); });
      const std::jthread streaming([&] {
        runAsProgram([&] {
          for (int i = 0; i < 5 * kFramesPerRound; ++i) stream.step();
          burst(churn, burstScale);
        });
      });
      runAsProgram([&] {
        for (int i = 0; i < kFramesPerRound; ++i) runOnce(&connection, frames++ % kVariants);
      });
    }
    gpu.waitForQueue();
    EXPECT_TRUE(memoryReturns(gpu.device));
    ++rounds;
  }

  void rest() {
    runAsProgram([&] { stream.dropAssets(); });
    EXPECT_TRUE(comesToRest(gpu.device));
    leaveTimeForMistakes();  // The last sweep counts things out before it frees them.
  }

  Witness witness;
  const Connection connection{witness};
  const Gpu gpu = gpuOf(connection);
  Stream stream{gpu};
  Churn churn{gpu};
  uint32_t frames = 0;
  uint32_t rounds = 0;
};

TEST_F(Soak, NothingGrowsAndBurstsLeaveNothing) {
  std::vector<Gauge> gauges = gaugesOf(gpu.device);
  runRound(1);
  rest();
  for (Gauge& gauge : gauges) gauge.before = gauge.read();

  const Clock::time_point start = Clock::now();
  for (size_t third = 0; third < 3 && !HasFailure();) {
    runRound(100);
    for (Gauge& gauge : gauges) gauge.peaks[third] = std::max(gauge.peaks[third], gauge.read());
    third += 3 * (Clock::now() - start) >= (third + 1) * std::chrono::seconds(seconds);
  }
  rest();

  std::printf("%u frames, %u streamed assets, and %u bursts and devices.\n", frames, 5 * frames,
              rounds);
  std::printf("  %-22s %10s %32s %10s\n", "", "before", "the peak in each third", "at rest");
  for (const auto& [name, slackAtRest, slackWhileBusy, read, before, peaks] : gauges) {
    const int64_t after = read();
    std::printf("  %-22s %10ld %10ld %10ld %10ld %10ld\n", name, before, peaks[0], peaks[1],
                peaks[2], after);
    EXPECT_LE(peaks[2], std::max(peaks[0], peaks[1]) + slackWhileBusy) << name;
    EXPECT_LE(after, before + slackAtRest) << name;
  }
  EXPECT_EQ(witness.complaints(), 0) << witness.firstComplaint();
}

}  // namespace
}  // namespace skua::test

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  char* end = nullptr;
  if (argc == 2) skua::test::seconds = std::strtoull(argv[1], &end, 10);
  if (argc > 2 || (end && *end != '\0') || skua::test::seconds == 0) {
    std::fputs("usage: skua_soak [SECONDS]\n", stderr);
    return 2;
  }
  setenv("SKUA_TEST_LAYER", "off", 0);  // It keeps a history.
  mallopt(M_ARENA_MAX, 1);  // malloc_trim() leaves the ends of the other arenas resident.
  return RUN_ALL_TESTS();
}
