// A fixture for tests of the facts that an error's message holds.

#pragma once

#include "api/objects.h"

namespace skua::test {

using Facts = std::vector<std::string>;

inline testing::AssertionResult says(const std::string& message, const Facts& facts) {
  for (const std::string& fact : facts) {
    if (testing::AssertionResult found = hasError(message, fact); !found) return found;
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult omits(const std::string& message, std::string_view part) {
  if (!message.empty() && message.find(part) == std::string::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "expected an error without '" << part << "': " << message;
}

class MessageTest : public ObjectTest {
 protected:
  // The message of the validation error that `body` raises.
  std::string errorOf(const std::function<void()>& body) const {
    wgpuDevicePushErrorScope(device, WGPUErrorFilter_Validation);
    body();
    return popError();
  }

  // The same, for commands in the default render pass.
  std::string errorInPass(const std::function<void()>& body) {
    return errorOf([&] {
      begin();
      body();
      end();
    });
  }

  std::string errorOfDispatch(WGPUComputePipeline pipeline, WGPUBindGroup group) const {
    const CommandEncoder commands = createEncoder();
    dispatch(commands, pipeline, group);
    return errorOf([&] { finish(commands); });
  }

  CommandEncoder labelledEncoder(std::string_view label) const {
    const WGPUCommandEncoderDescriptor desc{.label = view(label)};
    return wgpuDeviceCreateCommandEncoder(device, &desc);
  }

  static ComputePassEncoder beginComputePass(WGPUCommandEncoder parent, std::string_view label) {
    const WGPUComputePassDescriptor desc{.label = view(label)};
    return wgpuCommandEncoderBeginComputePass(parent, &desc);
  }

  static WGPUBindGroupLayoutEntry bufferEntry(
      uint32_t binding, WGPUBufferBindingType type = WGPUBufferBindingType_Storage) {
    return {.binding = binding, .visibility = WGPUShaderStage_Compute, .buffer = {.type = type}};
  }

  BindGroupLayout labelledLayout(std::string_view label,
                                 const std::vector<WGPUBindGroupLayoutEntry>& entries) const {
    BindGroupLayout layout = newGroupLayout(entries);
    wgpuBindGroupLayoutSetLabel(layout, view(label));
    return layout;
  }

  ComputePipeline labelledPipeline(std::string_view label) const {
    ComputePipeline pipeline = computePipeline(kIncrement);
    wgpuComputePipelineSetLabel(pipeline, view(label));
    return pipeline;
  }
};

}  // namespace skua::test
