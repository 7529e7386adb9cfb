#include "vulkan/instance.h"

#include <string>

#include "base/environment.h"
#include "base/exit.h"
#include "base/log.h"
#include "base/shared_library.h"
#include "vulkan/enumerate.h"
#include "vulkan/loader.h"

namespace skua::vk {

namespace {

bool isOutOfMemory(const Error& error) { return error && error.kind() == ErrorKind::OutOfMemory; }

// With the Wayland extension on, Mesa looks for a compositor, and prints an error if it has nowhere
// to look. A program in that position has no Wayland window either.
bool mayHaveWayland() {
  return !environmentVariable("XDG_RUNTIME_DIR").empty() ||
         !environmentVariable("WAYLAND_DISPLAY").empty() ||
         !environmentVariable("WAYLAND_SOCKET").empty();
}

// Our threads may outlast the last release, and thread_local destructors may outlast the threads.
// Drivers and layers stay too: they leak at each unloading, and each loading would register their
// exit handlers ahead of ours.
void keepCodeLoaded() {
  keepOwnLibraryLoaded();
  keepLoadedWhatDefines("vk_icdGetInstanceProcAddr");
  keepLoadedWhatDefines("vkNegotiateLoaderLayerInterfaceVersion");
}

}  // namespace

Result<Ref<Instance>> Instance::create(std::span<const std::string> programsExtensions) {
  Ref<Instance> instance = makeRef<Instance>();
  TRY_ASSIGN(instance->loader, loadFunctions());
  TRY(instance->createHandle(programsExtensions));
  keepCodeLoaded();
  TRY(instance->findDevices());
  if (instance->hasTool(instance->physicalDevices.front())) noteFragileAtExit();
  watchForExit();
  return instance;
}

Instance::~Instance() {
  if (handle) fn.DestroyInstance(handle, nullptr);
}

bool Instance::hasTool(const PhysicalDevice& physical) const {
  const auto reportsTool = [&](const auto& getTools) {
    uint32_t count = 0;
    return getTools && getTools(physical.handle, &count, nullptr) == VK_SUCCESS && count > 0;
  };
  // Older layers, such as Debian 12's, announce themselves through the extension's entry alone.
  return reportsTool(fn.GetPhysicalDeviceToolProperties) ||
         reportsTool(fn.GetPhysicalDeviceToolPropertiesEXT);
}

Result<> Instance::createHandle(std::span<const std::string> programsExtensions) {
  TRY_ASSIGN(const auto offered, enumerate<VkExtensionProperties>(
                                     "vkEnumerateInstanceExtensionProperties",
                                     loader.EnumerateInstanceExtensionProperties, nullptr));
  const auto enable = [&](const char* name) {
    const bool found = hasExtension(offered, name);
    if (found) enabledExtensions_.push_back(name);
    return found;
  };
  extensions.debugUtils = enable(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  extensions.surface = enable(VK_KHR_SURFACE_EXTENSION_NAME);
  extensions.xlibSurface = extensions.surface && enable("VK_KHR_xlib_surface");
  extensions.xcbSurface = extensions.surface && enable("VK_KHR_xcb_surface");
  extensions.waylandSurface =
      extensions.surface && mayHaveWayland() && enable("VK_KHR_wayland_surface");
  extensions.win32Surface = extensions.surface && enable("VK_KHR_win32_surface");
  extensions.metalSurface = extensions.surface && enable("VK_EXT_metal_surface");
  if (extensions.surface) enable(VK_EXT_SWAPCHAIN_COLOR_SPACE_EXTENSION_NAME);
  // Otherwise the loader leaves out the drivers that have only a subset: see portability.h.
  const VkInstanceCreateFlags flags = enable(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)
                                          ? VK_INSTANCE_CREATE_ENUMERATE_PORTABILITY_BIT_KHR
                                          : 0;

  TRY_ASSIGN(const auto all, withExtensions(enabledExtensions_, programsExtensions, offered));
  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pEngineName = "Skua",
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .flags = flags,
                                     .pApplicationInfo = &application,
                                     .enabledExtensionCount = static_cast<uint32_t>(all.size()),
                                     .ppEnabledExtensionNames = all.data()};
  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = loader.CreateInstance(&info, nullptr, &created);
  REQUIRE(result != VK_ERROR_INCOMPATIBLE_DRIVER, "no Vulkan driver was found; {}", driverAdvice());
  TRY(check(result, "vkCreateInstance"));
  handle = created;
  fn = loadFunctions(loader, handle);
  return {};
}

Result<> Instance::findDevices() {
  // The loader fails, rather than give an empty list, when no driver finds its hardware.
  auto handles = enumerate<VkPhysicalDevice>("vkEnumeratePhysicalDevices",
                                             fn.EnumeratePhysicalDevices, handle);
  if (isOutOfMemory(handles.error())) return handles.takeError();
  REQUIRE(handles && !handles->empty(), "no Vulkan driver found a device; {}", driverAdvice());

  std::string refusals;
  for (VkPhysicalDevice candidate : *handles) {
    Result<PhysicalDevice> device = PhysicalDevice::describe(fn, enabledExtensions_, candidate);
    if (device) {
      physicalDevices.push_back(std::move(*device));
      continue;
    }
    if (isOutOfMemory(device.error())) return device.takeError();
    VkPhysicalDeviceProperties properties;
    fn.GetPhysicalDeviceProperties(candidate, &properties);
    const std::string refusal = format(
        "{} cannot be used: {}", std::string_view(properties.deviceName), device.error().message());
    log(LogLevel::Info, "{}", refusal);
    refusals += refusal + "; ";
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU) refusedGpus.push_back(refusal);
  }
  REQUIRE(!physicalDevices.empty(), "{}{}", refusals, driverAdvice());
  return {};
}

}  // namespace skua::vk
