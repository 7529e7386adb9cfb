#include "wgsl/spirv/probes.h"

#include <cstddef>

#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

bool mayHaveProbes(const Shader& shader, const Options& options) {
  return options.canReport &&
         (!options.faults.empty() || shader.module->program->extensions.has(Extension::Print));
}

Probes::Probes(Code& code, Memory& memory, const Shader& shader, const Options& options)
    : code_(code),
      memory_(memory),
      options_(options),
      list_{.program = shader.module->program.get(),
            .stage = shader.entryPoint->stage,
            .workgroupSize = shader.workgroupSize} {}

void Probes::setInvocation(Value invocation) { invocation_ = memory_.privateCopy(invocation); }

Probe& Probes::add(Probe probe, std::span<const Value> values, uint32_t leastWords) {
  const auto [entry, isNew] = indices_.try_emplace(
      {probe.span.offset, probe.span.length, probe.kind, probe.variable}, list_.probes.size());
  if (!isNew) return list_.probes[entry->second];
  uint32_t words = 0;
  for (const Value value : values) {
    probe.types.push_back(value.type);
    words += recordedWords(*value.type);
  }
  words = kHeaderWords + std::max(words, leastWords);
  if (probe.kind == Probe::Print) list_.recordWords = std::max(list_.recordWords, words);
  probe.slotWords = words;
  probe.slot = std::exchange(list_.slotWords, list_.slotWords + probe.slotCount() * words);
  return list_.probes.emplace_back(std::move(probe));
}

void Probes::report(Value slot, std::span<const Value> words) {
  const Value slots =
      contextWord(list_.stage == Stage::Fragment ? offsetof(ProbeContext, fragmentSlots)
                                                 : offsetof(ProbeContext, firstSlots));
  const Value start = code_.op(spv::OpIAdd, slots.type, {slots, slot});
  const Value count =
      atomic(spv::OpAtomicIAdd, pointerTo(memory_.probeAddress(), start), code_.u32(1));
  code_.when(code_.compare(spv::OpIEqual, count, code_.u32(0)),
             [&] { write(code_.withU32(spv::OpIAdd, start, 1), withHeader(words)); });
}

void Probes::report(const Suspicion& suspicion) {
  const Value slot = code_.u32(add(suspicion.probe, suspicion.values).slot);
  code_.when(suspicion.condition, [&] { report(slot, wordsOf(suspicion.values)); });
}

void Probes::print(const Expr& call, std::span<const Argument> arguments) {
  if (!options_.canReport) return;
  std::vector<Value> values;
  for (const Argument& argument : arguments) values.push_back(argument.value);
  const Probe& probe = add({.kind = Probe::Print, .span = call.span, .print = &call}, values);
  const Value index = code_.u32(static_cast<uint32_t>(&probe - list_.probes.data()) |
                                (list_.stage == Stage::Fragment ? kInFragmentStage : 0));

  const Value log = contextWord(offsetof(ProbeContext, log));
  const Value count =
      atomic(spv::OpAtomicIAdd, pointerTo(memory_.probeAddress(), log), code_.u32(1));
  const Value capacity = contextWord(offsetof(ProbeContext, logCapacity));
  code_.when(code_.compare(spv::OpULessThan, count, capacity), [&] {
    const Value recordWords = contextWord(offsetof(ProbeContext, recordWords));
    const Value skipped = code_.op(spv::OpIMul, count.type, {count, recordWords});
    const Value start = code_.op(spv::OpIAdd, log.type, {log, skipped});
    std::vector<Value> words = withHeader(wordsOf(values));
    words.insert(words.begin(), index);
    write(code_.withU32(spv::OpIAdd, start, 1), words);
  });
}

std::vector<Value> Probes::wordsOf(std::span<const Value> values) {
  const Type* u32 = scalarType(ScalarKind::U32);
  std::vector<Value> words;
  const auto addWords = [&](Value value, const auto& again) -> void {
    if (!value.type->is(TypeKind::Scalar)) {
      for (uint32_t i = 0; i < value.type->count; ++i) again(code_.extract(value, i), again);
    } else if (is64Bit(value.type->scalar)) {
      again(code_.bitcast(value, vectorType(ScalarKind::U32, 2)), again);
    } else if (isFloat(value.type->scalar)) {
      words.push_back(code_.bitcast(convert(code_, value, scalarType(ScalarKind::F32)), u32));
    } else {
      words.push_back(convert(code_, value, u32));
    }
  };
  for (const Value value : values) addWords(value, addWords);
  return words;
}

// All of ReportHeader but its first word, and then `words`.
std::vector<Value> Probes::withHeader(std::span<const Value> words) {
  const Value header[] = {contextWord(offsetof(ProbeContext, number)), memory_.load(invocation_)};
  std::vector<Value> all = wordsOf(header);
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

void Probes::write(Value start, std::span<const Value> words) {
  const Value address = memory_.probeAddress();
  for (uint32_t i = 0; i < words.size(); ++i) {
    const Id pointer = pointerTo(address, code_.withU32(spv::OpIAdd, start, i));
    code_.add(spv::OpStore, {pointer, words[i], spv::MemoryAccessAlignedMask, kWordSize});
  }
}

Value Probes::contextWord(size_t offset) {
  const Id pointer =
      pointerTo(memory_.probeAddress(), code_.u32(static_cast<uint32_t>(offset / kWordSize)));
  return code_.op(spv::OpLoad, scalarType(ScalarKind::U32),
                  {pointer, spv::MemoryAccessAlignedMask, kWordSize});
}

Id Probes::pointerTo(Value address, Value index) {
  constexpr spv::StorageClass kStorage = spv::StorageClassPhysicalStorageBuffer;
  const Id word = code_.typeOf(index.type);
  if (!wordsType_) {
    code_.require(spv::CapabilityPhysicalStorageBufferAddresses);
    const Id array = code_.distinctType(spv::OpTypeRuntimeArray, {word});
    code_.decorate(array, spv::DecorationArrayStride, {kWordSize});
    wordsType_ = code_.distinctType(spv::OpTypeStruct, {array});
    code_.decorate(wordsType_, spv::DecorationBlock);
    code_.decorateMember(wordsType_, 0, spv::DecorationOffset, {0});
  }
  const Id words = code_.value(spv::OpBitcast, code_.pointerType(kStorage, wordsType_), {address});
  return code_.value(spv::OpAccessChain, code_.pointerType(kStorage, word),
                     {words, code_.u32(0), index});
}

Value Probes::atomic(spv::Op op, Id pointer, Value operand) {
  return code_.op(op, operand.type,
                  {pointer, code_.u32(spv::ScopeQueueFamily),
                   code_.u32(spv::MemorySemanticsMaskNone), operand});
}

}  // namespace skua::wgsl::spirv
