// Parsing a module: its directives and declarations.

#include <algorithm>

#include "wgsl/limits.h"
#include "wgsl/syntax/parser.h"

namespace skua::wgsl {
namespace {

constexpr EnumSet<AttributeKind> kIoAttributes = {AttributeKind::Builtin, AttributeKind::Location,
                                                  AttributeKind::Interpolate,
                                                  AttributeKind::Invariant};
constexpr EnumSet<AttributeKind> kMemberAttributes =
    kIoAttributes | EnumSet{AttributeKind::Align, AttributeKind::Size, AttributeKind::BlendSrc};
constexpr EnumSet<AttributeKind> kFunctionAttributes = {
    AttributeKind::Vertex,    AttributeKind::Fragment,      AttributeKind::Compute,
    AttributeKind::MustUse,   AttributeKind::WorkgroupSize, AttributeKind::SubgroupSize,
    AttributeKind::Diagnostic};

}  // namespace

void Parser::parseModule() {
  parseDirectives();
  while (!at(TokenKind::End)) {
    if (!accept(TokenKind::Semicolon)) parseDeclaration();
  }
}

void Parser::parseDirectives() {
  Filters filters;
  while (true) {
    if (accept(TokenKind::Enable)) {
      do {
        parseEnable();
      } while (accept(TokenKind::Comma) && !at(TokenKind::Semicolon));
    } else if (accept(TokenKind::Requires)) {
      do {
        parseWord("a language extension", languageExtensions());
      } while (accept(TokenKind::Comma) && !at(TokenKind::Semicolon));
    } else if (accept(TokenKind::Diagnostic)) {
      Attribute& filter =
          syntax_.diagnosticDirectives.emplace_back(Attribute{AttributeKind::Diagnostic});
      parseDiagnosticControl(filter, filters, true);
    } else {
      return;
    }
    expect(TokenKind::Semicolon);
  }
}

void Parser::parseEnable() {
  const Span span = token_->span;
  const auto extension = parseWord<Extension>("an extension");
  if (!allowed_.has(extension)) {
    std::string feature(extension == Extension::F16 ? "shader-f16" : toText(extension));
    std::replace(feature.begin(), feature.end(), '_', '-');
    fail(span,
         "the extension '{}' is not available\nthe device must be created with the feature '{}'",
         extension, feature);
  }
  program_.extensions.add(extension);
  if (extension == Extension::SubgroupSizeControl) program_.extensions.add(Extension::Subgroups);
}

void Parser::parseDeclaration() {
  declaration_ = syntax_.arena.make<Declaration>();
  uses_.clear();
  const Attributes attributes = parseAttributes();
  switch (token_->kind) {
    case TokenKind::Fn: parseFunction(attributes); break;
    case TokenKind::Var:
    case TokenKind::Const:
    case TokenKind::Override: parseGlobalVariable(attributes); break;
    case TokenKind::Struct:
      allowOnly(attributes, {}, "a structure");
      parseStruct();
      break;
    case TokenKind::Alias:
      allowOnly(attributes, {}, "an alias");
      advance();
      declareGlobal(DeclarationKind::Alias, expectName("a name for the alias"));
      expect(TokenKind::Equal);
      declaration_->expression = parseType();
      expect(TokenKind::Semicolon);
      break;
    case TokenKind::ConstAssert:
      allowOnly(attributes, {}, "an assertion");
      advance();
      declaration_->expression = parseExpression();
      expect(TokenKind::Semicolon);
      break;
    case TokenKind::Let:
      fail(token_->span, "'let' is allowed only inside a function\nuse 'const' at module scope");
    case TokenKind::Enable:
    case TokenKind::Requires:
    case TokenKind::Diagnostic: fail(token_->span, "a directive must come before all declarations");
    default:
      failExpected("a declaration",
                   at(TokenKind::LeftBracket)
                       ? "\nan attribute is written with '@', as in @group(0)"
                       : "\none starts with 'fn', 'var', 'const', 'override', 'struct' or 'alias'");
  }
  declaration_->uses = syntax_.arena.copy(uses_.data(), uses_.size());
  syntax_.declarations.push_back(declaration_);
}

void Parser::declareGlobal(DeclarationKind kind, const Token& name) {
  if (name.name->global) {
    failWithNote(name.span, name.name->global->span, "it was first declared here",
                 "'{}' is declared twice{}", name.name->text,
                 kind == DeclarationKind::Function ? "\nfunctions cannot be overloaded" : "");
  }
  name.name->global = declaration_;
  declaration_->kind = kind;
  declaration_->name = name.name;
  declaration_->span = name.span;
}

// A `var`, `let`, `const` or `override`, up to its semicolon.
Variable* Parser::parseVariable(Token& name) {
  Variable* variable = arena_.make<Variable>();
  if (at(TokenKind::Let)) variable->kind = VariableKind::Let;
  if (at(TokenKind::Const)) variable->kind = VariableKind::Const;
  if (at(TokenKind::Override)) variable->kind = VariableKind::Override;
  advance();
  if (variable->kind == VariableKind::Var && accept(TokenKind::TemplateStart)) {
    variable->templateArguments = parseExpressionList(TokenKind::TemplateEnd);
  }
  name = expectName("a name");
  variable->name = name.name->text;
  variable->span = name.span;
  if (accept(TokenKind::Colon)) variable->typeSyntax = parseType();
  if (accept(TokenKind::Equal)) {
    variable->initializer = parseExpression();
  } else if (variable->kind == VariableKind::Let || variable->kind == VariableKind::Const) {
    failExpected("'=' and a value");
  } else if (!variable->typeSyntax) {
    fail(name.span, "'{}' needs a type or an initializer", variable->name);
  }
  return variable;
}

void Parser::parseGlobalVariable(Attributes attributes) {
  if (at(TokenKind::Var)) {
    allowOnly(attributes, {AttributeKind::Group, AttributeKind::Binding}, "a variable");
  } else if (at(TokenKind::Override)) {
    allowOnly(attributes, {AttributeKind::Id}, "an override");
  } else {
    allowOnly(attributes, {}, "a constant");
  }
  Token name;
  Variable* variable = parseVariable(name);
  variable->attributes = attributes;
  variable->atModuleScope = true;
  declareGlobal(DeclarationKind::Variable, name);
  declaration_->variable = variable;
  expect(TokenKind::Semicolon);
}

void Parser::parseStruct() {
  advance();
  declareGlobal(DeclarationKind::Struct, expectName("a name for the structure"));
  expect(TokenKind::LeftBrace);
  do {
    const Attributes attributes = parseAttributes();
    allowOnly(attributes, kMemberAttributes, "a member");
    const Token name = expectName("a name for the member");
    if (std::exchange(name.name->lastStruct, declaration_) == declaration_) {
      fail(name.span, "'{}' has two members named '{}'", declaration_->name->text, name.name->text);
    }
    if (members_.start() == kMaxStructMembers) {
      fail(name.span, "a structure can have at most {} members", kMaxStructMembers);
    }
    expect(TokenKind::Colon);
    members_.add({name.name, name.span, parseType(), attributes});
  } while (accept(TokenKind::Comma) && !at(TokenKind::RightBrace));
  if (!accept(TokenKind::RightBrace))
    failExpected("',' or '}'", "\ncommas separate the members of a structure");
  declaration_->members = members_.finish(0, syntax_.arena);
}

void Parser::parseFunction(Attributes attributes) {
  allowOnly(attributes, kFunctionAttributes, "a function");
  advance();
  const Token name = expectName("a name for the function");
  declareGlobal(DeclarationKind::Function, name);
  Function* function = declaration_->function = arena_.make<Function>(name.name->text, name.span);
  function->attributes = attributes;

  expect(TokenKind::LeftParen);
  while (!accept(TokenKind::RightParen)) {
    parameters_.add(parseParameter());
    if (!accept(TokenKind::Comma) && !at(TokenKind::RightParen)) failExpected("',' or ')'");
  }
  function->parameters = parameters_.finish(0, arena_);
  if (accept(TokenKind::Arrow)) {
    function->returnAttributes = parseAttributes();
    allowOnly(function->returnAttributes, kIoAttributes, "a return type");
    function->returnTypeSyntax = parseType();
  }

  // Parameters are in the scope of the body, so the signature does not see them.
  locals_.clear();
  function->body = openBlock(parseDiagnosticAttributes());
  for (Variable* parameter : function->parameters) {
    declareLocal(*syntax_.names.intern(parameter->name), *parameter);
  }
  parseStatements(*function->body);
  closeBlock();
  function->localCount = static_cast<uint32_t>(locals_.size());
  declaration_->locals = syntax_.arena.copy(locals_.data(), locals_.size());
}

Variable* Parser::parseParameter() {
  const Attributes attributes = parseAttributes();
  allowOnly(attributes, kIoAttributes, "a parameter");
  const Token name = expectName("a name for the parameter");
  if (parameters_.start() == kMaxParameters) {
    fail(name.span, "a function can have at most {} parameters", kMaxParameters);
  }
  Variable* parameter = arena_.make<Variable>(name.name->text, name.span, VariableKind::Parameter);
  parameter->attributes = attributes;
  expect(TokenKind::Colon);
  parameter->typeSyntax = parseType();
  return parameter;
}

}  // namespace skua::wgsl
