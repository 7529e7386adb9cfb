#include "pipelines/pipeline.h"

#include <algorithm>

#include "device/requirements.h"
#include "pipelines/driver_pipeline.h"
#include "pipelines/multiview_pipelines.h"

namespace skua {

Pipeline::Pipeline(Device& device, ObjectType type, WGPUStringView label)
    : Object(device, type, label) {}

Pipeline::~Pipeline() = default;

Result<> Pipeline::adopt(std::unique_ptr<Recipe> recipe, WGPUPipelineLayout layout) {
  name_ = makeRef<PipelineName>(*this);
  for (const ShaderStage& stage : recipe->stages) {
    name_->stages[name_->stageCount++] = stage.name();
  }
  if (Result<> fits = adoptLayout(recipe->stages, layout); !fits) {
    return namingStages(fits.takeError(), recipe->stages);
  }
  recipe_ = std::move(recipe);
  return {};
}

Result<> Pipeline::adoptLayout(std::span<const ShaderStage> stages, WGPUPipelineLayout layout) {
  if (layout) {
    TRY(validateUse(device(), fromApi(layout), "layout"));
    layout_ = fromApi(layout);
  } else {
    auto automatic = PipelineLayout::createAutomatic(device(), stages, name_);
    if (!automatic) return automatic.takeError().within("the automatic layout");
    layout_ = std::move(*automatic);
  }

  for (const ShaderStage& stage : stages) {
    TRY_WITHIN(stage.validateAgainst(*layout_), "{}", stage.entryPoint().stage);
    immediateSlots_ |= stage.entryPoint().immediateSlots;
    for (const wgsl::Resource& resource : stage.entryPoint().resources) {
      const SetLayout& group = *layout_->group(resource.group);
      const Binding* binding = &group.bindings()[*group.indexOf(resource.binding)];
      if (!binding->isLateSized()) continue;
      if (binding->isArray()) {
        lateArraySizes_.push_back({resource.group, resource.binding, resource.minBindingSize});
        continue;
      }
      const auto entry = std::count_if(group.bindings().data(), binding, [](const Binding& each) {
        return each.kind == BindingKind::Buffer && !each.isArray();
      });
      lateSizes_.push_back({resource.group, static_cast<uint32_t>(entry), resource.minBindingSize});
    }
  }
  return {};
}

size_t Pipeline::hashOfDriverPipeline() const {
  return std::hash<std::string>()(DriverPipeline::keyOf(*recipe_, *layout_));
}

Result<> Pipeline::compile() {
  const std::unique_ptr<Recipe> recipe = std::move(recipe_);
  if (device().isLost()) {
    invalidate("the device was lost");
    return {};
  }
  const trace::Span span(trace::Category::Compile, typeName(type()));
  span.setLabelOf(this);
  Result<> compiled = [&]() -> Result<> {
    TRY_ASSIGN(driverPipeline_, DriverPipeline::findOrCompile(device(), *recipe, *layout_));
    TRY_ASSIGN(probed_, ProbedPipeline::create(device(), driverPipeline_->probed(), name_,
                                               layout_->handle()));
    if (recipe->render && recipe->render->viewMask == 0 &&
        device().has(WGPUFeatureName_SkuaMultiview)) {
      multiview_ = std::make_unique<MultiviewPipelines>(std::move(*recipe));
    }
    return {};
  }();
  if (!compiled) {
    invalidate(compiled.error().message());
    return compiled;
  }
  handle_ = driverPipeline_->handle();
  traceId_ = describeInTrace(*name_, 0);
  passOnLabel();
  return {};
}

Result<VkPipeline> Pipeline::handleFor(uint32_t viewMask) const {
  SKUA_CHECK(multiview_ && viewMask != 0);
  return multiview_->handleFor(viewMask, device(), *layout_);
}

// WebGPU, "Base pipelines".
Result<Ref<BindGroupLayout>> Pipeline::getBindGroupLayout(uint32_t index) const {
  TRY(validateUse(device(), this, "the pipeline"));
  REQUIRE(index < device().limits().maxBindGroups, "{}: index {} is not below {}", *this, index,
          NamedLimit(device(), &WGPULimits::maxBindGroups));
  TRY_ASSIGN(Ref<BindGroupLayout> layout, layout_->getBindGroupLayout(index));
  layout->setOrigin(name_, index);
  return layout;
}

void Pipeline::setLabel(std::string_view label) {
  Object::setLabel(label);
  if (name_) {
    name_->label.set(label);
  }
  if (traceId_ != 0) {
    describeInTrace(*name_, traceId_);
  }
}

}  // namespace skua
