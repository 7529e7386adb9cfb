#include "commands/attachments.h"

#include <bit>
#include <cfloat>
#include <cmath>

#include "commands/attachment_clears.h"
#include "device/requirements.h"
#include "resources/texture_view.h"

namespace skua {
namespace {

using command::Attachment;

bool isTransient(const TextureView& view) {
  return view.usage() & WGPUTextureUsage_TransientAttachment;
}

const char* aspectOf(Attachment::Role role) {
  return role == Attachment::Depth ? "depth" : "stencil";
}

// The name of the descriptor's member for an attachment's "Load" or "Store" operation.
std::string operationName(Attachment::Role role, std::string_view operation) {
  if (role == Attachment::Color) {
    return operation == "Load" ? "loadOp" : "storeOp";
  }
  return format("{}{}Op", aspectOf(role), operation);
}

// Where an attachment is in the descriptor.
std::string placeOf(const Attachment& attachment) {
  if (attachment.role == Attachment::Depth || attachment.role == Attachment::Stencil) {
    return "depthStencilAttachment";
  }
  return format("colorAttachments[{}]{}", attachment.index,
                attachment.role == Attachment::Resolve ? ".resolveTarget" : "");
}

// WebGPU, "Color Attachments", "renderable texture view".
Result<> validateRenderable(const Device& device, const TextureView* view, const char* role) {
  TRY(validateUse(device, view, role));
  TRY(validateUsage(*view, view->usage(), WGPUTextureUsage_RenderAttachment));
  const Subresources& part = view->subresources();
  constexpr WGPUFeatureName kMultiview = WGPUFeatureName_SkuaMultiview;
  REQUIRE(part.levelCount == 1 && (part.layerCount == 1 || device.has(kMultiview)),
          "{} has {} mip levels and {} layers, but an attachment has one of each{}", *view,
          part.levelCount, part.layerCount,
          part.levelCount == 1 ? format("; more layers need {}", NamedFeature{device, kMultiview})
                               : "");
  REQUIRE(part.aspectMask == view->texture().format().aspects,
          "{} must have every aspect of its texture's format, {}", *view,
          view->texture().formatName());
  REQUIRE(!view->isSwizzled(), "{} is swizzled, which an attachment cannot be", *view);
  return {};
}

// WebGPU, "Numeric conversions from JavaScript to WGSL".
Result<VkClearValue> toClearValue(const WGPUColor& color, const vk::Format& format) {
  const double components[] = {color.r, color.g, color.b, color.a};
  VkClearValue value{};
  for (uint32_t i = 0; i < 4; ++i) {
    const double component = components[i];
    REQUIRE(std::isfinite(component), "clearValue has the component {}", component);
    if (i >= format.components) {
      continue;
    }
    if (format.kind == vk::ScalarKind::Float) {
      value.color.float32[i] = static_cast<float>(std::clamp<double>(component, -FLT_MAX, FLT_MAX));
      continue;
    }
    const double integer = std::trunc(component);
    const bool isSigned = format.kind == vk::ScalarKind::Sint;
    REQUIRE(isSigned ? integer >= INT32_MIN && integer <= INT32_MAX
                     : integer >= 0 && integer <= UINT32_MAX,
            "clearValue has the component {}, which is no {} for the format {}", component,
            isSigned ? "i32" : "u32", format.format);
    value.color.uint32[i] = static_cast<uint32_t>(static_cast<int64_t>(integer));
  }
  return value;
}

}  // namespace

Result<> Attachments::add(const Device& device, Tracker& tracker,
                          const WGPURenderPassDescriptor& desc) {
  REQUIRE_ARRAY(desc.colorAttachments, desc.colorAttachmentCount);
  REQUIRE(desc.colorAttachmentCount <= device.limits().maxColorAttachments,
          "{} colorAttachments exceed {}", desc.colorAttachmentCount,
          NamedLimit(device, &WGPULimits::maxColorAttachments));
  if (desc.nextInChain) {
    TRY_ASSIGN(targets_.layout.viewMask,
               viewMaskOf(device, findInChain<WGPUSkuaMultiviewState>(desc)));
  }
  for (size_t i = 0; i < desc.colorAttachmentCount; ++i) {
    if (desc.colorAttachments[i].view) {
      TRY_WITHIN(addColor(device, tracker, static_cast<uint8_t>(i), desc.colorAttachments[i]),
                 "colorAttachments[{}]", i);
    }
  }
  if (desc.depthStencilAttachment) {
    TRY_WITHIN(addDepthStencil(device, tracker, *desc.depthStencilAttachment),
               "depthStencilAttachment");
  }
  return validate(device, targets_.layout);
}

Result<> Attachments::addColor(const Device& device, Tracker& tracker, uint8_t index,
                               const WGPURenderPassColorAttachment& color) {
  TRY(validateChain(color));
  const TextureView* view = fromApi(color.view);
  TRY(validateRenderable(device, view, "view"));
  REQUIRE(view->format().isColor(), "{} has the format {}, which is no colour format", *view,
          view->format().format);
  if (view->texture().is3D()) {
    const uint32_t depth =
        view->texture().logicalSize(view->subresources().baseMipLevel).depthOrArrayLayers;
    REQUIRE(color.depthSlice != WGPU_DEPTH_SLICE_UNDEFINED, "the 3D {} needs a depthSlice", *view);
    REQUIRE(color.depthSlice < depth, "depthSlice {} is not among the {} of {}", color.depthSlice,
            depth, *view);
  } else {
    REQUIRE(color.depthSlice == WGPU_DEPTH_SLICE_UNDEFINED,
            "depthSlice is {}, but {} is not 3D; use {}", color.depthSlice, *view,
            spelled("WGPU_DEPTH_SLICE_UNDEFINED"));
  }
  Operations operations{color.loadOp, color.storeOp};
  if (color.loadOp == WGPULoadOp_Clear) {
    TRY_ASSIGN(operations.clearValue, toClearValue(color.clearValue, view->format()));
  }
  TRY(matchOthers(*view, false));
  targets_.layout.colorFormats[index] = view->format().format;
  TRY(append(tracker,
             {.role = Attachment::Color,
              .index = index,
              .subresources = view->subresources(),
              .view = view->attachmentKey(color.depthSlice)},
             *view, operations));
  return color.resolveTarget
             ? addResolve(device, tracker, index, *view, fromApi(color.resolveTarget))
             : Result<>();
}

Result<> Attachments::addResolve(const Device& device, Tracker& tracker, uint8_t index,
                                 const TextureView& source, const TextureView* target) {
  TRY(validateRenderable(device, target, "resolveTarget"));
  REQUIRE(source.texture().sampleCount() > 1,
          "{} has a resolveTarget, but is not multisampled: its sampleCount is 1", source);
  REQUIRE(
      target->texture().sampleCount() == 1 && !target->texture().is3D() && !isTransient(*target),
      "the resolveTarget, {}, cannot be multisampled, 3D or transient, but it has the sampleCount "
      "{}, the dimension {} and the usage {}",
      *target, target->texture().sampleCount(), target->texture().dimension(),
      textureUsageText(target->usage()));
  REQUIRE(target->format().format == source.format().format,
          "{} has the format {}, but its resolveTarget has {}", source, source.format().format,
          target->format().format);
  REQUIRE(target->format().resolve, "the format {} cannot be resolved{}", target->format().format,
          withoutFeature(device, target->format().format, &vk::Format::resolve));
  TRY(matchOthers(*target, true));
  return append(tracker,
                {.role = Attachment::Resolve,
                 .index = index,
                 .subresources = target->subresources(),
                 .view = target->attachmentKey(0)},
                *target, {WGPULoadOp_Clear, WGPUStoreOp_Store});
}

Result<> Attachments::addDepthStencil(const Device& device, Tracker& tracker,
                                      const WGPURenderPassDepthStencilAttachment& attachment) {
  TRY(validateChain(attachment));
  const TextureView* view = fromApi(attachment.view);
  TRY(validateRenderable(device, view, "view"));
  REQUIRE(!view->format().isColor(), "{} has the format {}, which has neither depth nor stencil",
          *view, view->format().format);
  const bool clearsDepth = attachment.depthLoadOp == WGPULoadOp_Clear;
  const float depth = attachment.depthClearValue;
  REQUIRE(clearsDepth ? depth >= 0 && depth <= 1 : !std::isinf(depth),
          "depthClearValue is {}, not between 0 and 1{}", depth,
          std::isnan(depth) ? format("; it must be set, since depthLoadOp is {}", WGPULoadOp_Clear)
                            : "");
  TRY(matchOthers(*view, false));

  targets_.layout.depthStencilFormat = view->format().format;
  targets_.depthReadOnly = attachment.depthReadOnly;
  targets_.stencilReadOnly = attachment.stencilReadOnly;
  const VkClearValue clear{
      .depthStencil = {clearsDepth ? depth : 0, attachment.stencilClearValue & 0xff}};
  TRY_WITHIN(
      addAspect(tracker, Attachment::Depth, *view,
                {attachment.depthLoadOp, attachment.depthStoreOp, targets_.depthReadOnly, clear}),
      "depth");
  TRY_WITHIN(addAspect(tracker, Attachment::Stencil, *view,
                       {attachment.stencilLoadOp, attachment.stencilStoreOp,
                        targets_.stencilReadOnly, clear}),
             "stencil");
  return {};
}

Result<> Attachments::addAspect(Tracker& tracker, Attachment::Role role, const TextureView& view,
                                const Operations& operations) {
  Subresources part = view.subresources();
  part.aspectMask &=
      role == Attachment::Depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
  if (part.aspectMask == 0 || operations.readOnly) {
    REQUIRE(operations.load == WGPULoadOp_Undefined && operations.store == WGPUStoreOp_Undefined,
            "its load and store operations must be {}, since {}, but {}LoadOp is {} and "
            "{}StoreOp is {}",
            WGPULoadOp_Undefined,
            part.aspectMask == 0
                ? format("the format has no such aspect ({})", view.format().format)
                : format("it is read-only ({}ReadOnly is set)", aspectOf(role)),
            aspectOf(role), operations.load, aspectOf(role), operations.store);
  }
  if (part.aspectMask == 0) {
    return {};
  }
  return append(tracker, {.role = role, .subresources = part, .view = view.attachmentKey(0)}, view,
                operations);
}

// Without a mask from the descriptor, a pass whose attachments have several layers draws to all.
Result<> Attachments::chooseViews(const TextureView& first) {
  const uint32_t most = maxViewCountOf(first.device().adapter().physical());
  REQUIRE(layerCount_ <= most, "{} has {} layers, which exceeds the adapter's maxViewCount of {}",
          first, layerCount_, most);
  const uint32_t all = UINT32_MAX >> (32 - layerCount_);
  uint32_t& mask = targets_.layout.viewMask;
  REQUIRE((mask & ~all) == 0, "viewMask {:#x} has a view past the {} layers of {}", mask,
          layerCount_, first);
  mask = mask == 0 ? all : mask;
  skipsLayers_ = mask != all;
  return {};
}

// All attachments have one size and sample count (WebGPU, "Render Pass Encoder Creation").
Result<> Attachments::matchOthers(const TextureView& view, bool isResolveTarget) {
  const WGPUExtent3D size = view.texture().logicalSize(view.subresources().baseMipLevel);
  const uint32_t sampleCount = view.texture().sampleCount();
  if (list_.empty()) {
    extent_ = {size.width, size.height};
    targets_.layout.sampleCount = sampleCount;
    layerCount_ = view.subresources().layerCount;
    if (layerCount_ != 1 || targets_.layout.viewMask != 0) [[unlikely]] {
      TRY(chooseViews(view));
    }
  }
  REQUIRE(view.subresources().layerCount == layerCount_,
          "{} has {} layers, but the attachments before it have {}", view,
          view.subresources().layerCount, layerCount_);
  REQUIRE(size.width == extent_.width && size.height == extent_.height,
          "{} is {}x{}, but the attachments before it are {}x{}", view, size.width, size.height,
          extent_.width, extent_.height);
  REQUIRE(isResolveTarget || sampleCount == targets_.layout.sampleCount,
          "{} has the sampleCount {}, but the attachments before it have {}", view, sampleCount,
          targets_.layout.sampleCount);
  return {};
}

// Validates the load and store operations, fills in the rest of `attachment`, and lists it.
Result<> Attachments::append(Tracker& tracker, Attachment attachment, const TextureView& view,
                             const Operations& operations) {
  const bool clears = operations.load == WGPULoadOp_Clear;
  const bool discards = operations.store == WGPUStoreOp_Discard;
  REQUIRE(operations.readOnly || clears || operations.load == WGPULoadOp_Load,
          "the load operation is {}, not {} or {}; set {} for {}", operations.load, WGPULoadOp_Load,
          WGPULoadOp_Clear, operationName(attachment.role, "Load"), view);
  REQUIRE(operations.readOnly || discards || operations.store == WGPUStoreOp_Store,
          "the store operation is {}, not {} or {}; set {} for {}", operations.store,
          WGPUStoreOp_Store, WGPUStoreOp_Discard, operationName(attachment.role, "Store"), view);
  REQUIRE(!isTransient(view) || (clears && discards),
          "{} is transient, so it must be cleared and discarded, but its operations are {} and {}",
          view, operations.load, operations.store);

  // A slice is only part of a subresource: the rest must be defined, and must stay so.
  Texture& texture = view.texture();
  const bool isSlice = texture.is3D();
  attachment.usage = operations.readOnly ? kAttachmentRead : kAttachment;
  attachment.texture = tracker.list(texture);
  tracker.use({{attachment.texture, attachment.subresources}, attachment.usage},
              clears && !isSlice && !skipsLayers_ ? Contents::Overwritten : Contents::Needed);
  attachment.zeroAfterwards = discards && isSlice;
  attachment.isClearedByDispatch = clears && attachment.role == Attachment::Color &&
                                   layerCount_ == 1 && AttachmentClears::suits(texture, extent_);
  attachment.loadOp = clears ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD;
  attachment.storeOp = operations.readOnly    ? VK_ATTACHMENT_STORE_OP_NONE
                       : discards && !isSlice ? VK_ATTACHMENT_STORE_OP_DONT_CARE
                                              : VK_ATTACHMENT_STORE_OP_STORE;
  attachment.clearValue = operations.clearValue;

  for (const Attachment& other : list_) {
    REQUIRE(other.texture != attachment.texture ||
                !overlap(other.subresources, attachment.subresources) ||
                (isSlice && other.view.baseLayer != attachment.view.baseLayer),
            "{} is the same part of its texture as an attachment before it, {}", view,
            placeOf(other));
  }
  list_.push_back(attachment);
  return {};
}

void Attachments::discard(Tracker& tracker) const {
  for (const Attachment& attachment : list_) {
    if (attachment.storeOp != VK_ATTACHMENT_STORE_OP_DONT_CARE) {
      continue;
    }
    for (const uint32_t view : SetBits(std::max(targets_.layout.viewMask, 1U))) {
      Subresources layer = attachment.subresources;
      layer.baseArrayLayer += view;
      layer.layerCount = 1;
      tracker.discard({attachment.texture, layer});
    }
  }
}

}  // namespace skua
