// Vulkan's two-call idiom for lists.

#pragma once

#include <algorithm>
#include <span>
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

}  // namespace skua::vk
