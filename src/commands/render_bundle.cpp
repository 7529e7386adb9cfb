#include "commands/render_bundle.h"

#include "device/format_abilities.h"
#include "device/requirements.h"

namespace skua {
namespace {

// WebGPU, "Render Bundle Creation".
Result<AttachmentLayout> layoutOf(const Device& device,
                                  const WGPURenderBundleEncoderDescriptor& desc) {
  REQUIRE_ARRAY(desc.colorFormats, desc.colorFormatCount);
  REQUIRE(desc.colorFormatCount <= device.limits().maxColorAttachments, "{} colorFormats exceed {}",
          desc.colorFormatCount, NamedLimit(device, &WGPULimits::maxColorAttachments));
  TRY(validateSampleCount(device, desc.sampleCount, "sampleCount"));
  AttachmentLayout layout{.depthStencilFormat = desc.depthStencilFormat,
                          .sampleCount = desc.sampleCount};
  for (size_t i = 0; i < desc.colorFormatCount; ++i) {
    if (desc.colorFormats[i] != WGPUTextureFormat_Undefined) {
      TRY_ASSIGN(const vk::Format* format, device.findFormat(desc.colorFormats[i]));
      REQUIRE(isColorTarget(*format),
              "colorFormats[{}] is {}, which is no renderable colour format{}", i, format->format,
              withoutFeature(device, format->format, isColorTarget));
      layout.colorFormats[i] = format->format;
    }
  }
  if (desc.depthStencilFormat != WGPUTextureFormat_Undefined) {
    TRY_ASSIGN(const vk::Format* format, device.findFormat(desc.depthStencilFormat));
    REQUIRE(!format->isColor(), "depthStencilFormat is {}, which has neither depth nor stencil",
            format->format);
  }
  const bool isBare = layout == AttachmentLayout{.sampleCount = desc.sampleCount};
  if (!isBare || !device.allows(WGPUSkuaLenience_BundlesWithoutAttachments)) {
    TRY(validate(device, layout));
  }
  TRY(validateSampleCounts(device, layout));
  TRY_ASSIGN(layout.viewMask, viewMaskOf(device, findInChain<WGPUSkuaMultiviewState>(desc)));
  return layout;
}

// A bundle with a destroyed buffer is never translated, so it needs nothing prepared.
Result<> prepareChecks(Device& device, Recording& recording) {
  const SnatchGuard guard(device.snatchLock());
  for (uint32_t i = 0; i < recording.checks.size(); ++i) {
    const ArgumentCheck& check = recording.checks[i];
    const vk::BufferRange* raw =
        recording.tracker.resources().at(std::get<BufferNumber>(check.source)).raw(guard);
    if (!raw) {
      recording.checked.reset();
      return {};
    }
    recording.checked.add(i, check, {raw->buffer, raw->offset});
  }
  TRY(recording.checked.closeGroup());
  recording.checked.shrink_to_fit();
  return {};
}

}  // namespace

void RenderBundle::holdResources() noexcept {
  holdsResources_ = true;
  recording_->tracker.resources().addHolds();
}

void RenderBundle::releaseResources() noexcept {
  if (std::exchange(holdsResources_, false)) {
    recording_->tracker.resources().releaseHolds();
  }
}

Result<Ref<RenderBundleEncoder>> RenderBundleEncoder::create(
    Device& device, const WGPURenderBundleEncoderDescriptor& desc) {
  TRY(validateChain(desc));
  TRY_ASSIGN(const AttachmentLayout layout, layoutOf(device, desc));
  auto encoder = makeRef<RenderBundleEncoder>(device, desc);
  encoder->targets_ = {layout, desc.depthReadOnly != 0, desc.stencilReadOnly != 0};
  // A bundle lives long, so it does not take a spare recording, which may have grown large.
  encoder->owned_ = std::make_unique<Recording>(device);
  encoder->open(*encoder->owned_);
  encoder->tracker().beginPassScope();
  return encoder;
}

Result<Ref<RenderBundle>> RenderBundleEncoder::finish(const WGPURenderBundleDescriptor& desc) {
  TRY(close());
  TRY(validateChain(desc));
  TRY(validateScope());
  auto bundle = makeRef<RenderBundle>(*this, desc);
  bundle->recording_ = std::move(owned_);
  bundle->holdResources();
  bundle->targets_ = targets_;
  bundle->drawCount_ = drawCount_;
  Recording& recorded = *bundle->recording_;
  bundle->outline_ = {CommandList::Reader(recorded.commands), recorded.tracker.bundleUses(),
                      recorded.activities, !recorded.checks.empty(),
                      static_cast<bool>(recorded.probes)};
  bundle->outline_.uses.places = bundle->isLarge() ? &bundle->places_ : nullptr;
  if (trace::isOn()) [[unlikely]] {
    GpuTimer::countDrawsOfBundle(device(), recorded);
  }
  if (bundle->isLarge() && bundle->outline_.hasChecks) {
    TRY(prepareChecks(device(), recorded));
  }
  return bundle;
}

}  // namespace skua
