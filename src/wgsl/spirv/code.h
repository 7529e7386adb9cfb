// Typed instructions: WGSL's types and constants in SPIR-V, and the small operations on values
// that the rest of the back end is made of.
// The type of a value never has offsets or strides. Only wgsl/spirv/memory.h uses types that do.

#pragma once

#include <spirv/unified1/GLSL.std.450.h>

#include <unordered_map>
#include <vector>

#include "wgsl/spirv/builder.h"
#include "wgsl/spirv/nesting.h"
#include "wgsl/tree.h"

namespace skua::wgsl::spirv {

inline constexpr uint32_t kWordSize = 4;
inline constexpr uint32_t kRowSize = 16;  // Of a uniform buffer.

// The result of a SPIR-V instruction, with its WGSL type. An `id` of 0 means that there is none.
struct Value {
  Id id = 0;
  const Type* type = nullptr;
  const Constant* constant = nullptr;  // If it came from a const- or override-expression.

  operator Id() const { return id; }
};

// An instruction for each class of scalar. One that is left out is the same as the one before it.
template <typename Instruction>
struct ByClass {
  Instruction forFloat = {};
  Instruction forSigned = forFloat;
  Instruction forUnsigned = forSigned;
  Instruction forBool = forUnsigned;

  Instruction operator[](ScalarKind kind) const {
    switch (rowOf(kind).scalarClass) {
      case ScalarClass::Float: return forFloat;
      case ScalarClass::Signed: return forSigned;
      case ScalarClass::Unsigned: return forUnsigned;
      case ScalarClass::Bool: return forBool;
    }
    failUnreachable();
  }
};

class Code : public Builder {
 public:
  Code(const Program& program, const OverrideValues& overrides, Budget& budget);

  const OverrideValues& overrides() const { return overrides_; }
  Nesting& nesting() { return nesting_; }

  // A null type is void.
  Id typeOf(const Type* type);
  Id typeOf(MatrixComponent component);

  Value constant(const Constant& constant);
  Value zero(const Type* type);
  // A scalar, or a vector full of it. The type must hold `number` exactly.
  Value number(const Type* type, double number);
  Value u32(uint32_t number);

  Value op(spv::Op op, const Type* type, Operands operands);
  Value glsl(GLSLstd450 instruction, const Type* type, Operands operands);

  // An instruction on a u32 and a constant.
  Value withU32(spv::Op op, Id left, uint32_t right);
  Value unsignedMin(Value left, Value right);

  Value extract(Value composite, uint32_t index);
  Value construct(const Type* type, Operands parts);
  // The first `width` components of a vector.
  Value truncate(Value vector, uint32_t width);
  // Widens a scalar to the width of `shape`; leaves a vector alone.
  Value splat(Value value, const Type* shape);
  Value bitcast(Value value, const Type* type);
  // The same bits of an integer scalar or vector, as u32. An index of 64 bits that a u32 cannot
  // hold becomes the greatest u32, and so is still out of bounds.
  Value asUnsigned(Value value);
  Value select(Value condition, Value ifTrue, Value ifFalse);
  // A comparison instruction, which gives as many bools as `left` has components.
  Value compare(spv::Op op, Value left, Value right);

  // Whether a bool, or any component of a vector of them, is true.
  Value any(Value bools);

  // A composite of `type` whose parts are `part(0)`, `part(1)` and so on.
  template <typename Part>
  Value generate(const Type* type, const Part& part) {
    Words parts(type->partCount());
    for (uint32_t i = 0; i < parts.size(); ++i) parts[i] = part(i);
    return construct(type, parts);
  }

  // A loop that runs `body(index)` for each index below `count`, which is not zero.
  template <typename Body>
  void repeat(uint32_t count, const Body& body,
              spv::LoopControlMask control = spv::LoopControlMaskNone) {
    const CountedLoop loop = beginRepeat(control);
    body(loop.index);
    endRepeat(loop, count);
  }

  // The same, which also ends when `body(index)` gives true.
  template <typename Body>
  void repeatUntil(uint32_t count, const Body& body) {
    const CountedLoop loop = beginRepeat(spv::LoopControlDontUnrollMask);
    endRepeat(loop, count, body(loop.index));
  }

  // Runs one of two functions, and gives its result. Either both give a value, or neither does.
  template <typename IfTrue, typename IfFalse>
  Value choose(Value condition, const IfTrue& ifTrue, const IfFalse& ifFalse) {
    Choice choice = beginChoice(condition);
    endAlternative(choice, ifTrue());
    beginBlock(choice.otherwise);
    const Value last = ifFalse();
    endAlternative(choice, last);
    return endChoice(choice, last.type);
  }

  // Runs `body()` if the condition holds.
  template <typename Body>
  void when(Value condition, const Body& body) {
    const auto run = [&] {
      body();
      return Value{};
    };
    choose(condition, run, [] { return Value{}; });
  }

 private:
  struct CountedLoop {
    Id header, continuing, merge, nextIndex;
    Value index;
  };

  struct Choice {
    Id otherwise, merge;
    Words results;  // The operands of OpPhi.
  };

  Id makeType(const Type& type);
  Id scalarTypeOf(ScalarKind kind);
  Id imageTypeOf(const Type& texture);
  Id scalarConstant(ScalarKind kind, Scalar scalar);
  Id basicConstant(const Type* type, const Scalar* components);
  Choice beginChoice(Value condition);
  void endAlternative(Choice& choice, Value result);
  Value endChoice(const Choice& choice, const Type* type);
  CountedLoop beginRepeat(spv::LoopControlMask control);
  void endRepeat(const CountedLoop& loop, uint32_t count, Value isDone = {});

  const OverrideValues& overrides_;
  Nesting nesting_;
  std::vector<Id> types_;  // By Type::id.
  std::unordered_map<const Constant*, Id> aggregates_;
};

}  // namespace skua::wgsl::spirv
