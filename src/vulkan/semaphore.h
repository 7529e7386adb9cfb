// A VkSemaphore behind a shared fence. Its owners, and the submissions that use it, keep the device
// alive. Its functions are as safe between threads as Vulkan's.

#pragma once

#include "base/file_descriptor.h"
#include "vulkan/device.h"

namespace skua::vk {

class Semaphore final : public RefCounted {
 public:
  // `exportedAs` may be zero.
  static Result<Ref<Semaphore>> create(const Device& device, VkSemaphoreType type,
                                       VkExternalSemaphoreHandleTypeFlags exportedAs);

  // Makes it stand for what the program's descriptor does. A sync file lasts for one wait.
  Result<> import(VkExternalSemaphoreHandleTypeFlagBits type, int descriptor) const;
  Result<FileDescriptor> exportAs(VkExternalSemaphoreHandleTypeFlagBits type) const;

  VkSemaphore handle() const { return handle_; }
  bool isTimeline() const { return isTimeline_; }

  // These are for a timeline semaphore.
  Result<uint64_t> value() const;
  Result<> signal(uint64_t value) const;
  // Signals `value` unless it has been reached, for when nobody else will. Errors are dropped.
  void raiseTo(uint64_t value) const noexcept;

 private:
  Semaphore(const Device& device, bool isTimeline) : device_(device), isTimeline_(isTimeline) {}
  ~Semaphore() override;

  const Device& device_;
  const bool isTimeline_;
  VkSemaphore handle_ = VK_NULL_HANDLE;
};

// A value of a semaphore, for a submission to wait for or to signal. There may be no semaphore.
struct SemaphoreValue {
  Ref<Semaphore> semaphore;
  uint64_t value = 0;
};

// All of a submission comes after its waits, and before its signals.
inline VkSemaphoreSubmitInfo toSubmitInfo(VkSemaphore semaphore, uint64_t value) {
  return {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
          .semaphore = semaphore,
          .value = value,
          .stageMask = VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
}

inline VkSemaphoreSubmitInfo toSubmitInfo(const SemaphoreValue& point) {
  return toSubmitInfo(point.semaphore ? point.semaphore->handle() : VK_NULL_HANDLE, point.value);
}

}  // namespace skua::vk
