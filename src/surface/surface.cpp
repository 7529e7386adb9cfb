#include "surface/surface.h"

#include <algorithm>

namespace skua {

namespace {

template <typename T>
bool contains(const std::vector<T>& values, T value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

Result<> validateColorManagement(const WGPUChainedStruct* chain) {
  TRY(validateChain(chain, {WGPUSType_SurfaceColorManagement}));
  const auto* color =
      findInChain<const WGPUSurfaceColorManagement>(chain, WGPUSType_SurfaceColorManagement);
  REQUIRE(!color || (color->colorSpace == WGPUPredefinedColorSpace_SRGB &&
                     color->toneMappingMode == WGPUToneMappingMode_Standard),
          "the color space is {} with {} tone mapping, and Skua presents only SRGB with Standard",
          color->colorSpace, color->toneMappingMode);
  return {};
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
  TRY(validateDevice(*this, *adapter.vulkan(), adapter.physical()));
  return window_->capabilities(adapter.physical());
}

Result<SwapchainSettings> Surface::validate(const Device& device,
                                            const WGPUSurfaceConfiguration& config) const {
  TRY(validateColorManagement(config.nextInChain));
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
  REQUIRE(contains(offered.formats, config.format),
          "format {} is not among the surface's capabilities, which start with {}", config.format,
          offered.formats.front());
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
  lock.unlock();
  if (result) {
    dropIdleSwapchains();
  } else {
    unconfigure();
    device->report(result.takeError(), "wgpuSurfaceConfigure");
  }
}

Result<> Surface::reconfigure(Device& device, const WGPUSurfaceConfiguration& config) {
  REQUIRE(!device_ || device_.get() == &device,
          "another thread has just configured the surface for another device");
  device_ = &device;
  endFrame();
  if (swapchain_) {
    swapchain_->retire();
    retired_.push_back(std::move(swapchain_));
  }
  TRY_ASSIGN(settings_, validate(device, config));

  const auto owner = std::find_if(retired_.begin(), retired_.end(),
                                  [](const auto& old) { return old->ownsWindow(); });
  auto swapchain = std::make_unique<Swapchain>(device, settings_);
  TRY(swapchain->open(*window_, owner == retired_.end() ? nullptr : owner->get()));
  swapchain_ = std::move(swapchain);
  return {};
}

void Surface::unconfigure() noexcept {
  // These wait as they go, which is after the lock is released.
  Ref<Device> device;
  std::list<std::unique_ptr<Swapchain>> retired;
  std::unique_ptr<Swapchain> swapchain;

  const Lock lock(mutex_);
  endFrame();
  device = std::move(device_);
  retired.swap(retired_);
  swapchain = std::move(swapchain_);
}

Swapchain::Frame Surface::getCurrentTexture() noexcept {
  dropIdleSwapchains();
  Lock lock(mutex_);
  const Ref<Device> device = device_;
  Result<Swapchain::Frame> frame = catchingOutOfMemory([&] { return nextFrame(); });
  lock.unlock();
  if (frame) return std::move(*frame);
  report(device.get(), frame.takeError(), "wgpuSurfaceGetCurrentTexture");
  return {WGPUSurfaceGetCurrentTextureStatus_Error};
}

Result<Swapchain::Frame> Surface::nextFrame() {
  REQUIRE(swapchain_, "the surface is not configured");
  REQUIRE(!frame_, "the surface's current texture has not been presented");
  Swapchain::Frame frame = {WGPUSurfaceGetCurrentTextureStatus_SuccessOptimal};
  if (device_->isLost()) {
    frame.texture =
        makeInvalid<Texture>("the device is lost", *device_, settings_.textureDescriptor());
  } else {
    TRY_ASSIGN(frame, swapchain_->acquire());
  }
  frame_ = frame.texture;
  return frame;
}

bool Surface::present() noexcept {
  Lock lock(mutex_);
  const Ref<Device> device = device_;
  Result<> result = catchingOutOfMemory([&]() -> Result<> {
    REQUIRE(frame_, "the surface has no current texture");
    return device_->isLost() ? Result<>() : swapchain_->present(*frame_);
  });
  endFrame();
  lock.unlock();
  if (result) return true;
  report(device.get(), result.takeError(), "wgpuSurfacePresent");
  return false;
}

void Surface::endFrame() noexcept {
  if (frame_) std::exchange(frame_, nullptr)->destroy();
}

void Surface::dropIdleSwapchains() noexcept {
  const Lock lock(mutex_);
  retired_.remove_if([](const auto& swapchain) { return swapchain->isIdle(); });
}

}  // namespace skua
