// Buffers whose contents are the program's own memory.

#include <algorithm>
#include <fstream>
#include <new>

#include "sharing/sharing.h"

#ifndef _WIN32
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace skua::test {
namespace {

class HostMemory : public SharingTest {
 protected:
  // No driver asks for more.
  static constexpr size_t kPage = 65536;
  struct alignas(kPage) Page {
    uint32_t words[kPage / 4];
  };

  void SetUp() override { NEED_FEATURE(SkuaHostMemory); }
  void TearDown() override {
    EXPECT_TRUE(eventually([&] { return disposals == wrapped; }));
  }

  Buffer wrap(void* pointer, uint64_t size, WGPUBufferUsage usage = kStorage) {
    ++wrapped;
    WGPUSkuaHostMemory host{{nullptr, WGPUSType_SkuaHostMemory}, pointer, disposals.info()};
    return chainedBuffer(device, &host.chain, size, usage);
  }

  const std::unique_ptr<Page> page = std::make_unique<Page>();
  uint32_t* const words = page->words;
  Disposals disposals;
  int wrapped = 0;
};

TEST_F(HostMemory, TheAdapterGivesItsAlignment) {
  WGPUSkuaSharingInfo sharing = WGPU_SKUA_SHARING_INFO_INIT;
  WGPUAdapterInfo info{&sharing.chain};
  ASSERT_EQ(wgpuDeviceGetAdapterInfo(device, &info), kSuccess);
  wgpuAdapterInfoFreeMembers(info);
  EXPECT_TRUE(std::has_single_bit(sharing.hostMemoryAlignment));
  EXPECT_LE(sharing.hostMemoryAlignment, kPage);
}

TEST_F(HostMemory, TheGpuAndTheProgramSeeEachOthersWrites) {
  std::copy_n(sequence(5, 10).begin(), 5, words);
  const Buffer buffer = wrap(words, 16);
  EXPECT_INVALID("is without access", write(buffer, 0, {1}));
  beginAccess(buffer);
  write(buffer, 4, {20});
  runCompute(kIncrement, {buffer}, {4, 1, 1});
  endAccess(buffer);
  waitForQueue();
  EXPECT_EQ(Words(words, words + 5), (Words{11, 21, 13, 14, 14}));
  EXPECT_EQ(memoryOf(device).liveBytes, 0U) << "the memory is not the device's";
}

TEST_F(HostMemory, WorkDoneCoversEvenTheSmallestWrite) {
  const Buffer buffer = wrap(words, 4);
  beginAccess(buffer);
  write(buffer, 0, {42});
  waitForQueue();
  EXPECT_EQ(words[0], 42U);
}

TEST_F(HostMemory, TheProgramMayWriteUntilItSignalsTheFence) {
  const Buffer buffer = wrap(words, 4);
  const SharedFence toGpu = createFence(device);
  const SharedFence toHost = createFence(device);
  const ComputePipeline pipeline = computePipeline(kIncrement);
  for (uint32_t turn = 1; turn <= 20; ++turn) {
    beginAccess(buffer, {.fence = toGpu, .value = turn});
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, bindGroup(pipeline, {buffer}));
    submit(encoder);
    endAccess(buffer, {.fence = toHost, .value = turn});
  }
  for (uint32_t turn = 1; turn <= 20; ++turn) {
    words[0] = 100 * turn;
    wgpuSkuaSharedFenceSignal(toGpu, turn);
    wait(wgpuSkuaSharedFenceOnReached(toHost, turn, {.mode = kWaitAnyOnly}));
    EXPECT_EQ(words[0], 100 * turn + 1);
  }
}

TEST_F(HostMemory, ItIsDisposedOfOnlyWhenTheGpuIsDone) {
  const Buffer buffer = wrap(words, 4);
  const SharedFence gate = createFence(device);
  beginAccess(buffer, {.fence = gate, .value = 1});
  runCompute(kIncrement, {buffer});
  wgpuBufferDestroy(buffer);
  leaveTimeForMistakes();
  EXPECT_EQ(disposals, 0);
  wgpuSkuaSharedFenceSignal(gate, 1);
  ASSERT_TRUE(eventually([&] { return disposals == 1; }));
  EXPECT_EQ(words[0], 1U);
}

TEST_F(HostMemory, ItIsDisposedOfWhenItsDeviceIsDestroyed) {
  const Buffer buffer = wrap(words, 4);
  wgpuDeviceDestroy(device);
  EXPECT_TRUE(eventually([&] { return disposals == 1; }));
}

TEST_F(HostMemory, ItIsDisposedOfAtOnceIfItIsRefused) {
  EXPECT_INVALID("must start at a multiple of", wrap(words + 1, 4));
  EXPECT_INVALID("not null", wrap(nullptr, 4));
  EXPECT_INVALID("multiple of 4", wrap(words, 6));
  EXPECT_INVALID("usage", wrap(words, 4, WGPUBufferUsage_None));
  EXPECT_EQ(disposals, 4);

  const Gpu& plain = shared();
  WGPUSkuaHostMemory host{{nullptr, WGPUSType_SkuaHostMemory}, words};
  wgpuDevicePushErrorScope(plain.device, WGPUErrorFilter_Validation);
  chainedBuffer(plain.device, &host.chain, 4);
  EXPECT_TRUE(hasError(plain.popError(), "SkuaHostMemory"));
}

TEST_F(HostMemory, ItIsNeverMapped) {
  const Buffer buffer = wrap(words, 4, kReadback);
  beginAccess(buffer);
  Outcome mapped;
  EXPECT_INVALID("the program's own memory",
                 wait(mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly))));
}

#ifndef _WIN32
TEST_F(HostMemory, AMappedFileIsReadWhereItLies) {
  const std::string path = testing::TempDir() + "skua-weights-" + std::to_string(getpid());
  const Words weights = sequence(kPage / 4, 3);
  std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(weights.data()), kPage);
  const int file = open(path.c_str(), O_RDONLY);
  unlink(path.c_str());
  void* mapped = mmap(nullptr, kPage, PROT_READ | PROT_WRITE, MAP_PRIVATE, file, 0);
  close(file);
  ASSERT_NE(mapped, MAP_FAILED);

  const Buffer buffer = wrap(mapped, kPage);
  beginAccess(buffer);
  EXPECT_EQ(read(buffer), weights);
  wgpuBufferDestroy(buffer);
  ASSERT_TRUE(eventually([&] { return disposals == 1; }));
  munmap(mapped, kPage);
}
#endif

}  // namespace
}  // namespace skua::test
