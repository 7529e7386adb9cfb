// Layouts that the driver could not tell apart share its objects, and stay apart in WebGPU.

#include <thread>

#include "support/driver.h"
#include "support/gpu.h"

namespace skua::test {
namespace {

class Shapes : public OwnDeviceTest {
 protected:
  BindGroupLayout groupLayout(uint32_t binding, uint64_t minBindingSize = 0) const {
    const WGPUBindGroupLayoutEntry entry = {
        .binding = binding,
        .visibility = WGPUShaderStage_Compute,
        .buffer = {.type = WGPUBufferBindingType_Storage, .minBindingSize = minBindingSize}};
    const WGPUBindGroupLayoutDescriptor desc = {.entryCount = 1, .entries = &entry};
    return wgpuDeviceCreateBindGroupLayout(device, &desc);
  }

  PipelineLayout layoutOf(WGPUBindGroupLayout group) const {
    const WGPUPipelineLayoutDescriptor desc = {.bindGroupLayoutCount = 1,
                                               .bindGroupLayouts = &group};
    return wgpuDeviceCreatePipelineLayout(device, &desc);
  }

  BindGroup groupOf(WGPUBindGroupLayout layout, uint32_t binding, WGPUBuffer buffer) const {
    const WGPUBindGroupEntry entry = {.binding = binding, .buffer = buffer, .size = 4};
    const WGPUBindGroupDescriptor desc = {.layout = layout, .entryCount = 1, .entries = &entry};
    return wgpuDeviceCreateBindGroup(device, &desc);
  }

  ComputePipeline storing(uint32_t value, uint32_t binding, WGPUPipelineLayout layout) const {
    return computePipeline("@group(0) @binding(" + std::to_string(binding) +
                               ") var<storage, read_write> out: u32;"
                               "@compute @workgroup_size(1) fn main() { out = " +
                               std::to_string(value) + "; }",
                           layout);
  }

  uint32_t run(const ComputePipeline& pipeline, WGPUBindGroupLayout layout,
               uint32_t binding) const {
    const Buffer out = createBuffer(4);
    const CommandEncoder encoder = createEncoder();
    dispatch(encoder, pipeline, groupOf(layout, binding, out));
    submit(encoder);
    return read(out)[0];
  }
};

TEST_F(Shapes, LayoutsThatDifferInTheirNumbersShareTheDriversObjects) {
  const BindGroupLayout firstGroup = groupLayout(0);
  const ComputePipeline first = storing(1, 0, layoutOf(firstGroup));
  const BindGroup poolUser = groupOf(firstGroup, 0, createBuffer(4));
  const auto made = [] {
    return callCount("vkCreateDescriptorSetLayout") + callCount("vkCreatePipelineLayout") +
           callCount("vkCreateDescriptorPool");
  };
  const uint64_t before = made();
  for (const uint32_t binding : {7, 900}) {
    const BindGroupLayout group = groupLayout(binding, 4);
    EXPECT_EQ(run(storing(binding, binding, layoutOf(group)), group, binding), binding);
  }
  EXPECT_EQ(made(), before);
}

TEST_F(Shapes, LayoutsOfOneShapeAreNotEquivalent) {
  const ComputePipeline pipeline = storing(1, 0, layoutOf(groupLayout(0)));
  const CommandEncoder encoder = createEncoder();
  dispatch(encoder, pipeline, groupOf(groupLayout(0, 4), 0, createBuffer(4)));
  EXPECT_INVALID("minBindingSize", finish(encoder));
}

TEST_F(Shapes, APipelineLayoutThatTheDriverFailedToMakeServesALaterPipeline) {
  const BindGroupLayout group = groupLayout(3);
  PipelineLayout layout;
  {
    const Fault fault("vkCreatePipelineLayout", VK_ERROR_OUT_OF_HOST_MEMORY);
    layout = layoutOf(group);
    EXPECT_ERROR(WGPUErrorFilter_OutOfMemory, "vkCreatePipelineLayout", storing(5, 3, layout));
  }
  EXPECT_EQ(run(storing(5, 3, layout), group, 3), 5U);
}

TEST_F(Shapes, TwoThreadsMayMakeTheFirstPipelinesOfALayout) {
  const BindGroupLayout group = groupLayout(3);
  const PipelineLayout layout = layoutOf(group);
  ComputePipeline early;
  ComputePipeline late;
  {
    std::jthread other;
    const Hold hold("vkCreatePipelineLayout");
    other = std::jthread([&] { late = storing(1, 3, layout); });
    ASSERT_TRUE(hold.caught());
    early = storing(2, 3, layout);
  }
  EXPECT_EQ(run(late, group, 3), 1U);
  EXPECT_EQ(run(early, group, 3), 2U);
}

}  // namespace
}  // namespace skua::test
