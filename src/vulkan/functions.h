// Vulkan's entry points, loaded at run time, and the meaning of its result codes.
// The library links without Vulkan: every call goes through one of the tables here.
// An entry of an extension that the driver lacks is null.

#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <type_traits>

#include "base/result.h"
#include "vulkan/newer_extensions.h"

// What can be called before there is an instance.
#define SKUA_VK_LOADER_FUNCTIONS(X)       \
  X(CreateInstance)                       \
  X(EnumerateInstanceExtensionProperties) \
  X(GetInstanceProcAddr)

#define SKUA_VK_INSTANCE_FUNCTIONS(X)                \
  X(CreateDevice)                                    \
  X(DestroyInstance)                                 \
  X(DestroySurfaceKHR)                               \
  X(EnumerateDeviceExtensionProperties)              \
  X(EnumeratePhysicalDevices)                        \
  X(GetDeviceProcAddr)                               \
  X(GetPhysicalDeviceCooperativeMatrixPropertiesKHR) \
  X(GetPhysicalDeviceExternalBufferProperties)       \
  X(GetPhysicalDeviceExternalSemaphoreProperties)    \
  X(GetPhysicalDeviceFeatures2)                      \
  X(GetPhysicalDeviceFormatProperties)               \
  X(GetPhysicalDeviceImageFormatProperties)          \
  X(GetPhysicalDeviceImageFormatProperties2)         \
  X(GetPhysicalDeviceMemoryProperties2)              \
  X(GetPhysicalDeviceProperties)                     \
  X(GetPhysicalDeviceProperties2)                    \
  X(GetPhysicalDeviceQueueFamilyProperties)          \
  X(GetPhysicalDeviceSurfaceCapabilitiesKHR)         \
  X(GetPhysicalDeviceSurfaceFormatsKHR)              \
  X(GetPhysicalDeviceSurfacePresentModesKHR)         \
  X(GetPhysicalDeviceSurfaceSupportKHR)              \
  X(GetPhysicalDeviceToolProperties)                 \
  X(GetPhysicalDeviceToolPropertiesEXT)

#define SKUA_VK_DEVICE_FUNCTIONS(X)    \
  X(AcquireNextImageKHR)               \
  X(AllocateCommandBuffers)            \
  X(AllocateDescriptorSets)            \
  X(AllocateMemory)                    \
  X(BeginCommandBuffer)                \
  X(BindBufferMemory)                  \
  X(BindImageMemory)                   \
  X(CmdBeginDebugUtilsLabelEXT)        \
  X(CmdBeginQuery)                     \
  X(CmdBeginRendering)                 \
  X(CmdBindDescriptorSets)             \
  X(CmdBindIndexBuffer)                \
  X(CmdBindPipeline)                   \
  X(CmdBindVertexBuffers2)             \
  X(CmdBlitImage)                      \
  X(CmdClearAttachments)               \
  X(CmdClearColorImage)                \
  X(CmdClearDepthStencilImage)         \
  X(CmdCopyBuffer)                     \
  X(CmdCopyBufferToImage)              \
  X(CmdCopyImage)                      \
  X(CmdCopyImageToBuffer)              \
  X(CmdCopyQueryPoolResults)           \
  X(CmdDispatch)                       \
  X(CmdDispatchIndirect)               \
  X(CmdDraw)                           \
  X(CmdDrawIndexed)                    \
  X(CmdDrawIndexedIndirect)            \
  X(CmdDrawIndexedIndirectCount)       \
  X(CmdDrawIndirect)                   \
  X(CmdDrawIndirectCount)              \
  X(CmdEndDebugUtilsLabelEXT)          \
  X(CmdEndQuery)                       \
  X(CmdEndRendering)                   \
  X(CmdExecuteCommands)                \
  X(CmdFillBuffer)                     \
  X(CmdInsertDebugUtilsLabelEXT)       \
  X(CmdPipelineBarrier2)               \
  X(CmdPushConstants)                  \
  X(CmdResetQueryPool)                 \
  X(CmdSetBlendConstants)              \
  X(CmdSetColorBlendEnableEXT)         \
  X(CmdSetColorBlendEquationEXT)       \
  X(CmdSetColorWriteMaskEXT)           \
  X(CmdSetCullMode)                    \
  X(CmdSetDepthCompareOp)              \
  X(CmdSetDepthTestEnable)             \
  X(CmdSetDepthWriteEnable)            \
  X(CmdSetFrontFace)                   \
  X(CmdSetScissor)                     \
  X(CmdSetStencilCompareMask)          \
  X(CmdSetStencilOp)                   \
  X(CmdSetStencilReference)            \
  X(CmdSetStencilTestEnable)           \
  X(CmdSetStencilWriteMask)            \
  X(CmdSetViewport)                    \
  X(CmdUpdateBuffer)                   \
  X(CmdWriteTimestamp2)                \
  X(CreateBuffer)                      \
  X(CreateCommandPool)                 \
  X(CreateComputePipelines)            \
  X(CreateDescriptorPool)              \
  X(CreateDescriptorSetLayout)         \
  X(CreateDescriptorUpdateTemplate)    \
  X(CreateFence)                       \
  X(CreateGraphicsPipelines)           \
  X(CreateImage)                       \
  X(CreateImageView)                   \
  X(CreatePipelineCache)               \
  X(CreatePipelineLayout)              \
  X(CreateQueryPool)                   \
  X(CreateSampler)                     \
  X(CreateSemaphore)                   \
  X(CreateShaderModule)                \
  X(CreateSwapchainKHR)                \
  X(DestroyBuffer)                     \
  X(DestroyCommandPool)                \
  X(DestroyDescriptorPool)             \
  X(DestroyDescriptorSetLayout)        \
  X(DestroyDescriptorUpdateTemplate)   \
  X(DestroyDevice)                     \
  X(DestroyFence)                      \
  X(DestroyImage)                      \
  X(DestroyImageView)                  \
  X(DestroyPipeline)                   \
  X(DestroyPipelineCache)              \
  X(DestroyPipelineLayout)             \
  X(DestroyQueryPool)                  \
  X(DestroySampler)                    \
  X(DestroySemaphore)                  \
  X(DestroyShaderModule)               \
  X(DestroySwapchainKHR)               \
  X(EndCommandBuffer)                  \
  X(FlushMappedMemoryRanges)           \
  X(FreeDescriptorSets)                \
  X(FreeMemory)                        \
  X(GetBufferDeviceAddress)            \
  X(GetBufferMemoryRequirements)       \
  X(GetCalibratedTimestampsEXT)        \
  X(GetDeviceBufferMemoryRequirements) \
  X(GetDeviceQueue)                    \
  X(GetImageMemoryRequirements2)       \
  X(GetMemoryFdKHR)                    \
  X(GetMemoryHostPointerPropertiesEXT) \
  X(GetPipelineCacheData)              \
  X(GetQueryPoolResults)               \
  X(GetSemaphoreCounterValue)          \
  X(GetSemaphoreFdKHR)                 \
  X(GetSwapchainImagesKHR)             \
  X(ImportSemaphoreFdKHR)              \
  X(InvalidateMappedMemoryRanges)      \
  X(MapMemory)                         \
  X(QueuePresentKHR)                   \
  X(QueueSubmit)                       \
  X(QueueSubmit2)                      \
  X(QueueWaitIdle)                     \
  X(ResetCommandPool)                  \
  X(ResetFences)                       \
  X(ResetQueryPool)                    \
  X(SetDebugUtilsObjectNameEXT)        \
  X(SignalSemaphore)                   \
  X(UpdateDescriptorSetWithTemplate)   \
  X(WaitForFences)                     \
  X(WaitSemaphores)

// In the global namespace, where lookup finds it for a VkResult.
std::string_view toText(VkResult result);

namespace skua::vk {

// The application's destructors may call the library after exit() has destroyed the static objects
// of the driver, or of a tool such as the validation layer. So in an exiting process some entries
// are closed. They then do nothing, and but for teardown say, if they can, that the device is lost.
enum class EntryKind : uint8_t {
  Command,   // Never closed, since its command buffer could not have begun.
  Teardown,  // Closed from the start of exit(), if something is fragile.
  Compile,   // Closed once the driver's destructors have run.
  Fallible,  // The same, if something is fragile.
};

// For a tool or a driver that crashes in any call after its destructors.
void noteFragileAtExit();
bool isClosed(EntryKind kind);

constexpr EntryKind kindOf(std::string_view name) {
  if (name.starts_with("Cmd")) return EntryKind::Command;
  if (name.starts_with("Destroy") || name.starts_with("Free") || name == "QueueWaitIdle") {
    return EntryKind::Teardown;
  }
  return name.ends_with("Pipelines") ? EntryKind::Compile : EntryKind::Fallible;
}

template <EntryKind kKind, typename Return, typename... Args>
struct ClosableEntry {
  Return operator()(Args... args) const {
    if (!isClosed(kKind)) [[likely]] {
      return function(args...);
    }
    return static_cast<Return>(kKind == EntryKind::Teardown ? VK_SUCCESS : VK_ERROR_DEVICE_LOST);
  }
  explicit operator bool() const { return function != nullptr; }

  Return (*function)(Args...);
};

// Commands, and the entries that look up others, stay plain pointers.
template <EntryKind kKind, typename Return, typename... Args>
auto entryFor(Return (*)(Args...))
    -> std::conditional_t<kKind != EntryKind::Command && !std::is_pointer_v<Return>,
                          ClosableEntry<kKind, Return, Args...>, Return (*)(Args...)>;

#define SKUA_VK_DECLARE(name) decltype(entryFor<kindOf(#name)>(PFN_vk##name())) name{};

struct LoaderFunctions {
  SKUA_VK_LOADER_FUNCTIONS(SKUA_VK_DECLARE)
};

struct InstanceFunctions {
  SKUA_VK_INSTANCE_FUNCTIONS(SKUA_VK_DECLARE)
};

struct DeviceFunctions {
  SKUA_VK_DEVICE_FUNCTIONS(SKUA_VK_DECLARE)
};

#undef SKUA_VK_DECLARE

// Opens the system's Vulkan loader, which then stays open.
Result<LoaderFunctions> loadFunctions();
InstanceFunctions loadFunctions(const LoaderFunctions& loader, VkInstance instance);
DeviceFunctions loadFunctions(const InstanceFunctions& instance, VkDevice device);
// For an entry whose type only a window system's header has.
PFN_vkVoidFunction loadFunction(const LoaderFunctions& loader, VkInstance instance,
                                const char* name);

// Tests replace entries through this. It is asked about each non-null entry ("vkQueueSubmit2") of
// every table loaded from now on, and returns `real` or a stand-in. Null turns it off.
using Interceptor = PFN_vkVoidFunction (*)(const char* name, PFN_vkVoidFunction real);
void setInterceptor(Interceptor interceptor);

// The error for a failure of the Vulkan function `call`. It is a validation error only if the
// driver refuses a handle or an address that came from the program.
Error failure(VkResult result, const char* call);

// Succeeds on VK_SUCCESS and on the other codes that are no error, such as VK_TIMEOUT.
inline Result<> check(VkResult result, const char* call) {
  return result >= VK_SUCCESS ? Result<>() : Result<>(failure(result, call));
}

}  // namespace skua::vk
