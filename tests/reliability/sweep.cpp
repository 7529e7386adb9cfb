#include "reliability/sweep.h"

#include <unistd.h>

#include <optional>

#include "reliability/host.h"
#include "support/driver.h"
#include "support/gpu.h"
#include "support/waiting.h"

namespace skua::test {
namespace {

constexpr unsigned kRunSeconds = 300;  // A run that takes longer has hung.

class Injection {
 public:
  Injection(const Sweep& kind, uint64_t spared) {
    switch (kind.step) {
      case Step::DriverMemory:
        // Every entry may give the first of these, and nearly every one the second.
        driver_.emplace(spared,
                        kind.lasts ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_OUT_OF_DEVICE_MEMORY,
                        kind.lasts);
        break;
      case Step::DriverLoss: driver_.emplace(spared, VK_ERROR_DEVICE_LOST); break;
      case Step::HostMemory: host_.emplace(HostResource::Memory, spared, kind.lasts); break;
      case Step::ThreadStart: host_.emplace(HostResource::Thread, spared, kind.lasts); break;
    }
  }

  std::string_view struck() const {
    return driver_ ? driver_->struck() : host_->struck() ? "the host" : "";
  }

 private:
  std::optional<NthFault> driver_;
  std::optional<HostFault> host_;
};

void expectANewDeviceToWork(WGPUInstance instance) {
  const Gpu gpu({.instance = instance});
  EXPECT_EQ(gpu.read(gpu.bufferWith({7})), Words{7});
}

}  // namespace

SweepResult sweep(const Sweep& kind, const std::function<bool(Witness&)>& program,
                  const std::function<void()>& prepare) {
  // This also keeps the driver loaded, and lets the library make what it keeps for good.
  const Instance instance = createInstance();
  expectANewDeviceToWork(instance);
  prepare();
  runAsProgram([&] {
    Witness witness;
    program(witness);
  });
  EXPECT_TRUE(eventually([] { return liveThreads() == 0; }));
  const int64_t allocations = liveAllocations();
  const int64_t objects = liveVulkanObjects();

  SweepResult result;
  for (bool struck = true; struck && !testing::Test::HasFailure(); ++result.runs) {
    alarm(kRunSeconds);
    prepare();
    const uint64_t waits = callCount("vkQueueWaitIdle");
    Witness witness;
    witness.readTheLog();
    std::optional<Injection> injection(std::in_place, kind, result.runs);
    bool isRight = false;
    runAsProgram([&] {
      isRight = program(witness);
      witness.releaseResults();
    });
    const bool threadsEnd = eventually([] { return liveThreads() == 0; });
    const std::string entry(injection->struck());
    injection.reset();

    SCOPED_TRACE(testing::Message() << "step " << result.runs << " failed, in " << entry
                                    << "; the first complaint: " << witness.firstComplaint());
    struck = !entry.empty();
    if (struck) result.failedEntries.insert(entry);
    // Only a wait that has succeeded, or found the device lost, says that freeing is safe.
    EXPECT_TRUE(entry != "vkQueueWaitIdle" || kind.step == Step::DriverLoss ||
                callCount(entry) - waits >= 2);
    result.complainingRuns += witness.complaints() != 0;
    EXPECT_TRUE(isRight || witness.complaints() != 0) << "wrong results, and no word of it";
    EXPECT_TRUE(struck || witness.complaints() == 0);
    EXPECT_EQ(witness.emptyComplaints(), 0);
    EXPECT_EQ(witness.unsettledCalls(), 0);
    EXPECT_EQ(witness.repeatedCallbacks(), 0);
    EXPECT_TRUE(threadsEnd);
    EXPECT_EQ(liveAllocations(), allocations);
    EXPECT_EQ(liveVulkanObjects(), objects);
    expectANewDeviceToWork(instance);
  }
  std::printf("%s: %llu runs, %llu with a complaint\n", kind.name,
              static_cast<unsigned long long>(result.runs),
              static_cast<unsigned long long>(result.complainingRuns));
  EXPECT_GT(result.complainingRuns, 0U);
  return result;
}

}  // namespace skua::test
