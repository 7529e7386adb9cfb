#include "surface/surface.h"

#include <algorithm>

#include "base/clock.h"
#include "queue/queue.h"

namespace skua {

namespace {

using State = Swapchain::State;

// How many swapchains one frame may go through while the window keeps changing.
constexpr int kMaxAttempts = 4;
// A frame that cannot be had takes at least this long, so that a loop which asks again cannot spin.
constexpr Nanoseconds kShortestTimeout = 20 * kMillisecond;
constexpr Nanoseconds kLatencyTimeout = kSecond;

bool hasOwnSize(const VkSurfaceCapabilitiesKHR& limits) {
  return limits.currentExtent.width != UINT32_MAX;
}

// The size of the images that fill the window.
VkExtent2D imageSizeFor(const VkSurfaceCapabilitiesKHR& limits, VkExtent2D configured) {
  if (hasOwnSize(limits)) return limits.currentExtent;
  const auto [least, most] = std::pair(limits.minImageExtent, limits.maxImageExtent);
  return {std::min(std::max(configured.width, least.width), most.width),
          std::min(std::max(configured.height, least.height), most.height)};
}

bool canMakeImages(const vk::PhysicalDevice& physical, VkExtent2D size) {
  return std::min(size.width, size.height) != 0 &&
         std::max(size.width, size.height) <= physical.properties.limits.maxImageDimension2D;
}

template <typename T>
bool contains(const std::vector<T>& values, T value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

Result<ColorRoute> colorRouteOf(const Device& device, const WindowCapabilities& offered,
                                const WGPUSurfaceConfiguration& config) {
  WGPUSkuaSurfaceColorMode mode = {nullptr, config.format, WGPUPredefinedColorSpace_SRGB,
                                   WGPUToneMappingMode_Standard};
  const auto* color = findInChain<WGPUSurfaceColorManagement>(config);
  if (color) {
    REQUIRE_KNOWN(color->colorSpace);
    REQUIRE_KNOWN(color->toneMappingMode);
    mode = {nullptr, config.format, color->colorSpace, color->toneMappingMode};
  }
  if (const auto route = offered.routeFor(device.adapter().physical(), mode)) return *route;
  REQUIRE(contains(offered.formats, config.format),
          "format {} is not among the surface's capabilities, which start with {}", config.format,
          offered.formats.front());
  return makeError(ErrorKind::Validation,
                   "the surface cannot show the format {} in the color space {} with {} tone "
                   "mapping; wgpuSurfaceSkuaHasColorMode says what it can",
                   config.format, mode.colorSpace, mode.toneMappingMode);
}

// The C API gives misuse of a surface to the log, since there may be no device to tell.
void report(Device* device, Error error, const char* call) noexcept {
  if (device && error.kind() != ErrorKind::Validation) {
    device->report(std::move(error), call);
  } else {
    log(LogLevel::Error, "{}: {}", call, error.message());
  }
}

}  // namespace

Ref<Surface> Surface::create(Instance& instance, const WGPUSurfaceDescriptor& desc) {
  Ref<Surface> surface = makeRef<Surface>();
  surface->setLabel(fromApi(desc.label));
  surface->creator_ = &instance;
  const auto openWindow = [&]() -> Result<> {
    TRY_ASSIGN(Ref<vk::Instance> vulkan, instance.vulkan());
    TRY_ASSIGN(surface->window_, Window::create(std::move(vulkan), desc));
    return {};
  };
  if (const Result<> opened = openWindow(); !opened) {
    surface->invalidReason_ = opened.error().message();
    log(LogLevel::Error, "wgpuInstanceCreateSurface: {}", surface->invalidReason_);
  }
  return surface;
}

Surface::~Surface() { unconfigure(); }

Result<> Surface::validateDevice(const Surface& surface, const vk::Instance& instance,
                                 const vk::PhysicalDevice& physical) {
  REQUIRE(surface.window_, "the surface is invalid, because: {}", surface.invalidReason_);
  return surface.window_->validateDevice(instance, physical);
}

Result<WindowCapabilities> Surface::capabilities(const Adapter& adapter) const {
  const auto ask = [&]() -> Result<WindowCapabilities> {
    TRY(validateDevice(*this, *adapter.vulkan(), adapter.physical()));
    return window_->capabilities(adapter.physical());
  };
  Result<WindowCapabilities> offered = ask();
  REQUIRE(offered || !isClosed(adapter),
          "the surface is lost: its window is closed, or the display is gone");
  return offered;
}

bool Surface::isClosed(const Adapter& adapter) const {
  return window_ && window_->isClosed(*adapter.vulkan(), adapter.physical());
}

Result<SwapchainSettings> Surface::validate(const Device& device,
                                            const WGPUSurfaceConfiguration& config) const {
  TRY(validateChain(config));
  REQUIRE(!device.isLost(), "the device is lost");
  TRY_ASSIGN(const WindowCapabilities offered, capabilities(device.adapter()));
  SwapchainSettings settings = {
      .format = config.format,
      .usage = config.usage,
      .size = {config.width, config.height},
      .presentMode = orDefault(config.presentMode, WGPUPresentMode_Fifo),
      .alphaMode = orDefault(config.alphaMode, offered.alphaModes.front())};
  REQUIRE(contains(offered.presentModes, settings.presentMode),
          "presentMode {} is not among the surface's capabilities", config.presentMode);
  REQUIRE(contains(offered.alphaModes, settings.alphaMode),
          "alphaMode {} is not among the surface's capabilities", config.alphaMode);
  TRY_ASSIGN(settings.colors, colorRouteOf(device, offered, config));
  if (const auto* latency = findInChain<WGPUSkuaSurfaceLatency>(config)) {
    settings.maxFrameLatency = std::min(latency->maxFrameLatency, kMaxFrameLatency);
  }
  REQUIRE((config.usage & ~offered.usages) == 0, "usage is {}, and the surface allows {}",
          textureUsageText(config.usage), textureUsageText(offered.usages));

  WGPUTextureDescriptor texture = settings.textureDescriptor();
  texture.viewFormatCount = config.viewFormatCount;
  texture.viewFormats = config.viewFormats;
  TRY(Texture::validate(device, texture));
  for (const WGPUTextureFormat format : std::span(config.viewFormats, config.viewFormatCount)) {
    if (format != config.format) settings.otherViewFormat = format;
  }
  REQUIRE(
      !settings.otherViewFormat || device.adapter().physical().capabilities.swapchainMutableFormat,
      "viewFormats has {}, but the driver lacks VK_KHR_swapchain_mutable_format",
      settings.otherViewFormat);
  return settings;
}

void Surface::configure(const WGPUSurfaceConfiguration& config) noexcept {
  Device* device = fromApi(config.device);
  Lock lock(mutex_);
  const bool keepsDevice = device && device_.get() == device;
  lock.unlock();
  if (!keepsDevice) unconfigure();
  if (!device) {
    log(LogLevel::Error, "wgpuSurfaceConfigure: device is null");
    return;
  }

  lock.lock();
  Result<> result = catchingOutOfMemory([&] { return reconfigure(*device, config); });
  dropIdleSwapchains();
  lock.unlock();
  if (!result) {
    unconfigure();
    device->report(result.takeError(), "wgpuSurfaceConfigure");
  }
}

Result<> Surface::reconfigure(Device& device, const WGPUSurfaceConfiguration& config) {
  REQUIRE(!device_ || device_.get() == &device,
          "another thread has just configured the surface for another device");
  device_ = &device;
  endFrame();
  settings_.reset();
  isLost_ = false;
  retireSwapchain();

  // A program cannot know that its window is still open, so a closed one excuses everything else.
  const auto open = [&]() -> Result<> {
    TRY_ASSIGN(settings_, validate(device, config));
    TRY(followWindow());
    return {};
  };
  Result<> opened = open();
  return opened || noteLoss(opened.error()) ? Result<>() : std::move(opened);
}

void Surface::unconfigure() noexcept {
  // These wait as they go, which is after the lock is released.
  Ref<Device> device;
  std::list<std::unique_ptr<Swapchain>> retired;
  std::unique_ptr<Swapchain> swapchain;

  const Lock lock(mutex_);
  endFrame();
  device = std::move(device_);
  presents_ = {};
  settings_.reset();
  isLost_ = false;
  retired.swap(retired_);
  swapchain = std::move(swapchain_);
}

// A driver may insist on more images than the latency asks for, so their number is not enough.
bool Surface::awaitEarlierFrames() noexcept {
  Lock lock(mutex_);
  if (!settings_ || settings_->maxFrameLatency == 0 || frame_ || isLost_) return true;
  const Ref<Device> device = device_;
  const Serial serial = presents_[settings_->maxFrameLatency - 1];
  lock.unlock();

  const trace::Span span(trace::Category::Wait, "wait for earlier frames");
  const Nanoseconds deadline = deadlineAfter(kLatencyTimeout);
  while (device->timeline().completed() < serial && !device->isLost()) {
    const Nanoseconds time = now();
    if (time >= deadline) return false;
    device->timeline().waitFor(serial, deadline - time);
  }
  return true;
}

Swapchain::Frame Surface::getCurrentTexture() noexcept {
  if (!awaitEarlierFrames()) return {WGPUSurfaceGetCurrentTextureStatus_Timeout};
  const Nanoseconds earliestTimeout = deadlineAfter(kShortestTimeout);
  Lock lock(mutex_);
  dropIdleSwapchains();
  const Ref<Device> device = device_;
  Result<Swapchain::Frame> frame = catchingOutOfMemory([&] { return nextFrame(); });
  lock.unlock();
  if (!frame) {
    report(device.get(), frame.takeError(), "wgpuSurfaceGetCurrentTexture");
    return {WGPUSurfaceGetCurrentTextureStatus_Error};
  }
  if (frame->status == WGPUSurfaceGetCurrentTextureStatus_Timeout) {
    sleepFor(earliestTimeout - std::min(now(), earliestTimeout));
  }
  return std::move(*frame);
}

Result<Swapchain::Frame> Surface::nextFrame() {
  if (isLost_) return Swapchain::Frame{WGPUSurfaceGetCurrentTextureStatus_Lost};
  REQUIRE(settings_, "the surface is not configured");
  REQUIRE(!frame_, "the surface's current texture has not been presented");
  if (device_->isLost()) {
    frame_ = makeInvalid<Texture>("the device is lost", *device_, settings_->textureDescriptor());
    return Swapchain::Frame{WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal, frame_};
  }
  Result<Swapchain::Frame> frame = acquire();
  // On Wayland, a driver may tell of a dead connection only by having no image.
  if (frame && !frame->texture && !isLost_) isLost_ = isClosed(device_->adapter());
  if (frame ? isLost_ : noteLoss(frame.error())) {
    retireSwapchain();
    return Swapchain::Frame{WGPUSurfaceGetCurrentTextureStatus_Lost};
  }
  frame_ = frame->texture;
  return frame;
}

Result<Swapchain::Frame> Surface::acquire() {
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    TRY_ASSIGN(const bool fits, followWindow());
    if (!fits) break;
    TRY_ASSIGN(Swapchain::Frame frame, swapchain_->acquire());
    if (swapchain_->isUsable()) return frame;
    isLost_ = swapchain_->state() == State::Lost;
    if (isLost_) break;
  }
  return Swapchain::Frame{WGPUSurfaceGetCurrentTextureStatus_Timeout};
}

// Drivers tell of a new size late or never, so this asks the window.
Result<bool> Surface::followWindow() {
  const State state = swapchain_ ? swapchain_->state() : State::OutOfDate;
  const bool isGoodEnough = state == State::Optimal || (state == State::Suboptimal && isSecondTry_);
  if (state == State::Lost || (isGoodEnough && windowFollows_)) return true;
  // On a dead Wayland connection, Mesa 25 calls a swapchain out of date and will make a new one.
  if (swapchain_ && state == State::OutOfDate && isClosed(device_->adapter())) return false;

  const vk::PhysicalDevice& physical = device_->adapter().physical();
  TRY_ASSIGN(const VkSurfaceCapabilitiesKHR limits, window_->limits(physical));
  windowFollows_ = !hasOwnSize(limits);
  const VkExtent2D size = imageSizeFor(limits, settings_->size);
  const bool keepsSize = swapchain_ && swapchain_->hasSize(size);
  if (isGoodEnough && keepsSize) return true;

  retireSwapchain();
  if (!canMakeImages(physical, size)) return false;
  isSecondTry_ = keepsSize && state == State::Suboptimal;
  TRY(openSwapchain(limits, size));
  return true;
}

Result<> Surface::openSwapchain(const VkSurfaceCapabilitiesKHR& limits, VkExtent2D size) {
  const auto owner = std::find_if(retired_.begin(), retired_.end(),
                                  [](const auto& old) { return old->ownsWindow(); });
  auto swapchain = std::make_unique<Swapchain>(*device_, *settings_, size);
  TRY(swapchain->open(*window_, limits, owner == retired_.end() ? nullptr : owner->get()));
  swapchain_ = std::move(swapchain);
  return {};
}

void Surface::retireSwapchain() {
  if (!swapchain_) return;
  swapchain_->retire();
  retired_.push_back(std::move(swapchain_));
}

bool Surface::noteLoss(const Error& error) {
  isLost_ = error.kind() != ErrorKind::DeviceLost && isClosed(device_->adapter());
  return isLost_;
}

bool Surface::present() noexcept {
  Lock lock(mutex_);
  const Ref<Device> device = device_;
  Result<> result = catchingOutOfMemory([&]() -> Result<> {
    REQUIRE(frame_, "the surface has no current texture");
    if (device_->isLost()) return {};
    TRY(swapchain_->present(*frame_));
    std::shift_right(presents_.begin(), presents_.end(), 1);
    presents_[0] = Queue::of(*device_).lastSubmittedSerial();
    return {};
  });
  endFrame();
  dropIdleSwapchains();
  lock.unlock();
  if (result) return true;
  report(device.get(), result.takeError(), "wgpuSurfacePresent");
  return false;
}

void Surface::endFrame() noexcept {
  if (frame_) std::exchange(frame_, nullptr)->destroy();
}

void Surface::dropIdleSwapchains() noexcept {
  retired_.remove_if([](const auto& swapchain) { return swapchain->isIdle(); });
}

}  // namespace skua
