// Vulkan's two-call idiom for lists.

#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vulkan/functions.h"

namespace skua::vk {

// The list that `function(args..., &count, items)` gives. `call` names the function. Each item
// starts as `blank`, which sets the sType of a struct that has one.
template <typename Item, typename Function, typename... Args>
Result<std::vector<Item>> enumerateFrom(const Item& blank, const char* call, Function function,
                                        Args... args) {
  std::vector<Item> items;
  VkResult result = VK_INCOMPLETE;
  while (result == VK_INCOMPLETE) {
    uint32_t count = 0;
    TRY(check(function(args..., &count, nullptr), call));
    if (count == 0) return std::vector<Item>();
    items.assign(count, blank);
    result = function(args..., &count, items.data());
    TRY(check(result, call));
    items.resize(count);
  }
  return items;
}

template <typename Item, typename Function, typename... Args>
Result<std::vector<Item>> enumerate(const char* call, Function function, Args... args) {
  return enumerateFrom(Item{}, call, function, args...);
}

inline bool hasExtension(std::span<const VkExtensionProperties> list, std::string_view name) {
  return std::any_of(list.begin(), list.end(),
                     [&](const VkExtensionProperties& item) { return item.extensionName == name; });
}

inline auto enumerateExtensions(const InstanceFunctions& fn, VkPhysicalDevice device) {
  return enumerate<VkExtensionProperties>("vkEnumerateDeviceExtensionProperties",
                                          fn.EnumerateDeviceExtensionProperties, device, nullptr);
}

// Skua's own extensions, and those that the program has asked for, each once.
inline Result<std::vector<const char*>> withExtensions(
    std::vector<const char*> own, std::span<const std::string> more,
    const std::vector<VkExtensionProperties>& offered) {
  for (const std::string& name : more) {
    REQUIRE(hasExtension(offered, name), "the driver lacks the Vulkan extension \"{}\"", name);
    if (std::find(own.begin(), own.end(), name) == own.end()) own.push_back(name.c_str());
  }
  return own;
}

}  // namespace skua::vk
