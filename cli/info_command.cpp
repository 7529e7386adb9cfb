#include "info_command.h"

#include <cstdio>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/format.h"
#include "device/adapter.h"
#include "json.h"
#include "vulkan/limits.h"

namespace skua::cli {
namespace {

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string text;
  for (const std::string& part : parts) {
    if (&part != parts.data()) text += separator;
    text += part;
  }
  return text;
}

std::string asText(const vk::PhysicalDevice& adapter, bool isDefault) {
  std::string text = format("{}{}\n", adapter.name, isDefault ? "  [default]" : "");
  text += format("  type: {}\n", adapter.type);
  text += format("  vendor: {} ({:#06x}), device {:#06x}\n", adapter.vendor,
                 adapter.properties.vendorID, adapter.properties.deviceID);
  text += format("  driver: {}\n", adapter.description());
  text += format("  subgroup size: {} to {}\n", adapter.subgroupMinSize, adapter.subgroupMaxSize);
  if (!adapter.subgroupMatrixConfigs.empty()) text += "  subgroup matrices (M x N x K):\n";
  for (const WGPUSkuaSubgroupMatrixConfig& config : adapter.subgroupMatrixConfigs) {
    text += format("    {} x {} x {}, {} to {}\n", config.sizeM, config.sizeN, config.sizeK,
                   config.componentType, config.resultComponentType);
  }
  text += "  features:\n";
  for (const WGPUFeatureName feature : adapter.features.list()) text += format("    {}\n", feature);
  text += "  workarounds:\n";
  for (const vk::Workaround& workaround : adapter.workarounds.inForce()) {
    text += format("    {:<30}{}\n", workaround.name, workaround.symptom);
  }
  text += format("  {:<46}{:>14}{:>14}\n", "limits:", "best", "default");
  for (const vk::Limit& limit : vk::limitTable()) {
    text += format("    {:<44}{:>14}{:>14}\n", limit.name, limit.get(adapter.limits),
                   limit.defaultValue);
  }
  return text;
}

std::string matrixConfigsAsJson(const vk::PhysicalDevice& adapter) {
  std::vector<std::string> configs;
  for (const WGPUSkuaSubgroupMatrixConfig& config : adapter.subgroupMatrixConfigs) {
    configs.push_back(
        json::object({{"componentType", json::string(toText(config.componentType))},
                      {"resultComponentType", json::string(toText(config.resultComponentType))},
                      {"M", std::to_string(config.sizeM)},
                      {"N", std::to_string(config.sizeN)},
                      {"K", std::to_string(config.sizeK)}}));
  }
  return json::array(configs);
}

std::string asJson(const vk::PhysicalDevice& adapter, bool isDefault) {
  std::vector<std::string> features;
  for (const WGPUFeatureName feature : adapter.features.list()) {
    features.push_back(json::string(toText(feature)));
  }
  std::vector<std::string> workarounds;
  for (const vk::Workaround& workaround : adapter.workarounds.inForce()) {
    workarounds.push_back(json::string(workaround.name));
  }
  std::vector<json::Member> limits;
  for (const vk::Limit& limit : vk::limitTable()) {
    limits.push_back({limit.name, std::to_string(limit.get(adapter.limits))});
  }
  return json::object({{"device", json::string(adapter.name)},
                       {"default", isDefault ? "true" : "false"},
                       {"adapterType", json::string(toText(adapter.type))},
                       {"vendor", json::string(adapter.vendor)},
                       {"description", json::string(adapter.description())},
                       {"vendorID", std::to_string(adapter.properties.vendorID)},
                       {"deviceID", std::to_string(adapter.properties.deviceID)},
                       {"subgroupMinSize", std::to_string(adapter.subgroupMinSize)},
                       {"subgroupMaxSize", std::to_string(adapter.subgroupMaxSize)},
                       {"subgroupMatrixConfigs", matrixConfigsAsJson(adapter)},
                       {"features", json::array(features)},
                       {"workarounds", json::array(workarounds)},
                       {"limits", json::object(limits)}});
}

// The adapter that a program gets if it asks for nothing in particular.
Result<Ref<Adapter>> defaultAdapter() {
  TRY_ASSIGN(Instance * instance, Instance::create(WGPU_INSTANCE_DESCRIPTOR_INIT));
  const auto callback = [](WGPURequestAdapterStatus, WGPUAdapter adapter, WGPUStringView message,
                           void* userdata, void*) {
    auto& outcome = *static_cast<Result<Ref<Adapter>>*>(userdata);
    if (adapter) {
      outcome = Ref<Adapter>::adopt(fromApi(adapter));
    } else {
      outcome = Error(ErrorKind::Internal, std::string(message.data, message.length));
    }
  };
  Result<Ref<Adapter>> outcome = Error::outOfHostMemory();
  wgpuInstanceRequestAdapter(toApi(instance), nullptr,
                             {nullptr, WGPUCallbackMode_AllowSpontaneous, callback, &outcome});
  instance->releaseExternal();
  return outcome;
}

Result<std::string> describeAdapters(const InfoOptions& options) {
  TRY_ASSIGN(const Ref<Adapter> chosen, defaultAdapter());
  std::vector<std::string> adapters;
  for (const vk::PhysicalDevice& adapter : chosen->vulkan()->physicalDevices) {
    const bool isDefault = &adapter == &chosen->physical();
    adapters.push_back(options.json ? asJson(adapter, isDefault) : asText(adapter, isDefault));
  }
  if (options.json) return json::object({{"adapters", json::array(adapters)}}) + "\n";
  return join(adapters, "\n");
}

}  // namespace

int runInfo(const InfoOptions& options) {
  Result<std::string> text = describeAdapters(options);
  if (!text) {
    std::fputs(format("error: {}\n", text.error().message()).c_str(), stderr);
    return 1;
  }
  std::fputs(text->c_str(), stdout);
  return 0;
}

}  // namespace skua::cli
