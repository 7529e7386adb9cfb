// The draw workloads on bare Vulkan.

#include <vector>

#include "common/scene.h"
#include "context.h"

namespace bench {
namespace {

const uint32_t kVertexShader[] = {
#include "scene.vert.inc"
};
const uint32_t kFragmentShader[] = {
#include "scene.frag.inc"
};

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;
constexpr VkRect2D kArea{{0, 0}, {kTargetSize, kTargetSize}};
constexpr VkImageSubresourceRange kWholeImage{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

VkPipeline createPipeline(const Context& context, const Layout& layout) {
  const std::array stages{context.stage(VK_SHADER_STAGE_VERTEX_BIT, kVertexShader),
                          context.stage(VK_SHADER_STAGE_FRAGMENT_BIT, kFragmentShader)};
  const VkVertexInputBindingDescription binding{.stride = 2 * sizeof(float)};
  const VkVertexInputAttributeDescription position{.format = VK_FORMAT_R32G32_SFLOAT};
  const VkPipelineVertexInputStateCreateInfo input{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, {}, {}, 1, &binding, 1, &position};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport whole{0, 0, kTargetSize, kTargetSize, 0, 1};
  const VkPipelineViewportStateCreateInfo viewport{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, {}, {}, 1, &whole, 1, &kArea};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState addAlpha{.blendEnable = true,
                                                     .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                     .colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &addAlpha};
  const VkPipelineRenderingCreateInfo rendering{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, {}, {}, 1, &kFormat};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .pNext = &rendering,
                                          .stageCount = stages.size(),
                                          .pStages = stages.data(),
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &assembly,
                                          .pViewportState = &viewport,
                                          .pRasterizationState = &raster,
                                          .pMultisampleState = &multisample,
                                          .pColorBlendState = &blend,
                                          .layout = layout.pipeline};
  VkPipeline pipeline{};
  checkVk(vkCreateGraphicsPipelines(context.device(), {}, 1, &info, nullptr, &pipeline));
  return pipeline;
}

class Scene {
 public:
  Scene(Context& context, uint32_t objects)
      : context_(context),
        layout_(context.layout(VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, VK_SHADER_STAGE_FRAGMENT_BIT)),
        pipeline_(createPipeline(context, layout_)) {
    createTarget();
    VkCommandBuffer commands = context.begin();
    const auto filled = [&](VkBufferUsageFlags usage, const auto& data) {
      VkBuffer buffer = context.buffer(sizeof data, usage);
      vkCmdUpdateBuffer(commands, buffer, 0, sizeof data, &data);
      return buffer;
    };
    for (uint32_t i = 0; i < objects; ++i) {
      VkBuffer color = filled(VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT, objectColor(i));
      objects_.push_back({filled(VK_BUFFER_USAGE_VERTEX_BUFFER_BIT, objectTriangle(i)),
                          context.descriptorSet(layout_, {color})});
    }
    fullBarrier(commands);
    context.submit(commands);
  }

  void submitDraws(uint32_t draws = kDraws) const {
    VkCommandBuffer commands = context_.begin();
    beginPass(commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    const VkDeviceSize offset = 0;
    for (size_t drawn = 0; drawn < draws; drawn += objects_.size()) {
      for (const Object& object : objects_) {
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout_.pipeline, 0, 1,
                                &object.set, 0, nullptr);
        vkCmdBindVertexBuffers(commands, 0, 1, &object.vertices, &offset);
        vkCmdDraw(commands, 3, 1, 0, 0);
      }
    }
    vkCmdEndRendering(commands);
    context_.submit(commands);
  }

  void checkTarget(uint32_t draws = kDraws) const {
    const Mapped copy = context_.readback(kTargetBytes);
    VkCommandBuffer commands = context_.begin();
    fullBarrier(commands);
    const VkBufferImageCopy region{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                   .imageExtent = {kTargetSize, kTargetSize, 1}};
    vkCmdCopyImageToBuffer(commands, target_, VK_IMAGE_LAYOUT_GENERAL, copy.buffer, 1, &region);
    fullBarrier(commands);
    context_.submit(commands);
    context_.waitIdle();
    const auto objects = static_cast<uint32_t>(objects_.size());
    checkScene({copy.words, kTargetBytes / 4}, objects, draws / objects);
  }

 private:
  struct Object {
    VkBuffer vertices;
    VkDescriptorSet set;
  };

  void createTarget() {
    VkDevice device = context_.device();
    const VkImageCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .imageType = VK_IMAGE_TYPE_2D,
        .format = kFormat,
        .extent = {kTargetSize, kTargetSize, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT};
    checkVk(vkCreateImage(device, &info, nullptr, &target_));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, target_, &needs);
    VkDeviceMemory memory = context_.allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    checkVk(vkBindImageMemory(device, target_, memory, 0));
    const VkImageViewCreateInfo view{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                     .image = target_,
                                     .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                     .format = kFormat,
                                     .subresourceRange = kWholeImage};
    checkVk(vkCreateImageView(device, &view, nullptr, &view_));
  }

  void beginPass(VkCommandBuffer commands) const {
    constexpr VkPipelineStageFlags kOutput = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
    const VkImageMemoryBarrier2 discard{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER_2,
                                        .srcStageMask = kOutput,
                                        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                        .dstStageMask = kOutput,
                                        .dstAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                        .image = target_,
                                        .subresourceRange = kWholeImage};
    const VkDependencyInfo dependency{.sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO,
                                      .imageMemoryBarrierCount = 1,
                                      .pImageMemoryBarriers = &discard};
    vkCmdPipelineBarrier2(commands, &dependency);
    const VkRenderingAttachmentInfo color{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                          .imageView = view_,
                                          .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                          .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR};
    const VkRenderingInfo info{.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                               .renderArea = kArea,
                               .layerCount = 1,
                               .colorAttachmentCount = 1,
                               .pColorAttachments = &color};
    vkCmdBeginRendering(commands, &info);
  }

  Context& context_;
  Layout layout_;
  VkPipeline pipeline_;
  VkImage target_{};
  VkImageView view_{};
  std::vector<Object> objects_;
};

void measureDraws(uint32_t objects) {
  Context& context = Context::shared();
  const Scene scene(context, objects);
  const double seconds = medianSubmitTime(context, [&] { scene.submitDraws(); });
  scene.checkTarget();
  report(seconds * kNano / kDraws);
}

const Case distinctDraws("draws-distinct", [] { measureDraws(kDraws); });
const Case reusedDraws("draws-reused", [] { measureDraws(kFewObjects); });

const Case firstFrame("first-frame", [] {
  const double start = now();
  Context& context = Context::shared();
  const Scene scene(context, kFewObjects);
  scene.submitDraws(kFewObjects);
  context.waitIdle();
  const double seconds = now() - start;
  scene.checkTarget(kFewObjects);
  report(seconds * kMilli);
});

}  // namespace
}  // namespace bench
