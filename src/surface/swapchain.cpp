#include "surface/swapchain.h"

#include <algorithm>

#include "base/undo.h"
#include "queue/queue.h"
#include "vulkan/enumerate.h"
#include "vulkan/enums.h"

namespace skua {

namespace {

constexpr Nanoseconds kAcquireTimeout = kSecond;

bool allowsSize(const VkSurfaceCapabilitiesKHR& limits, VkExtent2D size) {
  return size.width >= limits.minImageExtent.width && size.width <= limits.maxImageExtent.width &&
         size.height >= limits.minImageExtent.height && size.height <= limits.maxImageExtent.height;
}

// One to show, one queued and one to draw on, if the driver allows.
uint32_t imageCountFor(const VkSurfaceCapabilitiesKHR& limits) {
  const uint32_t wanted = std::max(limits.minImageCount, 3U);
  return limits.maxImageCount == 0 ? wanted : std::min(wanted, limits.maxImageCount);
}

}  // namespace

// Ends, on any thread, when a texture's handles are freed: the GPU has then finished with the
// image.
class Swapchain::Loan final : public RefCounted {
 public:
  explicit Loan(std::atomic<uint32_t>& count) : count_(count) { ++count_; }
  ~Loan() override { --count_; }

 private:
  std::atomic<uint32_t>& count_;
};

WGPUTextureDescriptor SwapchainSettings::textureDescriptor() const {
  return {.label = toApi("surface"),
          .usage = usage,
          .dimension = WGPUTextureDimension_2D,
          .size = {size.width, size.height, 1},
          .format = format,
          .mipLevelCount = 1,
          .sampleCount = 1,
          .viewFormatCount = otherViewFormat ? 1U : 0U,
          .viewFormats = &otherViewFormat};
}

Swapchain::~Swapchain() {
  const vk::Device& vulkan = device_->vulkan();
  retire();
  if (awaitsFence_) vulkan.waitForFence(fence_);
  while (loans_ != 0) device_->timeline().makeProgress();

  if (handle_) vulkan.fn.DestroySwapchainKHR(vulkan.handle, handle_, nullptr);
  for (VkSemaphore semaphore : rendered_) {
    vulkan.fn.DestroySemaphore(vulkan.handle, semaphore, nullptr);
  }
  vulkan.fn.DestroyFence(vulkan.handle, fence_, nullptr);
}

Result<> Swapchain::open(const Window& window, Swapchain* previous) {
  const vk::Device& vulkan = device_->vulkan();
  VkSurfaceCapabilitiesKHR limits;
  TRY(noteStatus(vulkan.instance->fn.GetPhysicalDeviceSurfaceCapabilitiesKHR(
                     vulkan.physical.handle, window.handle(), &limits),
                 "vkGetPhysicalDeviceSurfaceCapabilitiesKHR"));
  if (isUsable() && !allowsSize(limits, settings_.size)) {
    // No error: a window can be resized at any moment.
    log(LogLevel::Info,
        "the surface is outdated: it is configured as {}x{}, and its window is {}x{}",
        settings_.size.width, settings_.size.height, limits.currentExtent.width,
        limits.currentExtent.height);
    status_ = WGPUSurfaceGetCurrentTextureStatus_Outdated;
  }
  if (isUsable()) TRY(create(window, limits, previous));
  return isUsable() ? createSynchronization() : Result<>();
}

Result<> Swapchain::create(const Window& window, const VkSurfaceCapabilitiesKHR& limits,
                           Swapchain* previous) {
  const vk::FormatTable& table = device_->formats();
  const bool isMutable = settings_.otherViewFormat != WGPUTextureFormat_Undefined;
  const VkFormat formats[] = {
      table[settings_.format].vkFormat,
      isMutable ? table[settings_.otherViewFormat].vkFormat : VK_FORMAT_UNDEFINED};
  const VkImageFormatListCreateInfo formatList = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
      .viewFormatCount = 2,
      .pViewFormats = formats};
  const bool canBeUpright = limits.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
  const VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .pNext = isMutable ? &formatList : nullptr,
      .flags =
          isMutable ? VkSwapchainCreateFlagsKHR{VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR} : 0,
      .surface = window.handle(),
      .minImageCount = imageCountFor(limits),
      .imageFormat = formats[0],
      .imageColorSpace = VK_COLOR_SPACE_SRGB_NONLINEAR_KHR,
      .imageExtent = settings_.size,
      .imageArrayLayers = 1,
      .imageUsage = vk::toImageUsage(settings_.usage | WGPUTextureUsage_CopyDst, true),
      .preTransform =
          canBeUpright ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR : limits.currentTransform,
      .compositeAlpha = toVulkan(settings_.alphaMode),
      .presentMode = toVulkan(settings_.presentMode),
      // Pixels that other windows hide need not be drawn, unless the program can read them.
      .clipped = settings_.usage == WGPUTextureUsage_RenderAttachment,
      .oldSwapchain = previous ? previous->handle_ : VK_NULL_HANDLE};
  if (previous) previous->ownsWindow_ = false;  // Even if the call fails.

  const vk::Device& vulkan = device_->vulkan();
  VkSwapchainKHR handle = VK_NULL_HANDLE;
  TRY(noteStatus(vulkan.fn.CreateSwapchainKHR(vulkan.handle, &info, nullptr, &handle),
                 "vkCreateSwapchainKHR"));
  if (!isUsable()) return {};
  handle_ = handle;
  ownsWindow_ = true;
  TRY_ASSIGN(images_,
             vk::enumerate<VkImage>("vkGetSwapchainImagesKHR", vulkan.fn.GetSwapchainImagesKHR,
                                    vulkan.handle, handle_));
  return {};
}

Result<> Swapchain::createSynchronization() {
  const vk::Device& vulkan = device_->vulkan();
  const VkFenceCreateInfo fenceInfo = {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateFence(vulkan.handle, &fenceInfo, nullptr, &fence),
                "vkCreateFence"));
  fence_ = fence;

  rendered_.reserve(images_.size());
  while (rendered_.size() < images_.size()) {
    const VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    VkSemaphore semaphore = VK_NULL_HANDLE;
    TRY(vk::check(vulkan.fn.CreateSemaphore(vulkan.handle, &info, nullptr, &semaphore),
                  "vkCreateSemaphore"));
    rendered_.push_back(semaphore);
  }
  return {};
}

Result<Swapchain::Frame> Swapchain::acquire() {
  if (!isUsable()) return Frame{status_};
  const vk::Device& vulkan = device_->vulkan();
  const trace::Span span(trace::Category::Wait, "wait for surface texture");
  const VkResult result = vulkan.fn.AcquireNextImageKHR(vulkan.handle, handle_, kAcquireTimeout,
                                                        VK_NULL_HANDLE, fence_, &imageIndex_);
  if (result == VK_TIMEOUT || result == VK_NOT_READY) {
    return Frame{WGPUSurfaceGetCurrentTextureStatus_Timeout};
  }
  TRY(noteStatus(result, "vkAcquireNextImageKHR"));
  if (!isUsable()) return Frame{status_};

  Undo giveUp([&] { abandonFrame(); });
  awaitsFence_ = true;
  TRY(vk::check(vulkan.fn.WaitForFences(vulkan.handle, 1, &fence_, VK_TRUE, UINT64_MAX),
                "vkWaitForFences"));
  TRY(vk::check(vulkan.fn.ResetFences(vulkan.handle, 1, &fence_), "vkResetFences"));
  awaitsFence_ = false;
  Frame frame{status_, lendImage()};
  giveUp.dismiss();
  return frame;
}

Result<> Swapchain::present(Texture& texture) {
  Queue& queue = Queue::of(*device_);
  VkSemaphore rendered = rendered_[imageIndex_];
  Undo giveUp([&] { abandonFrame(); });
  TRY_ASSIGN(const bool submitted, queue.submitForPresent(texture, rendered));
  if (!submitted) {
    // The program has destroyed the texture. Only presenting gives the image back, so show it
    // blank.
    const Ref<Texture> blank = lendImage();
    const Undo destroy([&] { blank->destroy(); });
    TRY_ASSIGN(const bool submittedBlank, queue.submitForPresent(*blank, rendered));
    if (!submittedBlank) return {};  // The device is destroyed.
  }

  const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &rendered,
                                 .swapchainCount = 1,
                                 .pSwapchains = &handle_,
                                 .pImageIndices = &imageIndex_};
  const vk::Device& vulkan = device_->vulkan();
  const trace::Span span(trace::Category::Wait, "wait for present");
  const Lock lock(queue.vulkanQueueMutex());
  hasPresented_ = true;
  TRY(noteStatus(vulkan.fn.QueuePresentKHR(vulkan.queue, &info), "vkQueuePresentKHR"));
  giveUp.dismiss();
  return {};
}

// An image that is not presented never comes back, and its fence or semaphore stays signalled.
// Programs answer this status with a new configuration, which has neither trouble.
void Swapchain::abandonFrame() noexcept { status_ = WGPUSurfaceGetCurrentTextureStatus_Outdated; }

// Core Vulkan has no word for the end of a present; the nearest is a fence that follows it.
void Swapchain::retire() noexcept {
  if (!std::exchange(hasPresented_, false)) return;
  const vk::Device& vulkan = device_->vulkan();
  const Lock lock(Queue::of(*device_).vulkanQueueMutex());
  if (!awaitsFence_ && vulkan.fn.QueueSubmit(vulkan.queue, 0, nullptr, fence_) == VK_SUCCESS) {
    awaitsFence_ = true;
  } else {
    vulkan.waitForQueue();
  }
}

bool Swapchain::isIdle() const {
  const vk::Device& vulkan = device_->vulkan();
  if (loans_ != 0 || !awaitsFence_) return loans_ == 0;
  const VkResult result = vulkan.fn.WaitForFences(vulkan.handle, 1, &fence_, VK_TRUE, 0);
  return result == VK_SUCCESS || result == VK_ERROR_DEVICE_LOST;
}

Ref<Texture> Swapchain::lendImage() {
  return Texture::borrow(*device_, settings_.textureDescriptor(), images_[imageIndex_],
                         makeRef<Loan>(loans_));
}

// What happens to a window is a status, which stays until the next configuration, and no error.
Result<> Swapchain::noteStatus(VkResult result, const char* call) {
  switch (result) {
    case VK_SUBOPTIMAL_KHR:
      status_ = WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal;
      return {};
    case VK_ERROR_OUT_OF_DATE_KHR: status_ = WGPUSurfaceGetCurrentTextureStatus_Outdated; return {};
    case VK_ERROR_SURFACE_LOST_KHR: status_ = WGPUSurfaceGetCurrentTextureStatus_Lost; return {};
    default: return vk::check(result, call);
  }
}

bool Swapchain::isUsable() const {
  return status_ == WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal ||
         status_ == WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal;
}

}  // namespace skua
