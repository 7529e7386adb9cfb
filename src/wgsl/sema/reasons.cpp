#include "wgsl/sema/reasons.h"

#include <algorithm>

#include "wgsl/diagnostics.h"

namespace skua::wgsl {
namespace {

// One step towards the part of `type` that has the property; null if `type` is that part.
const Type* partWith(const Type& type, bool Type::*property, std::string& path) {
  if (type.is(TypeKind::Array) && type.element->*property) {
    path += "[i]";
    return type.element;
  }
  for (const Member& member : type.members) {
    if (!(member.type->*property)) continue;
    path += format("{}{}", path.empty() ? "" : ".", member.name);
    return member.type;
  }
  return nullptr;
}

std::string pointerAdvice(const Expr& found, const Type& needed) {
  const Type& type = *found.type;
  if (!needed.is(TypeKind::Pointer)) {
    return type.element == &needed ? "\nread through the pointer with '*'" : "";
  }
  if (!type.is(TypeKind::Pointer)) {
    return needed.element == &type ? "\ntake the address of a 'var' with '&'" : "";
  }
  if (type.space != needed.space) {
    return format("\na pointer into the {} address space cannot become one into the {} one",
                  type.space, needed.space);
  }
  if (type.access != needed.access) return "\nthe access modes must be the same too";
  return type.element->is(TypeKind::Buffer) && needed.element->is(TypeKind::Buffer)
             ? "\nonly an argument converts, and only to a smaller or a runtime-sized buffer"
             : "";
}

}  // namespace

const char* describe(const Variable& variable) {
  switch (variable.kind) {
    case VariableKind::Const: return "a constant";
    case VariableKind::Override: return "an override";
    case VariableKind::Let: return "a 'let' value";
    case VariableKind::Var: return "a variable";
    case VariableKind::Parameter: return "a parameter";
  }
  failUnreachable();
}

std::string whichPart(const Type& type, bool Type::*property) {
  std::string path;
  const Type* part = &type;
  while (const Type* inner = partWith(*part, property, path)) part = inner;
  if (path.empty()) return {};
  return format("\nits {} '{}' is '{}'", type.is(TypeKind::Struct) ? "member" : "element", path,
                *part);
}

std::string whyNotConstructible(const Type& type) {
  if (!type.hasAtomic || !type.hasCreationFixedFootprint()) return whyNotFixedSize(type);
  return whichPart(type, &Type::hasAtomic) +
         "\nan atomic is never copied; only the atomic functions read and write it";
}

std::string whyNotFixedSize(const Type& type) {
  if (type.is(TypeKind::BindingArray))
    return "\na binding array is not data: it can only be indexed";
  if (type.isHandle()) return "\na texture or sampler is not data: give each a binding of its own";
  if (type.is(TypeKind::Pointer)) return "\na pointer is not data: it can only be named or passed";
  if (type.is(TypeKind::Buffer)) return "\na buffer is only bytes: bufferView gives them a type";
  if (type.is(TypeKind::Byte)) return "\nonly subgroup matrices have 8-bit components";
  if (type.overrideCount) return "\nits length is an override, which only a pipeline settles";
  return whichPart(type, &Type::hasRuntimeArray) +
         "\na runtime-sized array has no length but that of the buffer that it ends";
}

std::string whyNotKnown(const Expr& expr, Phase latest) {
  if (isKnownBy(expr.phase, latest)) return {};
  const Expr* cause = &expr;
  while (cause->kind != ExprKind::Identifier && cause->kind != ExprKind::Call) {
    const auto operands = cause->operands();
    const auto late = std::find_if(operands.begin(), operands.end(), [&](const Expr* operand) {
      return !isKnownBy(operand->phase, latest);
    });
    if (late == operands.end()) break;
    cause = *late;
  }
  if (cause->kind == ExprKind::Identifier) {
    return format("\n'{}' is {}, so its value is known only {}", cause->variable()->name,
                  describe(*cause->variable()),
                  cause->phase == Phase::Override ? "when a pipeline is created" : "at run time");
  }
  if (cause->type->hasSubgroupMatrix) return "\na subgroup matrix exists only at run time";
  return format("\n'{}' is called only at run time",
                cause->kind == ExprKind::Call ? cause->function()->name : toText(cause->builtin));
}

std::string whyNotKnownInteger(const Expr& expr, Phase latest) {
  if (!isKnownBy(expr.phase, latest)) return whyNotKnown(expr, latest);
  return format("\nthis is '{}'{}", *expr.type, howToNarrow(*expr.type));
}

const char* howToNarrow(const Type& type) {
  if (!type.isIntegerScalar() || !is64Bit(type.scalar)) return "";
  return "\n64 bits are not allowed here; if the value fits, convert it with u32(...) or i32(...)";
}

std::string howToConvert(const Expr& found, const Type& needed) {
  const Type& type = *found.type;
  if (type.is(TypeKind::Pointer) || needed.is(TypeKind::Pointer)) {
    return pointerAdvice(found, needed);
  }
  if (!type.isBasic() || !needed.isBasic() || type.columns != needed.columns) return {};
  if (type.rows == needed.rows) return format("\nconvert it: {}(...)", needed);
  if (type.is(TypeKind::Matrix)) return {};
  if (type.hasBool && needed.hasBool && needed.rows == 1) {
    return "\nvectors are compared component by component; use all(...) or any(...)";
  }
  if (type.rows < needed.rows) return format("\nwiden it: {}(...)", needed);
  return format("\nchoose its components, as with '.{}'", std::string_view("xyz", needed.rows));
}

}  // namespace skua::wgsl
