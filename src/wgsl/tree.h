// The tree of a WGSL module. The parser builds it, the checker completes it in place, and from
// then on it never changes. Every node lives in its Program's arena.
//
// In a checked tree:
// - An expression whose value is known (`OverrideValues::find`) stands for that value alone; its
//   operands may be abstract or unevaluated. Everywhere else all types are concrete, and each
//   operand has exactly the type that its operator, parameter or destination takes. Only a
//   pointer to a buffer may be passed for a pointer to a smaller or a runtime-sized one.
// - Memory is read only by a Load, and operands are evaluated in the order they are listed.
// - Parentheses, aliases, `++`, `--`, `for` and `while` are gone.
// - Fields marked "as written" or "before checking" are for the parser and the checker alone.
// - Depths are within wgsl/limits.h. Call chains are not bounded, so never recurse along them.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/arena.h"
#include "wgsl/builtins.h"
#include "wgsl/constants.h"
#include "wgsl/operator.h"

namespace skua::wgsl {

struct Attribute;
struct Function;
struct Name;
struct Variable;

// When an expression's value becomes known: when the module is created, when a pipeline is created,
// or when the shader runs (WGSL, "Early Evaluation Expressions").
enum class Phase : uint8_t { Const, Override, Runtime };

// The phase of an operation whose operands have the phases `a` and `b`.
constexpr Phase later(Phase a, Phase b) {
  if (a == Phase::Runtime || b == Phase::Runtime) return Phase::Runtime;
  return a == Phase::Override ? a : b;
}
constexpr bool isKnownBy(Phase phase, Phase latest) { return later(phase, latest) == latest; }

// What an expression does. A name in backquotes is the member of Expr, below, that has the details.
enum class ExprKind : uint8_t {
  Literal,
  // Names `variable`, and is a reference if that is a `var`. A texture or sampler is never a
  // reference. Its `variable` is a module-scope one or a parameter, even if the source names a
  // `let`, or else the `let` that took it out of a binding array.
  Identifier,
  Load,         // The value in the memory that operand 0 refers to.
  AddressOf,    // A reference as a pointer.
  Dereference,  // A pointer as a reference; also inserted under p.m and p[i].
  // An Index or a Member is a reference if its operand 0 is one. An index that is known before the
  // shader runs is in bounds, unless the array is runtime-sized.
  Index,   // The element of operand 0 at operand 1, which is an integer.
  Member,  // Structure member or vector component number `member` of operand 0.
  // Components `swizzle` (type->rows of them, at least 2) of a vector value. Only as the whole
  // target of an assignment is it a reference, and then so is operand 0.
  Swizzle,
  Unary,  // Applies `op` to operand 0.
  // Applies `op` to two operands. Arithmetic may mix a scalar with a vector, and Multiply may mix
  // either with a matrix.
  Binary,
  // A value of `type`. One operand of the same shape is converted (or copied), one scalar fills a
  // vector, and otherwise the operands are the parts in order, already of the right scalar kind.
  Construct,
  // The operands of a call are its arguments, and its `type` is null if it returns nothing. The
  // parser makes every call a Call. The checker turns some into a Construct or a BuiltinCall.
  BuiltinCall,  // Calls `builtin`.
  Call,         // Calls `function`, which the program declares.
  // A `name` that is not a local one, with any template arguments as operands. The checker finds
  // out what it means.
  Unresolved,
};

// Whether the type is large. The emitter leaves a large value in memory, and copies it only if that
// memory may change while the value is in use.
// No scalar, vector or matrix is large, and whatever contains a large type is large.
constexpr bool isLarge(const Type& type) { return type.size > (type.hasArray ? 64 : 256); }

class Expr {
 public:
  using Swizzle = std::array<uint8_t, 4>;

  Expr() : name_(nullptr) {}

  std::span<Expr*> operands() { return {operandList, operandCount}; }
  std::span<const Expr* const> operands() const { return {operandList, operandCount}; }
  const Expr& operand(uint32_t index) const {
    SKUA_CHECK(index < operandCount);
    return *operandList[index];
  }

  // The number of operations on the longest way down to a leaf, which the parser limits. It shares
  // its storage with the override index.
  uint32_t height() const {
    SKUA_CHECK(!hasOverrideIndex_);
    return number_;
  }
  void setHeight(uint32_t height) { number_ = height; }
  // Where OverrideValues keeps the node's value. The checker sets it if `phase` is Override.
  uint32_t overrideIndex() const {
    SKUA_CHECK(hasOverrideIndex_);
    return number_;
  }
  void setOverrideIndex(uint32_t index) {
    number_ = index;
    hasOverrideIndex_ = true;
  }

  // A node also holds at most one of the following details, which depends on its kind and on
  // whether it has been checked. Only the one that was set last can be read.

  // The name of an Unresolved, or the name after the period in a Member that is not yet checked.
  Name* name() const { return read(Detail::Name, name_); }
  void setName(Name* name) { name_ = write(Detail::Name, name); }
  // What stands before the parenthesis in a Call that is not yet checked.
  Expr* callee() const { return read(Detail::Callee, callee_); }
  void setCallee(Expr* callee) { callee_ = write(Detail::Callee, callee); }
  // The declaration that an Identifier names.
  Variable* variable() const { return read(Detail::Variable, variable_); }
  void setVariable(Variable* variable) { variable_ = write(Detail::Variable, variable); }
  // The function that a checked Call calls.
  const Function* function() const { return read(Detail::Function, function_); }
  void setFunction(const Function* function) { function_ = write(Detail::Function, function); }
  // The role of each argument of a BuiltinCall. It is empty unless that calls a texture function.
  const TextureArguments& textureArguments() const {
    return read(Detail::TextureArguments, textureArguments_);
  }
  void setTextureArguments(TextureArguments textureArguments) {
    textureArguments_ = write(Detail::TextureArguments, textureArguments);
  }
  // For a BuiltinCall that loads or stores a subgroup matrix, in place of those roles.
  MatrixLayout matrixLayout() const { return read(Detail::MatrixLayout, matrixLayout_); }
  void setMatrixLayout(MatrixLayout layout) { matrixLayout_ = write(Detail::MatrixLayout, layout); }
  // The index of the member or component that a checked Member selects.
  uint32_t member() const { return read(Detail::Member, member_); }
  void setMember(uint32_t member) { member_ = write(Detail::Member, member); }
  // Whether the memory that a Load of a large type reads keeps its value for as long as it is used.
  bool isStable() const { return read(Detail::IsStable, isStable_); }
  void setStable(bool isStable) { isStable_ = write(Detail::IsStable, isStable); }
  // The indices of the components that a Swizzle selects.
  const Swizzle& swizzle() const { return read(Detail::Swizzle, swizzle_); }
  void setSwizzle(Swizzle swizzle) { swizzle_ = write(Detail::Swizzle, swizzle); }

  bool ignores(Fault fault) const { return ignoredFaults >> numberOf(fault) & 1; }

  Span span;
  const Type* type = nullptr;
  const Constant* value = nullptr;  // If known when the module is created.
  Expr** operandList = nullptr;
  uint32_t operandCount = 0;
  ExprKind kind = ExprKind::Literal;
  Operator op = Operator::None;
  Builtin builtin = Builtin::All;
  Phase phase = Phase::Runtime;
  // For a BuiltinCall, how severe it is to make the call in non-uniform control flow.
  Severity severity : 4 = Severity::Off;
  // A bit for each Fault that a diagnostic filter turns off here.
  uint8_t ignoredFaults : 4 = 0;
  static_assert(kCount<Fault> <= 4);
  // A reference has the address space and access mode of its memory, and `type` is its store type.
  AddressSpace space = AddressSpace::Function;
  Access access = Access::Read;
  bool isReference : 1 = false;

 private:
  enum class Detail : uint8_t {
    None,
    Name,
    Callee,
    Variable,
    Function,
    TextureArguments,
    MatrixLayout,
    Member,
    IsStable,
    Swizzle,
  };

  bool holds(Detail detail) const { return detail_ == detail; }
  template <typename T>
  const T& read(Detail detail, const T& member) const {
    SKUA_CHECK(holds(detail));
    return member;
  }
  template <typename T>
  T write(Detail detail, T member) {
    detail_ = detail;
    return member;
  }

  bool hasOverrideIndex_ : 1 = false;
  Detail detail_ : 6 = Detail::None;
  uint32_t number_ = 0;
  union {
    Name* name_;
    Expr* callee_;
    Variable* variable_;
    const Function* function_;
    TextureArguments textureArguments_;
    MatrixLayout matrixLayout_;
    uint32_t member_;
    bool isStable_;
    Swizzle swizzle_;
  };
};

static_assert(sizeof(Expr) <= 56, "the largest source must fit the memory that docs/wgsl.md gives");

// The operand of a call to a texture function that plays `role`, or null if it has none.
const Expr* textureArgument(const Expr& call, TextureArgument role);

// The shape of the subgroup matrix that a call loads or stores. In either spelling, the operands of
// such a call are the pointer, the offset, the matrix if it is a store, and the stride.
inline const MatrixShape& accessedShape(const Expr& call) {
  return (call.type ? call.type : call.operand(2).type)->shape;
}

// The `var` or the pointer, texture or sampler parameter that a reference, pointer, texture or
// sampler expression comes from, looking through every `let` (WGSL, "Root Identifier").
const Variable* rootOf(const Expr& expr);
Variable* rootOf(Expr& expr);

enum class VariableKind : uint8_t { Const, Override, Let, Var, Parameter };

struct Variable {
  std::string_view name;
  Span span;
  VariableKind kind = VariableKind::Var;
  bool atModuleScope = false;
  AddressSpace space = AddressSpace::Function;  // For a `var`, as are the next three.
  Access access = Access::ReadWrite;
  bool isAssigned = false;  // Whether anything writes it or a part of it, even a callee.
  // Whether something other than an AssignStmt that names it may write it, as a pointer can.
  bool hasHiddenWrites = false;
  bool isCoherent = false;  // It is @coherent or @volatile.
  bool isVolatile = false;
  // An index for side tables: below Program::variables.size() at module scope, and otherwise below
  // its Function::localCount, where parameters come first.
  uint32_t index = 0;
  uint32_t group = 0;  // Resources.
  uint32_t binding = 0;
  std::optional<uint16_t> overrideId;
  const Type* type = nullptr;        // For a `var`, the store type.
  Expr* initializer = nullptr;       // If null, a `var` starts at zero, each time it is declared.
  Variable* root = nullptr;          // For a `let` of pointer, texture or sampler type.
  const IoAttributes* io = nullptr;  // For an entry point's parameter that is not a structure.

  // As written.
  Expr* typeSyntax = nullptr;
  std::span<Expr*> templateArguments;
  std::span<const Attribute> attributes;

  bool isResource() const { return rowOf(space).isResource; }
};

// How control can leave a statement (WGSL, "Statements Behavior Analysis").
enum class Behavior : uint8_t { Next, Return, Break, Continue };

enum class StmtKind : uint8_t {
  Block,
  Declare,
  Assign,
  Evaluate,
  If,
  Switch,
  Loop,
  Break,
  Continue,
  Return,
  Discard,
  // Have no effect at run time: `const_assert`, `const`, and a `let` that only gives a texture or
  // sampler another name.
  Assert,
  Nothing,
};

// Break, Continue and Discard are plain Stmts. Each of the other kinds is the struct below whose
// `kKinds` has it.
struct Stmt {
  StmtKind kind = StmtKind::Nothing;
  // Without Next, the statements that follow in the block are unreachable.
  EnumSet<Behavior> behaviors;
  Span span;
  Stmt* next = nullptr;  // The following statement in the same block.

  template <typename T>
  T& as() {
    SKUA_CHECK(T::kKinds.has(kind));
    return static_cast<T&>(*this);
  }
  template <typename T>
  const T& as() const {
    SKUA_CHECK(T::kKinds.has(kind));
    return static_cast<const T&>(*this);
  }
};

// A statement that may carry @diagnostic.
struct AttributedStmt : Stmt {
  std::span<const Attribute> attributes;
  // If, Switch and Loop: the part of Function::writes that lies within it (less any initializer).
  uint32_t firstWrite = 0;
  uint32_t endWrite = 0;
};

struct BlockStmt : AttributedStmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Block};
  Stmt* first = nullptr;
};

// A `let` or a `var`.
struct DeclareStmt : Stmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Declare};
  Variable* variable = nullptr;
};

// `target = value`, or with an operator: evaluate `target` once, load it, evaluate `value`, combine
// the two as a Binary whose result has the target's type, and store.
struct AssignStmt : Stmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Assign};
  Operator op = Operator::None;
  bool isIncrement = false;  // Written with `++` or `--`; `value` is a constant 1.
  Expr* target = nullptr;
  Expr* value = nullptr;
};

// Evaluate (a call, or `_ = value`, where the value may be a pointer, texture or sampler), Return
// (`value` may be null) and Assert.
struct ValueStmt : Stmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Evaluate, StmtKind::Return,
                                               StmtKind::Assert};
  bool isPhony = false;
  Expr* value = nullptr;
};

struct IfClause {
  Expr* condition = nullptr;
  BlockStmt* body = nullptr;
};

struct IfStmt : AttributedStmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::If};
  std::span<IfClause> clauses;  // The `if` and each `else if`.
  BlockStmt* otherwise = nullptr;
};

struct SwitchClause {
  std::span<Expr*> selectors;  // Constants of the selector's type.
  bool isDefault = false;
  BlockStmt* body = nullptr;
};

struct SwitchStmt : AttributedStmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Switch};
  Expr* selector = nullptr;
  std::span<SwitchClause> clauses;
  std::span<const Attribute> bodyAttributes;
};

// `loop`, `for` and `while`, in the order that the parts run. Only `body` is always there.
struct LoopStmt : AttributedStmt {
  static constexpr EnumSet<StmtKind> kKinds = {StmtKind::Loop};
  Stmt* initializer = nullptr;  // Once, before the loop.
  Expr* condition = nullptr;    // Leaves the loop if false.
  BlockStmt* body = nullptr;
  BlockStmt* continuing = nullptr;  // For a `for`, its update. Sees the declarations of `body`.
  Expr* breakIf = nullptr;          // Leaves the loop if true. Sees those of `continuing` too.
  bool continuingIsInBody = false;  // As written: not so for a `for`.
};

// A call at `span` needs this much memory in a module-scope variable or behind a parameter, whose
// type does not say how much it has.
struct SizeNeed {
  const Variable* variable;
  uint64_t bytes;
  Span span;
};

struct Function {
  std::string_view name;
  Span span;
  uint32_t index = 0;       // Below Program::functions.size().
  uint32_t localCount = 0;  // Parameters and declarations.
  std::span<Variable*> parameters;
  const Type* returnType = nullptr;
  IoAttributes returnIo;  // For an entry point that does not return a structure.
  BlockStmt* body = nullptr;
  std::optional<Stage> stage;
  bool mustUse = false;
  std::array<const Expr*, 3> workgroupSize = {};  // Null where left out.
  const Expr* subgroupSize = nullptr;
  std::optional<EarlyDepthTest> earlyDepthTest;
  bool callsSubgroupBarrier = false;

  // What the function itself names, once each. EntryPoint has the transitive lists.
  std::span<const Function* const> callees;
  std::span<const Variable* const> variables;  // Module-scope `var`s and overrides.
  // In source order, the root of each write to the function address space: by an assignment, or
  // by a call that is given a pointer.
  std::span<const Variable* const> writes;
  // The greatest for each variable, counting what callees need of the pointers that it passes them.
  std::span<const SizeNeed> sizeNeeds;
  // Its calls of the built-in functions of subgroup matrices.
  std::span<const Expr* const> matrixCalls;

  // As written.
  Expr* returnTypeSyntax = nullptr;
  std::span<const Attribute> attributes;
  std::span<const Attribute> returnAttributes;
};

struct Program {
  Arena arena;
  std::string name;
  std::string_view source;
  bool lenient = false;  // As in Options, and so are the next two.
  bool lenientBitcasts = false;
  bool printsLikeDawn = false;
  EnumSet<Extension> extensions;  // Those that it enables.
  // Module-scope declarations, each after those that it uses.
  std::vector<const Variable*> variables;
  std::vector<const Function*> functions;
  std::vector<const Type*> structs;
  uint32_t tokenCount = 0;
  uint32_t typeCount = 0;
  uint32_t overrideExprCount = 0;
};

// The functions that `chosen` marks by index and all that they call, each after its callees.
std::vector<const Function*> withCallees(const Program& program, std::vector<bool> chosen);

// The values of one shader's override-expressions (Shader::overrideValues).
class OverrideValues {
 public:
  explicit OverrideValues(const Program& program) : values_(program.overrideExprCount) {}

  // The value of a const- or override-expression; null if it is computed at run time.
  const Constant* find(const Expr& expr) const {
    return expr.value || expr.phase != Phase::Override ? expr.value : values_[expr.overrideIndex()];
  }

  // The length of an array or a buffer, even an override-sized one; 0 if it is runtime-sized.
  uint32_t count(const Type& array) const {
    if (!array.overrideCount) return array.count;
    return static_cast<uint32_t>(find(*array.overrideCount)->components[0].i);
  }

  void set(const Expr& expr, const Constant* value) { values_[expr.overrideIndex()] = value; }
  Arena& arena() { return arena_; }

 private:
  Arena arena_;
  std::vector<const Constant*> values_;
};

}  // namespace skua::wgsl
