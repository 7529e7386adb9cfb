#include "vulkan/functions.h"

#include <atomic>

#include "base/exit.h"
#include "vulkan/loader.h"

std::string_view toText(VkResult result) {
#define NAME(code) \
  case code: return #code
  switch (result) {
    NAME(VK_SUCCESS);
    NAME(VK_NOT_READY);
    NAME(VK_TIMEOUT);
    NAME(VK_INCOMPLETE);
    NAME(VK_SUBOPTIMAL_KHR);
    NAME(VK_ERROR_OUT_OF_HOST_MEMORY);
    NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY);
    NAME(VK_ERROR_INITIALIZATION_FAILED);
    NAME(VK_ERROR_DEVICE_LOST);
    NAME(VK_ERROR_MEMORY_MAP_FAILED);
    NAME(VK_ERROR_LAYER_NOT_PRESENT);
    NAME(VK_ERROR_EXTENSION_NOT_PRESENT);
    NAME(VK_ERROR_FEATURE_NOT_PRESENT);
    NAME(VK_ERROR_INCOMPATIBLE_DRIVER);
    NAME(VK_ERROR_TOO_MANY_OBJECTS);
    NAME(VK_ERROR_FORMAT_NOT_SUPPORTED);
    NAME(VK_ERROR_FRAGMENTED_POOL);
    NAME(VK_ERROR_UNKNOWN);
    NAME(VK_ERROR_OUT_OF_POOL_MEMORY);
    NAME(VK_ERROR_INVALID_EXTERNAL_HANDLE);
    NAME(VK_ERROR_FRAGMENTATION);
    NAME(VK_ERROR_SURFACE_LOST_KHR);
    NAME(VK_ERROR_NATIVE_WINDOW_IN_USE_KHR);
    NAME(VK_ERROR_OUT_OF_DATE_KHR);
    NAME(VK_ERROR_VALIDATION_FAILED_EXT);
    default: return "an unknown VkResult";
  }
#undef NAME
}

namespace skua::vk {

namespace {

std::atomic<Interceptor> interceptor = nullptr;
std::atomic<bool> isFragileAtExit = false;

template <typename Function>
void store(Function& entry, const char* name, PFN_vkVoidFunction real) {
  const Interceptor intercept = interceptor.load();
  entry = reinterpret_cast<Function>(real && intercept ? intercept(name, real) : real);
}

template <EntryKind kKind, typename... Signature>
void store(ClosableEntry<kKind, Signature...>& entry, const char* name, PFN_vkVoidFunction real) {
  store(entry.function, name, real);
}

}  // namespace

void noteFragileAtExit() { isFragileAtExit = true; }

bool isClosed(EntryKind kind) {
  switch (kind) {
    case EntryKind::Command: return false;
    case EntryKind::Teardown: return isFragileAtExit && isExiting();
    case EntryKind::Compile: return hasDriverExited();
    case EntryKind::Fallible: return isFragileAtExit && hasDriverExited();
  }
  return false;
}

Result<LoaderFunctions> loadFunctions() {
  TRY_ASSIGN(const PFN_vkGetInstanceProcAddr get, findLoader());
  LoaderFunctions table;
  store(table.GetInstanceProcAddr, "vkGetInstanceProcAddr",
        reinterpret_cast<PFN_vkVoidFunction>(get));
#define LOAD(name) store(table.name, "vk" #name, get(nullptr, "vk" #name));
  LOAD(CreateInstance)
  LOAD(EnumerateInstanceExtensionProperties)
#undef LOAD
  return table;
}

InstanceFunctions loadFunctions(const LoaderFunctions& loader, VkInstance instance) {
  InstanceFunctions table;
#define LOAD(name) store(table.name, "vk" #name, loader.GetInstanceProcAddr(instance, "vk" #name));
  SKUA_VK_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
  return table;
}

DeviceFunctions loadFunctions(const InstanceFunctions& instance, VkDevice device) {
  DeviceFunctions table;
#define LOAD(name) store(table.name, "vk" #name, instance.GetDeviceProcAddr(device, "vk" #name));
  SKUA_VK_DEVICE_FUNCTIONS(LOAD)
#undef LOAD
  return table;
}

PFN_vkVoidFunction loadFunction(const LoaderFunctions& loader, VkInstance instance,
                                const char* name) {
  PFN_vkVoidFunction entry = nullptr;
  store(entry, name, loader.GetInstanceProcAddr(instance, name));
  return entry;
}

void setInterceptor(Interceptor replacement) { interceptor.store(replacement); }

Error failure(VkResult result, const char* call) {
  switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_OUT_OF_POOL_MEMORY:
    case VK_ERROR_MEMORY_MAP_FAILED:
    case VK_ERROR_TOO_MANY_OBJECTS:
    case VK_ERROR_FRAGMENTED_POOL:
    case VK_ERROR_FRAGMENTATION:
      return makeError(ErrorKind::OutOfMemory, "{} failed with {}", call, result);
    case VK_ERROR_DEVICE_LOST:
      return makeError(ErrorKind::DeviceLost, "{} failed with {}", call, result);
    case VK_ERROR_INVALID_EXTERNAL_HANDLE:
      return makeError(ErrorKind::Validation,
                       "the driver cannot import what it was given: {} failed with {}", call,
                       result);
    default: return makeError(ErrorKind::Internal, "{} failed with {}", call, result);
  }
}

}  // namespace skua::vk
