// *Variants* are render pipelines that share a VkPipeline. They differ only in their *variant
// state*, which is dynamic in Vulkan and is set by commands when a pipeline is bound. It consists
// of culling, the depth and stencil tests and, where the driver allows, blending and write masks.
//
// A driver compiles the shaders again for some changes of that state, were it static. Switching
// between variants is quicker than binding, too.

#pragma once

#include <optional>

#include "base/small_vector.h"
#include "device/cache.h"
#include "pipelines/render_state.h"
#include "vulkan/device.h"

namespace skua {

// Pipelines with equal variant state nearly always share one of these. It never changes.
class VariantState final : public Cached {
 public:
  static Ref<VariantState> findOrCreate(Device& device, const RenderState& state);

  // What is left of `state` for its VkPipeline, which is the same for all variants.
  static RenderState commonPartOf(const vk::Device& device, RenderState state);
  // All the dynamic states of that VkPipeline.
  static SmallVector<VkDynamicState, 16> dynamicStatesOf(const vk::Device& device,
                                                         const RenderState& state);

  class Setter;

 private:
  // The parts that are dynamic. A pipeline gets none for attachments that it lacks.
  struct Parts {
    Parts(const vk::Device& device, const RenderState& state);
    bool operator==(const Parts&) const = default;

    VkBool32 hasDepth;
    VkBool32 hasStencil;
    uint32_t blendCount;
  };

  // It has no padding, so its bytes are its key.
  struct Values {
    Values(const vk::Device& device, const RenderState& state);

    Parts parts;
    VkCullModeFlags cullMode;
    VkFrontFace frontFace;
    VkBool32 depthTest;
    VkBool32 depthWrite;
    VkCompareOp depthCompare;
    VkBool32 stencilTest;
    VkStencilOpState stencilFront;
    VkStencilOpState stencilBack;
    std::array<VkBool32, kMaxColorAttachments> blendEnables = {};
    std::array<VkColorComponentFlags, kMaxColorAttachments> writeMasks = {};
    std::array<VkColorBlendEquationEXT, kMaxColorAttachments> equations = {};
  };

  explicit VariantState(const Values& values) : values_(values) {}

  const Values values_;
};

// Sets variant state in one command buffer, with as few commands as it can. It leaves out what is
// set already, and the details of a test or of blending that is off.
class VariantState::Setter {
 public:
  // After a pipeline that has `state` has been bound.
  void set(const vk::DeviceFunctions& fn, VkCommandBuffer commands, const VariantState& state) {
    if (&state != last_) change(fn, commands, state);
  }

  // For when the command buffer's state has become undefined, or another one is to be recorded.
  void forget() { last_ = nullptr; }

 private:
  class Change;

  void change(const vk::DeviceFunctions& fn, VkCommandBuffer commands, const VariantState& state);

  const VariantState* last_ = nullptr;
  std::optional<Values> current_;  // What the command buffer has, unless `last_` is null.
};

}  // namespace skua
