// Emits the built-in functions of subgroup matrices. matrix_access.cpp has loads and stores.

#include "wgsl/spirv/context.h"
#include "wgsl/spirv/cooperative_matrix.h"

namespace skua::wgsl::spirv {

namespace {

struct MatrixCall {
  Context& context;
  Code& code;
  const Expr& expr;
  std::span<const Argument> arguments;
  const Ranges& ranges;
};

// A matrix full of a scalar, which is clamped to what a component can hold.
Value filled(Code& code, const Type* matrix, Value scalar) {
  const MatrixComponent component = matrix->shape.component;
  if (!isByte(component)) return code.construct(matrix, {scalar});
  const Type* wide = scalar.type;
  const bool hasSign = isSigned(wide->scalar);
  const Value clamped =
      hasSign ? code.glsl(GLSLstd450SClamp, wide,
                          {scalar, code.number(wide, INT8_MIN), code.number(wide, INT8_MAX)})
              : code.unsignedMin(scalar, code.u32(UINT8_MAX));
  return code.construct(matrix, {code.value(hasSign ? spv::OpSConvert : spv::OpUConvert,
                                            code.typeOf(component), {clamped})});
}

Value fill(const MatrixCall& call) {
  if (call.arguments.empty()) return call.code.zero(call.expr.type);
  return filled(call.code, call.expr.type, call.arguments[0].value);
}

Value multiply(const MatrixCall& call) {
  const Type* result = call.expr.type;
  const Value left = call.arguments[0].value;
  const Value sum = call.arguments.size() == 3 ? call.arguments[2].value : call.code.zero(result);
  Words operands = {left, call.arguments[1].value, sum};
  const uint32_t signs = (isSigned(left.type->scalar) ? cooperative::kFactorsAreSigned : 0) |
                         (isSigned(result->scalar) ? cooperative::kSumsAreSigned : 0);
  if (signs != 0) operands.push_back(signs);
  return call.code.op(cooperative::kOpMulAdd, result, operands);
}

template <spv::Op ForFloats, spv::Op ForIntegers>
Value byComponent(const MatrixCall& call) {
  const Type* type = call.expr.type;
  return call.code.op(isFloat(type->scalar) ? ForFloats : ForIntegers, type,
                      {call.arguments[0].value, filled(call.code, type, call.arguments[1].value)});
}

Value access(const MatrixCall& call) {
  return accessMatrix(call.context, call.expr, call.arguments, call.ranges);
}

struct MatrixFunction {
  Builtin key;
  Value (*emit)(const MatrixCall& call);
};

constexpr MatrixFunction kMatrixFunctions[] = {
    {Builtin::SubgroupMatrixFill, fill},
    {Builtin::SubgroupMatrixLoad, access},
    {Builtin::SubgroupMatrixStore, access},
    {Builtin::SubgroupMatrixMultiply, multiply},
    {Builtin::SubgroupMatrixMultiplyAccumulate, multiply},
    {Builtin::SubgroupMatrixScalarAdd, byComponent<spv::OpFAdd, spv::OpIAdd>},
    {Builtin::SubgroupMatrixScalarSubtract, byComponent<spv::OpFSub, spv::OpISub>},
    {Builtin::SubgroupMatrixScalarMultiply, byComponent<spv::OpFMul, spv::OpIMul>},
};

using MatrixFunctions = PartialTable<kMatrixFunctions, isInFamily<BuiltinFamily::SubgroupMatrix>>;

}  // namespace

Value callMatrixBuiltin(Context& context, const Expr& call, std::span<const Argument> arguments,
                        const Ranges& ranges) {
  return MatrixFunctions::find(call.builtin).emit({context, context.code, call, arguments, ranges});
}

}  // namespace skua::wgsl::spirv
