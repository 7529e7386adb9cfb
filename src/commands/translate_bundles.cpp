// The translator's part for bundles. A bundle's commands are translated in place, like the pass's
// own. But a pass that does nothing except run large bundles that have run before executes their
// secondary command buffers instead (secondary_cache.h). It does so for all of its bundles or for
// none, because Vulkan cannot mix secondary command buffers with other commands in one pass.

#include "commands/render_bundle.h"
#include "commands/translator.h"

namespace skua {
namespace {

// There is one of these for each command with the role DynamicState.
void applyTo(DynamicState& state, const command::SetViewport& set) {
  state.viewport = set.viewport;
}
void applyTo(DynamicState& state, const command::SetScissor& set) { state.scissor = set.rectangle; }
void applyTo(DynamicState& state, const command::SetBlendConstant& set) {
  state.blendConstant = set.color;
}
void applyTo(DynamicState& state, const command::SetStencilReference& set) {
  state.stencilReference = set.reference;
}

}  // namespace

void Translator::translate(const command::ExecuteBundle& execute) {
  const Recording& ofBundle = execute.bundle->recording();
  recording_.translatedBytes += ofBundle.commands.size();
  const BundleStart outside = bundleStart_;
  bundleStart_ = execute.bundle->isLarge()
                     ? BundleStart{execute.firstBuffer, 0, &ofBundle.checked}
                     : BundleStart{execute.firstBuffer, execute.firstCheck, &recording_.checked};
  const CommandList::Reader rest = translateBindsAndDraws(CommandList::Reader(ofBundle.commands));
  SKUA_CHECK(rest.atEnd());
  bundleStart_ = outside;
}

// Reads the open pass up to its EndRenderPass. Returns whether it only runs bundles and sets
// dynamic state, and the bundles are large enough for secondary command buffers.
bool Translator::listBundleRuns(CommandList::Reader& reader, BundleRuns& runs) const {
  DynamicState state = initialState();
  uint64_t drawCount = 0;
  const auto note = [&]<typename Command>(const Command& next) {
    if constexpr (std::is_same_v<Command, command::ExecuteBundle>) {
      runs.push_back({&next, state});
      drawCount += next.bundle->drawCount();
      return true;
    } else if constexpr (Command::kProperties.role == command::Role::DynamicState) {
      applyTo(state, next);
      return true;
    } else {
      return false;
    }
  };
  while (reader.peek() != Op::EndRenderPass) {
    if (!command::visitNext(reader, note)) {
      return false;
    }
  }
  return !runs.empty() && drawCount >= RenderBundle::kFewestDrawsOfLarge * runs.size();
}

// If the pass that is beginning can consist of secondary command buffers alone, lists them and
// skips to the pass's EndRenderPass. Otherwise it leaves the list empty.
Result<> Translator::findSecondaries(SecondaryList& secondaries) {
  // Two things rule that out: checked arguments lie in scratch memory of this one recording, and a
  // discarded slice is zeroed by a command inside the pass.
  const auto isZeroed = [](const command::Attachment& each) { return each.zeroAfterwards; };
  CommandList::Reader ahead = reader_;
  BundleRuns runs;
  if (pass_->checkCount != 0 || std::any_of(attachments_.begin(), attachments_.end(), isZeroed) ||
      !listBundleRuns(ahead, runs)) {
    return {};
  }

  for (const BundleRun& run : runs) {
    SecondaryCache& cache = run.execute->bundle->secondaries();
    SecondaryCache::Found found = cache.visit(run.state);
    if (found.shouldRecord) {
      TRY_ASSIGN(found.secondary, recordSecondary(run));
      cache.keep(run.state, found.secondary);
    }
    if (found.secondary) {
      SKUA_CHECK(found.secondary->formats == attachmentFormats());
      secondaries.push_back(found.secondary->pool.commandBuffer());
      recording_.secondaries.push_back(std::move(found.secondary));
    }
  }
  if (secondaries.size() == runs.size()) {
    SKUA_CHECK(pass_->occlusionQueryCount == 0 && pass_->renderQueryCount == 0);
    reader_ = ahead;
  } else {
    secondaries.clear();
  }
  return {};
}

AttachmentFormats Translator::attachmentFormats() const {
  AttachmentFormats formats;
  for (const command::Attachment& attachment : attachments_) {
    const VkFormat format = attachment.view.format;
    switch (attachment.role) {
      case command::Attachment::Color:
        formats.colors[attachment.index] = format;
        formats.colorCount = attachment.index + 1;
        break;
      case command::Attachment::Depth: formats.depth = format; break;
      case command::Attachment::Stencil: formats.stencil = format; break;
      case command::Attachment::Resolve: break;
    }
  }
  return formats;
}

Result<Ref<Secondary>> Translator::recordSecondary(const BundleRun& run) {
  // Other recordings will execute the result, so it must refer to no memory of this one's.
  const RenderBundle& bundle = *run.execute->bundle;
  SKUA_CHECK(bundle.isLarge() || bundle.recording().checks.empty());

  auto secondary =
      makeRef<Secondary>(device_.vulkan(), attachmentFormats(),
                         vk::CommandPool::estimatedBytes(bundle.recording().commands.size()));
  const AttachmentFormats& formats = secondary->formats;
  const VkCommandBufferInheritanceRenderingInfo rendering{
      .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO,
      .colorAttachmentCount = formats.colorCount,
      .pColorAttachmentFormats = formats.colors.data(),
      .depthAttachmentFormat = formats.depth,
      .stencilAttachmentFormat = formats.stencil,
      .rasterizationSamples =
          static_cast<VkSampleCountFlagBits>(bundle.targets().layout.sampleCount)};
  TRY_ASSIGN(VkCommandBuffer commandBuffer, secondary->pool.beginSecondary(rendering));

  VkCommandBuffer primary = std::exchange(commands_, commandBuffer);
  const bool hadRenderPipeline = std::exchange(hasRenderPipeline_, true);
  setState(run.state);
  translate(*run.execute);
  hasRenderPipeline_ = hadRenderPipeline;
  commands_ = primary;
  TRY(secondary->pool.end());
  return secondary;
}

}  // namespace skua
