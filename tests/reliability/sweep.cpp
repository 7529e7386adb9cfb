#include "reliability/sweep.h"

#include <unistd.h>

#include <optional>

#include "base/environment.h"
#include "reliability/host.h"
#include "support/driver.h"
#include "support/gpu.h"
#include "support/waiting.h"

namespace skua::test {
namespace {

constexpr unsigned kRunSeconds = 300;  // A run that takes longer has hung.

class Injection {
 public:
  Injection(const Sweep& kind, std::string_view entry, uint64_t spared) {
    switch (kind.step) {
      case Step::DriverMemory:
        driver_.emplace(entry, spared,
                        kind.lasts ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_OUT_OF_DEVICE_MEMORY,
                        kind.lasts);
        break;
      case Step::DriverLoss: driver_.emplace(entry, spared, VK_ERROR_DEVICE_LOST); break;
      case Step::HostMemory: host_.emplace(HostResource::Memory, spared, kind.lasts); break;
      case Step::ThreadStart: host_.emplace(HostResource::Thread, spared, kind.lasts); break;
    }
  }

  bool struck() const { return driver_ ? driver_->struck() : host_->struck(); }

 private:
  std::optional<NthFault> driver_;
  std::optional<HostFault> host_;
};

class Sweeper {
 public:
  Sweeper(const Sweep& kind, const Program& program, const std::function<void()>& prepare)
      : kind_(kind), program_(program), prepare_(prepare) {
    // The library makes a few things once, and keeps them for good.
    expectANewDeviceToWork();
    prepare();
    runAsProgram([&] {
      Witness witness;
      program(witness);
    });
    EXPECT_TRUE(threadsEnd());
    allocations_ = liveAllocations();
    objects_ = liveVulkanObjects();
  }

  // Returns whether the program got as far as the step that was to fail.
  bool run(std::string_view entry, uint64_t spared) {
    alarm(kRunSeconds);
    prepare_();
    const uint64_t waits = callCount("vkQueueWaitIdle");
    Witness witness;
    witness.readTheLog();
    std::optional<Injection> injection(std::in_place, kind_, entry, spared);
    bool isRight = false;
    runAsProgram([&] {
      isRight = program_(witness);
      witness.releaseResults();
    });
    EXPECT_TRUE(threadsEnd());
    const bool struck = injection->struck();
    injection.reset();

    SCOPED_TRACE(testing::Message()
                 << "step " << spared << " of " << entry
                 << " failed; the first complaint: " << witness.firstComplaint());
    EXPECT_TRUE(isRight || witness.complaints() != 0) << "wrong results, and no word of it";
    EXPECT_TRUE(struck || witness.complaints() == 0);
    EXPECT_EQ(witness.emptyComplaints(), 0);
    EXPECT_EQ(witness.unsettledCalls(), 0);
    EXPECT_EQ(witness.repeatedCallbacks(), 0);
    EXPECT_EQ(liveAllocations(), allocations_);
    EXPECT_EQ(liveVulkanObjects(), objects_);
    if (struck && entry == "vkQueueWaitIdle" && kind_.step == Step::DriverMemory) {
      EXPECT_GE(callCount(entry) - waits, 2U) << "a wait that failed was taken for an idle queue";
    }
    expectANewDeviceToWork();
    result.faults += struck;
    result.reportedFaults += witness.complaints() != 0;
    if (struck) result.failedEntries.emplace(entry);
    return struck;
  }

  SweepResult result;

 private:
  static bool threadsEnd() {
    return eventually([] { return liveThreads() == 0; });
  }

  void expectANewDeviceToWork() const {
    const Gpu gpu({.instance = instance_});
    EXPECT_EQ(gpu.read(gpu.bufferWith({7})), Words{7});
  }

  const Sweep kind_;
  const Program& program_;
  const std::function<void()>& prepare_;
  const Instance instance_ = createInstance();  // It also keeps the driver loaded.
  int64_t allocations_ = 0;
  int64_t objects_ = 0;
};

}  // namespace

SweepResult sweep(const Sweep& kind, const Program& program, const std::function<void()>& prepare) {
  Sweeper sweeper(kind, program, prepare);
  // How often the library polls varies from run to run, so each entry's calls are counted apart.
  const std::vector<std::string_view> entries =
      kind.failsTheDriver() ? fallibleEntries() : std::vector<std::string_view>{"the host"};
  // Two processes can share a sweep, if SKUA_SWEEP_STEPS is "even" in one and "odd" in the other.
  const std::string_view steps = environmentVariable("SKUA_SWEEP_STEPS");
  for (const std::string_view entry : entries) {
    uint64_t spared = steps == "odd" ? 1 : 0;
    while (!testing::Test::HasFailure() && sweeper.run(entry, spared)) {
      spared += steps.empty() ? 1 : 2;
    }
  }
  std::printf("%s: %d faults, of which the program heard of %d\n", kind.name, sweeper.result.faults,
              sweeper.result.reportedFaults);
  EXPECT_GT(sweeper.result.reportedFaults, 0);
  return sweeper.result;
}

}  // namespace skua::test
