// The Vulkan validation layer, with synchronisation validation, under every instance that Skua
// creates in a test. Any message but a performance warning fails the running test, and so does a
// missing layer. SKUA_TEST_LAYER=off runs without it, for sanitizers and machines that lack it.

#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

namespace skua::test {

// The Vulkan version that the layer was made for, or 0 when it is switched off.
uint32_t layerVersion();
// From this one on, it looks between command buffers and follows timeline semaphores reliably.
constexpr uint32_t kCurrentLayerVersion = VK_MAKE_API_VERSION(0, 1, 4, 0);

// While it exists, the layer's messages are collected and fail nothing.
class LayerMessages {
 public:
  LayerMessages();
  LayerMessages(const LayerMessages&) = delete;
  LayerMessages& operator=(const LayerMessages&) = delete;
  ~LayerMessages();

  // One after another, each after its identifier.
  std::string text() const;

 private:
  std::string text_;
};

// Layers before 1.4 do not know that an image from outside arrives in the layout that its barrier
// names. While this exists, what such a layer says about layouts at a submit is dropped.
class ImportedImages {
 public:
  ImportedImages();
  ImportedImages(const ImportedImages&) = delete;
  ImportedImages& operator=(const ImportedImages&) = delete;
  ~ImportedImages();
};

// What the stand-ins of driver.h call in place of the two entries.
VkResult createValidatedInstance(PFN_vkCreateInstance create, const VkInstanceCreateInfo* info,
                                 const VkAllocationCallbacks* allocator, VkInstance* instance);
void destroyValidatedInstance(PFN_vkDestroyInstance destroy, VkInstance instance,
                              const VkAllocationCallbacks* allocator);

}  // namespace skua::test
