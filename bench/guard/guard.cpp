// The snatch guard against the plain alternative, one reader-writer lock for the whole device:
// what a reader pays on 1 to 8 threads, and how long a destroy waits for readers that stay inside.

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <thread>
#include <vector>

#include "common/harness.h"
#include "sync/snatch.h"

namespace bench {
namespace {

constexpr uint64_t kHandle = 7;

class Guarded {
 public:
  Guarded() { handle_.emplace(kHandle); }

  template <typename Use>
  void read(const Use& use) {
    const skua::SnatchGuard guard(lock_);
    const uint64_t* handle = handle_.get(guard);
    use(handle ? *handle : 0);
  }

  void snatchAnother() {
    skua::Snatchable<uint64_t> victim;
    victim.emplace(kHandle);
    check(victim.snatch(), "the snatch took nothing");
    lock_.issueTicket();
  }

 private:
  skua::SnatchLock lock_;
  skua::Snatchable<uint64_t> handle_;
};

class Locked {
 public:
  template <typename Use>
  void read(const Use& use) {
    const std::shared_lock guard(lock_);
    use(handle_);
  }

  void snatchAnother() { const std::unique_lock guard(lock_); }

 private:
  std::shared_mutex lock_;
  uint64_t handle_ = kHandle;
};

// The CPU time of one read, so that the figure holds with more threads than cores.
template <typename Device>
double readCost(int threads) {
  const uint64_t reads = options().quick ? 1'000 : 200'000;
  Device device;
  std::atomic<uint64_t> total = 0;
  std::atomic<int> ready = 0;
  std::vector<double> seconds(threads);
  std::vector<std::jthread> readers;
  readers.reserve(threads);
  for (double& spent : seconds) {
    readers.emplace_back([&] {
      for (++ready; ready < threads;) std::this_thread::yield();
      const double start = threadCpuTime();
      uint64_t sum = 0;
      for (uint64_t i = 0; i < reads; ++i) device.read([&](uint64_t handle) { sum += handle; });
      spent = threadCpuTime() - start;
      total += sum;
    });
  }
  readers.clear();
  check(total == kHandle * reads * threads, "a reader lost the handle");
  return percentile(seconds, 0.5) / static_cast<double>(reads);
}

// A reader stays inside for 2 ms more, as finish() does for a large command buffer.
template <typename Device>
double snatchDelay() {
  Device device;
  std::atomic<bool> inside = false;
  std::atomic<bool> snatching = false;
  std::jthread reader([&] {
    device.read([&](uint64_t) {
      inside = true;
      while (!snatching) std::this_thread::yield();
      sleepFor(0.002);
    });
  });
  while (!inside) std::this_thread::yield();
  snatching = true;
  return timed([&] { device.snatchAnother(); });
}

template <typename Device>
void measure() {
  for (const int threads : {1, 2, 4, 8}) {
    report("read-" + std::to_string(threads), readCost<Device>(threads) * kNano);
  }
  report("snatch", medianOf(snatchDelay<Device>) * kMicro);
}

const Case guard("guard", measure<Guarded>);
const Case sharedLock("shared-lock", measure<Locked>);

}  // namespace
}  // namespace bench
