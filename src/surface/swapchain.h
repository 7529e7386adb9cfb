// One VkSwapchainKHR, whose images are lent out as textures. Its surface's lock guards it.
//
// Acquiring waits on the CPU until the image is free, so that a surface texture is like any other
// to the queue, and no work on the GPU ever waits for the display.
//
// The images have the window's size. Where that is not the configured size, every frame is drawn on
// the canvas, one more image that has the configured size, and is scaled when it is presented. So
// is every frame whose colours must be converted (colors.h).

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
  ColorRoute colors = {};
  uint32_t maxFrameLatency = 0;  // 0 if the program has set none.
};

class Swapchain {
 public:
  using Status = WGPUSurfaceGetCurrentTextureStatus;

  // What the driver last said. After the last two there are no more frames.
  enum class State : uint8_t { Optimal, Suboptimal, OutOfDate, Lost };

  struct Frame {
    Status status;
    Ref<Texture> texture;  // Null unless the status is a success.
  };

  // `size` is that of the images.
  Swapchain(Device& device, const SwapchainSettings& settings, VkExtent2D size)
      : device_(&device), settings_(settings), size_(size) {}
  Swapchain(const Swapchain&) = delete;
  Swapchain& operator=(const Swapchain&) = delete;
  // Waits until it is idle. Every texture that it lent must have been destroyed.
  ~Swapchain();

  // Takes the window over from `previous`, which may be null. If the window has just been closed or
  // resized, this may succeed and leave a state that says so.
  Result<> open(const Window& window, const VkSurfaceCapabilitiesKHR& limits, Swapchain* previous);

  State state() const { return state_; }
  bool isUsable() const { return state_ == State::Optimal || state_ == State::Suboptimal; }
  bool hasSize(VkExtent2D size) const {
    return size.width == size_.width && size.height == size_.height;
  }

  // Whether Vulkan counts this as the window's one swapchain.
  bool ownsWindow() const { return ownsWindow_; }

  // With no texture the status is Timeout, and the state says whether to try this swapchain again.
  Result<Frame> acquire();
  // Shows the last frame that was acquired. A problem with the window shows in the state.
  Result<> present(Texture& texture);

  // After this there are no more frames, and the swapchain will become idle.
  void retire() noexcept;
  bool isIdle() const;

 private:
  class Loan;

  Result<> create(const Window& window, const VkSurfaceCapabilitiesKHR& limits,
                  Swapchain* previous);
  Result<> createCanvas();
  Result<> prepareConversion();
  Result<> createSynchronization();
  bool scales() const { return !hasSize(settings_.size); }
  bool converts() const { return settings_.colors.steps != 0; }
  bool hasCanvas() const { return scales() || converts(); }
  Ref<Texture> lendImage();
  void abandonFrame() noexcept;
  Result<> noteState(VkResult result, const char* call);

  const Ref<Device> device_;
  const SwapchainSettings settings_;
  const VkExtent2D size_;
  VkSwapchainKHR handle_ = VK_NULL_HANDLE;
  std::vector<VkImage> images_;
  vk::Image canvas_;                         // Only if it has one.
  VkImageView canvasView_ = VK_NULL_HANDLE;  // These two, only if it converts.
  vk::DescriptorSet canvasSet_ = {};
  std::vector<VkSemaphore> rendered_;  // For each image; its present waits for this.
  VkFence fence_ = VK_NULL_HANDLE;     // Signalled by each acquire, and last by retirement.
  uint32_t imageIndex_ = 0;
  State state_ = State::Optimal;
  bool ownsWindow_ = false;
  bool hasPresented_ = false;
  bool awaitsFence_ = false;
  std::atomic<uint32_t> loans_{0};
};

}  // namespace skua
