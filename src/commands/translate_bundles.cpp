// The translator's part for bundles. A bundle's commands are translated in place, like the pass's
// own. But where a pass does nothing except run large bundles that it has run before, it executes
// their replays. It is all or nothing, because Vulkan cannot mix the two in one pass.

#include "commands/render_bundle.h"
#include "commands/translator.h"

namespace skua {
namespace {

// Below this many draws for each bundle, a command pool apiece costs more than it saves.
constexpr uint64_t kLeastDrawsToReplay = 32;

// Reads the next command if it sets dynamic state, and returns whether it did.
bool readState(CommandList::Reader& reader, DynamicState& state) {
  switch (reader.peek()) {
    case Op::SetViewport: state.viewport = reader.read<command::SetViewport>().viewport; break;
    case Op::SetScissor: state.scissor = reader.read<command::SetScissor>().rectangle; break;
    case Op::SetBlendConstant:
      state.blendConstant = reader.read<command::SetBlendConstant>().color;
      break;
    case Op::SetStencilReference:
      state.stencilReference = reader.read<command::SetStencilReference>().reference;
      break;
    default: return false;
  }
  return true;
}

}  // namespace

void Translator::translate(const command::ExecuteBundle& execute) {
  const CommandList& commands = execute.bundle->recording().commands;
  recording_.translatedBytes += commands.size();
  translateBindsAndDraws(CommandList::Reader(commands), {execute.firstBuffer, execute.firstCheck});
}

// Reads the rest of the pass, less its end. Returns false if it has anything else to do.
bool Translator::listBundleRuns(CommandList::Reader& reader, BundleRuns& runs) const {
  DynamicState state = initialState();
  uint64_t drawCount = 0;
  while (reader.peek() != Op::EndRenderPass) {
    if (reader.peek() == Op::ExecuteBundle) {
      const auto& execute = reader.read<command::ExecuteBundle>();
      runs.push_back({&execute, state});
      drawCount += execute.bundle->drawCount();
    } else if (!readState(reader, state)) {
      return false;
    }
  }
  return !runs.empty() && drawCount >= kLeastDrawsToReplay * runs.size();
}

Result<> Translator::findReplays(CommandList::Reader& reader, ReplayList& replays) {
  // Checked arguments lie in scratch memory that belongs to this recording.
  const auto isCleared = [](const command::Attachment& each) { return each.zeroAfterwards; };
  CommandList::Reader ahead = reader;
  BundleRuns runs;
  if (pass_->checkCount != 0 || std::any_of(attachments_.begin(), attachments_.end(), isCleared) ||
      !listBundleRuns(ahead, runs)) {
    return {};
  }

  for (const auto& [execute, state] : runs) {
    Replays& known = execute->bundle->replays();
    Replays::Found found = known.visit(state);
    if (found.shouldRecord) {
      TRY_ASSIGN(found.replay, recordReplay(*execute, state));
      known.keep(state, found.replay);
    }
    if (found.replay) {
      replays.push_back(found.replay->pool.commandBuffer());
      recording_.replays.push_back(std::move(found.replay));
    }
  }
  if (replays.size() == runs.size()) {
    reader = ahead;
  } else {
    replays.clear();
  }
  return {};
}

Result<Ref<Replay>> Translator::recordReplay(const command::ExecuteBundle& execute,
                                             const DynamicState& state) {
  std::array<VkFormat, kMaxColorAttachments> colorFormats{};
  VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .pColorAttachmentFormats = colorFormats.data(),
      .rasterizationSamples =
          static_cast<VkSampleCountFlagBits>(execute.bundle->targets().layout.sampleCount)};
  for (const command::Attachment& attachment : attachments_) {
    const VkFormat format = attachment.view.format;
    switch (attachment.role) {
      case command::Attachment::Color:
        colorFormats[attachment.index] = format;
        rendering.colorAttachmentCount = attachment.index + 1;
        break;
      case command::Attachment::Depth: rendering.depthAttachmentFormat = format; break;
      case command::Attachment::Stencil: rendering.stencilAttachmentFormat = format; break;
      case command::Attachment::Resolve: break;
    }
  }

  auto replay =
      makeRef<Replay>(device_.vulkan(),
                      vk::CommandPool::estimatedBytes(execute.bundle->recording().commands.size()));
  TRY_ASSIGN(VkCommandBuffer secondary, replay->pool.beginSecondary(rendering));
  VkCommandBuffer primary = std::exchange(commands_, secondary);
  const bool hadRenderPipeline = std::exchange(hasRenderPipeline_, true);
  setState(state);
  translate(execute);
  hasRenderPipeline_ = hadRenderPipeline;
  commands_ = primary;
  TRY(replay->pool.end());
  return replay;
}

}  // namespace skua
