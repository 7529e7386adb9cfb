#include "pipelines/pipeline_layout.h"

#include <algorithm>

#include "base/math.h"
#include "device/requirements.h"
#include "pipelines/stage.h"
#include "resources/binding_text.h"

namespace skua {

namespace {

std::atomic<uint64_t> lastAutomaticLayout = 0;

// Widens an entry of an automatic layout so that it also serves a second stage, if one entry can.
bool merge(Binding& entry, Binding other) {
  const auto isFloat = [](const Binding& binding) {
    return binding.sampleType == WGPUTextureSampleType_Float ||
           binding.sampleType == WGPUTextureSampleType_UnfilterableFloat;
  };
  entry.visibility = other.visibility = entry.visibility | other.visibility;
  entry.minBindingSize = other.minBindingSize =
      std::max(entry.minBindingSize, other.minBindingSize);
  entry.arraySize = other.arraySize = std::max(entry.arraySize, other.arraySize);
  if (isFloat(entry) && isFloat(other) && entry.sampleType != other.sampleType) {
    entry.sampleType = other.sampleType = WGPUTextureSampleType_Float;
  }
  return entry == other;
}

Result<> addResource(const Device& device, const wgsl::Resource& resource,
                     WGPUShaderStage visibility,
                     std::array<std::vector<Binding>, kMaxBindGroups>& groups) {
  REQUIRE(resource.group < device.limits().maxBindGroups,
          "'{}' is in @group({}), which is not below {}", resource.name, resource.group,
          NamedLimit(device, &WGPULimits::maxBindGroups));
  REQUIRE(resource.arraySize != 0,
          "'{}' is a binding array with no length, which only an explicit layout can give it",
          resource.name);
  Binding binding = defaultBindingFor(resource);
  binding.visibility = visibility;

  std::vector<Binding>& group = groups[resource.group];
  const auto place = std::partition_point(group.begin(), group.end(), [&](const Binding& entry) {
    return entry.binding < binding.binding;
  });
  if (place == group.end() || place->binding != binding.binding) {
    group.insert(place, binding);
    return {};
  }
  REQUIRE(merge(*place, binding),
          "the stages disagree about the type of @group({}) @binding({}): '{}' is {}, but the "
          "other stage has {}",
          resource.group, resource.binding, resource.name, binding, *place);
  return {};
}

}  // namespace

// WebGPU, "Pipeline Layout Creation".
Result<Ref<PipelineLayout>> PipelineLayout::create(Device& device,
                                                   const WGPUPipelineLayoutDescriptor& desc) {
  TRY(validateChain(desc));
  REQUIRE(desc.bindGroupLayoutCount <= device.limits().maxBindGroups,
          "{} bind group layouts exceed {}", desc.bindGroupLayoutCount,
          NamedLimit(device, &WGPULimits::maxBindGroups));
  REQUIRE_ARRAY(desc.bindGroupLayouts, desc.bindGroupLayoutCount);
  REQUIRE(desc.immediateSize % 4 == 0, "immediateSize {} is not a multiple of 4",
          desc.immediateSize);

  Ref<PipelineLayout> layout = makeRef<PipelineLayout>(device, desc);
  for (uint32_t i = 0; i < desc.bindGroupLayoutCount; ++i) {
    const BindGroupLayout* group = fromApi(desc.bindGroupLayouts[i]);
    if (!group) continue;
    TRY_WITHIN(validateUse(device, group, "the layout"), "bindGroupLayouts[{}]", i);
    REQUIRE(group->bindings().empty() || group->key().exclusivePipeline == 0,
            "bindGroupLayouts[{}] is {}, and an automatic layout serves only its own pipeline", i,
            *group);
    layout->setGroup(i, *group);
  }
  TRY(layout->finish(desc.immediateSize));
  return layout;
}

Result<Ref<PipelineLayout>> PipelineLayout::createAutomatic(Device& device,
                                                            std::span<const ShaderStage> stages,
                                                            Ref<const PipelineName> pipeline) {
  std::array<std::vector<Binding>, kMaxBindGroups> groups;
  uint32_t immediateSize = 0;
  for (const ShaderStage& stage : stages) {
    for (const wgsl::Resource& resource : stage.entryPoint().resources) {
      TRY(addResource(device, resource, stage.visibility(), groups));
    }
    immediateSize = std::max(immediateSize, roundUp(stage.entryPoint().immediateSize, 4));
  }

  Ref<PipelineLayout> layout = makeRef<PipelineLayout>(device, WGPUPipelineLayoutDescriptor{});
  layout->exclusivePipeline_ = ++lastAutomaticLayout;
  layout->pipeline_ = std::move(pipeline);
  for (uint32_t i = 0; i < groups.size(); ++i) {
    if (groups[i].empty()) continue;
    auto group = BindGroupLayout::create(device, std::move(groups[i]), layout->exclusivePipeline_);
    if (!group) return group.takeError().within(format("@group({})", i));
    layout->setGroup(i, **group);
  }
  TRY(layout->finish(immediateSize));
  return layout;
}

PipelineLayout::PipelineLayout(Device& device, const WGPUPipelineLayoutDescriptor& desc)
    : Object(device, WGPUSkuaObjectType_PipelineLayout, desc.label) {}

Result<Ref<BindGroupLayout>> PipelineLayout::getBindGroupLayout(uint32_t index) const {
  if (!groups_[index]) return BindGroupLayout::create(device(), {}, exclusivePipeline_);
  return BindGroupLayout::of(device(), groups_[index], exclusivePipeline_);
}

std::string PipelineLayout::name() const {
  return pipeline_ ? format("the automatic layout of {}", *pipeline_) : Object::name();
}

std::string PipelineLayout::nameOfGroup(uint32_t index) const {
  const std::string label = groupLabels_[index].get();
  const std::string place = format("group {} of {}", index, *this);
  return label.empty()
             ? place
             : format("{} ({})", nameOf(WGPUSkuaObjectType_BindGroupLayout, label), place);
}

void PipelineLayout::appendShape(std::string& key) const {
  appendToKey(key, groupMask());
  for (const uint32_t index : SetBits(groupMask_)) {
    appendToKey(key, groups_[index]->bindings().size());
    for (const Binding& binding : groups_[index]->bindings()) {
      appendToKey(key, binding.binding);
      appendToKey(key, binding.descriptorType());
      // Stored pipelines are found by this key, so a single binding adds nothing for its size.
      appendToKey(key, binding.visibility | uint64_t{binding.arraySize - 1} << 32);
    }
  }
}

void PipelineLayout::setGroup(uint32_t index, const BindGroupLayout& layout) {
  if (layout.bindings().empty()) return;
  groups_[index] = &layout.setLayout();
  keys_[index] = layout.key();
  groupLabels_[index] = layout.copyLabel();
  groupMask_ |= 1U << index;
  arrayGroupMask_ |= uint32_t{layout.setLayout().hasArrays()} << index;
}

Result<> PipelineLayout::finish(uint32_t immediateSize) {
  const WGPULimits& limits = device().limits();
  BindingCounts counts;
  for (const uint32_t index : SetBits(groupMask_)) counts.add(groups_[index]->bindings());
  TRY(counts.validate(device()));
  REQUIRE(immediateSize <= limits.maxImmediateSize, "immediateSize {} exceeds {}", immediateSize,
          NamedLimit(device(), &WGPULimits::maxImmediateSize));
  immediateSize_ = immediateSize;
  return {};
}

Result<> PipelineLayout::prepareHandle() {
  if (handle_.load()) return {};
  PipelineShape::Sets sets = {};
  for (const uint32_t index : SetBits(groupMask_)) sets[index] = &groups_[index]->shape();
  TRY_ASSIGN(Ref<PipelineShape> shape, PipelineShape::findOrCreate(device(), sets));
  VkPipelineLayout none = VK_NULL_HANDLE;
  if (handle_.compare_exchange_strong(none, shape->handle())) {
    shape_ = std::move(shape);
    passOnLabel();
  }
  return {};
}

}  // namespace skua
