#include "vulkan/device.h"

#include <string>

#include "base/clock.h"
#include "base/mutex.h"
#include "trace/escape.h"
#include "vulkan/enumerate.h"
#include "vulkan/portability.h"

namespace skua::vk {

namespace {

// Vulkan lets only one thread at a time name an object.
SKUA_NEVER_DESTROYED Mutex nameMutex{LockRank::Leaf};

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

}  // namespace

std::string toDebugName(std::string_view label) {
  return trace::wellFormed(trace::shortened(label, kMaxDebugNameSize));
}

Result<std::unique_ptr<Device>> Device::create(Ref<Instance> instance,
                                               const PhysicalDevice& physical,
                                               std::span<const std::string> programsExtensions) {
  auto device = std::make_unique<Device>(std::move(instance), physical);
  const InstanceFunctions& instanceFn = device->instance->fn;

  std::vector<const char*> extensions = physical.extensions;
  if (!programsExtensions.empty()) {
    TRY_ASSIGN(const auto offered, enumerateExtensions(instanceFn, physical.handle));
    TRY_ASSIGN(extensions, withExtensions(extensions, programsExtensions, offered));
  }

  const float priority = 1;
  const VkDeviceQueueCreateInfo queueInfo = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                             .queueFamilyIndex = physical.queueFamily,
                                             .queueCount = 1,
                                             .pQueuePriorities = &priority};
  DriverFeatures features;
  PortableFeatures subset;
  const VkDeviceCreateInfo info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
      .pNext =
          enablePortableSubset(instanceFn, physical, subset, enableFeatures(physical, features)),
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
  if (device->workarounds.skipCallsAtExit) noteFragileAtExit();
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

VkResult Device::waitForSemaphore(VkSemaphore semaphore, uint64_t value,
                                  Nanoseconds timeout) const noexcept {
  const VkSemaphoreWaitInfo info{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO,
                                 .semaphoreCount = 1,
                                 .pSemaphores = &semaphore,
                                 .pValues = &value};
  return fn.WaitSemaphores(handle, &info, timeout);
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
