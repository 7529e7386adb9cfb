// Parsing attributes and diagnostic filters.

#include <algorithm>

#include "wgsl/limits.h"
#include "wgsl/suggestion.h"
#include "wgsl/syntax/parser.h"
#include "wgsl/words.h"

namespace skua::wgsl {

Spellings spellings(AttributeKind) {
  static constexpr auto kWords = words<17>(
      "align binding blend_src group id location size subgroup_size workgroup_size builtin "
      "diagnostic interpolate invariant must_use vertex fragment compute");
  return kWords;
}

Spellings spellings(Rule) {
  static constexpr auto kWords = words<2>("derivative_uniformity subgroup_uniformity");
  return kWords;
}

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
  attribute.kind = accept(TokenKind::Diagnostic) ? AttributeKind::Diagnostic
                                                 : parseWord<AttributeKind>("an attribute");
  attribute.span = from(offset);
  switch (attribute.kind) {
    case AttributeKind::Builtin: parseBuiltinValue(attribute); break;
    case AttributeKind::Interpolate: parseInterpolation(attribute); break;
    case AttributeKind::Diagnostic: parseDiagnosticControl(attribute, filters, false); break;
    case AttributeKind::BlendSrc:
      requireExtension(program_, Extension::DualSourceBlending, attribute.span);
      break;
    case AttributeKind::SubgroupSize:
      requireExtension(program_, Extension::SubgroupSizeControl, attribute.span);
      break;
    default: break;
  }
  if (attribute.kind <= AttributeKind::WorkgroupSize) {
    expect(TokenKind::LeftParen);
    attribute.arguments = parseExpressionList(TokenKind::RightParen);
    const bool isSize = attribute.kind == AttributeKind::WorkgroupSize;
    if (attribute.arguments.empty() || attribute.arguments.size() > (isSize ? 3 : 1)) {
      fail(from(offset), "@{} takes {}", attribute.kind,
           isSize ? "one to three arguments" : "one argument");
    }
  }
  attribute.span = from(offset);
  return attribute;
}

void Parser::parseBuiltinValue(Attribute& attribute) {
  expect(TokenKind::LeftParen);
  const Span span = token_->span;
  attribute.builtin = parseWord<BuiltinValue>("a built-in value");
  if (attribute.builtin == BuiltinValue::ClipDistances) {
    requireExtension(program_, Extension::ClipDistances, span);
  } else if (attribute.builtin == BuiltinValue::PrimitiveIndex) {
    requireExtension(program_, Extension::PrimitiveIndex, span);
  } else if (attribute.builtin >= BuiltinValue::SubgroupInvocationId) {
    requireExtension(program_, Extension::Subgroups, span);
  }
  accept(TokenKind::Comma);
  expect(TokenKind::RightParen);
}

void Parser::parseInterpolation(Attribute& attribute) {
  expect(TokenKind::LeftParen);
  attribute.interpolation = parseWord<Interpolation>("an interpolation type");
  const bool isFlat = attribute.interpolation == Interpolation::Flat;
  attribute.sampling = isFlat ? Sampling::First : Sampling::Center;
  if (accept(TokenKind::Comma) && !at(TokenKind::RightParen)) {
    const Span span = token_->span;
    attribute.sampling = parseWord<Sampling>("an interpolation sampling");
    if (isFlat != (attribute.sampling >= Sampling::First)) {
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
  const Spellings known = spellings(Rule{});
  if (accept(TokenKind::Period)) {
    // Such a rule belongs to another implementation, and is not worth a warning.
    rule += format(".{}", expectName("a diagnostic rule").name->text);
  } else {
    attribute.rule = static_cast<Rule>(std::find(known.begin(), known.end(), rule) - known.begin());
    if (attribute.rule == Rule::Unknown && warnings_.size() < kMaxWarnings) {
      Suggestion suggestion(rule);
      suggestion.consider(known);
      warnings_.push_back({from(offset),
                           format("'{}' is not a diagnostic rule{}", rule, suggestion.hint()),
                           {},
                           Severity::Warning});
    }
  }
  const auto [filter, isNew] = filters.emplace(rule, attribute.severity);
  if (!isNew && (!mayRepeat || filter->second != attribute.severity)) {
    fail(from(offset), "'{}' already has the severity '{}' here", rule, filter->second);
  }
  accept(TokenKind::Comma);
  expect(TokenKind::RightParen);
}

void Parser::allowOnly(Attributes attributes, EnumSet<AttributeKind> allowed, const char* place) {
  for (const Attribute& attribute : attributes) {
    if (!allowed.has(attribute.kind)) {
      fail(attribute.span, "@{} cannot be applied to {}", attribute.kind, place);
    }
  }
}

Parser::Attributes Parser::parseDiagnosticAttributes() {
  const Attributes attributes = parseAttributes();
  allowOnly(attributes, {AttributeKind::Diagnostic}, "a statement");
  return attributes;
}

}  // namespace skua::wgsl
