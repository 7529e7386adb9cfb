// Resolving the expressions that name types, and the rules for what memory can hold.

#include "wgsl/sema/checker.h"

namespace skua::wgsl {
namespace {

using Kind = Predeclared::Kind;

// What `syntax` names, if that is predeclared and nothing hides it.
Predeclared predeclared(const Expr& syntax) {
  const bool isFree = syntax.kind == ExprKind::Unresolved && !syntax.name()->global;
  return isFree ? syntax.name()->predeclared : Predeclared{};
}

const char* describeName(const Name& name) {
  if (name.global) return name.global->function ? "a function" : "a type";
  switch (name.predeclared.kind) {
    case Kind::Function: return "a built-in function";
    case Kind::AddressSpace: return "an address space";
    case Kind::Access: return "an access mode";
    case Kind::TexelFormat: return "a texel format";
    case Kind::Majorness: return "the order of a subgroup matrix";
    case Kind::None:
    case Kind::BasicType:
    case Kind::BasicGenerator:
    case Kind::Array:
    case Kind::Atomic:
    case Kind::Pointer:
    case Kind::Buffer:
    case Kind::BindingArray:
    case Kind::SubgroupMatrix:
    case Kind::Byte:
    case Kind::Handle: break;
  }
  return "a type";
}

void expectArguments(const Expr& syntax, uint32_t fewest, uint32_t most, const char* form) {
  if (syntax.operandCount >= fewest && syntax.operandCount <= most) return;
  if (most == 0) failTemplateArguments(syntax.span, syntax.name()->text);
  fail(syntax.span, "this type is written {}<{}>", syntax.name()->text, form);
}

template <typename Enum>
Enum enumerant(const Expr& syntax, Kind kind, const char* what) {
  if (predeclared(syntax).kind != kind) failNotA(syntax, what);
  expectArguments(syntax, 0, 0, "");
  return kAll<Enum>[syntax.name()->predeclared.index];
}

[[noreturn]] void failByte(const Expr& syntax) {
  fail(syntax.span,
       "'{}' is a type only for subgroup matrices, which need 'enable subgroup_matrix;'\n"
       "elsewhere, pack four bytes in a 'u32'",
       syntax.name()->text);
}

// For the type of a storage texture whose access mode is the word `atomic`.
void checkAtomicTexture(const Program& program, const Expr& syntax, TexelFormat format) {
  requireExtension(program, Extension::TextureAtomic, syntax.operand(1).span);
  expectArguments(syntax.operand(1), 0, 0, "");
  if (format == TexelFormat::R32Uint || format == TexelFormat::R32Sint) return;
  fail(syntax.operand(0).span, "an atomic texture must be 'r32uint' or 'r32sint', not '{}'",
       format);
}

// Whether the module names the type `buffer`, or requires it. The conformance suite expects any
// other to keep the rule from before buffers: that a variable could have a pointer's store type.
bool knowsBuffers(Syntax& syntax) {
  const Name& buffer = *syntax.names.intern("buffer");
  return syntax.requiresBufferView || (buffer.lastUser && !buffer.global);
}

// Why `space` cannot hold `type`, as further lines of a message; empty if it can
// (WGSL, "Storable Types" and "Host-shareable Types").
std::string whyNotStorable(AddressSpace space, Access access, const Type& type, bool lenient) {
  if (type.isHandle())
    return "\ndeclare a texture or sampler at module scope with no address space";
  if (type.is(TypeKind::BindingArray)) {
    return rowOf(space).isResource ? whyNotStorable(space, access, *type.element, lenient)
                                   : "\na binding array of buffers is var<storage> or var<uniform>";
  }
  if (type.is(TypeKind::Pointer)) return "\na pointer cannot be stored; name it with 'let'";
  if (type.is(TypeKind::Byte)) return whyNotFixedSize(type);
  if (type.hasSubgroupMatrix && space != AddressSpace::Function) {
    return whichPart(type, &Type::hasSubgroupMatrix) +
           "\na subgroup matrix lives only in a function; load it from an array of numbers";
  }
  if (type.is(TypeKind::Buffer) && !rowOf(space).hasBuffers) {
    return "\nonly the storage, uniform and workgroup address spaces have buffers";
  }
  if (type.isRuntimeBuffer() && space != AddressSpace::Storage) {
    return "\nonly the storage address space has runtime-sized buffers; write buffer<N>";
  }
  if (type.hasRuntimeArray && space != AddressSpace::Storage) {
    return whichPart(type, &Type::hasRuntimeArray) +
           "\nonly the storage address space has runtime-sized arrays; elsewhere, give a length";
  }
  if (type.overrideCount && space != AddressSpace::Workgroup) {
    return "\nonly the workgroup address space has override-sized arrays and buffers";
  }
  if (type.hasWideAtomic && space != AddressSpace::Storage) {
    return whichPart(type, &Type::hasWideAtomic) +
           "\n'atomic<vec2<u32>>' must be in var<storage, read_write>";
  }
  if (type.hasAtomic && (!rowOf(space).isSharedWritable || access != Access::ReadWrite)) {
    return whichPart(type, &Type::hasAtomic) +
           "\natomics must be in var<workgroup> or var<storage, read_write>";
  }
  if (type.hasBool && rowOf(space).isHostShareable) {
    return whichPart(type, &Type::hasBool) +
           "\n'bool' is not host-shareable, since it has no fixed layout; use 'u32'";
  }
  if (type.hasArray && space == AddressSpace::Immediate && !lenient) {
    return whichPart(type, &Type::hasArray) + "\nimmediate data cannot have arrays";
  }
  return {};
}

}  // namespace

void failNotA(const Expr& expr, const char* expected) {
  const Variable* variable = expr.kind == ExprKind::Identifier ? expr.variable() : nullptr;
  if (expr.kind == ExprKind::Unresolved && expr.name()->global)
    variable = expr.name()->global->variable;
  if (variable) {
    failWithNote(expr.span, variable->span, "this declaration hides any other meaning of the name",
                 "'{}' is {}, not {}", variable->name, describe(*variable), expected);
  }
  if (expr.kind != ExprKind::Unresolved) fail(expr.span, "expected {}", expected);
  fail(expr.span, "'{}' is {}, not {}", expr.name()->text, describeName(*expr.name()), expected);
}

const Type* Checker::resolveType(Expr& syntax) {
  if (syntax.kind == ExprKind::Unresolved && syntax.name()->global && syntax.name()->global->type) {
    expectArguments(syntax, 0, 0, "");
    return syntax.name()->global->type;
  }
  switch (predeclared(syntax).kind) {
    case Kind::BasicType:
    case Kind::BasicGenerator: return resolveBasicType(syntax);
    case Kind::Array: return resolveArray(syntax);
    case Kind::Pointer: return resolvePointer(syntax);
    case Kind::Handle: return resolveHandle(syntax);
    case Kind::Buffer: return resolveBuffer(syntax);
    case Kind::BindingArray: return resolveBindingArray(syntax);
    case Kind::Atomic: return resolveAtomic(syntax);
    case Kind::SubgroupMatrix: return resolveSubgroupMatrix(syntax);
    case Kind::Byte:
      if (!program_.extensions.has(Extension::SubgroupMatrix)) failByte(syntax);
      return types_.byte(enumerant<MatrixComponent>(syntax, Kind::Byte, "a type"));
    case Kind::None:
    case Kind::Function:
    case Kind::AddressSpace:
    case Kind::Access:
    case Kind::TexelFormat:
    case Kind::Majorness: break;
  }
  failNotA(syntax, "a type");
}

const Type* Checker::resolveBasicType(Expr& syntax) {
  const Type* type = kBasicTypes + syntax.name()->predeclared.index;
  if (syntax.name()->predeclared.kind == Kind::BasicType) {
    expectArguments(syntax, 0, 0, "");
    requireExtension(program_, rowOf(type->scalar).extension, syntax.span);
    return type;
  }
  expectArguments(syntax, 1, 1, "T");
  return types_.withScalar(
      type, type->is(TypeKind::Matrix)
                ? resolveScalar(syntax, {ScalarKind::F32, ScalarKind::F16, ScalarKind::F64},
                                program_.extensions.has(Extension::F64) ? "'f64', 'f32' or 'f16'"
                                                                        : "'f32' or 'f16'")
                : resolveScalar(syntax, EnumSet<ScalarKind>::all(), "a scalar type"));
}

// The one template argument of `syntax`.
ScalarKind Checker::resolveScalar(Expr& syntax, EnumSet<ScalarKind> allowed, const char* rule) {
  Expr& argument = *syntax.operands()[0];
  const Type& type = *resolveType(argument);
  if (!type.is(TypeKind::Scalar) || !allowed.has(type.scalar)) {
    fail(argument.span, "'{}' takes {}, not '{}'", syntax.name()->text, rule, type);
  }
  return type.scalar;
}

const Type* Checker::resolveArray(Expr& syntax) {
  expectArguments(syntax, 1, 2, "T, N> or array<T");
  const Type* element = resolveType(*syntax.operands()[0]);
  if (!element->hasCreationFixedFootprint()) {
    fail(syntax.operand(0).span, "'{}' cannot be an element of an array{}", *element,
         whyNotFixedSize(*element));
  }
  if (syntax.operandCount == 1) return types_.array(element, 0, syntax.span);

  const Expr& count = checkCount(syntax.operands()[1], Phase::Override, "an array's length");
  if (count.phase == Phase::Override) return types_.overrideSizedArray(element, count, syntax.span);
  return types_.array(element, evaluator_.arrayLength(count), syntax.span);
}

// A number in the template list of a type.
Expr& Checker::checkCount(Expr*& link, Phase latest, const char* what) {
  // The type depends on the count, so no short circuit can spare it.
  const bool wasEvaluated = std::exchange(isEvaluated_, true);
  Expr& count = checkValue(link);
  if (!isKnownBy(count.phase, latest) || !count.type->is32BitIntegerScalar()) {
    fail(count.span, "{} must be a const-{}expression of type 'i32' or 'u32'{}", what,
         latest == Phase::Const ? "" : " or override-", whyNotKnownInteger(count, latest));
  }
  convert(count, types_.concretize(count.type));
  isEvaluated_ = wasEvaluated;
  return count;
}

const Type* Checker::resolveBuffer(Expr& syntax) {
  expectArguments(syntax, 0, 1, "N");
  if (syntax.operandCount == 0) return types_.buffer(0);
  const Expr& bytes = checkCount(syntax.operands()[0], Phase::Override, "a buffer's size");
  if (bytes.phase == Phase::Override) return types_.overrideSizedBuffer(bytes);
  return types_.buffer(evaluator_.bufferSize(bytes, program_.extensions));
}

const Type* Checker::resolveBindingArray(Expr& syntax) {
  const auto length = static_cast<uint32_t>(syntax.name()->text.size());
  requireExtension(program_, Extension::BindingArrays, {syntax.span.offset, length});
  expectArguments(syntax, 1, 2, "T, N> or binding_array<T");
  const Type* element = resolveType(*syntax.operands()[0]);
  const TypeKindRow& row = rowOf(element->kind);
  if (!(row.handle || row.isPlain) || element->is(TypeKind::ExternalTexture)) {
    fail(syntax.operand(0).span,
         "'{}' cannot be an element of a binding array\nan element is a sampler, a texture that is "
         "not external, or the plain type of a buffer's contents",
         *element);
  }
  if (syntax.operandCount == 1) return types_.bindingArray(element, 0, syntax.span);
  const Expr& count = checkCount(syntax.operands()[1], Phase::Const, "a binding array's length");
  return types_.bindingArray(element, evaluator_.arrayLength(count), syntax.span);
}

const Type* Checker::resolveAtomic(Expr& syntax) {
  expectArguments(syntax, 1, 1, "T");
  const Type* value = resolveType(*syntax.operands()[0]);
  if (value == vectorType(ScalarKind::U32, 2)) {
    requireExtension(program_, Extension::AtomicVec2uMinMax, syntax.span);
  } else if (value == scalarType(ScalarKind::F32)) {
    requireExtension(program_, Extension::Float32Atomic, syntax.span);
  } else if (!value->isIntegerScalar()) {
    fail(syntax.operand(0).span,
         "'atomic' takes 'i32' or 'u32', not '{}'\nfeatures add 'f32', 'i64' and 'u64'", *value);
  } else if (is64Bit(value->scalar)) {
    requireExtension(program_, Extension::Int64AtomicMinMax, syntax.span);
  }
  return types_.atomic(value);
}

const Type* Checker::resolveSubgroupMatrix(Expr& syntax) {
  requireExtension(program_, Extension::SubgroupMatrix, syntax.span);
  expectArguments(syntax, 3, 3, "T, columns, rows");
  const Type& type = *resolveType(*syntax.operands()[0]);
  const std::optional<MatrixComponent> component = matrixComponentOf(type);
  if (!component) {
    fail(syntax.operand(0).span, "'{}' takes 'f32', 'f16', 'u32', 'i32', 'u8' or 'i8', not '{}'",
         syntax.name()->text, type);
  }
  const auto side = [&](Expr*& link) {
    const int64_t count = checkCount(link, Phase::Const, "a matrix's size").value->components[0].i;
    if (count < 1 || count > kMaxMatrixSide) {
      fail(link->span, "a subgroup matrix has from 1 to {} rows and columns, not {}",
           kMaxMatrixSide, count);
    }
    return static_cast<uint32_t>(count);
  };
  return types_.subgroupMatrix({kAll<MatrixRole>[syntax.name()->predeclared.index], *component,
                                side(syntax.operands()[1]), side(syntax.operands()[2])});
}

const Type* Checker::resolvePointer(Expr& syntax) {
  expectArguments(syntax, 2, 3, "address_space, T> or ptr<storage, T, access");
  const AddressSpace space = resolveAddressSpace(syntax.operand(0));
  const Type* element = resolveType(*syntax.operands()[1]);
  const Access access =
      resolveAccess(space, syntax.operandCount == 3 ? &syntax.operand(2) : nullptr);
  // No variable outside storage is runtime-sized, but a pointer into a buffer can be.
  const bool mayBeView =
      rowOf(space).hasBuffers &&
      (element->isRuntimeBuffer() || (element->hasRuntimeArray && isViewable(*element))) &&
      knowsBuffers(analysis_.syntax);
  if (!mayBeView) checkStoreType(space, access, *element, syntax.operand(1).span);
  return types_.pointer(space, element, access);
}

const Type* Checker::resolveHandle(Expr& syntax) {
  const HandleTypeName& name = handleTypeNames()[syntax.name()->predeclared.index];
  Type model = {.kind = name.kind, .dimension = name.dimension, .multisampled = name.multisampled};
  if (model.is(TypeKind::SampledTexture)) {
    expectArguments(syntax, 1, 1, "T");
    model.scalar = resolveScalar(syntax, {ScalarKind::F32, ScalarKind::I32, ScalarKind::U32},
                                 "'f32', 'i32' or 'u32'");
  } else if (model.is(TypeKind::StorageTexture)) {
    expectArguments(syntax, 2, 2, "format, access");
    model.format = enumerant<TexelFormat>(syntax.operand(0), Kind::TexelFormat, "a texel format");
    model.takesAtomics = predeclared(syntax.operand(1)).kind == Kind::Atomic;
    if (model.takesAtomics) checkAtomicTexture(program_, syntax, model.format);
    model.access = model.takesAtomics
                       ? Access::ReadWrite
                       : enumerant<Access>(syntax.operand(1), Kind::Access, "an access mode");
    model.scalar = rowOf(model.format).channel;
  } else {
    expectArguments(syntax, 0, 0, "");
    if (model.isTexture()) model.scalar = ScalarKind::F32;
  }
  return types_.handle(model);
}

AddressSpace Checker::resolveAddressSpace(const Expr& syntax) {
  return enumerant<AddressSpace>(syntax, Kind::AddressSpace, "an address space");
}

Majorness Checker::resolveMajorness(const Expr& syntax) {
  return enumerant<Majorness>(syntax, Kind::Majorness, "'row_major' or 'col_major'");
}

// `syntax` is null if no access mode is written.
Access Checker::resolveAccess(AddressSpace space, const Expr* syntax) {
  if (!syntax) return rowOf(space).defaultAccess;
  const auto access = enumerant<Access>(*syntax, Kind::Access, "an access mode");
  if (space != AddressSpace::Storage)
    fail(syntax->span, "only the storage address space takes an access mode");
  if (access == Access::Write)
    fail(syntax->span, "a storage buffer is either 'read' or 'read_write'");
  return access;
}

void Checker::checkStoreType(AddressSpace space, Access access, const Type& type, Span span) const {
  const std::string reason = whyNotStorable(space, access, type, program_.lenient);
  if (!reason.empty()) fail(span, "'{}' cannot be in the {} address space{}", type, space, reason);
}

void Checker::checkValueSize(const Type& type, Span span) {
  if (type.size <= kMaxValueBytes) return;
  fail(span, "'{}' takes {} bytes, but outside a buffer the limit is {}", type, type.size,
       kMaxValueBytes);
}

}  // namespace skua::wgsl
