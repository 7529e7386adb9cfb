#include "vulkan/device.h"

#include <string>
#include <vector>

#include "base/clock.h"
#include "base/mutex.h"
#include "trace/escape.h"

namespace skua::vk {

namespace {

// Vulkan lets only one thread at a time name an object.
Mutex nameMutex{LockRank::Leaf};

constexpr size_t kMaxDebugNameSize = 1024;
constexpr Nanoseconds kWaitPatience = 10 * kSecond;

template <typename Wait>
void waitDespiteLackOfMemory(Wait wait) {
  const Nanoseconds deadline = deadlineAfter(kWaitPatience);
  for (VkResult result = wait();
       result != VK_SUCCESS && result != VK_ERROR_DEVICE_LOST && now() < deadline;
       result = wait()) {
    sleepFor(kMillisecond);
  }
}

std::vector<const char*> extensionsFor(const Instance& instance, const Capabilities& capabilities) {
  std::vector<const char*> names;
  if (capabilities.robustBufferAccess2 || capabilities.robustImageAccess2) {
    names.push_back(VK_EXT_ROBUSTNESS_2_EXTENSION_NAME);
  }
  if (capabilities.memoryBudget) names.push_back(VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);
  if (capabilities.calibratedTimestamps) {
    names.push_back(VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME);
  }
  if (instance.extensions.surface && capabilities.swapchain) {
    names.push_back(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    if (capabilities.swapchainMutableFormat) {
      names.push_back(VK_KHR_SWAPCHAIN_MUTABLE_FORMAT_EXTENSION_NAME);
    }
  }
  return names;
}

}  // namespace

std::string toDebugName(std::string_view label) {
  return trace::wellFormed(trace::shortened(label, kMaxDebugNameSize));
}

Result<std::unique_ptr<Device>> Device::create(Ref<Instance> instance,
                                               const PhysicalDevice& physical) {
  auto device = std::make_unique<Device>(std::move(instance), physical);
  const InstanceFunctions& instanceFn = device->instance->fn;
  const Capabilities& capabilities = physical.capabilities;

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = physical.queueFamily,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
  const std::vector<const char*> extensions = extensionsFor(*device->instance, capabilities);
  DriverFeatures features = physical.driverFeatures;
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext = features.chain(capabilities.robustBufferAccess2 || capabilities.robustImageAccess2),
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &queueInfo,
      .enabledExtensionCount = static_cast<uint32_t>(extensions.size()),
      .ppEnabledExtensionNames = extensions.data()};
  VkDevice handle = VK_NULL_HANDLE;
  TRY(check(instanceFn.CreateDevice(physical.handle, &info, nullptr, &handle), "vkCreateDevice"));

  device->handle = handle;
  device->fn = loadFunctions(instanceFn, handle);
  device->fn.GetDeviceQueue(handle, physical.queueFamily, 0, &device->queue);
  device->wantsLabels =
      device->instance->extensions.debugUtils && device->instance->hasTool(physical) &&
      device->fn.SetDebugUtilsObjectNameEXT && device->fn.CmdBeginDebugUtilsLabelEXT;
  if (device->workarounds.isFragileAtExit) noteFragileAtExit();
  device->traceId = trace::addDevice(physical.name);
  return device;
}

Device::Device(Ref<Instance> instance, const PhysicalDevice& physical)
    : instance(std::move(instance)), physical(physical), workarounds(physical.workarounds) {}

Device::~Device() {
  if (handle) fn.DestroyDevice(handle, nullptr);
}

void Device::waitForQueue() const noexcept {
  waitDespiteLackOfMemory([&] { return fn.QueueWaitIdle(queue); });
}

void Device::waitForFence(VkFence fence) const noexcept {
  waitDespiteLackOfMemory([&] { return fn.WaitForFences(handle, 1, &fence, VK_TRUE, UINT64_MAX); });
}

void Device::setName(VkObjectType type, const void* object, std::string_view name) const {
  const std::string text = toDebugName(name);
  const VkDebugUtilsObjectNameInfoEXT info = {
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT,
      .objectType = type,
      .objectHandle = reinterpret_cast<uint64_t>(object),
      .pObjectName = text.c_str()};
  const Lock lock(nameMutex);
  fn.SetDebugUtilsObjectNameEXT(handle, &info);
}

}  // namespace skua::vk
