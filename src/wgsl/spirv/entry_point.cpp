// The stage's inputs, outputs and execution modes.

#include <map>

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/operators.h"

namespace skua::wgsl::spirv {

namespace {

constexpr Capability kBarycentricCapability = {spv::CapabilityFragmentBarycentricKHR,
                                               "SPV_KHR_fragment_shader_barycentric"};

struct BuiltinVariable {
  spv::BuiltIn builtin;
  Capability capability = {};
};

// The variable that Vulkan has for a built-in value. StageIo::read computes the values that have
// none, and the position as a fragment's input.
BuiltinVariable variableFor(BuiltinValue value) {
  switch (value) {
    case BuiltinValue::Position: return {spv::BuiltInPosition};
    case BuiltinValue::VertexIndex: return {spv::BuiltInVertexIndex};
    case BuiltinValue::InstanceIndex: return {spv::BuiltInInstanceIndex};
    case BuiltinValue::ClipDistances:
      return {spv::BuiltInClipDistance, spv::CapabilityClipDistance};
    case BuiltinValue::FrontFacing: return {spv::BuiltInFrontFacing};
    case BuiltinValue::FragDepth: return {spv::BuiltInFragDepth};
    case BuiltinValue::PrimitiveIndex: return {spv::BuiltInPrimitiveId, spv::CapabilityGeometry};
    case BuiltinValue::SampleIndex: return {spv::BuiltInSampleId, spv::CapabilitySampleRateShading};
    case BuiltinValue::SampleMask: return {spv::BuiltInSampleMask};
    case BuiltinValue::LocalInvocationId: return {spv::BuiltInLocalInvocationId};
    case BuiltinValue::LocalInvocationIndex: return {spv::BuiltInLocalInvocationIndex};
    case BuiltinValue::GlobalInvocationId: return {spv::BuiltInGlobalInvocationId};
    case BuiltinValue::WorkgroupId: return {spv::BuiltInWorkgroupId};
    case BuiltinValue::NumWorkgroups: return {spv::BuiltInNumWorkgroups};
    case BuiltinValue::SubgroupInvocationId:
      return {spv::BuiltInSubgroupLocalInvocationId, spv::CapabilityGroupNonUniform};
    case BuiltinValue::SubgroupSize:
      return {spv::BuiltInSubgroupSize, spv::CapabilityGroupNonUniform};
    case BuiltinValue::SubgroupId: return {spv::BuiltInSubgroupId, spv::CapabilityGroupNonUniform};
    case BuiltinValue::NumSubgroups:
      return {spv::BuiltInNumSubgroups, spv::CapabilityGroupNonUniform};
    case BuiltinValue::DrawIndex: return {spv::BuiltInDrawIndex, spv::CapabilityDrawParameters};
    case BuiltinValue::ViewIndex: return {spv::BuiltInViewIndex, spv::CapabilityMultiView};
    case BuiltinValue::Barycentric: return {spv::BuiltInBaryCoordKHR, kBarycentricCapability};
    case BuiltinValue::BarycentricNoPerspective:
      return {spv::BuiltInBaryCoordNoPerspKHR, kBarycentricCapability};
    case BuiltinValue::GlobalInvocationIndex:
    case BuiltinValue::WorkgroupIndex: break;
  }
  failUnreachable();
}

// Not every device with f16 can pass it between stages.
const Type* interfaceType(const Type* type) {
  return type->scalar == ScalarKind::F16 ? withScalar(type, ScalarKind::F32) : type;
}

bool runsPerSample(const EntryPoint& entryPoint) {
  for (const StageVariable& input : entryPoint.inputs) {
    if (input.sampling == Sampling::Sample) return true;
  }
  return entryPoint.builtinInputs.has(BuiltinValue::SampleIndex);
}

// Whether the driver is told that the workgroup is one row: see Options::deriveSubgroupIds.
bool isOneRow(const Context& context) {
  const EnumSet<BuiltinValue> inputs = context.shader.entryPoint->builtinInputs;
  return context.options.deriveSubgroupIds &&
         (inputs.has(BuiltinValue::SubgroupId) || inputs.has(BuiltinValue::NumSubgroups) ||
          context.shader.entryPoint->usesSubgroupMatrices);
}

bool storesWorkgroupZeros(const Context& context) {
  return context.options.zeroWorkgroupMemory && context.options.storeWorkgroupZeros &&
         context.shader.workgroupStorageSize != 0;
}

class StageIo {
 public:
  explicit StageIo(Context& context)
      : context_(context), code_(context.code), entryPoint_(*context.shader.entryPoint) {}

  Value read(const Type* type, const IoAttributes* io);
  Value readBuiltin(BuiltinValue value, const Type* type);
  void write(Value value, const IoAttributes& io);
  void writePointSize();
  // See ReportHeader::invocation.
  Value readInvocation();

 private:
  Id declareBuiltin(spv::StorageClass storage, BuiltinValue value, Id type);
  Id sampleMaskType();
  bool isConsumed(uint32_t location) const {
    const auto& targets = context_.options.colorTargets;
    return entryPoint_.stage != Stage::Fragment || !targets ||
           (location < 32 && (*targets >> location & 1));
  }
  Value readLocation(const Type* type, const IoAttributes& io);
  Value readPerVertex(const Type* array, uint32_t location);
  Value loadBuiltin(BuiltinValue value, const Type* type);
  Value deriveFromRow(BuiltinValue value);
  Value fragCoord();
  Value fragmentPosition(const Type* type);
  Value linearIndex(BuiltinValue id, const std::array<uint32_t, 3>& perWorkgroup);
  void writeBuiltin(Value value, const IoAttributes& io);

  Context& context_;
  Code& code_;
  const EntryPoint& entryPoint_;
  std::map<BuiltinValue, Value> inputs_;  // Vulkan lets each be declared only once.
};

Id StageIo::declareBuiltin(spv::StorageClass storage, BuiltinValue value, Id type) {
  const Id variable = code_.globalVariable(storage, type);
  const BuiltinVariable row = variableFor(value);
  code_.require(row.capability);
  code_.decorate(variable, spv::DecorationBuiltIn, {row.builtin});
  return variable;
}

Id StageIo::sampleMaskType() {
  return code_.type(spv::OpTypeArray, {code_.typeOf(scalarType(ScalarKind::U32)), code_.u32(1)});
}

Value StageIo::read(const Type* type, const IoAttributes* io) {
  if (type->is(TypeKind::Struct)) {
    return code_.generate(
        type, [&](uint32_t i) { return read(type->members[i].type, &type->members[i].io); });
  }
  if (!io->builtin) return readLocation(type, *io);
  const BuiltinValue value = *io->builtin;
  if (value == BuiltinValue::Position) return fragmentPosition(type);
  if (value == BuiltinValue::WorkgroupIndex)
    return linearIndex(BuiltinValue::WorkgroupId, {1, 1, 1});
  if (value == BuiltinValue::GlobalInvocationIndex) {
    return linearIndex(BuiltinValue::GlobalInvocationId, context_.shader.workgroupSize);
  }
  return readBuiltin(value, type);
}

Value StageIo::readLocation(const Type* type, const IoAttributes& io) {
  if (io.interpolation == Interpolation::PerVertex) {
    return readPerVertex(type, io.location.value_or(0));
  }
  const Type* passed = interfaceType(type);
  const Id variable = code_.globalVariable(spv::StorageClassInput, code_.typeOf(passed));
  code_.decorate(variable, spv::DecorationLocation, {io.location.value_or(0)});
  // In Vulkan the fragment shader alone decides how a value is interpolated.
  if (entryPoint_.stage == Stage::Fragment) {
    if (io.interpolation == Interpolation::Flat || isInteger(type->scalar)) {
      code_.decorate(variable, spv::DecorationFlat);
    } else if (io.interpolation == Interpolation::Linear) {
      code_.decorate(variable, spv::DecorationNoPerspective);
    }
    if (io.sampling == Sampling::Centroid) code_.decorate(variable, spv::DecorationCentroid);
    if (io.sampling == Sampling::Sample) {
      code_.require(spv::CapabilitySampleRateShading);
      code_.decorate(variable, spv::DecorationSample);
    }
  }
  return convert(code_, code_.op(spv::OpLoad, passed, {variable}), type);
}

Value StageIo::readPerVertex(const Type* array, uint32_t location) {
  code_.require(kBarycentricCapability);
  const Type* passed = interfaceType(array->element);
  const Id type = code_.type(spv::OpTypeArray, {code_.typeOf(passed), code_.u32(array->count)});
  const Id variable = code_.globalVariable(spv::StorageClassInput, type);
  code_.decorate(variable, spv::DecorationLocation, {location});
  code_.decorate(variable, spv::DecorationPerVertexKHR);
  const Id pointerType = code_.pointerType(spv::StorageClassInput, code_.typeOf(passed));
  return code_.generate(array, [&](uint32_t vertex) {
    const Id pointer = code_.value(spv::OpAccessChain, pointerType, {variable, code_.u32(vertex)});
    return convert(code_, code_.op(spv::OpLoad, passed, {pointer}), array->element);
  });
}

Value StageIo::readBuiltin(BuiltinValue value, const Type* type) {
  Value& input = inputs_[value];
  if (!input.id && isOneRow(context_)) input = deriveFromRow(value);
  if (!input.id) input = loadBuiltin(value, type);
  return input;
}

// Returns no value for an input that the driver gets right when the workgroup is one row.
Value StageIo::deriveFromRow(BuiltinValue value) {
  const Type* u32 = scalarType(ScalarKind::U32);
  const Type* vector = vectorType(ScalarKind::U32, 3);
  const std::array<uint32_t, 3>& size = context_.shader.workgroupSize;
  const auto triple = [&](uint32_t x, uint32_t y, uint32_t z) {
    return code_.construct(vector, {code_.u32(x), code_.u32(y), code_.u32(z)});
  };
  const auto apply = [&](spv::Op op, Value a, Value b) { return code_.op(op, a.type, {a, b}); };
  const auto subgroupOf = [&](Value index) {
    return apply(spv::OpUDiv, index, readBuiltin(BuiltinValue::SubgroupSize, u32));
  };

  if (value == BuiltinValue::SubgroupId) {
    return subgroupOf(readBuiltin(BuiltinValue::LocalInvocationIndex, u32));
  }
  if (value == BuiltinValue::NumSubgroups) {
    const Value last = subgroupOf(code_.u32(invocationCount(context_.shader) - 1));
    return apply(spv::OpIAdd, last, code_.u32(1));
  }
  if (value == BuiltinValue::LocalInvocationId) {
    const Value index = code_.splat(readBuiltin(BuiltinValue::LocalInvocationIndex, u32), vector);
    const Value steps = apply(spv::OpUDiv, index, triple(1, size[0], size[0] * size[1]));
    return apply(spv::OpUMod, steps, triple(size[0], size[1], size[2]));
  }
  if (value == BuiltinValue::GlobalInvocationId) {
    const Value workgroup = readBuiltin(BuiltinValue::WorkgroupId, vector);
    const Value first = apply(spv::OpIMul, workgroup, triple(size[0], size[1], size[2]));
    return apply(spv::OpIAdd, first, readBuiltin(BuiltinValue::LocalInvocationId, vector));
  }
  return {};
}

Value StageIo::loadBuiltin(BuiltinValue value, const Type* type) {
  const bool isMask = value == BuiltinValue::SampleMask;
  const Id passed = isMask ? sampleMaskType() : code_.typeOf(type);
  const Id variable = declareBuiltin(spv::StorageClassInput, value, passed);
  if (entryPoint_.stage == Stage::Fragment && isInteger(type->scalar)) {
    code_.decorate(variable, spv::DecorationFlat);
  }
  const Value input = {code_.value(spv::OpLoad, passed, {variable}), type};
  return isMask ? code_.op(spv::OpCompositeExtract, type, {input, 0}) : input;
}

Value StageIo::fragCoord() {
  Value& input = inputs_[BuiltinValue::Position];
  if (input.id) return input;
  const Type* type = vectorType(ScalarKind::F32, 4);
  const Id variable = code_.globalVariable(spv::StorageClassInput, code_.typeOf(type));
  code_.decorate(variable, spv::DecorationBuiltIn, {spv::BuiltInFragCoord});
  return input = code_.op(spv::OpLoad, type, {variable});
}

Value StageIo::readInvocation() {
  const Type* u32 = scalarType(ScalarKind::U32);
  const Type* vector = vectorType(ScalarKind::U32, 3);
  switch (entryPoint_.stage) {
    case Stage::Vertex:
      return code_.construct(vector, {readBuiltin(BuiltinValue::VertexIndex, u32),
                                      readBuiltin(BuiltinValue::InstanceIndex, u32), code_.u32(0)});
    case Stage::Fragment: {
      const Value position = code_.truncate(fragCoord(), 2);
      const Value pixel = code_.op(spv::OpConvertFToU, vectorType(ScalarKind::U32, 2), {position});
      return code_.construct(vector, {pixel, code_.u32(0)});
    }
    case Stage::Compute: return readBuiltin(BuiltinValue::GlobalInvocationId, vector);
  }
  failUnreachable();
}

// WGSL's position is the pixel's centre. Vulkan's x and y are the sample's when the shader runs per
// sample. On some drivers z is too; it is linear across the screen, so its derivatives lead back.
Value StageIo::fragmentPosition(const Type* type) {
  const Value position = fragCoord();
  if (!runsPerSample(entryPoint_)) return position;

  const Value sample = code_.truncate(position, 2);
  const Type* pair = sample.type;
  const Value centre = code_.op(
      spv::OpFAdd, pair, {code_.glsl(GLSLstd450Floor, pair, {sample}), code_.number(pair, 0.5)});
  Value z = code_.extract(position, 2);
  if (context_.options.fragCoordZIsPerSample) {
    const Value slope = code_.construct(
        pair, {code_.op(spv::OpDPdx, z.type, {z}), code_.op(spv::OpDPdy, z.type, {z})});
    const Value toCentre = code_.op(spv::OpFSub, pair, {centre, sample});
    z = code_.op(spv::OpFAdd, z.type, {z, code_.op(spv::OpDot, z.type, {slope, toCentre})});
  }
  return code_.construct(type, {centre, z, code_.extract(position, 3)});
}

// The position of `id` in a grid with `perWorkgroup` cells for each workgroup, x first.
Value StageIo::linearIndex(BuiltinValue id, const std::array<uint32_t, 3>& perWorkgroup) {
  const Type* vector = vectorType(ScalarKind::U32, 3);
  const Value position = readBuiltin(id, vector);
  const Value workgroups = readBuiltin(BuiltinValue::NumWorkgroups, vector);
  Value index = code_.extract(position, 2);
  for (const uint32_t axis : {1U, 0U}) {
    const Value extent = code_.op(spv::OpIMul, index.type,
                                  {code_.extract(workgroups, axis), code_.u32(perWorkgroup[axis])});
    index = code_.op(spv::OpIMul, index.type, {index, extent});
    index = code_.op(spv::OpIAdd, index.type, {index, code_.extract(position, axis)});
  }
  return index;
}

void StageIo::write(Value value, const IoAttributes& io) {
  if (value.type->is(TypeKind::Struct)) {
    for (uint32_t i = 0; i < value.type->members.size(); ++i) {
      write(code_.extract(value, i), value.type->members[i].io);
    }
  } else if (io.builtin) {
    writeBuiltin(value, io);
  } else if (isConsumed(io.location.value_or(0))) {
    value = convert(code_, value, interfaceType(value.type));
    const Id variable = code_.globalVariable(spv::StorageClassOutput, code_.typeOf(value.type));
    code_.decorate(variable, spv::DecorationLocation, {io.location.value_or(0)});
    if (io.blendSource) code_.decorate(variable, spv::DecorationIndex, {*io.blendSource});
    code_.add(spv::OpStore, {variable, value});
  }
}

void StageIo::writeBuiltin(Value value, const IoAttributes& io) {
  const BuiltinValue builtin = io.builtin.value_or(BuiltinValue::Position);
  Id type = code_.typeOf(value.type);
  Id object = value;
  if (builtin == BuiltinValue::FragDepth) object = context_.memory.clampDepth(value);
  if (builtin == BuiltinValue::SampleMask) {
    type = sampleMaskType();
    object = code_.value(spv::OpCompositeConstruct, type, {value});
  }
  const Id variable = declareBuiltin(spv::StorageClassOutput, builtin, type);
  if (io.invariant) code_.decorate(variable, spv::DecorationInvariant);
  code_.add(spv::OpStore, {variable, object});
}

void StageIo::writePointSize() {
  const Value one = code_.number(scalarType(ScalarKind::F32), 1);
  const Id variable = code_.globalVariable(spv::StorageClassOutput, code_.typeOf(one.type));
  code_.decorate(variable, spv::DecorationBuiltIn, {spv::BuiltInPointSize});
  code_.add(spv::OpStore, {variable, one});
}

spv::ExecutionMode executionModeOf(EarlyDepthTest test) {
  switch (test) {
    case EarlyDepthTest::Force: return spv::ExecutionModeEarlyFragmentTests;
    case EarlyDepthTest::LessEqual: return spv::ExecutionModeDepthLess;
    case EarlyDepthTest::GreaterEqual: return spv::ExecutionModeDepthGreater;
    case EarlyDepthTest::Unchanged: return spv::ExecutionModeDepthUnchanged;
  }
  failUnreachable();
}

void setExecutionModes(Context& context, Id function) {
  Code& code = context.code;
  const Shader& shader = context.shader;
  if (shader.entryPoint->stage == Stage::Compute) {
    std::array<uint32_t, 3> size = shader.workgroupSize;
    if (isOneRow(context)) size = {invocationCount(shader), 1, 1};
    code.executionMode(function, spv::ExecutionModeLocalSize, {size[0], size[1], size[2]});
  }
  if (shader.entryPoint->stage == Stage::Fragment) {
    code.executionMode(function, spv::ExecutionModeOriginUpperLeft);
  }
  if (shader.entryPoint->builtinOutputs.has(BuiltinValue::FragDepth)) {
    code.executionMode(function, spv::ExecutionModeDepthReplacing);
  }
  if (const std::optional<EarlyDepthTest> test = shader.entryPoint->function->earlyDepthTest) {
    code.executionMode(function, executionModeOf(*test));
  }
  if (const std::optional<DepthMode> mode = shader.entryPoint->depthMode) {
    code.executionMode(function, mode == DepthMode::Less ? spv::ExecutionModeDepthLess
                                                         : spv::ExecutionModeDepthGreater);
  }
}

SubgroupPosition keepSubgroupPosition(Memory& memory, StageIo& io) {
  const auto keep = [&](BuiltinValue builtin) {
    return memory.privateCopy(io.readBuiltin(builtin, scalarType(ScalarKind::U32)));
  };
  return {keep(BuiltinValue::SubgroupId), keep(BuiltinValue::SubgroupInvocationId),
          keep(BuiltinValue::SubgroupSize)};
}

void beginProbes(Context& context, StageIo& io) {
  context.probes.setInvocation(io.readInvocation());
  if (!context.races.isWanted()) return;
  const Value invocation =
      io.readBuiltin(BuiltinValue::LocalInvocationIndex, scalarType(ScalarKind::U32));
  context.races.begin(invocation,
                      io.readBuiltin(BuiltinValue::WorkgroupId, vectorType(ScalarKind::U32, 3)));
}

}  // namespace

Id emitEntryPoint(Context& context) {
  Code& code = context.code;
  const EntryPoint& entryPoint = *context.shader.entryPoint;
  const Function& function = *entryPoint.function;
  const Id id = code.newId();
  setExecutionModes(context, id);
  code.beginFunction(id, code.typeOf(nullptr), {});

  StageIo io(context);
  std::vector<Argument> inputs;
  for (const Variable* parameter : function.parameters) {
    inputs.push_back({io.read(parameter->type, parameter->io)});
  }
  context.memory.unpackImmediates();
  if (entryPoint.usesSubgroupMatrices) {
    context.subgroupPosition = keepSubgroupPosition(context.memory, io);
  }
  if (storesWorkgroupZeros(context)) {
    const Value index =
        io.readBuiltin(BuiltinValue::LocalInvocationIndex, scalarType(ScalarKind::U32));
    storeWorkgroupZeros(context, index, invocationCount(context.shader));
  }
  if (mayHaveProbes(context.shader, context.options)) beginProbes(context, io);
  const Value result = context.calls.call(function, inputs);
  context.nans.report();
  context.races.end();
  if (function.returnType) io.write(result, function.returnIo);
  if (entryPoint.stage == Stage::Vertex && context.options.pointSize) io.writePointSize();

  code.endBlock(spv::OpReturn);
  code.endFunction();
  return id;
}

}  // namespace skua::wgsl::spirv
