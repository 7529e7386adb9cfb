#include "wgsl/probes.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "wgsl/sema/arithmetic.h"
#include "wgsl/tree.h"

namespace skua::wgsl {
namespace {

// The component that is recorded at `words`.
Scalar scalarIn(const uint32_t* words, ScalarKind kind) {
  if (is64Bit(kind)) {
    const uint64_t bits = uint64_t{words[1]} << 32 | words[0];
    if (isFloat(kind)) return {.f = std::bit_cast<double>(bits)};
    return {.i = static_cast<int64_t>(bits)};
  }
  if (isFloat(kind)) return {.f = std::bit_cast<float>(*words)};
  return {.i = isSigned(kind) ? int64_t{static_cast<int32_t>(*words)} : *words};
}

double numberIn(const uint32_t* words, ScalarKind kind) {
  const Scalar value = scalarIn(words, kind);
  if (isFloat(kind)) return value.f;
  return isSigned(kind) ? static_cast<double>(value.i) : static_cast<double>(bitsOf(value));
}

// A vector is a list of its components, and a matrix a list of its columns.
std::string textOf(const Type& type, const uint32_t* words) {
  if (!type.is(TypeKind::Scalar)) {
    const auto part = [&](size_t i) {
      return textOf(*type.element, words + i * recordedWords(*type.element));
    };
    return format("({})", listText(type.count, part));
  }
  if (type.scalar == ScalarKind::Bool) return *words != 0 ? "true" : "false";
  return Arithmetic(type.scalar, {}, true).text(scalarIn(words, type.scalar));
}

std::string textOf(std::array<uint32_t, 3> id) {
  return format("({}, {}, {})", id[0], id[1], id[2]);
}

// The scalar or vector at an offset in a variable, as in tile[3][4].weight.
std::string nameOfPart(const Variable& variable, uint32_t offset) {
  if (variable.type->is(TypeKind::Buffer)) return format("byte {} of '{}'", offset, variable.name);
  std::string name(variable.name);
  for (const Type* type = variable.type;
       !type->isScalarOrVector() && !type->is(TypeKind::Atomic);) {
    if (type->is(TypeKind::Struct)) {
      const auto startsBy = [&](const Member& member) { return member.offset <= offset; };
      const Member& member =
          std::partition_point(type->members.begin(), type->members.end(), startsBy)[-1];
      name += format(".{}", member.name);
      offset -= member.offset;
      type = member.type;
    } else {
      name += format("[{}]", offset / type->stride);
      offset %= type->stride;
      type = type->element;
    }
  }
  return format("'{}'", name);
}

std::string_view verbOf(const Probe& access) {
  return access.kind == Probe::Write ? "writes" : "reads";
}

}  // namespace

uint32_t recordedWords(const Type& type) {
  return type.components() * (is64Bit(type.scalar) ? 2 : 1);
}

ProbeReader::ProbeReader(const ProbeList& list, std::string_view name)
    : list_(list), renderer_(name, list.program->source) {}

Finding ProbeReader::read(const Probe& probe, const ReportHeader& header,
                          std::span<const uint32_t> words) {
  Finding finding = {.location = renderer_.locationOf(probe.span)};
  if (probe.isAccess()) {
    describeRace(probe, header, words, finding);
    return finding;
  }
  std::vector<std::string> texts;
  for (const Type* type : probe.types) {
    texts.push_back(textOf(*type, words.data()));
    for (uint32_t i = 0; i < type->components(); ++i) {
      finding.values.push_back(numberIn(words.data(), type->scalar));
      words = words.subspan(recordedWords(*scalarType(type->scalar)));
    }
  }
  if (probe.kind == Probe::Nan) texts[0] = std::isinf(finding.values[0]) ? "an infinity" : "a NaN";
  const std::string line = headline(probe, texts);
  finding.text =
      probe.kind == Probe::Print
          ? renderer_.heading(probe.span, "print") + line
          : renderer_.entry(probe.span, probe.kind == Probe::NoShadow ? "note" : "fault", line);
  return finding;
}

std::string ProbeReader::headline(const Probe& probe, std::span<const std::string> values) const {
  const auto quoted = [&](Span span) { return quote(list_.program->source, span); };
  const auto outOfBounds = [&](std::string_view what, std::string_view measure) {
    return format("{} {} is out of bounds for '{}', whose {} is {}", what, values[0],
                  quoted(probe.subject), measure, values[1]);
  };
  switch (probe.kind) {
    case Probe::Index: return outOfBounds("the index", "length");
    case Probe::Texel: return outOfBounds("the texel", "size");
    case Probe::Layer: return outOfBounds("the array index", "layer count");
    case Probe::Level: return outOfBounds("the level", "level count");
    case Probe::Sample: return outOfBounds("the sample index", "sample count");
    case Probe::View:
      return format("a view at offset {} of {} bytes is out of bounds for '{}', whose size is {}",
                    values[0], values[1], quoted(probe.subject), values[2]);
    case Probe::Matrix:
      return format("a matrix at offset {} with stride {} does not fit '{}', whose length is {}",
                    values[0], values[1], quoted(probe.subject), values[2]);
    case Probe::Division: return format("division by zero: {} by {}", values[0], values[1]);
    case Probe::Nan:
      return format("this makes {} from finite values{}{}", values[0],
                    values.size() > 1 ? ": " : "",
                    listText(values.size() - 1, [&](size_t i) { return values[i + 1]; }));
    case Probe::NoShadow: return "some workgroups waited too long to be checked for races";
    case Probe::Print:
      return listText(values.size(), [&](size_t i) {
        const Expr& argument = probe.print->operand(i);
        if (quoted(argument.span) == values[i]) return values[i];
        return format("{} = {}", quoted(argument.span), values[i]);
      });
    case Probe::Read:
    case Probe::Write: break;
  }
  failUnreachable();
}

const Probe& ProbeList::partnerOf(const Probe& probe, std::span<const uint32_t> words) const {
  if (!probe.isAccess()) return probe;
  const auto partner = std::find_if(probes.begin(), probes.end(), [&](const Probe& each) {
    return each.isAccess() && each.access == words[0] % ShadowWord::kMostAccesses;
  });
  return partner == probes.end() ? probe : *partner;
}

void ProbeReader::describeRace(const Probe& probe, const ReportHeader& header,
                               std::span<const uint32_t> words, Finding& finding) {
  const auto [width, height, depth] = list_.workgroupSize;
  const auto [x, y, z] = header.invocation;
  const uint32_t own = x % width + width * (y % height + height * (z % depth));
  const uint32_t other = (words[0] & ShadowWord::kInvocationBits) / ShadowWord::kInvocationUnit;
  const auto localId = [&, w = width, h = height](uint32_t index) {
    return textOf({index % w, index / w % h, index / w / h});
  };
  const Probe& partner = list_.partnerOf(probe, words);
  finding.other = renderer_.locationOf(partner.span);
  finding.values = {static_cast<double>(own), static_cast<double>(other),
                    static_cast<double>(words[1])};
  finding.text =
      renderer_.entry(probe.span, "fault",
                      format("a race on {}, which local invocation {} {} here",
                             nameOfPart(*probe.variable, words[1]), localId(own), verbOf(probe))) +
      renderer_.entry(partner.span, "note",
                      format("local invocation {} {} it here, with no workgroupBarrier() between",
                             localId(other), verbOf(partner)));
  if (probe.isComponent || partner.isComponent) {
    finding.text += "  note: WGSL lets a write to one component of a vector write all of them\n";
  }
}

std::string ProbeReader::nameOfInvocation(const ReportHeader& header) const {
  const auto [x, y, z] = header.invocation;
  const auto [width, height, depth] = list_.workgroupSize;
  switch (list_.stage) {
    case Stage::Vertex: return format("vertex {} of instance {}", x, y);
    case Stage::Fragment: return format("pixel ({}, {})", x, y);
    case Stage::Compute:
      return format("invocation {} of workgroup {}", textOf({x % width, y % height, z % depth}),
                    textOf({x / width, y / height, z / depth}));
  }
  failUnreachable();
}

}  // namespace skua::wgsl
