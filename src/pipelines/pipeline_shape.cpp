#include "pipelines/pipeline_shape.h"

#include "device/device.h"

namespace skua {
namespace {

struct PipelineShapeTable final : DevicePart {
  static constexpr Kind kKind = PipelineShapes;
  explicit PipelineShapeTable(Device& device) : shapes(device.spares(), {.fixedBytes = 4096}) {}

  CacheTable shapes;
};

}  // namespace

Result<Ref<PipelineShape>> PipelineShape::findOrCreate(Device& device, const Sets& sets) {
  std::string key;
  appendToKey(key, sets);
  CacheTable& table = device.part<PipelineShapeTable>().shapes;
  Ref<PipelineShape> shape = table.find<PipelineShape>(key);
  if (shape) return shape;

  shape = makeRef<PipelineShape>(device.vulkan());
  TRY(shape->createHandle(device, sets));
  table.add(std::move(key), *shape);
  return shape;
}

PipelineShape::~PipelineShape() {
  device_.fn.DestroyPipelineLayout(device_.handle, handle_, nullptr);
}

Result<> PipelineShape::createHandle(Device& device, const Sets& sets) {
  uint32_t count = kMaxBindGroups;
  while (count > 0 && !sets[count - 1]) --count;
  std::array<VkDescriptorSetLayout, kMaxBindGroups> handles = {};
  for (uint32_t i = 0; i < count; ++i) {
    sets_[i] = sets[i];
    // Vulkan allows no gaps between sets, so an empty one fills each.
    if (!sets_[i]) {
      TRY_ASSIGN(sets_[i], SetShape::findOrCreate(device, {}));
    }
    handles[i] = sets_[i]->handle();
  }

  const VkPushConstantRange range{kPushConstantStages, 0,
                                  probeAddressOffset(device_) + kProbeAddressSize};
  const VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                           .setLayoutCount = count,
                                           .pSetLayouts = handles.data(),
                                           .pushConstantRangeCount = 1,
                                           .pPushConstantRanges = &range};
  VkPipelineLayout handle = VK_NULL_HANDLE;
  TRY(vk::check(device_.fn.CreatePipelineLayout(device_.handle, &info, nullptr, &handle),
                "vkCreatePipelineLayout"));
  handle_ = handle;
  return {};
}

}  // namespace skua
