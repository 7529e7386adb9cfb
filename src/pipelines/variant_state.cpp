#include "pipelines/variant_state.h"

#include <cstring>

#include "pipelines/pipeline_cache.h"

namespace skua {

namespace {

constexpr VkColorComponentFlags kAllComponents =
    VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT |
    VK_COLOR_COMPONENT_A_BIT;

bool hasDynamicBlending(const vk::Device& device) {
  const vk::Capabilities& has = device.physical.capabilities;
  return has.extendedDynamicState3ColorBlendEnable && has.extendedDynamicState3ColorBlendEquation &&
         has.extendedDynamicState3ColorWriteMask;
}

}  // namespace

VariantState::Parts::Parts(const vk::Device& device, const RenderState& state)
    : hasDepth(state.depthFormat != VK_FORMAT_UNDEFINED),
      hasStencil(state.stencilFormat != VK_FORMAT_UNDEFINED),
      blendCount(hasDynamicBlending(device) ? state.colorCount : 0) {}

VariantState::Values::Values(const vk::Device& device, const RenderState& state)
    : parts(device, state),
      cullMode(state.cullMode),
      frontFace(state.frontFace),
      depthTest(state.depthWrite || state.depthCompare != VK_COMPARE_OP_ALWAYS),
      depthWrite(state.depthWrite),
      depthCompare(state.depthCompare),
      stencilTest(state.stencilTest),
      stencilFront(state.stencilFront),
      stencilBack(state.stencilBack) {
  for (uint32_t i = 0; i < parts.blendCount; ++i) {
    const VkPipelineColorBlendAttachmentState& blend = state.blends[i];
    blendEnables[i] = blend.blendEnable;
    writeMasks[i] = blend.colorWriteMask;
    equations[i] = {blend.srcColorBlendFactor, blend.dstColorBlendFactor, blend.colorBlendOp,
                    blend.srcAlphaBlendFactor, blend.dstAlphaBlendFactor, blend.alphaBlendOp};
  }
}

Ref<VariantState> VariantState::findOrCreate(Device& device, const RenderState& state) {
  static_assert(std::has_unique_object_representations_v<Values>);
  const Values values(device.vulkan(), state);
  const std::string_view key(reinterpret_cast<const char*>(&values), sizeof values);
  CacheTable& table = device.part<PipelineCache>().variantStates;
  Ref<VariantState> found = table.find<VariantState>(key);
  if (!found) {
    found = Ref<VariantState>::adopt(new VariantState(values));
    table.add(std::string(key), *found);
  }
  return found;
}

RenderState VariantState::commonPartOf(const vk::Device& device, RenderState state) {
  state.cullMode = VK_CULL_MODE_NONE;
  state.frontFace = VK_FRONT_FACE_COUNTER_CLOCKWISE;
  // Without its attachment, a test is off already.
  state.depthWrite = state.stencilTest = VK_FALSE;
  state.depthCompare = VK_COMPARE_OP_ALWAYS;
  state.stencilFront = state.stencilBack = {};
  // A target that is not written at all stays apart, since its shader need not compute a colour.
  for (auto& blend : std::span(state.blends).first(Parts(device, state).blendCount)) {
    blend = {.colorWriteMask = blend.colorWriteMask != 0 ? kAllComponents : 0};
  }
  return state;
}

SmallVector<VkDynamicState, 16> VariantState::dynamicStatesOf(const vk::Device& device,
                                                              const RenderState& state) {
  // The first four are the pass's.
  SmallVector<VkDynamicState, 16> all = {
      VK_DYNAMIC_STATE_VIEWPORT,        VK_DYNAMIC_STATE_SCISSOR,
      VK_DYNAMIC_STATE_BLEND_CONSTANTS, VK_DYNAMIC_STATE_STENCIL_REFERENCE,
      VK_DYNAMIC_STATE_CULL_MODE,       VK_DYNAMIC_STATE_FRONT_FACE};
  const auto addIf = [&](bool isDynamic, std::initializer_list<VkDynamicState> states) {
    if (isDynamic) all.append(states.begin(), states.size());
  };
  const Parts parts(device, state);
  addIf(parts.hasDepth, {VK_DYNAMIC_STATE_DEPTH_TEST_ENABLE, VK_DYNAMIC_STATE_DEPTH_WRITE_ENABLE,
                         VK_DYNAMIC_STATE_DEPTH_COMPARE_OP});
  addIf(parts.hasStencil,
        {VK_DYNAMIC_STATE_STENCIL_TEST_ENABLE, VK_DYNAMIC_STATE_STENCIL_OP,
         VK_DYNAMIC_STATE_STENCIL_COMPARE_MASK, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK});
  addIf(parts.blendCount != 0,
        {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT,
         VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT});
  return all;
}

// The commands that take a command buffer from its `current` state to the `next`.
class VariantState::Setter::Change {
 public:
  // If it is the first, everything is set, whatever `current` says.
  Change(const vk::DeviceFunctions& fn, VkCommandBuffer commands, Values& current,
         const Values& next, bool isFirst)
      : fn_(fn), commands_(commands), current_(current), next_(next), isFirst_(isFirst) {}

  void record() {
    if (takes(&Values::cullMode)) fn_.CmdSetCullMode(commands_, next_.cullMode);
    if (takes(&Values::frontFace)) fn_.CmdSetFrontFace(commands_, next_.frontFace);
    if (next_.parts.hasDepth) recordDepth();
    if (next_.parts.hasStencil) recordStencil();
    if (next_.parts.blendCount != 0) recordBlending();
  }

 private:
  // Makes a member of the next state current, and returns whether a command must set it.
  template <typename T>
  bool takes(T Values::*member) {
    const bool isNew =
        isFirst_ || std::memcmp(&(current_.*member), &(next_.*member), sizeof(T)) != 0;
    if (isNew) current_.*member = next_.*member;
    return isNew;
  }

  // Depth writes are switched off even with the test, since a read-only attachment forbids them.
  void recordDepth() {
    if (takes(&Values::depthTest)) fn_.CmdSetDepthTestEnable(commands_, next_.depthTest);
    if (takes(&Values::depthWrite)) fn_.CmdSetDepthWriteEnable(commands_, next_.depthWrite);
    if (!isFirst_ && !next_.depthTest) return;
    if (takes(&Values::depthCompare)) fn_.CmdSetDepthCompareOp(commands_, next_.depthCompare);
  }

  void recordStencil() {
    if (takes(&Values::stencilTest)) fn_.CmdSetStencilTestEnable(commands_, next_.stencilTest);
    if (!isFirst_ && !next_.stencilTest) return;
    const VkStencilOpState& front = next_.stencilFront;
    SKUA_CHECK(front.compareMask == next_.stencilBack.compareMask &&
               front.writeMask == next_.stencilBack.writeMask);
    if (isFirst_ || front.compareMask != current_.stencilFront.compareMask) {
      fn_.CmdSetStencilCompareMask(commands_, VK_STENCIL_FACE_FRONT_AND_BACK, front.compareMask);
    }
    if (isFirst_ || front.writeMask != current_.stencilFront.writeMask) {
      fn_.CmdSetStencilWriteMask(commands_, VK_STENCIL_FACE_FRONT_AND_BACK, front.writeMask);
    }
    if (takes(&Values::stencilFront)) recordFace(VK_STENCIL_FACE_FRONT_BIT, front);
    if (takes(&Values::stencilBack)) recordFace(VK_STENCIL_FACE_BACK_BIT, next_.stencilBack);
  }

  void recordFace(VkStencilFaceFlags which, const VkStencilOpState& face) const {
    fn_.CmdSetStencilOp(commands_, which, face.failOp, face.passOp, face.depthFailOp,
                        face.compareOp);
  }

  void recordBlending() {
    const uint32_t count = next_.parts.blendCount;
    if (takes(&Values::blendEnables)) {
      fn_.CmdSetColorBlendEnableEXT(commands_, 0, count, next_.blendEnables.data());
    }
    const bool blends = next_.blendEnables != decltype(next_.blendEnables){};
    if ((isFirst_ || blends) && takes(&Values::equations)) {
      fn_.CmdSetColorBlendEquationEXT(commands_, 0, count, next_.equations.data());
    }
    if (takes(&Values::writeMasks)) {
      fn_.CmdSetColorWriteMaskEXT(commands_, 0, count, next_.writeMasks.data());
    }
  }

  const vk::DeviceFunctions& fn_;
  VkCommandBuffer commands_;
  Values& current_;
  const Values& next_;
  const bool isFirst_;
};

// Binding a pipeline in which a state is static makes the dynamic value undefined (Vulkan, "Dynamic
// State"), so nothing is taken over from a pipeline that has other parts.
void VariantState::Setter::change(const vk::DeviceFunctions& fn, VkCommandBuffer commands,
                                  const VariantState& state) {
  const bool isFirst = !last_ || current_->parts != state.values_.parts;
  if (isFirst) current_ = state.values_;
  Change(fn, commands, *current_, state.values_, isFirst).record();
  last_ = &state;
}

}  // namespace skua
