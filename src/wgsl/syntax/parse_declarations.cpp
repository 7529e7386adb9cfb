// Parsing a module: its directives and declarations.

#include "wgsl/limits.h"
#include "wgsl/syntax/parser.h"

namespace skua::wgsl {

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
        parseRequires();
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

// Besides WGSL's language extensions, this takes Dawn's names for printing and for binding arrays.
void Parser::parseRequires() {
  if (program_.printsLikeDawn && at(TokenKind::Identifier) &&
      token_->name->text == "chromium_print") {
    advance();
    return;
  }
  if (at(TokenKind::Identifier) && token_->name->text == "sized_binding_array") {
    if (allowed_.has(Extension::BindingArrays)) program_.extensions.add(Extension::BindingArrays);
    requireExtension(program_, Extension::BindingArrays, token_->span);
    advance();
    return;
  }
  const size_t index = parseWord("a language extension", kLanguageExtensions);
  syntax_.requiresBufferView |= kLanguageExtensions[index] == "buffer_view";
  if (kLanguageExtensions[index] == toText(Extension::Print)) {
    program_.extensions.add(Extension::Print);
  }
}

Extension Parser::parseExtension() {
  const std::optional<Extension> known =
      at(TokenKind::Identifier) ? findEitherSpelling<Extension>(token_->name->text) : std::nullopt;
  if (!known) return parseWord<Extension>("an extension");
  advance();
  return *known;
}

void Parser::parseEnable() {
  const Span span = token_->span;
  const Extension extension = parseExtension();
  if (!allowed_.has(extension) && !rowOf(extension).feature.empty()) {
    fail(span,
         "the extension '{}' is not available\nthe device must be created with the feature '{}'",
         extension, rowOf(extension).feature);
  }
  for (std::optional<Extension> next = extension; next; next = rowOf(*next).implies) {
    program_.extensions.add(*next);
  }
}

void Parser::parseDeclaration() {
  declaration_ = syntax_.arena.make<Declaration>();
  uses_.clear();
  const Attributes attributes = parseAttributes();
  if (at(TokenKind::Fn)) {
    parseFunction(attributes);
  } else if (at(TokenKind::Var) || at(TokenKind::Const) || at(TokenKind::Override)) {
    parseGlobalVariable(attributes);
  } else if (at(TokenKind::Struct)) {
    checkPlace(attributes, AttributePlace::Other, "a structure");
    parseStruct();
  } else if (at(TokenKind::Alias)) {
    checkPlace(attributes, AttributePlace::Other, "an alias");
    parseAlias();
  } else if (at(TokenKind::ConstAssert)) {
    checkPlace(attributes, AttributePlace::Other, "an assertion");
    advance();
    declaration_->expression = parseExpression();
    expect(TokenKind::Semicolon);
  } else if (at(TokenKind::Let)) {
    fail(token_->span, "'let' is allowed only inside a function\nuse 'const' at module scope");
  } else if (at(TokenKind::Enable) || at(TokenKind::Requires) || at(TokenKind::Diagnostic)) {
    fail(token_->span, "a directive must come before all declarations");
  } else {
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
    checkPlace(attributes, AttributePlace::Var, "a variable");
  } else if (at(TokenKind::Override)) {
    checkPlace(attributes, AttributePlace::Override, "an override");
  } else {
    checkPlace(attributes, AttributePlace::Other, "a constant");
  }
  Token name;
  Variable* variable = parseVariable(name);
  variable->attributes = attributes;
  variable->atModuleScope = true;
  declareGlobal(DeclarationKind::Variable, name);
  declaration_->variable = variable;
  expect(TokenKind::Semicolon);
}

void Parser::parseAlias() {
  advance();
  declareGlobal(DeclarationKind::Alias, expectName("a name for the alias"));
  expect(TokenKind::Equal);
  declaration_->expression = parseType();
  expect(TokenKind::Semicolon);
}

void Parser::parseStruct() {
  advance();
  declareGlobal(DeclarationKind::Struct, expectName("a name for the structure"));
  expect(TokenKind::LeftBrace);
  do {
    const Attributes attributes = parseAttributes();
    checkPlace(attributes, AttributePlace::Member, "a member");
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
  checkPlace(attributes, AttributePlace::Function, "a function");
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
    checkPlace(function->returnAttributes, AttributePlace::ReturnType, "a return type");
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
  checkPlace(attributes, AttributePlace::Parameter, "a parameter");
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
