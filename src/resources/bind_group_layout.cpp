#include "resources/bind_group_layout.h"

#include <algorithm>
#include <map>

#include "device/device.h"
#include "device/requirements.h"
#include "vulkan/enums.h"

namespace skua {
namespace {

// It holds no references: a layout takes itself out when it goes.
struct SetLayoutTable final : DevicePart {
  static constexpr Kind kKind = SetLayouts;
  explicit SetLayoutTable(Device&) {}

  Mutex mutex{LockRank::Cache};
  std::map<std::vector<Binding>, SetLayout*> layouts;
};

}  // namespace

Result<Ref<SetLayout>> SetLayout::intern(Device& device, std::vector<Binding> bindings) {
  SetLayoutTable& table = device.part<SetLayoutTable>();
  const auto find = [&]() -> Ref<SetLayout> {
    const auto found = table.layouts.find(bindings);
    const bool alive = found != table.layouts.end() && found->second->tryAddRef();
    return alive ? Ref<SetLayout>::adopt(found->second) : nullptr;
  };
  {
    const Lock lock(table.mutex);
    if (Ref<SetLayout> existing = find()) {
      return existing;
    }
  }

  auto layout = Ref<SetLayout>::adopt(new SetLayout(device, bindings));
  TRY(layout->createHandles());
  const Lock lock(table.mutex);
  if (Ref<SetLayout> existing = find()) {
    return existing;
  }
  table.layouts[std::move(bindings)] = layout.get();
  return Ref<SetLayout>(layout);
}

SetLayout::SetLayout(Device& device, std::vector<Binding> bindings)
    : device_(device), bindings_(std::move(bindings)) {
  for (const Binding& binding : bindings_) {
    dynamicOffsetCount_ += binding.hasDynamicOffset;
  }
}

SetLayout::~SetLayout() {
  SetLayoutTable& table = device_.part<SetLayoutTable>();
  {
    const Lock lock(table.mutex);
    const auto found = table.layouts.find(bindings_);
    if (found != table.layouts.end() && found->second == this) {
      table.layouts.erase(found);
    }
  }
  const vk::Device& vulkan = device_.vulkan();
  allocator_.reset();
  if (updateTemplate_) {
    vulkan.fn.DestroyDescriptorUpdateTemplate(vulkan.handle, updateTemplate_, nullptr);
  }
  vulkan.fn.DestroyDescriptorSetLayout(vulkan.handle, handle_, nullptr);
}

Result<> SetLayout::createHandles() {
  const vk::Device& vulkan = device_.vulkan();
  const auto count = static_cast<uint32_t>(bindings_.size());
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  std::vector<VkDescriptorUpdateTemplateEntry> entries;
  for (uint32_t index = 0; index < count; ++index) {
    const VkDescriptorType type = bindings_[index].descriptorType();
    bindings.push_back({index, type, 1, vk::toShaderStages(bindings_[index].visibility)});
    entries.push_back({index, 0, 1, type, index * sizeof(Descriptor), sizeof(Descriptor)});
  }

  const VkDescriptorSetLayoutCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
      .bindingCount = count,
      .pBindings = bindings.data()};
  VkDescriptorSetLayout handle = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateDescriptorSetLayout(vulkan.handle, &info, nullptr, &handle),
                "vkCreateDescriptorSetLayout"));
  handle_ = handle;
  if (count == 0) {
    return {};
  }

  const VkDescriptorUpdateTemplateCreateInfo templateInfo{
      .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_UPDATE_TEMPLATE_CREATE_INFO,
      .descriptorUpdateEntryCount = count,
      .pDescriptorUpdateEntries = entries.data(),
      .templateType = VK_DESCRIPTOR_UPDATE_TEMPLATE_TYPE_DESCRIPTOR_SET,
      .descriptorSetLayout = handle_};
  VkDescriptorUpdateTemplate updateTemplate = VK_NULL_HANDLE;
  TRY(vk::check(vulkan.fn.CreateDescriptorUpdateTemplate(vulkan.handle, &templateInfo, nullptr,
                                                         &updateTemplate),
                "vkCreateDescriptorUpdateTemplate"));
  updateTemplate_ = updateTemplate;
  allocator_.emplace(vulkan, device_.spares(), this, handle_, bindings);
  return {};
}

std::optional<uint32_t> SetLayout::indexOf(uint32_t binding) const {
  const auto found =
      std::lower_bound(bindings_.begin(), bindings_.end(), binding,
                       [](const Binding& each, uint32_t number) { return each.binding < number; });
  if (found == bindings_.end() || found->binding != binding) {
    return std::nullopt;
  }
  return found - bindings_.begin();
}

Result<vk::DescriptorSet> SetLayout::createSet(const Descriptor* descriptors) {
  TRY_ASSIGN(const vk::DescriptorSet set, allocator_->allocate());
  const vk::Device& vulkan = device_.vulkan();
  vulkan.fn.UpdateDescriptorSetWithTemplate(vulkan.handle, set.handle, updateTemplate_,
                                            descriptors);
  return set;
}

Result<Ref<BindGroupLayout>> BindGroupLayout::create(Device& device,
                                                     const WGPUBindGroupLayoutDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE_ARRAY(desc.entries, desc.entryCount);
  REQUIRE(desc.entryCount <= device.limits().maxBindingsPerBindGroup, "{} entries exceed {}",
          desc.entryCount, NamedLimit(device, &WGPULimits::maxBindingsPerBindGroup));
  std::vector<Binding> bindings;
  for (size_t i = 0; i < desc.entryCount; ++i) {
    Result<Binding> binding = toBinding(desc.entries[i]);
    if (!binding) {
      return binding.takeError().within(
          format("entries[{}], binding {}", i, desc.entries[i].binding));
    }
    bindings.push_back(*binding);
  }
  Result<Ref<BindGroupLayout>> layout = create(device, std::move(bindings), 0, desc.label);
  if (!layout) {
    return layout.takeError().withNotes([&] {
      return "the entries are for the bindings " +
             listText(desc.entryCount, [&](size_t i) { return desc.entries[i].binding; });
    });
  }
  return layout;
}

Result<Ref<BindGroupLayout>> BindGroupLayout::create(Device& device, std::vector<Binding> bindings,
                                                     uint64_t exclusivePipeline,
                                                     WGPUStringView label) {
  std::sort(bindings.begin(), bindings.end());
  for (size_t i = 0; i < bindings.size(); ++i) {
    REQUIRE(i == 0 || bindings[i].binding != bindings[i - 1].binding, "binding {} appears twice",
            bindings[i].binding);
    TRY_WITHIN(validate(device, bindings[i]), "binding {}", bindings[i].binding);
  }
  BindingCounts counts;
  counts.add(bindings);
  TRY(counts.validate(device));

  auto layout = makeRef<BindGroupLayout>(device, WGPUBindGroupLayoutDescriptor{.label = label});
  TRY_ASSIGN(layout->setLayout_, SetLayout::intern(device, std::move(bindings)));
  layout->exclusivePipeline_ = exclusivePipeline;
  layout->passOnLabel();
  return layout;
}

std::string BindGroupLayout::name() const {
  if (!pipeline_) {
    return Object::name();
  }
  const std::string origin = format("the {}layout of group {} of {}",
                                    isAutomatic() ? "automatic " : "", groupIndex_, *pipeline_);
  return isLabelled() ? format("{} ({})", Object::name(), origin) : origin;
}

}  // namespace skua
