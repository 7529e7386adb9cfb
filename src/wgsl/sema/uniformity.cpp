// Uniformity analysis (WGSL, "Uniformity") proves that barriers, derivatives and subgroup
// operations are reached by all the invocations that must take part. It turns each function into a
// graph, and the graph into a summary for the function's callers. It runs once for each
// UniformityScope, and only over the functions that lead to such a call and those that they call.
//
// Throughout, `flow` is the node for the control flow at the current point of the function.

#include <algorithm>

#include "base/small_vector.h"
#include "wgsl/sema/analysis.h"
#include "wgsl/sema/uniformity_graph.h"

namespace skua::wgsl {
namespace {

using Graph = UniformityGraph;
using Node = Graph::Node;
using Reason = Graph::Reason;
using Scope = UniformityScope;

// What adding a node or an edge costs, in steps: it takes memory as well as time.
constexpr uint64_t kStepsPerEdge = 4;

// Something that must be uniform, because of a call to a built-in function.
struct Requirement {
  Node node;
  const Expr* builtin;             // That call, which has the severity.
  const Expr* call = nullptr;      // The call in this function that leads to it.
  const Expr* argument = nullptr;  // Null if it is control flow that must be uniform.
};

// A function as its callers see it, in terms of its own input nodes.
struct Summary {
  std::vector<Requirement> requirements;
  std::vector<Node> result;
  // By parameter, for those that it writes through: what it leaves in that memory.
  std::vector<std::vector<Node>> written;
};

// A place where paths meet. The variables that may differ between them get new nodes, in a row.
struct Join {
  std::span<const uint32_t> variables;
  Node first = 0;
};

bool isUniformInput(const IoAttributes& io, Stage stage, Scope scope) {
  if (!io.builtin) return false;
  switch (rowOf(*io.builtin).sameAcross) {
    case SameAcross::Nothing: return false;
    case SameAcross::Subgroup: return scope == Scope::Subgroup;
    case SameAcross::Workgroup: return scope == Scope::Subgroup || stage == Stage::Compute;
  }
  failUnreachable();
}

// Whether a call can give invocations different results for the same arguments.
bool hasNonUniformResult(const Expr& call, Scope scope) {
  switch (traitsOf(call.builtin).resultVaries) {
    case ResultVaries::Never: return false;
    case ResultVaries::IfTextureIsWritable:
      return textureArgument(call, TextureArgument::Texture)->type->access == Access::ReadWrite;
    case ResultVaries::BetweenSubgroups: return scope != Scope::Subgroup;
    case ResultVaries::Always: return true;
  }
  failUnreachable();
}

bool mustBeUniform(const Expr& call, const Expr* argument) {
  const std::optional<ArgumentRule>& rule = rowOf(call.builtin).argumentRule;
  return traitsOf(call.builtin).needsUniformArguments ||
         (rule && rule->mustBeUniform && argument == &call.operand(rule->index));
}

class Analyzer {
 public:
  Analyzer(Analysis& analysis, Scope scope)
      : analysis_(analysis), scope_(scope), summaries_(analysis.program.functions.size()) {}

  void analyze(const Function& function) {
    function_ = &function;
    const auto parameterCount = static_cast<uint32_t>(function.parameters.size());
    graph_.reset(parameterCount);
    requirements_.clear();
    locals_.assign(function.localCount, {});
    for (uint32_t i = 0; i < parameterCount; ++i) {
      locals_[i].value = Graph::parameterContents(i);
      if (analysis_.facts[function.index].writesThrough[i] &&
          function.parameters[i]->type->space == AddressSpace::Function) {
        outputs_.push_back(i);
      }
    }
    result_ = graph_.add();
    exit_ = makeJoin(outputs_);
    block(*function.body, Graph::kStart);
    if (function.body->behaviors.has(Behavior::Next)) arrive(exit_);
    summarize(summaries_[function.index]);
    outputs_.clear();
  }

 private:
  struct Local {
    // For a `var` or a pointer parameter, what the memory holds now. For a `let`, its value.
    Node value = Graph::kStart;
    bool isPartial = false;  // A pointer to less than a whole variable.
    uint32_t stamp = 0;
  };

  // Every value depends on the control flow that computes it, so `flow` adds nothing to another.
  Node combine(Node a, Node b, Node flow) {
    if (a == b || b == flow) return a;
    if (a == flow) return b;
    const Node node = graph_.add();
    graph_.connect(node, a);
    graph_.connect(node, b);
    return node;
  }

  // Returns the node for using, under `flow`, a value that was computed earlier.
  Node recall(Node earlier, Node flow, const Expr& use) {
    if (earlier == Graph::kStart || earlier == flow) return flow;
    const Node node = graph_.add(earlier, Reason::Variable, use);
    graph_.connect(node, flow);
    return node;
  }

  // Returns the node for the expression's value, or for its address if it is a reference or a
  // pointer (WGSL, "Uniformity Rules for Expressions").
  Node expression(const Expr& expr, Node flow) {
    if (expr.phase != Phase::Runtime) return flow;
    switch (expr.kind) {
      case ExprKind::Identifier: return identifier(expr, flow);
      case ExprKind::Load:
        return contents(expr.operand(0), expression(expr.operand(0), flow), flow);
      case ExprKind::Call: return functionCall(expr, flow);
      case ExprKind::BuiltinCall: return builtinCall(expr, flow);
      // These are as uniform as their operands.
      case ExprKind::AddressOf:
      case ExprKind::Dereference:
      case ExprKind::Index:
      case ExprKind::Member:
      case ExprKind::Swizzle:
      case ExprKind::Unary:
      case ExprKind::Binary:
      case ExprKind::Construct: break;
      case ExprKind::Literal:
      case ExprKind::Unresolved: failUnreachable();
    }
    if (isShortCircuit(expr.op)) return expression(expr.operand(1), branch(expr.operand(0), flow));
    Node node = flow;
    for (const Expr* operand : expr.operands())
      node = combine(node, expression(*operand, flow), flow);
    return node;
  }

  // The control flow under a condition.
  Node branch(const Expr& condition, Node flow) {
    const Node node = expression(condition, flow);
    return node == flow ? flow : graph_.add(node, Reason::Branch, condition);
  }

  SKUA_NOINLINE Node identifier(const Expr& expr, Node flow) {
    const Variable& variable = *expr.variable();
    if (variable.kind == VariableKind::Var) return flow;
    if (variable.kind == VariableKind::Let)
      return recall(locals_[variable.index].value, flow, expr);
    if (!function_->stage) return recall(Graph::parameterValue(variable.index), flow, expr);
    const auto isUniform = [&](const IoAttributes& io) {
      return isUniformInput(io, *function_->stage, scope_);
    };
    const std::span<const Member> members = variable.type->members;
    const bool allUniform =
        variable.io ? isUniform(*variable.io)
                    : std::all_of(members.begin(), members.end(),
                                  [&](const Member& member) { return isUniform(member.io); });
    return allUniform ? flow : graph_.add(Graph::kNonUniform, Reason::Input, expr);
  }

  // What reading through a reference or pointer gives.
  SKUA_NOINLINE Node contents(const Expr& view, Node address, Node flow) {
    if ((view.isReference ? view.space : view.type->space) == AddressSpace::Function) {
      return combine(address, recall(locals_[rootOf(view)->index].value, flow, view), flow);
    }
    const Access access = view.isReference ? view.access : view.type->access;
    return access == Access::Read ? address : graph_.add(Graph::kNonUniform, Reason::Mutable, view);
  }

  bool isPartial(const Expr& view) const {
    const Expr* base = &view;
    // A swizzle that is assigned to names no component twice.
    if (view.kind == ExprKind::Swizzle && view.type == view.operand(0).type)
      base = &view.operand(0);
    while (base->kind == ExprKind::AddressOf || base->kind == ExprKind::Dereference)
      base = &base->operand(0);
    return base->kind != ExprKind::Identifier || locals_[base->variable()->index].isPartial;
  }

  // A write to the function address space. A partial one leaves some of the old value.
  void store(const Expr& view, Node address, Node value, Node flow) {
    if (isPartial(view)) value = combine(value, contents(view, address, flow), flow);
    locals_[rootOf(view)->index].value = value;
  }

  SKUA_NOINLINE Node builtinCall(const Expr& call, Node flow) {
    const bool applies =
        call.severity != Severity::Off && traitsOf(call.builtin).uniformIn == scope_;
    if (applies) requirements_.push_back({flow, &call, &call});
    Node node = flow;
    for (const Expr* operand : call.operands()) {
      const Node argument = expression(*operand, flow);
      if (applies && mustBeUniform(call, operand)) {
        requirements_.push_back({argument, &call, &call, operand});
      }
      node = combine(node, argument, flow);
    }
    return hasNonUniformResult(call, scope_) ? graph_.add(Graph::kNonUniform, Reason::Result, call)
                                             : node;
  }

  SKUA_NOINLINE Node functionCall(const Expr& call, Node flow) {
    const size_t start = arguments_.size();
    for (const Expr* operand : call.operands()) {
      const Node argument = expression(*operand, flow);
      arguments_.push_back(argument);
    }
    const Node result = applySummary(call, std::span(arguments_).subspan(start), flow);
    arguments_.resize(start);
    return result;
  }

  SKUA_NOINLINE Node applySummary(const Expr& call, std::span<const Node> arguments, Node flow) {
    // This function's node for each of the callee's inputs.
    SmallVector<Node, 32> inputs;
    inputs.push_back(Graph::kNonUniform);
    inputs.push_back(flow);
    for (uint32_t i = 0; i < call.operandCount; ++i) {
      const Expr& operand = call.operand(i);
      inputs.push_back(arguments[i]);
      inputs.push_back(operand.type->is(TypeKind::Pointer) ? contents(operand, arguments[i], flow)
                                                           : flow);
    }
    const auto gather = [&](std::span<const Node> sources, Reason reason, const Expr& blamed) {
      analysis_.budget.spend(kStepsPerEdge * sources.size(), call.span);
      Node node = flow;
      for (const Node source : sources) {
        if (source == Graph::kNonUniform) return graph_.add(source, reason, blamed);
        node = combine(node, inputs[source], flow);
      }
      return node;
    };

    const Summary& summary = summaries_[call.function()->index];
    for (const Requirement& needed : summary.requirements) {
      const Expr* argument =
          needed.node == Graph::kStart ? nullptr : &call.operand(Graph::parameterOf(needed.node));
      requirements_.push_back({inputs[needed.node], needed.builtin, &call, argument});
    }
    for (uint32_t i = 0; i < summary.written.size(); ++i) {
      if (summary.written[i].empty()) continue;
      store(call.operand(i), arguments[i],
            gather(summary.written[i], Reason::Written, call.operand(i)), flow);
    }
    return gather(summary.result, Reason::Result, call);
  }

  // The variables that a statement may change, once each.
  std::span<const uint32_t> changedBy(const AttributedStmt& stmt) {
    const uint32_t count = stmt.endWrite - stmt.firstWrite;
    analysis_.budget.spend(count, stmt.span);
    ++stamp_;
    changed_.clear();
    for (const Variable* variable : function_->writes.subspan(stmt.firstWrite, count)) {
      if (std::exchange(locals_[variable->index].stamp, stamp_) != stamp_)
        changed_.push_back(variable->index);
    }
    return scratch_.copy(changed_.data(), changed_.size());
  }

  Join makeJoin(std::span<const uint32_t> variables) {
    analysis_.budget.spend(kStepsPerEdge * variables.size(), function_->span);
    return {variables, graph_.addMany(variables.size())};
  }

  // The current path goes to `join`.
  void arrive(const Join& join) {
    const size_t oldSize = graph_.size();
    Node node = join.first;
    for (const uint32_t variable : join.variables) graph_.connect(node++, locals_[variable].value);
    analysis_.budget.spend(join.variables.size() + kStepsPerEdge * (graph_.size() - oldSize),
                           function_->span);
  }

  // The analysis goes on from `join`.
  void resume(const Join& join) {
    analysis_.budget.spend(join.variables.size(), function_->span);
    Node node = join.first;
    for (const uint32_t variable : join.variables) locals_[variable].value = node++;
  }

  // A point that the analysis can come back to, for another branch.
  Join here(std::span<const uint32_t> variables) {
    const Join join = makeJoin(variables);
    arrive(join);
    return join;
  }

  // The functions for statements return the node for the control flow that follows (WGSL,
  // "Uniformity Rules for Statements").
  Node block(const BlockStmt& body, Node flow) {
    for (const Stmt* stmt = body.first; stmt; stmt = stmt->next) {
      flow = statement(*stmt, flow);
      if (!stmt->behaviors.has(Behavior::Next)) break;
    }
    return flow;
  }

  Node statement(const Stmt& stmt, Node flow) {
    switch (stmt.kind) {
      case StmtKind::Block: return block(stmt.as<BlockStmt>(), flow);
      case StmtKind::If: return ifStatement(stmt.as<IfStmt>(), flow);
      case StmtKind::Switch: return switchStatement(stmt.as<SwitchStmt>(), flow);
      case StmtKind::Loop: return loopStatement(stmt.as<LoopStmt>(), flow);
      case StmtKind::Declare: declaration(*stmt.as<DeclareStmt>().variable, flow); break;
      case StmtKind::Assign: assignment(stmt.as<AssignStmt>(), flow); break;
      case StmtKind::Evaluate: expression(*stmt.as<ValueStmt>().value, flow); break;
      case StmtKind::Return: returnStatement(stmt.as<ValueStmt>(), flow); break;
      case StmtKind::Break: arrive(break_); break;
      case StmtKind::Continue: arrive(continue_); break;
      case StmtKind::Discard:
      case StmtKind::Assert:
      case StmtKind::Nothing: break;
    }
    return flow;
  }

  SKUA_NOINLINE void declaration(const Variable& variable, Node flow) {
    const Node value = variable.initializer ? expression(*variable.initializer, flow) : flow;
    const bool isLocalPointer = variable.root && variable.type->space == AddressSpace::Function;
    locals_[variable.index].value = value;
    locals_[variable.index].isPartial = isLocalPointer && isPartial(*variable.initializer);
  }

  SKUA_NOINLINE void returnStatement(const ValueStmt& stmt, Node flow) {
    if (stmt.value) graph_.connect(result_, expression(*stmt.value, flow));
    arrive(exit_);
  }

  SKUA_NOINLINE void assignment(const AssignStmt& stmt, Node flow) {
    const Expr& target = *stmt.target;
    const bool isLocal = target.space == AddressSpace::Function;
    const Node address = expression(target, flow);
    const Node old = isLocal && stmt.op != Operator::None ? contents(target, address, flow) : flow;
    const Node value = expression(*stmt.value, flow);
    if (isLocal) store(target, address, combine(old, value, flow), flow);
  }

  // One way through an `if` or a `switch`, which adds to the control flow `end` that follows it.
  void alternative(const BlockStmt* body, Node flow, const Join& exit, Node end) {
    graph_.connect(end, body ? block(*body, flow) : flow);
    if (!body || body->behaviors.has(Behavior::Next)) arrive(exit);
  }

  // Invocations come together again after a statement that they can leave in only one way.
  static Node flowAfter(const Stmt& stmt, Node before, Node end) {
    return stmt.behaviors == EnumSet<Behavior>{Behavior::Next} ? before : end;
  }

  SKUA_NOINLINE Node ifStatement(const IfStmt& stmt, Node before) {
    const Join exit = makeJoin(changedBy(stmt));
    const Node end = graph_.add();
    Node flow = before;
    for (const IfClause& clause : stmt.clauses) {
      flow = branch(*clause.condition, flow);
      const Join fork = here(exit.variables);
      alternative(clause.body, flow, exit, end);
      resume(fork);
    }
    alternative(stmt.otherwise, flow, exit, end);
    resume(exit);
    return flowAfter(stmt, before, end);
  }

  SKUA_NOINLINE Node switchStatement(const SwitchStmt& stmt, Node before) {
    const Node flow = branch(*stmt.selector, before);
    const Join fork = here(changedBy(stmt));
    const Join outer = std::exchange(break_, makeJoin(fork.variables));
    const Node end = graph_.add();
    for (const SwitchClause& clause : stmt.clauses) {
      resume(fork);
      alternative(clause.body, flow, break_, end);
    }
    resume(std::exchange(break_, outer));
    return flowAfter(stmt, before, end);
  }

  SKUA_NOINLINE Node loopStatement(const LoopStmt& loop, Node before) {
    if (loop.initializer) statement(*loop.initializer, before);
    const Join header = here(changedBy(loop));
    const Join outerBreak = std::exchange(break_, makeJoin(header.variables));
    const Join outerContinue = std::exchange(continue_, makeJoin(header.variables));
    const Node start = graph_.add();
    graph_.connect(start, before);
    resume(header);

    Node flow = block(*loop.body, leaveIf(loop.condition, start));
    const EnumSet<Behavior> behaviors = loop.body->behaviors;
    if (behaviors.has(Behavior::Next)) arrive(continue_);
    if (behaviors.has(Behavior::Next) || behaviors.has(Behavior::Continue)) {
      resume(continue_);
      if (loop.continuing) flow = leaveIf(loop.breakIf, block(*loop.continuing, flow));
      arrive(header);
      graph_.connect(start, flow);
    }
    continue_ = outerContinue;
    resume(std::exchange(break_, outerBreak));
    return flowAfter(loop, before, flow);
  }

  // A loop's own condition, if it has one, which acts as a conditional `break`.
  Node leaveIf(const Expr* condition, Node flow) {
    if (!condition) return flow;
    flow = branch(*condition, flow);
    arrive(break_);
    return flow;
  }

  void summarize(Summary& summary) {
    // A node keeps the first requirement that reaches it, so the most severe go first.
    std::stable_sort(requirements_.begin(), requirements_.end(),
                     [](const Requirement& a, const Requirement& b) {
                       return rowOf(a.builtin->severity).weight > rowOf(b.builtin->severity).weight;
                     });
    graph_.startSearch();
    for (const Requirement& requirement : requirements_) {
      for (const Node input : graph_.visit(requirement.node)) {
        if (input == Graph::kNonUniform) {
          report(requirement);
        } else {
          summary.requirements.push_back({input, requirement.builtin});
        }
      }
    }
    if (function_->stage) return;
    summary.result = inputsOf(result_);
    if (!outputs_.empty()) summary.written.resize(function_->parameters.size());
    for (uint32_t i = 0; i < outputs_.size(); ++i)
      summary.written[outputs_[i]] = inputsOf(exit_.first + i);
  }

  std::vector<Node> inputsOf(Node node) {
    analysis_.budget.spend(graph_.size(), function_->span);
    graph_.startSearch();
    const std::span<const Node> inputs = graph_.visit(node);
    return {inputs.begin(), inputs.end()};
  }

  void report(const Requirement& failed) {
    const Expr& builtin = *failed.builtin;
    if (builtin.severity != Severity::Error && analysis_.warnings.size() >= kMaxWarnings) return;
    const std::string_view name =
        failed.call == &builtin ? toText(builtin.builtin) : failed.call->function()->name;
    Report report = {failed.argument ? failed.argument->span : failed.call->span,
                     failed.argument ? format("this argument of '{}' must be uniform", name)
                                     : format("'{}' must be called in uniform control flow", name),
                     graph_.explain(), builtin.severity};
    if (failed.call != &builtin) {
      report.notes.insert(
          report.notes.begin(),
          {builtin.span, format("'{}' leads to this call of '{}'", name, builtin.builtin)});
    }
    if (builtin.builtin == Builtin::TextureSample) {
      report.message += "\ntextureSampleLevel and textureSampleGrad can be called anywhere";
    }
    if (const std::optional<Rule> rule = traitsOf(builtin.builtin).rule) {
      report.message += format(
          "\nto accept unpredictable results, write 'diagnostic(off, {});' at the top", *rule);
    }
    if (report.severity == Severity::Error) raise(std::move(report));
    analysis_.warnings.push_back(std::move(report));
  }

  Analysis& analysis_;
  Scope scope_;
  std::vector<Summary> summaries_;  // By Function::index.
  Arena scratch_;

  const Function* function_ = nullptr;
  Graph graph_;
  std::vector<Requirement> requirements_;
  std::vector<Local> locals_;
  std::vector<uint32_t> outputs_;  // The parameters whose memory the function writes.
  Node result_ = 0;
  Join exit_;
  Join break_;
  Join continue_;
  std::vector<Node> arguments_;  // Of the calls being analysed, innermost last.
  std::vector<uint32_t> changed_;
  uint32_t stamp_ = 0;
};

}  // namespace

void checkUniformity(Analysis& analysis) {
  for (const Scope scope : kAll<Scope>) {
    std::vector<bool> hasRequirement(analysis.facts.size());
    for (size_t i = 0; i < hasRequirement.size(); ++i) {
      hasRequirement[i] = analysis.facts[i].needsUniformity.has(scope);
    }
    const std::vector<const Function*> functions =
        withCallees(analysis.program, std::move(hasRequirement));
    if (functions.empty()) continue;
    Analyzer analyzer(analysis, scope);
    for (const Function* function : functions) analyzer.analyze(*function);
  }
}

}  // namespace skua::wgsl
