// WGSL's tokens.

#pragma once

#include <cstdint>

#include "wgsl/tree.h"

namespace skua::wgsl {

enum class TokenKind : uint8_t {
  // clang-format off
  // Keywords.
  Alias, Break, Case, Const, ConstAssert, Continue, Continuing, Default, Diagnostic, Discard, Else,
  Enable, False, Fn, For, If, Let, Loop, Override, Requires, Return, Struct, Switch, True, Var,
  While, Underscore,
  // Punctuation.
  Arrow, At, Colon, Comma, Period, Semicolon, Equal, PlusPlus, MinusMinus,
  LeftBrace, RightBrace, LeftBracket, RightBracket, LeftParen, RightParen,
  TemplateStart, TemplateEnd,
  // Tokens whose text varies.
  Operator, CompoundAssignment, Identifier, Reserved, Integer, Float, End,
  // clang-format on
};

enum class TokenClass : uint8_t { Keyword, Punctuation, VaryingText };

struct TokenRow {
  std::string_view spelling;  // For a token whose text varies, this is the name of its kind.
  TokenClass tokenClass;
};

constexpr TokenRow declareRow(TokenKind value) {
  using enum TokenKind;
  using enum TokenClass;
  switch (value) {
    case Alias: return {"alias", Keyword};
    case Break: return {"break", Keyword};
    case Case: return {"case", Keyword};
    case Const: return {"const", Keyword};
    case ConstAssert: return {"const_assert", Keyword};
    case Continue: return {"continue", Keyword};
    case Continuing: return {"continuing", Keyword};
    case Default: return {"default", Keyword};
    case Diagnostic: return {"diagnostic", Keyword};
    case Discard: return {"discard", Keyword};
    case Else: return {"else", Keyword};
    case Enable: return {"enable", Keyword};
    case False: return {"false", Keyword};
    case Fn: return {"fn", Keyword};
    case For: return {"for", Keyword};
    case If: return {"if", Keyword};
    case Let: return {"let", Keyword};
    case Loop: return {"loop", Keyword};
    case Override: return {"override", Keyword};
    case Requires: return {"requires", Keyword};
    case Return: return {"return", Keyword};
    case Struct: return {"struct", Keyword};
    case Switch: return {"switch", Keyword};
    case True: return {"true", Keyword};
    case Var: return {"var", Keyword};
    case While: return {"while", Keyword};
    case Underscore: return {"_", Keyword};
    case Arrow: return {"->", Punctuation};
    case At: return {"@", Punctuation};
    case Colon: return {":", Punctuation};
    case Comma: return {",", Punctuation};
    case Period: return {".", Punctuation};
    case Semicolon: return {";", Punctuation};
    case Equal: return {"=", Punctuation};
    case PlusPlus: return {"++", Punctuation};
    case MinusMinus: return {"--", Punctuation};
    case LeftBrace: return {"{", Punctuation};
    case RightBrace: return {"}", Punctuation};
    case LeftBracket: return {"[", Punctuation};
    case RightBracket: return {"]", Punctuation};
    case LeftParen: return {"(", Punctuation};
    case RightParen: return {")", Punctuation};
    case TemplateStart: return {"<", Punctuation};
    case TemplateEnd: return {">", Punctuation};
    case Operator: return {"operator", VaryingText};
    case CompoundAssignment: return {"compound assignment", VaryingText};
    case Identifier: return {"identifier", VaryingText};
    case Reserved: return {"reserved word", VaryingText};
    case Integer: return {"integer", VaryingText};
    case Float: return {"float", VaryingText};
    case End: return {"end", VaryingText};
  }
  return {};
}

struct Token {
  TokenKind kind = TokenKind::End;
  // For an Operator or CompoundAssignment. `-`, `*` and `&` have their binary meaning here.
  Operator op = Operator::None;
  Span span;
  Name* name = nullptr;  // For an identifier, keyword or reserved word.
};

}  // namespace skua::wgsl
