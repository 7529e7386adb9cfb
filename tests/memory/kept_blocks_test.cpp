// The blocks that a device keeps for a program that makes and destroys large resources in each
// step, and that any other program gets its memory back at once.

#include "api/observe.h"
#include "memory/churn.h"

namespace skua::test {
namespace {

constexpr uint64_t kLarge = 40 * kMiB;
// Longer than the time within which a program must ask again to count as churning.
constexpr uint64_t kPauseMilliseconds = 600;

class KeptBlocks : public OwnDeviceTest {
 protected:
  uint64_t keptBytes() const { return spareMemoryOf(device).blockBytes; }
  uint64_t reservedBytes() const { return memoryOf(device).reservedBytes; }

  // Whether the steps come to need no new memory, though the device returns all that it wants to
  // between them.
  bool settles(const std::function<void()>& step) const {
    return eventually([&] {
      const uint64_t before = callCount("vkAllocateMemory");
      step();
      EXPECT_TRUE(eventually([&] { return reservedBytes() <= keptBytes() + 16 * kMiB; }));
      return callCount("vkAllocateMemory") == before;
    });
  }

  void churn(size_t count, uint64_t size) const {
    std::vector<Buffer> buffers(count);
    for (Buffer& buffer : buffers) buffer = createBuffer(size);
    for (const Buffer& buffer : buffers) wgpuBufferDestroy(buffer);
  }

  void churnUntilKept() const {
    ASSERT_TRUE(eventually([&] { return churn(1, kLarge), keptBytes() >= kLarge; }));
  }
};

// A block that is not counted as spare memory is one that the device's thread returns at once.
TEST_F(KeptBlocks, NoneIsKeptForAProgramThatDoesNotAskAgain) {
  for (int i = 0; i < 2; ++i) {
    churn(3, kLarge);
    wgpuTextureDestroy(createTexture({4096, 2048, 1}));
    EXPECT_EQ(keptBytes(), 0U);
    EXPECT_TRUE(eventually([&] { return reservedBytes() == 0; }));
    sleepMilliseconds(kPauseMilliseconds);
  }
}

TEST_F(KeptBlocks, NoneIsKeptForAProgramThatAsksForAnotherSize) {
  churn(1, 4 * kLarge);
  churn(1, kLarge);
  EXPECT_EQ(keptBytes(), 0U);
}

TEST_F(KeptBlocks, ABlockThatIsThenUsedForLongGoesAtOnce) {
  churnUntilKept();
  const Buffer lasting = createBuffer(kLarge);
  sleepMilliseconds(kPauseMilliseconds);
  wgpuBufferDestroy(lasting);
  EXPECT_EQ(keptBytes(), 0U);
  EXPECT_TRUE(eventually([&] { return reservedBytes() == 0; }));
}

TEST_F(KeptBlocks, StepsNeedNoNewMemoryAndItGoesAfterTheLast) {
  EXPECT_TRUE(settles([&] { churn(4, kLarge); }));
  EXPECT_TRUE(settles([&] { churn(20, 5 * kMiB); }));
  EXPECT_TRUE(settles([&] {
    const Texture targets[] = {createTexture({4096, 2048, 1}), createTexture({2048, 2048, 1}),
                               createTexture({2048, 2048, 1}), createTexture({2048, 2048, 1})};
  }));
  EXPECT_TRUE(eventually([&] { return reservedBytes() == 0; }));
}

TEST_F(KeptBlocks, SizesThatCreepUpShareABlock) {
  uint64_t size = kLarge;
  EXPECT_TRUE(settles([&] { churn(1, size += 4096); }));
}

TEST_F(KeptBlocks, LargeWritesNeedNoNewStagingMemory) {
  const Buffer buffer = createBuffer(kLarge);
  const Bytes data(kLarge);
  EXPECT_TRUE(eventually([&] {
    const uint64_t before = callCount("vkAllocateMemory");
    GpuHold gpu(device);  // So that all of the data is in staging memory at once.
    write(buffer, 0, data);
    gpu.release();
    waitForQueue();
    return callCount("vkAllocateMemory") == before;
  }));
}

TEST_F(KeptBlocks, TheirNextOwnersReadZero) {
  const Bytes ones(20 * kMiB, 1);
  const Bytes zeros(ones.size());
  for (int step = 0; step < 3; ++step) {
    const Buffer buffer = createBuffer(ones.size());
    const Texture texture = createTexture({2560, 2048, 1});
    EXPECT_TRUE(readBytes(buffer) == zeros);
    EXPECT_TRUE(readTexture(texture) == zeros);
    write(buffer, 0, ones);
    writeTexture(texture, ones.data());
    waitForQueue();
  }
}

TEST_F(KeptBlocks, NoneIsKeptUnderABudget) {
  churnUntilKept();
  wgpuDeviceSkuaSetMemoryBudget(device, 10 * kLarge);
  EXPECT_EQ(reservedBytes(), 0U);
  for (int step = 0; step < 5; ++step) {
    churn(2, kLarge);
    EXPECT_EQ(keptBytes(), 0U);
  }
}

TEST_F(KeptBlocks, TheyGoWhenTheDriverRefusesMemory) {
  churnUntilKept();
  const NthFault refusal("vkAllocateMemory", 0, VK_ERROR_OUT_OF_DEVICE_MEMORY);
  const Buffer other = createBuffer(2 * kLarge);
  EXPECT_TRUE(refusal.struck());
  EXPECT_EQ(reservedBytes(), 2 * kLarge);
}

}  // namespace
}  // namespace skua::test
