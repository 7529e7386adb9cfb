#include "info_command.h"

#include <cstdio>
#include <string>
#include <vector>

#include "base/enums.h"
#include "base/format.h"
#include "device/adapter.h"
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

std::string quoted(std::string_view text) {
  std::string json = "\"";
  for (const char c : text) {
    const bool escape = c == '"' || c == '\\' || static_cast<unsigned char>(c) < ' ';
    json += escape ? format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return json + '"';
}

std::string asText(const vk::PhysicalDevice& adapter, bool isDefault) {
  std::string text = format("{}{}\n", adapter.name, isDefault ? "  [default]" : "");
  text += format("  type: {}\n", adapter.type);
  text += format("  vendor: {} ({:#06x}), device {:#06x}\n", adapter.vendor,
                 adapter.properties.vendorID, adapter.properties.deviceID);
  text += format("  driver: {}\n", adapter.description);
  text += format("  subgroup size: {} to {}\n", adapter.subgroupMinSize, adapter.subgroupMaxSize);
  text += "  features:\n";
  for (const WGPUFeatureName feature : adapter.features.list()) text += format("    {}\n", feature);
  text += format("  {:<46}{:>14}{:>14}\n", "limits:", "best", "default");
  for (const vk::Limit& limit : vk::limitTable()) {
    text += format("    {:<44}{:>14}{:>14}\n", limit.name, limit.get(adapter.limits),
                   limit.defaultValue);
  }
  return text;
}

std::string asJson(const vk::PhysicalDevice& adapter, bool isDefault) {
  std::vector<std::string> features;
  for (const WGPUFeatureName feature : adapter.features.list()) {
    features.push_back(quoted(toText(feature)));
  }
  std::vector<std::string> limits;
  for (const vk::Limit& limit : vk::limitTable()) {
    limits.push_back(format("{}: {}", quoted(limit.name), limit.get(adapter.limits)));
  }
  const std::vector<std::string> members = {
      format(R"("device": {})", quoted(adapter.name)),
      format(R"("default": {})", isDefault),
      format(R"("adapterType": {})", quoted(toText(adapter.type))),
      format(R"("vendor": {})", quoted(adapter.vendor)),
      format(R"("description": {})", quoted(adapter.description)),
      format(R"("vendorID": {})", adapter.properties.vendorID),
      format(R"("deviceID": {})", adapter.properties.deviceID),
      format(R"("subgroupMinSize": {})", adapter.subgroupMinSize),
      format(R"("subgroupMaxSize": {})", adapter.subgroupMaxSize),
      format("\"features\": [\n      {}\n    ]", join(features, ",\n      ")),
      format("\"limits\": {{\n      {}\n    }}", join(limits, ",\n      ")),
  };
  return format("  {{\n    {}\n  }}", join(members, ",\n    "));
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
  instance->requestAdapter(WGPU_REQUEST_ADAPTER_OPTIONS_INIT,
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
  if (options.json) return format("{{\"adapters\": [\n{}\n]}}\n", join(adapters, ",\n"));
  return join(adapters, "\n");
}

}  // namespace

int runInfo(const InfoOptions& options) {
  Result<std::string> text = describeAdapters(options);
  if (!text) {
    std::fputs(format("error: {}\n", text.error().message()).c_str(), stderr);
    return 1;
  }
  if (std::fputs(text->c_str(), stdout) < 0 || std::fflush(stdout) != 0) {
    std::perror("error: cannot write the output");
    return 1;
  }
  return 0;
}

}  // namespace skua::cli
