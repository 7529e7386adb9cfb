#include "vulkan/loader.h"

#include <span>

#include "base/shared_library.h"
#include "base/system.h"

namespace skua::vk {

namespace {

struct SystemVulkan {
  std::span<const char* const> libraries;  // In order of preference.
  std::string_view loaderAdvice;
  std::string_view driverAdvice;
};

constexpr const char* kLinuxLibraries[] = {"libvulkan.so.1"};
constexpr const char* kWindowsLibraries[] = {"vulkan-1.dll"};

// A bare name finds a library in the application's bundle, through its run path. The Vulkan SDK and
// Homebrew install in folders that are not searched. MoltenVK works without a loader too.
constexpr const char* kMacOsLibraries[] = {
    "libvulkan.1.dylib", "/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib",
    "libMoltenVK.dylib", "/usr/local/lib/libMoltenVK.dylib", "/opt/homebrew/lib/libMoltenVK.dylib"};

constexpr SystemVulkan vulkanOf(System system) {
  switch (system) {
    case System::Linux:
      return {kLinuxLibraries,
              "install it and a driver (on Debian and Ubuntu: apt install libvulkan1 "
              "mesa-vulkan-drivers)",
              "install a Vulkan 1.3 driver: your GPU vendor's, or Mesa's, which also runs without "
              "a GPU (on Debian and Ubuntu: apt install mesa-vulkan-drivers)"};
    case System::MacOs:
      return {kMacOsLibraries,
              "nor was libMoltenVK.dylib; install MoltenVK (with Homebrew: brew install molten-vk)",
              "install a MoltenVK that has Vulkan 1.3 (with Homebrew: brew install molten-vk)"};
    case System::Windows:
      return {kWindowsLibraries, "install the current driver from your GPU's vendor, which has it",
              "install a Vulkan 1.3 driver: the current one from your GPU's vendor"};
  }
  assumeUnreachable();
}

constexpr SystemVulkan kSystemVulkan = vulkanOf(kSystem);

}  // namespace

Result<PFN_vkGetInstanceProcAddr> findLoader() {
  for (const char* library : kSystemVulkan.libraries) {
    if (void* entry = findLibrarySymbol(library, "vkGetInstanceProcAddr")) {
      return reinterpret_cast<PFN_vkGetInstanceProcAddr>(entry);
    }
  }
  return makeError(ErrorKind::Validation, "the Vulkan loader ({}) was not found; {}",
                   kSystemVulkan.libraries.front(), kSystemVulkan.loaderAdvice);
}

std::string_view driverAdvice() { return kSystemVulkan.driverAdvice; }

}  // namespace skua::vk
