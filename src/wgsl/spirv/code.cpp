#include "wgsl/spirv/code.h"

#include "base/math.h"
#include "wgsl/spirv/cooperative_matrix.h"
#include "wgsl/spirv/image_formats.h"

namespace skua::wgsl::spirv {

namespace {

spv::ImageFormat storageFormat(Builder& builder, const Type& texture) {
  const ImageFormat image = imageFormatOf(texture.format);
  if (image.isExtended) builder.require(spv::CapabilityStorageImageExtendedFormats);
  if (image.format != spv::ImageFormatUnknown) return image.format;
  if (texture.access != Access::Write) {
    builder.require(spv::CapabilityStorageImageReadWithoutFormat);
  }
  if (texture.access != Access::Read) {
    builder.require(spv::CapabilityStorageImageWriteWithoutFormat);
  }
  return spv::ImageFormatUnknown;
}

spv::Dim dimOf(Dimension dimension) {
  switch (dimension) {
    case Dimension::D1: return spv::Dim1D;
    case Dimension::D3: return spv::Dim3D;
    case Dimension::Cube:
    case Dimension::CubeArray: return spv::DimCube;
    case Dimension::D2:
    case Dimension::D2Array: return spv::Dim2D;
  }
  failUnreachable();
}

}  // namespace

Code::Code(const Program& program, const OverrideValues& overrides, Budget& budget)
    : Builder(budget), overrides_(overrides), types_(program.typeCount) {}

Id Code::typeOf(const Type* type) {
  if (!type) return Builder::type(spv::OpTypeVoid);
  if (!types_[type->id]) types_[type->id] = makeType(*type);
  return types_[type->id];
}

Id Code::typeOf(MatrixComponent component) {
  const ScalarKind kind = rowOf(component).scalar;
  if (!isByte(component)) return scalarTypeOf(kind);
  require(spv::CapabilityInt8);
  return type(spv::OpTypeInt, {8, isSigned(kind)});
}

Id Code::makeType(const Type& type) {
  SKUA_CHECK(!type.isAbstract);
  switch (type.kind) {
    case TypeKind::Scalar: return scalarTypeOf(type.scalar);
    case TypeKind::Atomic: return scalarTypeOf(type.hasWideAtomic ? ScalarKind::U64 : type.scalar);
    case TypeKind::Vector:
      return Builder::type(spv::OpTypeVector, {typeOf(type.element), type.rows});
    case TypeKind::Matrix:
      return Builder::type(spv::OpTypeMatrix, {typeOf(type.element), type.columns});
    case TypeKind::Array:
      return Builder::type(spv::OpTypeArray, {typeOf(type.element), u32(overrides_.count(type))});
    case TypeKind::Struct: {
      Words members;
      for (const Member& member : type.members) members.push_back(typeOf(member.type));
      return Builder::type(spv::OpTypeStruct, members);
    }
    case TypeKind::SubgroupMatrix:
      require(cooperative::kCapability);
      return Builder::type(
          cooperative::kOpType,
          {typeOf(type.shape.component), u32(spv::ScopeSubgroup), u32(type.shape.rows),
           u32(type.shape.columns), u32(cooperative::useOf(type.shape.role))});
    case TypeKind::Buffer:  // In workgroup memory: see views.cpp.
      return Builder::type(spv::OpTypeArray,
                           {scalarTypeOf(ScalarKind::U32),
                            u32(divideRoundingUp(overrides_.count(type), kWordSize))});
    case TypeKind::Sampler:
    case TypeKind::ComparisonSampler: return Builder::type(spv::OpTypeSampler);
    case TypeKind::SampledTexture:
    case TypeKind::DepthTexture:
    case TypeKind::StorageTexture:
    case TypeKind::ExternalTexture: return imageTypeOf(type);
    case TypeKind::Byte:
    case TypeKind::BindingArray:
    case TypeKind::Pointer: break;  // A pointer is never a value here: see Place.
  }
  failUnreachable();
}

Id Code::scalarTypeOf(ScalarKind kind) {
  switch (kind) {
    case ScalarKind::Bool: return type(spv::OpTypeBool);
    case ScalarKind::I32: return type(spv::OpTypeInt, {32, 1});
    case ScalarKind::U32: return type(spv::OpTypeInt, {32, 0});
    case ScalarKind::F16: require(spv::CapabilityFloat16); return type(spv::OpTypeFloat, {16});
    case ScalarKind::F32: return type(spv::OpTypeFloat, {32});
    case ScalarKind::F64: require(spv::CapabilityFloat64); return type(spv::OpTypeFloat, {64});
    case ScalarKind::I64:
    case ScalarKind::U64:
      require(spv::CapabilityInt64);
      return type(spv::OpTypeInt, {64, isSigned(kind)});
    case ScalarKind::AbstractInt:
    case ScalarKind::AbstractFloat: break;
  }
  failUnreachable();
}

Id Code::imageTypeOf(const Type& texture) {
  const bool isStorage = texture.is(TypeKind::StorageTexture);
  if (texture.dimension == Dimension::D1) {
    require(isStorage ? spv::CapabilityImage1D : spv::CapabilitySampled1D);
  }
  if (texture.dimension == Dimension::CubeArray) require(spv::CapabilitySampledCubeArray);

  const uint32_t depth = 0;  // Vulkan ignores it.
  const bool arrayed = rowOf(texture.dimension).isArrayed;
  return type(
      spv::OpTypeImage,
      {scalarTypeOf(texture.scalar), dimOf(texture.dimension), depth, arrayed, texture.multisampled,
       isStorage ? 2U : 1U, isStorage ? storageFormat(*this, texture) : spv::ImageFormatUnknown});
}

Id Code::scalarConstant(ScalarKind kind, Scalar scalar) {
  const Id type = typeOf(scalarType(kind));
  if (kind == ScalarKind::Bool) {
    return Builder::constant(scalar.i ? spv::OpConstantTrue : spv::OpConstantFalse, type);
  }
  const uint64_t bits = encode(kind, scalar);
  const auto low = static_cast<uint32_t>(bits);
  if (!is64Bit(kind)) return Builder::constant(spv::OpConstant, type, {low});
  return Builder::constant(spv::OpConstant, type, {low, static_cast<uint32_t>(bits >> 32)});
}

Id Code::basicConstant(const Type* type, const Scalar* components) {
  if (type->is(TypeKind::Scalar)) return scalarConstant(type->scalar, *components);
  Words parts(type->count);
  for (Id& part : parts) {
    part = basicConstant(type->element, components);
    components += type->element->components();
  }
  return Builder::constant(spv::OpConstantComposite, typeOf(type), parts);
}

Value Code::constant(const Constant& constant) {
  const Type* type = constant.type;
  if (type->isBasic()) return {basicConstant(type, constant.components), type, &constant};
  if (type->size > kMaxValueBytes) {
    fail(kNowhere,
         "a constant of type '{}' is needed at run time, but takes {} bytes; the limit is {}\n"
         "index it with const-expressions only, or put it in a storage buffer",
         *type, type->size, kMaxValueBytes);
  }
  if (!constant.elements) return {zero(type), type, &constant};

  // Constants share their parts, so without this the work could be exponential in the source.
  if (const auto known = aggregates_.find(&constant); known != aggregates_.end()) {
    return {known->second, type, &constant};
  }
  Words parts(type->partCount());
  for (size_t i = 0; i < parts.size(); ++i) parts[i] = this->constant(*constant.elements[i]);
  const Id id = Builder::constant(spv::OpConstantComposite, typeOf(type), parts);
  aggregates_.emplace(&constant, id);
  return {id, type, &constant};
}

Value Code::zero(const Type* type) {
  return {Builder::constant(spv::OpConstantNull, typeOf(type)), type};
}

Value Code::number(const Type* type, double number) {
  const Scalar scalar =
      isFloat(type->scalar) ? Scalar{.f = number} : Scalar{.i = static_cast<int64_t>(number)};
  const Scalar components[] = {scalar, scalar, scalar, scalar};
  return {basicConstant(type, components), type};
}

Value Code::u32(uint32_t number) {
  return {scalarConstant(ScalarKind::U32, {.i = number}), scalarType(ScalarKind::U32)};
}

Value Code::op(spv::Op op, const Type* type, Operands operands) {
  return {value(op, typeOf(type), operands), type};
}

Value Code::glsl(GLSLstd450 instruction, const Type* type, Operands operands) {
  Words all = {glslInstructions(), instruction};
  all.insert(all.end(), operands.begin(), operands.end());
  return op(spv::OpExtInst, type, all);
}

Value Code::withU32(spv::Op op, Id left, uint32_t right) {
  return this->op(op, scalarType(ScalarKind::U32), {left, u32(right)});
}

Value Code::unsignedMin(Value left, Value right) {
  return glsl(GLSLstd450UMin, left.type, {left, right});
}

Value Code::extract(Value composite, uint32_t index) {
  return op(spv::OpCompositeExtract, composite.type->part(index), {composite, index});
}

Value Code::construct(const Type* type, Operands parts) {
  return op(spv::OpCompositeConstruct, type, parts);
}

Value Code::truncate(Value vector, uint32_t width) {
  if (width == vector.type->rows) return vector;
  if (width == 1) return extract(vector, 0);
  Words operands = {vector, vector};
  for (uint32_t i = 0; i < width; ++i) operands.push_back(i);
  return op(spv::OpVectorShuffle, vectorType(vector.type->scalar, width), operands);
}

Value Code::splat(Value value, const Type* shape) {
  if (value.type->rows == shape->rows) return value;
  return construct(vectorType(value.type->scalar, shape->rows), Words(shape->rows, value));
}

Value Code::bitcast(Value value, const Type* type) {
  return value.type == type ? value : op(spv::OpBitcast, type, {value});
}

Value Code::asUnsigned(Value value) {
  SKUA_CHECK(isInteger(value.type->scalar));
  if (is64Bit(value.type->scalar)) {
    const Type* wide = withScalar(value.type, ScalarKind::U64);
    const Value limited = unsignedMin(bitcast(value, wide), number(wide, UINT32_MAX));
    return op(spv::OpUConvert, withScalar(wide, ScalarKind::U32), {limited});
  }
  if (value.constant && value.type->is(TypeKind::Scalar)) {
    return u32(static_cast<uint32_t>(value.constant->components[0].i));
  }
  return bitcast(value, withScalar(value.type, ScalarKind::U32));
}

Value Code::select(Value condition, Value ifTrue, Value ifFalse) {
  return op(spv::OpSelect, ifTrue.type, {condition, ifTrue, ifFalse});
}

Value Code::compare(spv::Op op, Value left, Value right) {
  return this->op(op, withScalar(left.type, ScalarKind::Bool), {left, right});
}

Value Code::any(Value bools) {
  return bools.type->is(TypeKind::Scalar) ? bools : op(spv::OpAny, bools.type->element, {bools});
}

Code::Choice Code::beginChoice(Value condition) {
  const Id first = newId();
  Choice choice = {newId(), newId(), {}};
  add(spv::OpSelectionMerge, {choice.merge, spv::SelectionControlMaskNone});
  endBlock(spv::OpBranchConditional, {condition, first, choice.otherwise});
  beginBlock(first);
  nesting_.enter({.branches = 1});
  return choice;
}

void Code::endAlternative(Choice& choice, Value result) {
  choice.results.insert(choice.results.end(), {result, block()});
  endBlock(spv::OpBranch, {choice.merge});
}

Value Code::endChoice(const Choice& choice, const Type* type) {
  nesting_.leave({.branches = 1});
  beginBlock(choice.merge);
  return type ? op(spv::OpPhi, type, choice.results) : Value{};
}

Code::CountedLoop Code::beginRepeat(spv::LoopControlMask control) {
  CountedLoop loop = {newId(), newId(), newId(), newId(), {}};
  const Id before = block();
  const Id body = newId();
  const Value first = u32(0);
  endBlock(spv::OpBranch, {loop.header});
  beginBlock(loop.header);
  loop.index = op(spv::OpPhi, first.type, {first, before, loop.nextIndex, loop.continuing});
  add(spv::OpLoopMerge, {loop.merge, loop.continuing, control});
  endBlock(spv::OpBranch, {body});
  beginBlock(body);
  nesting_.enter({1, 1});
  return loop;
}

void Code::endRepeat(const CountedLoop& loop, uint32_t count, Value isDone) {
  nesting_.leave({1, 1});
  endBlock(spv::OpBranch, {loop.continuing});
  beginBlock(loop.continuing);
  const Value next = {loop.nextIndex, loop.index.type};
  add(spv::OpIAdd, {typeOf(next.type), next, loop.index, u32(1)});
  Value more = compare(spv::OpULessThan, next, u32(count));
  if (isDone.id) more = select(isDone, zero(more.type), more);
  endBlock(spv::OpBranchConditional, {more, loop.header, loop.merge});
  beginBlock(loop.merge);
}

}  // namespace skua::wgsl::spirv
