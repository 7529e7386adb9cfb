// One VkSwapchainKHR, whose images are lent out as textures. Its surface's lock guards it.
//
// Acquiring waits on the CPU until the image is free, so that a surface texture is like any other
// to the queue, and no work on the GPU ever waits for the display.

#pragma once

#include <memory>
#include <vector>

#include "device/device.h"
#include "resources/texture.h"
#include "surface/window.h"

namespace skua {

// A validated WGPUSurfaceConfiguration, with its defaults filled in.
struct SwapchainSettings {
  // The result points into these settings.
  WGPUTextureDescriptor textureDescriptor() const;

  WGPUTextureFormat format = WGPUTextureFormat_Undefined;
  WGPUTextureFormat otherViewFormat = WGPUTextureFormat_Undefined;
  WGPUTextureUsage usage = WGPUTextureUsage_None;
  VkExtent2D size = {};
  WGPUPresentMode presentMode = WGPUPresentMode_Fifo;
  WGPUCompositeAlphaMode alphaMode = WGPUCompositeAlphaMode_Opaque;
};

class Swapchain {
 public:
  using Status = WGPUSurfaceGetCurrentTextureStatus;

  struct Frame {
    Status status;
    Ref<Texture> texture;  // Null unless the status is a success.
  };

  Swapchain(Device& device, const SwapchainSettings& settings)
      : device_(&device), settings_(settings) {}
  Swapchain(const Swapchain&) = delete;
  Swapchain& operator=(const Swapchain&) = delete;
  // Waits until it is idle. Every texture that it lent must have been destroyed.
  ~Swapchain();

  // Takes the window over from `previous`, which may be null. If the window is gone, or cannot have
  // the size of the settings, this succeeds and every frame has the status that says so.
  Result<> open(const Window& window, Swapchain* previous);

  // Whether Vulkan counts this as the window's one swapchain.
  bool ownsWindow() const { return ownsWindow_; }

  Result<Frame> acquire();
  // Shows the last frame that was acquired. A problem with the window shows in the next.
  Result<> present(Texture& texture);

  // After this there are no more frames, and the swapchain will become idle.
  void retire() noexcept;
  bool isIdle() const;

 private:
  class Loan;

  Result<> create(const Window& window, const VkSurfaceCapabilitiesKHR& limits,
                  Swapchain* previous);
  Result<> createSynchronization();
  Ref<Texture> lendImage();
  void abandonFrame() noexcept;
  Result<> noteStatus(VkResult result, const char* call);
  bool isUsable() const;

  const Ref<Device> device_;
  const SwapchainSettings settings_;
  VkSwapchainKHR handle_ = VK_NULL_HANDLE;
  std::vector<VkImage> images_;
  std::vector<VkSemaphore> rendered_;  // For each image; its present waits for this.
  VkFence fence_ = VK_NULL_HANDLE;     // Signalled by each acquire, and last by retirement.
  uint32_t imageIndex_ = 0;
  Status status_ = WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal;
  bool ownsWindow_ = false;
  bool hasPresented_ = false;
  bool awaitsFence_ = false;
  std::atomic<uint32_t> loans_{0};
};

}  // namespace skua
