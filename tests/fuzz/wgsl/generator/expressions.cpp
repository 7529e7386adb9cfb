// Generating expressions, other than operators and built-in functions.

#include <algorithm>
#include <utility>

#include "generator.h"

namespace skua::fuzz {
namespace {

constexpr uint32_t kDeepestExpression = 4;

}  // namespace

// An expression of just this type, which is constructible.
std::string Generator::exact(const Type* type) {
  if (isMostlyControlFlow_ && !choose_.oneIn(4)) return leaf(type);
  if (--fuel_ <= 0 || depth_ >= kDeepestExpression || choose_.below(6) < depth_) return leaf(type);
  ++depth_;
  const Phase outer = phase_;
  if (type->kind >= AbstractInt) phase_ = Phase::Const;
  const std::string text = composite(type);
  phase_ = outer;
  --depth_;
  return text;
}

// One that may also be abstract, and convert to this type.
std::string Generator::loose(const Type* type) {
  if (type->kind == Bool || !choose_.oneIn(5)) return exact(type);
  const bool isFloat = type->kind >= F32 && type->kind != AbstractInt;
  const Type* abstract = types_.withKind(type, isFloat ? AbstractFloat : AbstractInt);
  const bool isUnsigned = type->kind == U32 || type->kind == U64;
  return isUnsigned && !choose_.oneIn(4) ? leaf(abstract) : exact(abstract);
}

std::string Generator::atPhase(Phase phase, const Type* type) {
  const Phase outer = std::exchange(phase_, std::min(phase, phase_));
  const std::string text = exact(type);
  phase_ = outer;
  return text;
}

// For an operand that many constants would make an error of. `constant` is one that does not.
std::string Generator::runtimeOr(const Type* type, const std::string& constant) {
  const uint32_t before = runtimeUses_;
  const std::string text = exact(type);
  if (runtimeUses_ != before || choose_.oneIn(32)) return text;
  return format("{}({})", type->name, constant);
}

std::string Generator::composite(const Type* type) {
  const bool isAtRuntime = phase_ == Phase::Runtime;
  switch (choose_.below(12)) {
    case 0: return construct(type);
    case 1: {
      const Type* whole = types_.array(type, choose_.between(1, 3));
      const auto& structs = type->hasSubgroupMatrix ? matrixStructs_ : structs_;
      if (!structs.empty() && choose_.oneIn(2)) whole = choose_.pick(structs);
      return whole->contains(type) ? descendTo({exact(whole), whole}, type).text : leaf(type);
    }
    case 2:
      if (isAtRuntime && type->isScalarOrVector()) return adapt(resourceCall(), type);
      break;
    case 3:
    case 4:
      for (const Function& function : functions_) {
        if (!isAtRuntime || !function.result || function.needsUniformFlow) continue;
        if (!function.result->contains(type)) continue;
        if (const auto made = call(function)) return descendTo({*made, function.result}, type).text;
      }
      break;
    default: break;
  }
  if (type->shape <= Shape::Matrix) return operation(type);
  if (type->shape == Shape::SubgroupMatrix) return matrixOperation(type);
  return choose_.oneIn(2) ? construct(type) : leaf(type);
}

std::string Generator::leaf(const Type* type) {
  const auto isUsable = [&](const Symbol& symbol) { return symbol.phase <= phase_; };
  if (phase_ == Phase::Runtime && choose_.oneIn(5)) {
    const auto buffer = find([&](const Symbol& symbol) { return canView(symbol.type, type); });
    if (buffer) return partOfView(*buffer, type).text;
  }
  if (!choose_.oneIn(8)) {
    const auto whole = find([&](const Symbol& s) { return isUsable(s) && s.type->contains(type); });
    if (whole) return descendTo(*whole, type).text;
  }
  if (type->isScalarOrVector() && type->kind < AbstractInt && !choose_.oneIn(3)) {
    const auto other = find([&](const Symbol& symbol) {
      return isUsable(symbol) && symbol.phase != Phase::Const && symbol.type->isScalarOrVector();
    });
    if (other) return adapt(*other, type);
  }
  if (type->shape == Shape::Scalar) return literal(type->kind);
  if (type->shape == Shape::Vector) return format("{}({})", type->name, literal(type->kind));
  return construct(type);
}

std::string Generator::literal(Kind kind) {
  if (kind == Bool) return choose_.pick({"true", "false"});
  if (choose_.oneIn(24)) {
    if (kind == I32) return choose_.pick({"0i", "(-1i)", "0x7FFFFFFFi", "i32(-0x80000000)"});
    if (kind == U32) return choose_.pick({"0u", "32u", "0x80000000u", "0xFFFFFFFFu"});
    if (kind == F32) return choose_.pick({"0f", "(-0f)", "3e38f", "0x1p-149f"});
    if (kind == F16) return choose_.pick({"0h", "(-1h)", "65504h", "0x1p-24h"});
    if (kind == I64)
      return choose_.pick({"0li", "(-1li)", "0x7FFFFFFFFFFFFFFFli", "(~0x7FFFFFFFFFFFFFFFli)"});
    if (kind == U64)
      return choose_.pick({"0lu", "0x100000000lu", "0x2000000000000000lu", "0xFFFFFFFFFFFFFFFFlu"});
    if (kind == F64) return choose_.pick({"0lf", "(-0lf)", "1e308lf", "0x1p-1074lf"});
  }
  constexpr const char* kSuffixes[] = {"", "i", "u", "li", "lu", ".5f", ".25h", ".1lf", "", ".75"};
  return format("{}{}", choose_.between(1, kind < F32 ? 16 : 3), kSuffixes[kind]);
}

std::string Generator::construct(const Type* type) {
  if (type->shape == Shape::Scalar) return format("{}({})", type->name, loose(type));
  const bool isAbstract = type->kind >= AbstractInt;
  if (!isAbstract && (choose_.oneIn(8) || (type->scalars > 16 && fuel_ <= 0))) {
    return type->name + "()";
  }
  if (type->shape == Shape::SubgroupMatrix) {
    return format("{}({})", type->name, loose(types_.vector(type->component->scalar)));
  }
  // The parts of an abstract value are all one expression, or it would be long.
  const std::string shared = isAbstract && type->scalars > 4 ? exact(type->parts[0]) : "";
  std::string list;
  if (type->shape == Shape::Struct) {
    for (const Type* member : type->parts) list += loose(member) + ", ";
  } else if (type->shape == Shape::Vector) {
    for (uint32_t left = type->count; left > 0;) {
      const uint32_t width = choose_.between(1, left);
      list += loose(types_.vector(type->kind, width)) + ", ";
      left -= width;
    }
  } else {
    const Type* part = type->parts[0];
    const bool byScalars = type->shape == Shape::Matrix && !isAbstract && choose_.oneIn(3);
    for (uint32_t i = byScalars ? type->scalars : type->count; i > 0; --i) {
      list += (shared.empty() ? loose(byScalars ? part->parts[0] : part) : shared) + ", ";
    }
  }
  return format("{}({})", type->name, list);
}

// Makes one scalar or vector type of another.
std::string Generator::adapt(const Symbol& value, const Type* type) {
  std::string text = value.text;
  if (value.type->count > 1) {
    const char* letters = choose_.pick({"xyzw", "rgba"});
    text += '.';
    for (uint32_t i = 0; i < type->count; ++i) text += letters[choose_.below(value.type->count)];
  } else if (type->count > 1) {
    text = format("vec{}({})", type->count, text);
  }
  return format("{}({})", type->name, text);
}

std::string Generator::index(uint32_t count) {
  const std::string constant = std::to_string(choose_.below(std::max(count, 1U)));
  if (depth_ > kDeepestExpression || choose_.oneIn(3)) return constant;
  ++depth_;
  const std::string text = runtimeOr(types_.vector(integerKind()), constant);
  --depth_;
  return text;
}

// An offset, a size or a stride. If it is known before the shader runs, it is `first` and some
// steps, and at most `most`. Otherwise it may be anything.
std::string Generator::oneOf(uint32_t first, uint32_t step, uint32_t most) {
  const uint32_t count = (most - first) / step + 1;
  const uint32_t steps = choose_.pick({0U, count - 1, choose_.below(count)});
  const std::string constant = format("{}{}", first + steps * step, choose_.word(" u i"));
  if (depth_ > kDeepestExpression || choose_.oneIn(3)) return constant;
  const bool isBounded = choose_.oneIn(2);
  const uint32_t before = runtimeUses_;
  ++depth_;
  const std::string text = exact(types_.vector(isBounded ? U32 : choose_.pick({I32, U32})));
  --depth_;
  if (isBounded) return format("({} + {} % {} * {})", first, text, count, step);
  if (runtimeUses_ == before) return constant;
  return choose_.oneIn(2) ? text : format("({} * {})", text, choose_.pick({step, 16U}));
}

std::string Generator::addressOf(const Symbol& reference) {
  Symbol pointer = reference;
  mayOmitIndirection(pointer);
  return pointer.text == reference.text ? "&" + reference.text : pointer.text;
}

// At times makes `p` of `(*p)`. A pointer needs no `*` before a member, a swizzle or an index.
void Generator::mayOmitIndirection(Symbol& reference) {
  std::string& text = reference.text;
  const bool isPointer = !reference.space.empty() && text.ends_with(')');
  if (isPointer && choose_.oneIn(2)) text = text.substr(2, text.size() - 3);
}

// Any symbol that passes, with a liking for the latest.
std::optional<Generator::Symbol> Generator::find(const Filter& filter) {
  std::vector<const Symbol*> found;
  for (const Symbol& symbol : scope_) {
    if (filter(symbol)) found.push_back(&symbol);
  }
  if (found.empty()) return std::nullopt;
  const Symbol* symbol = choose_.oneIn(4) ? found.back() : choose_.pick(found);
  if (symbol->phase == Phase::Runtime) ++runtimeUses_;
  return *symbol;
}

Generator::Symbol Generator::partOf(Symbol whole, uint32_t part) {
  const Type* type = std::exchange(whole.type, whole.type->parts[part]);
  mayOmitIndirection(whole);
  if (type->shape == Shape::Vector) whole.root.clear();  // A component has no address.
  if (type->shape == Shape::Struct) {
    whole.text += format(".m{}", part);
  } else if (type->shape == Shape::Vector && choose_.oneIn(2)) {
    whole.text += format(".{}", "xyzw"[choose_.below(type->count)]);
  } else {
    // An index that is not constant would make an abstract value concrete.
    const Phase outer = phase_;
    if (type->kind >= AbstractInt) phase_ = Phase::Const;
    whole.text += format("[{}]", index(type->count));
    phase_ = outer;
  }
  return whole;
}

// `whole` must contain `type`.
Generator::Symbol Generator::descendTo(Symbol whole, const Type* type) {
  while (whole.type != type) {
    const std::vector<const Type*>& parts = whole.type->parts;
    uint32_t part = choose_.below(parts.size());
    while (!parts[part]->contains(type)) part = (part + 1) % parts.size();
    whole = partOf(whole, part);
  }
  return whole;
}

Generator::Symbol Generator::anyPart(Symbol whole, bool mayBeComponent) {
  if (whole.type->shape == Shape::Buffer && (mayBeComponent || choose_.oneIn(2))) {
    whole = view(whole, anyViewType(whole.type));
  }
  while (!whole.type->parts.empty() && (mayBeComponent || whole.type->shape != Shape::Vector) &&
         !choose_.oneIn(3)) {
    whole = partOf(whole, choose_.below(whole.type->parts.size()));
  }
  return whole;
}

// Gives nothing if there is no memory for one of the pointers.
std::optional<std::string> Generator::call(const Function& function) {
  std::vector<std::string> roots;
  std::string list;
  const uint32_t before = runtimeUses_;
  for (const Symbol& parameter : function.parameters) {
    const Type* type = parameter.type;
    if (parameter.space.empty()) {
      list += (type->shape == Shape::Handle ? handle(type) : loose(type)) + ", ";
      continue;
    }
    const auto whole = find([&](const Symbol& symbol) {
      return symbol.space == parameter.space && symbol.isWritable == parameter.isWritable &&
             !symbol.root.empty() && canPass(symbol.type, type) &&
             std::find(roots.begin(), roots.end(), symbol.root) == roots.end();
    });
    const std::string pointer = whole ? pointerArgument(*whole, type) : "";
    if (pointer.empty()) {
      runtimeUses_ = before;
      return std::nullopt;
    }
    roots.push_back(whole->root);
    list += pointer + ", ";
  }
  ++runtimeUses_;
  return format("{}({})", function.name, list);
}

// Gives nothing if the part that it chooses has no address.
std::string Generator::pointerArgument(const Symbol& whole, const Type* type) {
  if (type->shape == Shape::Buffer) {
    const char* note = type->isRuntimeSized ? "/*unsized*/" : "/*shrunk*/";
    return (whole.type == type ? "" : note) + addressOf(whole);
  }
  const Symbol target =
      whole.type->shape == Shape::Buffer ? partOfView(whole, type) : descendTo(whole, type);
  if (target.root.empty()) return {};
  return (target.isInView ? "/*view argument*/" : "") + addressOf(target);
}

}  // namespace skua::fuzz
