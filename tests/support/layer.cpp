#include "support/layer.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <mutex>

#include "base/environment.h"
#include "vulkan/loader.h"

namespace skua::test {
namespace {

constexpr const char* kLayerName = "VK_LAYER_KHRONOS_validation";

std::mutex mutex;
std::map<VkInstance, VkDebugUtilsMessengerEXT> messengers;
std::string* collected = nullptr;
int importerCount = 0;

#define LOAD(instance, name) reinterpret_cast<PFN_##name>(load(instance, #name))

PFN_vkVoidFunction load(VkInstance instance, const char* name) {
  static const PFN_vkGetInstanceProcAddr get = *vk::findLoader();
  return get(instance, name);
}

bool isSwitchedOff() { return environmentVariable("SKUA_TEST_LAYER") == "off"; }

// READ_ONLY_OPTIMAL stands for each of the other read-only layouts. The layer knows that, except
// when it compares what a secondary command buffer samples with the barriers of the primary one.
bool confusesReadOnlyLayouts(std::string_view id, std::string_view message) {
  const size_t place = message.find("expects layout VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL--instead");
  return id == "UNASSIGNED-vkCmdExecuteCommands-commandBuffer-00001" && place != message.npos &&
         message.find("_READ_ONLY_OPTIMAL.", place) != message.npos;
}

VkBool32 onMessage(VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT type,
                   const VkDebugUtilsMessengerCallbackDataEXT* data, void*) {
  const std::string id = data->pMessageIdName ? data->pMessageIdName : "";
  // The loader and the drivers speak through the same messenger, of hardware that is not there.
  const bool isLayers =
      id != "Loader Message" &&
      (type & ~VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT || id.find(".c:") == std::string::npos);
  if (!isLayers || (type & VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT)) return VK_FALSE;
  // On NVIDIA's stack something else asks each new device for a video function. Skua loads none.
  if (id == "WARNING-vkGetDeviceProcAddr-device" &&
      std::strstr(data->pMessage, "vkGetPhysicalDeviceVideo")) {
    return VK_FALSE;
  }
  if (confusesReadOnlyLayouts(id, data->pMessage)) return VK_FALSE;

  const std::lock_guard lock(mutex);
  // Later layers have another identifier for this.
  if (importerCount != 0 && id == "UNASSIGNED-CoreValidation-DrawState-InvalidImageLayout") {
    return VK_FALSE;
  }
  if (collected) {
    *collected += id + ": " + data->pMessage + "\n";
  } else {
    ADD_FAILURE() << "the validation layer says " << id << ": " << data->pMessage;
  }
  return VK_FALSE;
}

}  // namespace

uint32_t layerVersion() {
  if (isSwitchedOff()) return 0;
  const auto enumerate = LOAD(nullptr, vkEnumerateInstanceLayerProperties);
  uint32_t count = 0;
  enumerate(&count, nullptr);
  std::vector<VkLayerProperties> layers(count);
  enumerate(&count, layers.data());
  for (const VkLayerProperties& layer : layers) {
    if (std::string_view(layer.layerName) == kLayerName) return layer.specVersion;
  }
  ADD_FAILURE() << kLayerName << " is missing";
  return 0;
}

ImportedImages::ImportedImages() {
  const std::lock_guard lock(mutex);
  ++importerCount;
}

ImportedImages::~ImportedImages() {
  const std::lock_guard lock(mutex);
  --importerCount;
}

LayerMessages::LayerMessages() {
  const std::lock_guard lock(mutex);
  collected = &text_;
}

LayerMessages::~LayerMessages() {
  const std::lock_guard lock(mutex);
  collected = nullptr;
}

std::string LayerMessages::text() const {
  const std::lock_guard lock(mutex);
  return text_;
}

VkResult createValidatedInstance(PFN_vkCreateInstance create, const VkInstanceCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkInstance* instance) {
  if (isSwitchedOff()) return create(info, allocator, instance);

  const VkDebugUtilsMessengerCreateInfoEXT listener{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                         VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
      .pfnUserCallback = onMessage};
  const auto synchronization = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  const VkValidationFeaturesEXT features{.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                         .pNext = info->pNext,
                                         .enabledValidationFeatureCount = 1,
                                         .pEnabledValidationFeatures = &synchronization};
  std::vector<const char*> extensions(info->ppEnabledExtensionNames,
                                      info->ppEnabledExtensionNames + info->enabledExtensionCount);
  extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);

  VkInstanceCreateInfo layered = *info;
  layered.pNext = &features;
  layered.enabledLayerCount = 1;
  layered.ppEnabledLayerNames = &kLayerName;
  layered.enabledExtensionCount = static_cast<uint32_t>(extensions.size());
  layered.ppEnabledExtensionNames = extensions.data();
  const VkResult result = create(&layered, allocator, instance);
  EXPECT_NE(result, VK_ERROR_LAYER_NOT_PRESENT)
      << "install the package vulkan-validationlayers, or set SKUA_TEST_LAYER=off";
  if (result != VK_SUCCESS) return result;

  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  EXPECT_EQ(
      LOAD(*instance, vkCreateDebugUtilsMessengerEXT)(*instance, &listener, nullptr, &messenger),
      VK_SUCCESS);
  const std::lock_guard lock(mutex);
  messengers[*instance] = messenger;
  return result;
}

void destroyValidatedInstance(PFN_vkDestroyInstance destroy, VkInstance instance,
                              const VkAllocationCallbacks* allocator) {
  std::unique_lock lock(mutex);
  const auto messenger = messengers.extract(instance);
  lock.unlock();
  if (messenger) {
    LOAD(instance, vkDestroyDebugUtilsMessengerEXT)(instance, messenger.mapped(), nullptr);
  }
  destroy(instance, allocator);
}

}  // namespace skua::test
