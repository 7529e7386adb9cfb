// Mapping buffers: states, ranges, and maps that fail or are aborted.

#include "observe.h"

namespace skua::test {
namespace {

constexpr WGPUBufferUsage kUpload = WGPUBufferUsage_MapWrite | WGPUBufferUsage_CopySrc;

class Mapping : public GpuTest {
 protected:
  Buffer mappedBuffer(WGPUMapMode mode, size_t offset, size_t size) {
    Buffer buffer = bufferWith(sequence(64), mode == WGPUMapMode_Read ? kReadback : kUpload);
    wait(wgpuBufferMapAsync(buffer, mode, offset, size, {nullptr, kWaitAnyOnly}));
    return buffer;
  }

  // Each of the four range calls must fail with a line in the log, and leave the data alone.
  static void expectRefused(WGPUBuffer buffer, size_t offset, size_t size, bool reads = true) {
    SCOPED_TRACE(testing::Message() << size << " bytes at " << offset);
    Words data(128, 7);
    EXPECT_NE(logOf([&] { EXPECT_FALSE(wgpuBufferGetMappedRange(buffer, offset, size)); }), "");
    EXPECT_NE(logOf([&] {
                EXPECT_EQ(wgpuBufferWriteMappedRange(buffer, offset, data.data(), size),
                          WGPUStatus_Error);
              }),
              "");
    if (!reads) return;
    EXPECT_NE(logOf([&] { EXPECT_FALSE(wgpuBufferGetConstMappedRange(buffer, offset, size)); }),
              "");
    EXPECT_NE(logOf([&] {
                EXPECT_EQ(wgpuBufferReadMappedRange(buffer, offset, data.data(), size),
                          WGPUStatus_Error);
              }),
              "");
    EXPECT_EQ(data, Words(128, 7));
  }
};

TEST_F(Mapping, ABufferBecomesMappedWhenItsCallbackIsDelivered) {
  const Buffer buffer = createBuffer(16, kReadback);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
  Outcome mapped([&] { EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Mapped); });
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, mapped(kWaitAnyOnly));
  waitForQueue();
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Pending);
  expectRefused(buffer, 0, 16);
  wait(future);
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
  expectRefused(buffer, 0, 16);
}

TEST_F(Mapping, WritesReachTheGpuAndTheRestIsKept) {
  const Buffer buffer = mappedBuffer(WGPUMapMode_Write, 8, 16);
  auto* words = static_cast<uint32_t*>(wgpuBufferGetMappedRange(buffer, 8, 8));
  ASSERT_TRUE(words);
  EXPECT_EQ(words[1], 3U);
  words[0] = 100;
  const uint32_t word = 101;
  EXPECT_EQ(wgpuBufferWriteMappedRange(buffer, 16, &word, 4), WGPUStatus_Success);
  wgpuBufferUnmap(buffer);

  Words expected = sequence(64);
  expected[2] = 100;
  expected[4] = 101;
  EXPECT_EQ(read(buffer), expected);
}

TEST_F(Mapping, MisalignedAndOutsideRangesAreRefused) {
  const Buffer buffer = mappedBuffer(WGPUMapMode_Write, 64, 64);
  const std::pair<size_t, size_t> ranges[] = {{68, 4},  {64, 6},  {56, 16},          {120, 12},
                                              {136, 0}, {256, 4}, {SIZE_MAX - 7, 16}};
  for (const auto& [offset, size] : ranges) expectRefused(buffer, offset, size);
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 64, 64));
}

TEST_F(Mapping, RangesMayOverlapOnlyIfBothAreConst) {
  const Buffer buffer = mappedBuffer(WGPUMapMode_Write, 0, 256);
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 16, 16));
  expectRefused(buffer, 24, 16);
  expectRefused(buffer, 0, 256);
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 32, 8));
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 8, 8));

  EXPECT_TRUE(wgpuBufferGetConstMappedRange(buffer, 64, 64));
  EXPECT_TRUE(wgpuBufferGetConstMappedRange(buffer, 96, 64));
  EXPECT_TRUE(wgpuBufferGetConstMappedRange(buffer, 72, 8));
  expectRefused(buffer, 152, 8, false);
  expectRefused(buffer, 64, 8, false);

  wgpuBufferUnmap(buffer);
  map(buffer, WGPUMapMode_Write);
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 0, 256)) << "a new mapping starts with no ranges";
}

TEST_F(Mapping, AReadMappingGivesNoWritableRange) {
  const Buffer buffer = mappedBuffer(WGPUMapMode_Read, 0, 256);
  expectRefused(buffer, 0, 256, false);
  EXPECT_TRUE(wgpuBufferGetConstMappedRange(buffer, 0, 256));
}

TEST_F(Mapping, ThePointerIsCongruentToTheOffsetModulo16) {
  for (const size_t mapOffset : {0, 8, 24}) {
    const Buffer buffer = mappedBuffer(WGPUMapMode_Read, mapOffset, WGPU_WHOLE_MAP_SIZE);
    for (const size_t offset : {24, 32, 40}) {
      const void* range = wgpuBufferGetConstMappedRange(buffer, offset, 4);
      ASSERT_TRUE(range);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(range) % 16, offset % 16);
      EXPECT_EQ(*static_cast<const uint32_t*>(range), offset / 4);
    }
  }
}

TEST_F(Mapping, WholeMapSizeMeansTheRest) {
  const Buffer buffer = mappedBuffer(WGPUMapMode_Write, 128, WGPU_WHOLE_MAP_SIZE);
  const auto* words =
      static_cast<const uint32_t*>(wgpuBufferGetMappedRange(buffer, 192, WGPU_WHOLE_MAP_SIZE));
  ASSERT_TRUE(words);
  EXPECT_EQ(Words(words, words + 16), sequence(16, 48));
  expectRefused(buffer, 248, 8);
  EXPECT_TRUE(wgpuBufferGetMappedRange(buffer, 128, 64));
}

TEST_F(Mapping, AnEmptyBufferMaps) {
  const Buffer buffer = bufferWith(Words{}, kReadback);
  map(buffer, WGPUMapMode_Read);
  EXPECT_TRUE(wgpuBufferGetConstMappedRange(buffer, 0, 0));
}

TEST_F(Mapping, AnInvalidBufferMappedAtCreationHasAUsableRange) {
  const WGPUBufferDescriptor desc{.usage = 0, .size = 4096, .mappedAtCreation = true};
  Buffer buffer;
  EXPECT_INVALID("usage", buffer = wgpuDeviceCreateBuffer(device, &desc));
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Mapped);
  auto* bytes = static_cast<uint8_t*>(wgpuBufferGetMappedRange(buffer, 0, 4096));
  ASSERT_TRUE(bytes);
  EXPECT_EQ(reinterpret_cast<uintptr_t>(bytes) % 16, 0U);
  EXPECT_EQ(Bytes(bytes, bytes + 4096), Bytes(4096));
  std::memset(bytes, 1, 4096);
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
}

TEST_F(Mapping, AnInvalidMapIsADeviceErrorAndFailsItsFuture) {
  const Buffer buffer = createBuffer(64, kReadback, "results");
  const struct {
    WGPUMapMode mode;
    size_t offset;
    size_t size;
  } cases[] = {{WGPUMapMode_Write, 0, 64},
               {WGPUMapMode_None, 0, 64},
               {WGPUMapMode_Read, 4, 8},
               {WGPUMapMode_Read | WGPUMapMode_Write, 0, 64},
               {WGPUMapMode_Read, 0, 6},
               {WGPUMapMode_Read, 8, 64},
               {WGPUMapMode_Read, 72, WGPU_WHOLE_MAP_SIZE}};
  for (const auto& each : cases) {
    Outcome outcome;
    EXPECT_INVALID(
        "wgpuBufferMapAsync",
        wait(wgpuBufferMapAsync(buffer, each.mode, each.offset, each.size, outcome(kWaitAnyOnly))));
    EXPECT_EQ(outcome.status, WGPUMapAsyncStatus_Error);
    EXPECT_NE(outcome.message, "");
    EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
  }
}

TEST_F(Mapping, ASecondMapFailsAndLeavesTheFirstAlone) {
  const Buffer buffer = createBuffer(16, kReadback, "results");
  Outcome first;
  Outcome second;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, first(kWaitAnyOnly));
  EXPECT_INVALID("results", wait(mapWhole(buffer, WGPUMapMode_Read, second(kWaitAnyOnly))));
  EXPECT_EQ(second.status, WGPUMapAsyncStatus_Error);
  wait(future);
  EXPECT_EQ(first.status, WGPUMapAsyncStatus_Success);
}

TEST_F(Mapping, UnmapAbortsAPendingMapWithoutWaitingForTheGpu) {
  GpuHold gpu(device);
  const Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {42});
  Outcome aborted;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, aborted(kWaitAnyOnly));
  wgpuBufferUnmap(buffer);
  Outcome again;
  const WGPUFuture next = mapWhole(buffer, WGPUMapMode_Read, again(kWaitAnyOnly));
  EXPECT_EQ(waitFor(instance, future, 0), WGPUWaitStatus_Success);
  EXPECT_EQ(aborted.status, WGPUMapAsyncStatus_Aborted);
  EXPECT_NE(aborted.message, "");
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Pending);
  gpu.release();
  wait(next);
  EXPECT_EQ(again.status, WGPUMapAsyncStatus_Success);
}

TEST_F(Mapping, UnmapAbortsAMapThatIsReadyButNotDelivered) {
  const Buffer buffer = createBuffer(4, kReadback);
  Outcome outcome;
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, outcome(kWaitAnyOnly));
  waitForQueue();
  wgpuBufferUnmap(buffer);
  wait(future);
  EXPECT_EQ(outcome.status, WGPUMapAsyncStatus_Aborted);
  EXPECT_EQ(wgpuBufferGetMapState(buffer), WGPUBufferMapState_Unmapped);
}

TEST_F(Mapping, AMapSettlesThoughItsBufferWasReleased) {
  GpuHold gpu(device);
  Buffer buffer = createBuffer(4, kReadback);
  write(buffer, 0, {42});
  Outcome outcome;
  mapWhole(buffer, WGPUMapMode_Read, outcome(kSpontaneous));
  buffer.reset();
  gpu.release();
  EXPECT_TRUE(outcome.arrives());
}

TEST_F(Mapping, TheQueueRefusesABufferThatIsMappedOrPending) {
  const Buffer buffer = createBuffer(4, kReadback, "results");
  const auto expectRefusals = [&] {
    const CommandEncoder encoder = createEncoder();
    wgpuCommandEncoderCopyBufferToBuffer(encoder, bufferWith({1}), 0, buffer, 0, 4);
    const CommandBuffer commands = finish(encoder);
    EXPECT_INVALID("results", submit(commands));
    EXPECT_INVALID("results", write(buffer, 0, {2}));
  };
  const WGPUFuture future = mapWhole(buffer, WGPUMapMode_Read, {nullptr, kWaitAnyOnly});
  expectRefusals();
  wait(future);
  expectRefusals();
  wgpuBufferUnmap(buffer);
  EXPECT_EQ(read(buffer), Words{0});
}

}  // namespace
}  // namespace skua::test
