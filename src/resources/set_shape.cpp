#include "resources/set_shape.h"

#include "base/small_vector.h"
#include "device/device.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

struct SetShapeTable final : DevicePart {
  static constexpr Kind kKind = SetShapes;
  explicit SetShapeTable(Device& device)
      : shapes(device.spares(), {.fixedBytes = 1024, .bytesPerKeyByte = 8}) {}

  CacheTable shapes;
};

}  // namespace

Result<Ref<SetShape>> SetShape::findOrCreate(Device& device, std::span<const Binding> bindings) {
  SmallVector<VkDescriptorSetLayoutBinding, 16> storage;
  for (const Binding& binding : bindings) {
    storage.push_back({storage.size(), binding.descriptorType(), binding.arraySize,
                       vk::toShaderStages(binding.visibility)});
  }
  const std::span<const VkDescriptorSetLayoutBinding> described(storage.data(), storage.size());
  static_assert(std::has_unique_object_representations_v<VkDescriptorSetLayoutBinding>);
  const std::string_view key(reinterpret_cast<const char*>(described.data()),
                             described.size_bytes());

  CacheTable& table = device.part<SetShapeTable>().shapes;
  Ref<SetShape> shape = table.find<SetShape>(key);
  if (shape) return shape;

  shape = makeRef<SetShape>(device.vulkan());
  TRY(shape->createLayout(described));
  if (!described.empty()) {
    TRY(shape->createTemplate(described));
    shape->allocator_.emplace(device.vulkan(), device.spares(), shape.get(), shape->handle_,
                              described);
  }
  table.add(std::string(key), *shape);
  return shape;
}

SetShape::~SetShape() {
  allocator_.reset();
  if (updateTemplate_) {
    device_.fn.DestroyDescriptorUpdateTemplate(device_.handle, updateTemplate_, nullptr);
  }
  device_.fn.DestroyDescriptorSetLayout(device_.handle, handle_, nullptr);
}

Result<> SetShape::createLayout(std::span<const VkDescriptorSetLayoutBinding> bindings) {
  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = static_cast<uint32_t>(bindings.size()),
      .pBindings = bindings.data()};
  VkDescriptorSetLayout handle = VK_NULL_HANDLE;
  TRY(vk::check(device_.fn.CreateDescriptorSetLayout(device_.handle, &info, nullptr, &handle),
                "vkCreateDescriptorSetLayout"));
  handle_ = handle;
  return {};
}

Result<> SetShape::createTemplate(std::span<const VkDescriptorSetLayoutBinding> bindings) {
  SmallVector<VkDescriptorUpdateTemplateEntry, 16> entries;
  size_t first = 0;
  for (const VkDescriptorSetLayoutBinding& each : bindings) {
    entries.push_back({each.binding, 0, each.descriptorCount, each.descriptorType,
                       first * sizeof(Descriptor), sizeof(Descriptor)});
    first += each.descriptorCount;
  }
  const VkDescriptorUpdateTemplateCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = entries.size(),
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
      .descriptorSetLayout = handle_};
  VkDescriptorUpdateTemplate handle = VK_NULL_HANDLE;
  TRY(vk::check(device_.fn.CreateDescriptorUpdateTemplate(device_.handle, &info, nullptr, &handle),
                "vkCreateDescriptorUpdateTemplate"));
  updateTemplate_ = handle;
  return {};
}

Result<vk::DescriptorSet> SetShape::createSet(const Descriptor* descriptors) {
  TRY_ASSIGN(const vk::DescriptorSet set, allocator_->allocate());
  device_.fn.UpdateDescriptorSetWithTemplate(device_.handle, set.handle, updateTemplate_,
                                             descriptors);
  return set;
}

}  // namespace skua
