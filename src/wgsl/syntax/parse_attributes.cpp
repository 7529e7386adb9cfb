// Parsing attributes and diagnostic filters.

#include "wgsl/limits.h"
#include "wgsl/suggestion.h"
#include "wgsl/syntax/parser.h"

namespace skua::wgsl {

Parser::Attributes Parser::parseAttributeList() {
  const size_t start = attributes_.start();
  EnumSet<AttributeKind> seen;
  Filters filters;
  while (at(TokenKind::At)) {
    const Attribute attribute = parseAttribute(filters);
    if (seen.has(attribute.kind) && attribute.kind != AttributeKind::Diagnostic) {
      fail(attribute.span, "@{} is given twice", attribute.kind);
    }
    seen.add(attribute.kind);
    attributes_.add(attribute);
  }
  return attributes_.finish(start, arena_);
}

Attribute Parser::parseAttribute(Filters& filters) {
  const uint32_t offset = token_->span.offset;
  advance();
  if (at(TokenKind::Const)) fail(token_->span, "only built-in functions can be @const");
  if (text(token_->span) == "stage") {
    fail(token_->span, "'stage' is not an attribute\nwrite @vertex, @fragment or @compute");
  }
  Attribute attribute;
  // One name of an attribute is a keyword, and two are reserved words.
  const bool isSpecial = at(TokenKind::Diagnostic) || at(TokenKind::Reserved);
  const auto special = isSpecial ? findSpelling<AttributeKind>(text(token_->span)) : std::nullopt;
  if (special) advance();
  attribute.kind = special ? *special : parseWord<AttributeKind>("an attribute");
  attribute.span = from(offset);
  requireExtension(program_, rowOf(attribute.kind).extension, attribute.span);
  switch (rowOf(attribute.kind).arguments) {
    case AttributeArguments::None: break;
    case AttributeArguments::OneExpression:
      parseAttributeExpressions(attribute, 1, "one argument");
      break;
    case AttributeArguments::UpToThreeExpressions:
      parseAttributeExpressions(attribute, 3, "one to three arguments");
      break;
    case AttributeArguments::BuiltinValueName: parseBuiltinValue(attribute); break;
    case AttributeArguments::InterpolationNames: parseInterpolation(attribute); break;
    case AttributeArguments::DiagnosticControl:
      parseDiagnosticControl(attribute, filters, false);
      break;
    case AttributeArguments::EarlyDepthTestName:
      if (!accept(TokenKind::LeftParen)) break;
      attribute.earlyDepthTest = parseWord<EarlyDepthTest>("a kind of early depth test");
      accept(TokenKind::Comma);
      expect(TokenKind::RightParen);
      break;
  }
  attribute.span = from(offset);
  return attribute;
}

void Parser::parseAttributeExpressions(Attribute& attribute, size_t most, const char* rule) {
  expect(TokenKind::LeftParen);
  attribute.arguments = parseExpressionList(TokenKind::RightParen);
  if (attribute.arguments.empty() || attribute.arguments.size() > most) {
    fail(from(attribute.span.offset), "@{} takes {}", attribute.kind, rule);
  }
}

void Parser::parseBuiltinValue(Attribute& attribute) {
  expect(TokenKind::LeftParen);
  const Span span = token_->span;
  const bool isDawns = text(span) == "barycentric_coord";
  if (isDawns) advance();
  attribute.builtin =
      isDawns ? BuiltinValue::Barycentric : parseWord<BuiltinValue>("a built-in value");
  requireExtension(program_, rowOf(attribute.builtin).extension, span);
  if (accept(TokenKind::Comma) && !at(TokenKind::RightParen)) {
    if (attribute.builtin != BuiltinValue::FragDepth) {
      failExpected("')'", "\nonly 'frag_depth' takes a second argument");
    }
    attribute.depthMode = parseWord<DepthMode>("a depth mode");
    accept(TokenKind::Comma);
  }
  expect(TokenKind::RightParen);
}

void Parser::parseInterpolation(Attribute& attribute) {
  expect(TokenKind::LeftParen);
  const Span name = token_->span;
  attribute.interpolation = parseWord<Interpolation>("an interpolation type");
  const bool isPerVertex = attribute.interpolation == Interpolation::PerVertex;
  if (isPerVertex) requireExtension(program_, Extension::PerVertexInputs, name);
  const bool isFlat = attribute.interpolation == Interpolation::Flat;
  attribute.sampling = isFlat ? Sampling::First : Sampling::Center;
  if (accept(TokenKind::Comma) && !at(TokenKind::RightParen) && !isPerVertex) {
    const Span span = token_->span;
    attribute.sampling = parseWord<Sampling>("an interpolation sampling");
    if (isFlat != rowOf(attribute.sampling).isForFlat) {
      fail(span, "'{}' interpolation cannot have '{}' sampling\nit takes {}",
           attribute.interpolation, attribute.sampling,
           isFlat ? "first or either" : "center, centroid or sample");
    }
    accept(TokenKind::Comma);
  }
  expect(TokenKind::RightParen);
}

void Parser::parseDiagnosticControl(Attribute& attribute, Filters& filters, bool mayRepeat) {
  expect(TokenKind::LeftParen);
  attribute.severity = parseWord<Severity>("a severity");
  expect(TokenKind::Comma);
  const uint32_t offset = token_->span.offset;
  std::string rule(expectName("a diagnostic rule").name->text);
  // A rule with a period belongs to another implementation, and is not worth a warning.
  const bool isForeign = accept(TokenKind::Period);
  if (isForeign) rule += format(".{}", expectName("a diagnostic rule").name->text);
  attribute.rule = findEitherSpelling<Rule>(rule);
  if (!attribute.rule && !isForeign && warnings_.size() < kMaxWarnings) {
    Suggestion suggestion(rule);
    suggestion.consider(kSpellings<Rule>);
    warnings_.push_back({from(offset),
                         format("'{}' is not a diagnostic rule{}", rule, suggestion.hint()),
                         {},
                         Severity::Warning});
  }
  const auto [filter, isNew] = filters.emplace(rule, attribute.severity);
  if (!isNew && (!mayRepeat || filter->second != attribute.severity)) {
    fail(from(offset), "'{}' already has the severity '{}' here", rule, filter->second);
  }
  accept(TokenKind::Comma);
  expect(TokenKind::RightParen);
}

void Parser::checkPlace(Attributes attributes, AttributePlace place, const char* what) {
  for (const Attribute& attribute : attributes) {
    if (!rowOf(attribute.kind).places.has(place)) {
      fail(attribute.span, "@{} cannot be applied to {}", attribute.kind, what);
    }
  }
}

Parser::Attributes Parser::parseDiagnosticAttributes() {
  const Attributes attributes = parseAttributes();
  checkPlace(attributes, AttributePlace::CompoundStatement, "a statement");
  return attributes;
}

}  // namespace skua::wgsl
