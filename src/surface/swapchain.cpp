#include "surface/swapchain.h"

#include <algorithm>

#include "base/undo.h"
#include "queue/queue.h"
#include "vulkan/enumerate.h"
#include "vulkan/enums.h"
#include "vulkan/plain_image.h"

namespace skua {

namespace {

constexpr Nanoseconds kAcquireTimeout = kSecond;

// The format of a surface's textures and the other one of their views, as Vulkan wants them listed.
class ViewFormats {
 public:
  ViewFormats(const vk::FormatTable& table, const SwapchainSettings& settings)
      : formats_{table[settings.format].vkFormat,
                 table[orDefault(settings.otherViewFormat, settings.format)].vkFormat} {}
  ViewFormats(const ViewFormats&) = delete;
  ViewFormats& operator=(const ViewFormats&) = delete;

  VkFormat own() const { return formats_[0]; }
  bool differ() const { return formats_[0] != formats_[1]; }
  const VkImageFormatListCreateInfo* list() const { return &list_; }

 private:
  const VkFormat formats_[2];
  const VkImageFormatListCreateInfo list_ = {
      .sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
      .viewFormatCount = 2,
      .pViewFormats = formats_};
};

// By default one to show, one queued and one to draw on, if the driver allows.
uint32_t imageCountFor(const VkSurfaceCapabilitiesKHR& limits, uint32_t latency) {
  const uint32_t wanted = std::max(limits.minImageCount, latency == 0 ? 3 : latency + 1);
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
  if (!isIdle()) {
    // The window may close next, so this cannot be left for later. Losing the device ends the wait.
    Result<> isFree = catchingOutOfMemory([&] { return device_->queue().awaitFences(UINT64_MAX); });
    if (!isFree) device_->fail(isFree.takeError().within("releasing a surface"));
  }
  if (awaitsFence_) vulkan.waitForFence(fence_);
  while (loans_ != 0) device_->timeline().makeProgress();

  if (canvasSet_.handle) colorKernelOf(*device_).freeSet(canvasSet_);
  if (canvasView_) vulkan.fn.DestroyImageView(vulkan.handle, canvasView_, nullptr);
  if (canvas_.image) device_->free(canvas_);
  if (handle_) vulkan.fn.DestroySwapchainKHR(vulkan.handle, handle_, nullptr);
  for (VkSemaphore semaphore : rendered_) {
    vulkan.fn.DestroySemaphore(vulkan.handle, semaphore, nullptr);
  }
  vulkan.fn.DestroyFence(vulkan.handle, fence_, nullptr);
}

Result<> Swapchain::open(const Window& window, const VkSurfaceCapabilitiesKHR& limits,
                         Swapchain* previous) {
  TRY(create(window, limits, previous));
  if (!isUsable()) return {};
  if (hasCanvas()) TRY(createCanvas());
  if (converts()) TRY(prepareConversion());
  return createSynchronization();
}

Result<> Swapchain::create(const Window& window, const VkSurfaceCapabilitiesKHR& limits,
                           Swapchain* previous) {
  const ViewFormats formats(device_->formats(), settings_);
  const bool isMutable = formats.differ() && !hasCanvas();
  const WGPUTextureUsage usage = hasCanvas() ? WGPUTextureUsage_RenderAttachment : settings_.usage;
  const bool canBeUpright = limits.supportedTransforms & VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR;
  const VkSwapchainCreateInfoKHR info = {
      .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
      .pNext = isMutable ? formats.list() : nullptr,
      .flags =
          isMutable ? VkSwapchainCreateFlagsKHR{VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR} : 0,
      .surface = window.handle(),
      .minImageCount = imageCountFor(limits, settings_.maxFrameLatency),
      .imageFormat = formats.own(),
      .imageColorSpace = settings_.colors.space,
      .imageExtent = size_,
      .imageArrayLayers = 1,
      .imageUsage = vk::toImageUsage(usage | WGPUTextureUsage_CopyDst, true),
      .preTransform =
          canBeUpright ? VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR : limits.currentTransform,
      .compositeAlpha = toVulkan(settings_.alphaMode),
      .presentMode = toVulkan(settings_.presentMode),
      // Pixels that other windows hide need not be drawn, unless the program can read them.
      .clipped = usage == WGPUTextureUsage_RenderAttachment,
      .oldSwapchain = previous ? previous->handle_ : VK_NULL_HANDLE};
  if (previous) previous->ownsWindow_ = false;  // Even if the call fails.

  const vk::Device& vulkan = device_->vulkan();
  VkSwapchainKHR handle = VK_NULL_HANDLE;
  TRY(noteState(vulkan.fn.CreateSwapchainKHR(vulkan.handle, &info, nullptr, &handle),
                "vkCreateSwapchainKHR"));
  if (!isUsable()) return {};
  handle_ = handle;
  ownsWindow_ = true;
  TRY_ASSIGN(images_,
             vk::enumerate<VkImage>("vkGetSwapchainImagesKHR", vulkan.fn.GetSwapchainImagesKHR,
                                    vulkan.handle, handle_));
  return {};
}

// One canvas is enough, since the queue finishes scaling a frame before it starts on the next.
Result<> Swapchain::createCanvas() {
  const ViewFormats formats(device_->formats(), settings_);
  VkImageCreateInfo info = vk::describePlainImage(
      formats.own(), settings_.size,
      vk::toImageUsage(settings_.usage | WGPUTextureUsage_CopySrc | WGPUTextureUsage_CopyDst |
                           (converts() ? WGPUTextureUsage_StorageBinding : 0),
                       true));
  if (formats.differ()) {
    info.pNext = formats.list();
    info.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT;
  }
  TRY_ASSIGN(canvas_, device_->allocator().createImage(info));
  return {};
}

Result<> Swapchain::prepareConversion() {
  const VkImageViewCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                      .image = canvas_.image,
                                      .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                      .format = device_->formats()[settings_.format].vkFormat,
                                      .subresourceRange = vk::kWholePlainImage};
  const vk::Device& vulkan = device_->vulkan();
  VkImageView view = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateImageView(vulkan.handle, &info, nullptr, &view),
                "vkCreateImageView"));
  canvasView_ = view;
  const Descriptor image{.image = {VK_NULL_HANDLE, view, VK_IMAGE_LAYOUT_GENERAL}};
  TRY_ASSIGN(canvasSet_, colorKernelOf(*device_).createSet(&image));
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
  if (!isUsable()) return Frame{WGPUSurfaceGetCurrentTextureStatus_Timeout};
  const vk::Device& vulkan = device_->vulkan();
  const trace::Span span(trace::Category::Wait, "wait for surface texture");
  const VkResult result = vulkan.fn.AcquireNextImageKHR(vulkan.handle, handle_, kAcquireTimeout,
                                                        VK_NULL_HANDLE, fence_, &imageIndex_);
  const bool wasOptimal = state_ == State::Optimal;
  TRY(noteState(result, "vkAcquireNextImageKHR"));
  if (result != VK_SUCCESS && result != VK_SUBOPTIMAL_KHR) {
    return Frame{WGPUSurfaceGetCurrentTextureStatus_Timeout};
  }
  const Status status = wasOptimal && result == VK_SUCCESS && !scales()
                            ? WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal
                            : WGPUSurfaceGetCurrentTextureStatus_SuccessSuboptimal;

  Undo giveUp([&] { abandonFrame(); });
  awaitsFence_ = true;
  TRY(vk::check(vulkan.fn.WaitForFences(vulkan.handle, 1, &fence_, VK_TRUE, UINT64_MAX),
                "vkWaitForFences"));
  TRY(vk::check(vulkan.fn.ResetFences(vulkan.handle, 1, &fence_), "vkResetFences"));
  awaitsFence_ = false;
  Frame frame{status, lendImage()};
  giveUp.dismiss();
  return frame;
}

Result<> Swapchain::present(Texture& texture) {
  Queue& queue = Queue::of(*device_);
  const Presentation to = {
      images_[imageIndex_],
      size_,
      rendered_[imageIndex_],
      converts() ? &colorKernelOf(*device_) : nullptr,
      canvasSet_,
      {settings_.colors.steps, settings_.alphaMode == WGPUCompositeAlphaMode_Premultiplied}};
  Undo giveUp([&] { abandonFrame(); });
  TRY_ASSIGN(const bool submitted, queue.submitForPresent(texture, to));
  if (!submitted) {
    // The program has destroyed the texture. Only presenting gives the image back, so show it
    // blank.
    const Ref<Texture> blank = lendImage();
    const Undo destroy([&] { blank->destroy(); });
    TRY_ASSIGN(const bool submittedBlank, queue.submitForPresent(*blank, to));
    if (!submittedBlank) return {};  // The device is destroyed.
  }

  // A present may not depend on a signal that is yet to be submitted (Vulkan,
  // VUID-vkQueuePresentKHR-pWaitSemaphores-03268), and of a counter's that cannot be known.
  const Serial serial = queue.lastSubmittedSerial();
  TRY(queue.awaitCounters(serial));

  const VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                 .waitSemaphoreCount = 1,
                                 .pWaitSemaphores = &to.rendered,
                                 .swapchainCount = 1,
                                 .pSwapchains = &handle_,
                                 .pImageIndices = &imageIndex_};
  const vk::Device& vulkan = device_->vulkan();
  const trace::Span span(trace::Category::Wait, "wait for present", {vulkan.traceId, serial});
  const Lock lock(queue.vulkanQueueMutex());
  hasPresented_ = true;
  // Success does not take back what the acquire has said.
  if (const VkResult result = vulkan.fn.QueuePresentKHR(vulkan.queue, &info);
      result != VK_SUCCESS) {
    TRY(noteState(result, "vkQueuePresentKHR"));
  }
  giveUp.dismiss();
  return {};
}

// An image that is not presented never comes back, and its fence or semaphore stays signalled.
// So the surface needs a new swapchain.
void Swapchain::abandonFrame() noexcept { state_ = State::OutOfDate; }

// Core Vulkan has no word for the end of a present; the nearest is a fence that follows it.
void Swapchain::retire() noexcept {
  state_ = State::OutOfDate;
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
  return Texture::ofSwapchain(*device_, settings_.textureDescriptor(),
                              hasCanvas() ? canvas_.image : images_[imageIndex_],
                              makeRef<Loan>(loans_));
}

// What happens to a window is a state, and no error.
Result<> Swapchain::noteState(VkResult result, const char* call) {
  switch (result) {
    case VK_SUCCESS: state_ = State::Optimal; return {};
    case VK_SUBOPTIMAL_KHR: state_ = State::Suboptimal; return {};
    case VK_ERROR_OUT_OF_DATE_KHR: state_ = State::OutOfDate; return {};
    case VK_ERROR_SURFACE_LOST_KHR: state_ = State::Lost; return {};
    default: return vk::check(result, call);
  }
}

}  // namespace skua
