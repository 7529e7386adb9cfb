// Generating statements.

#include <set>
#include <utility>

#include "generator.h"

namespace skua::fuzz {
namespace {

constexpr uint32_t kDeepestStatement = 5;

}  // namespace

std::string Generator::statements() {
  std::string text;
  for (uint32_t i = choose_.below(4); i > 0 && fuel_ > -10; --i) text += statement();
  if (choose_.oneIn(isMostlyControlFlow_ ? 2 : 4)) text += jump();
  return text;
}

std::string Generator::block(Position position) {
  const size_t outerScope = scope_.size();
  const Position outer = std::exchange(position_, position);
  ++position_.depth;
  const std::string text = "{\n" + statements() + "}\n";
  position_ = outer;
  scope_.resize(outerScope);
  return text;
}

// The position under a condition.
Generator::Position Generator::branch() const {
  Position position = position_;
  position.isUniform = false;
  return position;
}

std::string Generator::statement() {
  --fuel_;
  if (position_.isUniform && returns_ == 0 && choose_.oneIn(8)) return uniformStatement();
  if (!products_.empty() && choose_.oneIn(10)) return matrixAccess(anyMatrixType(), true) + ";\n";
  const uint32_t last = position_.depth < kDeepestStatement ? 19 : 12;
  switch (choose_.between(isMostlyControlFlow_ && !choose_.oneIn(4) ? 12 : 0, last)) {
    case 0:
    case 1:
    case 2:
    case 3: return declaration();
    case 4:
    case 5:
    case 6:
    case 7: return assignment();
    case 8:
    case 9:
    case 10: return callStatement();
    case 11: {
      const Type* type = localType();
      const bool isBasic = type->shape == Shape::Scalar || type->shape == Shape::Vector ||
                           type->shape == Shape::Matrix;
      return format("{}({});\n", isBasic && choose_.oneIn(4) ? "print" : "_ = ", exact(type));
    }
    case 12: return position_.depth > 0 && choose_.oneIn(2) ? jump() : declaration();
    case 13:
    case 14: return ifStatement();
    case 15: return switchStatement();
    case 16: return countedLoop();
    case 17:
    case 18: return generalLoop();
    default: return block(position_);
  }
}

std::string Generator::declaration() {
  const std::string name = newName("v");
  std::string text;
  Symbol symbol = {name, localType()};
  const std::string typed = format("{}: {}", name, symbol.type->name);
  switch (choose_.below(9)) {
    case 0: declareConstant(text); return text;
    case 1: text = format("let {} = {};\n", typed, loose(symbol.type)); break;
    case 2: text = format("let {} = {};\n", name, exact(symbol.type)); break;
    case 3: {
      const Symbol result = resourceCall();
      text = format("let {} = {};\n", name, result.text);
      symbol.type = result.type;
      break;
    }
    case 4: {
      const auto whole =
          find([](const Symbol& s) { return !s.space.empty() || s.type->shape == Shape::Handle; });
      if (!whole) return {};
      symbol = anyPart(*whole, false);
      text = format("let {} = {};\n", name, symbol.space.empty() ? symbol.text : addressOf(symbol));
      symbol.text = symbol.space.empty() ? name : format("(*{})", name);
      break;
    }
    default:
      text = format("var {}{};\n", typed, choose_.oneIn(4) ? "" : " = " + loose(symbol.type));
      symbol = {name, symbol.type, Phase::Runtime, "function", true, name};
  }
  scope_.push_back(symbol);
  return text;
}

std::string Generator::assignment() {
  const auto whole = find([](const Symbol& symbol) { return symbol.isWritable; });
  if (!whole) return declaration();
  Symbol target = anyPart(*whole, true);
  const bool isSwizzled = target.type->shape == Shape::Vector && !choose_.oneIn(3);
  if (isSwizzled) target = swizzleOf(target);
  const Type* type = target.type;
  if (!type->isConstructible) return format("_ = &{};\n", target.text);
  const char* pattern = "= {t}";
  if (type->shape == Shape::Matrix && choose_.oneIn(2)) {
    pattern = choose_.pick({"+= {t}", "-= {t}", "*= {s}"});
  } else if (type->isScalarOrVector() && choose_.oneIn(2)) {
    pattern = choose_.pick({"+= {t}", "-= {s}", "*= {t}", "/= {T=3}", "%= {S=3}"});
    if (type->kind < F32 && choose_.oneIn(2)) {
      const bool canIncrement = type->count == 1 && !isSwizzled;
      pattern = choose_.pick({"^= {t}", "<<= {U=2}", ">>= {U=31}", canIncrement ? "++" : "|= {t}"});
    }
    if (type->kind >= F32 && type->count > 1 && choose_.oneIn(4)) pattern = "*= {m}";
    if (type->kind == Bool) pattern = choose_.pick({"&= {t}", "|= {t}"});
  }
  return format("{} {};\n", target.text, expand(pattern, type));
}

// A chain of swizzles that can be assigned to, or one component of it. Only the end of the chain
// may not name a component of the vector twice.
Generator::Symbol Generator::swizzleOf(Symbol vector) {
  const Kind kind = vector.type->kind;
  std::string components = std::string("0123").substr(0, vector.type->count);
  mayOmitIndirection(vector);
  bool hasRepeats = false;
  do {
    const char* letters = choose_.pick({"xyzw", "rgba"});
    const bool mayRepeat = !hasRepeats && choose_.oneIn(4);
    std::string chosen;
    vector.text += '.';
    for (uint32_t width = choose_.between(2, 4); chosen.size() < width;) {
      const uint32_t at = choose_.below(components.size());
      if (!mayRepeat && chosen.find(components[at]) != chosen.npos) {
        if (components.find_first_not_of(chosen) == components.npos) break;
        continue;
      }
      chosen += components[at];
      vector.text += letters[at];
    }
    components = chosen;
    hasRepeats = std::set(chosen.begin(), chosen.end()).size() < chosen.size();
  } while (components.size() > 1 && (hasRepeats || choose_.oneIn(3)));
  vector.type = types_.vector(kind, components.size());
  return components.size() > 1 && choose_.oneIn(4) ? partOf(vector, 0) : vector;
}

std::string Generator::callStatement() {
  if (choose_.oneIn(3)) {
    const std::optional<Symbol> store = choose_.oneIn(2) ? atomicCall(true) : std::nullopt;
    if (store) return store->text + ";\n";
    return (choose_.oneIn(4) ? textureAtomic() : textureStore()) + ";\n";
  }
  if (functions_.empty()) return assignment();
  const Function& function = functions_[choose_.below(functions_.size())];
  if (function.needsUniformFlow && (!position_.isUniform || returns_ > 0)) return assignment();
  std::string text;
  for (const Symbol& parameter : function.parameters) {
    if (parameter.space != "function") continue;
    const std::string name = newName("v");
    const Type* type = choose_.oneIn(2) ? parameter.type : types_.array(parameter.type, 2);
    text += format("var {}: {};\n", name, type->name);
    scope_.push_back({name, type, Phase::Runtime, "function", true, name});
  }
  const std::optional<std::string> made = call(function);
  return made ? text + *made + ";\n" : text;
}

std::string Generator::jump() {
  if (position_.canBreak && choose_.oneIn(2)) return "break;\n";
  if (position_.canContinue && choose_.oneIn(2)) return "continue;\n";
  if (stage_ == Stage::Fragment && choose_.oneIn(2)) return "discard;\n";
  if (!position_.canReturn) return {};
  ++returns_;
  return format("return {};\n", result_ ? loose(result_) : "");
}

std::string Generator::ifStatement() {
  std::string text;
  do {
    const std::string condition = exact(types_.vector(Bool));
    text += format("{}if {} {}", text.empty() ? "" : "else ", condition, block(branch()));
  } while (fuel_ > 0 && choose_.oneIn(3));
  return choose_.oneIn(2) ? text : text + "else " + block(branch());
}

std::string Generator::switchStatement() {
  const Kind kind = choose_.pick({I32, U32});
  std::string text = format("switch {} {{\n", exact(types_.vector(kind)));
  Position inside = branch();
  inside.canBreak = true;
  const uint32_t clauses = choose_.between(1, 4);
  const uint32_t defaulted = choose_.below(clauses);
  for (uint32_t i = 0; i < clauses; ++i) {
    std::string selectors = format("case {}", i);
    if (choose_.oneIn(3)) selectors += format(", {} + {}", kind == I32 ? "-9i" : "0xFFFFFFF0u", i);
    if (i == defaulted) selectors = choose_.oneIn(2) ? "default" : selectors + ", default";
    text += format("{} {}", selectors, block(inside));
  }
  return text + "}\n";
}

// The forms of loop that the compiler may or may not prove finite.
std::string Generator::countedLoop() {
  const std::string i = newName("i");
  const Type* type = types_.vector(integerKind());
  const auto number = [&] { return choose_.oneIn(2) ? literal(type->kind) : exact(type); };
  const std::string start = format("var {} = {}", i, number());
  scope_.push_back({i, type, Phase::Runtime, "function", choose_.oneIn(4)});
  const char* order = choose_.pick({"<", "<=", ">", ">=", "!="});
  std::string test = choose_.oneIn(4) ? format("({} {} {})", number(), order, i)
                                      : format("({} {} {})", i, order, number());
  if (choose_.oneIn(4)) test = format("({} && {})", test, exact(types_.vector(Bool)));
  const std::string step =
      i + choose_.pick<std::string>({"++", "--", " += " + number(), " -= 2", " *= 2", " /= 2",
                                     " <<= 1", " >>= 1", format(" = {} + 1", i)});
  Position inside = branch();
  inside.canBreak = inside.canContinue = true;
  const std::string body = block(inside);
  switch (choose_.below(6)) {
    case 0: return format("{};\nwhile {} {{ {}{}; }}\n", start, test, body, step);
    case 1: return format("{};\nloop {{ if !{} {{ break; }} {}{}; }}\n", start, test, body, step);
    case 2:
      return format("{};\nloop {{ {}continuing {{ {}; break if !{}; }} }}\n", start, body, step,
                    test);
    default: scope_.pop_back(); return format("for ({}; {}; {}) {}", start, test, step, body);
  }
}

std::string Generator::generalLoop() {
  const size_t outerScope = scope_.size();
  const Position outer = position_;
  position_ = {true, false, outer.canReturn, false, outer.depth + 1};
  const bool hasBreakIf = choose_.oneIn(2);
  std::string text = "loop {\n";
  if (!hasBreakIf) text += format("if {} {{ break; }}\n", exact(types_.vector(Bool)));
  // The continuing block may use what is declared before the first `continue`.
  text += statements();
  const size_t seenByContinuing = scope_.size();
  position_.canContinue = true;
  text += statements();
  scope_.resize(seenByContinuing);
  if (hasBreakIf || choose_.oneIn(2)) {
    position_ = {false, false, false, false, position_.depth};
    text += "continuing {\n" + statements();
    if (hasBreakIf) text += format("break if {};\n", exact(types_.vector(Bool)));
    text += "}\n";
  }
  position_ = outer;
  scope_.resize(outerScope);
  return text + "}\n";
}

// One that needs uniform control flow, or that keeps it for the statements inside.
std::string Generator::uniformStatement() {
  auto shared = find([](const Symbol& symbol) {
    const Shape shape = symbol.type->shape;
    const bool isLoadable =
        symbol.type->isConstructible || shape == Shape::Atomic || shape == Shape::Buffer;
    return symbol.space == "workgroup" && symbol.text[0] == 'g' && isLoadable;
  });
  if (shared && shared->type->shape == Shape::Buffer) {
    phase_ = Phase::Override;  // The pointer must be uniform.
    shared = view(*shared, anyViewType(shared->type));
    if (!shared->type->isConstructible) shared.reset();
    phase_ = Phase::Runtime;
  }
  if (shared && choose_.oneIn(2)) {
    return format("_ = workgroupUniformLoad({});\n", addressOf(*shared));
  }
  if (position_.depth < kDeepestStatement && choose_.oneIn(2)) {
    const std::string condition = atPhase(Phase::Override, types_.vector(Bool));
    return format("{} {} {}", choose_.pick({"if", "while"}), condition,
                  block({false, false, false, true, position_.depth}));
  }
  return format("{}Barrier();\n", choose_.pick({"workgroup", "storage", "texture", "subgroup"}));
}

}  // namespace skua::fuzz
