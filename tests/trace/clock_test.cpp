// The mapping of a GPU's clock, with clocks that no driver at hand has.

#include <gtest/gtest.h>

#include "trace/gpu_clock.h"

namespace skua::trace {
namespace {

TEST(GpuClock, ACalibratedClockIsLeftAlone) {
  GpuClock clock(52.5, 64);
  clock.calibrate(1000, 9'000'000);
  clock.fit({200, 600}, {1'000'000, 9'500'000});
  EXPECT_EQ(clock.timeOf(200), 9'000'000 - 42'000);
  EXPECT_EQ(clock.timeOf(600), 9'000'000 - 21'000);
}

TEST(GpuClock, WithoutCalibrationItLearnsFromTheQuickestSubmit) {
  // A timestamp is the true time plus 5000. The work starts 700, 20 and 300 after its submit.
  GpuClock clock(1, 64);
  clock.fit({6700, 6800}, {1000, 4000});
  EXPECT_EQ(clock.timeOf(6700), 1000);
  clock.fit({15'020, 15'120}, {10'000, 14'000});
  EXPECT_EQ(clock.timeOf(15'020), 10'000);
  clock.fit({25'300, 25'400}, {20'000, 24'000});
  EXPECT_EQ(clock.timeOf(25'300), 20'300 - 20);
}

TEST(GpuClock, WorkNeverEndsAfterItWasSeenToBeDone) {
  GpuClock clock(1, 64);
  clock.calibrate(0, 1000);
  clock.fit({9000, 9500}, {2000, 8000});
  EXPECT_EQ(clock.timeOf(9000), 7500);
  EXPECT_EQ(clock.timeOf(9500), 8000);
}

TEST(GpuClock, ANarrowCounterMayWrapInsideAPass) {
  constexpr uint64_t kWrap = uint64_t{1} << 36;
  GpuClock clock(2, 36);
  clock.calibrate(kWrap - 1000, 50'000);
  clock.fit({kWrap - 100, 400}, {1, 100'000});
  EXPECT_EQ(clock.timeOf(kWrap - 100), 51'800);
  EXPECT_EQ(clock.timeOf(400), 52'800);
}

}  // namespace
}  // namespace skua::trace
