#include "surface/window.h"

#include <algorithm>

#include "base/shared_library.h"
#include "vulkan/enumerate.h"
#include "vulkan/enums.h"
#include "vulkan/formats.h"

// All that Vulkan's platform headers need to know of Xlib, XCB and Windows.
namespace platform {
struct Display;
using Window = unsigned long;
using VisualID = unsigned long;
struct xcb_connection_t;
using xcb_window_t = uint32_t;
using xcb_visualid_t = uint32_t;
using HANDLE = void*;
using HINSTANCE = void*;
using HMONITOR = void*;
using HWND = void*;
using DWORD = uint32_t;
using LPCWSTR = const wchar_t*;
struct SECURITY_ATTRIBUTES;
#include <vulkan/vulkan_metal.h>
#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_win32.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
}  // namespace platform

namespace skua {

namespace {

// Browsers prefer the first two as well.
constexpr WGPUTextureFormat kFormats[] = {
    WGPUTextureFormat_BGRA8Unorm,     WGPUTextureFormat_RGBA8Unorm,
    WGPUTextureFormat_BGRA8UnormSrgb, WGPUTextureFormat_RGBA8UnormSrgb,
    WGPUTextureFormat_RGB10A2Unorm,   WGPUTextureFormat_RGBA16Float};
constexpr WGPUPresentMode kPresentModes[] = {WGPUPresentMode_Fifo, WGPUPresentMode_FifoRelaxed,
                                             WGPUPresentMode_Mailbox, WGPUPresentMode_Immediate};
constexpr WGPUCompositeAlphaMode kAlphaModes[] = {
    WGPUCompositeAlphaMode_Opaque, WGPUCompositeAlphaMode_Inherit,
    WGPUCompositeAlphaMode_Premultiplied, WGPUCompositeAlphaMode_Unpremultiplied};
constexpr WGPUTextureUsage kUsages[] = {
    WGPUTextureUsage_CopySrc, WGPUTextureUsage_CopyDst, WGPUTextureUsage_TextureBinding,
    WGPUTextureUsage_StorageBinding, WGPUTextureUsage_RenderAttachment};

}  // namespace

std::optional<ColorRoute> WindowCapabilities::routeFor(const vk::PhysicalDevice& physical,
                                                       const WGPUSkuaSurfaceColorMode& mode) const {
  if (std::ranges::count(kFormats, mode.format) == 0) return std::nullopt;
  return ColorRoute::find(driverFormats, vk::FormatTable(physical, {})[mode.format].vkFormat, mode);
}

VkPresentModeKHR toVulkan(WGPUPresentMode mode) {
  switch (mode) {
    case WGPUPresentMode_FifoRelaxed: return VK_PRESENT_MODE_FIFO_RELAXED_KHR;
    case WGPUPresentMode_Immediate: return VK_PRESENT_MODE_IMMEDIATE_KHR;
    case WGPUPresentMode_Mailbox: return VK_PRESENT_MODE_MAILBOX_KHR;
    default: return VK_PRESENT_MODE_FIFO_KHR;
  }
}

VkCompositeAlphaFlagBitsKHR toVulkan(WGPUCompositeAlphaMode mode) {
  switch (mode) {
    case WGPUCompositeAlphaMode_Premultiplied: return VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR;
    case WGPUCompositeAlphaMode_Unpremultiplied: return VK_COMPOSITE_ALPHA_POST_MULTIPLIED_BIT_KHR;
    case WGPUCompositeAlphaMode_Inherit: return VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR;
    default: return VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
  }
}

Result<std::unique_ptr<Window>> Window::create(Ref<vk::Instance> instance,
                                               const WGPUSurfaceDescriptor& desc) {
  REQUIRE(desc.nextInChain && !desc.nextInChain->next,
          "the descriptor's chain must hold one struct, a WGPUSurfaceSource");
  auto window = std::make_unique<Window>(std::move(instance));
  TRY(window->open(desc));
  for (const vk::PhysicalDevice& physical : window->instance_->physicalDevices) {
    if (window->askForSupport(physical)) window->supporters_.push_back(physical.handle);
  }
  return window;
}

Window::~Window() {
  if (handle_) instance_->fn.DestroySurfaceKHR(instance_->handle, handle_, nullptr);
}

Result<> Window::open(const WGPUSurfaceDescriptor& desc) {
  const vk::Instance::Extensions& extensions = instance_->extensions;
  if (const auto* xlib = findInChain<WGPUSurfaceSourceXlibWindow>(desc)) {
    REQUIRE(xlib->display && xlib->window, "the Xlib display or window is null");
    return open(extensions.xlibSurface, "vkCreateXlibSurfaceKHR",
                platform::VkXlibSurfaceCreateInfoKHR{
                    .sType = VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR,
                    .dpy = static_cast<platform::Display*>(xlib->display),
                    .window = static_cast<platform::Window>(xlib->window)});
  }
  if (const auto* xcb = findInChain<WGPUSurfaceSourceXCBWindow>(desc)) {
    REQUIRE(xcb->connection && xcb->window, "the XCB connection or window is null");
    return open(extensions.xcbSurface, "vkCreateXcbSurfaceKHR",
                platform::VkXcbSurfaceCreateInfoKHR{
                    .sType = VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR,
                    .connection = static_cast<platform::xcb_connection_t*>(xcb->connection),
                    .window = xcb->window});
  }
  if (const auto* win32 = findInChain<WGPUSurfaceSourceWindowsHWND>(desc)) {
    REQUIRE(win32->hwnd, "the HWND is null");
    return open(extensions.win32Surface, "vkCreateWin32SurfaceKHR",
                platform::VkWin32SurfaceCreateInfoKHR{
                    .sType = VK_STRUCTURE_TYPE_WIN32_SURFACE_CREATE_INFO_KHR,
                    .hinstance = win32->hinstance ? win32->hinstance : programHandle(),
                    .hwnd = win32->hwnd});
  }
  if (const auto* metal = findInChain<WGPUSurfaceSourceMetalLayer>(desc)) {
    REQUIRE(metal->layer, "the CAMetalLayer is null");
    return open(
        extensions.metalSurface, "vkCreateMetalSurfaceEXT",
        platform::VkMetalSurfaceCreateInfoEXT{
            .sType = VK_STRUCTURE_TYPE_METAL_SURFACE_CREATE_INFO_EXT, .pLayer = metal->layer});
  }
  const auto* wayland = findInChain<WGPUSurfaceSourceWaylandSurface>(desc);
  REQUIRE(wayland,
          "the source is a {}, and Skua presents only to Xlib, XCB, Wayland, Win32 and Metal",
          desc.nextInChain->sType);
  REQUIRE(wayland->display && wayland->surface, "the Wayland display or surface is null");
  return open(extensions.waylandSurface, "vkCreateWaylandSurfaceKHR",
              platform::VkWaylandSurfaceCreateInfoKHR{
                  .sType = VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR,
                  .display = static_cast<platform::wl_display*>(wayland->display),
                  .surface = static_cast<platform::wl_surface*>(wayland->surface)});
}

template <typename Info>
Result<> Window::open(bool hasExtension, const char* function, const Info& info) {
  REQUIRE(hasExtension, "no Vulkan driver here supports this window system: {} is missing",
          function);
  using Create =
      VkResult(VKAPI_PTR*)(VkInstance, const Info*, const VkAllocationCallbacks*, VkSurfaceKHR*);
  const auto create =
      reinterpret_cast<Create>(vk::loadFunction(instance_->loader, instance_->handle, function));
  VkSurfaceKHR handle = VK_NULL_HANDLE;
  TRY(vk::check(create(instance_->handle, &info, nullptr, &handle), function));
  handle_ = handle;
  return {};
}

Result<> Window::validateDevice(const vk::Instance& instance,
                                const vk::PhysicalDevice& physical) const {
  REQUIRE(&instance == instance_.get(),
          "the adapter and the surface belong to different instances");
  const bool isKnown = std::count(supporters_.begin(), supporters_.end(), physical.handle) != 0;
  return isKnown ? Result<>() : askForSupport(physical);
}

Result<> Window::askForSupport(const vk::PhysicalDevice& physical) const {
  VkBool32 supported = VK_FALSE;
  if (physical.capabilities.swapchain) {
    TRY(vk::check(instance_->fn.GetPhysicalDeviceSurfaceSupportKHR(
                      physical.handle, physical.queueFamily, handle_, &supported),
                  "vkGetPhysicalDeviceSurfaceSupportKHR"));
  }
  REQUIRE(supported, "the adapter {} cannot present to this surface", physical.name);
  return {};
}

Result<VkSurfaceCapabilitiesKHR> Window::limits(const vk::PhysicalDevice& physical) const {
  VkSurfaceCapabilitiesKHR driver;
  TRY(vk::check(
      instance_->fn.GetPhysicalDeviceSurfaceCapabilitiesKHR(physical.handle, handle_, &driver),
      "vkGetPhysicalDeviceSurfaceCapabilitiesKHR"));
  return driver;
}

bool Window::isClosed(const vk::Instance& instance, const vk::PhysicalDevice& physical) const {
  if (&instance != instance_.get() || !physical.capabilities.swapchain) return false;
  // On Wayland, only the second question reaches the display.
  VkSurfaceCapabilitiesKHR driver;
  uint32_t count = 0;
  return instance.fn.GetPhysicalDeviceSurfaceCapabilitiesKHR(physical.handle, handle_, &driver) ==
             VK_ERROR_SURFACE_LOST_KHR ||
         instance.fn.GetPhysicalDeviceSurfaceFormatsKHR(physical.handle, handle_, &count,
                                                        nullptr) == VK_ERROR_SURFACE_LOST_KHR;
}

Result<WindowCapabilities> Window::capabilities(const vk::PhysicalDevice& physical) const {
  const vk::InstanceFunctions& fn = instance_->fn;
  TRY_ASSIGN(const VkSurfaceCapabilitiesKHR driver, limits(physical));
  TRY_ASSIGN(const auto formats,
             vk::enumerate<VkSurfaceFormatKHR>("vkGetPhysicalDeviceSurfaceFormatsKHR",
                                               fn.GetPhysicalDeviceSurfaceFormatsKHR,
                                               physical.handle, handle_));
  TRY_ASSIGN(const auto modes,
             vk::enumerate<VkPresentModeKHR>("vkGetPhysicalDeviceSurfacePresentModesKHR",
                                             fn.GetPhysicalDeviceSurfacePresentModesKHR,
                                             physical.handle, handle_));
  REQUIRE(driver.supportedUsageFlags & VK_IMAGE_USAGE_TRANSFER_DST_BIT,
          "the driver cannot clear this surface's images");

  WindowCapabilities result;
  for (const WGPUTextureUsage usage : kUsages) {
    if (driver.supportedUsageFlags & vk::toImageUsage(usage, true)) result.usages |= usage;
  }
  const vk::FormatTable table(physical, {});
  for (const WGPUTextureFormat format : kFormats) {
    const WGPUSkuaSurfaceColorMode standard{nullptr, format, WGPUPredefinedColorSpace_SRGB,
                                            WGPUToneMappingMode_Standard};
    if (ColorRoute::find(formats, table[format].vkFormat, standard)) {
      result.formats.push_back(format);
    }
  }
  result.driverFormats = formats;
  for (const WGPUPresentMode mode : kPresentModes) {
    if (std::count(modes.begin(), modes.end(), toVulkan(mode)) != 0) {
      result.presentModes.push_back(mode);
    }
  }
  for (const WGPUCompositeAlphaMode mode : kAlphaModes) {
    if (driver.supportedCompositeAlpha & toVulkan(mode)) result.alphaModes.push_back(mode);
  }
  REQUIRE(!result.formats.empty(), "the surface has no format that WebGPU can render to");
  return result;
}

}  // namespace skua
