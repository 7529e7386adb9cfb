// Reading tokens, and the errors that all parts of the parser share.

#include "wgsl/syntax/parser.h"

#include <algorithm>

#include "wgsl/suggestion.h"

namespace skua::wgsl {

void parse(Program& program, Syntax& syntax, EnumSet<Extension> allowed,
           std::vector<Report>& warnings) {
  Parser(program, syntax, allowed, warnings).parseModule();
}

Parser::Parser(Program& program, Syntax& syntax, EnumSet<Extension> allowed,
               std::vector<Report>& warnings)
    : program_(program),
      arena_(program.arena),
      syntax_(syntax),
      allowed_(allowed),
      warnings_(warnings),
      lexer_(program.source, syntax.names) {
  refill();
}

void Parser::refill() {
  const std::span<Token> batch = lexer_.nextBatch();
  program_.tokenCount += static_cast<uint32_t>(batch.size());
  syntax_.budget.addTokens(batch.size());
  token_ = batch.data();
  batchEnd_ = token_ + batch.size();
}

Token Parser::expectName(const char* what) {
  const Token token = *token_;
  if (!accept(TokenKind::Identifier)) failExpected(what);
  return token;
}

void Parser::failExpected(TokenKind kind) const {
  if (kind == TokenKind::Semicolon && previousEnd_ < token_->span.offset && !at(TokenKind::End)) {
    fail({previousEnd_, 0}, "expected ';' before '{}'", text(token_->span));
  }
  failExpected(format("'{}'", kind),
               kind == TokenKind::LeftBrace && token_->name
                   ? "\neven a single statement needs braces, and a return type follows '->'"
                   : "");
}

void Parser::failExpected(std::string_view what, std::string_view hint) const {
  const Span span = token_->span;
  if (at(TokenKind::End)) fail({previousEnd_, 0}, "expected {}, but the source ends", what);
  if (at(TokenKind::Reserved)) {
    fail(span, "'{}' is a reserved word\nWGSL keeps it for the future, so it can name nothing",
         text(span));
  }
  if (at(TokenKind::PlusPlus)) fail(span, "'++' is a statement of its own, as in 'i++;'");
  fail(span, "expected {}, found {}'{}'{}", what,
       token_->name && !at(TokenKind::Identifier) ? "the keyword " : "", text(span), hint);
}

// Parses a name whose meaning comes from where it stands (WGSL, "Context-Dependent Names"), and
// returns its index among the choices.
size_t Parser::parseWord(const char* what, Spellings choices) {
  const Token word = expectName(what);
  const auto found = std::find(choices.begin(), choices.end(), word.name->text);
  if (found == choices.end()) failUnknown(word.span, what, word.name->text, choices);
  return static_cast<size_t>(found - choices.begin());
}

void failExtension(const Program& program, Extension extension, Span span) {
  if (kEnabledByFeature.has(extension)) {
    fail(span,
         "'{}' needs the feature '{}'\ncreate the device with it; to check the shader without a "
         "device, add 'enable {};' at the top",
         quote(program.source, span), rowOf(extension).feature, extension);
  }
  fail(span, "'{}' needs the extension '{}'\nadd 'enable {};' at the top",
       quote(program.source, span), extension, extension);
}

void failTemplateArguments(Span span, std::string_view name) {
  fail(span,
       "'{}' takes no template arguments\nif '<' and '>' are comparisons, put them in parentheses",
       name);
}

}  // namespace skua::wgsl
