// The translator's part for argument checks, and for the indirect draws that follow them.

#include "commands/render_bundle.h"
#include "commands/translator.h"

namespace skua {

void Translator::addCheck(uint32_t index) {
  const ArgumentCheck& check = recording_.checks[index];
  if (const BufferNumber* number = std::get_if<BufferNumber>(&check.source)) {
    recording_.checked.add(index, check, buffer(*number));
  } else {
    const vk::BufferRange& shadow = querySet(std::get<QuerySetNumber>(check.source)).shadow;
    recording_.checked.add(index, check, {shadow.buffer, shadow.offset});
  }
}

Result<> Translator::runChecks(bool followsBarrier) {
  TRY(recording_.checked.closeGroup());
  if (!followsBarrier) {
    barriers_.wait();
  }
  recording_.checked.recordGroup(commands_, barriers_);
  barriers_.waitForChecks();
  return {};
}

// The checks of the pass itself and those of its bundles share the barriers before and after them.
// The first also keeps a bundle's checks from overwriting values that an earlier pass still reads.
Result<> Translator::runChecksOfPass() {
  if (pass_->checkCount == 0 && pass_->checkedBundleCount == 0) {
    return {};
  }
  if (!followsBarrier_) {
    barriers_.wait();
  }
  const CheckedArguments* previous = nullptr;
  const auto run = [&](const CheckedArguments& group) {
    if (previous && (previous->spansBuffers() || group.spansBuffers())) {
      barriers_.wait();
    }
    group.recordGroup(commands_, barriers_);
    previous = &group;
  };

  if (pass_->checkCount != 0) {
    for (uint32_t i = 0; i < pass_->checkCount; ++i) {
      addCheck(pass_->firstCheck + i);
    }
    TRY(recording_.checked.closeGroup());
    run(recording_.checked);
  }
  for (uint32_t i = 0; i < pass_->checkedBundleCount; ++i) {
    run(recording_.checkedBundles[pass_->firstCheckedBundle + i]->recording().checked);
  }
  barriers_.waitForChecks();
  return {};
}

BufferPlace Translator::argumentsOf(const command::DrawIndirect& draw) const {
  if (draw.check != kNoIndex) {
    return bundleStart_.checked->placeOf(bundleStart_.check + draw.check);
  }
  const BufferPlace& start = buffer(draw.buffer);
  return {start.buffer, start.offset + draw.offset};
}

void Translator::translate(const command::DrawIndirect& draw) {
  const BufferPlace arguments = argumentsOf(draw);
  (draw.indexed ? fn_.CmdDrawIndexedIndirect : fn_.CmdDrawIndirect)(
      commands_, arguments.buffer, arguments.offset, draw.count, draw.stride);
}

void Translator::translate(const command::MultiDraw& draw) {
  const BufferPlace arguments = argumentsOf(draw.draws);
  const BufferPlace count = recording_.checked.placeOf(draw.countCheck);
  (draw.draws.indexed ? fn_.CmdDrawIndexedIndirectCount : fn_.CmdDrawIndirectCount)(
      commands_, arguments.buffer, arguments.offset, count.buffer, count.offset, draw.draws.count,
      draw.draws.stride);
}

}  // namespace skua
