#include "commands/render_pass.h"

#include <cfloat>
#include <cmath>

#include "commands/render_bundle.h"
#include "device/requirements.h"
#include "resources/query_set.h"

namespace skua {
namespace {

constexpr size_t kBundlesPrefetchedAhead = 6;
constexpr size_t kPrefetchedBytesOfBundle = 192;  // As far as its outline.

// Vulkan resets a query only outside render passes, so one pass can write it only once.
Result<> validateDistinct(std::span<QueryStep> queries, const Tracker& tracker) {
  const auto key = [](const QueryStep& step) { return std::pair(step.querySet, step.index); };
  std::sort(queries.begin(), queries.end(), [&](auto a, auto b) { return key(a) < key(b); });
  for (size_t i = 1; i < queries.size(); ++i) {
    REQUIRE(key(queries[i]) != key(queries[i - 1]),
            "this pass writes the query {} of a set twice: {}", queries[i].index,
            *tracker.resources().at(queries[i].querySet).resource);
  }
  return {};
}

// Under multiview, Vulkan has a query take one index for each view. Returns the end of those.
Result<uint32_t> endOfQuery(const QuerySet& set, uint32_t index, uint32_t viewMask) {
  const uint32_t end = index + (viewMask == 0 ? 1 : std::popcount(viewMask));
  REQUIRE(end <= set.count(),
          "the pass has {} views, so a query takes the indices {} to {}, but {} has only {}",
          end - index, index, end - 1, set, set.count());
  return end;
}

}  // namespace

RenderPassEncoder::RenderPassEncoder(CommandEncoder& parent, const WGPURenderPassDescriptor& desc,
                                     const char* call)
    : Pass(parent, WGPUSkuaObjectType_RenderPassEncoder, desc.label) {
  start(call, desc, [&] { return begin(desc); });
}

// WebGPU, "Pass Encoding" and "Render Pass Encoder Creation".
Result<> RenderPassEncoder::begin(const WGPURenderPassDescriptor& desc) {
  TRY(validateChain(desc));
  if (const auto* limit = findInChain<WGPURenderPassMaxDrawCount>(desc)) {
    maxDrawCount_ = limit->maxDrawCount;
  }
  recording().activities |= kRendering;
  recording().fence();
  tracker().beginPassScope();
  TRY(attachments_.add(device(), tracker(), desc));
  targets_ = attachments_.targets();
  for (const command::Attachment& attachment : attachments_.list()) {
    recording().activities |= attachment.isClearedByDispatch ? kDispatches : 0;
  }

  QuerySetNumber occlusionNumber = QuerySetNumber::None;
  if (QuerySet* set = fromApi(desc.occlusionQuerySet)) {
    TRY(validateUse(device(), set, "occlusionQuerySet"));
    REQUIRE(set->queryType() == WGPUQueryType_Occlusion,
            "the occlusionQuerySet, {}, has {} queries", *set, set->queryType());
    occlusionSet_ = set;
    occlusionNumber = tracker().list(*set);
    recording().activities |= kTransfers;
    writtenQueries_.resize(set->count());
  }

  begin_ = commands().append(command::BeginRenderPass{
      .extent = attachments_.extent(),
      .viewMask = targets_.layout.viewMask,
      .attachmentCount = static_cast<uint32_t>(attachments_.list().size()),
      .firstCheck = static_cast<uint32_t>(recording().checks.size()),
      .occlusionSet = occlusionNumber,
      .firstOcclusionQuery = static_cast<uint32_t>(recording().occlusionQueries.size()),
      .firstRenderQuery = static_cast<uint32_t>(recording().renderQueries.size()),
      .firstCheckedBundle = static_cast<uint32_t>(recording().checkedBundles.size())});
  commands().appendArray(attachments_.list());
  return {};
}

// WebGPU, "Render Passes", "Finalization".
Result<> RenderPassEncoder::endContents() {
  TRY(validateScope());
  REQUIRE(!activeQuery_, "the occlusion query {} has not ended", *activeQuery_);
  REQUIRE(drawCount_ <= maxDrawCount_,
          "{} draws exceed maxDrawCount {}\nthe pass's descriptor sets it with {}", drawCount_,
          maxDrawCount_, spelled("WGPURenderPassMaxDrawCount"));

  command::BeginRenderPass& begin = commands().at(begin_);
  begin.shaderLevel = tracker().shaderLevel();
  begin.entry = tracker().endScope();
  begin.checkCount = static_cast<uint32_t>(recording().checks.size()) - begin.firstCheck;
  begin.occlusionQueryCount =
      static_cast<uint32_t>(recording().occlusionQueries.size()) - begin.firstOcclusionQuery;
  std::vector<const RenderBundle*>& bundles = recording().checkedBundles;
  std::sort(bundles.begin() + begin.firstCheckedBundle, bundles.end());
  bundles.erase(std::unique(bundles.begin() + begin.firstCheckedBundle, bundles.end()),
                bundles.end());
  begin.checkedBundleCount = static_cast<uint32_t>(bundles.size()) - begin.firstCheckedBundle;
  const auto others = std::span(recording().renderQueries).subspan(begin.firstRenderQuery);
  begin.renderQueryCount = static_cast<uint32_t>(others.size());
  TRY(validateDistinct(others, tracker()));
  commands().append(command::EndRenderPass{});
  attachments_.discard(tracker());
  return {};
}

// WebGPU, "Rasterization state", has the rules of this method and the next three.
Result<> RenderPassEncoder::setViewport(const VkViewport& viewport) {
  const auto [x, y, width, height, minDepth, maxDepth] = viewport;
  const double maxSize = device().limits().maxTextureDimension2D;
  const double range = 2 * maxSize;
  REQUIRE(width >= 0 && width <= maxSize && height >= 0 && height <= maxSize,
          "the size {}x{} is not between 0 and {}", width, height,
          NamedLimit(device(), &WGPULimits::maxTextureDimension2D));
  REQUIRE(x >= -range && y >= -range && double{x} + width <= range - 1 &&
              double{y} + height <= range - 1,
          "{}x{} at ({}, {}) reaches outside {} to {}, which is twice {}", width, height, x, y,
          -range, range - 1, NamedLimit(device(), &WGPULimits::maxTextureDimension2D));
  REQUIRE(0 <= minDepth && minDepth <= maxDepth && maxDepth <= 1,
          "minDepth {} and maxDepth {} must be in order, and between 0 and 1", minDepth, maxDepth);
  commands().append(command::SetViewport{.viewport = viewport});
  return {};
}

Result<> RenderPassEncoder::setScissorRect(uint32_t x, uint32_t y, uint32_t width,
                                           uint32_t height) {
  const VkExtent2D extent = attachments_.extent();
  REQUIRE(fitsIn(x, width, extent.width) && fitsIn(y, height, extent.height),
          "{}x{} at ({}, {}) does not fit in the attachments, which are {}x{}", width, height, x, y,
          extent.width, extent.height);
  commands().append(command::SetScissor{
      .rectangle = {{static_cast<int32_t>(x), static_cast<int32_t>(y)}, {width, height}}});
  return {};
}

Result<> RenderPassEncoder::setBlendConstant(const WGPUColor* color) {
  REQUIRE(color, "color is null");
  command::SetBlendConstant command;
  float* next = command.color.data();
  for (const double component : {color->r, color->g, color->b, color->a}) {
    REQUIRE(std::isfinite(component), "color has the component {}", component);
    *next++ = static_cast<float>(std::clamp<double>(component, -FLT_MAX, FLT_MAX));
  }
  commands().append(command);
  return {};
}

Result<> RenderPassEncoder::setStencilReference(uint32_t reference) {
  commands().append(command::SetStencilReference{.reference = reference & 0xff});
  return {};
}

// WebGPU, "Render Passes", "Queries".
Result<> RenderPassEncoder::beginOcclusionQuery(uint32_t index) {
  TRY(validateQuery(device(), occlusionSet_, "the pass's occlusionQuerySet",
                    WGPUQueryType_Occlusion, index));
  TRY_ASSIGN(const uint32_t end, endOfQuery(*occlusionSet_, index, targets_.layout.viewMask));
  for (uint32_t each = index; each < end; ++each) {
    REQUIRE(!writtenQueries_[each], "this pass has written the query {} already, in {}", each,
            *occlusionSet_);
    writtenQueries_[each] = true;
    recording().queries.add(commands().at(begin_).occlusionSet, occlusionSet_->count(), each);
    recording().occlusionQueries.push_back(each);
  }
  REQUIRE(!activeQuery_, "the occlusion query {} has not ended", *activeQuery_);
  activeQuery_ = index;
  commands().append(command::OcclusionQuery{.begins = true, .index = index});
  return {};
}

Result<> RenderPassEncoder::endOcclusionQuery() {
  REQUIRE(activeQuery_, "no occlusion query has begun");
  commands().append(command::OcclusionQuery{.begins = false, .index = *activeQuery_});
  activeQuery_.reset();
  return {};
}

Result<> RenderPassEncoder::recordQueryStep(QueryStep::Kind kind, QuerySet& set, uint32_t index) {
  const QueryStep step{kind, tracker().list(set), index};
  TRY_ASSIGN(const uint32_t end, endOfQuery(set, index, targets_.layout.viewMask));
  for (uint32_t each = index; each < end && kind != QueryStep::End; ++each) {
    recording().queries.add(step.querySet, set.count(), each);
    recording().renderQueries.push_back({kind, step.querySet, each});
  }
  recording().activities |= kTransfers;
  commands().append(command::RenderQuery{.step = step});
  return {};
}

// WebGPU, "Render Passes", "Bundles".
Result<> RenderPassEncoder::executeBundles(size_t bundleCount, const WGPURenderBundle* bundles) {
  REQUIRE_ARRAY(bundles, bundleCount);
  for (size_t i = 0; i < bundleCount; ++i) {
    if (i + kBundlesPrefetchedAhead < bundleCount) {
      prefetch<kPrefetchedBytesOfBundle>(bundles[i + kBundlesPrefetchedAhead]);
    }
    TRY_WITHIN(execute(fromApi(bundles[i])), "bundles[{}]", i);
  }
  resetBindings();
  return {};
}

Result<> RenderPassEncoder::execute(const RenderBundle* bundle) {
  TRY(validateUse(device(), bundle, "the bundle"));
  const RenderTargets& its = bundle->targets();
  if (its.layout != targets_.layout) [[unlikely]] {
    return mismatchedAttachments(*bundle, its.layout, *this, targets_.layout);
  }
  REQUIRE(its.depthReadOnly || !targets_.depthReadOnly,
          "the pass has depthReadOnly set, but {} not", *bundle);
  REQUIRE(its.stencilReadOnly || !targets_.stencilReadOnly,
          "the pass has stencilReadOnly set, but {} not", *bundle);

  const RenderBundle::Outline& outline = bundle->outline();
  prefetch<128>(outline.commands.address());  // For the translator.
  const BufferNumber firstBuffer = tracker().listAndUse(*bundle, outline.uses);
  const uint32_t firstProbeContext =
      outline.hasProbes ? addProbeContexts(*bundle->recording().probes) : kNoIndex;
  commands().append(
      command::ExecuteBundle{.isLarge = bundle->isLarge(),
                             .firstProbeContext = firstProbeContext,
                             .bundle = bundle,
                             .commands = outline.commands,
                             .firstBuffer = firstBuffer,
                             .firstCheck = static_cast<uint32_t>(recording().checks.size())});
  if (outline.hasChecks) {
    addChecksOf(*bundle, firstBuffer);
  }
  commands().at(begin_).hasLargeBundle |= bundle->isLarge();
  recording().activities |= outline.activities;
  recording().bundleBytes += outline.commands.bytesLeft();
  drawCount_ += bundle->drawCount();
  return {};
}

void RenderPassEncoder::addChecksOf(const RenderBundle& bundle, BufferNumber firstBuffer) {
  if (bundle.isLarge()) {
    recording().checkedBundles.push_back(&bundle);
    return;
  }
  for (ArgumentCheck check : bundle.recording().checks) {
    check.source = numberInPass(firstBuffer, std::get<BufferNumber>(check.source));
    recording().addCheck(check);
  }
}

}  // namespace skua
