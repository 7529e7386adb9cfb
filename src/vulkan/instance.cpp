#include "vulkan/instance.h"

#include <string>

#include "base/environment.h"
#include "base/log.h"
#include "vulkan/enumerate.h"

namespace skua::vk {

namespace {

constexpr std::string_view kAdvice =
    "install a Vulkan 1.3 driver: your GPU vendor's, or Mesa's, which also runs without a GPU (on "
    "Debian and Ubuntu: apt install mesa-vulkan-drivers)";

bool isOutOfMemory(const Error& error) { return error && error.kind() == ErrorKind::OutOfMemory; }

// With the Wayland extension on, Mesa looks for a compositor, and prints an error if it has nowhere
// to look. A program in that position has no Wayland window either.
bool mayHaveWayland() {
  return !environmentVariable("XDG_RUNTIME_DIR").empty() ||
         !environmentVariable("WAYLAND_DISPLAY").empty() ||
         !environmentVariable("WAYLAND_SOCKET").empty();
}

}  // namespace

Result<Ref<Instance>> Instance::create() {
  Ref<Instance> instance = makeRef<Instance>();
  TRY_ASSIGN(instance->loader, loadFunctions());
  TRY(instance->createHandle());
  TRY(instance->findDevices());
  return instance;
}

Instance::~Instance() {
  if (handle) fn.DestroyInstance(handle, nullptr);
}

Result<> Instance::createHandle() {
  TRY_ASSIGN(const auto offered, enumerate<VkExtensionProperties>(
                                     "vkEnumerateInstanceExtensionProperties",
                                     loader.EnumerateInstanceExtensionProperties, nullptr));
  std::vector<const char*> enabled;
  const auto enable = [&](const char* name) {
    const bool found = hasExtension(offered, name);
    if (found) enabled.push_back(name);
    return found;
  };
  extensions.debugUtils = enable(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);
  extensions.surface = enable(VK_KHR_SURFACE_EXTENSION_NAME);
  extensions.xlibSurface = extensions.surface && enable("VK_KHR_xlib_surface");
  extensions.xcbSurface = extensions.surface && enable("VK_KHR_xcb_surface");
  extensions.waylandSurface =
      extensions.surface && mayHaveWayland() && enable("VK_KHR_wayland_surface");

  const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                         .pEngineName = "Skua",
                                         .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application,
                                     .enabledExtensionCount = static_cast<uint32_t>(enabled.size()),
                                     .ppEnabledExtensionNames = enabled.data()};
  VkInstance created = VK_NULL_HANDLE;
  const VkResult result = loader.CreateInstance(&info, nullptr, &created);
  REQUIRE(result != VK_ERROR_INCOMPATIBLE_DRIVER, "no Vulkan driver was found; {}", kAdvice);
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
  REQUIRE(handles && !handles->empty(), "no Vulkan driver found a device; {}", kAdvice);

  std::string refusals;
  for (VkPhysicalDevice candidate : *handles) {
    Result<PhysicalDevice> device = PhysicalDevice::describe(fn, candidate);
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
  }
  REQUIRE(!physicalDevices.empty(), "{}{}", refusals, kAdvice);
  return {};
}

}  // namespace skua::vk
