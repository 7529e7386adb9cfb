// A VkDevice with its one queue and its function table. Fixed after creation, and so safe from any
// thread; use of `queue` needs the caller's own lock.

#pragma once

#include <memory>
#include <string>

#include "base/clock.h"
#include "base/ref.h"
#include "base/result.h"
#include "trace/trace.h"
#include "vulkan/instance.h"
#include "vulkan/workarounds.h"

namespace skua::vk {

// A label as Vulkan takes it: valid UTF-8, and not too long.
std::string toDebugName(std::string_view label);

class Device {
 public:
  // `physical` is one of the instance's devices. Every feature that it has is enabled.
  static Result<std::unique_ptr<Device>> create(
      Ref<Instance> instance, const PhysicalDevice& physical,
      std::span<const std::string> programsExtensions = {});

  Device(Ref<Instance> instance, const PhysicalDevice& physical);
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  // The queue must be idle, and every object of the device destroyed.
  ~Device();

  // For before something is freed. These return when the GPU is done or lost. A driver may have no
  // memory even to wait, and is then asked again for a good while.
  void waitForQueue() const noexcept;  // With the queue's lock.
  void waitForFence(VkFence fence) const noexcept;

  // VK_SUCCESS once a timeline semaphore has reached `value`, and VK_TIMEOUT or an error if not.
  VkResult waitForSemaphore(VkSemaphore semaphore, uint64_t value,
                            Nanoseconds timeout) const noexcept;

  // Gives an object a name for debuggers, or with an empty one takes it away. Needs `wantsLabels`.
  void setName(VkObjectType type, const void* object, std::string_view name) const;

  const Ref<Instance> instance;
  const PhysicalDevice& physical;
  const Workarounds workarounds;  // Those of `physical`.
  VkDevice handle = VK_NULL_HANDLE;
  VkQueue queue = VK_NULL_HANDLE;
  DeviceFunctions fn;
  // A tool such as RenderDoc or a validation layer is listening, and the debug-utils entries of
  // `fn` may be called.
  bool wantsLabels = false;
  trace::DeviceId traceId = 0;
};

}  // namespace skua::vk
