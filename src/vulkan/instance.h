// A VkInstance and the GPUs behind it that can run WebGPU. Fixed after creation.

#pragma once

#include <string>
#include <vector>

#include "base/ref.h"
#include "base/result.h"
#include "vulkan/functions.h"
#include "vulkan/physical_device.h"

namespace skua::vk {

class Instance final : public RefCounted {
 public:
  // Fails, saying what to install, unless there is at least one usable device.
  static Result<Ref<Instance>> create(std::span<const std::string> programsExtensions = {});
  ~Instance() override;

  // Whether a tool, such as a debugger or a validation layer, sees the calls for a device.
  bool hasTool(const PhysicalDevice& physical) const;

  // Which optional extensions are enabled.
  struct Extensions {
    bool debugUtils = false;
    bool surface = false;
    bool xlibSurface = false;
    bool xcbSurface = false;
    bool waylandSurface = false;
    bool win32Surface = false;
    bool metalSurface = false;
  };

  VkInstance handle = VK_NULL_HANDLE;
  LoaderFunctions loader;
  InstanceFunctions fn;
  Extensions extensions;
  std::vector<PhysicalDevice> physicalDevices;  // In the loader's order; never empty.
  std::vector<std::string> refusedGpus;         // Why each of the other GPUs cannot be used.

 private:
  Result<> createHandle(std::span<const std::string> programsExtensions);
  Result<> findDevices();

  std::vector<const char*> enabledExtensions_;
};

}  // namespace skua::vk
