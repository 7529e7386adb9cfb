// A native window as a VkSurfaceKHR, and what a GPU can present to it.
// Only this file knows about window systems. It links none of them and needs none of their headers.

#pragma once

#include <memory>
#include <vector>

#include "base/api.h"
#include "surface/colors.h"
#include "vulkan/instance.h"

namespace skua {

// Each list is in order of preference.
struct WindowCapabilities {
  // Nothing if the window cannot be configured in this way.
  std::optional<ColorRoute> routeFor(const vk::PhysicalDevice& physical,
                                     const WGPUSkuaSurfaceColorMode& mode) const;

  WGPUTextureUsage usages = WGPUTextureUsage_None;
  std::vector<WGPUTextureFormat> formats;
  std::vector<WGPUPresentMode> presentModes;
  std::vector<WGPUCompositeAlphaMode> alphaModes;
  std::vector<VkSurfaceFormatKHR> driverFormats;
};

class Window {
 public:
  static Result<std::unique_ptr<Window>> create(Ref<vk::Instance> instance,
                                                const WGPUSurfaceDescriptor& desc);

  explicit Window(Ref<vk::Instance> instance) : instance_(std::move(instance)) {}
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;
  ~Window();

  VkSurfaceKHR handle() const { return handle_; }

  // Fails unless the device is of this window's instance and can present to it.
  Result<> validateDevice(const vk::Instance& instance, const vk::PhysicalDevice& physical) const;

  // For a device that passes that test. The limits include the window's size at this moment.
  Result<WindowCapabilities> capabilities(const vk::PhysicalDevice& physical) const;
  Result<VkSurfaceCapabilitiesKHR> limits(const vk::PhysicalDevice& physical) const;

  // Whether the window has been closed, or its display is gone. Drivers then fail in many ways, so
  // this is the question to ask after any failure.
  bool isClosed(const vk::Instance& instance, const vk::PhysicalDevice& physical) const;

 private:
  Result<> open(const WGPUSurfaceDescriptor& desc);
  template <typename Info>
  Result<> open(bool hasExtension, const char* function, const Info& info);
  Result<> askForSupport(const vk::PhysicalDevice& physical) const;

  const Ref<vk::Instance> instance_;
  VkSurfaceKHR handle_ = VK_NULL_HANDLE;
  // The devices that could present to the window at the start. Once it is closed, drivers say that
  // none can, and Vulkan allows no further question about it.
  std::vector<VkPhysicalDevice> supporters_;
};

// For modes that are among some window's capabilities.
VkPresentModeKHR toVulkan(WGPUPresentMode mode);
VkCompositeAlphaFlagBitsKHR toVulkan(WGPUCompositeAlphaMode mode);

}  // namespace skua
