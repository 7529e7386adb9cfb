// What compute and render pipelines share: a layout, a VkPipeline, and what their shaders expect
// to be bound. A pipeline is made in two steps, so that the slow one can run on another thread:
// a subclass's `prepare` validates and copies what it needs, and `compile` calls the driver.
// After that nothing changes.

#pragma once

#include <memory>
#include <span>
#include <vector>

#include "device/object.h"
#include "pipelines/pipeline_layout.h"
#include "trace/trace.h"

namespace skua {

class DriverPipeline;
class MultiviewPipelines;
struct ProbedPipeline;
struct Recipe;

class Pipeline : public Object {
 public:
  // A buffer binding whose layout has no minBindingSize, so that draws and dispatches must check
  // its size against the shader's (WebGPU, "Bind Groups", "Validate encoder bind groups").
  struct LateSize {
    uint32_t group;
    uint32_t entry;  // An index among the group's buffer bindings.
    uint64_t minSize;
  };

  // The same for every element of a binding array.
  struct LateArraySize {
    uint32_t group;
    uint32_t binding;
    uint64_t minSize;
  };

  Result<> compile();
  // Before `compile`. It is the same for pipelines that will share a VkPipeline.
  size_t hashOfDriverPipeline() const;

  // These are for a valid pipeline.
  VkPipeline handle() const { return handle_; }
  // For a render pipeline that has no view mask of its own, in a pass that has one.
  Result<VkPipeline> handleFor(uint32_t viewMask) const;
  // Null unless its shaders report faults or print.
  const ProbedPipeline* probed() const { return probed_.get(); }
  const PipelineLayout& layout() const { return *layout_; }
  std::span<const LateSize> lateSizes() const { return lateSizes_; }
  std::span<const LateArraySize> lateArraySizes() const { return lateArraySizes_; }
  // Bit n: the shaders need bytes 4n to 4n + 3 of the immediate data to have been set.
  uint64_t immediateSlots() const { return immediateSlots_; }
  trace::PipelineId traceId() const { return traceId_; }

  Result<Ref<BindGroupLayout>> getBindGroupLayout(uint32_t index) const;

  void setLabel(std::string_view label) override;
  std::string name() const override { return name_ ? toText(*name_) : Object::name(); }

 protected:
  Pipeline(Device& device, ObjectType type, WGPUStringView label);
  ~Pipeline() override;

  // Checks the recipe's stages against `layout`, or makes the automatic layout if that is null, and
  // keeps the recipe for `compile`.
  Result<> adopt(std::unique_ptr<Recipe> recipe, WGPUPipelineLayout layout);

 private:
  VulkanObject vulkanObject(const SnatchGuard&) const override {
    return {.type = VK_OBJECT_TYPE_PIPELINE, .handle = handle_, .isShared = true};
  }

  Result<> adoptLayout(std::span<const ShaderStage> stages, WGPUPipelineLayout layout);

  VkPipeline handle_ = VK_NULL_HANDLE;
  Ref<ProbedPipeline> probed_;
  trace::PipelineId traceId_ = 0;
  Ref<PipelineLayout> layout_;
  std::vector<LateSize> lateSizes_;
  uint64_t immediateSlots_ = 0;
  std::unique_ptr<Recipe> recipe_;
  Ref<DriverPipeline> driverPipeline_;
  std::unique_ptr<MultiviewPipelines> multiview_;  // Null unless handleFor() may be called.
  Ref<PipelineName> name_;                         // Null if the descriptor was invalid.
  std::vector<LateArraySize> lateArraySizes_;
};

}  // namespace skua
