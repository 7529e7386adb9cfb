// The commands that encoders record and finish() translates. They are already valid, and already in
// Vulkan's terms but for one thing: a buffer, texture or query set appears as its slot in the
// encoder's tracker, because its handles may be read only under a guard.

#pragma once

#include <array>

#include "commands/command_list.h"
#include "commands/tracker.h"
#include "resources/texture.h"

namespace skua {

enum class Op : uint8_t {
  // Each of these begins a usage scope.
  CopyBuffer,
  FillBuffer,
  CopyBufferTexture,
  CopyTexture,
  ResolveQueries,
  ScopedQuery,
  Dispatch,
  CheckDispatch,
  BeginRenderPass,
  // These belong to the scope that is open, or to none.
  DispatchIndirect,
  EndRenderPass,
  BindPipeline,
  BindSet,
  PushImmediates,
  BindVertexBuffer,
  BindIndexBuffer,
  Draw,
  DrawIndexed,
  DrawIndirect,
  MultiDraw,
  ExecuteBundle,
  SetViewport,
  SetScissor,
  SetBlendConstant,
  SetStencilReference,
  OcclusionQuery,
  RenderQuery,
  DebugLabel,
  TimePass,
};

inline constexpr uint32_t kNoIndex = UINT32_MAX;

// Arguments that the GPU must look at before they are used: see ArgumentKernel.
struct ArgumentCheck {
  enum Kind : uint32_t { Dispatch, Draw, DrawIndexed, DrawIndexedAnyInstance, Timestamp };

  Kind kind;
  uint32_t limit;
  uint32_t source;  // A query set's Slot for a timestamp, or else a BufferSlot.
  uint64_t offset;
  // For an indexed draw, what to add to its firstIndex if it is allowed. For a dispatch, the most
  // workgroups in all, or 0 for any number.
  uint32_t operand = 0;
};

// One step of a timestamp or statistics query.
struct QueryStep {
  enum Kind : uint8_t { Timestamp, Begin, End };

  Kind kind;
  Slot querySet;
  uint32_t index;
};

namespace command {

struct CopyBuffer {
  Op op = Op::CopyBuffer;
  ScopeEntry entry;
  BufferSlot source;
  BufferSlot destination;
  VkBufferCopy region;
};

struct FillBuffer {
  Op op = Op::FillBuffer;
  ScopeEntry entry;
  BufferSlot buffer;
  uint64_t offset;
  uint64_t size;
};

struct CopyBufferTexture {
  Op op = Op::CopyBufferTexture;
  ScopeEntry entry;
  Usage textureUsage;
  BufferSlot buffer;
  Slot texture;
  VkBufferImageCopy region;
};

// Each side is a region of its texture. They differ in extent only where a compressed copy reaches
// past the edge of one mip level.
struct CopyTexture {
  Op op = Op::CopyTexture;
  ScopeEntry entry;
  Slot source;
  Slot destination;
  VkBufferImageCopy from;
  VkBufferImageCopy to;
};

struct ResolveQueries {
  Op op = Op::ResolveQueries;
  ScopeEntry entry;
  Slot querySet;
  uint32_t first;
  uint32_t count;
  uint32_t firstCheck;  // Unless the results are nanoseconds or counts as they are.
  BufferSlot destination;
  uint64_t offset;
};

// Outside render passes.
struct ScopedQuery {
  Op op = Op::ScopedQuery;
  ScopeEntry entry;
  QueryStep step;
};

struct Dispatch {
  Op op = Op::Dispatch;
  ScopeEntry entry;
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

// An indirect dispatch is two commands. The check disturbs the bound state, so that is set between
// them.
struct CheckDispatch {
  Op op = Op::CheckDispatch;
  ScopeEntry entry;
  uint32_t check;
};

struct DispatchIndirect {
  Op op = Op::DispatchIndirect;
  uint32_t check;
};

struct Attachment {
  enum Role : uint8_t { Color, Resolve, Depth, Stencil };

  Role role;
  uint8_t index;        // Of a colour attachment, or of the one that a resolve target belongs to.
  Usage usage;          // kAttachment or kAttachmentRead.
  bool zeroAfterwards;  // A discarded slice of a 3D texture, which is no subresource of its own.
  Slot texture;
  Subresources subresources;
  ImageViewKey view;
  VkAttachmentLoadOp loadOp;
  VkAttachmentStoreOp storeOp;
  VkClearValue clearValue;
};

// Followed by its attachments.
struct BeginRenderPass {
  Op op = Op::BeginRenderPass;
  ScopeEntry entry;
  VkExtent2D extent;
  uint32_t attachmentCount;
  uint32_t firstCheck;
  uint32_t checkCount;
  Slot occlusionSet;
  uint32_t firstQuery;  // In the recording's list of occlusion queries.
  uint32_t queryCount;
  uint32_t firstRenderQuery;  // In its list of the other queries.
  uint32_t renderQueryCount;
  uint32_t firstMultiDraw;
  uint32_t multiDrawCount;
};

struct EndRenderPass {
  Op op = Op::EndRenderPass;
};

struct BindPipeline {
  Op op = Op::BindPipeline;
  VkPipelineBindPoint bindPoint;
  VkPipeline pipeline;
  VkPipelineLayout depthRangeLayout;  // Null unless it reads the viewport's depth range.
};

// Followed by its dynamic offsets.
struct BindSet {
  Op op = Op::BindSet;
  uint8_t index;
  uint8_t offsetCount;
  VkPipelineBindPoint bindPoint;
  VkPipelineLayout layout;
  VkDescriptorSet set;
};

// Followed by the words, from offset 0.
struct PushImmediates {
  Op op = Op::PushImmediates;
  uint32_t wordCount;
  VkPipelineLayout layout;
};

struct BindVertexBuffer {
  Op op = Op::BindVertexBuffer;
  uint8_t index;
  BufferSlot buffer;
  uint64_t offset;
};

struct BindIndexBuffer {
  Op op = Op::BindIndexBuffer;
  VkIndexType type;
  BufferSlot buffer;
  uint64_t offset;
};

struct Draw {
  Op op = Op::Draw;
  VkDrawIndirectCommand arguments;
};

struct DrawIndexed {
  Op op = Op::DrawIndexed;
  VkDrawIndexedIndirectCommand arguments;
};

struct DrawIndirect {
  Op op = Op::DrawIndirect;
  bool indexed;
  uint32_t check;  // If there is none, the arguments are read from the buffer itself.
  BufferSlot buffer;
  uint64_t offset;
};

struct MultiDraw {
  Op op = Op::MultiDraw;
  uint32_t index;  // In the recording's list.
};

// The bundle's buffers and checks have numbers of their own, which these turn into the pass's.
struct ExecuteBundle {
  Op op = Op::ExecuteBundle;
  const RenderBundle* bundle;
  BufferSlot firstBuffer;
  uint32_t firstCheck;
};

struct SetViewport {
  Op op = Op::SetViewport;
  VkViewport viewport;  // As WebGPU has it.
};

struct SetScissor {
  Op op = Op::SetScissor;
  VkRect2D rectangle;
};

struct SetBlendConstant {
  Op op = Op::SetBlendConstant;
  std::array<float, 4> color;
};

struct SetStencilReference {
  Op op = Op::SetStencilReference;
  uint32_t reference;
};

struct OcclusionQuery {
  Op op = Op::OcclusionQuery;
  bool begins;
  uint32_t index;
};

// The query is reset before its pass, and saved after it.
struct RenderQuery {
  Op op = Op::RenderQuery;
  QueryStep step;
};

// Outside render passes: see PassTimer.
struct TimePass {
  Op op = Op::TimePass;
  uint32_t query;
};

// Followed by its text, with a terminator.
struct DebugLabel {
  enum Kind : uint8_t { Push, Pop, Insert };

  Op op = Op::DebugLabel;
  Kind kind;
  uint32_t size;
};

}  // namespace command
}  // namespace skua
