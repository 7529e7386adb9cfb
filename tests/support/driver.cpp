#include "support/driver.h"

#include <map>
#include <mutex>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "device/device.h"
#include "support/layer.h"
#include "support/waiting.h"
#include "vulkan/functions.h"

#define SKUA_TEST_ENTRIES(X) \
  X(CreateInstance)          \
  SKUA_VK_INSTANCE_FUNCTIONS(X) SKUA_VK_DEVICE_FUNCTIONS(X)

namespace skua::test {

constexpr auto kRelaxed = std::memory_order_relaxed;

struct Entry {
  std::string_view name;
  PFN_vkVoidFunction standIn;
  std::atomic<PFN_vkVoidFunction> real{nullptr};
  std::atomic<uint64_t> calls{0};
  std::atomic<int64_t> objects{0};  // Calls that succeeded, or that were given a handle to destroy.
  std::atomic<Hold*> hold{nullptr};
  std::atomic<uint64_t> failFrom{UINT64_MAX};  // The number of the first call to fail.
  std::atomic<VkResult> failure{VK_SUCCESS};

  // Returns whether the call goes on to the driver.
  bool enter() {
    const uint64_t number = calls.fetch_add(1, kRelaxed);
    if (Hold* holder = hold.load(kRelaxed) ? hold.exchange(nullptr) : nullptr) {
      holder->caught_ = true;
      while (!holder->released_) sleepMilliseconds(1);
      holder->left_ = true;
    }
    return number < failFrom.load(kRelaxed);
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

// ---- Holding the GPU ----

// The semaphore that a queue's submissions wait for. It lasts as long as the VkDevice.
struct Gate {
  VkDevice device = VK_NULL_HANDLE;
  VkSemaphore semaphore = VK_NULL_HANDLE;
  uint64_t first = 0;  // The value when the current hold began.
  uint64_t awaited = 0;
  uint64_t signalled = 0;
  const GpuHold* holder = nullptr;

  void signal(uint64_t value) {
    if (value <= signalled) return;
    signalled = value;
    const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore,
                                     value};
    REAL(SignalSemaphore)(device, &info);
  }
};

std::mutex gateMutex;
std::map<VkQueue, Gate> gates;
std::atomic<int> closedGates{0};

VkResult submitBehindGate(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos,
                          VkFence fence) {
  if (closedGates.load(kRelaxed) > 0 && count > 0) {
    const std::lock_guard lock(gateMutex);
    if (const auto found = gates.find(queue); found != gates.end() && found->second.holder) {
      std::vector<VkSubmitInfo2> gated(infos, infos + count);
      std::vector<VkSemaphoreSubmitInfo> waits(
          infos->pWaitSemaphoreInfos, infos->pWaitSemaphoreInfos + infos->waitSemaphoreInfoCount);
      waits.push_back({.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
                       .semaphore = found->second.semaphore,
                       .value = ++found->second.awaited,
                       .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT});
      gated[0].waitSemaphoreInfoCount = static_cast<uint32_t>(waits.size());
      gated[0].pWaitSemaphoreInfos = waits.data();
      return REAL(QueueSubmit2)(queue, count, gated.data(), fence);
    }
  }
  return REAL(QueueSubmit2)(queue, count, infos, fence);
}

void destroyDeviceAndGate(VkDevice device, const VkAllocationCallbacks* allocator) {
  {
    const std::lock_guard lock(gateMutex);
    for (auto gate = gates.begin(); gate != gates.end(); ++gate) {
      if (gate->second.device == device) {
        REAL(DestroySemaphore)(device, gate->second.semaphore, nullptr);
        closedGates -= gate->second.holder ? 1 : 0;
        gates.erase(gate);
        break;
      }
    }
  }
  REAL(DestroyDevice)(device, allocator);
}

// ---- The stand-ins ----

template <EntryId kId, typename Function>
struct StandIn;

template <EntryId kId, typename Return, typename... Args>
struct StandIn<kId, Return (*)(Args...)> {
  static Return forward(Args... args) {
    const auto real = reinterpret_cast<Return (*)(Args...)>(entryAt(kId).real.load(kRelaxed));
    if constexpr (kId == kCreateInstance) {
      return createValidatedInstance(real, args...);
    } else if constexpr (kId == kDestroyInstance) {
      return destroyValidatedInstance(real, args...);
    } else if constexpr (kId == kQueueSubmit2) {
      return submitBehindGate(args...);
    } else if constexpr (kId == kDestroyDevice) {
      return destroyDeviceAndGate(args...);
    } else {
      return real(args...);
    }
  }

  // The last two arguments of a function that destroys are the handle and the allocator.
  static bool destroys(const auto&...) { return false; }
  static bool destroys(auto handle, const VkAllocationCallbacks*) { return handle; }
  static bool destroys(auto, auto handle, const VkAllocationCallbacks*) { return handle; }

  static Return call(Args... args) {
    Entry& entry = entryAt(kId);
    const bool passes = entry.enter();
    if constexpr (std::is_same_v<Return, VkResult>) {
      const VkResult result = passes ? forward(args...) : entry.failure.load(kRelaxed);
      if (result == VK_SUCCESS) entry.objects.fetch_add(1, kRelaxed);
      return result;
    } else if constexpr (std::is_void_v<Return>) {
      if (passes) forward(args...);
      if (passes && destroys(args...)) entry.objects.fetch_add(1, kRelaxed);
    } else {
      return forward(args...);
    }
  }
};

#define ENTRY(name) \
  {"vk" #name, reinterpret_cast<PFN_vkVoidFunction>(&StandIn<k##name, PFN_vk##name>::call)},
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

Hold::Hold(std::string_view entry) : entry_(entryNamed(entry)) { entry_.hold = this; }

bool Hold::caught() const {
  return eventually([&] { return caught_.load(); });
}

void Hold::release() {
  Hold* self = this;
  if (std::exchange(done_, true) || entry_.hold.compare_exchange_strong(self, nullptr)) return;
  released_ = true;
  while (!left_) sleepMilliseconds(1);
}

Fault::Fault(std::string_view entry, VkResult result, uint64_t spared) : entry_(entryNamed(entry)) {
  entry_.failure = result;
  entry_.failFrom = entry_.calls + spared;
}

Fault::~Fault() { entry_.failFrom = UINT64_MAX; }

bool Fault::struck() const { return entry_.calls > entry_.failFrom; }

GpuHold::GpuHold(WGPUDevice device) : queue_(fromApi(device)->vulkan().queue) {
  const std::lock_guard lock(gateMutex);
  Gate& gate = gates[queue_];
  if (!gate.semaphore) {
    gate.device = fromApi(device)->vulkan().handle;
    const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                         .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
    if (REAL(CreateSemaphore)(gate.device, &info, nullptr, &gate.semaphore) != VK_SUCCESS) {
      throw std::runtime_error("cannot create the semaphore that holds the GPU");
    }
  }
  gate.first = gate.awaited;
  gate.holder = this;
  ++closedGates;
}

uint64_t GpuHold::submissions() const {
  const std::lock_guard lock(gateMutex);
  const Gate& gate = gates.at(queue_);
  return gate.awaited - gate.first;
}

void GpuHold::allow(uint64_t count) {
  const std::lock_guard lock(gateMutex);
  Gate& gate = gates.at(queue_);
  gate.signal(std::min(gate.first + count, gate.awaited));
}

void GpuHold::release() {
  const std::lock_guard lock(gateMutex);
  if (const auto found = gates.find(queue_); found != gates.end() && found->second.holder == this) {
    found->second.signal(found->second.awaited);
    found->second.holder = nullptr;
    --closedGates;
  }
}

}  // namespace skua::test
