// An idle device costs nothing, by the counts that Linux keeps in /proc.

#include <dirent.h>

#include <fstream>

#include "observe.h"

namespace skua::test {
namespace {

// How often the library's threads, and those that a test names likewise, have left a processor.
uint64_t contextSwitches() {
  uint64_t count = 0;
  DIR* tasks = opendir("/proc/self/task");
  while (const dirent* task = readdir(tasks)) {
    std::ifstream status(std::string("/proc/self/task/") + task->d_name + "/status");
    std::string word;
    if (!(status >> word >> word) || !word.starts_with("skua-")) continue;
    for (uint64_t switches = 0; status >> word;) {
      if (word.ends_with("ctxt_switches:") && status >> switches) count += switches;
    }
  }
  closedir(tasks);
  return count;
}

TEST_F(OwnDeviceTest, AnIdleDeviceAndAWaiterOnItsLostFutureNeverWake) {
  const Buffer buffer = createBuffer(4);
  const CommandEncoder encoder = createEncoder();
  wgpuCommandEncoderClearBuffer(encoder, buffer, 0, 4);
  submit(encoder);
  wgpuBufferDestroy(buffer);
  const Task waiter([&] {
    pthread_setname_np(pthread_self(), "skua-waiter");
    EXPECT_EQ(waitFor(instance, wgpuDeviceGetLostFuture(device), UINT64_MAX),
              WGPUWaitStatus_Success);
  });
  bool quiet = false;
  for (int attempt = 0; attempt < 20 && !quiet; ++attempt) {
    leaveTimeForMistakes();
    const uint64_t before = contextSwitches();
    sleepMilliseconds(1100);
    quiet = before > 0 && contextSwitches() == before;
  }
  EXPECT_TRUE(quiet);
  wgpuDeviceDestroy(device);
}

}  // namespace
}  // namespace skua::test
