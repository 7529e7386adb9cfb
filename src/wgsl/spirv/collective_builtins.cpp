// The built-in functions through which invocations cooperate: atomics, barriers, and subgroup and
// quad operations.

#include <optional>

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

spv::Op atomicInstruction(Builtin builtin, bool isSigned) {
  switch (builtin) {
    case Builtin::AtomicAdd: return spv::OpAtomicIAdd;
    case Builtin::AtomicSub: return spv::OpAtomicISub;
    case Builtin::AtomicMax: return isSigned ? spv::OpAtomicSMax : spv::OpAtomicUMax;
    case Builtin::AtomicMin: return isSigned ? spv::OpAtomicSMin : spv::OpAtomicUMin;
    case Builtin::AtomicAnd: return spv::OpAtomicAnd;
    case Builtin::AtomicOr: return spv::OpAtomicOr;
    case Builtin::AtomicXor: return spv::OpAtomicXor;
    default: return spv::OpAtomicExchange;
  }
}

Value atomic(Context& context, Builtin builtin, const Type* result,
             std::span<const Argument> arguments) {
  Code& code = context.code;
  const Place* place = arguments[0].place;
  const Type* type = place->type->element;
  const Id pointer = context.memory.pointerTo(place);
  const bool inWorkgroup = place->root.storage == spv::StorageClassWorkgroup;
  const Id scope = code.u32(inWorkgroup ? spv::ScopeWorkgroup : spv::ScopeQueueFamily);
  const Id relaxed = code.u32(spv::MemorySemanticsMaskNone);
  if (builtin == Builtin::AtomicLoad) {
    return code.op(spv::OpAtomicLoad, type, {pointer, scope, relaxed});
  }

  const Value operand = arguments[1].value;
  if (builtin == Builtin::AtomicStore) {
    code.add(spv::OpAtomicStore, {pointer, scope, relaxed, operand});
    return {};
  }
  if (builtin == Builtin::AtomicCompareExchangeWeak) {
    const Value old = code.op(spv::OpAtomicCompareExchange, type,
                              {pointer, scope, relaxed, relaxed, arguments[2].value, operand});
    return code.construct(result, {old, code.compare(spv::OpIEqual, old, operand)});
  }
  return code.op(atomicInstruction(builtin, type->scalar == ScalarKind::I32), type,
                 {pointer, scope, relaxed, operand});
}

void barrier(Code& code, Builtin builtin) {
  uint32_t semantics = spv::MemorySemanticsAcquireReleaseMask |
                       spv::MemorySemanticsMakeAvailableMask | spv::MemorySemanticsMakeVisibleMask;
  switch (builtin) {
    case Builtin::StorageBarrier: semantics |= spv::MemorySemanticsUniformMemoryMask; break;
    case Builtin::TextureBarrier: semantics |= spv::MemorySemanticsImageMemoryMask; break;
    default: semantics |= spv::MemorySemanticsWorkgroupMemoryMask; break;
  }
  const Id workgroup = code.u32(spv::ScopeWorkgroup);
  code.add(spv::OpControlBarrier, {workgroup, workgroup, code.u32(semantics)});
}

Value synchronize(Context& context, Builtin builtin, std::span<const Argument> arguments) {
  barrier(context.code, builtin);
  if (builtin != Builtin::WorkgroupUniformLoad) return {};
  const Place* place = arguments[0].place;
  const Value value = place->type->is(TypeKind::Atomic)
                          ? atomic(context, Builtin::AtomicLoad, nullptr, arguments)
                          : context.memory.load(place);
  barrier(context.code, builtin);
  return value;
}

// Subgroup functions that combine the values of several invocations.
struct Reduction {
  Builtin builtin;
  spv::GroupOperation operation;
  spv::Op forFloat;
  spv::Op forI32 = forFloat;
  spv::Op forU32 = forI32;
};

constexpr spv::GroupOperation kReduce = spv::GroupOperationReduce;
constexpr spv::GroupOperation kExclusive = spv::GroupOperationExclusiveScan;
constexpr spv::GroupOperation kInclusive = spv::GroupOperationInclusiveScan;

constexpr Reduction kReductions[] = {
    {Builtin::SubgroupAdd, kReduce, spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIAdd},
    {Builtin::SubgroupExclusiveAdd, kExclusive, spv::OpGroupNonUniformFAdd,
     spv::OpGroupNonUniformIAdd},
    {Builtin::SubgroupInclusiveAdd, kInclusive, spv::OpGroupNonUniformFAdd,
     spv::OpGroupNonUniformIAdd},
    {Builtin::SubgroupMul, kReduce, spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformIMul},
    {Builtin::SubgroupExclusiveMul, kExclusive, spv::OpGroupNonUniformFMul,
     spv::OpGroupNonUniformIMul},
    {Builtin::SubgroupInclusiveMul, kInclusive, spv::OpGroupNonUniformFMul,
     spv::OpGroupNonUniformIMul},
    {Builtin::SubgroupMax, kReduce, spv::OpGroupNonUniformFMax, spv::OpGroupNonUniformSMax,
     spv::OpGroupNonUniformUMax},
    {Builtin::SubgroupMin, kReduce, spv::OpGroupNonUniformFMin, spv::OpGroupNonUniformSMin,
     spv::OpGroupNonUniformUMin},
    {Builtin::SubgroupAnd, kReduce, spv::OpGroupNonUniformBitwiseAnd},
    {Builtin::SubgroupOr, kReduce, spv::OpGroupNonUniformBitwiseOr},
    {Builtin::SubgroupXor, kReduce, spv::OpGroupNonUniformBitwiseXor},
};

// The others, whose instructions take the function's own arguments.
struct Exchange {
  Builtin builtin;
  spv::Op op;
  spv::Capability capability;
  std::optional<uint32_t> direction = std::nullopt;
};

constexpr spv::Capability kVote = spv::CapabilityGroupNonUniformVote;
constexpr spv::Capability kBallot = spv::CapabilityGroupNonUniformBallot;
constexpr spv::Capability kShuffle = spv::CapabilityGroupNonUniformShuffle;
constexpr spv::Capability kRelative = spv::CapabilityGroupNonUniformShuffleRelative;
constexpr spv::Capability kQuad = spv::CapabilityGroupNonUniformQuad;

constexpr Exchange kExchanges[] = {
    {Builtin::SubgroupElect, spv::OpGroupNonUniformElect, spv::CapabilityGroupNonUniform},
    {Builtin::SubgroupAll, spv::OpGroupNonUniformAll, kVote},
    {Builtin::SubgroupAny, spv::OpGroupNonUniformAny, kVote},
    {Builtin::SubgroupBallot, spv::OpGroupNonUniformBallot, kBallot},
    {Builtin::SubgroupBroadcast, spv::OpGroupNonUniformBroadcast, kBallot},
    {Builtin::SubgroupBroadcastFirst, spv::OpGroupNonUniformBroadcastFirst, kBallot},
    {Builtin::SubgroupShuffle, spv::OpGroupNonUniformShuffle, kShuffle},
    {Builtin::SubgroupShuffleXor, spv::OpGroupNonUniformShuffleXor, kShuffle},
    {Builtin::SubgroupShuffleDown, spv::OpGroupNonUniformShuffleDown, kRelative},
    {Builtin::SubgroupShuffleUp, spv::OpGroupNonUniformShuffleUp, kRelative},
    {Builtin::QuadBroadcast, spv::OpGroupNonUniformQuadBroadcast, kQuad},
    {Builtin::QuadSwapX, spv::OpGroupNonUniformQuadSwap, kQuad, 0},
    {Builtin::QuadSwapY, spv::OpGroupNonUniformQuadSwap, kQuad, 1},
    {Builtin::QuadSwapDiagonal, spv::OpGroupNonUniformQuadSwap, kQuad, 2},
};

Value subgroup(Code& code, const Expr& call, std::span<const Argument> arguments) {
  const Id scope = code.u32(spv::ScopeSubgroup);
  for (const Reduction& row : kReductions) {
    if (row.builtin != call.builtin) continue;
    code.require(spv::CapabilityGroupNonUniformArithmetic);
    return code.op(byKind(call.type->scalar, row.forFloat, row.forI32, row.forU32), call.type,
                   {scope, row.operation, arguments[0].value});
  }
  const Exchange* row = kExchanges;
  while (row->builtin != call.builtin) ++row;
  code.require(row->capability);
  Words operands = {scope};
  if (!arguments.empty()) operands.push_back(arguments[0].value);
  if (arguments.size() > 1) operands.push_back(code.asUnsigned(arguments[1].value));
  if (row->direction) operands.push_back(code.u32(*row->direction));
  return code.op(row->op, call.type, operands);
}

}  // namespace

Value callCollectiveBuiltin(Context& context, const Expr& call,
                            std::span<const Argument> arguments) {
  if (isAtomicBuiltin(call.builtin)) return atomic(context, call.builtin, call.type, arguments);
  if (isSubgroupBuiltin(call.builtin)) return subgroup(context.code, call, arguments);
  return synchronize(context, call.builtin, arguments);
}

}  // namespace skua::wgsl::spirv
