// Orders module-scope declarations, which may use one another in any order but not in a cycle
// (WGSL, "Declaration and Scope").

#include <algorithm>

#include "wgsl/sema/analysis.h"
#include "wgsl/suggestion.h"

namespace skua::wgsl {
namespace {

constexpr size_t kLongestCycleShown = 8;

struct Visit {
  Declaration* declaration;
  size_t nextUse = 0;
};

[[noreturn]] void failUnknownName(const Syntax& syntax, const Declaration& user, const Use& use) {
  const std::string_view name = use.name->text;
  Suggestion suggestion(name);
  for (const Variable* local : user.locals) {
    if (local->name == name) {
      failWithNote(use.span, local->span, "it is in scope only from here to the end of its block",
                   "'{}' is not in scope here", name);
    }
    suggestion.consider(local->name);
  }
  for (const Declaration* declaration : syntax.declarations) {
    if (declaration->name) suggestion.consider(declaration->name->text);
  }
  NameTable::suggestPredeclared(suggestion);
  const std::string translation = translateName(name);
  fail(use.span, "'{}' is not declared{}", name,
       translation.empty() ? suggestion.hint() : translation);
}

[[noreturn]] void failCycle(std::span<const Visit> path, const Use& use) {
  while (path.front().declaration != use.name->global) path = path.subspan(1);
  const bool isFunction = use.name->global->kind == DeclarationKind::Function;
  Report report = {use.span, format("'{}' {}", use.name->text,
                                    isFunction ? "is recursive, which WGSL does not allow"
                                               : "is defined in terms of itself")};
  for (const Visit& visit : path.first(std::min(path.size() - 1, kLongestCycleShown))) {
    const Use& step = visit.declaration->uses[visit.nextUse - 1];
    report.notes.push_back(
        {step.span, format("'{}' uses '{}' here", visit.declaration->name->text, step.name->text)});
  }
  raise(std::move(report));
}

}  // namespace

std::vector<Declaration*> orderDeclarations(Syntax& syntax) {
  std::vector<Declaration*> ordered;
  ordered.reserve(syntax.declarations.size());
  std::vector<Visit> path;
  const auto enter = [&](Declaration& declaration) {
    if (std::exchange(declaration.isVisited, true)) return;
    declaration.isOpen = true;
    path.push_back({&declaration});
  };
  for (Declaration* start : syntax.declarations) {
    enter(*start);
    while (!path.empty()) {
      Declaration& declaration = *path.back().declaration;
      if (path.back().nextUse == declaration.uses.size()) {
        declaration.isOpen = false;
        ordered.push_back(&declaration);
        path.pop_back();
        continue;
      }
      const Use& use = declaration.uses[path.back().nextUse++];
      if (use.name->global) {
        if (use.name->global->isOpen) failCycle(path, use);
        enter(*use.name->global);
      } else if (use.name->predeclared.kind == Predeclared::Kind::None) {
        failUnknownName(syntax, declaration, use);
      }
    }
  }
  return ordered;
}

}  // namespace skua::wgsl
