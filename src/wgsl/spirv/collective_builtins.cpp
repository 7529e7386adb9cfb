// Emits the built-in functions through which invocations cooperate: atomics, barriers, and subgroup
// and quad operations. Each of the three families has a table with a row for each function.

#include <algorithm>
#include <optional>

#include "wgsl/spirv/context.h"

namespace skua::wgsl::spirv {

namespace {

// WGSL, "Atomic Built-in Functions".

// An access to the atomic that the first argument points to. WGSL makes all of them relaxed.
struct AtomicAccess {
  AtomicAccess(Context& context, std::span<const Argument> arguments)
      : code(context.code),
        arguments(arguments),
        type(arguments[0].place->type->element),
        pointer(context.memory.pointerTo(arguments[0].place)),
        isInWorkgroup(arguments[0].place->root.storage == spv::StorageClassWorkgroup),
        loadAcquires(isInWorkgroup && context.options.acquireWorkgroupLoads),
        scope(code.u32(isInWorkgroup ? spv::ScopeWorkgroup : spv::ScopeQueueFamily)),
        relaxed(code.u32(arguments[0].place->root.isVolatile ? spv::MemorySemanticsVolatileMask
                                                             : spv::MemorySemanticsMaskNone)) {
    if (is64Bit(type->scalar)) code.require(spv::CapabilityInt64Atomics);
  }

  Value load(spv::Op op, const Type*) const {
    const uint32_t acquire =
        spv::MemorySemanticsAcquireMask | spv::MemorySemanticsWorkgroupMemoryMask;
    return code.op(op, type, {pointer, scope, loadAcquires ? code.u32(acquire).id : relaxed});
  }

  Value store(spv::Op op, const Type*) const {
    code.add(op, {pointer, scope, relaxed, arguments[1].value});
    return {};
  }

  Value update(spv::Op op, const Type*) const {
    return code.op(op, type, {pointer, scope, relaxed, arguments[1].value});
  }

  // Floats have only an instruction that adds.
  Value addOrSubtract(spv::Op op, const Type* result) const {
    if (!isFloat(type->scalar)) return update(op, result);
    code.require({spv::CapabilityAtomicFloat32AddEXT, "SPV_EXT_shader_atomic_float_add"});
    Value amount = arguments[1].value;
    if (op == spv::OpAtomicISub) amount = code.op(spv::OpFNegate, type, {amount});
    return code.op(spv::OpAtomicFAddEXT, type, {pointer, scope, relaxed, amount});
  }

  // A vec2<u32> stands for a 64-bit integer, with the low bits in x.
  Value updateWide(spv::Op op, const Type*) const {
    const Id wide = code.typeOf(arguments[0].place->type);
    code.value(op, wide,
               {pointer, scope, relaxed, code.value(spv::OpBitcast, wide, {arguments[1].value})});
    return {};
  }

  Value compareExchange(spv::Op op, const Type* result) const {
    const Value expected = arguments[1].value;
    const Value old =
        code.op(op, type, {pointer, scope, relaxed, relaxed, arguments[2].value, expected});
    return code.construct(result, {old, code.compare(spv::OpIEqual, old, expected)});
  }

  Code& code;
  std::span<const Argument> arguments;
  const Type* type;  // Of the value that the atomic holds.
  Id pointer;
  bool isInWorkgroup;
  bool loadAcquires;
  Id scope;
  Id relaxed;
};

struct AtomicFunction {
  Builtin key;
  Value (AtomicAccess::*emit)(spv::Op, const Type* result) const;
  ByClass<spv::Op> instructions;
  Capability capability = {};
};

constexpr AtomicFunction kAtomicFunctions[] = {
    {Builtin::AtomicLoad, &AtomicAccess::load, {spv::OpAtomicLoad}},
    {Builtin::AtomicStore, &AtomicAccess::store, {spv::OpAtomicStore}},
    {Builtin::AtomicAdd, &AtomicAccess::addOrSubtract, {spv::OpAtomicIAdd}},
    {Builtin::AtomicSub, &AtomicAccess::addOrSubtract, {spv::OpAtomicISub}},
    {Builtin::AtomicMax, &AtomicAccess::update, {spv::OpNop, spv::OpAtomicSMax, spv::OpAtomicUMax}},
    {Builtin::AtomicMin, &AtomicAccess::update, {spv::OpNop, spv::OpAtomicSMin, spv::OpAtomicUMin}},
    {Builtin::AtomicAnd, &AtomicAccess::update, {spv::OpAtomicAnd}},
    {Builtin::AtomicOr, &AtomicAccess::update, {spv::OpAtomicOr}},
    {Builtin::AtomicXor, &AtomicAccess::update, {spv::OpAtomicXor}},
    {Builtin::AtomicExchange, &AtomicAccess::update, {spv::OpAtomicExchange}},
    {Builtin::AtomicCompareExchangeWeak,
     &AtomicAccess::compareExchange,
     {spv::OpAtomicCompareExchange}},
    {Builtin::AtomicStoreMin,
     &AtomicAccess::updateWide,
     {spv::OpAtomicUMin},
     spv::CapabilityInt64Atomics},
    {Builtin::AtomicStoreMax,
     &AtomicAccess::updateWide,
     {spv::OpAtomicUMax},
     spv::CapabilityInt64Atomics},
};

using AtomicFunctions = PartialTable<kAtomicFunctions, isInFamily<BuiltinFamily::Atomic>>;

// WGSL, "Synchronization Built-in Functions".

struct BarrierFunction {
  Builtin key;
  spv::MemorySemanticsMask memory;  // The memory whose accesses it orders.
  bool loadsArgument = false;       // It reads through its pointer between two barriers.
};

constexpr BarrierFunction kBarrierFunctions[] = {
    {Builtin::StorageBarrier, spv::MemorySemanticsUniformMemoryMask},
    {Builtin::SubgroupBarrier,
     static_cast<spv::MemorySemanticsMask>(uint32_t{spv::MemorySemanticsUniformMemoryMask} |
                                           uint32_t{spv::MemorySemanticsWorkgroupMemoryMask} |
                                           uint32_t{spv::MemorySemanticsImageMemoryMask})},
    {Builtin::TextureBarrier, spv::MemorySemanticsImageMemoryMask},
    {Builtin::WorkgroupBarrier, spv::MemorySemanticsWorkgroupMemoryMask},
    {Builtin::WorkgroupUniformLoad, spv::MemorySemanticsWorkgroupMemoryMask, true},
};

using BarrierFunctions =
    PartialTable<kBarrierFunctions, isInFamily<BuiltinFamily::Synchronization>>;

bool usesCoherentMemory(Context& context) {
  const EnumSet<Extension> extensions = context.shader.module->program->extensions;
  if (!extensions.has(Extension::CoherentStorage) && !extensions.has(Extension::VolatileStorage)) {
    return false;
  }
  const std::vector<Resource>& resources = context.shader.entryPoint->resources;
  context.budget.spend(resources.size());
  return std::any_of(resources.begin(), resources.end(),
                     [](const Resource& each) { return each.variable->isCoherent; });
}

// WGSL, "Subgroup Built-in Functions" and "Quad Operations".

// The instruction's operands are the scope, any `operation`, the arguments and any `direction`.
struct SubgroupFunction {
  Builtin key;
  Capability capability;
  ByClass<spv::Op> instructions;  // By the scalar kind of the result.
  std::optional<spv::GroupOperation> operation;
  std::optional<uint32_t> direction;
};

constexpr spv::GroupOperation kReduce = spv::GroupOperationReduce;
constexpr spv::GroupOperation kExclusive = spv::GroupOperationExclusiveScan;
constexpr spv::GroupOperation kInclusive = spv::GroupOperationInclusiveScan;

constexpr Capability kArithmetic = spv::CapabilityGroupNonUniformArithmetic;
constexpr Capability kVote = spv::CapabilityGroupNonUniformVote;
constexpr Capability kBallot = spv::CapabilityGroupNonUniformBallot;
constexpr Capability kShuffle = spv::CapabilityGroupNonUniformShuffle;
constexpr Capability kRelative = spv::CapabilityGroupNonUniformShuffleRelative;
constexpr Capability kQuad = spv::CapabilityGroupNonUniformQuad;

constexpr ByClass<spv::Op> kSum = {spv::OpGroupNonUniformFAdd, spv::OpGroupNonUniformIAdd};
constexpr ByClass<spv::Op> kProduct = {spv::OpGroupNonUniformFMul, spv::OpGroupNonUniformIMul};
constexpr ByClass<spv::Op> kGreatest = {spv::OpGroupNonUniformFMax, spv::OpGroupNonUniformSMax,
                                        spv::OpGroupNonUniformUMax};
constexpr ByClass<spv::Op> kLeast = {spv::OpGroupNonUniformFMin, spv::OpGroupNonUniformSMin,
                                     spv::OpGroupNonUniformUMin};

constexpr SubgroupFunction kSubgroupFunctions[] = {
    {Builtin::SubgroupAdd, kArithmetic, kSum, kReduce},
    {Builtin::SubgroupExclusiveAdd, kArithmetic, kSum, kExclusive},
    {Builtin::SubgroupInclusiveAdd, kArithmetic, kSum, kInclusive},
    {Builtin::SubgroupMul, kArithmetic, kProduct, kReduce},
    {Builtin::SubgroupExclusiveMul, kArithmetic, kProduct, kExclusive},
    {Builtin::SubgroupInclusiveMul, kArithmetic, kProduct, kInclusive},
    {Builtin::SubgroupMax, kArithmetic, kGreatest, kReduce},
    {Builtin::SubgroupMin, kArithmetic, kLeast, kReduce},
    {Builtin::SubgroupAnd, kArithmetic, {spv::OpGroupNonUniformBitwiseAnd}, kReduce},
    {Builtin::SubgroupOr, kArithmetic, {spv::OpGroupNonUniformBitwiseOr}, kReduce},
    {Builtin::SubgroupXor, kArithmetic, {spv::OpGroupNonUniformBitwiseXor}, kReduce},
    {Builtin::SubgroupElect, spv::CapabilityGroupNonUniform, {spv::OpGroupNonUniformElect}},
    {Builtin::SubgroupAll, kVote, {spv::OpGroupNonUniformAll}},
    {Builtin::SubgroupAny, kVote, {spv::OpGroupNonUniformAny}},
    {Builtin::SubgroupBallot, kBallot, {spv::OpGroupNonUniformBallot}},
    {Builtin::SubgroupBroadcast, kBallot, {spv::OpGroupNonUniformBroadcast}},
    {Builtin::SubgroupBroadcastFirst, kBallot, {spv::OpGroupNonUniformBroadcastFirst}},
    {Builtin::SubgroupShuffle, kShuffle, {spv::OpGroupNonUniformShuffle}},
    {Builtin::SubgroupShuffleXor, kShuffle, {spv::OpGroupNonUniformShuffleXor}},
    {Builtin::SubgroupShuffleDown, kRelative, {spv::OpGroupNonUniformShuffleDown}},
    {Builtin::SubgroupShuffleUp, kRelative, {spv::OpGroupNonUniformShuffleUp}},
    {Builtin::QuadBroadcast, kQuad, {spv::OpGroupNonUniformQuadBroadcast}},
    {Builtin::QuadSwapX, kQuad, {spv::OpGroupNonUniformQuadSwap}, std::nullopt, 0},
    {Builtin::QuadSwapY, kQuad, {spv::OpGroupNonUniformQuadSwap}, std::nullopt, 1},
    {Builtin::QuadSwapDiagonal, kQuad, {spv::OpGroupNonUniformQuadSwap}, std::nullopt, 2},
};

using SubgroupFunctions = PartialTable<kSubgroupFunctions, isInFamily<BuiltinFamily::Subgroup>>;

}  // namespace

Value callAtomicBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments) {
  const AtomicFunction& row = AtomicFunctions::find(call.builtin);
  context.code.require(row.capability);
  const AtomicAccess access(context, arguments);
  return (access.*row.emit)(row.instructions[access.type->scalar], call.type);
}

uint32_t barrierSemantics(spv::MemorySemanticsMask memory) {
  return memory | spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsMakeAvailableMask |
         spv::MemorySemanticsMakeVisibleMask;
}

void emitBarrier(Code& code, spv::MemorySemanticsMask memory) {
  const Id workgroup = code.u32(spv::ScopeWorkgroup);
  code.add(spv::OpControlBarrier, {workgroup, workgroup, code.u32(barrierSemantics(memory))});
}

void emitSubgroupBarrier(Context& context, spv::MemorySemanticsMask memory) {
  Code& code = context.code;
  const Id scope = code.u32(spv::ScopeSubgroup);
  const Id semantics = code.u32(barrierSemantics(memory));
  if (context.options.skipSubgroupBarriers) {
    code.add(spv::OpMemoryBarrier, {scope, semantics});
  } else {
    code.add(spv::OpControlBarrier, {scope, scope, semantics});
  }
}

Value callSynchronizationBuiltin(Context& context, const Expr& call,
                                 std::span<const Argument> arguments) {
  const BarrierFunction& row = BarrierFunctions::find(call.builtin);
  if (call.builtin == Builtin::SubgroupBarrier) {
    context.code.require(spv::CapabilityGroupNonUniform);
    emitSubgroupBarrier(context, row.memory);
    return {};
  }
  // Coherent memory is for other workgroups too, so they must see the barrier's order.
  if (call.builtin == Builtin::StorageBarrier && usesCoherentMemory(context)) {
    Code& code = context.code;
    code.add(spv::OpControlBarrier, {code.u32(spv::ScopeWorkgroup), code.u32(spv::ScopeQueueFamily),
                                     code.u32(barrierSemantics(row.memory))});
    return {};
  }
  emitBarrier(context.code, row.memory);
  if (row.memory == spv::MemorySemanticsWorkgroupMemoryMask) context.races.passBarrier();
  if (!row.loadsArgument) return {};
  const Place* place = arguments[0].place;
  const Value value = place->type->is(TypeKind::Atomic)
                          ? AtomicAccess(context, arguments).load(spv::OpAtomicLoad, call.type)
                          : context.memory.load(place);
  emitBarrier(context.code, row.memory);
  return value;
}

Value callSubgroupBuiltin(Code& code, const Expr& call, std::span<const Argument> arguments) {
  const SubgroupFunction& row = SubgroupFunctions::find(call.builtin);
  code.require(row.capability);
  Words operands = {code.u32(spv::ScopeSubgroup)};
  if (row.operation) operands.push_back(*row.operation);
  if (!arguments.empty()) {
    operands.push_back(arguments[0].value);
  } else if (call.builtin == Builtin::SubgroupBallot) {
    operands.push_back(code.compare(spv::OpIEqual, code.u32(0), code.u32(0)));
  }
  // Any further argument chooses invocations, and SPIR-V wants it unsigned.
  for (size_t i = 1; i < arguments.size(); ++i)
    operands.push_back(code.asUnsigned(arguments[i].value));
  if (row.direction) operands.push_back(code.u32(*row.direction));
  return code.op(row.instructions[call.type->scalar], call.type, operands);
}

}  // namespace skua::wgsl::spirv
