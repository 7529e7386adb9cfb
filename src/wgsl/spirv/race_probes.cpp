#include "wgsl/spirv/race_probes.h"

#include <cstddef>

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

constexpr uint32_t kNoCells = UINT32_MAX;
constexpr uint32_t kWordsPerCell = 2;
// An old lavapipe allows an invocation only so many iterations, which are the program's to use.
constexpr uint32_t kMostCellsWithoutLoop = 16;
// A GPU need not run the workgroups that hold the shadows while others wait for them. So a wait
// ends after this many tries, which take about a second.
constexpr uint32_t kMostTries = 1 << 20;

constexpr spv::MemorySemanticsMask kShadowMemory = spv::MemorySemanticsUniformMemoryMask;

}  // namespace

RaceProbes::RaceProbes(Code& code, Memory& memory, Probes& probes, const Shader& shader)
    : code_(code),
      memory_(memory),
      probes_(probes),
      shader_(shader),
      invocationCount_(invocationCount(shader)) {
  if (!probes.looksFor(Fault::Race) || invocationCount_ == 1) return;
  for (const Variable* variable : shader.entryPoint->variables) {
    if (variable->space != AddressSpace::Workgroup) continue;
    const Type& type = *variable->type;
    const uint32_t bytesEach = cellSizeOf(type);
    if (bytesEach == kNoCells) continue;
    const uint32_t bytes =
        type.overrideCount ? code.overrides().count(type) * type.stride : type.size;
    variables_.push_back({variable, cellCount_, divideRoundingUp(bytes, bytesEach), bytesEach});
    cellCount_ += variables_.back().count;
  }
}

// The least alignment of the type's scalars and vectors. Atomics cannot race, and so have no cells.
uint32_t RaceProbes::cellSizeOf(const Type& type) const {
  code_.budget().spend(1);
  if (type.is(TypeKind::Atomic)) return kNoCells;
  if (type.isScalarOrVector()) return type.align;
  if (type.is(TypeKind::Buffer)) {
    const bool hasF16 = shader_.module->program->extensions.has(Extension::F16);
    return scalarType(hasF16 ? ScalarKind::F16 : ScalarKind::U32)->size;
  }
  uint32_t least = type.is(TypeKind::Struct) ? kNoCells : cellSizeOf(*type.element);
  for (const Member& member : type.members) least = std::min(least, cellSizeOf(*member.type));
  return least;
}

void RaceProbes::begin(Value invocation, Value workgroup) {
  // A shadow cannot tell which invocations a subgroup's barrier has ordered.
  const bool fits =
      invocationCount_ <= ShadowWord::kMostInvocations && !shader_.entryPoint->usesSubgroupBarrier;
  const Place* chosen = fits ? memory_.spareWorkgroupWord() : nullptr;
  isIncomplete_ = !chosen;
  if (!chosen) return;
  probes_.list().shadows = layout_ = ShadowLayout::holding(kWordsPerCell * cellCount_);
  for (const Cells& cells : variables_) {
    cellsByRoot_[memory_.global(*cells.variable)->root.pointer] = &cells;
  }

  constexpr size_t kAddress = offsetof(ProbeContext, shadowAddress);
  address_ = memory_.privateCopy(
      code_.construct(vectorType(ScalarKind::U32, 2),
                      {probes_.contextWord(kAddress), probes_.contextWord(kAddress + kWordSize)}));
  invocation_ = memory_.privateCopy(invocation);
  interval_ = memory_.privateCopy(code_.u32(ShadowWord::kIntervalUnit));
  code_.when(code_.compare(spv::OpIEqual, invocation, code_.u32(0)),
             [&] { memory_.store(chosen, takeShadow(workgroup)); });
  emitBarrier(code_, kShadowMemory | spv::MemorySemanticsWorkgroupMemoryMask);
  shadow_ = memory_.privateCopy(code_.unsignedMin(memory_.load(chosen), code_.u32(layout_.count)));
  clearShadow();
}

// Returns the number of the shadow, which is the last if none came free.
Value RaceProbes::takeShadow(Value workgroup) {
  Value start = code_.u32(0);
  for (uint32_t axis = 3; axis-- > 0;) {
    start = code_.op(spv::OpIAdd, start.type,
                     {code_.withU32(spv::OpIMul, start, 61), code_.extract(workgroup, axis)});
  }
  Value tried;
  Value isTaken;
  code_.repeatUntil(kMostTries, [&](Value tries) {
    const Value next = code_.op(spv::OpIAdd, start.type, {start, tries});
    tried = code_.withU32(spv::OpUMod, next, layout_.count);
    const Value lock =
        code_.op(spv::OpAtomicExchange, start.type,
                 {pointerTo(tried), code_.u32(spv::ScopeQueueFamily),
                  code_.u32(kShadowMemory | spv::MemorySemanticsAcquireMask), code_.u32(1)});
    return isTaken = code_.compare(spv::OpIEqual, lock, code_.u32(0));
  });
  probes_.report({code_.op(spv::OpLogicalNot, isTaken.type, {isTaken}),
                  {Probe::NoShadow, shader_.entryPoint->function->span},
                  {}});
  return code_.select(isTaken, tried, code_.u32(layout_.count));
}

void RaceProbes::end() {
  if (!shadow_) return;
  emitBarrier(code_, kShadowMemory);
  const Value shadow = memory_.load(shadow_);
  const Value isFirst = code_.compare(spv::OpIEqual, memory_.load(invocation_), code_.u32(0));
  const Value isOwn = code_.compare(spv::OpULessThan, shadow, code_.u32(layout_.count));
  code_.when(code_.compare(spv::OpLogicalAnd, isFirst, isOwn), [&] {
    code_.add(spv::OpAtomicStore,
              {pointerTo(shadow), code_.u32(spv::ScopeQueueFamily),
               code_.u32(kShadowMemory | spv::MemorySemanticsReleaseMask), code_.u32(0)});
  });
}

Id RaceProbes::pointerTo(Value word) { return probes_.pointerTo(memory_.load(address_), word); }

// The invocations share out the words, and then wait until all are 0.
void RaceProbes::clearShadow() {
  const uint32_t words = kWordsPerCell * cellCount_;
  SKUA_CHECK(words <= layout_.wordsEach);
  const auto clearOne = [&](Value round) {
    const Value skipped = code_.withU32(spv::OpIMul, round, invocationCount_);
    const Value word = code_.op(spv::OpIAdd, round.type, {skipped, memory_.load(invocation_)});
    code_.add(spv::OpAtomicStore, {pointerInShadow(code_.unsignedMin(word, code_.u32(words - 1))),
                                   code_.u32(spv::ScopeQueueFamily),
                                   code_.u32(spv::MemorySemanticsMaskNone), code_.u32(0)});
  };
  code_.repeat(divideRoundingUp(words, invocationCount_), clearOne, spv::LoopControlDontUnrollMask);
  emitBarrier(code_, kShadowMemory);
}

Id RaceProbes::pointerInShadow(Value word) {
  const Value skipped = code_.withU32(spv::OpIMul, memory_.load(shadow_), layout_.wordsEach);
  const Value start = code_.withU32(spv::OpIAdd, skipped, layout_.count);
  return pointerTo(code_.op(spv::OpIAdd, word.type, {start, word}));
}

// When the count of intervals wraps around, the shadow starts afresh.
void RaceProbes::passBarrier() {
  if (!shadow_) return;
  const Value unit = code_.u32(ShadowWord::kIntervalUnit);
  const Value next = code_.op(spv::OpIAdd, unit.type, {memory_.load(interval_), unit});
  memory_.store(interval_, code_.glsl(GLSLstd450UMax, unit.type, {next, unit}));
  code_.when(code_.compare(spv::OpIEqual, next, code_.u32(0)), [&] {
    emitBarrier(code_, kShadowMemory);
    clearShadow();
  });
}

bool RaceProbes::watches(const Expr& at, const Place* place) const {
  return shadow_ && !at.ignores(Fault::Race) && cellsByRoot_.contains(place->root.pointer);
}

void RaceProbes::probe(Probe::Kind kind, const Expr& at, const Place* place) {
  if (!watches(at, place)) return;
  const Cells& cells = *cellsByRoot_.at(place->root.pointer);
  const bool isPart = place->parent && place->parent->type->is(TypeKind::Vector);
  if (isPart) place = place->parent;
  const Value offset = byteOffsetOf(code_, memory_, *place);
  const Value recorded[] = {offset, offset};
  Probe& probe = probes_.add({.kind = kind,
                              .span = at.span,
                              .variable = cells.variable,
                              .isComponent = isPart && kind == Probe::Write,
                              .access = accessCount_},
                             recorded);
  accessCount_ = std::max(accessCount_, probe.access + 1);
  isIncomplete_ |= probe.access >= ShadowWord::kMostAccesses;
  if (probe.access >= ShadowWord::kMostAccesses) return;

  // Outside views, scalars and vectors never overlap in part, so the first cell stands for one.
  const Value first = code_.withU32(spv::OpUDiv, offset, cells.bytesEach);
  if (place->type->isScalarOrVector() && !place->isInView) return probeCell(probe, cells, first);
  const uint32_t count = divideRoundingUp(place->type->size, cells.bytesEach);
  const auto probeNext = [&](Value i) {
    probeCell(probe, cells, code_.op(spv::OpIAdd, i.type, {first, i}));
  };
  if (count > kMostCellsWithoutLoop) {
    return code_.repeat(count, probeNext, spv::LoopControlDontUnrollMask);
  }
  for (uint32_t i = 0; i < count; ++i) probeNext(code_.u32(i));
}

void RaceProbes::probeCell(const Probe& probe, const Cells& cells, Value cell) {
  const auto apply = [&](spv::Op op, Value a, Value b) { return code_.op(op, a.type, {a, b}); };
  const auto isZero = [&](Value word, uint32_t bits) {
    return code_.compare(spv::OpIEqual, code_.withU32(spv::OpBitwiseAnd, word, bits), code_.u32(0));
  };
  const bool isWrite = probe.kind == Probe::Write;
  const Value invocation =
      code_.withU32(spv::OpIMul, memory_.load(invocation_), ShadowWord::kInvocationUnit);
  const Value own =
      code_.withU32(spv::OpBitwiseOr, apply(spv::OpBitwiseOr, memory_.load(interval_), invocation),
                    probe.access | (isWrite ? ShadowWord::kWriteBit : 0));
  // A read races only with a write, whose word differs from its own in that bit.
  const auto racesWith = [&](Value other) {
    const Value differences = apply(spv::OpBitwiseXor, own, other);
    Value isHarmless = isZero(differences, ShadowWord::kInvocationBits);
    if (!isWrite) {
      isHarmless = apply(spv::OpLogicalOr, isHarmless, isZero(differences, ShadowWord::kWriteBit));
    }
    return apply(spv::OpLogicalAnd, isZero(differences, ~(ShadowWord::kIntervalUnit - 1)),
                 code_.op(spv::OpLogicalNot, isHarmless.type, {isHarmless}));
  };

  // The cell is out of bounds only in a shader whose indices are not clamped.
  cell = code_.unsignedMin(cell, code_.u32(cells.count - 1));
  const Value firstWord =
      code_.withU32(spv::OpIMul, code_.withU32(spv::OpIAdd, cell, cells.first), kWordsPerCell);
  const auto raise = [&](uint32_t word, uint32_t inverted) {
    const Value old = probes_.atomic(spv::OpAtomicUMax,
                                     pointerInShadow(code_.withU32(spv::OpIAdd, firstWord, word)),
                                     code_.withU32(spv::OpBitwiseXor, own, inverted));
    return code_.withU32(spv::OpBitwiseXor, old, inverted);
  };
  const Value highest = raise(0, 0);
  const Value lowest = raise(1, ShadowWord::kInvocationBits);
  const Value other = code_.select(racesWith(highest), highest, lowest);
  const Value hasOwnShadow =
      code_.compare(spv::OpULessThan, memory_.load(shadow_), code_.u32(layout_.count));
  code_.when(apply(spv::OpLogicalAnd, racesWith(other), hasOwnShadow), [&] {
    const Value words[] = {other, code_.withU32(spv::OpIMul, cell, cells.bytesEach)};
    const Value choice = code_.withU32(spv::OpUMod, other, probe.slotCount());
    const Value skipped = code_.withU32(spv::OpIMul, choice, probe.slotWords);
    probes_.report(code_.withU32(spv::OpIAdd, skipped, probe.slot), words);
  });
}

}  // namespace skua::wgsl::spirv
