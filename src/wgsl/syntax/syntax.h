// A parsed module: the unchecked tree, and the parts of it that checking uses up.
// The parser has already resolved names declared inside functions, and applied the rules that need
// no types: where attributes and jumps may stand, and that no scope declares a name twice.

#pragma once

#include <span>
#include <vector>

#include "wgsl/diagnostics.h"
#include "wgsl/syntax/attributes.h"
#include "wgsl/syntax/names.h"
#include "wgsl/tree.h"

namespace skua::wgsl {

struct Attribute {
  AttributeKind kind = AttributeKind::Align;
  Span span;
  std::span<Expr*> arguments;
  BuiltinValue builtin = BuiltinValue::Position;
  std::optional<DepthMode> depthMode;
  EarlyDepthTest earlyDepthTest = EarlyDepthTest::Force;
  Interpolation interpolation = Interpolation::Perspective;
  Sampling sampling = Sampling::Center;
  Severity severity = Severity::Error;
  std::optional<Rule> rule;  // Empty for a rule that this compiler does not have.
};

struct MemberSyntax {
  const Name* name = nullptr;
  Span span;
  Expr* type = nullptr;
  std::span<const Attribute> attributes;
};

// The first place where a declaration has a name that no local declaration explains.
struct Use {
  const Name* name = nullptr;
  Span span;
};

enum class DeclarationKind : uint8_t { Variable, Function, Struct, Alias, Assert };

// Something at module scope.
struct Declaration {
  DeclarationKind kind = DeclarationKind::Assert;
  const Name* name = nullptr;  // Null for an assertion.
  Span span;
  std::span<const Use> uses;

  Variable* variable = nullptr;
  Function* function = nullptr;
  std::span<const Variable* const> locals;  // Of a function.
  std::span<const MemberSyntax> members;    // Of a structure.
  Expr* expression = nullptr;               // An alias's type, or what is asserted.

  // For the later passes.
  const Type* type = nullptr;                // What a structure or alias names.
  bool isVisited = false;                    // Ordering has reached it,
  bool isOpen = false;                       // and is still among its uses.
  const Function* lastEntryPoint = nullptr;  // The latest that was found to use it.
};

struct Syntax {
  Syntax(size_t sourceSize, Budget& budget) : budget(budget), names(arena, sourceSize, budget) {}

  Budget& budget;
  Arena arena;  // For what the Program does not keep.
  NameTable names;
  std::vector<Declaration*> declarations;  // In source order.
  std::vector<Attribute> diagnosticDirectives;
  bool requiresBufferView = false;
};

[[noreturn]] void failExtension(const Program& program, Extension extension, Span span);

// Fails if the text at `span` needs an extension that the program does not enable.
inline void requireExtension(const Program& program, std::optional<Extension> extension,
                             Span span) {
  if (extension && !program.extensions.has(*extension)) failExtension(program, *extension, span);
}

[[noreturn]] void failTemplateArguments(Span span, std::string_view name);

// Parses `program.source`, or fails. Sets `program.extensions`, and builds in `program.arena`.
void parse(Program& program, Syntax& syntax, EnumSet<Extension> allowed,
           std::vector<Report>& warnings);

}  // namespace skua::wgsl
