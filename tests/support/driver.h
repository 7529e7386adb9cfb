// A test's hold on the Vulkan driver. Every entry that Skua loads is replaced by a stand-in that
// counts calls, and that the classes here can stop, fail or replace. Entries are named as in
// Vulkan: "vkQueueSubmit2". The stand-ins order nothing between threads while none of these is in
// use.

#pragma once

#include <vulkan/vulkan_core.h>
#include <webgpu/webgpu.h>

#include <atomic>
#include <cstdint>
#include <string_view>
#include <vector>

namespace skua::test {

// Puts the stand-ins into every function table that is loaded from now on.
void interceptDriver();

// How often an entry has been called, by any thread, since the process began.
uint64_t callCount(std::string_view entry);

// How many Vulkan objects exist of one kind ("Image", "ImageView", "Memory"), or of all kinds.
int64_t liveVulkanObjects(std::string_view kind = {});

// Stops the next thread that calls an entry, until release() or the destructor. Other threads pass.
// Declare it after that thread's std::jthread, or release it, so that the thread can be joined.
class Hold {
 public:
  // AfterDriver is for entries that return a VkResult.
  enum class Point : uint8_t { BeforeDriver, AfterDriver };

  explicit Hold(std::string_view entry, Point point = Point::BeforeDriver);
  Hold(const Hold&) = delete;
  Hold& operator=(const Hold&) = delete;
  ~Hold() { release(); }

  // Waits for a thread to arrive.
  [[nodiscard]] bool caught() const;
  void release();

 private:
  friend struct Entry;

  std::atomic<Hold*>& place_;
  std::atomic<bool> caught_{false};
  std::atomic<bool> released_{false};
  std::atomic<bool> left_{false};
  bool done_ = false;
};

// While it exists, an entry returns `result` without reaching the driver, after the first `spared`
// calls. An entry that returns nothing is dropped.
class Fault {
 public:
  explicit Fault(std::string_view entry, VkResult result = VK_SUCCESS, uint64_t spared = 0);
  Fault(const Fault&) = delete;
  Fault& operator=(const Fault&) = delete;
  ~Fault();

  // Whether it has failed a call.
  bool struck() const;

 private:
  struct Entry& entry_;
};

// The entries that return a VkResult.
std::vector<std::string_view> fallibleEntries();

// While it exists, the call after the first `spared` returns `result` without reaching the driver.
// With no `entry`, the calls of all are counted together. If the fault `lasts`, later calls of any
// entry fail too. A lost device always stays lost, for the entries through which Vulkan says so.
class NthFault {
 public:
  NthFault(std::string_view entry, uint64_t spared, VkResult result, bool lasts = false);
  NthFault(const NthFault&) = delete;
  NthFault& operator=(const NthFault&) = delete;
  ~NthFault();

  bool struck() const;
};

// Whether this thread is in a call of an entry.
bool isInsideDriver();

// While it exists, calls of an entry go to a function of the test's, which can watch or alter them
// and reach the driver through DRIVER_ENTRY. It is for entries that neither submit nor wait.
class Replacement {
 public:
  template <typename Function>
  Replacement(std::string_view entry, Function* function)
      : Replacement(entry, reinterpret_cast<PFN_vkVoidFunction>(function)) {}
  Replacement(std::string_view entry, PFN_vkVoidFunction function);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  ~Replacement();

 private:
  struct Entry& entry_;
};

PFN_vkVoidFunction driverEntry(std::string_view entry);
#define DRIVER_ENTRY(name) reinterpret_cast<PFN_##name>(::skua::test::driverEntry(#name))

// Keeps a device's GPU from starting anything that is submitted from now on, until release() or
// the destructor. It stands for long GPU work: vkQueueSubmit2 returns as usual, but the driver
// gets the submission later.
class GpuHold {
 public:
  explicit GpuHold(WGPUDevice device);
  GpuHold(const GpuHold&) = delete;
  GpuHold& operator=(const GpuHold&) = delete;
  ~GpuHold() { release(); }

  // How many calls of vkQueueSubmit2 it has held, and letting the first `count` of them run.
  uint64_t submissions() const;
  void allow(uint64_t count);
  void release();

 private:
  VkQueue queue_;
};

}  // namespace skua::test
