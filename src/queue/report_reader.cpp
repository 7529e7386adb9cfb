#include "queue/report_reader.h"

#include <cstring>

#include "base/exit.h"
#include "base/log.h"
#include "pipelines/stage.h"
#include "trace/escape.h"
#include "wgsl/tree.h"

namespace skua {
namespace {

using wgsl::Probe;

WGPUSkuaShaderFault faultOf(Probe::Kind kind) {
  switch (kind) {
    case Probe::Index:
    case Probe::Texel:
    case Probe::Layer:
    case Probe::Level:
    case Probe::Sample:
    case Probe::View:
    case Probe::Matrix: return WGPUSkuaShaderFault_Bounds;
    case Probe::Division: return WGPUSkuaShaderFault_Division;
    case Probe::Nan: return WGPUSkuaShaderFault_Nan;
    case Probe::Read:
    case Probe::Write:
    case Probe::NoShadow: return WGPUSkuaShaderFault_Race;
    case Probe::Print: break;
  }
  return WGPUSkuaShaderFault_None;
}

WGPUSkuaShaderReportType typeOf(Probe::Kind kind) {
  if (kind == Probe::Print) {
    return WGPUSkuaShaderReportType_Print;
  }
  return kind == Probe::NoShadow ? WGPUSkuaShaderReportType_Dropped
                                 : WGPUSkuaShaderReportType_Fault;
}

uint64_t keyOf(wgsl::Span span) { return uint64_t{span.offset} << 32 | span.length; }

// A slot or a record, of a shader in one of its contexts.
struct Entry {
  wgsl::ReportHeader header;
  std::span<const uint32_t> values;
  const ProbeMemory::Context* context = nullptr;
  size_t stage = 0;  // Among the pipeline's.
  const Probe* probe = nullptr;

  const ProbedShader& shader() const { return *context->pipeline->stages[stage]; }
  std::string moduleLabel() const {
    return context->pipeline->name->stages[stage].moduleLabel.get();
  }

  std::vector<std::string_view> debugGroups() const {
    const std::vector<std::string>& outer = context->place->debugGroups;
    std::vector<std::string_view> groups(outer.begin(), outer.end());
    if (const EncoderPlace* inner = context->placeInBundle.get()) {
      groups.insert(groups.end(), inner->debugGroups.begin(), inner->debugGroups.end());
    }
    return groups;
  }

  // compute pipeline "blur", in compute pass "post", in the debug group "bloom" in "frame".
  std::string whereabouts() const {
    std::string text = toText(*context->pipeline->name);
    if (context->placeInBundle) {
      text += ", in a bundle of " + context->placeInBundle->name;
    }
    text += ", in " + context->place->name;
    const std::vector<std::string_view> groups = debugGroups();
    const auto quoted = [&](size_t i) { return format("\"{}\"", groups.rbegin()[i]); };
    return groups.empty()
               ? text
               : text + ", in the debug group " + listText(groups.size(), quoted, " in ");
  }
};

}  // namespace

// The reading of one copy. A shader that has no checks may have overwritten any of its words, so
// what names no context or probe is passed over.
class ReportReader::Reading {
 public:
  Reading(ReportReader& owner, const ProbeMemory& memory, std::span<const uint32_t> words)
      : owner_(owner), memory_(memory), words_(words) {}

  void readSlots();
  void readLog();

 private:
  struct Shown {
    std::string name;
    std::optional<wgsl::ProbeReader> reader;
  };

  Entry entryAt(size_t offset) const;
  std::vector<Entry> filledSlots() const;
  wgsl::ProbeReader& readerOf(const Entry& entry);
  void tell(const Entry& entry, uint64_t count);
  void send(WGPUSkuaShaderReport report, const std::string& message) const;

  ReportReader& owner_;
  const ProbeMemory& memory_;
  std::span<const uint32_t> words_;
  std::map<std::pair<const ProbedPipeline*, size_t>, Shown> shown_;
};

void ReportReader::read(const ProbeMemory& memory, std::span<const uint32_t> words) {
  Reading reading(*this, memory, words);
  reading.readLog();
  reading.readSlots();
}

Entry ReportReader::Reading::entryAt(size_t offset) const {
  Entry entry{.values = words_.subspan(offset + wgsl::kHeaderWords)};
  std::memcpy(&entry.header, &words_[offset], sizeof entry.header);
  entry.context = memory_.find(entry.header.context);
  return entry;
}

wgsl::ProbeReader& ReportReader::Reading::readerOf(const Entry& entry) {
  Shown& shown = shown_[{entry.context->pipeline.get(), entry.stage}];
  if (!shown.reader) {
    const std::string label = entry.moduleLabel();
    shown.name = label.empty() ? "shader" : trace::wellFormed(label);
    shown.reader.emplace(entry.shader().list, shown.name);
  }
  return *shown.reader;
}

// The slots that have a report.
std::vector<Entry> ReportReader::Reading::filledSlots() const {
  std::vector<Entry> filled;
  for (const auto& [shader, offset] : memory_.slots()) {
    for (const Probe& probe : shader->list.probes) {
      for (uint32_t i = 0; i < probe.slotCount(); ++i) {
        Entry entry = entryAt(offset + probe.slot + i * probe.slotWords);
        entry.stage = shader->list.stage == wgsl::Stage::Fragment;
        entry.probe = &probe;
        if (entry.context && entry.context->pipeline->stages[entry.stage].get() == shader) {
          filled.push_back(entry);
        }
      }
    }
  }
  return filled;
}

// Several shaders may have a probe at one place, and both accesses of a race may have noticed it.
// Their counts are added up.
void ReportReader::Reading::readSlots() {
  struct Fault {
    PlaceKey place;
    const Entry* first;
    uint64_t count = 0;
  };
  const std::vector<Entry> filled = filledSlots();
  std::vector<Fault> faults;
  std::map<PlaceKey, size_t> positions;
  for (const Entry& entry : filled) {
    const Probe& probe = *entry.probe;
    const Probe& partner = entry.shader().list.partnerOf(probe, entry.values);
    const auto [first, second] = std::minmax({keyOf(probe.span), keyOf(partner.span)});
    const uint64_t subject = probe.isAccess() ? keyOf(probe.variable->span) : uint64_t{probe.kind};
    const PlaceKey place{entry.shader().sourceHash, probe.isAccess(), subject, first, second};
    if (owner_.told_.contains(place)) {
      continue;
    }
    const size_t position = positions.try_emplace(place, faults.size()).first->second;
    if (position == faults.size()) {
      faults.push_back({place, &entry});
    }
    faults[position].count += entry.header.count;
  }
  for (const Fault& fault : faults) {
    tell(*fault.first, fault.count);
    owner_.told_.insert(fault.place);
  }
}

void ReportReader::Reading::readLog() {
  const uint32_t count = words_[memory_.logOffset()];
  const uint32_t kept = std::min(count, memory_.logCapacity());
  for (size_t i = 0; i < kept; ++i) {
    Entry entry = entryAt(memory_.logOffset() + 1 + i * memory_.recordWords());
    entry.stage = (entry.header.probe & wgsl::kInFragmentStage) != 0;
    const uint32_t index = entry.header.probe & ~wgsl::kInFragmentStage;
    if (entry.context && entry.context->pipeline->stages[entry.stage] &&
        index < entry.shader().list.probes.size()) {
      entry.probe = &entry.shader().list.probes[index];
    }
    if (entry.probe && entry.probe->kind == Probe::Print) {
      tell(entry, 1);
    }
  }
  if (count > kept) {
    send({.type = WGPUSkuaShaderReportType_Dropped, .count = count - kept},
         format("{} more prints were dropped, since a command buffer has room for {}", count - kept,
                kept));
  }
}

void ReportReader::Reading::tell(const Entry& entry, uint64_t count) {
  wgsl::ProbeReader& reader = readerOf(entry);
  const wgsl::Finding finding = reader.read(*entry.probe, entry.header, entry.values);
  const std::string invocation = reader.nameOfInvocation(entry.header);
  const std::string whereabouts = trace::wellFormed(entry.whereabouts());
  const std::string message =
      entry.probe->kind == Probe::Print
          ? format("{} [{}, of {}]", finding.text, invocation, whereabouts)
          : format(
                "{}  note: first in {}\n  note: of {}\n"
                "  note: {} in this command buffer; this place is not reported again",
                finding.text, invocation, whereabouts,
                count == 1 ? "once" : format("{} times", count));

  const std::string moduleLabel = entry.moduleLabel();
  const std::string pipelineLabel = entry.context->pipeline->name->label.get();
  std::vector<WGPUStringView> groups;
  for (const std::string_view group : entry.debugGroups()) {
    groups.push_back(toApi(group));
  }
  const auto [x, y, z] = entry.header.invocation;
  send({.type = typeOf(entry.probe->kind),
        .fault = faultOf(entry.probe->kind),
        .count = count,
        .moduleLabel = toApi(moduleLabel),
        .pipelineLabel = toApi(pipelineLabel),
        .passLabel = toApi(entry.context->place->label),
        .debugGroupCount = groups.size(),
        .debugGroups = groups.data(),
        .stage = toApi(entry.shader().list.stage),
        .invocationX = x,
        .invocationY = y,
        .invocationZ = z,
        .lineNum = finding.location.line,
        .linePos = finding.location.column,
        .offset = finding.location.span.offset,
        .length = finding.location.span.length,
        .otherLineNum = finding.other.line,
        .otherLinePos = finding.other.column,
        .valueCount = finding.values.size(),
        .values = finding.values.data()},
       message);
}

// A device is lost before its last release returns. After that, or after main(), the callback's
// data may be gone.
void ReportReader::Reading::send(WGPUSkuaShaderReport report, const std::string& message) const {
  log(LogLevel::Warning, "{}", message);
  report.message = toApi(message);
  if (!owner_.device_.isLost() && !isExiting()) {
    Callback(owner_.device_.settings().reports.callbackInfo).callInPlace(&report);
  }
}

}  // namespace skua
