// The commands that encoders record and the Translator turns into Vulkan's. They are already valid,
// and already in Vulkan's terms, except that they name resources by number (tracked.h).
//
// A new command needs an Op, a struct that declares its Properties, and a case in visitNext(). The
// compiler then asks for it wherever commands are handled: in the Translator and in the audit.

#pragma once

#include <array>
#include <variant>

#include "commands/command_list.h"
#include "commands/copy_rules.h"
#include "commands/tracker.h"
#include "pipelines/compute_pipeline.h"
#include "pipelines/variant_state.h"

namespace skua {

enum class Op : uint8_t {
  CopyBuffer,
  SmallCopies,
  FillBuffer,
  CopyBufferTexture,
  CopyTexture,
  ResolveQueries,
  ResolveTimestamps,
  ScopedQuery,
  Dispatch,
  CheckDispatches,
  DispatchIndirect,
  BeginRenderPass,
  EndRenderPass,
  BindPipeline,
  BindComputePipeline,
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
  TraceMark,
  TraceTimestamp,
  TimeAlone,
};

inline constexpr uint32_t kNoIndex = UINT32_MAX;

// An *argument check* is a look that the GPU takes at values which only it knows, before a command
// uses them: see ArgumentKernel. Commands name one by its index in the recording's list of them.
struct ArgumentCheck {
  enum Kind : uint32_t { Dispatch, Draw, DrawIndexed, DrawCount, Timestamp };

  Kind kind;
  // For a dispatch, the most workgroups in each dimension. For an indexed draw, how many indices
  // are bound. For a multi-draw's count, the most draws. For a timestamp,
  // ArgumentKernel::timestampScale().
  uint32_t limit;
  std::variant<BufferNumber, QuerySetNumber> source;  // Where the values are, from `offset` on.
  uint64_t offset;
  // For an indexed draw, what to add to its firstIndex if it is allowed. For a dispatch, the most
  // workgroups in all, or 0 for any number. For a multi-draw's count, the fewest draws.
  uint32_t operand = 0;
  uint32_t count = 1;  // How many values there are. One draw's arguments are one value.
  uint32_t gap = 0;    // How many bytes lie between two of them. It is at most kLongestGap.

  static constexpr uint32_t kLongestGap = 512;

  uint32_t valueSize() const {
    switch (kind) {
      case Dispatch: return sizeof(VkDispatchIndirectCommand);
      case Draw: return sizeof(VkDrawIndirectCommand);
      case DrawIndexed: return sizeof(VkDrawIndexedIndirectCommand);
      case DrawCount: return sizeof(uint32_t);
      case Timestamp: return QuerySet::kValueSize;
    }
    assumeUnreachable();
  }
};

// The writing of a timestamp, or the beginning or the end of a statistics query.
//
// A FirstTimestamp is one at the beginning of a pass. It counts as writing its set, so that passes
// which one set times do not overlap. Nothing else is a use of a set (translate_queries.cpp).
struct QueryStep {
  enum Kind : uint8_t { Timestamp, FirstTimestamp, Begin, End };

  Kind kind;
  QuerySetNumber querySet;
  uint32_t index;
};

namespace command {

// A command that copies or renders to textures lists them in a method textureUses(), so that they
// are given their layouts. The textures of bind groups stay in their resting layouts.
using TextureUses = SmallVector<TextureUse, 4>;

// ---- Copies and queries ----

struct CopyBuffer {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::CopyBuffer;
  ScopeEntry entry;
  BufferNumber source;
  BufferNumber destination;
  VkBufferCopy region;
};

// Says that the next `count` commands are small CopyBuffers of one level, which a kernel may do
// together (scatter.h). Only the Schedule makes these, and their scopes have no number. The kernel
// disturbs all that is bound for dispatches.
struct SmallCopies {
  // Fewer copies than this are quicker one by one than a dispatch and its barriers.
  static constexpr uint32_t kFewest = 12;

  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::SmallCopies;
  ScopeEntry entry;
  uint32_t count;
};

// Fills a range with zeros.
struct FillBuffer {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::FillBuffer;
  ScopeEntry entry;
  BufferNumber buffer;
  uint64_t offset;
  uint64_t size;
};

// Copies to the texture or from it, as `textureUsage` says.
struct CopyBufferTexture {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::CopyBufferTexture;
  ScopeEntry entry;
  Usage textureUsage;
  BufferNumber buffer;
  TextureNumber texture;
  VkBufferImageCopy region;

  TextureUses textureUses() const { return {{{texture, subresourcesOf(region)}, textureUsage}}; }
};

// `from` and `to` are each a region of its texture. They differ in extent only where a compressed
// copy reaches past the edge of one mip level.
struct CopyTexture {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::CopyTexture;
  ScopeEntry entry;
  TextureNumber source;
  TextureNumber destination;
  VkBufferImageCopy from;
  VkBufferImageCopy to;

  TextureUses textureUses() const {
    return {{{source, subresourcesOf(from)}, kCopySource},
            {{destination, subresourcesOf(to)}, kCopyDestination}};
  }
};

// The arguments of resolveQuerySet().
struct QueryResults {
  QuerySetNumber querySet;
  uint32_t first;
  uint32_t count;
  BufferNumber destination;
  uint64_t offset;
};

// Copies results that are counts, or nanoseconds already.
struct ResolveQueries {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::ResolveQueries;
  ScopeEntry entry;
  QueryResults results;
};

// Copies timestamps through an argument check, which turns their ticks into nanoseconds.
struct ResolveTimestamps {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::ResolveTimestamps;
  ScopeEntry entry;
  QueryResults results;
  uint32_t check;
};

// A step of a query outside render passes.
struct ScopedQuery {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::ScopedQuery;
  ScopeEntry entry;
  QueryStep step;
};

// ---- Dispatches ----

struct Dispatch {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::Dispatch;
  ScopeEntry entry;
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

// Its arguments are checked just before `checkLevel`. The Schedule fills in `check`.
struct DispatchIndirect {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::DispatchIndirect;
  ScopeEntry entry;
  Level checkLevel;
  uint32_t check = kNoIndex;
  BufferNumber buffer;
  uint64_t offset;
};

// The argument checks that indirect dispatches have just before one level, with a barrier on either
// side. Only the Schedule makes these, and their scopes have no number. The checks disturb all that
// is bound for dispatches.
struct CheckDispatches {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::CheckDispatches;
  ScopeEntry entry;
  uint32_t firstCheck;
  uint32_t checkCount;
};

// ---- What only a render pass has ----

struct Attachment {
  enum Role : uint8_t { Color, Resolve, Depth, Stencil };

  Role role;
  uint8_t index;        // Of a colour attachment, or of the one that a resolve target belongs to.
  Usage usage;          // kAttachment or kAttachmentRead.
  bool zeroAfterwards;  // A discarded slice of a 3D texture, which is no subresource of its own.
  bool isClearedByDispatch;  // See attachment_clears.h.
  TextureNumber texture;
  Subresources subresources;
  ImageViewKey view;
  VkAttachmentLoadOp loadOp;
  VkAttachmentStoreOp storeOp;
  VkClearValue clearValue;
};

// Each `first` and its count are the pass's range in one of the Recording's lists.
struct BeginRenderPass {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::Needed};
  Op op = Op::BeginRenderPass;
  ScopeEntry entry;
  // The lowest level that the pass could have but for the attachments that it writes.
  Level shaderLevel;
  VkExtent2D extent;
  uint32_t viewMask;  // As in AttachmentLayout.
  uint32_t attachmentCount;
  uint32_t firstCheck;
  uint32_t checkCount;
  QuerySetNumber occlusionSet;  // Or None.
  uint32_t firstOcclusionQuery;
  uint32_t occlusionQueryCount;
  uint32_t firstRenderQuery;
  uint32_t renderQueryCount;
  uint32_t firstCheckedBundle;
  uint32_t checkedBundleCount;
  bool hasLargeBundle;

  std::span<const Attachment> array() const {
    return CommandList::arrayAfter<Attachment>(*this, attachmentCount);
  }

  TextureUses textureUses() const {
    TextureUses uses;
    for (const Attachment& attachment : array()) {
      uses.push_back({{attachment.texture, attachment.subresources}, attachment.usage});
    }
    return uses;
  }
};

struct EndRenderPass {
  static constexpr Properties kProperties{Role::Other, Memory::None};
  Op op = Op::EndRenderPass;
};

// The bundle numbers its buffers and its argument checks from 0. In the recording of the pass they
// start at `firstBuffer` and, unless the bundle runs its own checks, `firstCheck`.
struct ExecuteBundle {
  static constexpr Properties kProperties{Role::Other, Memory::None};
  Op op = Op::ExecuteBundle;
  bool isLarge;                // This and `commands` spare the translator a look at a small bundle.
  uint32_t firstProbeContext;  // Or kNoIndex, if the bundle has none.
  const RenderBundle* bundle;
  CommandList::Reader commands;
  BufferNumber firstBuffer;
  uint32_t firstCheck;
};

struct SetViewport {
  static constexpr Properties kProperties{Role::DynamicState, Memory::None};
  Op op = Op::SetViewport;
  VkViewport viewport;  // As WebGPU has it: the translator flips it.
};

struct SetScissor {
  static constexpr Properties kProperties{Role::DynamicState, Memory::None};
  Op op = Op::SetScissor;
  VkRect2D rectangle;
};

struct SetBlendConstant {
  static constexpr Properties kProperties{Role::DynamicState, Memory::None};
  Op op = Op::SetBlendConstant;
  std::array<float, 4> color;
};

struct SetStencilReference {
  static constexpr Properties kProperties{Role::DynamicState, Memory::None};
  Op op = Op::SetStencilReference;
  uint32_t reference;
};

struct OcclusionQuery {
  static constexpr Properties kProperties{Role::Other, Memory::None};
  Op op = Op::OcclusionQuery;
  bool begins;
  uint32_t index;
};

// A step of a timestamp or statistics query inside a render pass. Vulkan allows the query to be
// reset only before the pass, and its result to be copied only after it.
struct RenderQuery {
  static constexpr Properties kProperties{Role::Other, Memory::None};
  Op op = Op::RenderQuery;
  QueryStep step;
};

// ---- Binds and draws ----

struct BindPipeline {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::BindPipeline;
  trace::PipelineId traceId : trace::kPipelineIdBits;  // It fills the padding.
  uint32_t probeContext;  // In the recording's ProbeMemory, or kNoIndex.
  VkPipeline pipeline;
  const VariantState* variantState;
  VkPipelineLayout depthRangeLayout;  // Null unless the pipeline reads the viewport's depth range.
};

struct BindComputePipeline {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::BindComputePipeline;
  uint32_t probeContext;  // As for BindPipeline.
  const ComputePipeline* pipeline;
};

// Binds a bind group. Its array is the dynamic offsets.
struct BindSet {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::BindSet;
  uint8_t index;
  uint8_t offsetCount;
  VkPipelineBindPoint bindPoint;
  VkPipelineLayout layout;
  BindGroup::Set set;

  std::span<const uint32_t> array() const {
    return CommandList::arrayAfter<uint32_t>(*this, offsetCount);
  }
};

// Its array is the words of immediate data, from offset 0.
struct PushImmediates {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::PushImmediates;
  uint32_t wordCount;
  VkPipelineLayout layout;

  std::span<const uint32_t> array() const {
    return CommandList::arrayAfter<uint32_t>(*this, wordCount);
  }
};

struct BindVertexBuffer {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::BindVertexBuffer;
  uint8_t slot;
  BufferNumber buffer;
  uint64_t offset;
  uint64_t size;  // What robust access keeps vertex fetches within.
};

struct BindIndexBuffer {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::BindIndexBuffer;
  VkIndexType type;
  BufferNumber buffer;
  uint64_t offset;
};

struct Draw {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::Draw;
  VkDrawIndirectCommand arguments;
};

struct DrawIndexed {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::DrawIndexed;
  VkDrawIndexedIndirectCommand arguments;
};

// Some indirect draws with no other command between them. Their arguments are `stride` bytes apart,
// from the first value of `check` on or, if that is kNoIndex, from `offset` in `buffer` on.
struct DrawIndirect {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::DrawIndirect;
  bool indexed;
  uint16_t stride;
  uint32_t count;
  uint32_t check;
  BufferNumber buffer;
  uint64_t offset;
};

// As many of `draws` as the value of `countCheck` says.
struct MultiDraw {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::MultiDraw;
  uint32_t countCheck;
  DrawIndirect draws;
};

// ---- Labels and tracing ----

// Its array is its text, with a terminator.
struct DebugLabel {
  enum Kind : uint8_t { Push, Pop, Insert };

  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::DebugLabel;
  Kind kind;
  uint32_t size;

  std::span<const char> array() const { return CommandList::arrayAfter<char>(*this, size); }
};

// Where a pass or a debug group begins or ends. It does nothing itself: see gpu_timer.h.
struct TraceMark {
  enum class Kind : uint8_t { ComputePass, RenderPass, Group, End };

  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::TraceMark;
  Kind kind;
  std::string_view label;  // The GpuTimer has the text.
};

// Writes one of the GpuTimer's timestamps. Only planning makes these and the next.
struct TraceTimestamp {
  static constexpr Properties kProperties{Role::BindOrDraw, Memory::None};
  Op op = Op::TraceTimestamp;
  bool holdsBack;  // No later work may start before the earlier work has ended.
  uint32_t index;
};

// Enters the scope of the dispatch that comes next, and writes a timestamp once the GPU is idle.
struct TimeAlone {
  static constexpr Properties kProperties{Role::BeginsScope, Memory::None};
  Op op = Op::TimeAlone;
  bool needsBarrier;
  ScopeEntry entry;
  uint32_t index;
};

// Reads the next command, and returns what `visit` returns for it.
template <typename Visit>
SKUA_INLINE auto visitNext(CommandList::Reader& reader, Visit visit) {
  switch (reader.peek()) {
    case Op::CopyBuffer: return visit(reader.read<CopyBuffer>());
    case Op::SmallCopies: return visit(reader.read<SmallCopies>());
    case Op::FillBuffer: return visit(reader.read<FillBuffer>());
    case Op::CopyBufferTexture: return visit(reader.read<CopyBufferTexture>());
    case Op::CopyTexture: return visit(reader.read<CopyTexture>());
    case Op::ResolveQueries: return visit(reader.read<ResolveQueries>());
    case Op::ResolveTimestamps: return visit(reader.read<ResolveTimestamps>());
    case Op::ScopedQuery: return visit(reader.read<ScopedQuery>());
    case Op::Dispatch: return visit(reader.read<Dispatch>());
    case Op::CheckDispatches: return visit(reader.read<CheckDispatches>());
    case Op::DispatchIndirect: return visit(reader.read<DispatchIndirect>());
    case Op::BeginRenderPass: return visit(reader.read<BeginRenderPass>());
    case Op::EndRenderPass: return visit(reader.read<EndRenderPass>());
    case Op::BindPipeline: return visit(reader.read<BindPipeline>());
    case Op::BindComputePipeline: return visit(reader.read<BindComputePipeline>());
    case Op::BindSet: return visit(reader.read<BindSet>());
    case Op::PushImmediates: return visit(reader.read<PushImmediates>());
    case Op::BindVertexBuffer: return visit(reader.read<BindVertexBuffer>());
    case Op::BindIndexBuffer: return visit(reader.read<BindIndexBuffer>());
    case Op::Draw: return visit(reader.read<Draw>());
    case Op::DrawIndexed: return visit(reader.read<DrawIndexed>());
    case Op::DrawIndirect: return visit(reader.read<DrawIndirect>());
    case Op::MultiDraw: return visit(reader.read<MultiDraw>());
    case Op::ExecuteBundle: return visit(reader.read<ExecuteBundle>());
    case Op::SetViewport: return visit(reader.read<SetViewport>());
    case Op::SetScissor: return visit(reader.read<SetScissor>());
    case Op::SetBlendConstant: return visit(reader.read<SetBlendConstant>());
    case Op::SetStencilReference: return visit(reader.read<SetStencilReference>());
    case Op::OcclusionQuery: return visit(reader.read<OcclusionQuery>());
    case Op::RenderQuery: return visit(reader.read<RenderQuery>());
    case Op::DebugLabel: return visit(reader.read<DebugLabel>());
    case Op::TraceMark: return visit(reader.read<TraceMark>());
    case Op::TraceTimestamp: return visit(reader.read<TraceTimestamp>());
    case Op::TimeAlone: return visit(reader.read<TimeAlone>());
  }
  assumeUnreachable();
}

}  // namespace command
}  // namespace skua
