#include "support/driver.h"

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/clock.h"
#include "device/device.h"
#include "support/layer.h"
#include "support/waiting.h"
#include "vulkan/functions.h"

#define SKUA_TEST_SURFACE_ENTRIES(X) \
  X(CreateWaylandSurfaceKHR) X(CreateWin32SurfaceKHR) X(CreateXcbSurfaceKHR) X(CreateXlibSurfaceKHR)
#define DECLARE(name) \
  using PFN_vk##name = VkResult (*)(VkInstance, const void*, const void*, VkSurfaceKHR*);
SKUA_TEST_SURFACE_ENTRIES(DECLARE)
#undef DECLARE

#define SKUA_TEST_ENTRIES(X)   \
  SKUA_TEST_SURFACE_ENTRIES(X) \
  SKUA_VK_LOADER_FUNCTIONS(X) SKUA_VK_INSTANCE_FUNCTIONS(X) SKUA_VK_DEVICE_FUNCTIONS(X)

namespace skua::test {

constexpr auto kRelaxed = std::memory_order_relaxed;

struct Entry {
  std::string_view name;
  PFN_vkVoidFunction standIn;
  bool isFallible;
  std::atomic<PFN_vkVoidFunction> real{nullptr};
  std::atomic<PFN_vkVoidFunction> replacement{nullptr};
  std::atomic<uint64_t> calls{0};
  std::atomic<int64_t> objects{0};  // Calls that succeeded, or that were given a handle to destroy.
  std::atomic<Hold*> holdBefore{nullptr};
  std::atomic<Hold*> holdAfter{nullptr};
  std::atomic<uint64_t> failFrom{UINT64_MAX};  // The number of the first call to fail.
  std::atomic<VkResult> failure{VK_SUCCESS};

  // Returns whether the call goes on to the driver.
  bool enter() {
    const uint64_t number = calls.fetch_add(1, kRelaxed);
    stopAt(holdBefore);
    return number < failFrom.load(kRelaxed);
  }

  static void stopAt(std::atomic<Hold*>& hold) {
    if (Hold* holder = hold.load(kRelaxed) ? hold.exchange(nullptr) : nullptr) {
      holder->caught_ = true;
      while (!holder->released_) sleepMilliseconds(1);
      holder->left_ = true;
    }
  }
};

namespace {

enum EntryId {
#define ID(name) k##name,
  SKUA_TEST_ENTRIES(ID)
#undef ID
};

Entry& entryAt(EntryId id);

#define REAL(name) reinterpret_cast<PFN_vk##name>(entryAt(k##name).real.load(kRelaxed))

// ---- Older validation layers ----

// Layers before 1.4 note a submission only after the driver has it. If another thread sees it
// finish in between, they stall for ten seconds and blame themselves. So under them submits and
// looks at a semaphore take turns, and a wait is a series of looks.
std::mutex turnMutex;

std::unique_lock<std::mutex> takeTurn() {
  static const bool needed = layerVersion() != 0 && layerVersion() < kCurrentLayerVersion;
  return needed ? std::unique_lock(turnMutex) : std::unique_lock<std::mutex>();
}

VkResult submitInTurn(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  const auto turn = takeTurn();
  return REAL(QueueSubmit2)(queue, count, infos, fence);
}

VkResult readInTurn(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  const auto turn = takeTurn();
  return REAL(GetSemaphoreCounterValue)(device, semaphore, value);
}

VkResult signalInTurn(VkDevice device, const VkSemaphoreSignalInfo* info) {
  const auto turn = takeTurn();
  return REAL(SignalSemaphore)(device, info);
}

VkResult waitInTurns(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  constexpr uint64_t kStep = kMillisecondNs / 4;
  for (uint64_t waited = 0;; waited += kStep) {
    auto turn = takeTurn();
    if (!turn) return REAL(WaitSemaphores)(device, info, timeout);
    // They also stall if the value of a wait is passed by a higher one, so they see no wait at all.
    uint64_t value = 0;
    const VkResult result = REAL(GetSemaphoreCounterValue)(device, info->pSemaphores[0], &value);
    if (result != VK_SUCCESS || value >= info->pValues[0]) return result;
    if (waited >= timeout) return VK_TIMEOUT;
    turn.unlock();
    sleepFor(kStep);
  }
}

// ---- Reusing sets and command buffers ----

// When an object is destroyed, the layer lists the sets and command buffers that have used it, and
// only then marks them invalid. Another thread may have reused one in between
// (github.com/KhronosGroup/Vulkan-ValidationLayers/issues/8074). So those calls take turns.
constexpr bool racesInLayer(EntryId id) {
  return id == kDestroyBuffer || id == kDestroyImage || id == kDestroyImageView ||
         id == kDestroySampler || id == kUpdateDescriptorSetWithTemplate ||
         id == kResetCommandPool || id == kBeginCommandBuffer;
}

std::mutex reuseMutex;

std::unique_lock<std::mutex> takeTurnToReuse() {
  static const bool needed = layerVersion() != 0;
  return needed ? std::unique_lock(reuseMutex) : std::unique_lock<std::mutex>();
}

// ---- Holding the GPU ----

// A call of vkQueueSubmit2 that has returned, but that the driver has yet to see.
struct HeldSubmit {
  std::vector<VkSemaphoreSubmitInfo> waits;
  std::vector<VkCommandBufferSubmitInfo> commands;
  std::vector<VkSemaphoreSubmitInfo> signals;
  VkFence fence;

  void send(VkQueue queue) const {
    const VkSubmitInfo2 info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                             .waitSemaphoreInfoCount = static_cast<uint32_t>(waits.size()),
                             .pWaitSemaphoreInfos = waits.data(),
                             .commandBufferInfoCount = static_cast<uint32_t>(commands.size()),
                             .pCommandBufferInfos = commands.data(),
                             .signalSemaphoreInfoCount = static_cast<uint32_t>(signals.size()),
                             .pSignalSemaphoreInfos = signals.data()};
    if (submitInTurn(queue, 1, &info, fence) != VK_SUCCESS) {
      throw std::runtime_error("the driver refused a submission that was held back");
    }
  }
};

struct Gate {
  const GpuHold* holder;
  std::vector<HeldSubmit> submits;
  size_t sent = 0;
};

std::mutex gateMutex;
std::map<VkQueue, Gate> gates;
std::atomic<int> gateCount{0};

VkResult submitBehindGate(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos,
                          VkFence fence) {
  if (gateCount > 0) {
    const std::lock_guard lock(gateMutex);
    if (const auto gate = gates.find(queue); gate != gates.end()) {
      for (const VkSubmitInfo2& info : std::span(infos, count)) {
        const auto copy = [](const auto* items, uint32_t size) {
          return std::vector(items, items + size);
        };
        gate->second.submits.push_back(
            {copy(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount),
             copy(info.pCommandBufferInfos, info.commandBufferInfoCount),
             copy(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount),
             &info == &infos[count - 1] ? fence : VK_NULL_HANDLE});
      }
      return VK_SUCCESS;
    }
  }
  return submitInTurn(queue, count, infos, fence);
}

// The library takes a held submit to have returned, so it must not see it finish while it is sent.
VkResult readBehindGate(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  const VkResult result = readInTurn(device, semaphore, value);
  if (gateCount > 0) {
    const std::lock_guard lock(gateMutex);
  }
  return result;
}

// For the calls that must follow everything that was submitted to a queue.
void awaitHeldSubmits(VkQueue queue, const auto&...) {
  for (; gateCount > 0; sleepMilliseconds(1)) {
    const std::lock_guard lock(gateMutex);
    const auto gate = gates.find(queue);
    if (gate == gates.end() || gate->second.sent == gate->second.submits.size()) return;
  }
}

// ---- Failing the Nth call ----

struct Countdown {
  std::atomic<VkResult> result{VK_SUCCESS};  // VK_SUCCESS while there is no NthFault.
  std::atomic<int64_t> spared{0};
  std::atomic<bool> lasts{false};
  std::atomic<const Entry*> entry{nullptr};
} countdown;

bool waitsUntilIdle(EntryId id) { return id == kQueueWaitIdle || id == kWaitForFences; }

bool reportsLoss(EntryId id) {
  return waitsUntilIdle(id) || id == kQueueSubmit || id == kQueueSubmit2 || id == kWaitSemaphores ||
         id == kGetSemaphoreCounterValue || id == kCreateSwapchainKHR ||
         id == kAcquireNextImageKHR || id == kQueuePresentKHR;
}

VkResult countCall(EntryId id) {
  if (countdown.result.load(kRelaxed) == VK_SUCCESS) return VK_SUCCESS;
  const VkResult result = countdown.result;
  const Entry* counted = countdown.entry;
  if (countdown.spared >= 0 && counted && counted != &entryAt(id)) return VK_SUCCESS;
  const int64_t spared = countdown.spared--;
  // Nothing can ever be freed on a driver that never gets through a wait, so those recover.
  const bool goesOn = (countdown.lasts && !waitsUntilIdle(id)) ||
                      (result == VK_ERROR_DEVICE_LOST && reportsLoss(id));
  return spared == 0 || (spared < 0 && goesOn) ? result : VK_SUCCESS;
}

// ---- The stand-ins ----

thread_local int driverDepth = 0;

struct DriverScope {
  DriverScope() { ++driverDepth; }
  ~DriverScope() { --driverDepth; }
};

template <EntryId kId, typename Function>
struct StandIn;

template <EntryId kId, typename Return, typename... Args>
struct StandIn<kId, Return (*)(Args...)> {
  static constexpr bool kIsFallible = std::is_same_v<Return, VkResult>;

  static Return forward(Args... args) {
    const auto real = reinterpret_cast<Return (*)(Args...)>(entryAt(kId).real.load(kRelaxed));
    if constexpr (kId == kCreateInstance) {
      return createValidatedInstance(real, args...);
    } else if constexpr (kId == kDestroyInstance) {
      return destroyValidatedInstance(real, args...);
    } else if constexpr (kId == kQueueSubmit2) {
      return submitBehindGate(args...);
    } else if constexpr (kId == kGetSemaphoreCounterValue) {
      return readBehindGate(args...);
    } else if constexpr (kId == kSignalSemaphore) {
      return signalInTurn(args...);
    } else if constexpr (kId == kWaitSemaphores) {
      return waitInTurns(args...);
    } else if constexpr (kId == kQueueWaitIdle || kId == kQueuePresentKHR) {
      awaitHeldSubmits(args...);
      return real(args...);
    } else {
      const auto turn = racesInLayer(kId) ? takeTurnToReuse() : std::unique_lock<std::mutex>();
      const PFN_vkVoidFunction replacement = entryAt(kId).replacement.load(kRelaxed);
      return (replacement ? reinterpret_cast<decltype(real)>(replacement) : real)(args...);
    }
  }

  // The last two arguments of a function that destroys are the handle and the allocator.
  static bool destroys(const auto&...) { return false; }
  static bool destroys(auto handle, const VkAllocationCallbacks*) { return handle; }
  static bool destroys(auto, auto handle, const VkAllocationCallbacks*) { return handle; }

  static Return call(Args... args) {
    const DriverScope scope;
    Entry& entry = entryAt(kId);
    const bool passes = entry.enter();
    if constexpr (kIsFallible) {
      if (const VkResult injected = countCall(kId); injected != VK_SUCCESS) {
        // A wait that reports loss says that the work is over, and this GPU's must really be.
        if (injected == VK_ERROR_DEVICE_LOST && waitsUntilIdle(kId)) forward(args...);
        return injected;
      }
      const VkResult result = passes ? forward(args...) : entry.failure.load(kRelaxed);
      if (result == VK_SUCCESS) entry.objects.fetch_add(1, kRelaxed);
      Entry::stopAt(entry.holdAfter);
      return result;
    } else if constexpr (std::is_void_v<Return>) {
      if (passes) forward(args...);
      if (passes && destroys(args...)) entry.objects.fetch_add(1, kRelaxed);
    } else {
      return forward(args...);
    }
  }
};

#define ENTRY(name)                                                                         \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(&StandIn<k##name, PFN_vk##name>::call), \
   StandIn<k##name, PFN_vk##name>::kIsFallible},
Entry entries[] = {SKUA_TEST_ENTRIES(ENTRY)};
#undef ENTRY

Entry& entryAt(EntryId id) { return entries[id]; }

Entry* findEntry(std::string_view name) {
  for (Entry& entry : entries) {
    if (entry.name == name) return &entry;
  }
  return nullptr;
}

Entry& entryNamed(std::string_view name) {
  Entry* entry = findEntry(name);
  if (!entry) throw std::invalid_argument("Skua loads no entry " + std::string(name));
  return *entry;
}

}  // namespace

void interceptDriver() {
  vk::setInterceptor([](const char* name, PFN_vkVoidFunction real) {
    Entry* entry = findEntry(name);
    if (!entry) return real;
    entry->real.store(real, kRelaxed);
    return entry->standIn;
  });
}

uint64_t callCount(std::string_view entry) { return entryNamed(entry).calls; }

int64_t liveVulkanObjects(std::string_view kind) {
  int64_t count = 0;
  for (const Entry& entry : entries) {
    const auto does = [&](std::string_view verb) {
      if (!entry.name.starts_with(verb)) return false;
      const std::string_view noun = entry.name.substr(verb.size());
      return kind.empty() || kind == (noun.ends_with("Pipelines") ? "Pipeline" : noun);
    };
    // Command buffers and descriptor sets go with their pools.
    if (does("vkCreate") || (does("vkAllocate") && entry.name == "vkAllocateMemory")) {
      count += entry.objects;
    } else if (does("vkDestroy") || (does("vkFree") && entry.name == "vkFreeMemory")) {
      count -= entry.objects;
    }
  }
  return count;
}

Hold::Hold(std::string_view entry, Point point)
    : place_(point == Point::BeforeDriver ? entryNamed(entry).holdBefore
                                          : entryNamed(entry).holdAfter) {
  place_ = this;
}

bool Hold::caught() const {
  return eventually([&] { return caught_.load(); });
}

void Hold::release() {
  Hold* self = this;
  if (std::exchange(done_, true) || place_.compare_exchange_strong(self, nullptr)) return;
  released_ = true;
  while (!left_) sleepMilliseconds(1);
}

Fault::Fault(std::string_view entry, VkResult result, uint64_t spared) : entry_(entryNamed(entry)) {
  entry_.failure = result;
  entry_.failFrom = entry_.calls + spared;
}

Fault::~Fault() { entry_.failFrom = UINT64_MAX; }

bool Fault::struck() const { return entry_.calls > entry_.failFrom; }

std::vector<std::string_view> fallibleEntries() {
  std::vector<std::string_view> names;
  for (const Entry& entry : entries) {
    if (entry.isFallible) names.push_back(entry.name);
  }
  return names;
}

NthFault::NthFault(std::string_view entry, uint64_t spared, VkResult result, bool lasts) {
  countdown.spared = static_cast<int64_t>(spared);
  countdown.lasts = lasts;
  countdown.entry = entry.empty() ? nullptr : &entryNamed(entry);
  countdown.result = result;
}

NthFault::~NthFault() { countdown.result = VK_SUCCESS; }

bool NthFault::struck() const { return countdown.spared < 0; }

bool isInsideDriver() { return driverDepth > 0; }

Replacement::Replacement(std::string_view entry, PFN_vkVoidFunction function)
    : entry_(entryNamed(entry)) {
  entry_.replacement = function;
}

Replacement::~Replacement() { entry_.replacement = nullptr; }

PFN_vkVoidFunction driverEntry(std::string_view entry) { return entryNamed(entry).real; }

GpuHold::GpuHold(WGPUDevice device) : queue_(fromApi(device)->vulkan().queue) {
  const std::lock_guard lock(gateMutex);
  if (!gates.emplace(queue_, Gate{this}).second) throw std::logic_error("the GPU is held already");
  ++gateCount;
}

uint64_t GpuHold::submissions() const {
  const std::lock_guard lock(gateMutex);
  return gates.at(queue_).submits.size();
}

void GpuHold::allow(uint64_t count) {
  const std::lock_guard lock(gateMutex);
  for (Gate& gate = gates.at(queue_); gate.sent < count; ++gate.sent) {
    gate.submits.at(gate.sent).send(queue_);
  }
}

void GpuHold::release() {
  const std::lock_guard lock(gateMutex);
  const auto found = gates.find(queue_);
  if (found == gates.end() || found->second.holder != this) return;
  for (Gate& gate = found->second; gate.sent < gate.submits.size(); ++gate.sent) {
    gate.submits[gate.sent].send(queue_);
  }
  gates.erase(found);
  --gateCount;
}

}  // namespace skua::test
