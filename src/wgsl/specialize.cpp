// Gives an entry point's overrides their values, evaluates every override-expression in it, and
// finds the errors that only those values reveal.

#include <cmath>
#include <map>
#include <string>

#include "base/math.h"
#include "wgsl/diagnostics.h"
#include "wgsl/limits.h"
#include "wgsl/sema/evaluator.h"
#include "wgsl/suggestion.h"
#include "wgsl/wgsl.h"

namespace skua::wgsl {
namespace {

constexpr uint64_t kWorkgroupVariableAlignment = 16;

[[noreturn]] void failUnknownKey(const Module& module, std::string_view key) {
  Suggestion suggestion(key);
  for (const Override& constant : module.overrides) {
    if (constant.name == key) {
      fail(constant.variable->span, "the override '{}' has an @id, so its key is '{}'", key,
           constant.key());
    }
    if (!constant.id) suggestion.consider(constant.name);
  }
  const auto keyOf = [&](size_t i) { return format("'{}'", module.overrides[i].key()); };
  fail(kNowhere, "there is no override with the key '{}'{}\nthe module's keys are [{}]", key,
       suggestion.hint(), listText(module.overrides.size(), keyOf));
}

// The conversion that WebGPU defines for pipeline constants.
Scalar toScalar(const Override& constant, double value) {
  const ScalarKind kind = constant.type;
  if (std::isfinite(value)) {
    if (kind == ScalarKind::Bool) return {.i = value != 0 ? 1 : 0};
    if (isFloat(kind) && std::isfinite(roundTo(kind, value))) return {.f = roundTo(kind, value)};
    const double integer = std::trunc(value);
    if (isInteger(kind) && integer >= static_cast<double>(rowOf(kind).lowest) &&
        integer <= greatestConverted(ScalarKind::F64, kind)) {
      return Arithmetic(kind, kNowhere, false).convert({.f = integer}, ScalarKind::F64);
    }
  }
  fail(constant.variable->span, "the override '{}' is '{}', which cannot hold {}", constant.name,
       kind, value);
}

class Specializer {
 public:
  Specializer(Shader& shader, OverrideValues& values)
      : shader_(shader),
        module_(*shader.module),
        values_(values),
        evaluator_(values.arena(), module_.program->lenient, &values) {}

  void run(std::span<const OverrideValue> given) {
    const EntryPoint& entry = *shader_.entryPoint;
    if (!module_.overrides.empty()) overrides_.resize(module_.program->variables.size());
    if (!given.empty()) takeGiven(given);
    for (const uint32_t index : entry.overrides) takeDefault(module_.overrides[index]);
    for (const Variable* variable : entry.variables) specializeVariable(*variable);
    if (entry.stage == Stage::Compute) specializeSizes(*entry.function);
    if (entry.overrides.empty()) return;
    for (const Function* function : entry.functions) {
      walk(function->body);
      for (const SizeNeed& need : function->sizeNeeds) checkSize(need);
    }
  }

 private:
  void takeGiven(std::span<const OverrideValue> given) {
    std::map<std::string, const Override*> byKey;
    for (const Override& constant : module_.overrides) byKey.emplace(constant.key(), &constant);
    for (const OverrideValue& value : given) {
      const auto found = byKey.find(std::string(value.key));
      if (found == byKey.end()) failUnknownKey(module_, value.key);
      const Variable& variable = *found->second->variable;
      if (overrides_[variable.index])
        fail(variable.span, "the override '{}' is given two values", variable.name);
      overrides_[variable.index] =
          evaluator_.scalar(*variable.type, toScalar(*found->second, value.value));
    }
  }

  void takeDefault(const Override& constant) {
    const Variable& variable = *constant.variable;
    if (overrides_[variable.index]) return;
    if (!variable.initializer) {
      fail(variable.span, "the override '{}' has no default, so it needs a value", variable.name);
    }
    overrides_[variable.index] = evaluate(variable.initializer);
  }

  void specializeVariable(const Variable& variable) {
    evaluate(variable.initializer);
    if (variable.space != AddressSpace::Workgroup) return;
    const Type& type = *variable.type;
    uint64_t size = type.size;
    if (evaluate(type.overrideCount)) {
      size = type.is(TypeKind::Buffer)
                 ? evaluator_.bufferSize(*type.overrideCount, module_.program->extensions)
                 : uint64_t{type.stride} * evaluator_.arrayLength(*type.overrideCount);
      if (size > kMaxTypeBytes)
        fail(variable.span, "'{}' takes {} bytes; the limit is {}", variable.name, size,
             kMaxTypeBytes);
    }
    shader_.workgroupStorageSize += roundUp(size, kWorkgroupVariableAlignment);
  }

  void checkSize(const SizeNeed& need) const {
    const Type& type = *need.variable->type;
    if (!type.overrideCount) return;
    const uint64_t size = uint64_t{type.stride} * values_.count(type);
    if (need.bytes <= size) return;
    fail(need.span, "this call needs {} bytes of '{}', which has {}", need.bytes,
         need.variable->name, size);
  }

  void specializeSizes(const Function& function) {
    const auto number = [&](const Expr* size, uint32_t otherwise) {
      return size ? static_cast<uint32_t>(evaluate(size)->components[0].i) : otherwise;
    };
    for (size_t i = 0; i < function.workgroupSize.size(); ++i) {
      shader_.workgroupSize[i] = number(function.workgroupSize[i], 1);
    }
    shader_.subgroupSize = number(function.subgroupSize, 0);
    evaluator_.checkSizes(function);
    if (function.subgroupSize && shader_.workgroupSize[0] % shader_.subgroupSize != 0) {
      fail(function.workgroupSize[0]->span,
           "the workgroup's width {} is not a multiple of the subgroup size {}",
           shader_.workgroupSize[0], shader_.subgroupSize);
    }
  }

  // Returns null for a run-time expression, or for no expression.
  const Constant* evaluate(const Expr* expr) {
    if (!expr) return nullptr;
    if (const Constant* known = values_.find(*expr)) return known;
    const bool mayShortCircuit = expr->phase == Phase::Override && isShortCircuit(expr->op);
    for (const Expr* operand : expr->operands()) {
      evaluate(operand);
      if (mayShortCircuit && evaluator_.shortCircuit(*expr)) break;
    }
    return finish(*expr, mayShortCircuit);
  }

  SKUA_NOINLINE const Constant* finish(const Expr& expr, bool mayShortCircuit) {
    evaluator_.checkKnownOperands(expr);
    if (expr.phase != Phase::Override) return nullptr;
    const Constant* value = mayShortCircuit ? evaluator_.shortCircuit(expr) : nullptr;
    if (expr.kind == ExprKind::Identifier) value = overrides_[expr.variable()->index];
    values_.set(expr, value ? value : evaluator_.evaluate(expr));
    return values_.find(expr);
  }

  void walk(const Stmt* stmt) {
    if (!stmt) return;
    switch (stmt->kind) {
      case StmtKind::Block:
        for (const Stmt* inner = stmt->as<BlockStmt>().first; inner; inner = inner->next)
          walk(inner);
        break;
      case StmtKind::Declare: evaluate(stmt->as<DeclareStmt>().variable->initializer); break;
      case StmtKind::Evaluate:
      case StmtKind::Return: evaluate(stmt->as<ValueStmt>().value); break;
      case StmtKind::Assign: walkAssignment(stmt->as<AssignStmt>()); break;
      case StmtKind::If:
        for (const IfClause& clause : stmt->as<IfStmt>().clauses) {
          evaluate(clause.condition);
          walk(clause.body);
        }
        walk(stmt->as<IfStmt>().otherwise);
        break;
      case StmtKind::Switch:
        evaluate(stmt->as<SwitchStmt>().selector);
        for (const SwitchClause& clause : stmt->as<SwitchStmt>().clauses) walk(clause.body);
        break;
      case StmtKind::Loop: walkLoop(stmt->as<LoopStmt>()); break;
      case StmtKind::Break:
      case StmtKind::Continue:
      case StmtKind::Discard:
      case StmtKind::Assert:
      case StmtKind::Nothing: break;
    }
  }

  void walkAssignment(const AssignStmt& stmt) {
    evaluate(stmt.target);
    evaluate(stmt.value);
    evaluator_.checkRightOperand(stmt.op, *stmt.target->type, *stmt.value);
  }

  void walkLoop(const LoopStmt& loop) {
    walk(loop.initializer);
    evaluate(loop.condition);
    walk(loop.body);
    walk(loop.continuing);
    evaluate(loop.breakIf);
  }

  Shader& shader_;
  const Module& module_;
  OverrideValues& values_;
  Evaluator evaluator_;
  std::vector<const Constant*> overrides_;  // By Variable::index.
};

}  // namespace

Shader specialize(const Module& module, const EntryPoint& entryPoint,
                  std::span<const OverrideValue> values) {
  const auto results = std::make_shared<OverrideValues>(*module.program);
  Shader shader = {.module = &module, .entryPoint = &entryPoint, .overrideValues = results};
  try {
    Specializer(shader, *results).run(values);
  } catch (const Report& error) {
    return {.error = render(error, module.program->name, module.program->source).text};
  }
  return shader;
}

}  // namespace skua::wgsl
