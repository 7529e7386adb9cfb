// Labels and debug groups: what a Vulkan tool is told.

#include <mutex>

#include "objects.h"
#include "support/layer.h"

namespace skua::test {
namespace {

using Texts = std::vector<std::string>;
using Names = std::vector<std::pair<VkObjectType, std::string>>;

std::mutex mutex;
Names names;
Texts events;

VkResult setName(VkDevice device, const VkDebugUtilsObjectNameInfoEXT* info) {
  const std::lock_guard lock(mutex);
  names.emplace_back(info->objectType, info->pObjectName);
  return DRIVER_ENTRY(vkSetDebugUtilsObjectNameEXT)(device, info);
}

void beginLabel(VkCommandBuffer commands, const VkDebugUtilsLabelEXT* label) {
  events.push_back(label->pLabelName + std::string(" {"));
  DRIVER_ENTRY(vkCmdBeginDebugUtilsLabelEXT)(commands, label);
}

void endLabel(VkCommandBuffer commands) {
  events.emplace_back("}");
  DRIVER_ENTRY(vkCmdEndDebugUtilsLabelEXT)(commands);
}

void insertLabel(VkCommandBuffer commands, const VkDebugUtilsLabelEXT* label) {
  events.emplace_back(label->pLabelName);
  DRIVER_ENTRY(vkCmdInsertDebugUtilsLabelEXT)(commands, label);
}

// The names that one type of Vulkan object has been given since the last call.
Texts takeNames(VkObjectType type) {
  const std::lock_guard lock(mutex);
  Texts found;
  for (const auto& [named, name] : std::exchange(names, {})) {
    if (named == type) found.push_back(name);
  }
  return found;
}

// The validation layer is the tool that listens.
class Labels : public ObjectTest {
 protected:
  void SetUp() override {
    if (layerVersion() == 0) GTEST_SKIP() << "no tool is listening";
    names.clear();
    events.clear();
  }

  // Expects a Vulkan object to be named `first` by the object's creation, and then to be renamed.
  template <typename Raw>
  static void expectNamed(VkObjectType type, void (*setLabel)(Raw, WGPUStringView),
                          std::type_identity_t<Raw> object) {
    EXPECT_EQ(takeNames(type), Texts{"first"}) << type;
    setLabel(object, view("second"));
    EXPECT_EQ(takeNames(type), Texts{"second"}) << type;
  }

  const WGPUStringView first = {"first, and no further", 5};
  const Replacement spies[4] = {{"vkSetDebugUtilsObjectNameEXT", setName},
                                {"vkCmdBeginDebugUtilsLabelEXT", beginLabel},
                                {"vkCmdEndDebugUtilsLabelEXT", endLabel},
                                {"vkCmdInsertDebugUtilsLabelEXT", insertLabel}};
};

TEST_F(Labels, NameTheVulkanObjectsOfResources) {
  for (const WGPUBufferUsage usage : {kStorage, kReadback, WGPUBufferUsage_Vertex}) {
    expectNamed(VK_OBJECT_TYPE_BUFFER, wgpuBufferSetLabel, createBuffer(4, usage, "first"));
  }
  expectNamed(VK_OBJECT_TYPE_IMAGE, wgpuTextureSetLabel, newTexture({.label = "first"}));
  expectNamed(VK_OBJECT_TYPE_QUERY_POOL, wgpuQuerySetSetLabel,
              newQuerySet(WGPUQueryType_Occlusion, 1, "first"));
  expectNamed(VK_OBJECT_TYPE_SAMPLER, wgpuSamplerSetLabel,
              newSampler({.label = first, .maxAnisotropy = 1}));
}

TEST_F(Labels, NameTheVulkanObjectsOfBindingsAndPipelines) {
  const WGPUBindGroupLayoutEntry slot{.sampler = {.type = WGPUSamplerBindingType_Filtering}};
  const WGPUBindGroupLayoutDescriptor groupLayoutDesc{nullptr, first, 1, &slot};
  const BindGroupLayout groupLayout = wgpuDeviceCreateBindGroupLayout(device, &groupLayoutDesc);
  expectNamed(VK_OBJECT_TYPE_DESCRIPTOR_SET_LAYOUT, wgpuBindGroupLayoutSetLabel, groupLayout);

  const Sampler sampler = newSampler();
  const WGPUBindGroupEntry entry{.sampler = sampler};
  const WGPUBindGroupDescriptor groupDesc{nullptr, first, groupLayout, 1, &entry};
  expectNamed(VK_OBJECT_TYPE_DESCRIPTOR_SET, wgpuBindGroupSetLabel,
              BindGroup(wgpuDeviceCreateBindGroup(device, &groupDesc)));
  bindGroup(groupLayout, {sampler});
  EXPECT_EQ(takeNames(VK_OBJECT_TYPE_DESCRIPTOR_SET), Texts{""}) << "a recycled set's old name";

  // The VkPipelineLayout comes with the first pipeline.
  const WGPUPipelineLayoutDescriptor layoutDesc{.label = first};
  const PipelineLayout layout = wgpuDeviceCreatePipelineLayout(device, &layoutDesc);
  computePipeline("@compute @workgroup_size(1) fn main() {}", layout);
  expectNamed(VK_OBJECT_TYPE_PIPELINE_LAYOUT, wgpuPipelineLayoutSetLabel, layout);

  const ShaderModule module = createShader(kIncrement);
  const WGPUComputePipelineDescriptor desc{.label = first,
                                           .compute = {nullptr, module, WGPU_STRING_VIEW_INIT}};
  expectNamed(VK_OBJECT_TYPE_PIPELINE, wgpuComputePipelineSetLabel,
              ComputePipeline(wgpuDeviceCreateComputePipeline(device, &desc)));
  Outcome later;
  wait(wgpuDeviceCreateComputePipelineAsync(device, &desc, later(kWaitAnyOnly)));
  expectNamed(VK_OBJECT_TYPE_PIPELINE, wgpuComputePipelineSetLabel, later.computePipeline);
  computePipeline(kIncrement);
  EXPECT_EQ(takeNames(VK_OBJECT_TYPE_PIPELINE), Texts{}) << "an unlabelled twin took the name away";

  wgpuRenderPipelineSetLabel(renderPipeline(kPaintWhite), first);
  EXPECT_EQ(takeNames(VK_OBJECT_TYPE_PIPELINE), Texts{"first"});
}

TEST_F(Labels, ACommandBufferHasItsOwnOrElseItsEncoders) {
  const WGPUCommandEncoderDescriptor encoderDesc{.label = view("encoder")};
  for (const char* label : {"commands", ""}) {
    const WGPUCommandBufferDescriptor desc{.label = view(label)};
    encoder = wgpuDeviceCreateCommandEncoder(device, &encoderDesc);
    submit(CommandBuffer(wgpuCommandEncoderFinish(encoder, &desc)));
  }
  EXPECT_EQ(takeNames(VK_OBJECT_TYPE_COMMAND_BUFFER), (Texts{"commands", "encoder"}));
}

TEST_F(Labels, OfDestroyedAndInvalidObjectsReachOnlyMessages) {
  const Texture texture = newTexture();
  wgpuTextureDestroy(texture);
  BindGroupLayout invalid;
  EXPECT_INVALID("exactly one of", invalid = newGroupLayout({{}}));
  names.clear();
  wgpuTextureSetLabel(texture, view("gone"));
  wgpuBindGroupLayoutSetLabel(invalid, view("broken"));
  EXPECT_EQ(names, Names{});
  EXPECT_INVALID("texture \"gone\" is destroyed", writeTexture(texture, Words(16).data()));
  EXPECT_INVALID("bind group layout \"broken\"", newLayout({invalid}));
}

TEST_F(Labels, GroupsMarkersAndPassesNestInTheCommandBuffer) {
  const RenderBundleEncoder recorder = newBundleEncoder();
  wgpuRenderBundleEncoderPushDebugGroup(recorder, view("bundle"));
  wgpuRenderBundleEncoderInsertDebugMarker(recorder, view("in bundle"));
  wgpuRenderBundleEncoderPopDebugGroup(recorder);
  const RenderBundle bundle = finishBundle(recorder);
  const WGPURenderBundle raw = bundle;

  encoder = createEncoder();
  wgpuCommandEncoderPushDebugGroup(encoder, view("frame"));
  const WGPUComputePassDescriptor computeDesc{.label = view("simulate")};
  const ComputePassEncoder compute = wgpuCommandEncoderBeginComputePass(encoder, &computeDesc);
  wgpuComputePassEncoderPushDebugGroup(compute, first);
  wgpuComputePassEncoderInsertDebugMarker(compute, {"step", WGPU_STRLEN});
  wgpuComputePassEncoderPopDebugGroup(compute);
  wgpuComputePassEncoderEnd(compute);
  wgpuCommandEncoderInsertDebugMarker(encoder, view(std::string(2000, 'x')));

  const WGPURenderPassColorAttachment color = cleared(targetView);
  const WGPURenderPassDescriptor renderDesc{nullptr, view("draw"), 1, &color};
  pass = wgpuCommandEncoderBeginRenderPass(encoder, &renderDesc);
  wgpuRenderPassEncoderPushDebugGroup(pass, view("opaque"));
  wgpuRenderPassEncoderExecuteBundles(pass, 1, &raw);
  wgpuRenderPassEncoderPopDebugGroup(pass);
  wgpuRenderPassEncoderInsertDebugMarker(pass, view("done"));
  wgpuRenderPassEncoderEnd(pass);
  wgpuCommandEncoderPopDebugGroup(encoder);
  submit(encoder);
  waitForQueue();
  EXPECT_EQ(events,
            (Texts{"frame {", "simulate {", "first {", "step", "}", "}", std::string(1024, 'x'),
                   "draw {", "opaque {", "bundle {", "in bundle", "}", "}", "done", "}", "}"}));
}

TEST_F(Labels, ReachVulkanAsValidUtf8) {
  createBuffer(4, kStorage, "a\xFF");
  EXPECT_EQ(takeNames(VK_OBJECT_TYPE_BUFFER), Texts{"a\uFFFD"});
  const std::string start(1023, 'x');
  encoder = createEncoder();
  wgpuCommandEncoderInsertDebugMarker(encoder, view(start + "\u00E9"));
  finish(encoder);
  EXPECT_EQ(events, Texts{start});
}

TEST_F(Labels, CostNoDriverCallWhenNoToolIsListening) {
  const Fault noTools("vkGetPhysicalDeviceToolProperties");
  const Fault noOlderTools("vkGetPhysicalDeviceToolPropertiesEXT");
  const Gpu quiet;
  const Buffer buffer = quiet.createBuffer(4, kStorage, "first");
  wgpuBufferSetLabel(buffer, view("second"));
  const CommandEncoder marked = quiet.createEncoder();
  wgpuCommandEncoderInsertDebugMarker(marked, first);
  quiet.submit(marked);
  EXPECT_EQ(names, Names{});
  EXPECT_EQ(events, Texts{});
}

}  // namespace
}  // namespace skua::test
