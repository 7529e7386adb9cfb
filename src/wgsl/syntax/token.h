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

inline constexpr size_t kKeywordCount = static_cast<size_t>(TokenKind::Underscore) + 1;

// Covers the keywords and punctuation.
Spellings spellings(TokenKind);

struct Token {
  TokenKind kind = TokenKind::End;
  // For an Operator or CompoundAssignment. `-`, `*` and `&` have their binary meaning here.
  Operator op = Operator::None;
  Span span;
  Name* name = nullptr;  // For an identifier, keyword or reserved word.
};

}  // namespace skua::wgsl
