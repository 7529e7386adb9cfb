// The GpuTimer's part for planning: it reads a recording's commands, lists their slices, and writes
// the commands again with timestamps among them.

#include "commands/render_bundle.h"
#include "device/device.h"

namespace skua {

class GpuTimer::Planner {
 public:
  // For a bundle it only counts the uses of pipelines.
  Planner(GpuTimer& timer, const Recording& recording, bool isBundle)
      : timer_(timer),
        recording_(recording),
        timesDraws_(!isBundle && trace::wants(trace::kEachDraw)),
        isBundle_(isBundle) {}

  // Returns false if a mark is missing.
  bool run() {
    rewrite(CommandList::Reader(recording_.commands), timed_);
    endCopies();
    return !timer_.lacksMark_ && open_.empty();
  }

  const CommandList& timedCommands() const { return timed_; }
  uint32_t timestampCount() const { return timestampCount_; }

 private:
  using Category = trace::GpuWork::Category;
  using Figures = decltype(trace::GpuWork::figures);

  // A copy of this size takes long enough to deserve timestamps of its own.
  static constexpr uint64_t kLargeCopyBytes = 1 << 20;

  // Commands that stay as they are go to `list` in runs.
  struct Output {
    CommandList* list = nullptr;
    const std::byte* copied = nullptr;   // Where the commands that have not gone there start.
    const std::byte* command = nullptr;  // The one that is being visited,
    const std::byte* next = nullptr;     // and the one after it.
  };

  // ---- Writing the commands ----

  static const std::byte* placeOf(const CommandList::Reader& reader) {
    return static_cast<const std::byte*>(reader.address());
  }

  SKUA_NOINLINE void rewrite(CommandList::Reader reader, CommandList& list) {
    const Output outside = std::exchange(out_, {&list, placeOf(reader)});
    while (!reader.atEnd()) {
      out_.command = placeOf(reader);
      command::visitNext(reader, [&]<typename Command>(const Command& next) {
        out_.next = placeOf(reader);
        if constexpr (requires { visit(next); }) {
          visit(next);
        } else if constexpr (Command::kProperties.role != command::Role::BindOrDraw &&
                             Command::kProperties.role != command::Role::DynamicState) {
          hasWork_ = true;
        }
      });
    }
    out_.command = placeOf(reader);
    copyEarlierCommands();
    countUses();
    out_ = outside;
  }

  SKUA_NOINLINE void copyEarlierCommands() {
    if (!isBundle_) {
      out_.list->appendArray(std::span(std::exchange(out_.copied, out_.command), out_.command));
    }
  }

  // What is added from now on follows the visited command.
  void passCommand() {
    out_.command = out_.next;
    hasWork_ = true;
  }

  void dropCommand() {
    copyEarlierCommands();
    out_.copied = out_.command = out_.next;
  }

  // Returns a timestamp that follows all the work so far.
  SKUA_NOINLINE uint32_t timestamp(bool holdsBack = false) {
    if (std::exchange(hasWork_, false)) {
      copyEarlierCommands();
      out_.list->append(command::TraceTimestamp{.holdsBack = holdsBack, .index = timestampCount_});
      isHeldBack_ = holdsBack;
      ++timestampCount_;
    }
    return timestampCount_ - 1;
  }

  SKUA_NOINLINE Slice& beginSlice(Category category, std::string_view kind) {
    return timer_.slices_.emplace_back(Slice{{.category = category, .kind = kind}, timestamp()});
  }

  // ---- Passes and debug groups ----

  SKUA_NOINLINE void visit(const command::TraceMark& mark) {
    using enum command::TraceMark::Kind;
    if (isBundle_) {
      return;
    }
    dropCommand();
    if (isInMultiview_) {
      return;
    }
    endCopies();
    switch (mark.kind) {
      case ComputePass: return beginPass("compute pass", mark.label, trace::kEachDispatch);
      case RenderPass: return beginPass("render pass", mark.label, trace::kEachDraw);
      case Group: return beginGroup(mark.label);
      case End: return endPassOrGroup();
    }
  }

  void beginPass(std::string_view kind, std::string_view label, trace::Detail detail) {
    open_.push_back(static_cast<uint32_t>(timer_.slices_.size()));
    Slice& pass = beginSlice(Category::Pass, kind);
    pass.work.label = label;
    pass.work.isItemised = trace::wants(detail);
    pass.firstUse = static_cast<uint32_t>(timer_.uses_.size());
    placesOfUses_.clear();
  }

  // A timestamp inside a multiview pass would take several queries, so that is timed as a whole.
  void visit(const command::BeginRenderPass& pass) {
    hasWork_ = true;
    isInMultiview_ = pass.viewMask != 0;
    if (isInMultiview_ && !open_.empty()) {
      timer_.slices_[open_.back()].work.isItemised = false;
    }
  }
  void visit(const command::EndRenderPass&) {
    hasWork_ = true;
    isInMultiview_ = false;
  }

  void beginGroup(std::string_view label) {
    std::string_view within;
    // Only a pass can lie between the group and the one around it.
    for (size_t i = open_.size(); i-- > 0 && within.empty();) {
      if (const trace::GpuWork& outer = timer_.slices_[open_[i]].work;
          outer.category == Category::Group) {
        within = outer.label.empty() ? outer.kind : outer.label;
        within =
            outer.within.empty() ? within : timer_.keep(format("{} > {}", outer.within, within));
      }
    }
    open_.push_back(static_cast<uint32_t>(timer_.slices_.size()));
    trace::GpuWork& group = beginSlice(Category::Group, "debug group").work;
    group.label = label;
    group.within = within;
  }

  void endPassOrGroup() {
    if (open_.empty()) {
      timer_.lacksMark_ = true;
      return;
    }
    Slice& slice = timer_.slices_[open_.back()];
    open_.pop_back();
    slice.end = timestamp();
    if (slice.work.category == Category::Pass) {
      countUses();
      slice.useCount = static_cast<uint32_t>(timer_.uses_.size()) - slice.firstUse;
    }
  }

  // ---- Pipelines ----

  SKUA_NOINLINE void addUse(trace::PipelineUse use) {
    std::vector<trace::PipelineUse>& uses = timer_.uses_;
    const auto [place, isNew] = placesOfUses_.insert(
        reinterpret_cast<const void*>(uintptr_t{use.pipeline}), static_cast<uint32_t>(uses.size()));
    if (isNew) {
      uses.push_back(use);
    } else {
      uses[place].count += use.count;
    }
  }

  void countUses() {
    if (bound_.count != 0) {
      addUse(bound_);
      bound_.count = 0;
    }
  }

  void visit(const command::BindPipeline& bind) {
    countUses();
    bound_.pipeline = bind.traceId;
  }
  void visit(const command::BindComputePipeline& bind) {
    countUses();
    bound_.pipeline = bind.pipeline->traceId();
  }

  // ---- Dispatches ----

  // The dispatch's scope is entered before its first timestamp, so its barrier is not in its time.
  template <typename Dispatch>
  void addDispatch(Dispatch dispatch, std::string_view kind, const Figures& figures) {
    dropCommand();
    out_.list->append(command::TimeAlone{.needsBarrier = hasWork_ || !isHeldBack_,
                                         .entry = dispatch.entry,
                                         .index = timestampCount_++});
    hasWork_ = false;
    dispatch.entry.clearCount = 0;
    out_.list->append(dispatch);
    addCommand(Category::Dispatch, kind, figures);
  }

  void visit(const command::Dispatch& dispatch) {
    ++bound_.count;
    hasWork_ |= !timesDispatches_;
    if (timesDispatches_) {
      addDispatch(dispatch, "dispatch",
                  {{{"x", dispatch.x}, {"y", dispatch.y}, {"z", dispatch.z}}});
    }
  }
  void visit(const command::DispatchIndirect& dispatch) {
    ++bound_.count;
    hasWork_ |= !timesDispatches_;
    if (timesDispatches_) {
      addDispatch(dispatch, "indirect dispatch", {});
    }
  }

  // Gives the visited command a slice.
  SKUA_NOINLINE void addCommand(Category category, std::string_view kind, const Figures& figures) {
    timer_.lacksMark_ |= open_.empty();
    Slice& slice = beginSlice(category, kind);
    slice.work.pipeline = bound_.pipeline;
    slice.work.figures = figures;
    passCommand();
    slice.end = timestamp(category == Category::Dispatch);
  }

  // ---- Draws ----

  void addDraws(uint32_t count, std::string_view kind, const Figures& figures) {
    bound_.count += count;
    if (timesDraws_ && count != 0 && !isInMultiview_) {
      addCommand(Category::Draw, kind, figures);
    } else {
      hasWork_ = true;
    }
  }

  void visit(const command::Draw& draw) {
    const VkDrawIndirectCommand& its = draw.arguments;
    addDraws(1, "draw", {{{"vertices", its.vertexCount}, {"instances", its.instanceCount}}});
  }
  void visit(const command::DrawIndexed& draw) {
    const VkDrawIndexedIndirectCommand& its = draw.arguments;
    addDraws(1, "indexed draw", {{{"indices", its.indexCount}, {"instances", its.instanceCount}}});
  }
  void visit(const command::DrawIndirect& draw) {
    addDraws(draw.count, draw.count == 1 ? "indirect draw" : "multi-draw",
             {{{"draws", draw.count}}});
  }
  // Only the GPU knows how many draws it has. One that can have none is a workaround's.
  void visit(const command::MultiDraw& draw) {
    addDraws(draw.draws.count != 0, "multi-draw", {{{"maxDraws", draw.draws.count}}});
  }

  SKUA_NOINLINE void visit(const command::ExecuteBundle& execute) {
    const GpuTimer* its = execute.bundle->recording().timer.get();
    if (!its || its->lacksMark_) {
      timer_.lacksMark_ = true;
    } else if (timesDraws_ || its->hasMarks_) {
      dropCommand();
      CommandList list;
      rewrite(execute.commands, list);
      out_.list->at(out_.list->append(execute)).commands =
          CommandList::Reader(timer_.timedBundles_.emplace_back(std::move(list)));
    } else {
      for (const trace::PipelineUse& use : its->uses_) {
        addUse(use);
      }
      hasWork_ = true;
    }
  }

  // ---- Copies ----

  // Copies that follow one another share a slice, unless one is large.
  SKUA_NOINLINE void addCopy(std::string_view kind, const Object& destination, uint64_t bytes) {
    beginCopies(bytes >= kLargeCopyBytes);
    trace::GpuWork& work = timer_.slices_.back().work;
    const bool isFirst = work.figures[0].value++ == 0;
    work.figures[1].value += bytes;
    work.kind = isFirst || work.kind == kind ? kind : "copies";
    destination_ = isFirst || destination_ == &destination ? &destination : nullptr;
  }

  SKUA_NOINLINE void beginCopies(bool isLarge) {
    if (std::exchange(isCopyLarge_, isLarge) || isLarge) {
      endCopies();
    }
    if (!std::exchange(hasOpenCopies_, true)) {
      beginSlice(Category::Copies, {}).work.figures = {{{"copies"}, {"bytes"}}};
    }
    hasWork_ = true;
  }

  SKUA_NOINLINE void endCopies() {
    if (std::exchange(hasOpenCopies_, false)) {
      Slice& slice = timer_.slices_.back();
      slice.end = timestamp();
      slice.work.label = destination_ ? timer_.keep(destination_->label()) : "";
    }
  }

  const Buffer& at(BufferNumber number) const { return recording_.tracker.resources().at(number); }
  const Texture& at(TextureNumber number) const {
    return *recording_.tracker.resources().at(number).resource;
  }

  // Nothing may come between this and its copies.
  void visit(const command::SmallCopies&) {
    static_assert(Scatter::kLargestRegion < kLargeCopyBytes);
    beginCopies(false);
  }
  void visit(const command::CopyBuffer& copy) {
    addCopy("copy to buffer", at(copy.destination), copy.region.size);
  }
  void visit(const command::FillBuffer& fill) {
    addCopy("clear of buffer", at(fill.buffer), fill.size);
  }
  void visit(const command::CopyBufferTexture& copy) {
    const uint64_t bytes = bytesOfCopy(at(copy.texture), copy.region);
    copy.textureUsage == kCopyDestination ? addCopy("copy to texture", at(copy.texture), bytes)
                                          : addCopy("copy to buffer", at(copy.buffer), bytes);
  }
  void visit(const command::CopyTexture& copy) {
    addCopy("copy to texture", at(copy.destination), bytesOfCopy(at(copy.source), copy.from));
  }
  void addResolve(const command::QueryResults& results) {
    const QuerySet& set = *recording_.tracker.resources().at(results.querySet).resource;
    addCopy("resolve to buffer", at(results.destination), results.count * set.resultSize());
  }
  void visit(const command::ResolveQueries& resolve) { addResolve(resolve.results); }
  void visit(const command::ResolveTimestamps& resolve) { addResolve(resolve.results); }

  GpuTimer& timer_;
  const Recording& recording_;
  const bool timesDispatches_ = trace::wants(trace::kEachDispatch);
  const bool timesDraws_;
  const bool isBundle_;

  CommandList timed_;
  Output out_{&timed_};
  uint32_t timestampCount_ = 0;
  bool hasWork_ = true;  // Since the last timestamp.
  bool isInMultiview_ = false;
  bool isHeldBack_ = false;  // A barrier follows the last timestamp.

  SmallVector<uint32_t, 8> open_;  // The slices of the open pass and debug groups.
  trace::PipelineUse bound_{};     // The bound pipeline, and the uses that `uses_` lacks.
  PointerMap placesOfUses_;        // Where the open pass has each pipeline in `uses_`.

  bool hasOpenCopies_ = false;  // The last slice is one of copies, and more may join it.
  bool isCopyLarge_ = false;
  const Object* destination_ = nullptr;  // Of all those copies, or null.
};

void GpuTimer::countDrawsOfBundle(Device& device, Recording& recording) noexcept {
  const Result<> counted = catchingOutOfMemory([&]() -> Result<> {
    Planner(of(device, recording), recording, true).run();
    return {};
  });
  if (!counted && recording.timer) {
    recording.timer->lacksMark_ = true;
  }
}

void GpuTimer::plan(Device& device, Recording& recording) noexcept {
  if (recording.timer && recording.timer->source_ != recording.timer.get()) {
    return;  // It is from forRunOf().
  }
  Result<bool> isPlanned = catchingOutOfMemory([&]() -> Result<bool> {
    if (!trace::isOn() || !canTime(device) || recording.commands.size() == 0) {
      return false;
    }
    GpuTimer& timer = of(device, recording);
    Planner planner(timer, recording, false);
    if (!planner.run() || timer.slices_.empty()) {
      return false;
    }
    TRY(timer.allocate(planner.timestampCount(), recording.isReusable));
    recording.commands.replaceEnd(0, planner.timedCommands());
    return true;
  });
  if (!isPlanned || !*isPlanned) {
    recording.timer = nullptr;
  }
}

}  // namespace skua
