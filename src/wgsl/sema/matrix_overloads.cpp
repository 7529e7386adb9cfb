// The overloads of the built-in functions of subgroup matrices (the gpuweb proposal "Subgroup
// Matrix"). Loads and stores have an older spelling too, and so has the template list of a product.

#include "wgsl/diagnostics.h"
#include "wgsl/sema/overloads.h"

namespace skua::wgsl {
namespace {

// Each of these gives nothing if the call does not suit it.
using Resolved = std::optional<Signature>;

bool plays(const Type* type, MatrixRole role) {
  return type && type->is(TypeKind::SubgroupMatrix) && type->shape.role == role;
}

// The elements of the array that `pointer` points to must be able to hold the matrix.
void checkElements(const Expr& pointer, const Type& matrix, bool isOlderSpelling) {
  const Type& element = *pointer.type->element->element;
  const MatrixComponent component = matrix.shape.component;
  if (isOlderSpelling && &element != scalarType(matrix.scalar)) {
    fail(pointer.span,
         "a matrix of '{}' lies in an array of '{}', not of '{}'\n"
         "with row_major or col_major in the template list, other arrays can be used",
         component, matrix.scalar, element);
  }
  if (!element.isScalarOrVector() || element.hasBool) {
    fail(pointer.span, "a subgroup matrix lies in an array of numbers or vectors, not of '{}'",
         element);
  }
  if (is64Bit(element.scalar)) {
    fail(pointer.span,
         "a subgroup matrix cannot lie in an array of '{}', whose numbers have 64 bits", element);
  }
  if (element.size != element.align) {
    fail(pointer.span,
         "a subgroup matrix cannot lie in an array of '{}', which has padding\n"
         "use vectors of two or four components",
         element);
  }
  if (element.size < rowOf(component).size) {
    fail(pointer.span, "an element of type '{}' is too small for a component of type '{}'", element,
         component);
  }
}

// (p, offset, stride), with `stored` before the stride if it is a store. With no order in the
// template list, there is a bool before the stride too.
Resolved resolveAccess(const Expr& call, const TemplateList& list, const Type* matrix,
                       bool isStore) {
  const uint32_t count = 3U + (isStore ? 1 : 0) + (list.order ? 0 : 1);
  if (call.operandCount != count || !matrix || !matrix->is(TypeKind::SubgroupMatrix)) return {};
  const Type& pointer = *call.operand(0).type;
  const Expr& offset = call.operand(1);
  const Expr& stride = call.operand(count - 1);
  const Type* flag = scalarType(ScalarKind::Bool);
  if (!pointer.is(TypeKind::Pointer) || !pointer.element->is(TypeKind::Array) ||
      !rowOf(pointer.space).isSharedWritable || (isStore && pointer.access == Access::Read) ||
      !offset.type->is32BitIntegerScalar() || !stride.type->is32BitIntegerScalar() ||
      (!list.order && call.operand(count - 2).type != flag)) {
    return {};
  }
  checkElements(call.operand(0), *matrix, !list.order);

  Signature signature = {{&pointer, countType(offset), matrix}, isStore ? nullptr : matrix};
  if (!list.order) signature.parameters[count - 2] = flag;
  signature.parameters[count - 1] = countType(stride);
  return signature;
}

Resolved resolveLoad(const Expr& call, const TemplateList& list, TypeTable&) {
  return resolveAccess(call, list, list.type, false);
}

Resolved resolveStore(const Expr& call, const TemplateList& list, TypeTable&) {
  return resolveAccess(call, list, call.operandCount > 2 ? call.operand(2).type : nullptr, true);
}

// The shape of the product of the first two arguments, with components of the given type.
std::optional<MatrixShape> productOf(const Expr& call, MatrixComponent component) {
  const Type* left = call.operand(0).type;
  const Type* right = call.operand(1).type;
  if (!plays(left, MatrixRole::Left) || !plays(right, MatrixRole::Right) ||
      left->shape.component != right->shape.component || left->shape.columns != right->shape.rows ||
      isFloat(left->scalar) != isFloat(rowOf(component).scalar)) {
    return {};
  }
  return MatrixShape{MatrixRole::Result, component, right->shape.columns, left->shape.rows};
}

Resolved resolveMultiply(const Expr& call, const TemplateList& list, TypeTable& types) {
  if (call.operandCount != 2 || !list.type || list.order) return {};
  const bool namesResult = plays(list.type, MatrixRole::Result);
  const std::optional<MatrixComponent> component =
      namesResult ? list.type->shape.component : matrixComponentOf(*list.type);
  const std::optional<MatrixShape> shape = component ? productOf(call, *component) : std::nullopt;
  if (!shape || (namesResult && *shape != list.type->shape)) return {};
  return Signature{{call.operand(0).type, call.operand(1).type}, types.subgroupMatrix(*shape)};
}

Resolved resolveAccumulate(const Expr& call, const TemplateList& list, TypeTable&) {
  if (call.operandCount != 3 || list.order) return {};
  const Type* sum = call.operand(2).type;
  if (!plays(sum, MatrixRole::Result) || (list.type && list.type != sum) ||
      productOf(call, sum->shape.component) != sum->shape) {
    return {};
  }
  return Signature{{call.operand(0).type, call.operand(1).type, sum}, sum};
}

Resolved resolveWithScalar(const Expr& call, const TemplateList& list, TypeTable& types) {
  if (call.operandCount != 2 || list.type) return {};
  const Type* matrix = call.operand(0).type;
  const Type* scalar = scalarType(matrix->scalar);
  if (!matrix->is(TypeKind::SubgroupMatrix) || !types.canConvert(call.operand(1).type, scalar)) {
    return {};
  }
  return Signature{{matrix, scalar}, matrix};
}

struct MatrixOverloads {
  Builtin key;
  Resolved (*resolve)(const Expr& call, const TemplateList& list, TypeTable& types);
  const char* forms;  // For a diagnostic.
};

constexpr const char* kScalarForm =
    "\nit takes a subgroup matrix and a scalar of its component type, or of 32 bits if that has 8";

constexpr MatrixOverloads kMatrixOverloads[] = {
    {Builtin::SubgroupMatrixLoad, resolveLoad,
     "\nit takes subgroupMatrixLoad<M, row_major|col_major>(p, offset, stride)"
     "\nor subgroupMatrixLoad<M>(p, offset, is_col_major, stride)"
     "\nwhere M is a subgroup matrix, p points to an array in storage or workgroup memory, and "
     "offset and stride are i32|u32"},
    {Builtin::SubgroupMatrixStore, resolveStore,
     "\nit takes subgroupMatrixStore<row_major|col_major>(p, offset, matrix, stride)"
     "\nor subgroupMatrixStore(p, offset, matrix, is_col_major, stride)"
     "\nwhere p points to an array in read_write storage or workgroup memory, and offset and "
     "stride are i32|u32"},
    {Builtin::SubgroupMatrixMultiply, resolveMultiply,
     "\nit takes subgroupMatrixMultiply<R>(subgroup_matrix_left<T, K, M>, "
     "subgroup_matrix_right<T, N, K>)"
     "\nwhere R is subgroup_matrix_result<U, N, M> or just U, and T and U are both floats or both "
     "integers"},
    {Builtin::SubgroupMatrixMultiplyAccumulate, resolveAccumulate,
     "\nit takes (subgroup_matrix_left<T, K, M>, subgroup_matrix_right<T, N, K>, "
     "subgroup_matrix_result<U, N, M>)"
     "\nwhere T and U are both floats or both integers"},
    {Builtin::SubgroupMatrixScalarAdd, resolveWithScalar, kScalarForm},
    {Builtin::SubgroupMatrixScalarSubtract, resolveWithScalar, kScalarForm},
    {Builtin::SubgroupMatrixScalarMultiply, resolveWithScalar, kScalarForm},
};

constexpr bool isNamedMatrixFunction(Builtin builtin) {
  return isInFamily<BuiltinFamily::SubgroupMatrix>(builtin) && rowOf(builtin).isPredeclared;
}

}  // namespace

std::optional<MatrixComponent> matrixComponentOf(const Type& type) {
  if (type.is(TypeKind::Byte)) return type.shape.component;
  return type.is(TypeKind::Scalar) ? findSpelling<MatrixComponent>(toText(type.scalar))
                                   : std::nullopt;
}

Signature resolveMatrixBuiltin(const Expr& call, const TemplateList& list, TypeTable& types) {
  const auto& row = PartialTable<kMatrixOverloads, isNamedMatrixFunction>::find(call.builtin);
  if (const Resolved signature = row.resolve(call, list, types)) return *signature;
  failArguments(call, toText(call.builtin), row.forms);
}

}  // namespace skua::wgsl
