// Surfaces: a window, its configuration and its current frame. Safe from any thread.
//
// Every call to the window system is made inside one of the application's calls on the surface.
// So reconfiguring waits for nothing, and old swapchains go in a later call, once they are idle;
// but unconfiguring and the last release wait, since the window may be closed right after them.
//
// Frames always have the configured size. The swapchain follows the window: before each frame the
// surface replaces one that no longer fits, with no call from the application.

#pragma once

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "surface/swapchain.h"

namespace skua {

class Surface final : public RefCounted {
 public:
  // If there can be no surface, this logs why and gives an invalid one.
  static Ref<Surface> create(Instance& instance, const WGPUSurfaceDescriptor& desc);

  // Fails unless `physical`, of `instance`, can present to the surface.
  static Result<> validateDevice(const Surface& surface, const vk::Instance& instance,
                                 const vk::PhysicalDevice& physical);
  Result<WindowCapabilities> capabilities(const Adapter& adapter) const;

  // These report what goes wrong: to the device if it is that device's matter, or else to the log.
  void configure(const WGPUSurfaceConfiguration& config) noexcept;
  void unconfigure() noexcept;
  Swapchain::Frame getCurrentTexture() noexcept;
  bool present() noexcept;

  std::string label() const { return label_.get(); }
  void setLabel(std::string_view label) { label_.set(label); }
  // Only to compare: it may be gone.
  const Instance* creator() const { return creator_; }

 private:
  static constexpr uint32_t kMaxFrameLatency = 16;

  ~Surface() override;

  // Waits, with no lock held, until the frame latency allows another frame. Returns false if that
  // has not come to pass in time.
  bool awaitEarlierFrames() noexcept;

  Result<SwapchainSettings> validate(const Device& device,
                                     const WGPUSurfaceConfiguration& config) const;
  bool isClosed(const Adapter& adapter) const;

  // These need the lock.
  Result<> reconfigure(Device& device, const WGPUSurfaceConfiguration& config);
  Result<Swapchain::Frame> nextFrame();
  Result<Swapchain::Frame> acquire();
  // Replaces a swapchain that is outdated. Returns false if the window has a size that no swapchain
  // can have, such as zero; otherwise there is a swapchain, in any state.
  Result<bool> followWindow();
  Result<> openSwapchain(const VkSurfaceCapabilitiesKHR& limits, VkExtent2D size);
  void retireSwapchain();
  // Returns whether a closed window explains the error, which then makes the surface lost.
  bool noteLoss(const Error& error);
  void endFrame() noexcept;
  void dropIdleSwapchains() noexcept;

  std::unique_ptr<Window> window_;  // Null if the surface is invalid.
  std::string invalidReason_;
  Label label_;
  const Instance* creator_ = nullptr;

  Mutex mutex_{LockRank::Surface};
  Ref<Device> device_;  // Null unless configured.
  // Empty unless configured, and also if the window was closed before that.
  std::optional<SwapchainSettings> settings_;
  bool isLost_ = false;  // Until the next configuration.
  // The window has no size of its own and takes the swapchain's, as on Wayland.
  bool windowFollows_ = false;
  // The swapchain replaced a suboptimal one of the same size, so replacing it again would not help.
  bool isSecondTry_ = false;
  std::unique_ptr<Swapchain> swapchain_;
  std::list<std::unique_ptr<Swapchain>> retired_;
  Ref<Texture> frame_;
  // The serials of the latest presents on `device_`, the newest first.
  std::array<Serial, kMaxFrameLatency> presents_ = {};
};

}  // namespace skua
