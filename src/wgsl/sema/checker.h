// The checker walks the parsed tree once and completes it in place: it resolves module-scope names,
// gives each expression its type, and evaluates const-expressions. Its parts are in the check_*.cpp
// files.
//
// An expression is checked after its operands. Where an operand is a reference and a value is
// needed, the checker puts a Load node above it. A `link` is the pointer in a parent node that
// leads to an operand, and functions take one so that they can insert such a node.
//
// Expressions nest deeply, so the functions that recurse over them keep their stack frames small.
// They leave the work on each node to functions that are never inlined.

#pragma once

#include <unordered_map>
#include <vector>

#include "wgsl/sema/analysis.h"
#include "wgsl/sema/evaluator.h"
#include "wgsl/sema/overloads.h"
#include "wgsl/sema/reasons.h"
#include "wgsl/sema/type_table.h"

namespace skua::wgsl {

// Fails because an expression, usually a name, is not the kind of thing that was `expected`.
[[noreturn]] void failNotA(const Expr& expr, const char* expected);

// Whether a checked declaration is a `let` that only gives a texture or sampler another name. One
// that takes it out of a binding array has an index to evaluate.
inline bool isOtherName(const Variable& variable) {
  return variable.kind == VariableKind::Let && variable.type->isHandle() &&
         variable.initializer->kind == ExprKind::Identifier;
}

// `hint` is any further lines of the message.
[[noreturn]] void failArgumentCount(const Expr& call, std::string_view name, size_t count,
                                    std::string_view hint);
// Fails with "<role> must be <type>".
[[noreturn]] void failWrongType(const Expr& expr, const Type& type, std::string_view role);

class Checker {
 public:
  explicit Checker(Analysis& analysis);

  void checkDeclaration(Declaration& declaration);

 private:
  using Attributes = std::span<const Attribute>;
  using Behaviors = EnumSet<Behavior>;
  using Severities = EnumMap<Rule, Severity>;

  // A pointer leads `offset` bytes into `view`, which has a constant size, or else names its root.
  struct Origin {
    const Expr* view;
    uint64_t offset;
  };

  // check_declarations.cpp
  void checkVariable(Variable& variable);
  void checkInitializer(Variable& variable);
  void checkVar(Variable& variable);
  void checkResource(Variable& variable);
  void checkOverride(Variable& variable);
  void checkAssertion(Expr*& condition);
  const Type* checkStruct(const Declaration& declaration);
  Member checkMember(const MemberSyntax& syntax, bool isLast);
  void checkFunction(const Declaration& declaration);
  void checkSignature(Function& function);
  void listUses(const Declaration& declaration);

  // check_attributes.cpp
  uint32_t attributeValue(const Attribute& attribute, int64_t lowest = 0,
                          int64_t highest = UINT32_MAX);
  IoAttributes checkIoAttributes(Attributes attributes, const Type& type);
  static void checkLocations(std::span<const Member> members);
  void checkFunctionAttributes(Function& function);
  void checkSizeAttribute(const Attribute& attribute, const Expr** sizes);
  // Returns the severities to go back to when the attributes' range ends.
  Severities applyFilters(Attributes attributes);

  // check_types.cpp
  const Type* resolveType(Expr& syntax);
  const Type* resolveBasicType(Expr& syntax);
  const Type* resolveArray(Expr& syntax);
  SKUA_NOINLINE const Type* resolveBuffer(Expr& syntax);
  SKUA_NOINLINE const Type* resolveBindingArray(Expr& syntax);
  Expr& checkCount(Expr*& link, Phase latest, const char* what);
  SKUA_NOINLINE const Type* resolveAtomic(Expr& syntax);
  SKUA_NOINLINE const Type* resolveSubgroupMatrix(Expr& syntax);
  const Type* resolvePointer(Expr& syntax);
  SKUA_NOINLINE const Type* resolveHandle(Expr& syntax);
  ScalarKind resolveScalar(Expr& syntax, EnumSet<ScalarKind> allowed, const char* rule);
  static AddressSpace resolveAddressSpace(const Expr& syntax);
  static Majorness resolveMajorness(const Expr& syntax);
  static Access resolveAccess(AddressSpace space, const Expr* syntax);
  void checkStoreType(AddressSpace space, Access access, const Type& type, Span span) const;
  static void checkValueSize(const Type& type, Span span);

  // check_expressions.cpp
  void check(Expr& expr);
  // Checks an expression and loads it if it is a reference.
  Expr& checkValue(Expr*& link);
  // Loads an expression that has been checked, if it is a reference (WGSL's "load rule").
  void load(Expr*& link) {
    if (link->isReference) insertLoad(link);
  }
  // Gives an abstract expression the type that it is used as, which it must be able to convert to.
  void convert(Expr& expr, const Type* type) {
    if (expr.type != type) materialize(expr, type);
  }
  // Converts the expression if WGSL does so automatically, and returns whether it has the type.
  bool tryConvert(Expr& expr, const Type* type);
  // Converts, or fails with "<role> must be <type>".
  void require(Expr& expr, const Type* type, const char* role);
  SKUA_NOINLINE void insertLoad(Expr*& link);
  Expr* wrap(ExprKind kind, Expr* operand);
  void materialize(Expr& expr, const Type* type);
  void fold(Expr& expr);
  SKUA_NOINLINE void checkOperation(Expr& expr);
  SKUA_NOINLINE void checkIdentifier(Expr& expr);
  SKUA_NOINLINE void checkShortCircuit(Expr& expr);
  SKUA_NOINLINE void checkBinary(Expr& expr);
  void checkAddressOf(Expr& expr);
  static void checkDereference(Expr& expr);
  Expr& accessBase(Expr& expr);
  void checkIndex(Expr& expr);
  void checkMemberAccess(Expr& expr);
  void checkSwizzle(Expr& expr);
  uint32_t findMember(const Type& type, const Expr& access);
  [[noreturn]] static void failVoid(const Expr& call);

  // check_calls.cpp
  SKUA_NOINLINE void checkCall(Expr& call);
  SKUA_NOINLINE void checkFunctionCall(Expr& call, const Function& callee);
  void checkPointerArguments(Expr& call, const Function& callee);
  SKUA_NOINLINE void checkBuiltinCall(Expr& call);
  TemplateList checkTemplateList(Expr& callee, Builtin builtin);
  void checkBuiltinUse(Expr& call, Span nameSpan);
  void checkTextureCall(const Expr& call);
  void noteAccess(Expr& view, bool isWrite);
  void noteVisibleAccess(Expr& view, bool isWrite);
  void restrictTo(const StageRule& stages, Span span);

  // check_sizes.cpp
  Origin originOf(const Expr& pointer) const;
  void notePointerLet(const Variable& let);
  void requireBytes(const Expr& pointer, uint64_t bytes, Span span);
  void requireBytesForCall(const Expr& call);
  std::span<const SizeNeed> takeSizeNeeds();

  // check_constructors.cpp
  SKUA_NOINLINE const Type* inferConstructedType(const Expr& call, Predeclared generator);
  SKUA_NOINLINE void checkConstructor(Expr& call, const Type& type);
  static void checkLargeConstructor(const Expr& call, const Type& type);
  void checkAggregateConstructor(Expr& call, const Type& type);
  void checkBasicConstructor(Expr& call, const Type& type);
  void checkMatrixConstructor(Expr& call, const Type& type);

  // check_assignments.cpp
  SKUA_NOINLINE void checkAssignment(AssignStmt& stmt);
  void referThroughSwizzles(Expr& target);
  Expr* componentAt(const Expr& swizzle, Expr* index);
  void checkPhonyAssignment(Expr*& source);

  // check_statements.cpp
  Behaviors checkBlock(BlockStmt& block);
  Behaviors checkStatements(BlockStmt& block);
  Behaviors checkStatement(Stmt& stmt);
  // For an `if`, a `switch` or a loop: applies its attributes, and notes which writes lie in it.
  template <typename T>
  Behaviors checkControlFlow(Stmt& stmt, Behaviors (Checker::*checkParts)(T&));
  SKUA_NOINLINE void checkLocalDeclaration(DeclareStmt& stmt);
  SKUA_NOINLINE void checkEvaluation(ValueStmt& stmt);
  SKUA_NOINLINE void checkReturn(ValueStmt& stmt);
  void checkCondition(Expr*& condition);
  Behaviors checkIf(IfStmt& stmt);
  Behaviors checkSwitch(SwitchStmt& stmt);
  SKUA_NOINLINE void checkSelectors(SwitchStmt& stmt);
  Behaviors checkLoop(LoopStmt& loop);

  Analysis& analysis_;
  Program& program_;
  TypeTable types_;
  Evaluator evaluator_;
  Severities severities_ = Severities(Severity::Error);
  // False in the right operand of a `&&` or `||` whose constant left operand decides the result.
  // Such an operand gets types, but no values and no errors about values.
  bool isEvaluated_ = true;
  std::unordered_map<uint32_t, const Variable*> overrideIds_;
  // For large structures: from the interned text of a member's name to its index.
  std::unordered_map<const Type*, std::unordered_map<const char*, uint32_t>> memberIndices_;

  // The function whose body is being checked.
  Function* function_ = nullptr;
  FunctionFacts facts_;
  uint32_t variableBytes_ = 0;
  std::vector<GlobalAccess> accesses_;
  std::vector<SampledPair> pairs_;
  std::vector<const Variable*> writes_;
  std::vector<SizeNeed> sizeNeeds_;
  std::unordered_map<const Variable*, Origin> letOrigins_;  // For those of no constant size.
  std::vector<const Expr*> matrixCalls_;
  StableLoads stableLoads_;
};

}  // namespace skua::wgsl
