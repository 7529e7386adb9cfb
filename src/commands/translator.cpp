#include "commands/translator.h"

#include "commands/texture_clear.h"
#include "pipelines/pipeline_layout.h"
#include "resources/buffer.h"
#include "resources/query_set.h"

namespace skua {
namespace {

// A VkCommandBuffer costs the driver as much as several dispatches do. So while a program is
// collecting command buffers, the small ones wait for the submit, which puts them into one.
constexpr uint64_t kCollectedCommandBuffers = 4;
constexpr size_t kSmallCommandBytes = 512;

// What waits must need no memory of its own, since a submit cannot fail gently for lack of it.
bool shouldWaitForSubmit(Device& device, const Recording& recording) {
  return recording.commands.size() <= kSmallCommandBytes &&
         !(recording.activities & (kRendering | kIndirect)) &&
         recording.tracker.contentEvents().empty() &&
         device.ledger().countOf(WGPUSkuaObjectType_CommandBuffer) >= kCollectedCommandBuffers;
}

// Reads the Snatchable of everything that is used. Returns false if one is destroyed.
bool readHandles(Recording& recording, const SnatchGuard& guard) {
  const auto buffers = recording.tracker.buffers();
  recording.places.resize(std::max(recording.places.size(), buffers.size()));
  BufferPlace* place = recording.places.data();
  for (Buffer* buffer : buffers) {
    const vk::BufferRange* raw = buffer->raw(guard);
    if (!raw) {
      return false;
    }
    *place++ = {raw->buffer, raw->offset};
    if (!buffer->isAlwaysReady()) {
      recording.unsettledBuffers.push_back(buffer);
    }
  }

  const auto resources = recording.tracker.resources();
  recording.handles.resize(resources.size());
  for (size_t slot = 0; slot < resources.size(); ++slot) {
    Recording::Handle& handle = recording.handles[slot];
    const Resource& resource = *resources[slot].resource;
    bool alive = true;
    if (resources[slot].type == WGPUSkuaObjectType_Texture) {
      handle.texture = static_cast<const Texture&>(resource).raw(guard);
      alive = handle.texture != nullptr;
    } else if (resources[slot].type == WGPUSkuaObjectType_QuerySet) {
      handle.querySet = static_cast<const QuerySet&>(resource).raw(guard);
      alive = handle.querySet != nullptr;
    }
    if (!alive) {
      return false;
    }
  }
  return true;
}

}  // namespace

Result<> translate(Device& device, Recording& recording) {
  const size_t chunkCount =
      divideRoundingUp(recording.checks.size(), ArgumentKernel::kRecordsPerChunk);
  recording.chunks.reserve(chunkCount);
  while (recording.chunks.size() < chunkCount) {
    TRY_ASSIGN(auto chunk, device.part<ArgumentKernel>().takeChunk());
    recording.chunks.push_back(std::move(chunk));
  }
  for (MultiDraw& draw : recording.multiDraws) {
    TRY(device.part<MultiDrawKernel>().prepare(recording, draw));
  }
  if (!recording.tracker.lateClears().empty()) {
    recording.activities |= kTransfers;
  }

  const SnatchGuard guard(device.snatchLock());
  const SnatchLock::Ticket epoch = device.snatchLock().epoch(guard);
  if (!readHandles(recording, guard)) {
    return {};
  }
  recording.wholeAt = epoch;
  if (shouldWaitForSubmit(device, recording)) {
    return {};
  }
  recording.isTranslated = true;
  recording.translatedBytes = recording.commands.size();
  TRY_ASSIGN(VkCommandBuffer commandBuffer, recording.pool.begin());
  TRY(Translator(device, recording, commandBuffer).run());
  return recording.pool.end();
}

Translator::Translator(Device& device, Recording& recording, VkCommandBuffer commandBuffer)
    : device_(device),
      fn_(device.vulkan().fn),
      recording_(recording),
      commands_(commandBuffer),
      barriers_(fn_, commandBuffer, recording.activities) {}

Result<> Translator::run() {
  CommandList::Reader reader(recording_.commands);
  while (!reader.atEnd()) {
    TRY(translateNext(reader));
  }
  barriers_.close();
  if (recording_.timer) {
    recording_.timer->save(commands_);
  }
  return {};
}

Result<> Translator::translateNext(CommandList::Reader& reader) {
  switch (reader.peek()) {
    case Op::CopyBuffer: return translate(reader.read<command::CopyBuffer>());
    case Op::FillBuffer: return translate(reader.read<command::FillBuffer>());
    case Op::CopyBufferTexture: return translate(reader.read<command::CopyBufferTexture>());
    case Op::CopyTexture: return translate(reader.read<command::CopyTexture>());
    case Op::ResolveQueries: return translate(reader.read<command::ResolveQueries>());
    case Op::ScopedQuery: return translate(reader.read<command::ScopedQuery>());
    case Op::Dispatch: return translate(reader.read<command::Dispatch>());
    case Op::CheckDispatch: return translate(reader.read<command::CheckDispatch>());
    case Op::DispatchIndirect: translate(reader.read<command::DispatchIndirect>()); break;
    case Op::BeginRenderPass: return beginRenderPass(reader);
    case Op::EndRenderPass:
      reader.read<command::EndRenderPass>();
      endRenderPass();
      break;
    case Op::MultiDraw:
      device_.part<MultiDrawKernel>().draw(
          commands_, recording_.multiDraws[reader.read<command::MultiDraw>().index]);
      break;
    case Op::ExecuteBundle: translate(reader.read<command::ExecuteBundle>()); break;
    case Op::SetViewport: setViewport(reader.read<command::SetViewport>().viewport); break;
    case Op::SetScissor:
      fn_.CmdSetScissor(commands_, 0, 1, &reader.read<command::SetScissor>().rectangle);
      break;
    case Op::SetBlendConstant:
      fn_.CmdSetBlendConstants(commands_, reader.read<command::SetBlendConstant>().color.data());
      break;
    case Op::SetStencilReference:
      fn_.CmdSetStencilReference(commands_, VK_STENCIL_FACE_FRONT_AND_BACK,
                                 reader.read<command::SetStencilReference>().reference);
      break;
    case Op::OcclusionQuery: translate(reader.read<command::OcclusionQuery>()); break;
    case Op::RenderQuery: translate(reader.read<command::RenderQuery>().step); break;
    case Op::TimePass:
      recording_.timer->translate(commands_, reader.read<command::TimePass>());
      break;
    default: reader = translateBindsAndDraws(reader, {});
  }
  return {};
}

// The reader is a copy, which can stay in registers across the calls to the driver.
CommandList::Reader Translator::translateBindsAndDraws(CommandList::Reader reader,
                                                       Numbering numbering) {
  while (!reader.atEnd()) {
    switch (reader.peek()) {
      case Op::BindPipeline: translate(reader.read<command::BindPipeline>()); break;
      case Op::BindSet: {
        const auto& bind = reader.read<command::BindSet>();
        fn_.CmdBindDescriptorSets(commands_, bind.bindPoint, bind.layout, bind.index, 1, &bind.set,
                                  bind.offsetCount,
                                  reader.readArray<uint32_t>(bind.offsetCount).data());
        break;
      }
      case Op::PushImmediates: {
        const auto& push = reader.read<command::PushImmediates>();
        fn_.CmdPushConstants(commands_, push.layout, kPushConstantStages, 0, 4 * push.wordCount,
                             reader.readArray<uint32_t>(push.wordCount).data());
        break;
      }
      case Op::BindVertexBuffer: {
        const auto& bind = reader.read<command::BindVertexBuffer>();
        const BufferPlace& place = buffer(numbering.firstBuffer + bind.buffer);
        const uint64_t offset = place.offset + bind.offset;
        fn_.CmdBindVertexBuffers(commands_, bind.index, 1, &place.buffer, &offset);
        break;
      }
      case Op::BindIndexBuffer: {
        const auto& bind = reader.read<command::BindIndexBuffer>();
        const BufferPlace& place = buffer(numbering.firstBuffer + bind.buffer);
        fn_.CmdBindIndexBuffer(commands_, place.buffer, place.offset + bind.offset, bind.type);
        break;
      }
      case Op::Draw: {
        const auto& draw = reader.read<command::Draw>().arguments;
        fn_.CmdDraw(commands_, draw.vertexCount, draw.instanceCount, draw.firstVertex,
                    draw.firstInstance);
        break;
      }
      case Op::DrawIndexed: {
        const auto& draw = reader.read<command::DrawIndexed>().arguments;
        fn_.CmdDrawIndexed(commands_, draw.indexCount, draw.instanceCount, draw.firstIndex,
                           draw.vertexOffset, draw.firstInstance);
        break;
      }
      case Op::DrawIndirect: translate(reader.read<command::DrawIndirect>(), numbering); break;
      case Op::DebugLabel: {
        const auto& label = reader.read<command::DebugLabel>();
        translate(label, reader.readArray<char>(label.size));
        break;
      }
      default: return reader;
    }
  }
  return reader;
}

void Translator::translate(const command::BindPipeline& bind) {
  fn_.CmdBindPipeline(commands_, bind.bindPoint, bind.pipeline);
  if (!hasRenderPipeline_ && bind.bindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS) {
    hasRenderPipeline_ = true;
    beginDeferredQuery();
  }
  depthRangeLayout_ = bind.depthRangeLayout;
  pushDepthRange();
}

Result<> Translator::translate(const command::Dispatch& dispatch) {
  TRY(enterScope(dispatch.entry));
  fn_.CmdDispatch(commands_, dispatch.x, dispatch.y, dispatch.z);
  return {};
}

Result<> Translator::translate(const command::CheckDispatch& check) {
  TRY(enterScope(check.entry));
  runChecks(check.check, 1);
  return {};
}

void Translator::translate(const command::DispatchIndirect& dispatch) {
  const BufferPlace place = ArgumentKernel::placeOf(recording_.chunks, dispatch.check);
  fn_.CmdDispatchIndirect(commands_, place.buffer, place.offset);
}

void Translator::translate(const command::DrawIndirect& draw, Numbering numbering) {
  BufferPlace place = buffer(numbering.firstBuffer + draw.buffer);
  place.offset += draw.offset;
  if (draw.check != kNoIndex) {
    place = ArgumentKernel::placeOf(recording_.chunks, numbering.firstCheck + draw.check);
  }
  (draw.indexed ? fn_.CmdDrawIndexedIndirect : fn_.CmdDrawIndirect)(commands_, place.buffer,
                                                                    place.offset, 1, 0);
}

void Translator::translate(const command::DebugLabel& label, std::span<const char> text) {
  const VkDebugUtilsLabelEXT info{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = text.data()};
  switch (label.kind) {
    case command::DebugLabel::Push: fn_.CmdBeginDebugUtilsLabelEXT(commands_, &info); break;
    case command::DebugLabel::Pop: fn_.CmdEndDebugUtilsLabelEXT(commands_); break;
    case command::DebugLabel::Insert: fn_.CmdInsertDebugUtilsLabelEXT(commands_, &info); break;
  }
}

void Translator::runChecks(uint32_t first, uint32_t count) {
  if (count == 0) {
    return;
  }
  const auto checks = std::span(recording_.checks).subspan(first, count);
  SmallVector<BufferPlace, 16> sources;
  for (const ArgumentCheck& check : checks) {
    if (check.kind == ArgumentCheck::Timestamp) {
      const vk::BufferRange& shadow = querySet(check.source).shadow;
      sources.push_back({shadow.buffer, shadow.offset});
    } else {
      sources.push_back(buffer(check.source));
    }
  }
  device_.part<ArgumentKernel>().record(commands_, barriers_, recording_.chunks, first, checks,
                                        {sources.data(), sources.size()});
}

Result<> Translator::enterScope(ScopeEntry entry, std::span<const TextureUse> textures) {
  if (entry.clearCount != 0) {
    barriers_.enterScope(true);
    for (uint32_t i = 0; i < entry.clearCount; ++i) {
      const auto& [slot, subresources] = recording_.tracker.lateClears()[nextLateClear_++];
      TRY(recordClear(commands_, barriers_, texture(slot), image(slot), subresources,
                      recording_.zeros));
    }
  }
  for (const TextureUse& use : textures) {
    barriers_.require(texture(use.slot), image(use.slot), use.subresources, use.usage);
  }
  barriers_.enterScope(entry.barrier);
  return {};
}

}  // namespace skua
